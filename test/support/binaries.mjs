// The programs under test. The two real CLIs are the ones pinned in test/tools.
import { fileURLToPath } from 'node:url';

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const ROOT = inRepo('');
export const CLI = inRepo('bin/cc2codex.js');
/** Node's arguments to start the CLI. The quick tests set QUICK_TESTS, and all others start it as a user does. */
export const CLI_ARGS = process.env.QUICK_TESTS ? [inRepo('test/support/compiled-cli.mjs')] : [CLI];
export const TOOLS = inRepo('test/tools/node_modules/.bin');
export const CODEX_BIN = process.env.CODEX_BIN || `${TOOLS}/codex`;
export const CLAUDE_BIN = process.env.CLAUDE_BIN || `${TOOLS}/claude`;
