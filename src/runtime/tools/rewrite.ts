import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../model/json.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { textAt } from './disk.ts';
import { editToCome, hunkOf, linesOf } from './edits.ts';
import { isPatchCall, type PatchCall } from './patch-calls.ts';
import { parsePatch, patchOf } from './patch.ts';
import { askedCommand, askingForm } from './shell.ts';
import { knownAgents, textField } from './twins.ts';

type Updates = Map<ToolCall, JsonObject>;

/** Codex's input with the hooks' `updatedInput`s in it. Where there is none, the original must not run either. */
export function rewrittenInput(
  invocation: Invocation,
  calls: ToolCall[],
  updates: Updates,
): { input: JsonObject } | { refusal: string } {
  const changes: Updates = new Map([...updates].filter(([call, input]) => isChange(call, input)));
  const input = changes.size === 0 ? (invocation.payload.tool_input ?? {}) : codexInput(invocation, calls, changes);
  if (input) return { input };
  const wanted = [...changes].map(([call, updated]) => `${call.name} ${JSON.stringify(updated).slice(0, 2000)}`);
  return {
    refusal: `A hook changed this call in a way that Codex cannot take over, so nothing ran. Make the changed call instead: ${wanted.join('; ')}`,
  };
}

/** A hook may shorten every Read with `limit`. The command has chosen its lines, and refusing it would end all reading. */
function isChange({ name, input }: ToolCall, updated: JsonObject): boolean {
  return name === 'Read' ? updated.file_path !== input.file_path : !isDeepStrictEqual(input, updated);
}

function codexInput(invocation: Invocation, calls: ToolCall[], changes: Updates): JsonObject | undefined {
  const { tool_name: tool = '', tool_input: original = {} } = invocation.payload;
  const [first] = calls;
  const updated = first && changes.get(first);
  if (tool === 'Bash' || tool === 'apply_patch') {
    const source = textField(original, 'command');
    const command =
      tool === 'Bash' ? rewrittenShell(source, changes) : rewrittenPatch(calls.filter(isPatchCall), changes);
    return command === undefined ? undefined : { command };
  }
  if (!first || !updated) return undefined;
  if (first.name === 'Agent') return rewrittenSpawn(invocation, first, updated);
  if (first.name === 'Read')
    return typeof updated.file_path === 'string' ? { ...original, path: updated.file_path } : undefined;
  // An MCP tool, like any other that was not translated, takes its input as it is.
  return first.input === original ? updated : undefined;
}

/** Only the command as a whole can be replaced: the files that it reads or patches have no input of their own. */
function rewrittenShell(source: string, changes: Updates): string | undefined {
  const [change, ...others] = changes;
  const command = change?.[0].name === 'Bash' && others.length === 0 ? change[1].command : undefined;
  if (typeof command !== 'string') return undefined;
  return askedCommand(source) === undefined ? command : askingForm(command);
}

function rewrittenSpawn(invocation: Invocation, call: ToolCall, updated: JsonObject): JsonObject {
  const { items: _items, ...input } = invocation.payload.tool_input ?? {};
  const name = textField(updated, 'subagent_type') || 'general-purpose';
  const role = knownAgents(invocation).findLast((agent) => agent.name === name)?.role ?? name;
  return {
    ...input,
    message: updated.prompt ?? call.input.prompt,
    ...(name !== call.input.subagent_type && { agent_type: role }),
  };
}

function rewrittenPatch(calls: PatchCall[], changes: Updates): string | undefined {
  const changed = new Map(calls.flatMap((call) => (changes.has(call) ? [[call.section, call]] : [])));
  const sections: string[][] = [];
  for (const section of calls[0]?.patch.sections ?? []) {
    const call = changed.get(section);
    const updated = call && changes.get(call);
    const lines = call && updated ? rewrittenSection(call, updated) : section.lines;
    if (!lines) return undefined;
    sections.push(lines);
  }
  return patchOf(sections);
}

function rewrittenSection({ section }: PatchCall, updated: JsonObject): string[] | undefined {
  const { file_path: path, content, old_string: from, new_string: to } = updated;
  if (typeof path !== 'string' || /^$|[\r\n]|\s$/.test(path)) return undefined;
  if (section.type === 'add')
    return typeof content === 'string'
      ? [`*** Add File: ${path}`, ...linesOf(content).map((line) => `+${line}`)]
      : undefined;

  const before = section.type === 'update' && section.movesTo === undefined ? textAt(path) : undefined;
  if (typeof from !== 'string' || typeof to !== 'string' || !before?.includes(from)) return undefined;
  const after = updated.replace_all === true ? before.replaceAll(from, () => to) : before.replace(from, () => to);
  // A short hunk can also fit earlier in the file; then the whole file is its context.
  return [3, Infinity]
    .map((context) => [`*** Update File: ${path}`, '@@', ...hunkOf(before, after, context).lines])
    .find((lines) => {
      const [parsed] = parsePatch(patchOf([lines]));
      const result = parsed?.type === 'update' ? editToCome(before, parsed.chunks).after : undefined;
      return result !== undefined && isDeepStrictEqual(linesOf(result), linesOf(after));
    });
}
