// Plans our entries of a `hooks.json`, among the person's own.
import { groupBy } from '../../base/collections.ts';
import { objectAt, parsedJson } from '../../base/json.ts';
import { runsRuntime, RUNTIME_ENTRY, runtimeEntry } from '../../codex/entries.ts';
import {
  appendHandlers,
  EMPTY_HOOKS_FILE,
  type Handler,
  handlersIn,
  handlersOf,
  parseHooksFile,
  type PlacedHandler,
  rejectionOf,
  removeHandler,
  replaceHandler,
} from '../../codex/hooks-file.ts';
import { canonicalJson } from '../../codex/json.ts';
import { valueAt } from '../../codex/toml.ts';
import type { StoredEntries } from '../../model/existing.ts';
import { CODEX_EVENTS, type CodexEvent } from '../../model/hooks.ts';
import type { OutputPath } from '../../model/layout.ts';
import { isInHome, type HookEntryOutput } from '../../model/output.ts';
import { valueHash } from './content.ts';
import type { Claim, PreexistingMark } from './lock.ts';
import { textsOfBranches, hasMergeMarkers, mergeSides, settle } from './merge-markers.ts';
import { type Behind, type Decision, EDITED, type ScopedClaim, sharedWrite, type Task, wasFound } from './task.ts';

/** One handler of ours, by event and name. It is found by its value, wherever it sits and however it is formatted. */
interface EntrySlot {
  event: string;
  handler?: Handler;
  wanted: ScopedClaim<'hookEntry'>[];
  claims: ScopedClaim<'hookEntry'>[];
  others: ScopedClaim<'hookEntry'>[];
  /** More than one after a merge. */
  placed: PlacedHandler[];
  isEdited?: boolean;
}

/** Marks a file that did not even hold `{}`. */
const NO_BYTES = ['no bytes'];

export function handlersFor({ event, group }: HookEntryOutput): Handler[] {
  return group.hooks.map((fields) => ({ event, matcher: group.matcher, fields }));
}

export function handlerHash({ event, matcher, fields }: Handler): string {
  return valueHash({ event, matcher, fields });
}

/**
 * The entries that a lock vouches for, with whatever text they have. One that stands for an item follows its source
 * instead. Where a project's lock has lost an event, an entry that starts our programs is taken for the one it had.
 */
export function storedEntries(
  path: OutputPath,
  text: string | undefined,
  own: Claim[],
  beside: Claim[],
): StoredEntries {
  const handlers = text === undefined ? [] : textsOfBranches(text).flatMap(handlersIn);
  const isFixed = (claim: Claim): claim is Claim<'hookEntry'> =>
    claim.type === 'hookEntry' && claim.path === path && claim.item === undefined;
  const names = new Map([...own, ...beside].filter(isFixed).map(({ hash, name }) => [hash, name]));
  const claimed = own.filter(isFixed).flatMap(({ event, name }) => (name === RUNTIME_ENTRY ? event : []));
  const lost = handlers.filter(
    (handler) => !isInHome(path) && !claimed.includes(handler.event) && runsRuntime(handler),
  );
  for (const handler of lost) names.set(handlerHash(handler), RUNTIME_ENTRY);
  const found = handlers.flatMap((handler): HookEntryOutput[] => {
    const { event, matcher, fields } = handler;
    const name = names.get(handlerHash(handler));
    return name === undefined ? [] : [{ type: 'hookEntry', path, event, name, group: { matcher, hooks: [fields] } }];
  });
  const hashes = new Set(own.map(({ hash }) => hash));
  const isShared = text !== undefined && textsOfBranches(text).some((side) => holdsMoreThan(hashes, side));
  return { events: [...claimed, ...lost.map(({ event }) => event)], found, isShared };
}

/** An entry that alone starts our programs on its event is an edited one of ours, which `--force` replaces. */
function holdsMoreThan(claimed: Set<string | undefined>, text: string): boolean {
  const handlers = handlersIn(text);
  const starting = groupBy(handlers.filter(runsRuntime), ({ event }) => event);
  const isEdited = (handler: Handler): boolean => runsRuntime(handler) && starting.get(handler.event)?.length === 1;
  return (
    Object.keys(objectAt(parsedJson(text))).some((key) => key !== 'hooks') ||
    handlers.some((handler) => !claimed.has(handlerHash(handler)) && !isEdited(handler))
  );
}

