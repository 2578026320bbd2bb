import type { ScopeOutput } from '../model/converted.ts';
import type { Plan } from '../model/plan.ts';
import type { RunProject } from '../model/request.ts';
import type { Scope } from '../model/scope.ts';
import { noteApplied } from './applied.ts';
import type { Destination } from './index.ts';
import { setPrivateMark } from './private.ts';

/** Its `folder` is the way to it from the project that the command line names. */
export interface PlannedProject extends RunProject {
  destination: Destination;
  plan: Plan;
  converted: ScopeOutput[];
}

/** Writes all in one transaction, and returns the warnings. */
export function writeProjects(projects: [PlannedProject, ...PlannedProject[]]): string[] {
  const [first, ...packages] = projects;
  const { places, scopes, isPrivate, coveredBy } = first.request;
  if (isPrivate && !coveredBy && scopes.includes('local')) setPrivateMark(places, true);
  first.destination.write(
    first.plan.changes,
    packages.map(({ folder, destination, plan }) => ({ folder, transaction: destination.transaction(plan.changes) })),
  );
  const warnings = projects.flatMap((project) => tellRuntime(project));
  if (endsPrivate(projects)) for (const { request } of projects.toReversed()) setPrivateMark(request.places, false);
  return warnings;
}

/** Output that `undo` has to leave, since it was edited or ejected, is still private. */
function endsPrivate(projects: [PlannedProject, ...PlannedProject[]]): boolean {
  const [{ request, readings }] = projects;
  if (!request.isPrivate) return request.scopes.some((scope) => scope !== 'user');
  const leavesOutput = projects.some(({ plan }) => plan.changes.some(({ action }) => action === 'conflict'));
  return !readings && request.scopes.includes('local') && !leavesOutput;
}

function tellRuntime({ request: { places, scopes }, readings = [] }: PlannedProject): string[] {
  const pathsOf = (scope: Scope): string[] => readings.find(({ setup }) => setup.scope === scope)?.sourcePaths ?? [];
  return scopes.flatMap((scope) => noteApplied(places, scope, pathsOf(scope)) ?? []);
}
