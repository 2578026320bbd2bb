// Settles a call that a hook or an ask rule wants a person to approve. The question goes through the ask relay.
import { basename, dirname } from 'node:path';
import { unique } from '../../base/collections.ts';
import { IS_WINDOWS } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { isRefused, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { ASK_ADDRESS_KEY, type Answer, type Question } from '../../model/protocol.ts';
import { describeHit, hitsOf } from '../guards/rules.ts';
import type { Invocation, CodexPayload, ToolCall } from '../open/invocation.ts';
import { openSessionState } from '../open/state.ts';
import type { Action } from '../tools/action.ts';
import { isReviewedByPerson } from '../transcript/codex.ts';
import { permissionHooks, rememberYes } from './permission-request.ts';

const HOOK_GAVE_NO_REASON = 'A hook wants a person to approve this.';
const NOT_APPROVED = {
  neverAsks: 'A person must approve this, and this session never asks.',
  reviewer: 'A person must approve this, and this session leaves approvals to an automatic reviewer.',
  no: 'The user was asked, and said no.',
  unanswered: 'A person must approve this, and nobody did.',
  noRelay:
    "A person must approve this, and Codex cannot ask: cc2codex's ask relay is not running or its hook is not trusted. " +
    '`cc2codex apply --trust` and a restart of Codex mend that, if the Claude settings have an ask rule.',
};

/** Codex calls the relay and starts this process at the same moment, so the relay may not be listening yet. */
const ATTEMPTS = 40;
const PAUSE_MS = 50;
/** Less than the day for which Codex waits for a hook entry. */
const THINKING_TIME_MS = 23 * 3_600_000;

/** A long question pushes Codex's choices off the screen. */
const COLUMNS = 76;
const REASON_ROWS = 4;
const CALL_ROWS = 9;
const FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): /;

/** Why a person must approve the call, if anybody wants that. */
export function reasonToAsk(invocation: Invocation, action: Action, verdict: Verdict): string | undefined {
  const { ask, updatedInput } = verdict;
  // Another entry's table without the relay leaves the question to Codex's rules file.
  const isOurs = (scope: string): boolean =>
    updatedInput !== undefined ||
    invocation.own.some((table) => table.scope === scope) ||
    invocation.all.some((table) => table.scope === scope && table.hasAskRelay);
  const ruled = hitsOf(invocation, 'ask', action).filter(({ scope }) => isOurs(scope));
  const reasons = [...(ask === undefined ? [] : [ask.trim() || HOOK_GAVE_NO_REASON]), ...ruled.map(describeHit)];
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
  const question = {
    callId: `${payload.turn_id}:${payload.tool_use_id}`,
    asker: entry,
    reason: cutToRows(reason, REASON_ROWS),
    call: shownCall(payload, startDir, action.calls),
  };
  const answer = hooks.isAllowed ? 'yes' : await askPerson(invocation, question);
  if (answer !== 'yes') return mergeVerdicts([hooks, refusal(NOT_APPROVED[answer ?? 'noRelay'])]);
  rememberYes(invocation);
  return hooks;
}

/** Waits for the person's answer. Nothing, when no relay listens. */
async function askPerson(invocation: Invocation, question: Question): Promise<Answer | undefined> {
  const { codexHome, payload } = invocation;
  const thread = openSessionState(codexHome, payload.agent_id ?? payload.session_id);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const address = thread.read(ASK_ADDRESS_KEY);
    const answer = typeof address === 'string' ? await askAt(address, question).catch(() => undefined) : undefined;
    if (answer) return answer;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  return undefined;
}

async function askAt(address: string, question: Question): Promise<Answer> {
  const [{ connect }, { text }] = await Promise.all([import('node:net'), import('node:stream/consumers')]);
  const socket = IS_WINDOWS ? connect(address) : fromFolder(dirname(address), () => connect(basename(address)));
  socket.setTimeout(THINKING_TIME_MS, () => socket.end());
  socket.write(`${JSON.stringify(question)}\n`);
  const answer = await text(socket);
  return answer === 'yes' || answer === 'no' ? answer : 'unanswered';
}

/** A socket's path may have about 100 bytes, so it is given from its own folder. */
function fromFolder<T>(folder: string, act: () => T): T {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return act();
  } finally {
    process.chdir(before);
  }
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
