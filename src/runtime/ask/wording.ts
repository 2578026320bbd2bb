// The text of the prompt. A long one pushes Codex's choices off the screen.
import { textField } from '../../base/json.ts';
import type { CodexPayload, ToolCall } from '../invocation.ts';

const COLUMNS = 76;
const REASON_ROWS = 4;
const CALL_ROWS = 9;
const FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): /;

export function shownReason(reason: string): string {
  return fitted(reason, REASON_ROWS);
}

export function shownCall(
  { tool_name: tool, tool_input: input = {}, cwd }: CodexPayload,
  startDir: string,
  [call]: ToolCall[],
): string {
  const command = textField(input, 'command');
  if (tool === 'Bash') return fitted(`Bash${cwd === startDir ? '' : ` in ${cwd}`}: ${command}`, CALL_ROWS);
  if (tool !== 'apply_patch')
    return fitted(`${call?.name ?? tool}: ${JSON.stringify(call?.input ?? input)}`, CALL_ROWS);
  // The files come first, so that a cut hides changed lines rather than a file.
  const lines = command.split(/\r?\n/);
  const files = lines.filter((line) => FILE_HEADER.test(line.trim())).map((line) => line.trim().slice('*** '.length));
  return fitted([...files, ...lines.filter((line) => /^[+-]/.test(line))].join('\n'), CALL_ROWS);
}

/** Cuts a text to so many rows of a terminal, and says so. Characters that could disguise it are made visible. */
function fitted(text: string, rows: number): string {
  const plain = text
    .trim()
    .replaceAll('\r\n', '\n')
    .replaceAll('\t', '  ')
    .replace(/(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '\uFFFD');
  const kept = new RegExp(`^(?:[^\\n]{0,${COLUMNS}}\\n|[^\\n]{1,${COLUMNS}}){0,${rows}}`, 'u').exec(plain)?.[0] ?? '';
  return kept === plain ? plain : `${kept.trimEnd()}\n… and ${plain.length - kept.length} more characters, not shown`;
}
