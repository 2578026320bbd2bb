// Bundles the CLI and the two programs that it copies into a setup.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

/** @type {import('esbuild').BuildOptions} */
const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  mainFields: ['module', 'main'],
};
const requireShim = "import{createRequire as __r}from'node:module';const require=__r(import.meta.url);";

await Promise.all(
  [
    { entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.mjs', minify: false, banner: { js: requireShim } },
    { entryPoints: ['src/runtime/main.ts'], outfile: 'dist/runtime.mjs' },
    { entryPoints: ['src/runtime/mcp/main.ts'], outfile: 'dist/mcp-launcher.mjs' },
  ]
    .filter(({ entryPoints }) => existsSync(`${root}/${entryPoints[0]}`))
    .map((options) => build({ ...common, ...options })),
);
