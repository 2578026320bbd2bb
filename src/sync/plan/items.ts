// What a lock remembers of each item, which items a plan therefore changes for Codex, and what that does to guards.
import { applying, unique, groupBy, sortedBy } from '../../base/collections.ts';
import { isJsonObject, objectsIn, type Json } from '../../base/json.ts';
import { canonicalJson } from '../../codex/json.ts';
import type { ScopeOutput } from '../../model/converted.ts';
import { isGuardHook } from '../../model/hooks.ts';
import { ruleId } from '../../model/item-ids.ts';
import type { Item } from '../../model/item.ts';
import type { Scope } from '../../model/layout.ts';
import { definitionOf } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import type { OutputDisk } from '../../model/output.ts';
import { sourceKey, fromOutside, itemFromOutside } from '../../model/packages.ts';
import type { ItemRecord, Unit, Wanted, Yielded, ChangedItem, GuardChange, Plan, Change } from '../../model/plan.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { isGuardRule } from '../../model/table/guards.ts';
import { looseJson, passageHashes, INSTRUCTION_PASSAGES, shortContentHash, asText } from './content.ts';
import type { Ledger } from './ledger.ts';
import type { Lock } from './lock.ts';

type Conversion = Pick<ScopeOutput, 'setup' | 'outputs' | 'table'>;

/** All that a converted unit wants. Its items are without their secrets, which the lock must not hold either. */
export function wantedOf(unit: Unit, converted: ScopeOutput, yielded: Yielded[]): Wanted {
  const { items, outputs } = converted;
  const excluded = items.filter(({ isExcluded }) => isExcluded).map(({ id }) => id);
  return { ...unit, items, outputs, yielded, excluded, records: itemRecords(items, converted) };
}

/** A record changes only when the output or the report does, or `check` would fail for nothing. */
export function itemRecords(items: Item[], conversion: Conversion): ItemRecord[] {
  const definitions = definitionsOf(conversion.setup);
  const texts = copiedTexts(conversion);
  return items.map((item) => {
    const { id, outcome, label, becomes, targets, source, isGuard } = item;
    const isOn = isConverted(outcome);
    const notes = item.notes.filter(({ code }) => !definitionOf(code).isGeneral);
    const gaps = unique(notes.map(({ code }) => code).filter((code) => definitionOf(code).concern === 'guard'));
    const definition = isOn && targets.length > 0 && definitions.get(id);
    const facts = [outcome, label, becomes, targets, source.path, notes, definition];
    const text = texts.get(id);
    const hashes = applying(
      shortContentHash(canonicalJson(facts as Json)),
      text !== undefined && passageHashes(text, INSTRUCTION_PASSAGES),
    );
    const isLost = !isOn && gaps.length > 0;
    return {
      id,
      source: isOn ? source.path : undefined,
      guard: isLost ? 'off' : isOn && (isGuard === true || gaps.length > 0) ? 'on' : undefined,
      gaps: gaps.length > 0 ? gaps.sort() : undefined,
      hash: hashes.join(' '),
    };
  });
}

/** The guards of a table, for a lock that is gone or of the first format, which has no records. */
function guardsOfTable(text: string): ItemRecord[] {
  const table = looseJson(text);
  if (!isJsonObject(table)) return [];
  const ids = [
    ...objectsIn(table.hooks).map(
      ({ id, event, handler }) => isJsonObject(handler) && isGuardHook({ event, handler }) && id,
    ),
    ...objectsIn(table.permissions).map(
      ({ list, rule }) =>
        typeof list === 'string' && typeof rule === 'string' && isGuardRule({ list }) && ruleId(list, rule),
    ),
  ];
  return ids.filter((id) => typeof id === 'string').map((id) => ({ id, guard: 'on' }));
}

/** What goes into files that many items share. */
function definitionsOf({ hooks, servers, settings, agents }: ScopeSetup): Map<string, unknown> {
  return new Map<string, unknown>([
    ...hooks.map(({ id, event, matcher, handler }) => [id, [event, matcher, handler]] as const),
    ...servers.map(({ id, transport, rest }) => [id, [transport, rest]] as const),
    ...settings.map(({ id, value }) => [id, value] as const),
    ...agents.map(({ id, frontmatter }) => [id, [frontmatter.tools, frontmatter.disallowedTools]] as const),
  ]);
}

