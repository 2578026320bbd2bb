import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf, type OutputPath } from '../../model/layout.ts';
import type { Rule } from '../../semantics/permissions/index.ts';
import { parseShell } from '../../semantics/shell/index.ts';
import type { Invocation } from '../invocation.ts';
import { textAt } from '../tools/disk.ts';
import { mcpServerOf } from '../tools/mcp.ts';

const STRING = String.raw`"(?:[^"\\]|\\["\\])+"`;
const RULE_LINE = new RegExp(
  String.raw`^prefix_rule\(pattern = (\[${STRING}(?:, ${STRING})*\]), decision = "(prompt|forbidden)", justification = ${STRING}\)$`,
);

/** In a linked worktree, Codex reads rules and config from there alone, never from the main checkout. */
function loadedFile(invocation: Invocation, path: OutputPath): string {
  return path.startsWith('~/') ? invocation.resolve(path) : join(invocation.projectDir, path);
}

/**
 * The prefixes for which our rules file of one scope makes Codex prompt. Codex skips a link, and drops a file with a
 * syntax error, so a file with any line that we would not have written counts for nothing.
 */
export function promptPrefixes(invocation: Invocation, scope: 'project' | 'user'): string[][] {
  const path = loadedFile(invocation, layoutOf(scope).rules ?? '');
  const text = textAt(path);
  if (text === undefined || lstatSync(path).isSymbolicLink()) return [];
  const prefixes: string[][] = [];
  for (const line of text.split(/\r?\n/)) {
    const [, pattern, decision] = RULE_LINE.exec(line) ?? [];
    if (pattern === undefined && !/^(#|$)/.test(line)) return [];
    if (pattern !== undefined && decision === 'prompt') prefixes.push(JSON.parse(pattern));
  }
  return prefixes;
}

const WORD = String.raw`(?!=)(?:[\w@%+=:,./-]|'[^']*'|"[^"$\x60\\\n]*")+`;
const KEYWORD =
  'if|for|while|until|case|select|function|time|coproc|export|declare|local|readonly|typeset|unset(?:env)?';
const COMMAND = String.raw`(?!(?:${KEYWORD})(?![\w./-]))[\w./][\w./-]*(?: +${WORD})*`;
const PLAIN = new RegExp(String.raw`^${COMMAND}(?: *(?:&&|\|\||[|;\n]) *${COMMAND})*$`);

/**
 * Whether Codex will prompt before it runs this command line. It applies its rules only to literal words joined by
 * `&&`, `||`, `|` or `;`; a redirect, variable or glob anywhere in the line hides all of it.
 */
export function willPrompt(source: string, prefixes: string[][]): boolean {
  if (!PLAIN.test(source.trim())) return false;
  return parseShell(source).commands.some(
    ({ words, isIndirect }) =>
      !isIndirect && prefixes.some((prefix) => prefix.every((word, index) => words[index]?.text === word)),
  );
}

/** Whether this ask rule became an approval mode of the called MCP server, and a config still holds one for it. */
export function serverPrompts(invocation: Invocation, rule: Rule): boolean {
  const server = mcpServerOf(invocation);
  if (!server?.prompts?.includes(rule.text)) return false;
  const configs = (['user', 'project'] as const).map((scope) => textAt(loadedFile(invocation, layoutOf(scope).config)));
  const sections = configs
    .join('\n')
    .replaceAll('"', '')
    .split(/^[ \t]*\[/m);
  const header = `mcp_servers.${server.codexName}`;
  return sections.some(
    (section) =>
      (section.startsWith(`${header}]`) || section.startsWith(`${header}.`)) &&
      /^[^#\n]*approval_mode *= *'?prompt/m.test(section),
  );
}
