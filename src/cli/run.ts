// One run: its units are converted, compared with the disk in one plan, and written in one transaction.
import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import { quoteForShell } from '../claude/rules/shell/words.ts';
import { modelHints, withOwnModels } from '../convert/agents/models.ts';
import { asGranted, grantedItemIds, grantHints } from '../convert/grants.ts';
import type { RenderedScope } from '../model/converted.ts';
import type { Output } from '../model/output.ts';
import { fromOutside, inPackage, idFromOutside } from '../model/packages.ts';
import {
  isCommittable,
  nothingWanted,
  type Hint,
  type Plan,
  type Wanted,
  type Yielded,
  hasConflicts,
} from '../model/plan.ts';
import type { RunProject, RunRequest, ScopeReading } from '../model/request.ts';
import { withheldHints } from '../report/kept-out.ts';
import { reportExtras, markdownReport } from '../report/markdown.ts';
import { maskItems, secretsOf } from '../report/mask.ts';
import { noteApplied } from '../sync/applied.ts';
import { scopesIn, refuseOneFolderForBoth, openDestination, unitOf, withLedgers } from '../sync/destination.ts';
import { machineHints } from '../sync/hints.ts';
import { refuseLostSources } from '../sync/lost-sources.ts';
import type { DestinationDisk } from '../sync/output-disk.ts';
import { planChanges, type PlannedUnit } from '../sync/plan/changes.ts';
import { wantedOf } from '../sync/plan/items.ts';
import type { Destination } from '../sync/plan/ledger.ts';
import { withPrivateMark, projectsToConvert, projectsToUndo, unusedPatterns } from '../sync/projects.ts';
import { withTrust } from '../sync/trust/records.ts';
import { writeChanges } from '../sync/write.ts';
import { warn } from './console.ts';
import { progress } from './progress.ts';
import { byScope, convertUnits, type ConvertedUnit } from './convert.ts';
import { VERSION } from './installed.ts';
import { readScopes } from './read.ts';

/** What a unit wants, and whence. It has no more than that where its output is to be removed. */
interface RunUnit extends Wanted {
  reading?: ScopeReading;
  converted?: RenderedScope;
  reports?: Plan['reports'];
  hints?: Hint[];
  secrets?: string[];
}

export interface RunPlan {
  plan: Plan;
  units: PlannedUnit<RunUnit>[];
  /** The units whose hook entries the plan trusts. */
  granted: Wanted[];
  /** Those that are written, the named one first. */
  projects: RunProject[];
  destination: Destination<DestinationDisk>;
  /** Those of `--exclude` that name nothing. */
  unusedPatterns: string[];
  /** User scope is not written, and the names that it gives up to this project are no longer those of its lock. */
  renamesHome: boolean;
}

const LEFT_AS_IT_IS =
  'This repository commits its own Codex output, and that is not what this cc2codex writes. `--private` leaves it as it is and does not trust it: review its hooks with `/hooks` in Codex, or run `cc2codex apply --no-private --trust`.';

/** Plans the project and its packages. It writes nothing. */
export function planRun(request: RunRequest): RunPlan {
  const run = planConversion(request);
  const changesTeamOutput = run.units.some(
    ({ places, changes }) => places.project?.hasTeamOutput && changes.some(isCommittable),
  );
  if (!changesTeamOutput) return run;
  const personal = planConversion({ ...request, skipsTeamOutput: true });
  if (request.flags.trust) personal.plan.trust.withheld.push(LEFT_AS_IT_IS);
  else warn(LEFT_AS_IT_IS);
  return personal;
}

/** The plan that takes back the output of the project and of the packages that it has converted. */
export function planRemoval(request: RunRequest): RunPlan {
  const projects = projectsToUndo({ ...request, skipsTeamOutput: true });
  return planUnits(request, projects, destinationOf(request, projects), []);
}

export function writeRun({ plan: { changes }, units, projects, destination }: RunPlan, step: string = 'Writing'): void {
  progress(step);
  const leavesOutput = hasConflicts({ changes });
  withPrivateMark(projects, leavesOutput, () => {
    writeChanges(destination, { units, changes });
    for (const { places, scope, reading } of units) {
      const warning = noteApplied(places, scope, reading?.sourcePaths ?? []);
      if (warning !== undefined) warn(warning);
    }
  });
}

function planConversion(request: RunRequest): RunPlan {
  const projects = projectsToConvert(request, readScopes);
  progress('Converting');
  const opened = destinationOf(request, projects);
  const conversions = convertUnits(projects, opened);
  // A package converts the home's setup too, but only the named project's conversion of it counts.
  const recovered = conversions
    .filter(({ unit, project }) => unit.folder === project.folder)
    .map(({ ledger }) => ledger);
  return planUnits(request, projects, withLedgers(opened, recovered), conversions);
}

function destinationOf({ places, scopes }: RunRequest, projects: RunProject[]): Destination<DestinationDisk> {
  const units = projects.flatMap(({ folder, request }) =>
    scopesIn(places).map((scope) => unitOf(scope, request.places, folder)),
  );
  const sharesHome = scopes.some((scope) => scope !== 'project');
  return openDestination(places, units, sharesHome);
}

