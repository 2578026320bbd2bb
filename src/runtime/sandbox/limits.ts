// What Codex's sandbox stops in this turn, and the paragraph that says so before the model starts. Codex itself tells
// it to ask after a command has failed, and a framework's script may never let that show.
import { objectAt, textsOf } from '../../base/json.ts';
import { lastRecord } from '../open/codex-transcript.ts';
import type { Invocation } from '../open/invocation.ts';
import { codexOptions } from '../system/codex.ts';
import { isSandboxOff, isUnattended } from '../transcript/turn.ts';

export type Limit = 'git' | 'files' | 'network';

export interface Sandbox {
  limits: Limit[];
  /** Where the model may write, if anywhere. */
  workspace?: string;
  /** False where Codex rejects every request to leave it. */
  canAsk: boolean;
}

/** Nothing where commands run without one, or where that is not known. */
export function sandboxOf({ payload, startDir }: Invocation): Sandbox | undefined {
  const canAsk = payload.permission_mode !== 'bypassPermissions';
  // `codex exec --ephemeral` keeps no record, so only its flags can say that the usual sandbox is off.
  if (!payload.transcript_path) {
    const isUsual = codexOptions()?.includes('--ephemeral') && !isSandboxOff(payload);
    return isUsual ? { limits: ['git', 'files', 'network'], workspace: startDir, canAsk } : undefined;
  }
  const turn = lastRecord(payload, 'turn_context');
  const { type, network_access: hasNetwork, writable_roots: roots } = objectAt(turn, 'sandbox_policy');
  if (type !== 'workspace-write' && type !== 'read-only') return undefined;
  const stops = { git: !textsOf(roots).some((root) => root.endsWith('.git')), files: true, network: !hasNetwork };
  return {
    limits: (['git', 'files', 'network'] as const).filter((limit) => stops[limit]),
    workspace: type === 'workspace-write' ? startDir : undefined,
    canAsk: canAsk && objectAt(turn, 'approval_policy', 'granular').sandbox_approval !== false,
  };
}

/** What a command does that meets this limit. */
export function stoppedBy(limit: Limit, { workspace }: Sandbox): string {
  const files = workspace === undefined ? 'writes a file' : 'writes outside the workspace';
  return { git: 'changes `.git` (as a commit does)', files, network: 'uses the network' }[limit];
}

/** `asking` is the advice where the model may ask. */
export function wayOn(invocation: Invocation, { canAsk }: Sandbox, asking: string): string {
  const ownUp = 'tell the user which steps are not done.';
  if (!canAsk) return `You cannot ask to leave it here, so ${ownUp}`;
  // Under `codex exec` a grant, a hook or an automatic reviewer may still say yes.
  return isUnattended(invocation) ? `${asking} If that is rejected, ${ownUp}` : asking;
}

export function sandboxParagraph(invocation: Invocation): string | undefined {
  // A resumed conversation's record is still that of its last turn. The prompt comes next.
  const sandbox = invocation.payload.source === 'resume' ? undefined : sandboxOf(invocation);
  if (!sandbox) return undefined;
  const stopped = asAlternatives(sandbox.limits.map((limit) => stoppedBy(limit, sandbox)));
  const next = wayOn(invocation, sandbox, 'Run each such command with escalated permissions from the start.');
  return `The sandbox stops a command that ${stopped}, and a script may hide that. ${next}`;
}

/** As `Intl.ListFormat` would, which takes half as long as Node's start to load its data. */
function asAlternatives(parts: string[]): string {
  return parts.length > 2 ? `${parts.slice(0, -1).join(', ')}, or ${parts.at(-1)}` : parts.join(' or ');
}
