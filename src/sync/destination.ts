// Reads the Codex side of a run, once: the ledgers of its units, and of those that share output with them.
import { UserError } from '../base/errors.ts';
import { recentVersions, sidesOfMerge, textInCommit, versionsOf } from '../base/git.ts';
import { isGenerated } from '../codex/skills.ts';
import { valueAt } from '../codex/toml.ts';
import type { Existing } from '../model/existing.ts';
import {
  SCOPES,
  CODEX_HOME,
  layoutOf,
  LOCAL_OUTPUTS,
  localLayout,
  type OutputPath,
  type Scope,
} from '../model/layout.ts';
import { isInHome, type Output } from '../model/output.ts';
import { fromOutside, inPackage } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import { nothingWanted, type Unit } from '../model/plan.ts';
import { sourceItemsOf, type ScopeSetup } from '../model/setup.ts';
import { readEjected } from './ejected.ts';
import { DestinationDisk } from './output-disk.ts';
import { valueHash } from './plan/content.ts';
import { decisionsOf } from './plan/decide.ts';
import { isReport } from './plan/files.ts';
import { leafKey } from './plan/keys.ts';
import { type Destination, type History, type Ledger, mayClaim, readLedger, unitKey } from './plan/ledger.ts';
import { type Claim, parseLock } from './plan/lock.ts';

/** How far back git is asked for what earlier locks said. */
const VERSIONS_READ = 8;

export function scopesIn({ project }: Places): Scope[] {
  return project ? [...SCOPES] : ['user'];
}

/** The home's setup belongs to the project that the command line names. */
export function unitOf(scope: Scope, places: Places, folder: string = '.'): Unit {
  return { folder: scope === 'user' ? '.' : folder, scope, places, layout: layoutOf(scope, places.project?.root) };
}

/**
 * Open it inside `withRunLock`, and write through it once. `places` are those of the run.
 * `sharesHome`: the local output of all other projects counts too.
 */
export function openDestination(
  places: Places,
  units: Unit[],
  sharesHome: boolean = false,
): Destination<DestinationDisk> {
  const ledgers = new Map<string, Ledger>();
  const home = unitOf('user', places);
  // No lock lies among the skills, so reading one never asks this.
  const isOurLink = (path: OutputPath): boolean =>
    home.layout.skillRoots.some((root) => path.startsWith(`${root}/`)) &&
    (ledgers.get(unitKey(home))?.claims ?? []).some(
      (claim) => claim.type === 'file' && claim.link && claim.path === path,
    );
  const disk = new DestinationDisk([places, ...units.map((unit) => unit.places)], isOurLink);
  const read = (unit: Unit): Ledger =>
    inPackage(unit.folder, () => (unit.layout.isShared ? withHistory : withEjectedClaims)(readLedger(unit, disk)));

  for (const unit of units) if (!ledgers.has(unitKey(unit))) ledgers.set(unitKey(unit), read(unit));
  for (const name of sharesHome ? disk.namesIn(LOCAL_OUTPUTS) : []) {
    const unit: Unit = { ...home, scope: 'local', layout: localLayout(`${LOCAL_OUTPUTS}/${name}`) };
    if (!ledgers.has(unitKey(unit))) ledgers.set(unitKey(unit), homePartOf(read(unit)));
  }
  return { disk, ledgers };
}

export function withLedgers(
  destination: Destination<DestinationDisk>,
  ledgers: Ledger[],
): Destination<DestinationDisk> {
  const replaced = ledgers.map((ledger) => [unitKey(ledger), ledger] as const);
  return { ...destination, ledgers: new Map([...destination.ledgers, ...replaced]) };
}

export function refuseOneFolderForBoth(
  { disk }: Destination<DestinationDisk>,
  units: Unit[],
  isTrusting: boolean,
): void {
  const isPersonal = isTrusting || units.some(({ scope }) => scope !== 'project');
  const holdsHome = ({ folder, places }: Unit): boolean =>
    places.project !== undefined && disk.real(CODEX_HOME) === disk.real(fromOutside(folder, '.codex'));
  if (!isPersonal || !units.some(holdsHome)) return;
  throw new UserError(
    "Your Codex folder is this project's .codex, so personal output would be committed with it.",
    'Use --scope project without --trust, or set CODEX_HOME to another folder.',
  );
}

