// What plan, apply, check and undo do in one place. Nothing is printed here but warnings, so that `init`,
// `plugin` and `--all-projects` can run the same and say it in their own way.
import { applying } from '../base/collections.ts';
import { repositoryOf } from '../base/repository.ts';
import type { Places } from '../model/places.ts';
import { type Change, type Plan, hasConflicts } from '../model/plan.ts';
import type { Since } from '../model/since.ts';
import { planView, checkView, undoView, type CommandRun } from '../report/terminal/plan.ts';
import { checkSummary, planSummary, undoSummary } from '../report/terminal/summary.ts';
import { unitOf } from '../sync/destination.ts';
import { contentHash } from '../sync/plan/content.ts';
import { ledgerOf } from '../sync/plan/ledger.ts';
import { hooksOffHints, unfoldingHints } from './check-hints.ts';
import { EXIT } from './console.ts';
import type { Request } from './request.ts';
import { planRun, writeRun, type RunPlan, planRemoval } from './run.ts';
import { type Answer, runOf, viewsOf } from './show.ts';
import { warnOfIgnoredOutput, warnOfMissingPackages, warnOfUnusedPatterns } from './warnings.ts';

export function planHere(request: Request): RunPlan {
  const planned = planRun(request);
  warnOfUnusedPatterns(planned.unusedPatterns);
  return planned;
}

/** `apply` is `plan`, and then that very plan written. */
export function planAnswer(
  command: 'plan' | 'apply',
  request: Request,
  planned: RunPlan,
  caller?: CommandRun['caller'],
): Answer & { run: CommandRun } {
  const { plan } = planned;
  const run = { ...runOf(command, request, planned), caller };
  if (run.isWritten) writeRun(planned);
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
  writeRun(planned, 'Removing');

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
