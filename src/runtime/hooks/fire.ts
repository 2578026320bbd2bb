// Fires a Claude event, or one for each call that a Codex action stands for. Background hooks run in a second runtime,
// and leave their output for a later event.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { textAt, removeQuietly } from '../../base/disk.ts';
import { attempt, messageOf } from '../../base/errors.ts';
import { parsedJson, type JsonObject } from '../../base/json.ts';
import { mergeVerdicts, verdictOf, type Verdict, isRefused } from '../../claude/rules/hooks/verdict.ts';
import { HOOK_EVENTS, type ClaudeEvent } from '../../model/hooks.ts';
import { withoutSteering } from '../guards/steering.ts';
import type { Invocation, ToolCall, CodexPayload } from '../open/invocation.ts';
import { OWNER_ONLY } from '../open/state.ts';
import { callIds, isCallOfItsOwn, type Action } from '../tools/action.ts';
import { mcpServerOf, isTaskCall } from '../tools/twins.ts';
import { recordMessages } from '../transcript/claude.ts';
import { hookRemarks } from '../transcript/messages.ts';
import { answerOf } from './answer.ts';
import { inItsFolders } from './folders.ts';
import { withNotice } from './notices.ts';
import { runHooks } from './run.ts';
import { isInBackground, selectHooks, type Firing, type Selected } from './select.ts';

interface Job {
  payload: CodexPayload;
  firing: Firing;
  selected: Selected[];
}

/** What a background hook left for the model. */
type Letter = {
  text: string;
  /** `asyncRewake` and exit 2: worth a further turn. */
  wakes: boolean;
};

/** The variable that tells a second start of the runtime to work on a job file. */
export const JOB_VARIABLE = 'CC2CODEX_JOB';

/** Claude waits this long too, so a script that runs `codex exec` finds the work done. Codex allows three seconds. */
const SESSION_END_WAIT_MS = 1500;

/** What the hooks said to the calls of one action. */
export interface CallAnswers {
  verdict: Verdict;
  updates: Map<ToolCall, JsonObject>;
  /** The calls that need an `allow` of their own, and got none. */
  unallowed: ToolCall[];
}

/** Runs this entry's hooks for one Claude event, all at once, and merges what `sift` leaves of their answers. */
export async function fire(
  invocation: Invocation,
  event: ClaudeEvent,
  fields: JsonObject,
  call: ToolCall | undefined = callIn(fields),
  sift?: (verdict: Verdict) => Verdict,
): Promise<Verdict> {
  const firing: Firing = { event, fields, call };
  const selected = selectHooks(invocation, firing);
  if (selected.length === 0) return verdictOf();

  const isDetached = ({ hook }: Selected): boolean => HOOK_EVENTS[event].isDetached ?? isInBackground(hook.handler);
  const detached = selected.filter(isDetached);
  const awaited = selected.filter((one) => !isDetached(one));
  const started = detached.length > 0 ? await startInBackground(invocation, firing, detached) : verdictOf();
  const verdicts = [started];
  await Promise.all(awaited.map(async (one) => verdicts.push(await answerOf(invocation, firing, one, sift))));
  const verdict = mergeVerdicts(verdicts);
  recordMessages(invocation, hookRemarks(event, fields, verdict));
  const haltsCall = verdict.halt !== undefined && invocation.payload.tool_name !== undefined;
  return haltsCall ? withNotice(invocation, 'halt', verdict) : verdict;
}

function callIn({ tool_name: name, tool_input: input }: JsonObject): ToolCall | undefined {
  return typeof name === 'string' ? { name, input: input as JsonObject } : undefined;
}

/**
 * Hands the hooks to a runtime that outlives this one. Codex's own `async` would need an entry of its own, with new
 * trust, and is killed when `codex exec` ends.
 */
async function startInBackground(invocation: Invocation, firing: Firing, hooks: Selected[]): Promise<Verdict> {
  const selected = hooks
    .flatMap((one) => inItsFolders(invocation, firing, one))
    .map((one) => ({ ...one, table: { ...one.table, instructions: [], hooks: [] } }));
  // A script's commands refer to each other, which JSON cannot hold.
  const text = JSON.stringify({
    payload: invocation.payload,
    firing: { ...firing, call: undefined },
    selected,
  } satisfies Job);
  try {
    const file = invocation.state.save(`job-${process.pid}-${process.hrtime.bigint()}.json`, text);
    const options = { env: { ...process.env, [JOB_VARIABLE]: file }, detached: true, windowsHide: true };
    const job = spawn(process.execPath, process.argv.slice(1), { ...options, stdio: 'ignore' });
    const hasEnded = new Promise((resolve) => job.on('error', resolve).on('exit', resolve));
    if (firing.event === 'SessionEnd')
      await Promise.race([hasEnded, new Promise((resolve) => setTimeout(resolve, SESSION_END_WAIT_MS))]);
    return verdictOf();
  } catch (error) {
    return verdictOf({ messages: [`cc2codex could not start a ${firing.event} hook: ${messageOf(error)}`] });
  }
}

