// The transcript that hooks get, in Claude's shape. Events add their calls to it as they pass, and Codex's own
// transcript supplies the rest when a hook or an event next needs it.
import { statOf } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import { nonEmptyText } from '../../base/json.ts';
import { codexEventsOf } from '../../model/hooks.ts';
import { hasGuard, type Table } from '../../model/table/table.ts';
import { debug } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { type Action, isWritingTool } from '../tools/action.ts';
import { endTurn, announceCall, describeAgent, openCall, openCallWith, settleCall, translate } from './calls.ts';
import {
  addMessages,
  type CodexCall,
  extendTranscript,
  savedProgress,
  type Transcript,
  transcriptPath,
} from './file.ts';
import type { Message } from './messages.ts';
import { convertNewLines, rolloutOf } from './rollout.ts';

/** The path of the conversation's transcript, or of a subagent's, brought up to date. */
export function claudeTranscript(invocation: Invocation, agentId?: string): string {
  const path = transcriptPath(invocation, agentId);
  const source = sourceOf(invocation, agentId);
  const saved = savedProgress(invocation.state, agentId);
  const isCurrent =
    saved &&
    saved.source === source &&
    saved.read === (statOf(source ?? '')?.size ?? 0) &&
    saved.written === statOf(path)?.size;
  if (!isCurrent) extend(invocation, agentId, convertNewLines);
  return path;
}

/** When a subagent starts or stops. Any later hook may look through the folder of all subagents. */
export function recordSubagent(invocation: Invocation, agentType: string | undefined): void {
  const { agent_id: agentId } = invocation.payload;
  if (agentId === undefined || !isWanted(invocation)) return;
  claudeTranscript(invocation, agentId);
  describeAgent(invocation, agentId, { agentType }, 'wx');
}

/** Before a call's hooks run. Codex announces a patch in a shell command twice, and the first time counts. */
export function recordCallStart(invocation: Invocation, action: Action): void {
  const mayBeRefused = invocation.all.some(({ permissions }) => permissions?.length) || invocation.own.some(hasGuard);
  if (invocation.payload.parent_tool_use_id || (!mayBeRefused && canWait(invocation))) return;
  recordForCall(invocation, (transcript, id) => {
    convertNewLines(transcript);
    if (isRecorded(transcript, id) || openCallWith(transcript, id)?.uses.length) return;
    announceCall(transcript, openCall(transcript, id, callOfEvent(invocation)), { invocation, action });
  });
}

export function recordRefusal(invocation: Invocation, reason: string): void {
  recordForCall(invocation, (transcript, id) => {
    const open = openCallWith(transcript, id);
    if (open) settleCall(transcript, open, translate(transcript, open), reason);
  });
}

/** Before the hooks that follow a call run, since they may change its files. */
export function recordCallEnd(invocation: Invocation, action: Action): void {
  const { own, all, payload } = invocation;
  const listens = ({ hooks }: Table): boolean => hooks?.some(({ event }) => event === 'PostToolUse') ?? false;
  // Only an entry with such hooks has compared the files.
  const isLeftToOthers = payload.transcript_path && action.shell && all.some(listens) && !own.some(listens);
  if (isLeftToOthers || canWait(invocation)) return;
  recordForCall(invocation, (transcript, id) => {
    const { tool_use_id: ownId, tool_response: response = '' } = invocation.payload;
    const ended = { invocation, action };
    convertNewLines(transcript, ended);
    if (isRecorded(transcript, id)) return;
    const open = openCallWith(transcript, id) ?? openCall(transcript, id, callOfEvent(invocation));
    settleCall(transcript, open, id === ownId ? ended : translate(transcript, open, response));
  });
}

/** For what only this entry knows. */
export function recordMessages(invocation: Invocation, messages: Message[]): void {
  if (messages.length === 0) return;
  extend(invocation, invocation.payload.agent_id, (transcript) => {
    convertNewLines(transcript);
    addMessages(transcript, messages);
  });
}

/** With `--ephemeral` Codex keeps no transcript, so what is said is taken from the events too. */
export function recordIfEphemeral(invocation: Invocation, messages: () => Message[], what = 'event'): void {
  if (invocation.payload.transcript_path || !isWanted(invocation)) return;
  extend(invocation, invocation.payload.agent_id, (transcript) => {
    if (!invocation.claimForEvent(`transcript:${what}`)) return;
    // A call that fails has no event of its own.
    if (invocation.payload.hook_event_name.endsWith('Stop')) endTurn(transcript);
    addMessages(transcript, messages());
  });
}

/** None of this entry's hooks follows the call, and Codex's transcript has it for a later one. */
function canWait({ own, payload }: Invocation): boolean {
  const followsCalls = ({ hooks = [] }: Table): boolean =>
    hooks.some(({ event }) => codexEventsOf(event).includes('PostToolUse'));
  // In code mode Codex keeps no record of the other tools.
  return !!payload.transcript_path && isWritingTool(payload) && !own.some(followsCalls);
}

function isWanted({ all }: Invocation): boolean {
  return all.some(({ hooks }) => hooks?.length);
}

function recordForCall(invocation: Invocation, record: (transcript: Transcript, id: string) => void): void {
  const { parent_tool_use_id: parent, tool_use_id: own, agent_id: agentId } = invocation.payload;
  const id = nonEmptyText(parent) ?? own;
  if (id !== undefined && isWanted(invocation)) extend(invocation, agentId, (transcript) => record(transcript, id));
}

/** By another entry, or from Codex's transcript. Without that, only the count of events tells an id that is used again. */
function isRecorded({ invocation, progress }: Transcript, id: string): boolean {
  return progress.source === undefined ? !invocation.claimForEvent('transcript') : progress.settled.includes(id);
}

function callOfEvent({ payload: { tool_name: name = '', tool_input: input = {}, cwd } }: Invocation): CodexCall {
  return { tool_name: name, tool_input: input, cwd };
}

function extend(invocation: Invocation, agentId: string | undefined, work: (transcript: Transcript) => void): void {
  try {
    extendTranscript(invocation, agentId, sourceOf(invocation, agentId), work);
  } catch (error) {
    // Most hooks never open it, and they must still run.
    debug(invocation, { transcript: messageOf(error) });
  }
}

/** Inside a subagent Codex names only the subagent's transcript, and at its stop also that of whoever spawned it. */
function sourceOf(invocation: Invocation, agentId: string | undefined): string | undefined {
  const { payload, state } = invocation;
  if (!payload.transcript_path) return undefined;
  if (agentId === payload.agent_id) return nonEmptyText(payload.agent_transcript_path) ?? payload.transcript_path;
  return savedProgress(state)?.source ?? rolloutOf(invocation, payload.session_id);
}
