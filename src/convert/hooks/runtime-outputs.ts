import { sortedBy } from '../../base/collections.ts';
import { hasGuard } from '../../model/guard.ts';
import { isJsonObject } from '../../base/json.ts';
import type { Output } from '../../model/output.ts';
import type { Hint } from '../../model/plan.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { TABLE_VERSION, type Table, type TableParts } from '../../model/table/table.ts';
// oxlint-disable-next-line no-restricted-imports
import { hookEntries, programFiles } from '../../targets/entries.ts';
import { askRelayOutputs, needsAskRelay } from '../ask/index.ts';
import type { Context, Converted } from '../converter.ts';
import { followsOf } from '../follows.ts';
import { tableText } from '../table-text.ts';

/** The runtime, its table and its hook entries. A scope that needs none gets none. */
export function runtimeOutputs(
  setup: ScopeSetup,
  context: Context,
  needs: Required<Pick<Converted, 'table' | 'events'>>,
): { outputs: Output[]; hints: Hint[] } {
  const { scope } = setup;
  const { layout, programs, fromGitRoot, existing, renewsEntries } = context;
  const parts = withoutEmptyParts(needs.table);
  // A bundle is used where there is no Claude Code.
  const follows = layout.programsIn === 'plugin' ? undefined : followsOf(setup, parts, context);
  // Without a table, a personal hook that was left out on purpose would look like a new one.
  const hasLeftOut = scope === 'local' && (follows?.unconverted ?? follows?.withdrawn) !== undefined;
  if (needs.events.length === 0 && !hasLeftOut && !isReadByOthers(scope, parts)) return { outputs: [], hints: [] };

  const isUnguarded = hasGuard(parts) || parts.runsProjectTable ? undefined : true;
  const hasAskRelay = needsAskRelay(setup, parts) || undefined;
  const site = { layout, fromGitRoot, stored: existing.entries, renews: renewsEntries };
  const { outputs: entries, calledOn, hints } = hookEntries(site, { events: needs.events, hasAskRelay });
  const table: Table = {
    version: TABLE_VERSION,
    scope,
    isUnguarded,
    hasAskRelay,
    ...parts,
    follows: follows && { ...follows, calledOn },
  };
  const tableFile: Output = {
    type: 'file',
    role: 'table',
    path: layout.table,
    content: tableText(table),
    isPrivate: !layout.isShared,
  };
  if (needs.events.length === 0) return { outputs: [tableFile], hints };
  const files = programFiles(layout, programs, ['runtime', 'entryScript']);
  return { outputs: [...files, tableFile, ...(hasAskRelay ? askRelayOutputs(context) : []), ...entries], hints };
}

function withoutEmptyParts(parts: TableParts): TableParts {
  const isFilled = (part: unknown): boolean =>
    Array.isArray(part) ? part.length > 0 : part === true || (isJsonObject(part) && Object.keys(part).length > 0);
  return Object.fromEntries(sortedBy(Object.entries(parts), ([name]) => name).filter(([, part]) => isFilled(part)));
}

/** Whether the other scope's entry or the MCP launcher needs a table that has no entry of its own. */
function isReadByOthers(scope: Scope, { settings = {}, pluginOptions, servers = [], plugins }: TableParts): boolean {
  if (plugins?.some(({ completesProject }) => completesProject)) return true;
  const { disableAllHooks, enabledPlugins = {}, ...others } = settings;
  if (servers.some(({ launch, isOff }) => launch ?? isOff) || Object.values(enabledPlugins).includes(false))
    return true;
  const mayConfine = settings.sandbox !== undefined && settings.sandbox.enabled !== false;
  if (scope === 'project') return disableAllHooks === true || mayConfine;
  // A local `true` overrules the project's `false`.
  if (scope === 'local' && settings.enabledPlugins) return true;
  return disableAllHooks !== undefined || pluginOptions !== undefined || Object.keys(others).length > 0;
}
