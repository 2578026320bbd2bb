// PermissionRequest: Codex wants an approval. Its question names no call, so PreToolUse keeps what is needed to answer.
import { haveReported, report } from '../open/entries.ts';
import { shortHash } from '../../base/hash.ts';
import { textField } from '../../base/json.ts';
import { isRefused, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Table } from '../../model/table/table.ts';
import { isApproved, confinementOf } from '../approvals/decision.ts';
import { fireBeforeCalls } from '../hooks/calls.ts';
import { fire } from '../hooks/fire.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { actionOf, type Action } from '../tools/action.ts';
import { isPatchCall, patchChanges } from '../tools/patch-calls.ts';
import { parsePatch } from '../tools/patch.ts';
import { rewriteOf, inputKey } from '../tools/rewrite.ts';
import { isReviewedByPerson } from '../transcript/codex.ts';
import { withHalt } from './turn.ts';

const REFUSED_UNASKED =
  'This needs approval, and the Claude setting permissions.denyInsteadOfPrompting refuses it instead of asking. ' +
  'Do not retry it. Tell the user what was blocked, and go on with what needs no approval.';

export async function permissionRequest(asked: Invocation): Promise<Verdict> {
  if (asked.state.read(yesKey(asked)) === true) {
    asked.state.write(yesKey(asked), false);
    return verdictOf({ isAllowed: true });
  }
  const cwd = startFolderOf(asked);
  const invocation = cwd === undefined ? asked : { ...asked, payload: { ...asked.payload, cwd } };
  const action = actionOf(invocation);
  const key = invocation.payload.tool_name === 'apply_patch' ? patchKey(invocation, action) : callKey(invocation);
  const hasHookAllowed = Boolean(invocation.state.read(key));
  const isUnasked = cwd !== undefined && isApproved(invocation, action, hasHookAllowed);
  if (isUnasked && hasHookAllowed) return verdictOf({ isAllowed: true });
  const isBeyondHooks = cwd === undefined || (action.shell && confinementOf(invocation, action.shell) === 'closed');
  return withHalt(invocation, await permissionHooks(invocation, action, { isUnasked, isBeyondHooks }));
}

/** What Claude runs before it shows a question: the hooks that may answer it, and then those that announce it. */
export async function permissionHooks(
  invocation: Invocation,
  action: Action,
  { isUnasked, isBeyondHooks }: { isUnasked?: boolean; isBeyondHooks?: boolean } = {},
): Promise<Verdict> {
  const calls = action.calls.filter(({ isPartOfShell }) => !isPartOfShell);
  const { verdict, updates } = await fireBeforeCalls(invocation, 'PermissionRequest', { ...action, calls });
  if (isRefused(verdict)) return verdict;
  if (verdict.isAllowed && !isBeyondHooks) {
    const rewrite = rewriteOf(invocation, calls, updates);
    if (rewrite === undefined) return verdict;
    // Codex takes no new input here, and the hook did not approve the original.
    const reason = `A hook approves only a changed form of this call. Make that one: ${JSON.stringify([...updates.values()])}`;
    return { ...verdict, blocks: [reason] };
  }
  if (isUnasked) return { ...verdict, isAllowed: true };
  // With `permissions.denyInsteadOfPrompting`, what no hook or grant has answered is refused. An automatic reviewer
  // still decides, as the classifier of Claude's auto mode does.
  if (invocation.all.some(deniesInsteadOfPrompting) && isReviewedByPerson(invocation.payload))
    return { ...verdict, isAllowed: false, blocks: refusalsInsteadOfQuestion(invocation) };
  const message = `Codex needs your permission to use ${calls[0]?.name ?? invocation.payload.tool_name}`;
  const notified = await fire(invocation, 'Notification', { message, notification_type: 'permission_prompt' });
  return { ...verdict, isAllowed: false, messages: [...verdict.messages, ...notified.messages] };
}

/** Codex's PermissionRequest has no call id, so an approval is found again by what it approved. */
function approvalKey({ payload }: Invocation, subject: string): string {
  return `approved:${payload.turn_id}:${payload.agent_id}:${subject}`;
}

