import { groupBy, sortedBy } from '../model/collections.ts';
import { KINDS, type Entry, type Kind } from '../model/item.ts';
import { entriesOf, type Hook, type ScopeSetup } from '../model/setup.ts';
import { messageOfNote } from './findings.ts';
import { jsonDocument, noteFields } from './json.ts';
import { maskEntries, secretsOf } from './mask.ts';
import { paint, placeOf, section, type Screen } from './terminal/screen.ts';
import { visible } from './text.ts';

/** One line of Claude's merged view. */
interface Row extends Entry {
  isLoaded: boolean;
  hook?: Pick<Hook, 'event' | 'matcher'>;
}

const WIDEST_COLUMN = 96;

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
};

export function inspectionRows(setups: ScopeSetup[], kind: Kind | undefined): Row[] {
  const rows = setups.flatMap((setup) => {
    const unloaded = new Set<Entry>(setup.unloaded.filter(({ outcome }) => outcome !== 'manual'));
    const hooks = new Map<Entry, Row['hook']>(
      setup.hooks.map((hook) => [hook, { event: hook.event, matcher: hook.matcher }]),
    );
    // A file that Claude rejects could have held any kind.
    const broken = new Set<Entry>(setup.unloaded.filter((entry) => entry.isWholeSource && entry.kind === 'setting'));
    return entriesOf(setup)
      .filter((entry) => kind === undefined || entry.kind === kind || broken.has(entry))
      .map((entry): Row => ({ ...entry, isLoaded: !unloaded.has(entry), hook: hooks.get(entry) }));
  });
  return sortedBy(maskEntries(rows, setups.flatMap(secretsOf)), (row) => `${KINDS.indexOf(row.kind)}${row.id}`);
}

export function inspectionJson(rows: Row[]): string {
  return jsonDocument({
    items: rows.map(({ id, kind, scope, source, plugin, label, isLoaded, hook, notes }) => ({
      id,
      kind,
      scope,
      source,
      plugin,
      label,
      loaded: isLoaded,
      ...hook,
      notes: notes.map(noteFields),
    })),
  });
}

export function inspectionView(screen: Screen, rows: Row[], kind: Kind | undefined): string[][] {
  const loaded = [
    ...groupBy(
      rows.filter(({ isLoaded }) => isLoaded),
      (row) => row.kind,
    ),
  ];
  const unloaded = rows
    .filter(({ isLoaded }) => !isLoaded)
    .map((row) => [row.id, originOf(row), placeOf(row.source), reasonOf(row)]);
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

function kindTable(screen: Screen, kind: Kind, rows: Row[]): string[] {
  const rest = (row: Row): string[] => [originOf(row), placeOf(row.source), row.label];
  if (kind !== 'hook')
    return columns(
      screen,
      ['ID', 'ORIGIN', 'SOURCE', 'WHAT'],
      rows.map((row) => [row.id, ...rest(row)]),
    );
  const cells = rows.map((row) => [row.hook?.event ?? '', row.hook?.matcher || '*', ...rest(row)]);
  return columns(screen, ['EVENT', 'MATCHER', 'ORIGIN', 'SOURCE', 'RUNS'], cells);
}

function originOf({ scope, plugin, kind }: Row): string {
  return plugin && kind !== 'plugin' ? `plugin ${plugin} (${scope})` : scope;
}

function reasonOf({ notes }: Row): string {
  return notes.map(messageOfNote).join(' ');
}

/** Nothing is cut: a long cell pushes its row's later cells to the right. */
function columns(screen: Screen, header: string[], rows: string[][]): string[] {
  const cells = [header, ...rows].map((row) => row.map(visible));
  const widths = header.map((_, index) =>
    Math.min(
      WIDEST_COLUMN,
      cells.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 0),
    ),
  );
  return cells
    .map((row) => `  ${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  ')}`.trimEnd())
    .map((line, index) => (index === 0 ? paint(screen, 'dim', line) : line));
}
