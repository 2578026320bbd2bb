import { parse as parseLoosely } from 'jsonc-parser';
import { unique } from '../model/collections.ts';
import { isJsonObject, type Json, type JsonObject } from '../model/json.ts';
import type { Yielded } from '../model/plan.ts';
import type { Claim, Found } from './claim.ts';
import { hasMergeMarkers, mergeSides } from './merge-markers.ts';

export const LOCK_FORMAT = 1;

export interface Lock {
  format: number;
  /** The cc2codex that wrote it. */
  version: string;
  claims: Claim[];
  found: Found[];
  sources: string[];
  yielded: Yielded[];
}

type Check = (value: Json | undefined) => boolean;

const text: Check = (value) => typeof value === 'string';
const texts: Check = (value) => Array.isArray(value) && value.every(text);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const flag = optional((value) => value === true);
const mode: Check = (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 0o777;

/** The fields of each kind of line, in the order in which they are written. */
const ENTRY_FIELDS = new Map<Json | undefined, [name: string, check: Check][]>(
  Object.entries({
    file: { path: text, hash: optional(text), adopted: flag, editable: flag, item: optional(text) },
    block: { path: text, hash: text, item: optional(text) },
    key: { path: text, key: texts, part: optional(texts), hash: text, private: flag, item: optional(text) },
    hookEntry: { path: text, event: text, name: text, hash: text, item: optional(text) },
    found: { path: text, key: optional(texts), mode: optional(mode) },
    source: { path: text },
    yielded: { id: text, project: text },
  }).map(([type, fields]) => [type, Object.entries(fields)]),
);

type Entry = Claim | Found | { type: 'source'; path: string } | ({ type: 'yielded' } & Yielded);

/** Sorted, one entry a line, so that branches merge. */
export function lockText({ format, version, claims, found, sources, yielded }: Lock): string {
  const entries: Entry[] = [
    ...claims,
    ...found,
    ...sources.map((path) => ({ type: 'source' as const, path })),
    ...yielded.map((one) => ({ type: 'yielded' as const, ...one })),
  ];
  const lines = unique(entries.map(lineOf)).sort();
  return `{\n  "format": ${format},\n  "version": ${JSON.stringify(version)},\n  "entries": [\n${lines.map((line) => `    ${line}`).join(',\n')}\n  ]\n}\n`;
}

function lineOf(entry: Entry): string {
  const ordered: Record<string, unknown> = { type: entry.type };
  // Without an iterator, which is slow for thousands of lines.
  ENTRY_FIELDS.get(entry.type)?.forEach(({ 0: name }) => (ordered[name] = Reflect.get(entry, name)));
  return JSON.stringify(ordered);
}

/** Reads both sides of a merge, and a careless resolution of one. Undefined when the text is no lock at all. */
export function parseLock(source: string): Lock | undefined {
  const sides = (hasMergeMarkers(source) ? mergeSides(source) : [source]).flatMap((side) => parseSide(side) ?? []);
  return sides.length > 0 ? joinLocks(sides) : undefined;
}

export function isStrictJson(source: string): boolean {
  try {
    JSON.parse(source);
    return true;
  } catch {
    return false;
  }
}

function parseSide(source: string): Lock | undefined {
  const value = looseJson(source);
  if (!isJsonObject(value) || typeof value.format !== 'number' || typeof value.version !== 'string') return undefined;
  const lock: Lock = { format: value.format, version: value.version, claims: [], found: [], sources: [], yielded: [] };
  if (value.format > LOCK_FORMAT) return lock;
  if (!Array.isArray(value.entries)) return undefined;
  for (const entry of value.entries as unknown[]) {
    if (!isEntry(entry)) continue;
    if (entry.type === 'found') lock.found.push(entry);
    else if (entry.type === 'source') lock.sources.push(entry.path);
    else if (entry.type === 'yielded') lock.yielded.push({ id: entry.id, project: entry.project });
    else lock.claims.push(entry);
  }
  return lock;
}

function looseJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    try {
      return parseLoosely(source.replace(/^\uFEFF/, ''));
    } catch {
      // Nested too deeply for a lock.
      return undefined;
    }
  }
}

function isEntry(value: unknown): value is Entry {
  const entry: JsonObject = isJsonObject(value) ? value : {};
  return ENTRY_FIELDS.get(entry.type)?.every(([name, check]) => check(entry[name])) ?? false;
}

/** All that any of them claims, under the newest version. */
export function joinLocks(locks: Lock[]): Lock {
  return {
    format: Math.max(...locks.map(({ format }) => format)),
    version: locks.map(({ version }) => version).reduce((a, b) => (isNewer(b, a) ? b : a)),
    claims: locks.flatMap(({ claims }) => claims),
    found: locks.flatMap(({ found }) => found),
    sources: unique(locks.flatMap(({ sources }) => sources)),
    yielded: locks.flatMap(({ yielded }) => yielded),
  };
}

/** Compares the three numbers of two versions. */
export function isNewer(version: string, than: string): boolean {
  const [a = [], b = []] = [version, than].map((one) => one.split(/[.+-]/, 3).map(Number));
  return (a.map((part, index) => part - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0) > 0;
}
