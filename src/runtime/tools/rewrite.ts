// A hook changes one of Claude's calls, and Codex needs the change in its own.
import { isDeepStrictEqual } from 'node:util';
import { structuredPatch } from 'diff';
import { groupBy } from '../../base/collections.ts';
import { textField, type JsonObject } from '../../base/json.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { rewrittenSpawn } from './agents.ts';
import { editableText, edited, isPatchCall, type PatchCall } from './patch-calls.ts';
import { joinLines, patched, parsePatch, patchOf, splitLines, type PatchSection } from './patch.ts';

type Updates = Map<ToolCall, JsonObject>;

/** The inputs that say what is looked at. */
const SUBJECT_FIELDS = new Map([
  ['Read', ['file_path']],
  ['Grep', ['pattern', 'path']],
  ['Glob', ['pattern', 'path']],
]);

/**
 * Codex's input with the hooks' `updatedInput`s in it, or nothing when it stays as it is. A text says why Codex cannot
 * take the change, and then the original must not run either.
 */
export function rewriteOf(
  invocation: Invocation,
  calls: ToolCall[],
  updates: Updates,
): JsonObject | string | undefined {
  const changes: Updates = new Map([...updates].filter(([call, input]) => isChange(call, input)));
  if (changes.size === 0) return undefined;
  const input = codexInput(invocation, calls, changes);
  if (input)
    return inputKey(input, invocation) === inputKey(invocation.payload.tool_input, invocation) ? undefined : input;
  const wanted = [...changes].map(([call, updated]) => `${call.name} ${JSON.stringify(updated).slice(0, 2000)}`);
  return `A hook changed this call in a way that Codex cannot take over, so nothing ran. Make the changed call instead: ${wanted.join('; ')}`;
}

/** A hook may shorten every Read with `limit`. The command has chosen its lines, and refusing it would end all reading. */
function isChange({ name, input }: ToolCall, updated: JsonObject): boolean {
  return SUBJECT_FIELDS.get(name)?.some((key) => updated[key] !== input[key]) ?? !isDeepStrictEqual(input, updated);
}

function codexInput(invocation: Invocation, calls: ToolCall[], changes: Updates): JsonObject | undefined {
  const { tool_name: tool = '', tool_input: original = {} } = invocation.payload;
  if (tool === 'Bash') return rewrittenShell(changes);
  if (tool === 'apply_patch') return rewrittenPatch(textField(original, 'command'), calls.filter(isPatchCall), changes);
  const [first] = calls;
  const updated = first && changes.get(first);
  if (!first || !updated) return undefined;
  if (first.name === 'Agent') return rewrittenSpawn(invocation, first, updated);
  if (first.name === 'Read')
    return typeof updated.file_path === 'string' ? { ...original, path: updated.file_path } : undefined;
  // An MCP tool, like any other that was not translated, takes its input as it is.
  return first.input === original ? updated : undefined;
}

/** Only the command as a whole can be replaced: the files that it reads or patches have no input of their own. */
function rewrittenShell(changes: Updates): JsonObject | undefined {
  const commands = [...changes].map(([call, { command }]) =>
    /^(Bash|PowerShell)$/.test(call.name) && !isPatchCall(call) ? command : undefined,
  );
  const [command] = commands;
  return typeof command === 'string' && commands.every((other) => other === command) ? { command } : undefined;
}

function rewrittenPatch(source: string, calls: PatchCall[], changes: Updates): JsonObject | undefined {
  const byPath = groupBy(calls, ({ section }) => section.path);
  const sections = parsePatch(source).map((section) => {
    const own = byPath.get(section.path)?.filter((call) => isDeepStrictEqual(call.section, section)) ?? [];
    const inputs = own.map((call) => changes.get(call) ?? call.input);
    return own.some((call) => changes.has(call)) ? rewrittenSection(section, inputs) : section.lines;
  });
  return sections.every((lines) => lines !== undefined) ? { command: patchOf(sections) } : undefined;
}

/** `inputs` are those of the section's one Write, or of its Edits. */
function rewrittenSection(section: PatchSection, inputs: JsonObject[]): string[] | undefined {
  const { file_path: path, content } = inputs[0] ?? {};
  if (typeof path !== 'string' || /^$|[\r\n]|\s$/.test(path)) return undefined;
  if (section.type === 'add')
    return typeof content === 'string'
      ? [`*** Add File: ${path}`, ...splitLines(content).map((line) => `+${line}`)]
      : undefined;

  const isEditOfFile = (input: JsonObject): boolean =>
    input.file_path === path && typeof input.old_string === 'string' && typeof input.new_string === 'string';
  const before = section.type === 'update' && inputs.every(isEditOfFile) ? editableText(path) : undefined;
  let after = before;
  for (const input of inputs) after = after === undefined ? undefined : edited(after, input);
  return before === undefined || after === undefined ? undefined : updateSection(path, before, after);
}

export function updateSection(path: string, before: string, after: string): string[] | undefined {
  const [from, to] = [joinLines(splitLines(before)), joinLines(splitLines(after))];
  const sectionWith = (context: number): string[] => [
    `*** Update File: ${path}`,
    ...structuredPatch('', '', from, to, '', '', { context }).hunks.flatMap(({ lines }) => ['@@', ...lines]),
  ];
  // A short hunk can also fit earlier in the file; then the whole file is its context.
  return [3, from.length].map(sectionWith).find((lines) => {
    const [parsed] = parsePatch(patchOf([lines]));
    return parsed?.type === 'update' && parsed.chunks.length > 0 && patched(from, parsed.chunks) === to;
  });
}

/** What will run. A shell call's input also holds the model's justification when Codex asks. */
export function inputKey(input: JsonObject | undefined, { payload: { tool_name: tool } }: Invocation): string {
  return JSON.stringify(tool === 'Bash' || tool === 'apply_patch' ? [input?.command] : [input]);
}
