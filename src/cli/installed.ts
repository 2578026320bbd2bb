// What the installed package holds beside the CLI.
import { readFileSync } from 'node:fs';
import manifest from '../../package.json' with { type: 'json' };
import type { Programs } from '../targets/runtime.ts';

export const VERSION: string = manifest.version;

const bundled = (name: string): string => readFileSync(new URL(name, import.meta.url), 'utf8');

let programs: Programs | undefined;

/** They lie beside the bundled CLI, and every scope of every package gets the same. */
export function readPrograms(): Programs {
  programs ??= {
    runtime: bundled('runtime.mjs'),
    entryScript: bundled('hook.sh'),
    mcpLauncher: bundled('mcp-launcher.mjs'),
    mcpRelay: bundled('mcp-relay.mjs'),
  };
  return programs;
}
