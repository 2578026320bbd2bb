import { sortedBy, unique } from '../../model/collections.ts';
import { isJsonObject } from '../../model/json.ts';
import type { Output } from '../../model/output.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { TABLE_VERSION, type Table, type TableParts } from '../../model/table/index.ts';
import type { Context, Converted } from '../converter.ts';
import { runtimeEntry, STANDING_EVENTS } from './entries.ts';

/** The runtime, its table and its hook entries. A scope that needs none gets none. */
export function runtimeOutputs(
  { scope }: ScopeSetup,
  { layout, programs, fromGitRoot, personal }: Context,
  needs: Required<Pick<Converted, 'table' | 'events'>>,
): Output[] {
  const parts = withoutEmptyParts(needs.table);
  if (needs.events.length === 0 && !isReadByOthers(scope, parts)) return [];

  const table: Table = { version: TABLE_VERSION, scope, ...parts, sources: personal?.fingerprints };
  const tableFile: Output = {
    type: 'file',
    path: layout.table,
    content: `${JSON.stringify(table, null, 2)}\n`,
    isAlwaysRegenerated: true,
    isPrivate: scope !== 'project',
  };
  if (needs.events.length === 0) return [tableFile];

  const events = unique([...STANDING_EVENTS.filter((event) => needs.events.includes(event)), ...needs.events]);
  return [
    { type: 'file', path: layout.runtime, content: programs.runtime, isAlwaysRegenerated: true },
    tableFile,
    ...events.map((event) => runtimeEntry(layout.hooks, event, scope === 'project' ? fromGitRoot : undefined)),
  ];
}

function withoutEmptyParts(parts: TableParts): TableParts {
  const isFilled = (part: unknown): boolean =>
    Array.isArray(part) ? part.length > 0 : isJsonObject(part) && Object.keys(part).length > 0;
  return Object.fromEntries(sortedBy(Object.entries(parts), ([name]) => name).filter(([, part]) => isFilled(part)));
}

/** Whether the other scope's entry or the MCP launcher needs a table that has no entry of its own. */
function isReadByOthers(scope: Scope, { settings = {}, pluginOptions, servers = [] }: TableParts): boolean {
  const { disableAllHooks, enabledPlugins = {}, ...others } = settings;
  if (servers.some(({ launch, isOff }) => launch ?? isOff) || Object.values(enabledPlugins).includes(false))
    return true;
  if (scope === 'project') return disableAllHooks === true;
  return disableAllHooks !== undefined || pluginOptions !== undefined || Object.keys(others).length > 0;
}
