import { sortedBy } from '../../model/collections.ts';
import type { CodexEvent } from '../../model/hook-events.ts';
import { EVENT_SUPPORT } from '../../model/hook-support.ts';
import { itemOf, type Item } from '../../model/item.ts';
import { definitionOf, note, type Note } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import type { Output } from '../../model/output.ts';
import type { Hook, Plugin, ScopeSetup } from '../../model/setup.ts';
import { STOP_CAP_VARIABLE, type TableHook } from '../../model/table/hooks.ts';
import { isToolEvent, isValidMatcher, MATCHED_FIELD, namesNoTool } from '../../semantics/hook-matcher.ts';
import type { Context, Converted } from '../converter.ts';
import { nativePluginKey } from '../plugins/location.ts';
import { differencesOf, isGuard, mentions } from './differences.ts';
import { STANDING_EVENTS } from './entries.ts';
import { mcpToolEntry } from './mcp-tool.ts';
import { rowOf } from './row.ts';
import { tableSettings } from './settings.ts';
import { shellEnvKeys, shellEnvNote } from './shell-env.ts';

interface ConvertedHook {
  item: Item;
  row?: TableHook;
  entry?: Output;
}

export function convertHooks(setup: ScopeSetup, context: Context): Converted {
  const settings = tableSettings(setup);
  const isDisabled = settings.disableAllHooks === true;
  const plugins = new Map(setup.plugins.map((plugin) => [plugin.name, plugin]));
  const converted = setup.hooks.map((hook) => convertHook(hook, context, plugins.get(hook.plugin ?? '')));
  // Disabled hooks stay in the table, because one person's local settings can switch them on again.
  const rows = converted.flatMap(({ row }) => row ?? []);
  const items = converted.map(({ item }) =>
    isDisabled ? itemOf({ ...item, notes: [note('hook-disabled')] }, { outcome: 'skipped' }) : item,
  );

  const events: CodexEvent[] = rows.length > 0 ? [...STANDING_EVENTS, ...rows.flatMap(codexEventsOf)] : [];
  const hasLocalEnv =
    setup.scope === 'local' && Object.keys(settings.env ?? {}).some((name) => name !== STOP_CAP_VARIABLE);
  if (hasLocalEnv) events.push('SessionStart');
  return {
    items,
    outputs: [
      ...(isDisabled ? [] : converted.flatMap(({ entry }) => entry ?? [])),
      ...(hasLocalEnv || (rows.length > 0 && setup.hooks.some(writesEnvFile)) ? shellEnvKeys(context) : []),
    ],
    table: { hooks: sortedBy(rows, ({ id }) => id), settings },
    events,
  };
}

function codexEventsOf({ event }: TableHook): CodexEvent[] {
  const support = EVENT_SUPPORT[event];
  return support.outcome === 'manual' ? [] : support.on;
}

function writesEnvFile(hook: Hook): boolean {
  return hook.event === 'SessionStart' && mentions(hook, /CLAUDE_ENV_FILE/);
}

function convertHook(declared: Hook, context: Context, plugin?: Plugin): ConvertedHook {
  // A subagent's own Stop hook fires as SubagentStop.
  const isAgentStop = declared.owner?.kind === 'agent' && declared.event === 'Stop';
  const hook: Hook = isAgentStop ? { ...declared, event: 'SubagentStop', matcher: undefined } : declared;
  const { handler } = hook;
  const { layout } = context;
  const left = (...notes: Note[]): ConvertedHook => {
    const isSkipped = notes.some(({ code }) => definitionOf(code).outcome === 'skipped');
    const isNamed = notes.some(({ code }) => definitionOf(code).concern === 'guard');
    const lost = isGuard(hook) && !isSkipped && !isNamed ? [note('hook-guard-lost')] : [];
    return { item: itemOf(hook, { outcome: 'manual', notes: [...notes, ...lost] }) };
  };

  const obstacle = obstacleTo(hook, context);
  if (obstacle) return left(obstacle);
  if (handler.type === 'mcp_tool') {
    const entry = mcpToolEntry(hook, handler, layout.hooks);
    if (typeof entry === 'string') return left(note('hook-mcp-unfit', entry));
    const notes = [note(isGuard(hook) && handler.onFailure !== 'block' ? 'hook-mcp-guard' : 'hook-mcp-answer')];
    return { item: itemOf(hook, { outcome: 'partial', targets: [layout.hooks], notes }), entry };
  }
  if (handler.type !== 'command' && handler.type !== 'http') return left(note('hook-needs-model'));

  const notes = [...differencesOf(hook), ...(writesEnvFile(hook) ? [shellEnvNote(context)] : [])];
  const skillFolder =
    hook.plugin === undefined && mentions(hook, /CLAUDE_PLUGIN_ROOT/) ? hook.owner?.folder : undefined;
  const needs = plugin?.files ? [] : [...hook.scripts.map(({ path }) => path), ...(skillFolder ? [skillFolder] : [])];
  const item = itemOf(hook, { outcome: 'wrapped', targets: [layout.hooks, layout.table], notes, needs });
  return isConverted(item.outcome) ? { item, row: rowOf(hook, handler, context, plugin) } : left(...notes);
}

function obstacleTo(hook: Hook, context: Context): Note | undefined {
  const { event, handler, plugin } = hook;
  const reason = whyClaudeSkips(hook);
  if (reason) return note('hook-never-runs', reason);
  const nativeKey = nativePluginKey(plugin, context);
  if (nativeKey !== undefined) return note('plugin-enabled-in-codex', nativeKey);
  const { outcome, remark } = EVENT_SUPPORT[event];
  if (outcome === 'manual') return note('hook-no-event', remark);
  return handler.type === 'command' && handler.shell === 'powershell' && !handler.args
    ? note('hook-powershell')
    : undefined;
}

function whyClaudeSkips({ event, matcher, handler, plugin, owner }: Hook): string | undefined {
  if (handler.if !== undefined && !isToolEvent(event)) return '"if" works on tool events only.';
  if (/\)\s*\|\s*\w+\(/.test(handler.if ?? '')) return '"if" takes one rule; list the hook once for each.';
  if (MATCHED_FIELD[event] && !isValidMatcher(matcher)) return 'Its matcher is not a valid regular expression.';
  if (isToolEvent(event) && namesNoTool(matcher)) return `No tool has the name ${matcher}.`;
  if (handler.type !== 'command') return undefined;
  if (plugin === undefined && !owner && handler.command.includes('${CLAUDE_PLUGIN_ROOT}')) {
    return 'Only a plugin has ${CLAUDE_PLUGIN_ROOT}.';
  }
  const usesOption = plugin !== undefined && !handler.args && handler.command.includes('${user_config.');
  return usesOption ? 'A shell command cannot use ${user_config.…}.' : undefined;
}