/** The text of those instructions and styles that the block or the table holds, and that are not read in place. */
function copiedTexts({ setup, outputs, table }: Conversion): Map<string, string> {
  const copies = new Set(
    [
      ...outputs.flatMap((output) => (output.type === 'block' ? output.text.split('\n') : [])),
      ...(table.instructions ?? []).flatMap(({ lines }) => lines ?? []),
    ].map((line) => line.trim()),
  );
  const isCopied = (text: string): boolean =>
    text.split('\n').every((line) => line.trim() === '' || copies.has(line.trim()));
  const texts = [...setup.instructions, ...setup.outputStyles.map(({ id, body }) => ({ id, text: body }))];
  return new Map(texts.filter(({ text }) => isCopied(text)).map(({ id, text }) => [id, text]));
}

/** One scope's items at one time. */
interface ItemStates {
  records: ItemRecord[];
  /** For each item, the hashes of its own files and keys. */
  outputs: Map<string, string>;
  /** Only the guards are known, so an item that is not here need not be new. */
  isGuardsOnly: boolean;
}

/** The items of all units as the run shows them, and those of them that change. `changes` are the run's. */
export function withItems(
  units: (Wanted & Pick<Plan, 'changedItems'>)[],
  changes: Change[],
): Pick<Plan, 'items' | 'changes' | 'changedItems'> {
  const plan: Pick<Plan, 'items' | 'changedItems'> = { items: [], changedItems: [] };
  const behind: Item[] = [];
  const listedBy = new Map<string, string>();
  for (const { folder, items, changedItems: own } of units) {
    const all = items.map((item) => placedItem(folder, item));
    const changed = own.map((item) => itemFromOutside(folder, item));
    const changedIds = new Set(changed.map(({ id }) => id));
    // A package's local scope repeats personal files from further out.
    const isRepeated = (item: Item): boolean => (listedBy.get(listingKey(item)) ?? folder) !== folder;
    const repeated = new Set(all.filter(isRepeated).map(({ id }) => id));
    const listed = all.filter(({ id }) => !repeated.has(id));
    for (const item of listed) listedBy.set(listingKey(item), folder);
    plan.items.push(...listed);
    plan.changedItems.push(...changed.filter(({ id }) => !repeated.has(id)));
    behind.push(...all.filter(({ id }) => changedIds.has(id)));
  }
  return { ...plan, changes: changes.map((change) => withItemsBehind(change, behind)) };
}

function placedItem(folder: string, item: Item): Item {
  if (folder === '.') return item;
  const moved = (path: string): string => fromOutside(folder, path);
  return { ...itemFromOutside(folder, item), targets: item.targets.map(moved), needs: item.needs?.map(moved) };
}

function listingKey(item: Item): string {
  return `${item.scope}\0${sourceKey('.', item)}`;
}

/** A file that many items share is changed for those of them that changed, and not for the first. */
function withItemsBehind(change: Change, changed: Item[]): Change {
  if (change.action === 'conflict' || (change.role !== 'block' && change.role !== 'table')) return change;
  const own = changed.filter(({ scope, targets }) => scope === change.scope && targets.includes(change.path));
  return { ...change, items: own.map(({ id }) => id) };
}

/** The items that differ from what the unit's lock remembers, and those whose own output must be written again. */
export function changedSinceLock(
  { folder, scope, layout, items, ledger, lock, changes }: Wanted & { ledger: Ledger; lock?: Lock; changes: Change[] },
  disk: OutputDisk,
): ChangedItem[] {
  if (changes.length === 0) return [];
  const table = disk.read(fromOutside(folder, layout.table));
  const before = itemStates(ledger.lock, table.kind === 'file' ? asText(table.bytes) : '');
  const isLockWritten = changes.some(({ path, action }) => path === layout.lock && action !== 'conflict');
  // Which of its items changed the block is for their records to say.
  const touched = changes.flatMap(({ path, items: ids }) => (path === layout.agentsMd ? [] : ids));
  return changedItems(scope, before, isLockWritten ? itemStates(lock) : before, items, touched);
}