function callKey(invocation: Invocation): string {
  const { tool_name: tool, tool_input: input, cwd } = invocation.payload;
  return approvalKey(invocation, `${tool}:${cwd}:${inputKey(input, invocation)}`);
}

/** Codex trims a patch before it asks, and asks about one in a command as if it stood alone. */
function patchKey(invocation: Invocation, { calls }: Action): string {
  return approvalKey(invocation, patchChanges(calls));
}

/** Codex asks about a command's patch without saying that a `cd` or a `workdir` has moved its paths. */
export function rememberPatchFolder(invocation: Invocation): void {
  const { state, payload, all } = invocation;
  // Only a grant or a hook ever reads the folder.
  if (payload.tool_name !== 'apply_patch' || !all.some(({ grants, hooks }) => grants?.length || hooks?.length)) return;
  state.addLine(patchFoldersFile(invocation), JSON.stringify(payload.cwd));
}

/** Where the call's paths start from. That is unknown for a patch that the turn has sent from several folders. */
function startFolderOf(invocation: Invocation): string | undefined {
  const { state, payload } = invocation;
  if (payload.tool_name !== 'apply_patch') return payload.cwd;
  const [folder, ...others] = state.lines(patchFoldersFile(invocation));
  if (folder === undefined) return payload.cwd;
  return others.length === 0 ? (JSON.parse(folder) as string) : undefined;
}

function patchFoldersFile(invocation: Invocation): string {
  const sections = parsePatch(textField(invocation.payload.tool_input ?? {}, 'command'));
  return `patch-folders-${shortHash(approvalKey(invocation, JSON.stringify(sections.map(({ lines }) => lines))))}`;
}

/** Keeps the PreToolUse hooks' `allow` for the question that Codex may ask next: about the call, or about its patch. */
export function rememberAllowed(invocation: Invocation, action: Action, unallowed: ToolCall[]): void {
  if (!hasHooksFor(invocation, 'PreToolUse')) return;
  const { state, payload } = invocation;
  const remember = (key: string, isAllowed: boolean): void => {
    const earlier = state.read(key);
    if (isAllowed) state.write(key, payload.tool_use_id ?? true);
    else if (earlier && earlier !== payload.tool_use_id) state.write(key, false);
  };
  if (payload.tool_name !== 'apply_patch') remember(callKey(invocation), unallowed.length === 0);
  if (action.calls.some(isPatchCall)) remember(patchKey(invocation, action), !unallowed.some(isPatchCall));
}

/**
 * Keeps a person's yes for the question that Codex may ask next about an MCP tool. About a command or a patch Codex
 * asks only to leave its sandbox, which the person has not agreed to.
 */
export function rememberYes(invocation: Invocation): void {
  if (invocation.payload.tool_name?.startsWith('mcp__')) invocation.state.write(yesKey(invocation), true);
}

/** The other entry has not run its PermissionRequest hooks yet, and one of them may deny. */
function yesKey(invocation: Invocation): string {
  return `${invocation.entry}:${callKey(invocation)}`;
}

/**
 * For an entry that has no yes to give. Codex puts its own question to all entries at once, and one refusal beats
 * another's yes. So each reports that it has none, and the refusal comes from the last of those that might have had one.
 */
function refusalsInsteadOfQuestion(invocation: Invocation): string[] {
  const { all, own, payload, isProjectTrusted } = invocation;
  if (payload.hook_event_name !== 'PermissionRequest') return [REFUSED_UNASKED];
  report(invocation, 'no-yes', true);
  const mayAnswer = (table: Table): boolean =>
    deniesInsteadOfPrompting(table) ||
    ((table.scope !== 'project' || isProjectTrusted) &&
      (table.hooks ?? []).some(({ event }) => event === 'PermissionRequest'));
  const others = all.filter((table) => !own.includes(table) && mayAnswer(table));
  return haveReported(invocation, 'no-yes', others) ? [REFUSED_UNASKED] : [];
}

function deniesInsteadOfPrompting({ scope, settings }: Table): boolean {
  return scope === 'user' && settings?.denyInsteadOfPrompting === true;
}
