// Bundles the CLI as one function of `require` and its own URL, which bin/cc2codex.js calls.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { ROOT } from './packages.mjs';

/**
 * @param {import('esbuild').BuildOptions} common
 * @returns {Promise<string[]>} The files in the bundle.
 */
export async function buildCli(common) {
  const [bundle, compiled] = [join(ROOT, 'dist/cli.js'), join(ROOT, 'dist/cli.v8')];
  // V8 would accept the old code for a new bundle of the same length.
  rmSync(compiled, { force: true });
  const { metafile } = await build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: bundle,
    format: 'cjs',
    // Names stay, for stack traces.
    minify: false,
    minifyWhitespace: true,
    legalComments: 'none',
    metafile: true,
    supported: { 'dynamic-import': false },
    alias: { 'string-width': './scripts/ascii-width.mjs' },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "(function (require, bundleUrl) {'use strict';" },
    footer: { js: '})' },
  });
  writeFileSync(compiled, compileWhole(readFileSync(bundle, 'utf8')));
  return Object.keys(metafile.inputs);
}

/**
 * V8 compiles a function when it is first called, unless told otherwise.
 * @param {string} source
 * @returns {Buffer}
 */
function compileWhole(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: 'cc2codex' });
  // The code records the flags, and is accepted only under the same ones.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}
