// The views of `inspect` for a whole setup: what Claude Code loads, with no word of Codex.
import { groupBy, sortedBy } from '../base/collections.ts';
import { kindOrder, pluralOf, type SourceItem, type Kind } from '../model/item.ts';
import { isForeign, sourceItemsOf, type Hook, type ScopeSetup } from '../model/setup.ts';
import { messageOfNote } from './findings.ts';
import { jsonDocument, noteFields } from './json.ts';
import { maskItems, secretsOf } from './mask.ts';
import { columns, placeOf, section, type Screen } from './terminal/screen.ts';

/** One line of Claude's merged view. */
interface Inspected extends SourceItem {
  isLoaded: boolean;
  isForeign: boolean;
  hook?: Hook;
}

export function inspectionRows(setups: ScopeSetup[], kind: Kind | undefined): Inspected[] {
  const rows = setups.flatMap((setup) => {
    const unloaded = new Set<SourceItem>(setup.unloaded.filter(({ outcome }) => outcome !== 'manual'));
    const hooks = new Map<SourceItem, Hook>(setup.hooks.map((hook) => [hook, hook]));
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
  const items = rows.map((row) => {
    const { id, kind, scope, source, plugin, isManaged: managed, label, isLoaded: loaded } = row;
    const { event, matcher } = row.hook ?? {};
    const notes = row.notes.map((note) => noteFields(note, row));
    return { id, kind, scope, source, plugin, managed, label, loaded, event, matcher, notes };
  });
  return jsonDocument({ items });
}

export function inspectionView(screen: Screen, rows: Inspected[], kind: Kind | undefined): string[][] {
  const loaded = rows.filter(({ isLoaded }) => isLoaded);
  const unloaded = rows
    .filter(({ isLoaded }) => !isLoaded)
    .map((row) => [row.id, originCell(row), placeOf(row.source), row.notes.map(messageOfNote).join(' ')]);
  const none = kind && (kind === 'mcp' ? 'no MCP servers' : `no ${pluralOf(kind)}`);
  return [
    ...[...groupBy(loaded, (row) => row.kind)].map(([ownKind, own]) =>
      section(screen, `${pluralOf(ownKind)} (${own.length})`, kindTable(screen, ownKind, own)),
    ),
    loaded.length === 0 ? [`Claude Code loads ${none ?? 'nothing'} here.`] : [],
    section(screen, 'not loaded by Claude Code', columns(screen, ['ID', 'ORIGIN', 'SOURCE', 'WHY'], unloaded)),
  ];
}

function kindTable(screen: Screen, kind: Kind, rows: Inspected[]): string[] {
  const header =
    kind === 'hook' ? ['EVENT', 'MATCHER', 'ORIGIN', 'SOURCE', 'RUNS'] : ['ID', 'ORIGIN', 'SOURCE', 'WHAT'];
  const firstCells = ({ id, hook }: Inspected): string[] =>
    kind === 'hook' ? [hook?.event ?? '', hook?.matcher || '*'] : [id];
  const cells = rows.map((row) => [...firstCells(row), originCell(row), placeOf(row.source), row.label]);
  return columns(screen, header, cells);
}

function originCell({ scope, plugin, kind, isManaged }: Inspected): string {
  if (isManaged) return 'managed';
  return plugin && kind !== 'plugin' ? `plugin ${plugin} (${scope})` : scope;
}
