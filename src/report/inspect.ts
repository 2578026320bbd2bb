// The views of `inspect`: what Claude Code loads, with no word of Codex.
import { groupBy, sortedBy } from '../base/collections.ts';
import { kindOrder, type SourceItem, type Kind } from '../model/item.ts';
import { isForeign, sourceItemsOf, type Hook, type ScopeSetup } from '../model/setup.ts';
import { messageOfNote } from './findings.ts';
import { jsonDocument, noteFields } from './json.ts';
import { maskItems, secretsOf } from './mask.ts';
import { columns, placeOf, section, type Screen } from './terminal/screen.ts';

/** One line of Claude's merged view. */
interface Inspected extends SourceItem {
  isLoaded: boolean;
  isForeign: boolean;
  hook?: Pick<Hook, 'event' | 'matcher'>;
}

export const KIND_PLURALS: Record<Kind, string> = {
  hook: 'hooks',
  plugin: 'plugins',
  instruction: 'instructions',
  rule: 'rules',
  permission: 'permissions',
  command: 'commands',
  skill: 'skills',
  agent: 'agents',
  mcp: 'mcp',
  setting: 'settings',
  package: 'packages',
};

export function inspectionRows(setups: ScopeSetup[], kind: Kind | undefined): Inspected[] {
  const rows = setups.flatMap((setup) => {
    const unloaded = new Set<SourceItem>(setup.unloaded.filter(({ outcome }) => outcome !== 'manual'));
    const hooks = new Map<SourceItem, Inspected['hook']>(
      setup.hooks.map((hook) => [hook, { event: hook.event, matcher: hook.matcher }]),
    );
    // A file that Claude rejects could have held any kind.
    const broken = new Set<SourceItem>(setup.unloaded.filter((item) => item.isWholeSource && item.kind === 'setting'));
    return sourceItemsOf(setup)
      .filter((item) => kind === undefined || item.kind === kind || broken.has(item))
      .map((item): Inspected => ({
        ...item,
        isLoaded: !unloaded.has(item),
        isForeign: isForeign(item, setup),
        hook: hooks.get(item),
      }));
  });
  return sortedBy(maskItems(rows, setups.flatMap(secretsOf)), (row) => `${kindOrder(row.kind)}${row.id}`);
}

export function inspectionJson(rows: Inspected[]): string {
  return jsonDocument({
    items: rows.map(({ id, kind, scope, source, plugin, label, isLoaded, hook, notes, ...row }) => ({
      id,
      kind,
      scope,
      source,
      plugin,
      managed: row.isManaged,
      label,
      loaded: isLoaded,
      ...hook,
      notes: notes.map((note) => noteFields(note, row)),
    })),
  });
}

export function inspectionView(screen: Screen, rows: Inspected[], kind: Kind | undefined): string[][] {
  const loaded = [
    ...groupBy(
      rows.filter(({ isLoaded }) => isLoaded),
      (row) => row.kind,
    ),
  ];
  const unloaded = rows
    .filter(({ isLoaded }) => !isLoaded)
    .map((row) => [row.id, originCell(row), placeOf(row.source), row.notes.map(messageOfNote).join(' ')]);
  return [
    ...loaded.map(([ownKind, own]) =>
      section(screen, `${KIND_PLURALS[ownKind]} (${own.length})`, kindTable(screen, ownKind, own)),
    ),
    loaded.length === 0
      ? [`Claude Code loads ${kind ? `no ${kind === 'mcp' ? 'MCP servers' : KIND_PLURALS[kind]}` : 'nothing'} here.`]
      : [],
    section(
      screen,
      'not loaded by Claude Code',
      unloaded.length > 0 ? columns(screen, ['ID', 'ORIGIN', 'SOURCE', 'WHY'], unloaded) : [],
    ),
  ];
}

function kindTable(screen: Screen, kind: Kind, rows: Inspected[]): string[] {
  const rest = (row: Inspected): string[] => [originCell(row), placeOf(row.source), row.label];
  if (kind !== 'hook')
    return columns(
      screen,
      ['ID', 'ORIGIN', 'SOURCE', 'WHAT'],
      rows.map((row) => [row.id, ...rest(row)]),
    );
  const cells = rows.map((row) => [row.hook?.event ?? '', row.hook?.matcher || '*', ...rest(row)]);
  return columns(screen, ['EVENT', 'MATCHER', 'ORIGIN', 'SOURCE', 'RUNS'], cells);
}

function originCell({ scope, plugin, kind, isManaged }: Inspected): string {
  if (isManaged) return 'managed';
  return plugin && kind !== 'plugin' ? `plugin ${plugin} (${scope})` : scope;
}