/** What it says of the home, for a unit to which its paths in a project mean nothing. */
function homePartOf({ lock, claims, ...ledger }: Ledger): Ledger {
  const inHome = ({ path }: { path: OutputPath }): boolean => isInHome(path);
  return { ...ledger, lock: lock && { ...lock, found: lock.found.filter(inHome) }, claims: claims.filter(inHome) };
}

/** An ejected scope still needs the entries and programs that it shares with others in the home. */
function withEjectedClaims(ledger: Ledger): Ledger {
  const shared = readEjected(ledger.layout, ledger.places)?.shared;
  return shared === undefined ? ledger : { ...ledger, claims: claimsIn([shared]) };
}

/** While a merge or a rebase is under way, what either side wrote is ours, however the lock was resolved. */
function withHistory(ledger: Ledger): Ledger {
  const { root, gitRoot } = ledger.places.project ?? {};
  if (root === undefined || gitRoot === undefined || !ledger.lock) return ledger;
  const sides = sidesOfMerge(gitRoot);
  const ofSides = claimsIn(sides.map((revision) => textInCommit(root, revision, ledger.layout.lock) ?? ''));
  return {
    ...ledger,
    claims: [...ledger.claims, ...ofSides.filter((claim) => mayClaim(ledger, claim))],
    isMerged: ledger.isMerged || sides.length > 0,
    history: historyOf(ledger, root, sides),
  };
}

/** Git is asked about the lock once, and only when some file needs it. */
function historyOf({ layout }: Unit, root: string, sides: string[]): History {
  let revisions: string[] | undefined;
  let claims: Claim[] | undefined;
  const versionsAt: History['versionsOf'] = (path) =>
    versionsOf(root, path, (revisions ??= [...sides, ...recentVersions(root, layout.lock, VERSIONS_READ)]));
  return {
    versionsOf: versionsAt,
    claimsAt: (path) => (claims ??= claimsIn(versionsAt(layout.lock).texts)).filter((claim) => claim.path === path),
  };
}

function claimsIn(locks: string[]): Claim[] {
  return locks.flatMap((text) => parseLock(text)?.claims ?? []);
}

/**
 * The claims to output of ours that its lock has lost track of, after a merge or a deletion. `render` gives the unit's
 * outputs for what Codex is taken to have.
 */
export function lostClaims(
  destination: Destination,
  ledger: Ledger,
  setup: ScopeSetup,
  existing: Existing,
  render: (existing: Existing) => Output[],
): Claim[] {
  const keys = keysOfOtherSide(ledger, setup, existing);
  const isAllLost = hasLostItsLock(destination, ledger);
  if (!isAllLost && ![...existing.skills, ...existing.agents].some(isGenerated)) return keys;
  // What equals the output of a first run is ours. Where a merge kept one side of the lock, or all of `.codex/` was
  // deleted, that holds for files alone.
  const clean = render({ ...existing, config: {}, skills: [], takenSkillFolders: [], agents: [] });
  const outputs = clean.filter(({ type }) => isAllLost || type === 'file');
  const decided = decisionsOf(destination, [{ ...nothingWanted(ledger), outputs }], { force: false, isLockLost: true });
  const known = new Set(ledger.claims.map(({ path }) => path));
  const recognised = decided.flatMap(({ decision }) => decision.claims.map(({ claim }) => claim));
  return [...keys, ...recognised.filter(({ path }) => !known.has(path))];
}

function hasLostItsLock({ disk }: Destination, { folder, layout, lock }: Ledger): boolean {
  if (lock) return false;
  const report = disk.read(fromOutside(folder, layout.report));
  return (report.kind === 'file' && isReport(report)) || disk.read(fromOutside(folder, layout.table)).kind === 'file';
}

/**
 * After a merge that kept one side of the lock and was committed: the keys that the other side wrote, for items that
 * this lock has never heard of, where they still have the value that was written.
 */
function keysOfOtherSide(ledger: Ledger, setup: ScopeSetup, { config }: Existing): Claim[] {
  const { lock, layout, history } = ledger;
  if (!history || Object.keys(config).length === 0) return [];
  const known = new Set(lock?.items.map(({ id }) => id));
  if (known.size === 0 || sourceItemsOf(setup).every(({ id }) => known.has(id))) return [];
  return history.claimsAt(layout.config).filter((claim) => {
    if (claim.type !== 'key' || known.has(claim.item ?? '') || !mayClaim(ledger, claim)) return false;
    const value = valueAt(config, leafKey(claim));
    return value !== undefined && valueHash(value) === claim.hash;
  });
}
