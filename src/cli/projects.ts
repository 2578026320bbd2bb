// One run takes a project and the packages below it through the pipeline.
import type { OtherProjects } from '../convert/layouts/neighbours.ts';
import { inPackage, wayBetween } from '../model/packages.ts';
import { isCommittable, type Plan } from '../model/plan.ts';
import type { RunProject, RunRequest } from '../model/request.ts';
import { joinPlans } from '../sync/plan/packages.ts';
import { projectsToConvert, projectsToUndo, unusedPatterns } from '../sync/projects.ts';
import { writeProjects, type PlannedProject } from '../sync/write-projects.ts';
import { warn } from './console.ts';
import { projectsAround, type Drafts, byScope, convertScopes } from './convert.ts';
import { emptyPlan, makePlan, type Planned } from './pipeline.ts';
import { readPrograms } from './installed.ts';
import { readScopes } from './reading.ts';
import { destinationOf } from './request.ts';

type ProjectPlan = Omit<PlannedProject, keyof Planned> & Planned;

export interface RunPlan {
  /** That of all projects, with paths and ids as seen from the first. */
  plan: Plan;
  projects: [ProjectPlan, ...ProjectPlan[]];
}

const LEFT_AS_IT_IS =
  'This repository commits its own Codex output, and that is not what this cc2codex writes. `--private` leaves it as it is and does not trust it: review its hooks with `/hooks` in Codex, or run `cc2codex apply --no-private --trust`.';

/** Plans the project and its packages. It writes nothing. */
export function planRun(request: RunRequest): RunPlan {
  const run = planProjects(request);
  const changesTeamOutput = ({ request: { places }, plan }: ProjectPlan): boolean =>
    places.project?.hasTeamOutput === true && plan.changes.some(isCommittable);
  if (!run.projects.some(changesTeamOutput)) return run;
  const personal = planProjects({ ...request, skipsTeamOutput: true });
  if (request.flags.trust) personal.plan.trust.withheld.push(LEFT_AS_IT_IS);
  else warn(LEFT_AS_IT_IS);
  return personal;
}

/** The plan that takes back the output of the project and of the packages that it has converted. */
export function planRemoval(request: RunRequest): RunPlan {
  return planInTurn(projectsToUndo({ ...request, skipsTeamOutput: true }));
}

export function writeRun({ projects }: RunPlan): void {
  for (const warning of writeProjects(projects)) warn(warning);
}

function planProjects(request: RunRequest): RunPlan {
  const { all, asked } = projectsToConvert(request, readScopes);
  for (const pattern of unusedPatterns(request, asked))
    warn(`--exclude ${pattern} matches no item, so it is ignored. \`cc2codex inspect\` lists the ids.`);
  if (all.length === 1) return planInTurn(asked);
  const drafts = draftsOf(all);
  return planInTurn(asked, (project) => projectsAround(project, all, drafts));
}

/** A package needs to know what the outer projects write, and they what it writes, so all are drafted first. */
function draftsOf(all: RunProject[]): Drafts {
  const drafts: Drafts = new Map();
  for (const project of all) {
    const { folder, request, readings = [] } = project;
    const around = projectsAround(project, all, drafts);
    const context = { request, destination: destinationOf(request), around, programs: readPrograms() };
    drafts.set(project, byScope(inPackage(folder, () => convertScopes(readings, context))));
  }
  return drafts;
}

/** Several projects may change one file of the home, so each sees it as those before it leave it. */
function planInTurn(asked: RunProject[], around?: (project: RunProject) => OtherProjects): RunPlan {
  const plans: ProjectPlan[] = [];
  for (const project of asked) {
    const { folder, request, readings } = project;
    const pending = plans.flatMap(({ plan }) => plan.changes);
    const destination = destinationOf(request, pending);
    const planned = inPackage(folder, () =>
      readings ? makePlan(request, destination, readings, around?.(project)) : emptyPlan(request, destination),
    );
    plans.push({ ...project, ...planned, destination, folder: wayBetween(asked[0]?.folder ?? '.', folder) });
  }
  const projects = plans as RunPlan['projects'];
  return { plan: joinPlans(projects), projects };
}