/** A project that was not read, as after `undo` or when a package is gone, wants nothing. */
function planUnits(
  request: RunRequest,
  all: RunProject[],
  destination: Destination<DestinationDisk>,
  conversions: ConvertedUnit[],
): RunPlan {
  const { flags, places, projectAlias, carriesTrust } = request;
  const { force, trust: isTrusting = false } = flags;
  const byProject = groupBy(conversions, ({ project }) => project);
  const wanted = all.flatMap((project): RunUnit[] => {
    const { folder, isAsked, readings, request: own } = project;
    if (!readings) return isAsked ? own.scopes.map((scope) => nothingWanted(unitOf(scope, own.places, folder))) : [];
    const asked = (byProject.get(project) ?? []).filter((one) => one.isAsked);
    return inPackage(folder, () => wantedUnits(asked));
  });

  refuseOneFolderForBoth(destination, wanted, isTrusting);
  progress('Comparing with the files on disk');
  const { units, items, changedItems, ...planned } = planChanges(destination, wanted, { version: VERSION, force });
  const unasked = conversions.flatMap(({ unit, isAsked, result: { outputs } }) =>
    isAsked || unit.scope === 'user' ? [] : { ...unit, outputs },
  );
  const { changes, trust, granted } = withTrust(
    { ...destination, ...planned, places, projectAlias, carriesTrust, units, unasked },
    isTrusting,
  );

  const projects = all.filter(({ isAsked }) => isAsked);
  const scopes = projects[0]?.request.scopes ?? [];
  const said = withheldInRun(units, { scopes, items, changes, changedItems });
  for (const [{ folder, isAsked, request: own }, converted] of byProject) {
    said.push(...units.flatMap((unit) => (unit.folder === folder && unit.hints) || []));
    if (isAsked) said.push(...grantHints(byScope(converted), own.scopes, own.flags.grant));
  }
  const personal = conversions.flatMap(({ unit, result }) => (unit.scope === 'project' ? [] : result));
  const shown = items.map((item) => withOwnModels(item, personal));
  const hints = [...uniqueBy(said, ({ message }) => message), ...modelHints(shown)];
  if (conversions.length > 0) hints.push(...machineHints(places, changes, quoteForShell));
  const answered = new Set(
    [...byProject].flatMap(([{ folder }, converted]) =>
      grantedItemIds(byScope(converted)).map((id) => idFromOutside(folder, id)),
    ),
  );
  const plan: Plan = {
    scopes,
    items: shown.map((item) => (item.scope === 'project' && answered.has(item.id) ? asGranted(item) : item)),
    changes,
    changedItems,
    hints,
    trust,
    reports: units.flatMap(({ folder, reports = [] }) =>
      reports.map((report) => ({ ...report, path: fromOutside(folder, report.path) })),
    ),
    secrets: unique(units.flatMap(({ secrets = [] }) => secrets)),
  };
  const renamesHome = conversions.some(isRenamedUnasked);
  return { plan, units, granted, projects, destination, unusedPatterns: unusedPatterns(request, all), renamesHome };
}

function isRenamedUnasked({ unit, isAsked, yielded, ledger }: ConvertedUnit): boolean {
  const named = (all: Yielded[]): string => JSON.stringify(all.map(({ id, project }) => `${id} ${project}`).sort());
  return unit.scope === 'user' && !isAsked && named(yielded) !== named(ledger.lock?.yielded ?? []);
}

/** Those of one project. Each is masked with its own secrets and those before it, so nothing personal shapes the first. */
function wantedUnits(conversions: ConvertedUnit[]): RunUnit[] {
  let secrets: string[] = [];
  return conversions.map(({ unit, project, reading, ledger, target, result, yielded }) => {
    refuseLostSources(project.request, reading.setup, ledger.lock?.sources);
    secrets = [...secrets, ...secretsOf(reading.setup)];
    const converted = { ...result, items: maskItems(result.items, secrets) };
    const path = reading.options.report ?? unit.layout.report;
    const text =
      converted.items.length > 0 && markdownReport(unit.scope, converted.items, reportExtras(result.outputs));
    const report: Output[] = text
      ? [{ type: 'file', role: 'report', path, content: text, isPrivate: !target.isShared }]
      : [];
    const described = [...result.outputs, ...reading.optionsFile, ...report];
    const { outputs, hints } = target.finish?.(result, described) ?? { outputs: described, hints: [] };
    return {
      ...wantedOf(unit, { ...converted, outputs }, yielded),
      isHandedOver: project.request.isEjecting,
      reading,
      converted,
      reports: text ? [{ scope: unit.scope, path, text }] : [],
      hints: [...reading.hints, ...hints, ...result.hints],
      secrets,
    };
  });
}

/** Said once for the run, since a project and its packages read some of the same files. */
function withheldInRun(
  units: PlannedUnit<RunUnit>[],
  plan: Pick<Plan, 'scopes' | 'items' | 'changes' | 'changedItems'>,
): Hint[] {
  const shared = units.filter(
    ({ scope, places, reading }) => scope === 'project' && reading && !places.project?.isAllLocal,
  );
  const sources = shared.flatMap(({ folder, reading }) =>
    (reading?.withheld.sources ?? []).map((one) => ({ ...one, path: fromOutside(folder, one.path) })),
  );
  const plugins = shared.flatMap(({ reading }) => reading?.withheld.plugins ?? []);
  const earlier = shared.flatMap(({ folder, ledger }) =>
    (ledger.lock?.sources ?? []).map((path) => fromOutside(folder, path)),
  );
  return withheldHints({ sources: uniqueBy(sources, ({ path }) => path), plugins }, plan, earlier);
}
