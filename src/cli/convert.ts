// Converts the scopes of one project, and completes each with the files that describe it.
import { isWithin } from '../base/paths.ts';
import { type EarlierScopes, contextAlone } from '../convert/converter.ts';
import { grantHints } from '../convert/grants/hints.ts';
import { convertScope } from '../convert/index.ts';
import { yieldedToOthers, type OtherProjects, neighboursOf } from '../convert/layouts/neighbours.ts';
import type { Neighbour, RenderedScope } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import { fromOutside, wayBetween } from '../model/packages.ts';
import type { Hint, Wanted, Yielded } from '../model/plan.ts';
import type { RunRequest, ScopeReading, RunProject } from '../model/request.ts';
import type { Scope } from '../model/scope.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { Target } from '../model/target.ts';
import type { ToolConfigs } from '../model/tool-configs.ts';
import { TARGETS } from '../targets/by-scope.ts';
import type { Programs } from '../targets/entries.ts';

/** What the converters may ask about the Codex side. */
interface CodexSide {
  existing(scope: Scope, setup: ScopeSetup, outputsFor: (existing: Existing) => Output[]): Existing;
  earlier(scope: Scope): Pick<Wanted, 'yielded'> | undefined;
  toolConfigs(): ToolConfigs;
}

export interface ProjectContext {
  request: RunRequest;
  destination: CodexSide;
  around: OtherProjects;
  programs: Programs;
}

export interface ScopeConversion {
  reading: ScopeReading;
  target: Target;
  result: RenderedScope;
  /** The user items that have given up their name, to this project or to others. */
  yielded: Yielded[];
}

/** In turn, since a later scope must not take an earlier one's names. */
export function convertScopes(readings: ScopeReading[], project: ProjectContext): ScopeConversion[] {
  const before: Partial<Record<Scope, RenderedScope>> = {};
  return readings.map((reading) => {
    const { setup } = reading;
    const convert = (existing: Existing): ScopeConversion => convertOne(reading, project, { ...before }, existing);
    const conversion = convert(project.destination.existing(setup.scope, setup, (one) => convert(one).result.outputs));
    before[setup.scope] = conversion.result;
    return conversion;
  });
}

function convertOne(
  reading: ScopeReading,
  project: ProjectContext,
  before: EarlierScopes,
  existing: Existing,
): ScopeConversion {
  const { setup, options, withheld } = reading;
  const { request, destination, around, programs } = project;
  const { places, flags } = request;
  const root = places.project?.root;
  const neighbours = neighboursOf(around, setup.scope);
  const site = {
    ...neighbours,
    places,
    programs,

    fromGitRoot: places.project?.fromGitRoot ?? '.',
    renewsEntries: flags['renew-entries'],
    toolConfigs: () => destination.toolConfigs(),
    team: before.project,
  };
  const target = TARGETS[setup.scope](site, existing);
  const elsewhere = target.isEverywhere
    ? yieldedToOthers(destination.earlier(setup.scope)?.yielded ?? [], root, around)
    : [];
  const hiddenEdits = withheld.sources.filter(({ reason }) => reason === 'hidden').map(({ path }) => path);
  const personal = { before, person: { ...places, hiddenEdits }, yieldedElsewhere: elsewhere.map(({ id }) => id) };
  const context = { ...contextAlone(target, existing, options), ...neighbours, ...(!target.isShared && personal) };
  const result = target.render(convertScope(setup, context));
  const yielded = [
    ...elsewhere.filter(({ id }) => result.items.some((item) => item.id === id)),
    ...(root === undefined ? [] : result.yielded.map((id) => ({ id, project: root }))),
  ];
  return { reading, target, result, yielded };
}

export function byScope(conversions: ScopeConversion[]): Partial<Record<Scope, RenderedScope>> {
  return Object.fromEntries(conversions.map(({ result }) => [result.setup.scope, result]));
}

export function reportPathOf({ reading, target }: ScopeConversion): OutputPath {
  return reading.options.report ?? target.layout.report;
}

/** All that a scope wants on disk. `report` is absent where it has no items. */
export function completedOutputs(
  conversion: ScopeConversion,
  report: string | undefined,
): { outputs: Output[]; hints: Hint[] } {
  const { reading, target, result } = conversion;
  const path = reportPathOf(conversion);
  const outputs: Output[] = [...result.outputs, ...reading.optionsFile];
  if (report !== undefined)
    outputs.push({ type: 'file', role: 'report', path, content: report, isPrivate: !target.isShared });
  return target.finish(result, outputs);
}

/** Advice on `--grant`, which concerns several scopes at once. */
export function flagHints(conversions: ScopeConversion[], { scopes, flags }: RunRequest): Hint[] {
  return grantHints(byScope(conversions), scopes, flags.grant);
}

/** Each project's scopes, converted before the packages below it were. */
export type Drafts = Map<RunProject, Partial<Record<Scope, RenderedScope>>>;

/** The other projects of a run, as one of them sees them. The outermost comes first in `all`. */
export function projectsAround(own: RunProject, all: RunProject[], drafts: Drafts): OtherProjects {
  const others = all.filter((other) => other !== own && other.readings);
  const committed = all[0]?.readings?.find(({ setup }) => setup.scope === 'project')?.packages ?? [];
  const neighbours = (some: RunProject[]): (Neighbour & { converted?: RenderedScope })[] =>
    some.flatMap((other) =>
      (['project', 'local'] as const).map((scope) => ({
        folder: wayBetween(own.folder, other.folder),
        scope,
        isCommitted: other.folder === '.' || committed.includes(other.folder),
        converted: drafts.get(other)?.[scope],
      })),
    );
  return {
    outer: neighbours(others.filter(({ folder }) => isWithin(own.folder, folder))),
    packages: neighbours(others.filter(({ folder }) => isWithin(folder, own.folder))),
    outputs: neighbours(others).flatMap(({ folder, converted }) =>
      (converted?.outputs ?? []).map((output) => ({ ...output, path: fromOutside(folder, output.path) })),
    ),
    yielded: new Map(
      others.map((other) => [other.request.places.project?.root ?? '', drafts.get(other)?.user?.yielded ?? []]),
    ),
  };
}
