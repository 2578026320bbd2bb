// A call of Codex's in the transcript: the calls of its action, under the ids that hooks get, and their results. A
// shell command stands before its parts, as it does for hooks.
import { writeFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '../../base/errors.ts';
import { type Json, type JsonObject, mapTexts, objectAt, textField, contentText } from '../../base/json.ts';
import { finishedCall } from '../open/codex-transcript.ts';
import type { Invocation, PastCall, ToolCall } from '../open/invocation.ts';
import { OWNER_ONLY } from '../open/state.ts';
import { isCallOfItsOwn, type Action, actionOf, actionWith, callIds } from '../tools/action.ts';
import { errorOfCall, MAX_COMMAND_OUTPUT, shellOutcome, toolResponse } from '../tools/responses.ts';
import { touchedText } from '../tools/shell.ts';
import { rememberTodos } from '../tools/twins.ts';
import { addMessages, type CodexCall, type OpenCall, type Transcript, transcriptPath } from './file.ts';
import { type Message, skillText, toolError, toolResult, toolUse } from './messages.ts';

/** An event of a tool call, and its translation. */
export interface TranslatedCall {
  invocation: Invocation;
  action: Action;
}

/** Far more than can end between a call's record in Codex's transcript and its last event. */
const MAX_SETTLED = 128;

export function openCallWith({ progress }: Transcript, id: string): OpenCall | undefined {
  return progress.open.find((open) => open.id === id);
}

export function openCall({ progress }: Transcript, id: string, call: CodexCall): OpenCall {
  const open = { id, call, uses: [] };
  progress.open = [...progress.open.filter((other) => other.id !== id), open];
  progress.settled = progress.settled.filter((other) => other !== id);
  return open;
}

/** Translates a call whose event this process does not have. With a `response`, the call has run. */
export function translate(
  { invocation, agentId, progress, time, dialect }: Transcript,
  { id, call }: OpenCall,
  response?: Json,
  item?: JsonObject,
): TranslatedCall {
  const past: PastCall = { askedAt: progress.askedAt, endedAt: Date.parse(time), output: contentText(response), item };
  const payload = {
    hook_event_name: response === undefined ? ('PreToolUse' as const) : ('PostToolUse' as const),
    session_id: invocation.payload.session_id,
    agent_id: agentId,
    ...call,
    tool_use_id: id,
    tool_response: response,
  };
  const then = { ...asTranscriptEntry(invocation), payload, past };
  // A command can be too deeply nested to take apart.
  const action =
    attempt(() => actionOf(then, dialect)) ?? actionWith([{ name: call.tool_name, input: call.tool_input }]);
  return { invocation: then, action };
}

/** Each entry has its own list of to-dos, and the transcript has one that misses no call. */
function asTranscriptEntry(invocation: Invocation): Invocation {
  return { ...invocation, entry: 'transcript' };
}

/** Adds a call that has begun. What its parts really do, and how an MCP tool is spelled, is known only afterwards. */
export function announceCall(transcript: Transcript, open: OpenCall, translated: TranslatedCall): void {
  const known = callsOf(translated).filter(([, call]) => isCallOfItsOwn(call) && !call.name.startsWith('mcp__'));
  addUses(transcript, open, known);
}

/** Adds the rest of a call, and its results. `error` says why it did not run. */
export function settleCall(transcript: Transcript, open: OpenCall, translated: TranslatedCall, error?: string): void {
  const { progress } = transcript;
  const { invocation } = translated;
  progress.open = progress.open.filter(({ id }) => id !== open.id);
  progress.settled = [...progress.settled.slice(-MAX_SETTLED), open.id];

  const calls = callsOf(translated);
  const results = error === undefined ? resultsOf(translated, calls) : new Map<string, Message[]>();
  addUses(transcript, open, calls);
  // A script goes on after its patch has failed, and then the edits that were announced are not in its action.
  const failure = error ?? contentText(invocation.payload.tool_response);
  addMessages(
    transcript,
    open.uses.flatMap((id) => results.get(id) ?? toolError(id, failure)),
  );
  if (error !== undefined) return;
  rememberTodos(asTranscriptEntry(invocation));
  for (const [id, call] of calls) if (call.name === 'Agent') noteSpawn(transcript, invocation, id, call);
}

/** Only a command runs on after its turn. */
export function endTurn(transcript: Transcript): void {
  const { progress } = transcript;
  progress.open = progress.open.filter(({ uses }) => uses.length > 0);
  for (const open of progress.open.filter(({ call }) => call.tool_name !== 'Bash'))
    settleCall(transcript, open, translate(transcript, open), 'The turn ended without a result of this call.');
  progress.reply.isOver = true;
}

/** Claude has no Edit for a file that is only deleted or moved. */
function callsOf({ invocation, action: { calls } }: TranslatedCall): [string, ToolCall][] {
  const ids = callIds(invocation, calls);
  return calls.flatMap((call) => (call.isForHooksOnly ? [] : [[ids.get(call) ?? '', call]]));
}

function addUses(transcript: Transcript, open: OpenCall, calls: [string, ToolCall][]): void {
  const known = new Set(open.uses);
  for (const [id, call] of calls.filter(([one]) => !known.has(one))) {
    addMessages(transcript, [toolUse(id, call)]);
    open.uses.push(id);
  }
}

function resultsOf({ invocation, action }: TranslatedCall, calls: [string, ToolCall][]): Map<string, Message[]> {
  const outcome = shellOutcome(invocation, action);
  const searches = action.calls.filter(({ name }) => name === 'Grep' || name === 'Glob');
  const messagesFor = (id: string, call: ToolCall): Message[] => {
    const error = errorOfCall(outcome, action, call);
    if (error !== undefined) return [toolError(id, error)];
    // A search of a hundred files has one output, and the model sees no more of a file than of any other output.
    const response = toolResponse(invocation, call, searches.indexOf(call) > 0 ? '' : outcome.output);
    const isFileText = call.name === 'Read' && call.isPartOfShell;
    const shown = isFileText ? mapTexts(response, (text) => text.slice(0, MAX_COMMAND_OUTPUT)) : response;
    const skill = call.file === undefined ? [] : [skillText(call.file, touchedText(call.file) ?? '', id)];
    return [toolResult(id, call, shown), ...skill];
  };
  return new Map(calls.map(([id, call]) => [id, messagesFor(id, call)]));
}

function noteSpawn(transcript: Transcript, invocation: Invocation, toolUseId: string, call: ToolCall): void {
  const { progress, agentId: parentAgentId } = transcript;
  const agentId = textField(objectAt(toolResponse(invocation, call)), 'agentId');
  // With no transcript from Codex, its default model names only the task.
  if (!/^[\w-]+$/.test(agentId)) return;
  progress.spawned.push({ agentId, agentPath: textField(finishedCall(invocation) ?? {}, 'agent_path'), toolUseId });
  const { subagent_type: agentType, description } = call.input;
  const spawnDepth = (progress.spawnDepth ?? 0) + 1;
  describeAgent(invocation, agentId, { agentType, description, toolUseId, parentAgentId, spawnDepth }, 'w');
}

/** Writes the file that lies beside a subagent's transcript. With `wx`, only if it is not there. */
export function describeAgent(invocation: Invocation, agentId: string, facts: JsonObject, flag: 'w' | 'wx'): void {
  const path = transcriptPath(invocation, agentId).replace(/jsonl$/, 'meta.json');
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, JSON.stringify(facts), { ...OWNER_ONLY, flag });
  });
}
