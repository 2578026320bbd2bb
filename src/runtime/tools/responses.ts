import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { textAt } from './disk.ts';
import { hunkOf, linesOf } from './edits.ts';
import { isPatchCall } from './patch-calls.ts';
import { objectsIn, textField } from './twins.ts';

/** Claude's `tool_response` for a call that succeeded. `printed` is a command's whole output, where that is known. */
export function toolResponse(invocation: Invocation, call: ToolCall, printed?: string): Json {
  const response = printed ?? invocation.payload.tool_response ?? null;
  const { name, input } = call;
  if (name.startsWith('mcp__')) return isJsonObject(response) ? (response.content ?? []) : response;
  switch (name) {
    case 'Bash': {
      const stdout = typeof response === 'string' ? response.trimEnd() : '';
      return { stdout, stderr: '', interrupted: false, isImage: false, noOutputExpected: false };
    }
    case 'Read':
      return call.isPartOfShell ? textResponse(textField(input, 'file_path')) : imageResponse(response);
    case 'Write':
      return writeResponse(invocation, call);
    case 'Edit':
      return editResponse(call);
    case 'Agent':
      return {
        status: 'async_launched',
        agentId: agentIdIn(response),
        description: input.description,
        prompt: input.prompt,
      };
    case 'TodoWrite':
      return { oldTodos: [], newTodos: input.todos };
    default:
      return response;
  }
}

function textResponse(filePath: string): JsonObject {
  const content = textAt(filePath) ?? '';
  const numLines = content.split('\n').length;
  return { type: 'text', file: { filePath, content, numLines, startLine: 1, totalLines: numLines } };
}

function imageResponse(response: Json): JsonObject {
  const [, type, base64] = /^data:(.*?);base64,(.*)/s.exec(textField(objectsIn(response)[0] ?? {}, 'image_url')) ?? [];
  return { type: 'image', file: { base64, type } };
}

/** The result of a Write holds the text that it replaced, which is gone by the time that Codex reports it. */
export function keepOverwritten(invocation: Invocation, calls: ToolCall[]): void {
  const { payload, own, state } = invocation;
  if (payload.hook_event_name !== 'PreToolUse') return;
  if (!own.some(({ hooks }) => hooks?.some(({ event }) => event === 'PostToolUse'))) return;
  for (const call of calls) {
    const text = call.name === 'Write' ? textAt(textField(call.input, 'file_path')) : undefined;
    if (text !== undefined) state.write(overwrittenKey(invocation, call), text);
  }
}

function overwrittenKey({ payload }: Invocation, { input }: ToolCall): string {
  return `overwritten ${textField(payload, 'parent_tool_use_id') || payload.tool_use_id} ${textField(input, 'file_path')}`;
}

function writeResponse(invocation: Invocation, call: ToolCall): JsonObject {
  const content = textField(call.input, 'content');
  const before = invocation.state.read(overwrittenKey(invocation, call));
  const isUpdate = typeof before === 'string';
  return {
    type: isUpdate ? 'update' : 'create',
    filePath: call.input.file_path,
    content,
    structuredPatch: isUpdate ? [hunkOf(before, content)] : [],
    originalFile: before ?? null,
    userModified: false,
  };
}

function editResponse(call: ToolCall): JsonObject {
  const [oldString, newString] = [textField(call.input, 'old_string'), textField(call.input, 'new_string')];
  const { before, after } = (isPatchCall(call) && call.texts) || {};
  const isWhole = before !== undefined && after !== undefined;
  return {
    filePath: call.input.file_path,
    oldString,
    newString,
    originalFile: before ?? null,
    structuredPatch: [isWhole ? hunkOf(before, after) : hunkOf(oldString, newString, linesOf(oldString).length)],
    userModified: false,
    replaceAll: false,
  };
}

/** Codex answers a spawn with JSON text that names the child by its id or by its task. */
function agentIdIn(response: Json): string | undefined {
  return typeof response === 'string' ? /"(?:agent_id|task_name)":\s*"([^"]*)"/.exec(response)?.[1] : undefined;
}