/** A background hook decides nothing. Its context and its message reach the model with a later event. */
export async function runJob(file: string, open: (payload: CodexPayload) => Invocation): Promise<void> {
  const { payload, firing, selected } = JSON.parse(readFileSync(file, 'utf8')) as Job;
  rmSync(file);
  const invocation = open(payload);
  await runHooks(invocation, firing, selected, ({ contexts, messages }, { handler }, { code, stdout, stderr }) => {
    if (!handler.async && !handler.asyncRewake) return;
    const wakes = handler.asyncRewake === true && code === 2;
    const texts = wakes ? [stderr.trim() || stdout.trim()] : [...contexts, ...(code === 0 ? messages : [])];
    const lines = texts.map((text) => `${JSON.stringify({ text, wakes } satisfies Letter)}\n`);
    if (lines.length > 0) appendFileSync(invocation.state.path(mailboxOf(invocation)), lines.join(''), OWNER_ONLY);
  });
}

function mailboxOf({ payload }: Invocation): string {
  return `mail-${(payload.agent_id ?? 'main').replace(/\W/g, '')}.jsonl`;
}

/** What background hooks have left since the last call. With `onlyIfWaking`, nothing unless one wants a further turn. */
export function collectMail(invocation: Invocation, { onlyIfWaking = false } = {}): string[] {
  if (!invocation.own.some(({ hooks }) => hooks?.some(({ handler }) => handler.async || handler.asyncRewake)))
    return [];
  const mailbox = invocation.state.path(mailboxOf(invocation));
  if (!lettersIn(mailbox).some(({ wakes }) => wakes || !onlyIfWaking)) return [];
  const taken = `${mailbox}.${process.pid}`;
  // Another entry may take it first.
  attempt(() => renameSync(mailbox, taken));
  const letters = lettersIn(taken);
  removeQuietly(taken);
  return letters.map(({ text }) => text);
}

function lettersIn(file: string): Letter[] {
  return (textAt(file, Infinity) ?? '').split('\n').flatMap((line) => (parsedJson(line) as Letter | undefined) ?? []);
}

/** Gives the fields that name one of the calls. */
export function toolFields(invocation: Invocation, calls: ToolCall[]): (call: ToolCall) => JsonObject {
  const ids = callIds(invocation, calls);
  return (call) => {
    const server = call.name.startsWith('mcp__') ? mcpServerOf(invocation) : undefined;
    return {
      tool_name: call.name,
      tool_input: call.input,
      tool_use_id: ids.get(call),
      mcp_server: server && { name: server.name },
    };
  };
}

/** One call after another, as Claude makes its edits. The first that is refused stops the whole patch or command. */
export async function fireBeforeCalls(
  invocation: Invocation,
  event: 'PreToolUse' | 'PermissionRequest',
  action: Action,
): Promise<CallAnswers> {
  const { calls } = action;
  const verdicts: Verdict[] = [];
  const updates = new Map<ToolCall, JsonObject>();
  const unallowed: ToolCall[] = [];
  const fieldsOf = toolFields(invocation, calls);
  let hasSteered = false;
  for (const call of calls) {
    const more = event === 'PermissionRequest' ? { permission_suggestions: [] } : {};
    const sift = (answer: Verdict): Verdict => {
      const counted = event === 'PreToolUse' ? withoutSteering(answer, call, action) : answer;
      hasSteered ||= counted.blocks.length < answer.blocks.length;
      return counted;
    };
    const verdict = await fire(invocation, event, { ...fieldsOf(call), ...more }, call, sift);
    verdicts.push(verdict);
    if (verdict.updatedInput) updates.set(call, verdict.updatedInput);
    // Allowing a file to be read does not allow the command that reads it.
    if (isCallOfItsOwn(call) && !verdict.isAllowed) unallowed.push(call);
    if (isRefused(verdict)) break;
  }
  const isAllowed = calls.length > 0 && unallowed.length === 0;
  const merged = { ...mergeVerdicts(verdicts), isAllowed, updatedInput: undefined };
  const verdict = hasSteered && !isRefused(merged) ? withNotice(invocation, 'steering', merged) : merged;
  return { verdict, updates, unallowed };
}

/** TaskCreated and TaskCompleted, before Codex takes the new list, so that a hook can still keep the old one. */
export async function fireTaskEvents(invocation: Invocation, calls: ToolCall[]): Promise<Verdict> {
  const verdicts: Verdict[] = [];
  for (const { name, input, task } of calls.filter(isTaskCall)) {
    const event = name === 'TaskCreate' ? 'TaskCreated' : input.status === 'completed' && 'TaskCompleted';
    if (!event) continue;
    const fields = { task_id: task.id, task_subject: task.subject, task_description: task.subject };
    const verdict = await fire(invocation, event, fields);
    const blocks = verdict.blocks.map((reason) => `${event} hook feedback on "${task.subject}":\n${reason}`);
    verdicts.push({ ...verdict, blocks });
  }
  return mergeVerdicts(verdicts);
}
