// Bundles the CLI and the programs that it copies into a setup.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildCli } from './build-cli.mjs';
import { buildProgram } from './build-runtime.mjs';
import { licenceTexts, thirdPartyNotices } from './notices.mjs';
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

/** Bundled CommonJS packages call `require`, which a module lacks. */
const REQUIRE =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);";

mkdirSync(join(ROOT, 'dist'), { recursive: true });
const [inCli, ...programs] = await Promise.all([
  buildCli(common),
  buildProgram(
    { ...common, entryPoints: ['src/runtime/mcp/main.ts'], banner: { js: REQUIRE } },
    { name: 'mcp-launcher.mjs', purpose: 'It starts the MCP servers of table.json as Claude Code would.' },
  ),
  buildProgram(
    { ...common, entryPoints: ['src/runtime/mcp/relay.ts'], banner: { js: REQUIRE } },
    { name: 'mcp-relay.mjs', purpose: 'It connects Codex to a remote MCP server, for mcp-launcher.mjs.' },
  ),
  buildProgram(
    {
      ...common,
      entryPoints: ['src/runtime/main.ts'],
      banner: { js: REQUIRE },
      define: {
        ENTRY_SCRIPT: JSON.stringify(readFileSync(join(ROOT, 'src/runtime/hook.sh'), 'utf8').replaceAll('\r', '')),
      },
    },
    { name: 'runtime.mjs', purpose: 'It runs the Claude hooks and rules that table.json lists.' },
  ),
]);
const inPrograms = programs.flat();
const notices = thirdPartyNotices([...inCli, ...inPrograms]);
copyFileSync(join(ROOT, 'src/runtime/hook.sh'), join(ROOT, 'dist/hook.sh'));
writeFileSync(join(ROOT, 'dist/THIRD-PARTY-NOTICES.txt'), notices);
// A bundled plugin passes the programs on, so it carries their licences.
writeFileSync(join(ROOT, 'dist/RUNTIME-LICENSES.txt'), licenceTexts(inPrograms));
