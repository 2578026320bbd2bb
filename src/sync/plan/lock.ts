// The lock: what one unit wrote, as rows that two branches can merge.
import { groupBy, once, sortedBy, unique } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { isJsonObject } from '../../base/json.ts';
import { divided, groupOf, ITEM_GROUPS } from '../../model/item-ids.ts';
import type { Output } from '../../model/output.ts';
import type { ItemRecord, Yielded } from '../../model/plan.ts';
import { isNewer } from '../../model/version.ts';
import { looseJson } from './content.ts';
import { textsOfBranches } from './merge-markers.ts';
import * as z from 'zod/mini';

/** Format 1 has no item records and no dividers, and one hash for a whole text. It is read as it is. */
export const LOCK_FORMAT = 2;

export interface Lock {
  format: number;
  /** The cc2codex that wrote it. */
  version: string;
  claims: Claim[];
  items: ItemRecord[];
  found: PreexistingMark[];
  /** The source paths that fed the unit, so that a later run notices when one turns unreadable. */
  sources: string[];
  yielded: Yielded[];
}

/** Made only where there is a lock to read. */
const schemas = once(() => {
  const text = z.string();
  const texts = z.array(text);
  const flag = z.optional(z.literal(true));
  const item = z.optional(text);
  const hash = z.pipe(
    z.union([text, texts]),
    z.transform((parts) => [parts].flat().join(' ')),
  );

  const row = z.discriminatedUnion('type', [
    z.object({
      type: z.literal('file'),
      path: text,
      /** It was there, with the wanted bytes, before we were. It is kept current but never removed. */
      adopted: flag,
      editable: flag,
      link: flag,
      item,
      /** Absent for a file that is always regenerated. */
      hash: z.optional(hash),
    }),
    // In an ignore list it has no hash, and is always written again.
    z.object({ type: z.literal('block'), path: text, item, hash: z.optional(hash) }),
    // One value at or below `key`. Each is claimed on its own, so that others can add keys to our tables.
    z.object({ type: z.literal('key'), path: text, key: texts, part: z.optional(texts), private: flag, item, hash }),
    z.object({ type: z.literal('hookEntry'), path: text, event: text, name: text, item, hash }),
    z.object({
      type: z.literal('item'),
      id: text,
      source: z.optional(text),
      guard: z.optional(z.enum(['on', 'off'])),
      gaps: z.optional(texts),
      hash: z.optional(hash),
    }),
    z.object({
      type: z.literal('found'),
      /** A folder or a file that was empty; with `key`, the file in which that table or list was. */
      path: text,
      key: z.optional(texts),
      /** Instead: the file's permission bits before we made it private. */
      mode: z.optional(z.int().check(z.gte(0), z.lte(0o777))),
    }),
    z.object({ type: z.literal('source'), path: text }),
    z.object({ type: z.literal('yielded'), id: text, project: text }),
  ]);
  return { row, file: z.object({ format: z.number(), version: text, entries: z.optional(z.unknown()) }) };
});
type LockRow = z.output<ReturnType<typeof schemas>['row']>;

/** A row that says what a unit wrote. */
export type Claim<Type extends Output['type'] = Output['type']> = LockRow & { type: Type };

/** How we found a place, so that removing our output does not remove more. */
export type PreexistingMark = Extract<LockRow, { type: 'found' }>;

type FieldOf<Row> = Row extends unknown ? keyof Row : never;

/** Every field of any row, in the order in which they are written. */
const FIELDS = Object.keys({
  type: 0,
  id: 0,
  path: 0,
  source: 0,
  project: 0,
  key: 0,
  part: 0,
  mode: 0,
  event: 0,
  name: 0,
  adopted: 0,
  editable: 0,
  link: 0,
  private: 0,
  item: 0,
  guard: 0,
  gaps: 0,
  hash: 0,
} satisfies Record<FieldOf<LockRow>, 0>);
const HEAD_FIELDS = FIELDS.filter((field) => field !== 'hash');

/**
 * Laid out so that branches merge: an item's rows stand together, dividers stand between the places where items are
 * added, and a hash has lines of its own between two that do not change.
 */
