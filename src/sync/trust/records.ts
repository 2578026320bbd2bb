// Plans the records of trust in the user's `config.toml`, and says what Codex will trust after the run.
import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { bareRepositoryAround } from '../../base/checkout.ts';
import { applying, groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { IS_WINDOWS, realPathOf, textAt } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { RUNTIME_ENTRY } from '../../codex/entries.ts';
import { type Handler, handlersIn } from '../../codex/hooks-file.ts';
import { editToml } from '../../codex/toml-edit.ts';
import { keyId, type Leaf, leavesOf, parseConfig, valueAt } from '../../codex/toml.ts';
import { hookStateKey, projectTrustKey, trustHash, whatRuns } from '../../codex/trust.ts';
import { layoutOf } from '../../model/layout.ts';
import { isNeededEntry, needsProjectTrust, type Output, type TomlValue } from '../../model/output.ts';
import { fromOutside } from '../../model/packages.ts';
import type { Change, Trust, Wanted } from '../../model/plan.ts';
import { contentHash } from '../plan/content.ts';
import { NOT_TEXT, obstacleOf, PRIVATE_MODE } from '../plan/decide.ts';
import { handlerHash, handlersFor, storedEntries } from '../plan/hook-entries.ts';
import { obstaclesTo, tooOldCodex } from './obstacles.ts';
import { reviewProject, type TrustRun } from './review.ts';

const HOME = layoutOf('user');
const PROJECT = layoutOf('project');

/** A `hooks.json` that Codex loads, before and after this run. */
interface HooksFile {
  /** The units whose entries it holds. */
  served: Wanted[];
  /** Codex keys trust by the path as it was spelled, so each spelling needs its own record. */
  spellings: string[];
  before?: string;
  after?: string;
  /** Trust in the entries that this run removes goes with them. */
  forgetsRemoved?: boolean;
  /** By the hash of each entry of ours that this run may give another text, the handlers that inherit its trust. */
  successors?: Map<string, Handler[]>;
  /** Why its entries must not be trusted from here. */
  objection?: string;
}

/** The user's config as the run's other changes leave it, and the edits and findings so far. */
interface Granting {
  config: JsonObject;
  set: Map<string, Leaf<TomlValue>>;
  remove: string[][];
  isAsked: boolean;
  carriesTrust?: boolean;
  trust: Trust;
}

interface PlannedTrust {
  trust: Trust;
  /** The units whose entries this run trusts. */
  granted: Wanted[];
  /** Those of the run, with what trust changes in the user's config. */
  changes: Change[];
}

export function withTrust(run: TrustRun, isAsked: boolean): PlannedTrust {
  const onDisk = run.disk.read(HOME.config);
  let cause: string;
  try {
    if (onDisk.kind === 'absent' || (onDisk.kind === 'file' && isUtf8(onDisk.bytes)))
      return planTrust(run, run.disk.textAfter(HOME.config, run.changes) ?? '', isAsked);
    cause = onDisk.kind === 'file' ? NOT_TEXT : obstacleOf(onDisk);
  } catch (error) {
    cause = `It cannot be edited: ${messageOf(error)}.`;
  }
  const planned = planTrust(run, '', false);
  if (!isAsked) return planned;
  planned.trust.obstacles.unshift(...tooOldCodex());
  if (run.changes.some(({ path, action }) => path === HOME.config && action === 'conflict')) return planned;
  const conflict = { cause, canForce: false };
  const blocked: Change = { path: HOME.config, scope: 'user', action: 'conflict', items: [], conflict };
  return { ...planned, changes: [...run.changes, blocked] };
}

export function nothingToTrust(): Trust {
  return {
    project: 'needless',
    untrustedHooks: [],
    granted: { project: false, hooks: [] },
    withheld: [],
    obstacles: [],
  };
}

/** Throws when `config` cannot be edited. */
function planTrust(run: TrustRun, config: string, isAsked: boolean): PlannedTrust {
  const trust = nothingToTrust();
  const granting: Granting = {
    config: parseConfig(config),
    set: new Map(),
    remove: [],
    isAsked,
    carriesTrust: run.carriesTrust,
    trust,
  };
  if (isAsked) trust.obstacles.push(...tooOldCodex());
  // Outermost first, since its trust may cover the others.
  for (const units of groupBy(run.units, ({ folder }) => folder).values()) {
    trustProject(run, units, granting);
    trust.obstacles.push(...obstaclesTo(units, units[0].places));
  }
  const granted: Wanted[] = [];
  for (const file of [homeHooks(run), ...run.units.flatMap((unit) => projectHooks(run, unit) ?? [])]) {
    followHandlers(file, granting);
    // Units that share an entry are each granted it, so all are judged before any is recorded.
    const records = file.served.map((unit) => hookRecords(unit, file, granting));
    granted.push(...file.served.filter((_, index) => records[index]?.length));
    record(granting, records.flat());
  }
  trust.granted.hooks = unique(granted.map(({ scope }) => scope));
  trust.untrustedHooks = unique(trust.untrustedHooks);
  trust.withheld = unique(trust.withheld);
  trust.obstacles = uniqueBy(trust.obstacles, ({ cause }) => cause);

  const { set, remove } = granting;
  const after = set.size + remove.length > 0 ? editToml(config, { remove, set: [...set.values()] }) : config;
  return { trust, granted, changes: after === config ? run.changes : withConfig(run, after) };
}

function record({ set }: Granting, leaves: Leaf<TomlValue>[]): void {
  for (const leaf of leaves) set.set(keyId(leaf.key), leaf);
}

function recordedAt({ set, config }: Granting, key: string[]): Json | undefined {
  return set.get(keyId(key))?.value ?? valueAt(config, key);
}

function withConfig({ changes, disk }: TrustRun, after: string): Change[] {
  const path = HOME.config;
  const earlier = changes.find((change) => change.path === path && change.action !== 'conflict');
  const rest = changes.filter((change) => change !== earlier);
  const common = { path, scope: earlier?.scope ?? 'user', items: earlier?.items ?? [] };
  const onDisk = disk.read(path);
  if (onDisk.kind !== 'file') return [...rest, { ...common, action: 'create', after, mode: PRIVATE_MODE }];
  const [before, mode] = [onDisk.bytes, earlier?.mode ?? onDisk.mode];
  // One that we created is private; an empty one with another mode was there before.
  if (after === '' && mode === PRIVATE_MODE) return [...rest, { ...common, action: 'delete', before }];
  return [...rest, { ...common, action: 'update', before, after, mode }];
}

/** `units` are those of one folder. The run counts as untrusted if any of its projects is. */
function trustProject(run: TrustRun, units: Wanted[], granting: Granting): void {
  const { isAsked, trust } = granting;
  const own = units.filter(({ scope }) => scope !== 'user');
  const [first] = own;
  const project = first?.places.project;
  // With no setup at all, this is the wrong folder.
  if (!project || units.every(({ outputs }) => outputs.length === 0)) return;
  const { root, gitRoot = root, mainCheckout } = project;
  const strongestFirst = [root, gitRoot, mainCheckout ? join(mainCheckout, relativePath(root, gitRoot)) : gitRoot];
  let level = strongestFirst.map((folder) => recordedAt(granting, projectTrustKey(folder))).find(Boolean);
  if (isAsked && level === undefined) {
    const { trusted, risks } = reviewProject(run, first.folder, project);
    trust.withheld.push(...risks);
    if (risks.length === 0) {
      level = 'trusted';
      record(granting, [{ key: projectTrustKey(trusted), value: level }]);
      trust.granted.project = true;
      trust.granted.folder ??= trusted;
    }
  } else if (isAsked && level !== 'trusted') {
    trust.withheld.push('Your config.toml marks this project as untrusted, and cc2codex does not overrule that.');
  }
  // Skills load in any project, and `AGENTS.md` in any that is not marked untrusted.
  const isSkipped = (output: Output): boolean =>
    needsProjectTrust(output) || (level !== undefined && output.type === 'block');
  if (level === 'trusted') trust.project = trust.project === 'untrusted' ? 'untrusted' : 'trusted';
  else if (own.some(({ outputs }) => outputs.some(isSkipped))) trust.project = 'untrusted';
}

function homeHooks({ places, disk, changes, ledgers, units }: TrustRun): HooksFile {
  const homes = unique([places.codexHomeAsSpelled, realPathOf(places.codexHome)]);
  const [before, after] = [textAt(disk.absolute(HOME.hooks)), disk.textAfter(HOME.hooks, changes)];
  const served = units.filter(({ scope }) => scope !== 'project');
  const entries = served.flatMap(({ outputs }) => outputs.filter((output) => output.type === 'hookEntry'));
  // Only what a lock of this person's vouches for: trust in an entry that they edited is not trust in ours.
  const claims = before === after ? [] : [...ledgers.values()].flatMap((ledger) => ledger.claims);
  const successors = new Map(
    storedEntries(HOME.hooks, before, claims, []).found.flatMap((old) => {
      const named = entries.filter(({ name }) => name === old.name);
      const next = named.filter(({ event }) => event === old.event);
      // The ask relay's may move to other events. The runtime's on another event would run other hooks.
      const heirs = next.length > 0 || old.name === RUNTIME_ENTRY ? next : named;
      return handlersFor(old).map((handler) => [handlerHash(handler), heirs.flatMap(handlersFor)]);
    }),
  );
  const spellings = homes.map((folder) => join(folder, 'hooks.json'));
  return { served, spellings, before, after, successors, forgetsRemoved: true };
}

function projectHooks(run: TrustRun, unit: Wanted): HooksFile | undefined {
  const { project } = unit.places;
  if (!project || unit.scope !== 'project') return undefined;
  if (project.gitRoot !== undefined && bareRepositoryAround(project.gitRoot) !== undefined) return undefined;
  if (project.mainCheckout !== undefined) return mainCheckoutHooks(run, project.mainCheckout, unit);
  const alias = run.projectAlias === undefined ? project.root : join(run.projectAlias, unit.folder);
  const path = fromOutside(unit.folder, PROJECT.hooks);
  return {
    served: [unit],
    spellings: unique([project.root, alias]).map((folder) => join(folder, PROJECT.hooks)),
    before: textAt(run.disk.absolute(path)),
    after: run.disk.textAfter(path, run.changes),
    // Another branch may still have an entry that this one drops, so only `undo` takes trust away.
    forgetsRemoved: unit.outputs.length === 0,
  };
}

/** A linked worktree runs the main checkout's entries and runtime, so those must be what this run generates. */
function mainCheckoutHooks(run: TrustRun, mainCheckout: string, unit: Wanted): HooksFile {
  const path = join(mainCheckout, PROJECT.hooks);
  const text = textAt(path);
  const rootOf = ({ folder }: { folder: string }): string => run.disk.absolute(folder);
  // A package's runtime may be that of a project around it.
  const around = [...run.units, ...run.unasked].filter((other) => isWithin(rootOf(unit), rootOf(other)));
  const isSame = around.every((other) => {
    const runtime = other.outputs.find((output) => output.path === PROJECT.runtime);
    const inMain = join(mainCheckout, relativePath(rootOf(unit), rootOf(other)), PROJECT.runtime);
    return runtime?.type !== 'file' || contentHash(runtime.content) === contentHash(textAt(inMain) ?? '');
  });
  const objection = `Codex takes a worktree's hooks from the main checkout, so run this in ${mainCheckout} too.`;
  return { served: [unit], spellings: [path], before: text, after: text, objection: isSame ? undefined : objection };
}

/** On Windows Codex runs, and trusts, `commandWindows`. */
function trustHashHere(handler: Handler): string {
  return trustHash(handler, IS_WINDOWS);
}

function areAllNew(states: { handler: Handler }[], { before }: HooksFile): boolean {
  const earlier = handlersIn(before).map(handlerHash);
  return states.every(({ handler }) => !earlier.includes(handlerHash(handler)));
}

/** The records by which this run trusts entries of the unit anew. It notes what Codex will still skip. */
function hookRecords({ scope, outputs }: Wanted, file: HooksFile, granting: Granting): Leaf<TomlValue>[] {
  const { isAsked, trust } = granting;
  const entries = outputs.filter((output) => output.type === 'hookEntry');
  const generated = entries.flatMap(handlersFor);
  if (generated.length === 0) return [];
  const onDisk = new Map(handlersIn(file.after).map((handler) => [handlerHash(handler), handler]));
  const placed = generated.flatMap((handler) => onDisk.get(handlerHash(handler)) ?? []);
  const states = placed.flatMap((handler) =>
    file.spellings.map((path) => ({ path, handler, key: hookStateKey(path, handler), hash: trustHashHere(handler) })),
  );
  const missing = states.filter(({ key, hash }) => recordedAt(granting, [...key, 'trusted_hash']) !== hash);
  const isCarried = granting.carriesTrust && missing.length < states.length && areAllNew(missing, file);
  const granted = (isAsked || isCarried) && file.objection === undefined ? missing : [];

  const kept = entries.flatMap((entry) => (entry.isKept ? handlersFor(entry).map(handlerHash) : []));
  const unproven = granted.map(({ handler }) => handler).filter((handler) => kept.includes(handlerHash(handler)));
  const lines = unproven.map((handler) => `${handler.event}: ${whatRuns(handler, IS_WINDOWS)}`);
  if (lines.length > 0) trust.granted.keptEntries = unique([...(trust.granted.keptEntries ?? []), ...lines]);

  const isUnlisted = placed.length < generated.length;
  const skipped = granted.length === 0 ? missing.filter(({ path }) => path === file.spellings[0]) : [];
  const isSkipped = isUnlisted || skipped.length > 0;
  const needed = entries.filter(isNeededEntry).flatMap(handlersFor).map(handlerHash);
  const isMissed = isUnlisted || skipped.some(({ handler }) => needed.includes(handlerHash(handler)));
  const off = states.filter(({ key }) => recordedAt(granting, [...key, 'enabled']) === false);
  const isNeeded = needed.length > 0;
  if (isSkipped && !(isNeeded && isMissed)) trust.isStandbyUntrusted = true;
  if (isNeeded && (isMissed || off.length > 0)) trust.untrustedHooks.push(scope);
  if (isAsked && isSkipped && file.objection !== undefined) trust.withheld.push(file.objection);
  if (isNeeded && off.length > 0) {
    const events = unique(off.map(({ handler }) => handler.event)).join(', ');
    const cause = `Your config.toml switches off the ${scope} scope's hook entry for ${events}, and cc2codex does not overrule that.`;
    trust.obstacles.push({
      code: 'hook-disabled',
      scopes: [scope],
      cause,
      fix: 'Switch it on with `/hooks` in Codex.',
    });
  }
  return granted.map(({ key, hash }) => ({ key: [...key, 'trusted_hash'], value: hash }));
}

/** Trust goes with its handler: away with a removed one, up with one that moves, and on to a migrated one's successor. */
function followHandlers(file: HooksFile, granting: Granting): void {
  if (file.before === file.after) return;
  const { config, remove } = granting;
  const after = handlersIn(file.after);
  for (const old of handlersIn(file.before)) {
    const hashes = [old, ...(file.successors?.get(handlerHash(old)) ?? [])].map(trustHashHere);
    const alike = after.filter((one) => hashes.includes(trustHashHere(one)));
    const inGroup = alike.filter((one) => one.event === old.event && one.group === old.group);
    const inPlace = inGroup.find(({ index }) => index === old.index);
    const heirs = applying(inPlace ?? inGroup[0], ...alike.filter(({ event }) => event !== old.event));
    if (heirs.length === 0 && !file.forgetsRemoved) continue;
    for (const path of file.spellings) {
      const key = hookStateKey(path, old);
      if (valueAt(config, [...key, 'trusted_hash']) !== trustHashHere(old)) continue;
      if (!inPlace) remove.push(key);
      for (const heir of heirs) {
        if (!inPlace) record(granting, leavesOf(valueAt(config, key) as TomlValue, hookStateKey(path, heir)));
        if (trustHashHere(heir) !== trustHashHere(old))
          record(granting, [{ key: [...hookStateKey(path, heir), 'trusted_hash'], value: trustHashHere(heir) }]);
      }
    }
  }
}
