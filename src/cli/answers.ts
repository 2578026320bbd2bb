// What plan, apply, check, undo and verify do in one place. Nothing is printed here but warnings, so that `init`,
// `plugin` and `--all-projects` can run the same and say it in their own way.
import { sep } from 'node:path';
import { applying } from '../base/collections.ts';
import { repositoryOf } from '../base/repository.ts';
import { idFromOutside } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import type { Change, Plan } from '../model/plan.ts';
import type { Since } from '../model/since.ts';
import { isAllActive, type Problem, type Verification } from '../model/verification.ts';
import { masker } from '../report/mask.ts';
import { hasConflicts, planView, checkView, undoView, type CommandRun } from '../report/terminal/plan.ts';
import { checkSummary, planSummary, undoSummary, verifySummary } from '../report/terminal/summary.ts';
import { document } from '../report/text.ts';
import { verifyFields, verifyView } from '../report/verify.ts';
import { unitOf } from '../sync/destination.ts';
import { type ProjectOutput, ejectedProjects } from '../sync/eject/afterwards.ts';
import { contentHash } from '../sync/plan/content.ts';
import { ledgerOf } from '../sync/plan/ledger.ts';
import { hookObstacles } from '../sync/trust/obstacles.ts';
import { verifyOutput, joinVerifications } from '../verify/verify.ts';
import { EXIT, progress, screenFor } from './console.ts';
import type { Request } from './request.ts';
import { planRun, writeRun, type RunPlan, planRemoval } from './run.ts';
import { type Answer, warnOfIgnoredOutput, warnOfMissingPackages, runOf, viewsOf, withoutEjected } from './show.ts';
import { hooksOffHints, unfoldingHints } from './since.ts';

/** `apply` is `plan`, and then that very plan written. */
export function planAnswer(
  command: 'plan' | 'apply',
  request: Request,
  planned: RunPlan,
  caller?: CommandRun['caller'],
): Answer & { run: CommandRun } {
  const { plan } = planned;
  const run = { ...runOf(command, request, planned), caller };
  if (run.isWritten) {
    progress('Writing');
    writeRun(planned);
  }
  const isLeftOff = run.isTrusting && plan.trust.withheld.length + plan.trust.obstacles.length > 0;
  return {
    run,
    code: hasConflicts(plan) ? EXIT.failed : run.isRefusedAsStrict || isLeftOff ? EXIT.needsAttention : EXIT.done,
    ...viewsOf(request, plan, (screen, shown, diff) => planView(screen, shown, run, diff), {
      written: run.isWritten,
      switchedOn: run.switchedOn,
    }),
    summary: () => planSummary(plan, run),
    afterwards() {
      if (run.isWritten) warnOfIgnoredOutput(request.places, planned, { isQuick: true });
      warnOfMissingPackages(planned);
    },
  };
}

export function checkAnswer(request: Request, made: RunPlan, since?: Since): Answer & { plan: Plan } {
  const switches = hooksOffHints(request.places, made);
  const hints = [...switches, ...unfoldingHints(made.plan.changes), ...made.plan.hints];
  const plan = asGitSeesIt({ ...made.plan, hints }, request.places);
  const run = runOf('check', request, { ...made, plan });
  const isRefused = run.isRefusedAsStrict || (request.flags.strict === true && switches.length > 0);
  return {
    plan,
    code: plan.changes.length > 0 || isRefused ? EXIT.needsAttention : EXIT.done,
    ...viewsOf(request, plan, (screen, shown, lines) => checkView(screen, shown, run, lines, since), {
      stale: plan.changedItems,
      since,
    }),
    summary: () => checkSummary(plan, isRefused),
    afterwards: () => warnOfIgnoredOutput(request.places, { ...made, plan }, { isQuick: false }),
  };
}

/** Where git disregards modes, a file that differs in its mode alone is committed as it should be. */
function asGitSeesIt(plan: Plan, { project }: Places): Plan {
  const isOnlyMode = ({ scope, before, after }: Change): boolean =>
    scope === 'project' && before !== undefined && after !== undefined && contentHash(before) === contentHash(after);
  if (!project || !plan.changes.some(isOnlyMode) || repositoryOf(project).tracksModes()) return plan;
  const changes = plan.changes.filter((change) => !isOnlyMode(change));
  return { ...plan, changes, changedItems: changes.length > 0 ? plan.changedItems : [] };
}

export function undoAnswer(request: Request): Answer {
  const planned = planRemoval(request);
  const { scopes } = planned.plan;
  const keepsUserOutput =
    !scopes.includes('user') && ledgerOf(planned.destination, unitOf('user', request.places)).lock !== undefined;
  progress('Removing');
  writeRun(planned);

  const removal = { ...planned.plan, changedItems: [] };
  const remarks = applying(
    removal.changes.length > 0 &&
      scopes.includes('project') &&
      "Project trust stays as it is; it is under `[projects]` in Codex's own `config.toml`.",
    request.scopes.includes('project') &&
      planned.projects.some(({ request: { places } }) => places.project?.hasTeamOutput) &&
      'The output that the repository commits stays, since you converted it with `--private`.',
    keepsUserOutput &&
      !request.flags.allProjects &&
      'The output of your home setup stays. `cc2codex undo --scope user` removes it.',
  );
  return {
    code: EXIT.done,
    ...viewsOf(request, removal, (screen, shown) => undoView(screen, shown, remarks), { remarks }),
    summary: () => undoSummary(removal),
  };
}

export async function verifyAnswer(request: Request, startsServers: boolean = false): Promise<Answer> {
  const { ejected, rest } = withoutEjected(request);
  const planned = rest.scopes.length > 0 ? planRun(rest) : undefined;
  const left = ejectedProjects(ejected, request.places);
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
