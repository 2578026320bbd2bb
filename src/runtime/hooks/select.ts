import type { JsonObject } from '../../base/json.ts';
import { matchesEvent } from '../../claude/rules/hooks/matchers.ts';
import { hookLabel } from '../../claude/rules/hooks/names.ts';
import type { ClaudeEvent } from '../../model/hooks.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import { workingDirectory } from '../environment.ts';
import { conditionHolds } from '../guards/rules.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { isPluginEnabled } from '../plugins/index.ts';
import { isOwnerActive } from './owners.ts';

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
      .map((hook) => [identityOf(hook), { hook, table }] as const),
  );
  if (candidates.length === 0) return [];

  const others = invocation.all.filter((table) => !invocation.own.includes(table));
  const elsewhere = new Set(others.flatMap(matching).map(sharedName));
  // One entry takes a shared hook for all the files of a patch, since Codex would keep only one entry's rewrite.
  const subject = JSON.stringify([invocation.projectDir, firing.event]);
  return [...new Map(candidates).values()].flatMap(({ hook, table }) => {
    // A bundle of the same plugin announces itself only as the conversation starts.
    const mayBeBundled = hook.plugin !== undefined && invocation.payload.hook_event_name === 'SessionStart';
    if (!elsewhere.has(sharedName(hook)) && !mayBeBundled)
      return [{ hook, table, cwd: workingDirectory(invocation, table, hook.plugin) }];
    if (!invocation.claimForEvent(subject + sharedName(hook))) return [];
    // Whichever entry came first, the strongest scope's `timeout`, `onFailure` and `async` count, as in Claude.
    const twins = invocation.isProjectTrusted && hook.plugin === undefined ? invocation.all.flatMap(matching) : [];
    const strongest = twins.findLast((twin) => identityOf(twin) === identityOf(hook)) ?? hook;
    return [
      {
        hook: strongest,
        table,
        cwd: elsewhere.has(sharedName(hook)) ? invocation.projectDir : workingDirectory(invocation, table, hook.plugin),
      },
    ];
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
  const takes = (input: JsonObject, tool: ToolCall | undefined): boolean =>
    matchesEvent(event, hook.matcher, input) &&
    (hook.handler.if === undefined || (tool !== undefined && conditionHolds(hook.handler.if, tool, invocation)));
  if (!takes(fields, call)) return false;
  if (call?.restates && takes({ tool_name: call.restates.name }, call.restates)) return false;
  if (hook.plugin !== undefined && !isPluginEnabled(invocation, table, hook.plugin)) return false;
  return isOwnerActive(invocation, hook) && !(isOnce(hook) && invocation.state.read(onceKey(hook)));
}

/** Claude runs the same command once, whatever its file, matcher or options. A plugin's or a skill's copy is its own. */
function identityOf({ handler, plugin, owner }: TableHook): string {
  const action = handler.type === 'command' ? [handler.command, handler.args] : [handler.type, hookLabel(handler)];
  return JSON.stringify([action, handler.if, plugin, owner?.name]);
}

/** Two copies of a plugin may differ in version, so one entry takes all of its hooks. */
function sharedName(hook: TableHook): string {
  return hook.plugin ?? identityOf(hook);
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
