import { appendFileSync, existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { debug } from '../debug.ts';
import type { Invocation } from '../invocation.ts';
import { OWNER_ONLY } from '../state.ts';
import { convertNewLines } from './convert.ts';
import { transcriptLines, type Thread } from './lines.ts';
import { contentText, type Message } from './messages.ts';

/** The path of the conversation's transcript in Claude's shape, or of a subagent's, brought up to date. */
export function claudeTranscript(invocation: Invocation, agentId?: string): string {
  const { payload } = invocation;
  const target = targetOf(invocation, agentId);
  // Inside a subagent Codex gives only the subagent's transcript, until it stops.
  const isParentGiven = payload.agent_id === undefined || payload.hook_event_name === 'SubagentStop';
  const source = agentId === undefined ? isParentGiven && payload.transcript_path : payload.agent_transcript_path;
  try {
    if (existsSync(contentText(source)))
      convertNewLines(invocation, contentText(source), target, threadOf(invocation, agentId));
  } catch (error) {
    // Most hooks never open it, and they must still run.
    debug(invocation, { transcript: messageOf(error) });
  }
  return target;
}

/** With `--ephemeral` Codex keeps no transcript, so one is built from the events as they pass. */
export function recordIfEphemeral(invocation: Invocation, messages: () => Message[], what = 'event'): void {
  const { payload, state, own } = invocation;
  if (payload.transcript_path || !own.some(({ hooks }) => hooks)) return;
  if (!invocation.claimForEvent(`transcript:${what}`)) return;
  const target = targetOf(invocation, payload.agent_id);
  const thread = { ...threadOf(invocation, payload.agent_id), count: Number(state.read(`lines:${target}`) ?? 0) };
  try {
    appendFileSync(target, transcriptLines(thread, messages(), new Date().toISOString()), OWNER_ONLY);
    state.write(`lines:${target}`, thread.count);
  } catch (error) {
    debug(invocation, { transcript: messageOf(error) });
  }
}

function targetOf({ state, payload }: Invocation, agentId: string | undefined): string {
  return state.path(
    `${(agentId === undefined ? payload.session_id : `agent-${agentId}`).replace(/[^\w-]/g, '')}.jsonl`,
  );
}

function threadOf({ payload, startDir }: Invocation, agentId: string | undefined): Thread {
  const { session_id: sessionId } = payload;
  return {
    sessionId,
    agentId,
    seed: shortHash(agentId ?? sessionId),
    cwd: startDir,
    model: contentText(payload.model),
    count: 0,
  };
}
