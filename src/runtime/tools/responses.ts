// The results that Claude's tools would have given, for the hooks that run after a call.
import { structuredPatch } from 'diff';
import {
  isJsonObject,
  objectsIn,
  textField,
  type Json,
  type JsonObject,
  textsOf,
  objectAt,
  contentText,
} from '../../base/json.ts';
import { isExit1AnAnswer } from '../../claude/rules/shell/looking.ts';
import { finishedCall } from '../open/codex-transcript.ts';
import type { Invocation, ToolCall, PastCall } from '../open/invocation.ts';
import type { Action } from './action.ts';
import { wasThereBefore } from './past.ts';
import { edited, isPatchCall } from './patch-calls.ts';
import { narrowed, splitLines } from './patch.ts';
import { touchedText } from './shell.ts';
import { earlierTodos, isTaskCall, type TaskCall } from './twins.ts';

/** How a command ended, as far as Codex's transcript says. */
interface ShellOutcome {
  output?: string;
  error?: string;
  duration?: number;
}

/** Where Codex cuts a command's output. */
export const MAX_COMMAND_OUTPUT = 40_000;

const CONTEXT_LINES = 3;

/** Codex records nothing of a command that fails at once with these words, which it takes for its sandbox's doing. */
const TAKEN_FOR_DENIAL = /read-only file system|operation not permitted|permission denied/i;

/** Of a slow command, such as a test run, Codex reports only what came since the model last looked. */
export function wholeOutput(invocation: Invocation, finished = finishedCall(invocation)): string {
  const reported = contentText(invocation.payload.tool_response);
  const whole = contentText(finished?.aggregated_output).slice(-MAX_COMMAND_OUTPUT);
  return whole.endsWith(reported) ? whole : reported;
}

export function shellOutcome(invocation: Invocation, { shell }: Action): ShellOutcome {
  if (!shell) return {};
  const finished = finishedCall(invocation);
  const output = wholeOutput(invocation, finished ?? {});
  if (!finished) {
    const isDenied = Boolean(invocation.payload.transcript_path) && TAKEN_FOR_DENIAL.test(output);
    return isDenied ? { error: `Exit code 1\n${output}`.trimEnd() } : {};
  }
  const { secs = 0, nanos = 0 } = objectAt(finished.duration);
  const duration = Math.round(Number(secs) * 1000 + Number(nanos) / 1e6);
  const code = Number(finished.exit_code ?? 0);
  if (code === 0 || (code === 1 && isExit1AnAnswer(shell.script))) return { output, duration };
  return { error: `Exit code ${code}\n${output}`.trimEnd(), duration };
}

/** A patch or a read inside a command that failed later on has still happened. */
export function errorOfCall({ error }: ShellOutcome, { calls }: Action, call: ToolCall): string | undefined {
  return call === calls[0] || call.name === 'PowerShell' ? error : undefined;
}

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
      return call.isPartOfShell ? textResponse(input, invocation.past) : imageResponse(response);
    case 'Grep':
      return grepResponse(input, splitLines(output));
    case 'Glob':
      return { filenames: splitLines(output), numFiles: splitLines(output).length, durationMs: 0, truncated: false };
    case 'Skill':
      return { success: true, commandName: input.skill };
    case 'Write':
      return writeResponse(call, invocation.past);
    case 'Edit':
      return editResponse(call);
    case 'Agent':
      return agentResponse(input, output, finishedCall(invocation));
    case 'TodoWrite':
      return { oldTodos: earlierTodos(invocation), newTodos: input.todos };
    default:
      return response;
  }
}

/** Of a file that has changed since, only what the command printed is left. */
function textResponse(input: JsonObject, past?: PastCall): JsonObject {
  const filePath = textField(input, 'file_path');
  const all = touchedText(filePath, past)?.split('\n');
  const startLine = Number(input.offset ?? 1);
  const lines =
    all?.slice(startLine - 1, startLine - 1 + Number(input.limit ?? Infinity)) ?? (past?.output ?? '').split('\n');
  const totalLines = all?.length ?? startLine - 1 + lines.length;
  const file = { filePath, content: lines.join('\n'), numLines: lines.length, startLine, totalLines };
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

function writeResponse({ input, before }: ToolCall, past?: PastCall): JsonObject {
  const content = textField(input, 'content');
  const isUpdate = before !== undefined;
  return {
    type: isUpdate || wasThereBefore(textField(input, 'file_path'), past) ? 'update' : 'create',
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
  const [old, wanted] = [before.split('\n'), after.split('\n')];
  const { at, removed, added } = narrowed({ at: 0, removed: old, added: wanted });
  // The comparison is slow, so it gets the changed lines and a little more than their context.
  const skipped = Math.max(at - CONTEXT_LINES, 0);
  const part = (lines: string[], changed: string[]): string =>
    lines.slice(skipped, at + changed.length + CONTEXT_LINES + 2).join('\n');
  const options = { context: CONTEXT_LINES, maxEditLength: 5000 };
  const hunks = structuredPatch('', '', part(old, removed), part(wanted, added), '', '', options)?.hunks ?? [];
  return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }));
}

/** Codex answers a spawn with JSON text that names the child by its id or by its task. Its record has the id. */
function agentResponse({ description, prompt }: JsonObject, output: string, record: JsonObject = {}): JsonObject {
  const [recorded] = textsOf(record.agent_thread_id ?? record.receiver_thread_ids);
  const agentId = recorded ?? /"(?:agent_id|task_name)":\s*"([^"]*)"/.exec(output)?.[1];
  return { isAsync: true, status: 'async_launched', agentId, description, prompt };
}