export function decideHookEntries(task: Task<'hookEntry'>, original: string | undefined): Decision<string> {
  const slots = slotsOf(task);
  const hashes = new Set(slots.flatMap(knownHashes));
  const start = original?.trim() ? settledHooks(task, original, hashes) : EMPTY_HOOKS_FILE;
  const file = parseHooksFile(start);
  const rejection = task.wants.length > 0 && rejectionOf(file);
  if (rejection) throw new Error(`Codex would ignore all of it, because ${rejection}`);
  place(slots, handlersOf(file));

  let text = start;
  const decision = { claims: [] as ScopedClaim[], behind: [] as Behind[] };
  const coming: Handler[] = [];
  const going: PlacedHandler[] = [];
  const edited: ScopedClaim<'hookEntry'>[] = [];
  for (const slot of slots) {
    const { handler, wanted, claims, others, placed } = slot;
    const [first] = [...wanted, ...claims];
    if (!first || (!handler && others.length > 0)) continue;
    const { item } = first.claim;
    if (slot.isEdited && !task.force) {
      edited.push(first);
      decision.claims.push(...claims);
      continue;
    }
    const [kept] = placed;
    const isTheirs = kept && claims.length + others.length === 0 && !runsRuntime(kept) && !task.isLockLost;
    if (isTheirs) continue;
    const before = text;
    if (handler && !kept) coming.push(handler);
    else if (handler && kept && handlerHash(kept) !== first.claim.hash) text = replaceHandler(text, kept, handler);
    const surplus = placed.slice(handler ? 1 : 0);
    if ((handler && !kept) || text !== before || surplus.length > 0) decision.behind.push({ by: first.by, item });
    going.push(...surplus);
    decision.claims.push(...wanted);
  }
  text = appendHandlers(text, coming);
  // One for each scope and item, however many of its events were edited.
  const conflicts = [...groupBy(edited, ({ by, claim }) => `${by.scope} ${claim.item}`).values()].map((group) => {
    const cause = `The entry for ${group.map(({ claim }) => claim.event).join(', ')} ${EDITED}.`;
    return { by: group[0].by, item: group[0].claim.item, cause, canForce: true };
  });
  for (const old of going.sort((a, b) => b.group - a.group || b.index - a.index)) {
    text = removeHandler(text, old, (key) => wasFound(task, key));
  }
  if (text === (original?.trim() ? original : EMPTY_HOOKS_FILE)) return { ...decision, conflicts };
  const found = original === undefined ? [] : emptyListsIn(task, start);
  if (original === '') found.push({ type: 'found', path: task.path, key: NO_BYTES });
  if (text === EMPTY_HOOKS_FILE && wasFound(task, NO_BYTES)) text = '';
  return { ...decision, conflicts, write: sharedWrite(task, text, EMPTY_HOOKS_FILE), found };
}

/** One side of a merge, when the two differ only in handlers of ours. */
function settledHooks({ isMerged, force }: Task<'hookEntry'>, text: string, hashes: Set<string>): string {
  if (!hasMergeMarkers(text)) return text;
  // With the locks of both sides at hand, an entry that neither knows was edited.
  const isOurs = (handler: PlacedHandler): boolean =>
    hashes.has(handlerHash(handler)) || (runsRuntime(handler) && (force || !isMerged));
  return settle(mergeSides(text), (side) => {
    const file = parseHooksFile(side);
    const theirs = handlersOf(file).filter((handler) => !isOurs(handler));
    return canonicalJson({ ...file, hooks: theirs.map(handlerHash).sort() });
  });
}

function slotsOf({ path, wants, claims, others }: Task<'hookEntry'>): EntrySlot[] {
  const slots = new Map<string, EntrySlot>();
  const slotOf = ({ event, name }: Claim<'hookEntry'>): EntrySlot => {
    const id = `${event} ${name}`;
    const slot = slots.get(id) ?? { event, wanted: [], claims: [], others: [], placed: [] };
    slots.set(id, slot);
    return slot;
  };
  for (const { by, output } of wants) {
    for (const [index, handler] of handlersFor(output).entries()) {
      const { event, item } = output;
      const name = index === 0 ? output.name : `${output.name} ${index + 1}`;
      const claim: Claim<'hookEntry'> = { type: 'hookEntry', path, event, name, hash: handlerHash(handler), item };
      slotOf(claim).handler ??= handler;
      slotOf(claim).wanted.push({ by, claim });
    }
  }
  for (const held of claims) slotOf(held.claim).claims.push(held);
  for (const held of others) slotOf(held.claim).others.push(held);
  return [...slots.values()];
}

function knownHashes({ event, wanted, claims, others }: EntrySlot): string[] {
  const all = [...wanted, ...claims, ...others].map(({ claim }) => claim);
  // A run for another scope may have migrated the home's entry, and that scope may be gone.
  const shared = all.find(
    ({ path, name }) => isInHome(path) && name === RUNTIME_ENTRY && Object.hasOwn(CODEX_EVENTS, event),
  );
  const migrated = shared ? handlersFor(runtimeEntry(shared.path, event as CodexEvent, { kind: 'home' })) : [];
  return [...all.map(({ hash }) => hash), ...migrated.map(handlerHash)];
}

/** A handler that starts our runtime and matches no hash is an edited one of ours. */
function place(slots: EntrySlot[], handlers: PlacedHandler[]): void {
  const unplaced = groupBy(handlers, handlerHash);
  // Wanted slots come first, so a handler that changed its name is kept and not removed.
  for (const slot of slots) {
    for (const hash of knownHashes(slot)) {
      slot.placed.push(...(unplaced.get(hash) ?? []));
      unplaced.delete(hash);
    }
  }
  for (const handler of [...unplaced.values()].flat().filter(runsRuntime)) {
    const open = slots
      .filter(({ event, placed }) => event === handler.event && placed.length === 0)
      .filter((one) => !one.handler || runsRuntime(one.handler));
    const slot = open.find((one) => one.handler?.fields.async === handler.fields.async) ?? open[0];
    if (slot) Object.assign(slot, { placed: [handler], isEdited: true });
  }
}

function emptyListsIn({ path, wants }: Task<'hookEntry'>, text: string): PreexistingMark[] {
  const file = parseHooksFile(text);
  return [[], ['hooks'], ...wants.map(({ output }) => ['hooks', output.event])]
    .filter((key) => ['{}', '[]'].includes(JSON.stringify(valueAt(file, key))))
    .map((key) => ({ type: 'found', path, key: key.length > 0 ? key : undefined }));
}
