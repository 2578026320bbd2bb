// The two questions to a person. Ours, for a hook or an ask rule, goes through the ask relay. Codex's own comes as
// PermissionRequest and names no call, so PreToolUse keeps what is needed to answer it.
import { applying, unique } from '../../base/collections.ts';
import { shortHash } from '../../base/hash.ts';
import { textField } from '../../base/json.ts';
import { isRefused, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Table } from '../../model/table/table.ts';
import { isApproved, confinementOf } from '../approvals/decision.ts';
import { describeHit, hitsOf } from '../guards/rules.ts';
import { acceptanceOffer, acceptChanges } from '../hook-files/watch.ts';
import { fireBeforeCalls, fire } from '../hooks/fire.ts';
import { hasHooksFor } from '../hooks/select.ts';
import { haveReported, report } from '../open/entries.ts';
import type { Invocation, CodexPayload, ToolCall } from '../open/invocation.ts';
import { type Action, actionOf } from '../tools/action.ts';
import { isPatchCall, patchChanges } from '../tools/patch-calls.ts';
import { parsePatch } from '../tools/patch.ts';
import { rewriteOf, inputKey } from '../tools/rewrite.ts';
import { isReviewedByPerson } from '../open/codex-transcript.ts';
import { askPerson } from '../mcp/ask-client.ts';
import { withHalt } from './stop.ts';

const HOOK_GAVE_NO_REASON = 'A hook wants a person to approve this.';
const NOT_APPROVED = {
  neverAsks: 'A person must approve this, and this session never asks.',
  reviewer: 'A person must approve this, and this session leaves approvals to an automatic reviewer.',
  no: 'The user was asked, and said no.',
  unanswered: 'A person must approve this, and nobody did.',
  noRelay:
    "A person must approve this, and Codex cannot ask: cc2codex's ask relay is not running or its hook is not trusted. " +
    '`cc2codex apply --trust` and a restart of Codex mend that. Add `--renew-entries` if it offers that, or `--scope user` in a repository that was never converted.',
};

/** A long question pushes Codex's choices off the screen. */
const COLUMNS = 76;
const REASON_ROWS = 4;
const CALL_ROWS = 9;
const FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): /;

const REFUSED_UNASKED =
  'This needs approval, and the Claude setting permissions.denyInsteadOfPrompting refuses it instead of asking. ' +
  'Do not retry it. Tell the user what was blocked, and go on with what needs no approval.';

/** Why a person must approve the call, if anybody wants that. */
export function reasonToAsk(
  invocation: Invocation,
  action: Action,
  verdict: Verdict,
  ofWrites?: string,
): string | undefined {
  const { ask, updatedInput } = verdict;
  // Another entry's table without the relay leaves the question to Codex's rules file.
  const isOurs = (scope: string): boolean =>
    updatedInput !== undefined ||
    invocation.own.some((table) => table.scope === scope) ||
    invocation.all.some((table) => table.scope === scope && table.hasAskRelay);
  const ruled = hitsOf(invocation, 'ask', action).filter(({ scope }) => isOurs(scope));
  const reasons = applying(
    ofWrites,
    ask !== undefined && (ask.trim() || HOOK_GAVE_NO_REASON),
    ...ruled.map(describeHit),
  );
  return reasons.length > 0 ? unique(reasons).join('\n') : undefined;
}

/** Blocks the call unless it is approved: by the person or, as in Claude, by a PermissionRequest hook. */
export async function seekApproval(invocation: Invocation, action: Action, reason: string): Promise<Verdict> {
  const refusal = (cause: string): Verdict =>
    verdictOf({ blocks: [`${reason}\n${cause} Do not work around it: tell the user what you wanted to do.`] });
  const { payload, entry, startDir } = invocation;
  if (payload.permission_mode === 'bypassPermissions') return refusal(NOT_APPROVED.neverAsks);
  if (!isReviewedByPerson(payload)) return refusal(NOT_APPROVED.reviewer);

  const hooks = await permissionHooks(invocation, action);
  if (isRefused(hooks)) return hooks;
  // It comes first, so that no cut hides it, and another entry's question does not stand in for it.
  const [offer] = applying(acceptanceOffer(invocation)).filter((one) => reason.includes(one));
  const question = {
    callId: `${payload.turn_id}:${payload.tool_use_id}${offer === undefined ? '' : ':offer'}`,
    asker: entry,
    reason: cutToRows(offer ? `${offer}\n${reason.replaceAll(offer, '').trim()}` : reason, REASON_ROWS),
    call: shownCall(payload, startDir, action.calls),
  };
  const answer = hooks.isAllowed ? 'yes' : await askPerson(invocation, question);
  if (answer !== 'yes') return mergeVerdicts([hooks, refusal(NOT_APPROVED[answer ?? 'noRelay'])]);
  rememberYes(invocation);
  if (offer) acceptChanges(invocation);
  return hooks;
}