/** `table` is the text of the table that was written with the lock. */
export function itemStates(lock: Lock | undefined, table: string = ''): ItemStates {
  if (!lock || lock.format === 1)
    return { records: guardsOfTable(table), outputs: new Map(), isGuardsOnly: lock !== undefined };
  // The block is claimed in the name of one item, and holds the text of many.
  const own = lock.claims.filter(({ type, item }) => type !== 'block' && item !== undefined);
  const outputs = new Map<string, string>();
  for (const [id, claims] of groupBy(own, ({ item = '' }) => item)) {
    const hashes = unique(claims.map(({ path, hash }) => `${path} ${hash}`));
    outputs.set(id, hashes.sort().join('\n'));
  }
  return { records: lock.items, outputs, isGuardsOnly: false };
}

/** `touched` are ids that count as changed whatever their records say. */
export function changedItems(
  scope: Scope,
  before: ItemStates,
  after: ItemStates,
  items: Item[],
  touched: string[],
): ChangedItem[] {
  const sources = new Map(items.map(({ id, source }) => [id, source]));
  const [olds, news] = [groupBy(before.records, ({ id }) => id), new Map(after.records.map((one) => [one.id, one]))];
  const isTouched = new Set(touched);
  const changed = unique([...olds.keys(), ...news.keys(), ...touched]).flatMap((id): ChangedItem[] => {
    const now = news.get(id);
    // A lock that git left with both sides can hold two.
    const old = olds.get(id)?.find(({ hash }) => hash === now?.hash) ?? olds.get(id)?.[0];
    const isUnknown = !old && before.isGuardsOnly && !(now?.guard === 'on' && /^(?:hook|permission)\//.test(id));
    const isSame = old && now && isAlike(old, now, before.outputs.get(id) === after.outputs.get(id));
    if ((isUnknown || isSame) && !isTouched.has(id)) return [];
    const change = now ? (old || isUnknown ? 'changed' : 'added') : 'removed';
    const guard = isUnknown ? undefined : guardChange(old, now, before, after);
    return [{ id, scope, change, source: sources.get(id), guard }];
  });
  return sortedBy(changed, ({ id }) => id);
}

function isAlike(old: ItemRecord, now: ItemRecord, hasSameOutputs: boolean): boolean {
  return old.guard === now.guard && (old.hash === undefined || (old.hash === now.hash && hasSameOutputs));
}

function guardChange(
  old: ItemRecord | undefined,
  now: ItemRecord | undefined,
  before: ItemStates,
  after: ItemStates,
): GuardChange | undefined {
  if (old?.guard === 'on' && now?.guard === 'on') {
    if (old.hash === undefined || old.hash === now.hash) return undefined;
    return now.gaps?.some((gap) => !old.gaps?.includes(gap)) ? 'weakened' : 'changed';
  }
  if (old?.guard === 'on') return lossOf(old, now, after);
  if (now?.guard === 'on') return hasTwin(now, before) ? undefined : 'added';
  return now?.guard === 'off' && old?.guard !== 'off' ? 'unenforced' : undefined;
}

function lossOf(old: ItemRecord, now: ItemRecord | undefined, after: ItemStates): GuardChange | undefined {
  if (now) return 'removed';
  // The limits of an agent or a skill go with what they limit.
  if (/^(?:agent|skill|command)\//.test(old.id) || hasTwin(old, after)) return undefined;
  const asked = old.id.replace(/^permission\/deny\//, 'permission/ask/');
  return after.records.some(({ id, guard }) => id === asked && guard === 'on') ? 'weakened' : 'removed';
}

/** A hook's id can change while the hook does not. */
function hasTwin(record: ItemRecord, { records }: ItemStates): boolean {
  const isTwin = ({ guard, hash }: ItemRecord): boolean => guard === 'on' && hash === record.hash;
  return record.id.startsWith('hook/') && record.hash !== undefined && records.some(isTwin);
}
