// What hooks would have been told of a call, from what Codex's transcript records of it.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type Json,
  type JsonObject,
  listOf,
  objectAt,
  pairsOf,
  parsedObject,
  textField,
  contentText,
} from '../../base/json.ts';
import { spelling } from '../../model/table/parts.ts';
import { patchOf, splitLines } from '../tools/patch.ts';
import type { CodexCall } from './file.ts';

/** A call that has ended. `error` says why it did nothing. */
interface EndedCall {
  call: CodexCall;
  response: Json;
  error?: string;
}

type ItemReader = (item: JsonObject, cwd: string) => EndedCall | undefined;

/** Hooks do not see these: code mode's scripts, and typing into a running command. */
const UNSEEN_TOOLS = ['exec', 'wait', 'write_stdin'];

/** The items that end a call. They include the calls that code mode makes. */
const ITEM_READERS = new Map<string, ItemReader>(
  Object.entries({
    CommandExecution: (item, cwd) => ({
      // Codex records `["/bin/bash", "-lc", command]`.
      call: codexCall('Bash', { command: contentText(listOf(item.command).at(-1)) }, pathAt(item.cwd) || cwd),
      response: contentText(item.aggregated_output),
      error: item.status === 'declined' ? contentText(item.aggregated_output) : undefined,
    }),
    FileChange: (item, cwd) => ({
      call: codexCall('apply_patch', { command: patchOf(pairsOf(item.changes).map(patchSection)) }, cwd),
      response: contentText(item.stdout),
      error: hasFailed(item) ? contentText(item.stderr) : undefined,
    }),
    McpToolCall: (item, cwd) => {
      const name = `mcp__${spelling(textField(item, 'server'))}__${spelling(textField(item, 'tool'))}`;
      const said = objectAt(item.result).content ?? objectAt(item.error).message;
      const error = hasFailed(item) ? contentText(said) : undefined;
      return { call: codexCall(name, objectAt(item.arguments), cwd), response: item.result ?? {}, error };
    },
    ImageView: (item, cwd) => ({ call: codexCall('view_image', { path: pathAt(item.path) }, cwd), response: [] }),
    WebSearch: ({ query, action }, cwd) => {
      const { url } = objectAt(action);
      const input = url ? { open: [{ ref_id: url }] } : { search_query: [{ q: query }] };
      return { call: codexCall('webrun', input, cwd), response: '' };
    },
    CollabAgentToolCall: (item, cwd) =>
      item.tool === 'spawn_agent' && !hasFailed(item) ? spawn({ message: item.prompt }, cwd) : undefined,
    SubAgentActivity: (item, cwd) => (item.kind === 'started' ? spawn({}, cwd) : undefined),
  } satisfies Record<string, ItemReader>),
);

export function endedCall(item: JsonObject, cwd: string): EndedCall | undefined {
  return ITEM_READERS.get(textField(item, 'type'))?.(item, cwd);
}

/** Whether Codex records an item for this call if it runs. */
export function endsInItem({ tool_name: tool }: CodexCall): boolean {
  return /^(Bash|apply_patch|view_image|mcp__.*|.*spawn_agent)$/.test(tool);
}

/** The call that the model asks for in a `function_call` or a `custom_tool_call`. */
export function requestedCall(request: JsonObject, cwd: string): CodexCall | undefined {
  const [name, namespace] = [textField(request, 'name'), textField(request, 'namespace')];
  const input = parsedObject(textField(request, 'arguments')) ?? { command: request.input };
  if (name === 'exec_command')
    return codexCall('Bash', { command: textField(input, 'cmd') }, resolve(cwd, textField(input, 'workdir')));
  if (name === 'spawn_agent') return codexCall(name, input, cwd);
  const fullName = namespace.startsWith('mcp__') ? `${namespace}__${name}` : namespace + name;
  return UNSEEN_TOOLS.includes(fullName) ? undefined : codexCall(fullName, input, cwd);
}

function codexCall(name: string, input: JsonObject, cwd: string): CodexCall {
  return { tool_name: name, tool_input: input, cwd };
}

function spawn(input: JsonObject, cwd: string): EndedCall {
  return { call: codexCall('spawn_agent', input, cwd), response: '' };
}

function hasFailed({ status }: JsonObject): boolean {
  return status !== undefined && status !== 'completed';
}

function pathAt(place: Json | undefined): string {
  const text = contentText(place);
  return text.startsWith('file:') ? fileURLToPath(text) : text;
}

/** The part of a patch that makes this change. */
function patchSection([path, value]: [string, Json]): string[] {
  const change = objectAt(value);
  const linesOf = (key: string): string[] => splitLines(textField(change, key));
  if (change.type === 'add') return [`*** Add File: ${path}`, ...linesOf('content').map((line) => `+${line}`)];
  if (change.type === 'delete') return [`*** Delete File: ${path}`];
  const move = change.move_path ? [`*** Move to: ${textField(change, 'move_path')}`] : [];
  return [`*** Update File: ${path}`, ...move, ...linesOf('unified_diff').map((line) => line.replace(/^@@.*/, '@@'))];
}
