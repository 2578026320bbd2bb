// Bundles the CLI so that a command loads only the code that it runs.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
import { ROOT } from './packages.mjs';

const DIST = join(ROOT, 'dist');

/**
 * The packages that most runs do not need, and what the CLI imports of each. One is loaded when that is first read.
 * @type {Record<string, string[]>}
 */
const ON_DEMAND = {
  '@secretlint/secretlint-rule-preset-recommend': ['rules'],
  'cross-spawn': ['sync'],
  diff: ['createTwoFilesPatch', 'diffChars', 'FILE_HEADERS_ONLY'],
  picomatch: ['default'],
  'string-width': ['default'],
  'toml-eslint-parser': ['parseTOML'],
  'zod/mini':
    `array boolean custom discriminatedUnion enum gte int literal lte nullish number object optional partialRecord
    pipe prefault record refine regex strictObject string transform union unknown`.split(/\s+/),
};
const WIDTH = join(ROOT, 'src/report/terminal/width.ts');
const GETTERS = 'on-demand.cjs';
/** @type {(name: string) => string} */
const fileOf = (name) => `lib-${name.replace(/^@|\/.*/g, '')}.cjs`;
/** @type {(name: string, key: string) => string} */
const getterOf = (name, key) => JSON.stringify(`${name} ${key}`);

/** @type {import('esbuild').Plugin} */
const onDemand = {
  name: 'on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
      if (path === GETTERS) return { path: `./${GETTERS}`, external: true };
      // yargs lays out its help on every run, with two more copies of this package.
      if (path === 'string-width' && importer !== WIDTH) return { path: WIDTH };
      return path in ON_DEMAND ? { path, namespace: 'on-demand' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => {
      const keys = ON_DEMAND[path] ?? [];
      return {
        contents: `export { ${keys.map((key) => `${getterOf(path, key)} as ${key}`).join()} } from '${GETTERS}'`,
      };
    });
  },
};

/**
 * Writes dist/cli.cjs and the files that it loads, and returns the files that went into them.
 * @param {import('esbuild').BuildOptions} common
 * @returns {Promise<string[]>}
 */
export async function buildCli(common) {
  // Names are kept, so that a stack trace can be read.
  const options = { ...common, minify: false, minifyWhitespace: true, minifySyntax: true, lineLimit: 120 };
  for (const name of readdirSync(DIST)) if (/^(?:cli|lib)\b/.test(name)) rmSync(join(DIST, name));

  const libraries = Object.entries(ON_DEMAND).map(([name, keys]) =>
    build({
      ...options,
      stdin: { contents: `export { ${keys.join()} } from '${name}'`, resolveDir: ROOT },
      outfile: join(DIST, fileOf(name)),
      format: 'cjs',
      metafile: true,
    }),
  );
  const getters = Object.entries(ON_DEMAND).flatMap(([name, keys]) =>
    keys.map((key) => `  get ${getterOf(name, key)}() { return load('./${fileOf(name)}').${key}; },\n`),
  );
  const load = 'const loaded = {};\nconst load = (file) => (loaded[file] ??= require(file));\n';
  writeFileSync(join(DIST, GETTERS), `${load}module.exports = {\n  __esModule: true,\n${getters.join('')}};\n`);

  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: { cli: 'src/cli/main.ts' },
    outdir: DIST,
    outExtension: { '.js': '.cjs' },
    chunkNames: 'cli-[name]-[hash]',
    splitting: true,
    // A name that ON_DEMAND lacks.
    logOverride: { 'import-is-undefined': 'error' },
    plugins: [onDemand],
    write: false,
    metafile: true,
  });
  // esbuild splits only modules. Node starts CommonJS sooner, and then loads no more of a built-in than is used.
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, {
      format: 'cjs',
      target: common.target,
      supported: { 'dynamic-import': false },
      define: { 'import.meta.url': 'moduleUrl' },
      banner: `'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;`,
      minifyWhitespace: true,
      lineLimit: options.lineLimit,
    });
    writeFileSync(path, code);
  }
  return [{ metafile }, ...(await Promise.all(libraries))].flatMap((one) => Object.keys(one.metafile.inputs));
}
