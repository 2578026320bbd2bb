// How the current turn runs, where the hook input does not say: with a sandbox or without, for a person or for a script.
import { objectAt } from '../../base/json.ts';
import { codexOptions } from '../system/codex.ts';
import { lastRecord, sessionMeta } from '../open/codex-transcript.ts';
import type { CodexPayload, Invocation } from '../open/invocation.ts';

type Turn = Pick<Invocation, 'payload' | 'state'>;

const WITHOUT_SANDBOX =
  /\0(--dangerously-bypass-approvals-and-sandbox|--yolo|(-s|--sandbox)[\0=]?danger-full-access)\0/;

/**
 * The mode by Claude's meaning. Codex says `bypassPermissions` whenever it asks nobody, even in its sandbox, and guards
 * stand down on that word. Whether anybody can be asked is still the payload's to say.
 */
export function permissionMode(turn: Turn): string | undefined {
  const mode = turn.payload.permission_mode;
  return mode === 'bypassPermissions' && !onceInTurn(turn, 'unconfined', isSandboxOff) ? 'default' : mode;
}

/** Whether nobody sits in front of this turn, as under `codex exec`. */
export function isUnattended(turn: Turn): boolean {
  return onceInTurn(turn, 'unattended', isStartedByExec);
}

/** False when it is not known. Without a transcript only a flag tells. */
export function isSandboxOff(payload: CodexPayload): boolean {
  if (!payload.transcript_path) return WITHOUT_SANDBOX.test(`\0${codexOptions()?.join('\0')}\0`);
  return objectAt(lastRecord(payload, 'turn_context'), 'sandbox_policy').type === 'danger-full-access';
}

/** The turn counts, since a conversation can be resumed in another way than it began. A subagent's takes its parent's. */
function isStartedByExec(payload: CodexPayload): boolean {
  // A side conversation in the terminal is not saved either.
  if (!payload.transcript_path) return codexOptions()?.includes('--ephemeral') ?? true;
  const started = objectAt(lastRecord(payload, 'event_msg', 'task_started'), 'turn_attribution');
  if (started.turn_trigger || started.parent_turn_id === null) return started.turn_trigger === 'exec';
  // A review names no trigger.
  const { originator, source } = sessionMeta(payload);
  return originator === 'codex_exec' || source === 'exec';
}

/** A long turn began far back in the transcript. */
function onceInTurn({ payload, state }: Turn, fact: string, find: (payload: CodexPayload) => boolean): boolean {
  if (payload.turn_id === undefined) return find(payload);
  const key = `${fact}:${payload.transcript_path ?? payload.agent_id}`;
  const known = objectAt(state.read(key))[payload.turn_id];
  if (typeof known === 'boolean') return known;
  const found = find(payload);
  state.write(key, { [payload.turn_id]: found });
  return found;
}
