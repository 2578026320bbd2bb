// `check --since`: what the committed setup changes for Codex since a commit, whether or not `apply` has run.
import { groupBy, sortedBy, unique, uniqueBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { handlersIn } from '../../codex/hooks-file.ts';
import { ejectedRecordOf } from '../../model/ejection.ts';
import type { Item } from '../../model/item.ts';
import { layoutOf } from '../../model/layout.ts';
import { isConverted } from '../../model/outcome.ts';
import type { Output } from '../../model/output.ts';
import { fromOutside, itemFromOutside } from '../../model/packages.ts';
import type { Project } from '../../model/places.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { SINCE_CODES, type ComparedItem, type Detail, type Since } from '../../model/since.ts';
import { parseTable, type TableParts } from '../../model/table/table.ts';
import { asText } from '../plan/content.ts';
import { handlerHash } from '../plan/hook-entries.ts';
import { changedItems, itemStates } from '../plan/items.ts';
import { parseLock, type Lock } from '../plan/lock.ts';
import { comparisonWith, detailsBetween, type Comparison } from './base.ts';
import { codexRemarks } from './codex-files.ts';
import { filesBesideHooks } from './hook-neighbours.ts';

const LAYOUT = layoutOf('project');
/** Too long to show, so they are only named. */
const PROSE = new Set(['text', 'description', 'when_to_use']);

/** A folder's project scope. One that is gone or ejected has nothing but its folder. */
interface ComparedUnit {
  folder: string;
  items: Item[];
  outputs: Output[];
  lock?: Lock;
  setup?: ScopeSetup;
  /** What the text of an item's source file says of it. It reads the commit's too, so no release has a say. */
  factsOf?: (item: Item, text: string) => JsonObject;
}

export function changedSince(revision: string, project: Project, converted: ComparedUnit[]): Since {
  const comparison = comparisonWith(revision, project);
  // A package that is gone is known by the lock that went with it.
  const others = comparison.files
    .flatMap(({ name, before }) => [name, before ?? name])
    .flatMap((path) => /^(?!\.\.\/)(.*?)\/?\.codex\/cc2codex\/(?:lock|table)\.json$/.exec(path)?.[1] ?? [])
    .map((folder): ComparedUnit => ({ folder: folder || '.', items: [], outputs: [] }));
  const root: ComparedUnit = { folder: '.', items: [], outputs: [] };
  const units = uniqueBy([...converted, root, ...others], ({ folder }) => folder).map((unit) => ({
    ...unit,
    tableText: tableNow(unit, comparison),
  }));
  const items = units.flatMap((unit) => changedIn(unit, comparison).map((item) => itemFromOutside(unit.folder, item)));

  const sources = units.flatMap(({ folder, items: own }) => own.map(({ source }) => fromOutside(folder, source.path)));
  const namedBy = (some: ComparedItem[]): string[] => some.flatMap(({ details }) => details.map(({ name }) => name));
  const listed = items.flatMap(({ source }) => source?.path ?? []);
  const tables = units.map(({ folder, tableText }) => ({ folder, table: tableIn(tableText) }));
  const remarks = [
    ...filesBesideHooks(comparison, tables, new Set([...sources, ...namedBy(items.filter(({ guard }) => guard))])),
    ...codexRemarks(comparison, units, new Set([...listed, ...namedBy(items)])),
  ];
  return { revision, items, remarks: sortedBy(remarks, ({ code }) => String(SINCE_CODES.indexOf(code)).padStart(2)) };
}

/** After an eject the table on disk is the source. */
function tableNow({ folder, outputs }: ComparedUnit, { now }: Comparison): string {
  const wanted = outputs.find(({ path }) => path === LAYOUT.table);
  if (wanted?.type === 'file') return asText(wanted.content);
  const isEjected = now(fromOutside(folder, ejectedRecordOf(LAYOUT))) !== undefined;
  return (isEjected && now(fromOutside(folder, LAYOUT.table))) || '';
}

function tableIn(text: string): TableParts {
  return attempt(() => parseTable(text, 'project')) ?? {};
}

function changedIn(unit: ComparedUnit & { tableText: string }, comparison: Comparison): ComparedItem[] {
  const { folder, items, outputs, lock, tableText } = unit;
  const committed = (path: string): string => comparison.before(fromOutside(folder, path)) ?? '';
  // An ejected scope has no lock, so only the guards of the two tables can be compared.
  const earlier = !lock && tableText ? undefined : parseLock(committed(LAYOUT.lock));
  const [before, after] = [itemStates(earlier, committed(LAYOUT.table)), itemStates(lock, tableText)];
  const oldRows = rowFacts(tableIn(committed(LAYOUT.table)));
  const newRows = rowFacts(tableIn(tableText));
  // A hook that Codex runs by itself has an entry in place of a row.
  for (const handler of handlersIn(committed(LAYOUT.hooks))) {
    const id = earlier?.claims.find(({ hash }) => hash === handlerHash(handler))?.item;
    if (id !== undefined) oldRows.set(id, { matcher: handler.matcher, ...handler.fields });
  }
  for (const output of outputs) {
    if (output.type === 'hookEntry' && output.item !== undefined)
      newRows.set(output.item, { matcher: output.group.matcher, ...output.group.hooks[0] });
  }

  const records = groupBy(before.records, ({ id }) => id);
  const details = new Map<string, Detail[]>();
  for (const id of unique([...oldRows.keys(), ...newRows.keys()]))
    details.set(id, detailsBetween(oldRows.get(id) ?? {}, newRows.get(id) ?? {}));
  const inUse = items.filter(({ outcome }) => isConverted(outcome));
  const edited = new Set<string>();
  for (const item of inUse) {
    const { id, isGuard, needs = [] } = item;
    const record = records.get(id)?.[0];
    const isNew = !record && !before.isGuardsOnly;
    const files = isNew ? [] : ownFiles(item, unit, comparison);
    const fields = sourceDetails(item, isNew ? undefined : (record?.source ?? item.source.path), unit, comparison);
    details.set(id, [...(details.get(id) ?? []), ...fields, ...files]);
    if (isGuard && needs.some((path) => comparison.within(fromOutside(folder, path)).length > 0)) edited.add(id);
  }

  // Codex runs scripts and reads some instructions in place, so an edit of those changes no output.
  const known = new Set(after.records.map(({ id }) => id));
  const touched = [...details].flatMap(([id, own]) => (own.length > 0 && known.has(id) ? id : []));
  return changedItems('project', before, after, items, touched).map((item) => ({
    ...item,
    guard: item.guard ?? (edited.has(item.id) || (!lock && item.change === 'changed') ? 'changed' : undefined),
    details: details.get(item.id) ?? [],
  }));
}

function rowFacts({ hooks = [] }: TableParts): Map<string, JsonObject> {
  return new Map(
    hooks.map(({ id, matcher, handler }) => {
      const command = handler.type === 'command' && [handler.command, ...(handler.args ?? [])].join(' ');
      const facts = {
        matcher: matcher || undefined,
        ...handler,
        ...(command && { command, type: undefined, args: undefined }),
      };
      return [id, facts as JsonObject];
    }),
  );
}

/** `oldPath` is absent for a new item, of which the prose is no news. */
function sourceDetails(item: Item, oldPath: string | undefined, unit: ComparedUnit, comparison: Comparison): Detail[] {
  const { folder, factsOf } = unit;
  const path = fromOutside(folder, item.source.path);
  if (!factsOf || (oldPath === item.source.path && comparison.within(path).length === 0)) return [];
  const oldText = oldPath === undefined ? undefined : comparison.before(fromOutside(folder, oldPath));
  // A plugin's copy that `apply` has yet to write has no text here.
  const text = comparison.now(path);
  if (text === undefined) return [];
  return detailsBetween(oldText === undefined ? {} : factsOf(item, oldText), factsOf(item, text)).flatMap((detail) => {
    if (!PROSE.has(detail.name)) return detail;
    return oldText === undefined ? [] : { name: detail.name, change: detail.change };
  });
}

/** The changed files of a hook, a skill or a plugin, but for those that are items themselves. */
function ownFiles({ id, needs = [] }: Item, { folder, items, setup }: ComparedUnit, comparison: Comparison): Detail[] {
  const tree =
    setup?.skills.find((one) => one.id === id)?.folder?.path ?? setup?.plugins.find((one) => one.id === id)?.folder;
  const files = unique(
    [...needs, ...(tree === undefined ? [] : [tree])].flatMap((path) => comparison.within(fromOutside(folder, path))),
  );
  const isSource = (name: string): boolean =>
    items.some(({ kind, source }) => kind !== 'plugin' && fromOutside(folder, source.path) === name);
  return files.filter(({ name }) => !isSource(name));
}
