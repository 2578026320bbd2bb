// Plans our keys of a `config.toml`, among the person's own.
import { groupBy, sortedBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { tomlKey } from '../../base/toml-line.ts';
import { editToml, emptyHeaders, type ExplainedLeaf } from '../../codex/toml-edit.ts';
import { asReadBack, keyId, type Leaf, leavesOf, parseConfig, parseToml, valueAt } from '../../codex/toml.ts';
import type { TomlValue } from '../../model/output.ts';
import { valueHash } from './content.ts';
import type { Claim, PreexistingMark } from './lock.ts';
import { hunksOf, mergeSides, settle } from './merge-markers.ts';
import {
  inConflict,
  firstBehind,
  type Decision,
  EDITED,
  type ScopedClaim,
  sharedWrite,
  type Task,
  type Want,
} from './task.ts';

/** One key that we own, with all that is wanted and claimed at or below it. */
interface OwnedKey extends Task<'key'> {
  key: string[];
  /** After a merge: what the locks in git say, since this one may have kept one side alone. */
  earlier: Claim<'key'>[];
}

interface KeyDecision extends Pick<Decision, 'claims' | 'conflicts'> {
  remove?: string[][];
  set?: ExplainedLeaf[];
}

/** A server needs exactly one of these, and its other keys must suit the one that it has. */
const TRANSPORT_KEYS = new Set(['command', 'url']);
/** What Codex, or a person, adds to a server's table, and what holds however the server is reached. */
const CHOICE_KEYS = new Set(
  'tools enabled required enabled_tools disabled_tools default_tools_approval_mode startup_timeout_sec'.split(' '),
);

export function decideKeys(task: Task<'key'>, original: string | undefined): Decision<string> {
  const { path } = task;
  const keys = [...task.wants.map(({ output }) => output.key), ...task.claims.map(({ claim }) => claim.key)];
  const sides = sidesOfConfig(original ?? '');
  const earlier = (sides && task.history?.claimsAt(path).filter((claim) => claim.type === 'key')) ?? [];
  const text = sides
    ? settle(sides, (side) => editToml(side, { remove: task.force ? keys : writtenKeys(task, earlier, side) }))
    : (original ?? '');
  const config = parseConfig(text);
  const all = ownedKeysOf(task, keys, earlier);
  const decided = all.map((owned) =>
    owned.wants[0] ? decideWantedKey(owned, owned.wants[0], config) : decideUnwantedKey(owned, all, config),
  );
  const changed = all.filter((_, index) => decided[index]?.remove?.length || decided[index]?.set?.length);
  const remove = decided.flatMap((one) => one.remove ?? []);
  const set = decided.flatMap((one) => one.set ?? []);
  const keptHeaders = task.found.flatMap(({ key }) => (key ? [key] : []));
  const content = editToml(text, { remove, set, keptHeaders });
  return {
    write: content === (original ?? '') ? undefined : sharedWrite(task, content, ''),
    behind: changed.flatMap(firstBehind),
    claims: decided.flatMap(({ claims }) => claims),
    found: original === undefined || set.length === 0 ? [] : foundEmpty(path, text, config, set),
    conflicts: decided.flatMap(({ conflicts = [] }) => conflicts),
  };
}

/** Both branches' texts. Markers that stand in a string are part of that string. */
function sidesOfConfig(text: string): [string, string] | undefined {
  const hunks = hunksOf(text);
  if (hunks.length === 0 || isToml(text)) return undefined;
  const real: typeof hunks = [];
  for (const hunk of hunks) {
    const [before] = mergeSides(text.slice(0, hunk.start), real);
    if (!['"""', "'''"].some((quotes) => isToml(before + quotes))) real.push(hunk);
  }
  return real.length > 0 ? mergeSides(text, real) : undefined;
}

function isToml(text: string): boolean {
  return attempt(() => parseToml(text)) !== undefined;
}

/** The keys of one side whose values we wrote, or are about to write. */
function writtenKeys({ wants, claims, others }: Task<'key'>, earlier: Claim<'key'>[], side: string): string[][] {
  const idOf = ({ key, value }: Leaf): string => keyId([...key, valueHash(value)]);
  const held = [...claims, ...others].map(({ claim }) => claim);
  const ownedIds = new Set([...held, ...wants.map(({ output }) => output)].map(({ key }) => keyId(key)));
  const known = new Set([
    ...[...held, ...earlier]
      .filter(({ key }) => ownedIds.has(keyId(key)))
      .map((claim) => keyId([...leafKey(claim), claim.hash])),
    ...wants.flatMap(({ output }) => leavesOf(asReadBack(output.value), output.key).map(idOf)),
  ]);
  return leavesOf(parseToml(side)).flatMap((leaf) => (known.has(idOf(leaf)) ? [leaf.key] : []));
}

function ownedKeysOf(task: Task<'key'>, keys: string[][], earlier: Claim<'key'>[]): OwnedKey[] {
  const wants = groupBy(task.wants, ({ output }) => keyId(output.key));
  const [claims, others] = [task.claims, task.others].map((all) => groupBy(all, ({ claim }) => keyId(claim.key)));
  return sortedBy(new Map(keys.map((key) => [keyId(key), key])), ([id]) => id).map(([id, key]) => ({
    ...task,
    key,
    wants: wants.get(id) ?? [],
    claims: claims?.get(id) ?? [],
    others: others?.get(id) ?? [],
    earlier: claims?.has(id) ? earlier.filter((claim) => keyId(claim.key) === id) : [],
  }));
}

function decideWantedKey(owned: OwnedKey, { output }: Want<'key'>, config: JsonObject): KeyDecision {
  const leaves = leavesOf(output.value, owned.key).map((leaf, index): ExplainedLeaf => ({
    ...leaf,
    reason: index === 0 ? output.reason : output.reasonsBelow?.[leaf.key[owned.key.length] ?? ''],
  }));
  const wanted = new Map(leaves.map(({ key, value }) => [keyId(key), valueHash(asReadBack(value))]));
  const isRival =
    owned.wants.some((other) => valueHash(other.output.value) !== valueHash(output.value)) ||
    owned.others.some(({ claim }) => wanted.get(keyId(leafKey(claim))) !== claim.hash);
  if (isRival) return keyConflict(owned, 'is needed with another value by another scope or project', false);

  const { claimed, edited, foreign } = compare(owned, config);
  const onDisk = new Map([...claimed, ...foreign].map(({ key, value }) => [keyId(key), valueHash(value)]));
  const differs = ({ key }: Leaf): boolean => onDisk.get(keyId(key)) !== wanted.get(keyId(key));
  const isWanted = ({ key }: Leaf): boolean => wanted.has(keyId(key));
  if (claimed.length === 0 && foreign.length > 0 && !(owned.isLockLost && !leaves.some(differs))) {
    return leaves.some(differs)
      ? keyConflict(owned, 'is already set, and cc2codex did not set it', false)
      : { claims: [] };
  }
  const stale = claimed.filter((leaf) => !isWanted(leaf));
  const losesTransport = stale.some(({ key }) => key.length === 3 && TRANSPORT_KEYS.has(key[2] ?? ''));
  const inTheWay = foreign.filter((leaf) => (isWanted(leaf) ? differs(leaf) : losesTransport));
  const [touched] = [...edited.filter(differs), ...inTheWay];
  if (touched && !owned.force) return keyConflict({ ...owned, key: touched.key }, EDITED, true);

  const claims = owned.wants.flatMap(({ by, output: { path, key, item, isPrivate } }) =>
    leaves.map((leaf): ScopedClaim<'key'> => {
      const part = leaf.key.length > key.length ? leaf.key.slice(key.length) : undefined;
      const hash = wanted.get(keyId(leaf.key)) ?? '';
      return { by, claim: { type: 'key', path, key, part, hash, private: isPrivate || undefined, item } };
    }),
  );
  const remove = [...stale, ...inTheWay.filter((leaf) => !isWanted(leaf))].map(({ key }) => key);
  return { remove, set: leaves.filter(differs), claims };
}

function decideUnwantedKey(owned: OwnedKey, all: OwnedKey[], config: JsonObject): KeyDecision {
  const { claimed, edited, foreign } = compare(owned, config);
  if (owned.others.length > 0 || claimed.length === 0) return { claims: [] };
  const moved = movedChoices(owned, foreign, all, config);
  const holdsNoMore = edited.length === 0 && moved.length === foreign.length;
  if (owned.force || holdsNoMore) return { remove: [owned.key], set: moved, claims: [] };
  if (edited.length > 0) return keyConflict(owned, `${EDITED}, so it is not removed`, true);
  if (owned.key[0] !== 'mcp_servers') return { remove: claimed.map(({ key }) => key), claims: [] };
  // Their keys must stay, and Codex does not start when a server is left with no command or address.
  const added = foreign.map(({ key }) => tomlKey(key.slice(owned.key.length))).join(', ');
  return keyConflict(owned, `holds keys that cc2codex did not write (${added}), so it is not removed`, true);
}

/** When a server gets another key, choices such as "always allow" go along, unless we set the same there. */
function movedChoices(from: OwnedKey, foreign: Leaf[], all: OwnedKey[], config: JsonObject): Leaf<TomlValue>[] {
  const isSameServer = ({ by, output: { key, item } }: Want<'key'>): boolean =>
    key[0] === 'mcp_servers' &&
    valueAt(config, key) === undefined &&
    from.claims.some((old) => old.by.scope === by.scope && item !== undefined && old.claim.item === item);
  const to = all.flatMap(({ wants }) => wants).find(isSameServer)?.output;
  if (!to) return [];
  const ours = new Set(leavesOf(to.value, to.key).map(({ key }) => keyId(key)));
  return foreign
    .map(({ key, value }) => ({ key: [...to.key, ...key.slice(from.key.length)], value: value as TomlValue }))
    .filter(({ key }) => CHOICE_KEYS.has(key[2] ?? '') && !ours.has(keyId(key)));
}

/** Sorts the values on disk into ours, the edited ones among those, and other people's. */
function compare(owned: OwnedKey, config: JsonObject): Record<'claimed' | 'edited' | 'foreign', Leaf[]> {
  const leaves = leavesOf(valueAt(config, owned.key), owned.key);
  const held = [...owned.claims, ...owned.others].map(({ claim }) => claim);
  const written = groupBy([...held, ...owned.earlier], (claim) => keyId(leafKey(claim)));
  const claimed = leaves.filter(({ key }) => written.has(keyId(key)));
  const edited = claimed.filter(({ key, value }) =>
    written.get(keyId(key))?.every(({ hash }) => hash !== valueHash(value)),
  );
  return { claimed, edited, foreign: leaves.filter(({ key }) => !written.has(keyId(key))) };
}

export function leafKey({ key, part = [] }: Claim<'key'>): string[] {
  return [...key, ...part];
}

function keyConflict(owned: OwnedKey, predicate: string, canForce: boolean): KeyDecision {
  return inConflict(owned, `The key ${tomlKey(owned.key)} ${predicate}.`, canForce);
}

function foundEmpty(path: string, text: string, config: JsonObject, set: Leaf<TomlValue>[]): PreexistingMark[] {
  if (text.trim() === '') return [{ type: 'found', path }];
  const present = set.map(({ key }) => key.slice(0, -1)).filter((table) => valueAt(config, table) !== undefined);
  if (present.length === 0) return [];
  const tables = new Set(present.map(keyId));
  return emptyHeaders(text)
    .filter((key) => tables.has(keyId(key)))
    .map((key) => ({ type: 'found', path, key }));
}
