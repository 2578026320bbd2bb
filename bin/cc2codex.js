#!/usr/bin/env node
// CommonJS, because Node's module loader alone would add a tenth to an everyday run.
const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

// Compiling the bundle takes longer than converting an everyday setup, so the build ships V8's compiled code beside
// it. Another version of Node rejects that code and compiles as usual.
const bundle = path.join(__dirname, '../dist/cli.js');
const compiled = path.join(__dirname, '../dist/cli.v8');

if (existsSync(bundle)) {
  const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
  const script = new Script(readFileSync(bundle).toString(), { filename: bundle, cachedData });
  script.runInThisContext()(require, pathToFileURL(bundle).href);
} else {
  console.error('cc2codex is not built. Run `npm install` in its folder, without --ignore-scripts.');
  process.exitCode = 1;
}
