// Converts the scopes of one project, and completes each with the files that describe it.
import { isWithin } from '../base/paths.ts';
import type { Context, ConvertedScope, PersonalContext, Neighbour } from '../convert/converter.ts';
import { grantHints } from '../convert/grants/hints.ts';
import { convertScope } from '../convert/index.ts';
import { placeAmong, yieldedToOthers, type OtherProjects } from '../convert/layouts/neighbours.ts';
import { withMarks } from '../convert/marks/index.ts';
import { personalFolderFiles } from '../convert/personal-folder.ts';
import type { Existing } from '../model/existing.ts';
import { layoutOf, type OutputPath } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import { fromOutside, wayBetween } from '../model/packages.ts';
import type { Hint, Wanted, Yielded } from '../model/plan.ts';
import type { RunRequest, ScopeReading, RunProject } from '../model/request.ts';
import type { Scope } from '../model/scope.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { ToolConfigs } from '../model/tool-configs.ts';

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
  programs: Context['programs'];
}

export interface ScopeConversion {
  reading: ScopeReading;
  context: Omit<Context, 'existing'>;
  result: ConvertedScope;
}

/** In turn, since a later scope must not take an earlier one's names. */
export function convertScopes(readings: ScopeReading[], project: ProjectContext): ScopeConversion[] {
  const before: PersonalContext['before'] = {};
  return readings.map((reading) => {
    const { setup } = reading;
    const context = scopeContext(reading, project, { ...before });
    const convert = (existing: Existing): ConvertedScope => convertScope(setup, { ...context, existing });
    const result = convert(project.destination.existing(setup.scope, setup, (existing) => convert(existing).outputs));
    before[setup.scope] = result;
    return { reading, context, result };
  });
}

export function byScope(conversions: ScopeConversion[]): Partial<Record<Scope, ConvertedScope>> {
  return Object.fromEntries(conversions.map(({ result }) => [result.setup.scope, result]));
}

export function reportPathOf({ reading, context }: ScopeConversion): OutputPath {
  return reading.options.report ?? context.layout.report;
}

/** All that a scope wants on disk. `report` is absent where it has no items. */
export function completedOutputs(
  conversion: ScopeConversion,
  report: string | undefined,
  { destination, around }: ProjectContext,
): { outputs: Output[]; hints: Hint[] } {
  const { reading, context, result } = conversion;
  const { layout } = context;
  const path = reportPathOf(conversion);
  const outputs: Output[] = [...result.outputs, ...reading.optionsFile];
  if (report !== undefined) {
    outputs.push({ type: 'file', role: 'report', path, content: report, isPrivate: !layout.isShared });
    const target = { layout, existing: result.existing, report: path };
    if (layout.isShared) return withMarks(outputs, target, destination.toolConfigs(), around);
  }
  const folderFiles = outputs.length > 0 ? personalFolderFiles(result.setup.scope, context) : [];
  return { outputs: [...outputs, ...folderFiles], hints: [] };
}

/** The user items that have given up their name, to this project or to others. */
export function yieldedBy({ context: { personal }, result: { yielded, items } }: ScopeConversion): Yielded[] {
  const project = personal?.project?.root;
  const elsewhere = personal?.yieldedElsewhere.filter(({ id }) => items.some((item) => item.id === id)) ?? [];
  return [...elsewhere, ...(project === undefined ? [] : yielded.map((id) => ({ id, project })))];
}

/** Advice on `--grant`, which concerns several scopes at once. */
export function flagHints(conversions: ScopeConversion[], { scopes, flags }: RunRequest): Hint[] {
  return grantHints(byScope(conversions), scopes, flags.grant);
}

function scopeContext(
  { setup, options, withheld }: ScopeReading,
  { request, destination, around, programs }: ProjectContext,
  before: PersonalContext['before'],
): ScopeConversion['context'] {
  const { scope } = setup;
  const { home, codexHome, claudeHome, managed, project } = request.places;
  const common = {
    ...placeAmong(around, setup, layoutOf(scope, project?.root)),
    options,
    fromGitRoot: project?.fromGitRoot ?? '.',
    renewsEntries: request.flags['renew-entries'],
    programs,
  };
  if (scope === 'project') return common;
  const yieldedElsewhere =
    scope === 'user' ? yieldedToOthers(destination.earlier(scope)?.yielded ?? [], project?.root, around) : [];
  const hiddenEdits = withheld.sources.filter(({ reason }) => reason === 'hidden').map(({ path }) => path);
  return {
    ...common,
    personal: { home, codexHome, claudeHome, managed, project, hiddenEdits, before, yieldedElsewhere },
  };
}

/** Each project's scopes, converted before the packages below it were. */
export type Drafts = Map<RunProject, PersonalContext['before']>;

/** The other projects of a run, as one of them sees them. The outermost comes first in `all`. */
export function projectsAround(own: RunProject, all: RunProject[], drafts: Drafts): OtherProjects {
  const others = all.filter((other) => other !== own && other.readings);
  const committed = all[0]?.readings?.find(({ setup }) => setup.scope === 'project')?.packages ?? [];
  const neighbours = (some: RunProject[]): Neighbour[] =>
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