export function lockText({ format, version, claims, items, found, sources, yielded }: Lock): string {
  const recorded = new Set(items.map(({ source }) => source));
  const rows: LockRow[] = [
    ...claims,
    ...items.map((record) => ({ type: 'item' as const, ...record })),
    ...found,
    ...sources.filter((path) => !recorded.has(path)).map((path) => ({ type: 'source' as const, path })),
    ...yielded.map((one) => ({ type: 'yielded' as const, ...one })),
  ];
  const written = rows.map((row) => ({ owner: ownerOf(row), text: rowText(row) }));
  const sorted = sortedBy(written, ({ text }) => text);
  const groups = groupBy(sorted, ({ owner }) => groupOf(owner));
  const lines = [
    ...unique((groups.get(undefined) ?? []).map(({ text }) => text)),
    ...ITEM_GROUPS.flatMap((group) => [
      JSON.stringify(group),
      ...divided(group, groups.get(group) ?? [], ({ owner }) => owner).flatMap(({ divider, values }) => [
        ...(divider ? [JSON.stringify(divider)] : []),
        ...unique(values.map(({ text }) => text)),
      ]),
    ]),
    // So that the last row has a comma like the others.
    '"End"',
  ];
  const entries = `    ${lines.join(',\n').replaceAll('\n', '\n    ')}`;
  return `{\n  "format": ${format},\n  "version": ${JSON.stringify(version)},\n  "entries": [\n${entries}\n  ]\n}\n`;
}

function ownerOf(row: LockRow): string {
  if (row.type === 'item') return row.id;
  return (row.type === 'file' || row.type === 'key' ? row.item : undefined) ?? '';
}

function rowText(row: LockRow): string {
  // A rule is all in its id, and a hook entry's text is fixed.
  const isSteady = row.type === 'hookEntry' || groupOf(ownerOf(row)) === 'Permission rules';
  if (isSteady || !('hash' in row) || row.hash === undefined) return JSON.stringify(row, FIELDS);
  const head = JSON.stringify(row, HEAD_FIELDS).slice(0, -1);
  return `${head},"hash":${JSON.stringify(row.hash.split(' '), null, 2)}}`;
}

/** Reads both sides of a merge, and a careless resolution of one. Undefined when the text is no lock at all. */
export function parseLock(source: string): Lock | undefined {
  const sides = textsOfBranches(source).flatMap((side) => parseSide(side) ?? []);
  return sides.length > 0 ? joinLocks(sides) : undefined;
}

function parseSide(source: string): Lock | undefined {
  const { data } = schemas().file.safeParse(attempt((): unknown => JSON.parse(source)) ?? rowByRow(source));
  if (!data) return undefined;
  const { format, version, entries } = data;
  const lock: Lock = { format, version, claims: [], items: [], found: [], sources: [], yielded: [] };
  if (format > LOCK_FORMAT) return lock;
  if (!Array.isArray(entries)) return undefined;
  for (const row of entries.flatMap((value) => schemas().row.safeParse(value).data ?? [])) {
    if (row.type === 'found') lock.found.push(row);
    else if (row.type === 'source') lock.sources.push(row.path);
    else if (row.type === 'yielded') lock.yielded.push({ id: row.id, project: row.project });
    else if (row.type === 'item') lock.items.push(row);
    else lock.claims.push(row);
  }
  lock.sources = lock.sources.concat(lock.items.flatMap(({ source: path }) => path ?? []));
  return lock;
}

/** Keeping both sides of a conflict by hand can leave a row unclosed, and that must not cost the rows after it. */
function rowByRow(source: string): unknown {
  const [head, ...entries] = source.split(/(?=\{\s*"type"\s*:)/).map(looseJson);
  return isJsonObject(head) && entries.length > 0 ? { ...head, entries } : head;
}

/** All that any of them claims, under the newest version. */
export function joinLocks(locks: Lock[]): Lock {
  return {
    format: Math.max(...locks.map(({ format }) => format)),
    version: locks.map(({ version }) => version).reduce((a, b) => (isNewer(b, a) ? b : a)),
    claims: locks.flatMap(({ claims }) => claims),
    items: locks.flatMap(({ items }) => items),
    found: locks.flatMap(({ found }) => found),
    sources: unique(locks.flatMap(({ sources }) => sources)),
    yielded: locks.flatMap(({ yielded }) => yielded),
  };
}
