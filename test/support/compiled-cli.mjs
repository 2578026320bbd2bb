// Runs dist/cli.js from code that V8 compiled once for each build. The quick tests start the CLI some 1,500 times, and
// Node 20, which keeps no compiled code itself, would spend a quarter of their time compiling it again.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SourceTextModule, SyntheticModule } from 'node:vm';
import { ROOT } from './binaries.mjs';

const BUNDLE = `${ROOT}dist/cli.js`;
// Worktrees may share one `node_modules`.
const COMPILED = `${ROOT}node_modules/.cache/cli-${basename(ROOT)}.v8`;
const require = createRequire(BUNDLE);
const source = readFileSync(BUNDLE, 'utf8');
const writtenAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function compile() {
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString('--no-lazy');
  const whole = new SourceTextModule(source);
  setFlagsFromString('--lazy');
  mkdirSync(dirname(COMPILED), { recursive: true });
  writeFileSync(`${COMPILED}.${process.pid}`, whole.createCachedData());
  renameSync(`${COMPILED}.${process.pid}`, COMPILED);
}

function builtin(name) {
  const exports = require(name);
  const names = ['default', ...Object.keys(exports)];
  return new SyntheticModule(names, function () {
    for (const key of names) this.setExport(key, key === 'default' ? exports : exports[key]);
  });
}

if (writtenAt(COMPILED) <= writtenAt(BUNDLE)) compile();
const cli = new SourceTextModule(source, {
  identifier: BUNDLE,
  cachedData: readFileSync(COMPILED),
  initializeImportMeta: (meta) => (meta.url = pathToFileURL(BUNDLE).href),
});
await cli.link(builtin);
await cli.evaluate();
