// Runs the CLI from code that V8 compiled once for each build. The quick tests start it some 1,500 times, and Node 20,
// which keeps no compiled code itself, would spend a quarter of their time compiling it again.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { basename, dirname } from 'node:path';
import { Script } from 'node:vm';
import { CLI, ROOT } from './binaries.mjs';

// Worktrees may share one `node_modules`.
const CACHE = `${ROOT}node_modules/.cache/cli-${basename(ROOT)}`;
const require = createRequire(import.meta.url);
const writtenAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function compile(source, compiled) {
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString('--no-lazy');
  const whole = new Script(source);
  setFlagsFromString('--lazy');
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${compiled}.${process.pid}`, whole.createCachedData());
  renameSync(`${compiled}.${process.pid}`, compiled);
}

require.extensions['.cjs'] = (module, filename) => {
  const source = Module.wrap(readFileSync(filename, 'utf8'));
  const compiled = `${CACHE}/${basename(filename)}.v8`;
  if (writtenAt(compiled) <= writtenAt(filename)) compile(source, compiled);
  const run = new Script(source, { filename, cachedData: readFileSync(compiled) }).runInThisContext();
  run(module.exports, (id) => module.require(id), module, filename, dirname(filename));
};
require(CLI);
