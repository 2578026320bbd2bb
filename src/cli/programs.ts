import { readFileSync } from 'node:fs';
import type { Context } from '../convert/converter.ts';

const bundled = (name: string): string => readFileSync(new URL(name, import.meta.url), 'utf8');

/** They lie beside the bundled CLI, and are read only for a setup that needs them. */
export const programs: Context['programs'] = {
  get runtime() {
    return bundled('runtime.mjs');
  },
  get mcpLauncher() {
    return bundled('mcp-launcher.mjs');
  },
};
