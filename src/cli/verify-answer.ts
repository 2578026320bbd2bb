// What `verify` does in one place.
import { sep } from 'node:path';
import { idFromOutside } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import { isAllActive, type Problem, type Verification } from '../model/verification.ts';
import { masker } from '../report/mask.ts';
import { verifySummary } from '../report/terminal/summary.ts';
import { document } from '../report/text.ts';
import { verifyFields, verifyView } from '../report/verify.ts';
import { type ProjectOutput, ejectedProjects } from '../sync/eject/afterwards.ts';
import { hookObstacles } from '../sync/trust/obstacles.ts';
import { verifyOutput, joinVerifications } from '../verify/verify.ts';
import { EXIT, screenFor } from './console.ts';
import { progress } from './progress.ts';
import { hasOutput, NO_SETUP, type Step } from './each-place.ts';
import type { Request } from './request.ts';
import { planRun, type RunPlan } from './run.ts';
import { type Answer, withoutEjected } from './show.ts';

/** The output of a place: what is planned there, and what was ejected. */
interface Subject {
  planned?: RunPlan;
  left: ProjectOutput[];
  isEmpty: boolean;
}

export function verifyAnswer(request: Request, startsServers?: boolean): Promise<Answer> {
  return askAbout(subjectOf(request), request, startsServers);
}

export function verifiedStep(startsServers?: boolean): Step {
  return (request) => {
    const subject = subjectOf(request);
    return subject.isEmpty ? NO_SETUP : askAbout(subject, request, startsServers);
  };
}

function subjectOf(request: Request): Subject {
  const { ejected, rest } = withoutEjected(request);
  const planned = rest.scopes.length > 0 ? planRun(rest) : undefined;
  const isEmpty = ejected.length === 0 && !hasOutput(rest) && !planned?.plan.items.length;
  return { planned, left: ejectedProjects(ejected, request.places), isEmpty };
}

async function askAbout({ planned, left }: Subject, request: Request, startsServers: boolean = false): Promise<Answer> {
  const projects = [...(planned ? plannedProjects(planned) : []), ...left];
  progress('Asking Codex');
  const answers = [];
  for (const { folder, plan, converted, places } of projects) {
    const input = { plan, converted, places, hookObstacles: hookObstacles(places), startsServers };
    if (answers.length === 0 || plan.items.length + plan.changes.length > 0)
      answers.push({ folder, answer: await verifyOutput(input) });
  }
  const leftItems = left.flatMap(({ folder, plan }) =>
    plan.items.map((item) => ({ ...item, id: idFromOutside(folder, item.id) })),
  );
  const answer = joinVerifications(answers, { items: [...(planned?.plan.items ?? []), ...leftItems] });
  const shown = forDisplay(answer, request.places, planned?.plan.secrets ?? []);
  return {
    code: isAllActive(answer) ? EXIT.done : EXIT.needsAttention,
    fields: () => verifyFields(shown),
    text: () => document(verifyView(screenFor(request.flags.verbose), shown)),
    summary: () => verifySummary(shown),
  };
}

/** Codex is asked in each project's folder, about the units there. */
function plannedProjects({ projects, units }: RunPlan): ProjectOutput[] {
  return projects.map(({ folder, request: { places, scopes } }) => {
    const own = units.filter((unit) => unit.folder === folder);
    const plan = {
      scopes,
      items: own.flatMap(({ items }) => items),
      changes: own.flatMap(({ changes }) => changes),
      reports: own.flatMap(({ reports = [] }) => reports),
    };
    return { folder, places, plan, converted: own.flatMap(({ converted }) => converted ?? []) };
  });
}

/** Codex's messages hold absolute paths, and may quote a secret. */
function forDisplay(verification: Verification, { project, home }: Places, secrets: string[]): Verification {
  const mask = masker(secrets);
  const shown = new Map<string, Problem>();
  const show = (problem: Problem): Problem => {
    const inProject = project ? problem.message.replaceAll(project.root + sep, '') : problem.message;
    const one = shown.get(inProject) ?? { ...problem, message: mask(inProject.replaceAll(home + sep, '~/')) };
    shown.set(inProject, one);
    return one;
  };
  return {
    ...verification,
    problems: verification.problems.map(show),
    items: verification.items.map((item) => ({
      ...item,
      checks: item.checks.map(({ name, problem }) => ({ name, problem: problem && show(problem) })),
    })),
  };
}
