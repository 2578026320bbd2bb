#!/usr/bin/env node
// Old versions of Node must be able to parse this file, so that they get its sentence.
// It is CommonJS, which Node starts sooner than a module.
const { existsSync } = require('fs');
const { enableCompileCache } = require('module');
const path = require('path');

const folder = path.dirname(__dirname);
// These commands have a build that loads sooner. The other one keeps the names that a stack trace needs.
const isPlanning = /^(plan|apply|undo)$/.test(process.argv[2]) && !process.env.CC2CODEX_DEBUG;
const bundle = path.join(folder, 'dist', isPlanning ? 'cli-planning.cjs' : 'cli.cjs');

function stop(sentence) {
  console.error(sentence);
  process.exitCode = 1;
}

function hasWorkingFolder() {
  try {
    return Boolean(process.cwd());
  } catch (error) {
    return error.code !== 'ENOENT';
  }
}

if (parseInt(process.versions.node, 10) < 20) {
  stop(`cc2codex needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
} else if (!hasWorkingFolder()) {
  stop("cc2codex: the current folder no longer exists. Change to your project's folder and run it again.");
} else if (existsSync(bundle)) {
  if (enableCompileCache) enableCompileCache();
  try {
    require(bundle);
  } catch (error) {
    stop(`cc2codex cannot start on Node.js ${process.versions.node}: ${error.message}`);
  }
} else {
  stop(
    `cc2codex was installed without its build. To finish it, run \`node scripts/prepare.mjs\` in ${folder}, or install again without --ignore-scripts.`,
  );
}
