// One project, from what was read to its plan. Only this layer may import all the steps, so here they are put in order.
import { quoteForShell } from '../claude/rules/shell/words.ts';
import { NO_OTHER_PROJECTS, type OtherProjects } from '../convert/layouts/neighbours.ts';
import type { RenderedScope } from '../model/converted.ts';
import type { Plan, Wanted } from '../model/plan.ts';
import type { RunRequest, ScopeReading } from '../model/request.ts';
import { withheldHints } from '../report/kept-out.ts';
import { reportExtras, markdownReport } from '../report/markdown.ts';
import { maskItems, secretsOf } from '../report/mask.ts';
import { machineHints } from '../sync/hints.ts';
import type { Destination } from '../sync/index.ts';
import { refuseLostSources } from '../sync/lost-sources.ts';
import { nothingWanted, wantedOf } from '../sync/plan/wanted.ts';
import { progress } from './console.ts';
import { completedOutputs, convertScopes, flagHints, reportPathOf, type ScopeConversion } from './convert.ts';
import { readPrograms } from './installed.ts';
import { readScopes } from './reading.ts';

export interface Planned {
  plan: Plan;
  /** The requested scopes, as converted. */
  converted: RenderedScope[];
}

interface ReportedScope extends Pick<Plan, 'reports' | 'hints'> {
  converted: RenderedScope;
  wanted: Wanted;
}

/** Converts one project's setup and compares it with the disk. It writes nothing. */
export function makePlan(
  request: RunRequest,
  destination: Destination,
  readings: ScopeReading[] = readScopes(request),
  around: OtherProjects = NO_OTHER_PROJECTS,
): Planned {
  const { flags, places, scopes } = request;
  const setups = readings.map(({ setup }) => setup).filter(({ scope }) => scopes.includes(scope));
  for (const setup of setups) refuseLostSources(request, setup, destination.earlier(setup.scope)?.sources);

  progress('Converting');
  const project = { request, destination, around, programs: readPrograms() };
  const conversions = convertScopes(readings, project);
  const secrets = setups.map(secretsOf);
  // A scope is masked with its own secrets and those before it. The project is first, so nothing personal shapes it.
  const reported = conversions
    .filter(({ reading }) => setups.includes(reading.setup))
    .map((conversion, index) => withReport(conversion, secrets.slice(0, index + 1).flat()));

  progress('Comparing with the files on disk');
  const converted = reported.map((scope) => scope.converted);
  const items = converted.flatMap((scope) => scope.items);
  const wanted = reported.map((scope) => scope.wanted);
  const compared = destination.plan(wanted, items, { ...flags, outputsBeside: around.outputs });
  const withheld = scopes.includes('project') && !places.project?.isAllLocal ? readings[0]?.withheld : undefined;
  const earlierSources = (withheld && destination.earlier('project')?.sources) ?? [];
  const hints = [
    ...(withheld ? withheldHints(withheld, { ...compared, scopes, items }, earlierSources) : []),
    ...reported.flatMap((scope) => scope.hints),
    ...flagHints(conversions, request),
    ...machineHints(places, compared.changes, quoteForShell),
  ];
  const reports = reported.flatMap((scope) => scope.reports);
  return { plan: { ...compared, scopes, items, hints, reports, secrets: secrets.flat() }, converted };
}

/** The plan that takes back all that one project's scopes wrote. */
export function emptyPlan({ scopes, flags }: RunRequest, destination: Destination): Planned {
  const compared = destination.plan(scopes.map(nothingWanted), [], { force: flags.force });
  return { plan: { ...compared, scopes, items: [], hints: [], reports: [], secrets: [] }, converted: [] };
}

function withReport(conversion: ScopeConversion, secrets: string[]): ReportedScope {
  const { result } = conversion;
  const { scope } = result.setup;
  const items = maskItems(result.items, secrets);
  const text = items.length > 0 ? markdownReport(scope, items, reportExtras(result.outputs)) : undefined;
  const { outputs, hints } = completedOutputs(conversion, text);
  return {
    converted: { ...result, items },
    wanted: wantedOf({ ...result, outputs }, items, conversion.yielded),
    reports: text === undefined ? [] : [{ scope, path: reportPathOf(conversion), text }],
    hints: [...conversion.reading.hints, ...hints, ...result.hints],
  };
}
