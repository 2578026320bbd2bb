import type { Plan } from '../model/plan.ts';
import type { RunProject } from '../model/request.ts';
import type { ScopeOutput } from '../model/scope-output.ts';
import { noteApplied } from './applied.ts';
import type { Destination } from './index.ts';

/** Its `folder` is the way to it from the project that the command line names. */
export interface PlannedProject extends RunProject {
  destination: Destination;
  plan: Plan;
  converted: ScopeOutput[];
}

/** Writes all in one transaction, and returns the warnings. */
export function writeProjects(projects: [PlannedProject, ...PlannedProject[]]): string[] {
  const [first, ...packages] = projects;
  first.destination.write(
    first.plan.changes,
    packages.map(({ folder, destination, plan }) => ({ folder, transaction: destination.transaction(plan.changes) })),
  );
  return projects.flatMap((project) => tellRuntime(project) ?? []);
}

function tellRuntime({ request: { places, scopes }, converted, readings = [] }: PlannedProject): string | undefined {
  const applied = scopes.map((scope) => ({
    scope,
    outputs: converted.find(({ setup }) => setup.scope === scope)?.outputs ?? [],
    fingerprints: readings.find(({ setup }) => setup.scope === scope)?.fingerprints ?? {},
  }));
  return noteApplied(places, applied);
}
