// Converts the units of a run, in the order in which they depend on each other.
import { join } from 'node:path';
import { otherRepositoryAround } from '../base/checkout.ts';
import { textAt } from '../base/disk.ts';
import { isWithin, relativePath } from '../base/paths.ts';
import { type EarlierScopes, standingAlone } from '../convert/converter.ts';
import { convertScope } from '../convert/index.ts';
import type { RenderedScope, Neighbour } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import type { Scope } from '../model/layout.ts';
import type { FileOutput } from '../model/output.ts';
import { inPackage } from '../model/packages.ts';
import { nothingWanted, type Yielded, type Unit } from '../model/plan.ts';
import type { ScopeReading, RunProject } from '../model/request.ts';
import type { Target } from '../model/target.ts';
import { unitOf, withLedgers, lostClaims } from '../sync/destination.ts';
import type { DestinationDisk } from '../sync/output-disk.ts';
import { contentHash } from '../sync/plan/content.ts';
import { type Destination, ledgerOf, type Ledger } from '../sync/plan/ledger.ts';
import { type SettledUnit, scanUnit } from '../sync/scan.ts';
import { readToolConfigs } from '../sync/tool-configs.ts';
import { TARGETS } from '../targets/by-scope.ts';
import { ejectedTarget } from '../targets/ejected.ts';
import type { ProgramSite } from '../targets/runtime.ts';
import { readPrograms } from './installed.ts';
import { isEjectedNow } from './read.ts';

/** A unit, converted. */
export interface ConvertedUnit {
  unit: Unit;
  project: RunProject;
  /** Its output is to be written. The others are converted for the names that they take. */
  isAsked: boolean;
  reading: ScopeReading;
  target: Target;
  /** With the claims that its lock had lost. */
  ledger: Ledger;
  result: RenderedScope;
  /** The user items that have given up their name, to this project or to others. */
  yielded: Yielded[];
}

/** The projects that were read, outermost first, each with its units as they were first converted. */
type Drafts = Map<RunProject, ConvertedUnit[]>;

/** All that a unit's conversion depends on, besides its own setup. */
interface UnitContext {
  project: RunProject;
  drafts: Drafts;
  destination: Destination<DestinationDisk>;
  inHome: SettledUnit[];
  before: EarlierScopes;
}

/**
 * A package needs to know what the projects around it write, and they what it writes. So all are converted, outermost
 * first, and those that had to do without a later one's result are converted again.
 */
export function convertUnits(projects: RunProject[], destination: Destination<DestinationDisk>): ConvertedUnit[] {
  const read = projects.filter(({ readings }) => readings);
  const drafts: Drafts = new Map(read.map((project) => [project, []]));
  // What a package that is gone had in the home's config is free for the others.
  const gone = projects.flatMap(({ folder, isAsked, readings, request: { places, scopes } }) =>
    isAsked && !readings && scopes.includes('local') ? nothingWanted(unitOf('local', places, folder)) : [],
  );
  const convert = (project: RunProject, earlier: ConvertedUnit[]): ConvertedUnit[] => {
    const settled = earlier.flatMap(({ unit, isAsked, result: { outputs } }) =>
      isAsked && unit.scope !== 'project' ? { ...unit, outputs } : [],
    );
    const done: ConvertedUnit[] = [];
    let recovered = destination;
    // Its scopes in turn, since a later one must not take an earlier one's names.
    for (const reading of project.readings ?? []) {
      const context = { project, drafts, destination: recovered, inHome: [...gone, ...settled], before: byScope(done) };
      const converted = inPackage(project.folder, () => convertUnit(reading, context));
      recovered = withLedgers(recovered, [converted.ledger]);
      done.push(converted);
    }
    return done;
  };
  for (const project of read) drafts.set(project, convert(project, [...drafts.values()].flat()));

  const isHomeRenamed = read.length > 1 && [...drafts.values()].flat().some(({ result }) => result.yielded.length > 0);
  const all: ConvertedUnit[] = [];
  for (const [project, draft] of drafts) {
    const hasPackages = read.some((other) => other !== project && isWithin(rootOf(other), rootOf(project)));
    all.push(...(hasPackages || isHomeRenamed ? convert(project, all) : draft));
  }
  return all;
}

/** Output that its lock has lost is claimed again first, or it would be taken for the user's and given way to. */
function convertUnit(reading: ScopeReading, context: UnitContext): ConvertedUnit {
  const { project, destination, inHome } = context;
  const { setup } = reading;
  const unit = unitOf(setup.scope, project.request.places, project.folder);
  const stored = ledgerOf(destination, unit);
  const convert = converterOf(reading, context, stored);

  const found = scanUnit(destination, unit, setup, inHome);
  const lost = lostClaims(destination, stored, setup, found, (existing) => convert(existing).result.outputs);
  const ledger = { ...stored, claims: [...stored.claims, ...lost] };
  const existing = lost.length > 0 ? scanUnit(withLedgers(destination, [ledger]), unit, setup, inHome) : found;
  const isAsked = project.isAsked && project.request.scopes.includes(unit.scope);
  return { unit, project, isAsked, reading, ledger, ...convert(existing) };
}

