// Which hooks this entry runs for an event, and in which folder. Those of a skill or an agent run only while their
// owner is at work.
import { shortHash } from '../../base/hash.ts';
import { type JsonObject, textField } from '../../base/json.ts';
import { matchesEvent } from '../../claude/rules/hooks/declared.ts';
import { hookLabel } from '../../claude/rules/hooks/names.ts';
import { isGuardHook, type ClaudeEvent } from '../../model/hooks.ts';
import type { DeclaredRow } from '../../model/table/follows.ts';
import type { TableHook } from '../../model/table/guards.ts';
import { mentionedNames } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import { conditionHolds } from '../guards/rules.ts';
import { workingDirectory, isPluginEnabled } from '../open/environment.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { type SessionState, openState } from '../open/state.ts';
import { agentWithRole } from '../tools/agents.ts';

/** One Claude event. A Codex event can be several. */
export interface Firing {
  event: ClaudeEvent;
  /** The event's own input fields. */
  fields: JsonObject;
  call?: ToolCall;
}

/** A hook that this entry is to run. */
export interface Selected {
  hook: TableHook;
  table: Table;
  cwd: string;
  /** The `cwd` of its input, where that is not the folder that it runs in. */
  inputCwd?: string;
  /** `cwd` holds its rule files as they were before the model changed them. */
  hasAcceptedRules?: boolean;
}

/** Only the local scope can switch hooks on again: a project cannot undo the user's `true`. */
export function areHooksDisabled({ all }: Invocation): boolean {
  const local = all.find(({ scope }) => scope === 'local')?.settings?.disableAllHooks;
  return local ?? all.some(({ settings }) => settings?.disableAllHooks);
}

export function hasHooksFor({ own }: Invocation, ...events: ClaudeEvent[]): boolean {
  return own.some(({ hooks }) => hooks?.some(({ event }) => events.includes(event)));
}

export function selectHooks(invocation: Invocation, firing: Firing): Selected[] {
  if (areHooksDisabled(invocation)) return [];
  const matching = (table: Table): TableHook[] =>
    (table.hooks ?? []).filter((hook) => applies(invocation, table, hook, firing));

  const candidates = invocation.own.flatMap((table) =>
    matching(table)
      .filter(({ plugin }) => plugin === undefined || !isReplaced(invocation, table, plugin))
      .map((hook) => [hookIdentity(hook), { hook, table }] as const),
  );
  if (candidates.length === 0) return [];

  const others = invocation.all.filter((table) => !invocation.own.includes(table));
  const elsewhere = new Set(others.flatMap(matching).map(sharedName));
  // One entry takes a shared hook for all the files of a patch, since Codex would keep only one entry's rewrite.
  const subject = JSON.stringify([invocation.projectDir, firing.event]);
  return [...new Map(candidates).values()].flatMap(({ hook, table }) => {
    // A bundle of the same plugin announces itself only as the conversation starts.
    const mayBeBundled = hook.plugin !== undefined && invocation.payload.hook_event_name === 'SessionStart';
    const isShared = elsewhere.has(sharedName(hook));
    const cwd = isShared ? invocation.projectDir : workingDirectory(invocation, table, hook.plugin);
    if (!isShared && !mayBeBundled) return { hook, table, cwd };
    if (!invocation.claimForEvent(subject + sharedName(hook))) return [];
    // Whichever entry came first, the strongest scope's `timeout`, `onFailure` and `async` count, as in Claude.
    const twins = invocation.isProjectTrusted && hook.plugin === undefined ? invocation.all.flatMap(matching) : [];
    return { hook: twins.findLast((twin) => hookIdentity(twin) === hookIdentity(hook)) ?? hook, table, cwd };
  });
}

/** A plugin that local scope has too is one plugin: the stronger table's hooks run. */
function isReplaced({ all, own }: Invocation, table: Table, plugin: string): boolean {
  return all.slice(all.indexOf(table) + 1).some((later) => {
    const row = later.plugins?.find(({ name }) => name === plugin);
    return row?.completesProject ? later.hooks?.some((hook) => hook.plugin === plugin) : row && own.includes(later);
  });
}

