// Bundles the CLI and the two programs that it copies into a setup.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { buildCli } from './build-cli.mjs';
import { buildRuntime } from './build-runtime.mjs';
import { thirdPartyNotices } from './notices.mjs';
import { ROOT } from './packages.mjs';

/** @type {import('esbuild').BuildOptions} */
const common = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  mainFields: ['module', 'main'],
};

const [bundledFiles] = await Promise.all([
  buildCli(common),
  build({ ...common, entryPoints: ['src/runtime/mcp/main.ts'], outfile: 'dist/mcp-launcher.mjs' }),
  buildRuntime(common),
]);
// The CLI holds every package that the other two do.
writeFileSync(join(ROOT, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(bundledFiles));
