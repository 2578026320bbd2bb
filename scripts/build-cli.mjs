// Bundles the CLI so that a command loads only the code that it runs.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

/** @type {import('esbuild').Plugin} */
const planningOnly = {
  name: 'planning-only',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/commands\// }, ({ kind }) =>
      kind === 'dynamic-import' ? { external: true } : undefined,
    );
    // Behind a dynamic import, esbuild would wrap each module in a function, which V8 then reads twice.
    bundler.onLoad({ filter: /command-list\.ts$/ }, ({ path }) => {
      const list = readFileSync(path, 'utf8').replaceAll("(await import('./commands/plan.ts'))", 'planning');
      return { contents: `import * as planning from './commands/plan.ts';\n${list}`, loader: 'ts' };
    });
  },
};

/** @satisfies {import('esbuild').TransformOptions} */
const AS_COMMONJS = {
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'moduleUrl' },
};
const PRELUDE = `'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;`;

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
      ...AS_COMMONJS,
      target: common.target,
      banner: PRELUDE,
      minifyWhitespace: true,
      lineLimit: options.lineLimit,
    });
    writeFileSync(path, code);
  }
  // The commands that people run most get one file, with short names and nothing that only other commands use.
  await build({
    ...common,
    ...AS_COMMONJS,
    entryPoints: ['src/cli/main.ts'],
    outfile: join(DIST, 'cli-planning.cjs'),
    banner: { js: PRELUDE },
    plugins: [onDemand, planningOnly],
  });
  return [{ metafile }, ...(await Promise.all(libraries))].flatMap((one) => Object.keys(one.metafile.inputs));
}
