// `plan`, `apply` and `undo`.
import { withRunLock } from '../../sync/run-lock.ts';
import { forAllProjects } from '../all-projects.ts';
import { planAnswer, planHere, undoAnswer } from '../answers.ts';
import { plannedStep, unejectedStep } from '../each-place.ts';
import type { Flags } from '../flags.ts';
import { requestOf, type Request, requestForMovedProject } from '../request.ts';
import type { RunPlan } from '../run.ts';
import { type Answer, unlessEjected, tell } from '../show.ts';

export function plan(flags: Flags): number | Promise<number> {
  return planOrApply('plan', flags);
}

export function apply(flags: Flags): number | Promise<number> {
  return planOrApply('apply', flags);
}

function planOrApply(command: 'plan' | 'apply', flags: Flags): number | Promise<number> {
  const answerTo = (request: Request, planned: RunPlan): Answer => planAnswer(command, request, planned);
  if (flags.allProjects) return forAllProjects(command, flags, plannedStep(answerTo));
  const request = requestOf(flags);
  const run = (): number => unlessEjected(request, (rest) => tell(flags, answerTo(rest, planHere(rest))));
  return command === 'apply' ? withRunLock(request.places, run) : run();
}

export function undo(flags: Flags): number | Promise<number> {
  if (flags.allProjects) return forAllProjects('undo', flags, unejectedStep(undoAnswer));
  const request = requestForMovedProject(flags) ?? requestOf(flags, ['project', 'local']);
  return withRunLock(request.places, () => unlessEjected(request, (rest) => tell(flags, undoAnswer(rest))));
}