/** Converts one unit and has its target render it, for what Codex is taken to have already. */
function converterOf(
  reading: ScopeReading,
  { project, drafts, destination: { disk }, before }: UnitContext,
  ledger: Ledger,
): (existing: Existing) => Pick<ConvertedUnit, 'target' | 'result' | 'yielded'> {
  const { setup, options, withheld } = reading;
  const { places, flags } = project.request;
  const root = places.project?.root;
  const neighbours = neighboursOf(project, setup.scope, drafts);
  const site = {
    ...neighbours,
    ...(setup.scope === 'project' && sharingOf(project, drafts)),
    places,
    isWindows: process.platform === 'win32',
    programs: readPrograms(),
    fromGitRoot: places.project?.fromGitRoot ?? '.',
    fromTop: root ? relativePath(places.project?.gitRoot ?? otherRepositoryAround(root) ?? root, root) : '.',
    renewsEntries: flags['renew-entries'],
    isEjecting: isEjectedNow(setup.scope, project.request),
    toolConfigs: () => readToolConfigs(ledger, disk),
    team: before.project,
  };
  const hiddenEdits = withheld.sources.filter(({ reason }) => reason === 'hidden').map(({ path }) => path);
  return (existing) => {
    const usual = TARGETS[setup.scope](site, existing);
    const target = site.isEjecting ? ejectedTarget(usual, site) : usual;
    const elsewhere = target.isEverywhere ? yieldedToOthers(ledger.lock?.yielded ?? [], project, drafts) : [];
    const personal = { before, person: { ...places, hiddenEdits }, yieldedElsewhere: elsewhere.map(({ id }) => id) };
    const context = { ...standingAlone(target, existing, options), ...neighbours, ...(!target.isShared && personal) };
    const result = target.render(convertScope(setup, context));
    const yielded = [
      ...elsewhere.filter(({ id }) => result.items.some((item) => item.id === id)),
      ...(root === undefined ? [] : result.yielded.map((id) => ({ id, project: root }))),
    ];
    return { target, result, yielded };
  };
}

export function byScope(conversions: ConvertedUnit[]): Partial<Record<Scope, RenderedScope>> {
  return Object.fromEntries(conversions.map(({ unit, result }) => [unit.scope, result]));
}

/** The names that user scope gives up to any project but this one. For those of this run, the lock's word is outdated. */
function yieldedToOthers(earlier: Yielded[], own: RunProject, drafts: Drafts): Yielded[] {
  const inRun = [...drafts.keys()].map(rootOf);
  const toOthers = [...drafts].flatMap(([other, units]) =>
    other === own ? [] : (byScope(units).user?.yielded ?? []).map((id) => ({ id, project: rootOf(other) })),
  );
  return [...earlier.filter(({ project }) => !inRun.includes(project)), ...toOthers];
}

/** The root, and then the packages that every clone has. */
function committedProjects(drafts: Drafts): RunProject[] {
  const [top, ...others] = drafts.keys();
  if (!top) return [];
  const packages = top.readings?.find(({ setup }) => setup.scope === 'project')?.packages ?? [];
  return [top, ...others.filter((other) => packages.includes(relativePath(rootOf(top), rootOf(other))))];
}

/** The home knows no packages, and nothing personal shapes a project. */
function neighboursOf(own: RunProject, seenFrom: Scope, drafts: Drafts): Record<'outer' | 'packages', Neighbour[]> {
  const committed = committedProjects(drafts);
  const seen = { user: [], project: committed, local: [...drafts.keys()] }[seenFrom].filter((other) => other !== own);
  const scopes: Neighbour['scope'][] = seenFrom === 'local' ? ['project', 'local'] : ['project'];
  const neighboursIn = (other: RunProject): Neighbour[] =>
    scopes.map((scope) => ({
      folder: relativePath(rootOf(own), rootOf(other)),
      scope,
      isCommitted: committed.includes(other),
      converted: byScope(drafts.get(other) ?? [])[scope],
    }));
  return {
    outer: seen.filter((other) => isWithin(rootOf(own), rootOf(other))).flatMap(neighboursIn),
    packages: seen.filter((other) => isWithin(rootOf(other), rootOf(own))).flatMap(neighboursIn),
  };
}

/** The programs lie at the root for all projects that every clone has. */
function sharingOf(own: RunProject, drafts: Drafts): Pick<ProgramSite, 'root' | 'sharers'> {
  const [top, ...packages] = committedProjects(drafts);
  if (own === top) return { sharers: packages.flatMap((one) => byScope(drafts.get(one) ?? []).project ?? []) };
  if (!top || !packages.includes(own)) return {};
  const isWritten = top.isAsked && top.request.scopes.includes('project');
  const holds = ({ path, content }: FileOutput): boolean =>
    isWritten || contentHash(textAt(join(rootOf(top), path)) ?? '') === contentHash(content);
  return { root: { folder: relativePath(rootOf(own), rootOf(top)), holds } };
}

function rootOf({ request }: RunProject): string {
  return request.places.project?.root ?? '';
}