export function shownCall(
  { tool_name: tool, tool_input: input = {}, cwd }: CodexPayload,
  startDir: string,
  [call]: ToolCall[],
): string {
  const command = textField(input, 'command');
  if (tool === 'Bash') return cutToRows(`Bash${cwd === startDir ? '' : ` in ${cwd}`}: ${command}`, CALL_ROWS);
  if (tool !== 'apply_patch')
    return cutToRows(`${call?.name ?? tool}: ${JSON.stringify(call?.input ?? input)}`, CALL_ROWS);
  // The files come first, so that a cut hides changed lines rather than a file.
  const lines = command.split(/\r?\n/);
  const files = lines.filter((line) => FILE_HEADER.test(line.trim())).map((line) => line.trim().slice('*** '.length));
  return cutToRows([...files, ...lines.filter((line) => /^[+-]/.test(line))].join('\n'), CALL_ROWS);
}

/** Cuts a text to so many rows of a terminal, and says so. Characters that could disguise it are made visible. */
function cutToRows(text: string, rows: number): string {
  const plain = text
    .trim()
    .replaceAll('\r\n', '\n')
    .replaceAll('\t', '  ')
    .replace(/(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '\uFFFD');
  const kept = new RegExp(`^(?:[^\\n]{0,${COLUMNS}}\\n|[^\\n]{1,${COLUMNS}}){0,${rows}}`, 'u').exec(plain)?.[0] ?? '';
  return kept === plain ? plain : `${kept.trimEnd()}\n… and ${plain.length - kept.length} more characters, not shown`;
}

export async function permissionRequest(asked: Invocation): Promise<Verdict> {
  if (asked.state.read(yesKey(asked)) === true) {
    asked.state.write(yesKey(asked), false);
    return verdictOf({ isAllowed: true });
  }
  const cwd = startFolderOf(asked);
  const invocation = cwd === undefined ? asked : { ...asked, payload: { ...asked.payload, cwd } };
  const action = actionOf(invocation);
  const key =
    invocation.payload.tool_name === 'apply_patch' ? patchApprovalKey(invocation, action) : callApprovalKey(invocation);
  const hasHookAllowed = Boolean(invocation.state.read(key));
  const isUnasked = cwd !== undefined && isApproved(invocation, action, hasHookAllowed);
  if (isUnasked && hasHookAllowed) return verdictOf({ isAllowed: true });
  const isBeyondHooks = cwd === undefined || (action.shell && confinementOf(invocation, action.shell) === 'closed');
  return withHalt(invocation, await permissionHooks(invocation, action, { isUnasked, isBeyondHooks }));
}

/** What Claude runs before it shows a question: the hooks that may answer it, and then those that announce it. */
async function permissionHooks(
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

function callApprovalKey(invocation: Invocation): string {
  const { tool_name: tool, tool_input: input, cwd } = invocation.payload;
  return approvalKey(invocation, `${tool}:${cwd}:${inputKey(input, invocation)}`);
}

/** Codex trims a patch before it asks, and asks about one in a command as if it stood alone. */
function patchApprovalKey(invocation: Invocation, { calls }: Action): string {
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
  if (payload.tool_name !== 'apply_patch') remember(callApprovalKey(invocation), unallowed.length === 0);
  if (action.calls.some(isPatchCall)) remember(patchApprovalKey(invocation, action), !unallowed.some(isPatchCall));
}

/**
 * Keeps a person's yes for the question that Codex may ask next about an MCP tool. About a command or a patch Codex
 * asks only to leave its sandbox, which the person has not agreed to.
 */
function rememberYes(invocation: Invocation): void {
  if (invocation.payload.tool_name?.startsWith('mcp__')) invocation.state.write(yesKey(invocation), true);
}

/** The other entry has not run its PermissionRequest hooks yet, and one of them may deny. */
function yesKey(invocation: Invocation): string {
  return `${invocation.entry}:${callApprovalKey(invocation)}`;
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
