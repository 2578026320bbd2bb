// Bundles the CLI and the two programs that it copies into a setup.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildRuntime } from './build-runtime.mjs';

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

await Promise.all([
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.mjs',
    minify: false,
    banner: { js: requireShim },
  }),
  build({ ...common, entryPoints: ['src/runtime/mcp/main.ts'], outfile: 'dist/mcp-launcher.mjs' }),
  buildRuntime(common),
]);