function applies(invocation: Invocation, table: Table, hook: TableHook, firing: Firing): boolean {
  const { event, fields, call } = firing;
  if (hook.event !== event) return false;
  if (!takesEvent(invocation, hook, fields, call)) return false;
  if (call?.restates && takesEvent(invocation, hook, { tool_name: call.restates.name }, call.restates)) return false;
  if (!isPluginEnabled(invocation, table, hook.plugin)) return false;
  return isOwnerActive(invocation, hook) && !(isOnce(hook) && invocation.state.read(onceKey(hook)));
}

/** By the hook's matcher and its `if`. */
export function takesEvent(invocation: Invocation, hook: DeclaredRow, fields: JsonObject, call?: ToolCall): boolean {
  const { event, matcher, handler } = hook;
  if (!matchesEvent(event, matcher, fields)) return false;
  return handler.if === undefined || (call !== undefined && conditionHolds(handler.if, call, invocation));
}

/** Claude runs the same command once, whatever its file, matcher or options. A plugin's or a skill's copy is its own. */
function hookIdentity({ handler, plugin, owner }: TableHook): string {
  const action = handler.type === 'command' ? [handler.command, handler.args] : [handler.type, hookLabel(handler)];
  return JSON.stringify([action, handler.if, plugin, owner?.name]);
}

/** Two copies of a plugin may differ in version, so one entry takes all of its hooks. */
function sharedName(hook: TableHook): string {
  return hook.plugin ?? hookIdentity(hook);
}

export function isInBackground(handler: TableHook['handler']): boolean {
  return handler.type === 'command' && (handler.async === true || handler.asyncRewake === true);
}

/** Claude honours `once` in a skill's frontmatter only. */
export function isOnce({ handler, owner }: TableHook): boolean {
  return handler.once === true && owner?.kind === 'skill';
}

export function onceKey({ id }: TableHook): string {
  return `ran:${id}`;
}

/** From now on the hooks in this skill's frontmatter run, for the rest of the conversation. */
export function markSkillInvoked(invocation: Invocation, name: string): void {
  const key = `skill:${name}`;
  if (!invocation.state.write(key, true)) spareState(invocation).write(key, true);
}

/** For when `CODEX_HOME` is full. The model can write here, so it holds nothing but which skills were invoked. */
function spareState({ payload, codexHome }: Invocation): SessionState {
  const temporary = process.env.TMPDIR ?? process.env.TEMP ?? '/tmp';
  return openState(`${temporary}/cc2codex-${shortHash(codexHome + payload.session_id)}`);
}

export function markSkillsLoaded(invocation: Invocation, calls: ToolCall[]): void {
  for (const { name, input } of calls) if (name === 'Skill') markSkillInvoked(invocation, textField(input, 'skill'));
}

export function markSkillsMentioned(invocation: Invocation, prompt: string): void {
  const words = mentionedNames(prompt);
  for (const { name, codexName = name } of invocation.own.flatMap(({ skills = [] }) => skills)) {
    if (words.has(codexName)) markSkillInvoked(invocation, name);
  }
}

/** Claude's name for the subagent that this event comes from. */
export function agentName(invocation: Invocation): string | undefined {
  const { agent_type: role } = invocation.payload;
  return role === undefined ? undefined : agentWithRole(invocation, role).name;
}

function isOwnerActive(invocation: Invocation, hook: TableHook): boolean {
  const { owner } = hook;
  if (!owner) return true;
  if (owner.kind === 'agent') return agentName(invocation) === owner.name;
  const states = [invocation.state, spareState(invocation)];
  if (states.some((state) => state.read(`skill:${owner.name}`) === true)) return true;
  // Where nothing can be remembered, the skill may well have been invoked.
  return isGuardHook(hook) && !states.some((state) => state.write('writable', true));
}
