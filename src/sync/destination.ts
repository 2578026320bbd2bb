// Reads the Codex side of a run, once: the ledgers of its units, and of those that share output with them.
import { UserError } from '../base/errors.ts';
import { recentVersions, sidesOfMerge, textInCommit, versionsOf } from '../base/git.ts';
import { CODEX_HOME, layoutOf, LOCAL_OUTPUTS, localLayout, type OutputPath, type Scope } from '../model/layout.ts';
import { fromOutside, inPackage } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import type { Unit } from '../model/plan.ts';
import { readEjected } from './ejected.ts';
import { DestinationDisk } from './output-disk.ts';
import {
  type Destination,
  homePartOf,
  type Ledger,
  mayClaim,
  readLedger,
  unitKey,
  type VersionsInGit,
} from './plan/ledger.ts';
import { type Claim, parseLock } from './plan/lock.ts';

/** How far back git is asked for what earlier locks said. */
export const VERSIONS_READ = 8;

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
    inPackage(unit.folder, () => withEjectedClaims(withBothSides(readLedger(unit, disk))));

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

/** An ejected scope still needs the entries and programs that it shares with others in the home. */
function withEjectedClaims(ledger: Ledger): Ledger {
  const shared = ledger.layout.isShared ? undefined : readEjected(ledger.layout, ledger.places)?.shared;
  return shared === undefined ? ledger : { ...ledger, claims: parseLock(shared)?.claims ?? [] };
}

/** While a merge or a rebase is under way, what either side wrote is ours, however the lock was resolved. */
function withBothSides(ledger: Ledger): Ledger {
  const { project } = ledger.places;
  if (project?.gitRoot === undefined || !ledger.lock || !ledger.layout.isShared) return ledger;
  const sides = sidesOfMerge(project.gitRoot);
  return {
    ...ledger,
    claims: [...ledger.claims, ...claimsInCommits(sides, ledger, project.root)],
    isMerged: ledger.isMerged || sides.length > 0,
    versionsInGit: versionReader(ledger, project.root, sides),
  };
}

/** Git is asked about the lock once, and only when some file needs it. */
function versionReader({ layout }: Unit, root: string, sides: string[]): (path: OutputPath) => VersionsInGit {
  let revisions: string[] | undefined;
  let claims: Claim[] | undefined;
  return (path) => {
    revisions ??= [...sides, ...recentVersions(root, layout.lock, VERSIONS_READ)];
    claims ??= versionsOf(root, layout.lock, revisions).texts.flatMap((text) => parseLock(text)?.claims ?? []);
    return { ...versionsOf(root, path, revisions), claims: claims.filter((claim) => claim.path === path) };
  };
}

export function claimsInCommits(revisions: string[], unit: Unit, root: string): Claim[] {
  return revisions
    .flatMap((revision) => parseLock(textInCommit(root, revision, unit.layout.lock) ?? '')?.claims ?? [])
    .filter((claim) => mayClaim(unit, claim));
}
