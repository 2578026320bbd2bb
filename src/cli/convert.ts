// Converts the units of a run, in the order in which they depend on each other.
import { join } from 'node:path';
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

/** The other projects of a monorepo, as one of them sees them. */
interface OtherProjects {
  /** Outermost first. */
  outer: Neighbour[];
  packages: Neighbour[];
  /** By each one's root, the ids of the user items that give up their name to it. */
  yielded: Map<string, string[]>;
  /** With whom its committed output shares the programs. */
  sharing: Pick<ProgramSite, 'root' | 'sharers'>;
}

/** All that one project's conversion depends on, besides its own setup. */
interface ProjectContext {
  project: RunProject;
  around: OtherProjects;
  destination: Destination<DestinationDisk>;
  inHome: SettledUnit[];
}

type Drafts = Map<RunProject, ConvertedUnit[]>;

/**
 * A package needs to know what the projects around it write, and they what it writes. So all are converted, outermost
 * first, and those that had to do without a later one's result are converted again.
 */
export function convertUnits(projects: RunProject[], destination: Destination<DestinationDisk>): ConvertedUnit[] {
  const read = projects.filter(({ readings }) => readings);
  // What a package that is gone had in the home's config is free for the others.
  const gone = projects.flatMap(({ folder, isAsked, readings, request: { places, scopes } }) =>
    isAsked && !readings && scopes.includes('local') ? nothingWanted(unitOf('local', places, folder)) : [],
  );
  const drafts: Drafts = new Map();
  const convert = (project: RunProject, earlier: ConvertedUnit[]): ConvertedUnit[] => {
    const inHome = earlier.flatMap(({ unit, isAsked, result: { outputs } }) =>
      isAsked && unit.scope !== 'project' ? { ...unit, outputs } : [],
    );
    return convertProject({
      project,
      around: projectsAround(project, read, drafts),
      destination,
      inHome: [...gone, ...inHome],
    });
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

/** Its scopes in turn, since a later one must not take an earlier one's names. */
function convertProject(inProject: ProjectContext): ConvertedUnit[] {
  const { folder, readings = [] } = inProject.project;
  const done: ConvertedUnit[] = [];
  for (const reading of readings) {
    const destination = withLedgers(
      inProject.destination,
      done.map(({ ledger }) => ledger),
    );
    done.push(inPackage(folder, () => convertUnit(reading, { ...inProject, destination }, byScope(done))));
  }
  return done;
}

/** Output that its lock has lost is claimed again first, or it would be taken for the user's and given way to. */
function convertUnit(reading: ScopeReading, inProject: ProjectContext, before: EarlierScopes): ConvertedUnit {
  const { project, destination, inHome } = inProject;
  const { setup } = reading;
  const unit = unitOf(setup.scope, project.request.places, project.folder);
  const stored = ledgerOf(destination, unit);
  const convert = converterOf(reading, inProject, before, stored);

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
  { project: { request }, around, destination: { disk } }: ProjectContext,
  before: EarlierScopes,
  ledger: Ledger,
): (existing: Existing) => Pick<ConvertedUnit, 'target' | 'result' | 'yielded'> {
  const { setup, options, withheld } = reading;
  const { places, flags } = request;
  const root = places.project?.root;
  // The home knows no packages, and nothing personal shapes a project.
  const isSeen = (other: Neighbour): boolean =>
    setup.scope === 'local' || (setup.scope === 'project' && other.scope === 'project' && other.isCommitted);
  const neighbours = { outer: around.outer.filter(isSeen), packages: around.packages.filter(isSeen) };
  const site = {
    ...neighbours,
    ...(setup.scope === 'project' && around.sharing),
    places,
    programs: readPrograms(),
    fromGitRoot: places.project?.fromGitRoot ?? '.',
    renewsEntries: flags['renew-entries'],
    toolConfigs: () => readToolConfigs(ledger, disk),
    team: before.project,
  };
  const hiddenEdits = withheld.sources.filter(({ reason }) => reason === 'hidden').map(({ path }) => path);
  return (existing) => {
    const usual = TARGETS[setup.scope](site, existing);
    const target = isEjectedNow(setup.scope, request) ? ejectedTarget(usual, site) : usual;
    const elsewhere = target.isEverywhere ? yieldedToOthers(ledger.lock?.yielded ?? [], root, around) : [];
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
function yieldedToOthers(earlier: Yielded[], root: string | undefined, { yielded }: OtherProjects): Yielded[] {
  return [
    ...earlier.filter(({ project }) => project !== root && !yielded.has(project)),
    ...[...yielded].flatMap(([project, ids]) => ids.map((id) => ({ id, project }))),
  ];
}

/** The other projects of a run, as one of them sees them. The outermost comes first in `all`. */
function projectsAround(own: RunProject, all: RunProject[], drafts: Drafts): OtherProjects {
  const draftOf = (project: RunProject, scope: Scope): RenderedScope | undefined =>
    byScope(drafts.get(project) ?? [])[scope];
  const others = all.filter((other) => other !== own);
  const committed = ['.', ...(all[0]?.readings?.find(({ setup }) => setup.scope === 'project')?.packages ?? [])];
  const isCommitted = (project: RunProject): boolean =>
    committed.includes(relativePath(rootOf(all[0]), rootOf(project)));
  const neighbours = (some: RunProject[]): Neighbour[] =>
    some.flatMap((other) =>
      (['project', 'local'] as const).map((scope) => ({
        folder: relativePath(rootOf(own), rootOf(other)),
        scope,
        isCommitted: isCommitted(other),
        converted: draftOf(other, scope),
      })),
    );
  return {
    outer: neighbours(others.filter((other) => isWithin(rootOf(own), rootOf(other)))),
    packages: neighbours(others.filter((other) => isWithin(rootOf(other), rootOf(own)))),
    yielded: new Map(others.map((other) => [rootOf(other), draftOf(other, 'user')?.yielded ?? []])),
    sharing: sharingOf(own, all.filter(isCommitted), drafts),
  };
}

/** The programs lie at the root for all projects that every clone has. That root comes first. */
function sharingOf(own: RunProject, [top, ...packages]: RunProject[], drafts: Drafts): OtherProjects['sharing'] {
  if (own === top) return { sharers: packages.flatMap((one) => byScope(drafts.get(one) ?? []).project ?? []) };
  if (!top || !packages.includes(own)) return {};
  const isWritten = top.isAsked && top.request.scopes.includes('project');
  const holds = ({ path, content }: FileOutput): boolean =>
    isWritten || contentHash(textAt(join(rootOf(top), path)) ?? '') === contentHash(content);
  return { root: { folder: relativePath(rootOf(own), rootOf(top)), holds } };
}

function rootOf(project: RunProject | undefined): string {
  return project?.request.places.project?.root ?? '';
}
