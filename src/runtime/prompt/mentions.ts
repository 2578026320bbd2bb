// The files that a command attaches with `@path`.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { passesUnasked } from '../guards/refusal.ts';
import type { Invocation } from '../invocation.ts';
import { actionWith } from '../tools/action.ts';

/** Claude's limits for one attachment. */
const MAX_BYTES = 256 << 10;
const MAX_LINES = 2000;
const MAX_NAMES = 1000;

/** Nothing for a mention that names no readable text, or that a Read rule covers. */
export function attachment(invocation: Invocation, mention: string, cwd: string): string | undefined {
  const [, name = '', first, last = first] = /^([^#]*)(?:#L(\d+)(?:-L?(\d+))?)?/.exec(mention) ?? [];
  if (name === '') return undefined;
  const path = resolve(cwd, name.startsWith('~/') ? invocation.home + name.slice(1) : name);
  try {
    const reads = [path, realpathSync(path)].map((file) => ({ name: 'Read', input: { file_path: file } }));
    if (!passesUnasked(invocation, actionWith(reads))) return undefined;
    const stats = statSync(path);
    if (stats.isDirectory()) return `@${mention} holds:\n${readdirSync(path).slice(0, MAX_NAMES).join('\n')}`;
    if (!stats.isFile() || stats.size > MAX_BYTES) return undefined;
    const text = readFileSync(path, 'utf8');
    if (text.includes('\0')) return undefined;
    const lines = text.split('\n').slice(Math.max(Number(first ?? 1) - 1, 0), last ? Number(last) : undefined);
    const rest = lines.length > MAX_LINES ? '\n[The file goes on. Read the rest if you need it.]' : '';
    return `The contents of @${mention}:\n${lines.slice(0, MAX_LINES).join('\n')}${rest}`;
  } catch {
    return undefined;
  }
}
