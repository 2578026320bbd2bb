// The results that Claude's tools would have given, for the hooks that run after a call.
import { structuredPatch } from 'diff';
import { isJsonObject, objectsIn, textField, type Json, type JsonObject } from '../../base/json.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { edited, isPatchCall } from './patch-calls.ts';
import { splitLines } from './patch.ts';
import { touchedText } from './shell.ts';
import { earlierTodos, isTaskCall, type TaskCall } from './twins.ts';

/** Claude's `tool_response` for a call that succeeded. `printed` is a command's whole output, where that is known. */
export function toolResponse(invocation: Invocation, call: ToolCall, printed?: string): Json {
  const response = printed ?? invocation.payload.tool_response ?? null;
  const output = typeof response === 'string' ? response.trimEnd() : '';
  const { name, input } = call;
  if (isTaskCall(call)) return taskResponse(call);
  if (name.startsWith('mcp__')) return isJsonObject(response) ? (response.content ?? []) : response;
  switch (name) {
    case 'Bash':
    case 'PowerShell': {
      const stdout = isPatchCall(call) ? '' : output;
      return { stdout, stderr: '', interrupted: false, isImage: false, noOutputExpected: false };
    }
    case 'Read':
      return call.isPartOfShell ? textResponse(input) : imageResponse(response);
    case 'Grep':
      return grepResponse(input, splitLines(output));
    case 'Glob':
      return { filenames: splitLines(output), numFiles: splitLines(output).length, durationMs: 0, truncated: false };
    case 'Skill':
      return { success: true, commandName: input.skill };
    case 'Write':
      return writeResponse(call);
    case 'Edit':
      return editResponse(call);
    case 'Agent':
      return agentResponse(input, output);
    case 'TodoWrite':
      return { oldTodos: earlierTodos(invocation), newTodos: input.todos };
    default:
      return response;
  }
}

function textResponse(input: JsonObject): JsonObject {
  const filePath = textField(input, 'file_path');
  const all = (touchedText(filePath) ?? '').split('\n');
  const startLine = Number(input.offset ?? 1);
  const lines = all.slice(startLine - 1, startLine - 1 + Number(input.limit ?? Infinity));
  const file = { filePath, content: lines.join('\n'), numLines: lines.length, startLine, totalLines: all.length };
  return { type: 'text', file };
}

function grepResponse({ output_mode: mode }: JsonObject, lines: string[]): JsonObject {
  if (mode === 'files_with_matches') return { mode, filenames: lines, numFiles: lines.length };
  return { mode, numFiles: 0, filenames: [], content: lines.join('\n'), numLines: lines.length };
}

function taskResponse({ name, input, task }: TaskCall): JsonObject {
  if (name === 'TaskCreate') return { task: { id: task.id, ...input } };
  const statusChange = { from: task.status, to: input.status };
  return { success: true, taskId: task.id, updatedFields: ['status'], statusChange };
}

function imageResponse(response: Json): JsonObject {
  const [, type, base64] = /^data:(.*?);base64,(.*)/s.exec(textField(objectsIn(response)[0] ?? {}, 'image_url')) ?? [];
  return { type: 'image', file: { base64, type } };
}

function writeResponse({ input, before }: ToolCall): JsonObject {
  const content = textField(input, 'content');
  const isUpdate = before !== undefined;
  return {
    type: isUpdate ? 'update' : 'create',
    filePath: input.file_path,
    content,
    structuredPatch: isUpdate ? structuredHunks(before, content) : [],
    originalFile: before ?? null,
    userModified: false,
  };
}

function editResponse({ input, before }: ToolCall): JsonObject {
  const [oldString, newString] = [textField(input, 'old_string'), textField(input, 'new_string')];
  const original = before ?? oldString;
  return {
    filePath: input.file_path,
    oldString,
    newString,
    originalFile: before ?? null,
    structuredPatch: structuredHunks(original, edited(original, input) ?? newString),
    userModified: false,
    replaceAll: input.replace_all === true,
  };
}

/** None for a rewrite so large that the comparison would hold up the turn. */
function structuredHunks(before: string, after: string): JsonObject[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: 5000 });
  return patch?.hunks.map((hunk) => ({ ...hunk })) ?? [];
}

/** Codex answers a spawn with JSON text that names the child by its id or by its task. */
function agentResponse({ description, prompt }: JsonObject, output: string): JsonObject {
  const agentId = /"(?:agent_id|task_name)":\s*"([^"]*)"/.exec(output)?.[1];
  return { status: 'async_launched', agentId, description, prompt };
}
