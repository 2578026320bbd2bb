import { appendFileSync } from 'node:fs';
import { attempt, messageOf } from '../../base/errors.ts';
import { SCOPES } from '../../model/layout.ts';
import type { Plan } from '../../model/plan.ts';
import type { Since } from '../../model/since.ts';
import { annotations, jobSummary } from '../../report/github.ts';
import { sinceSection } from '../../report/terminal/since.ts';
import { document } from '../../report/text.ts';
import { forAllProjects } from '../all-projects.ts';
import { checkAnswer, planHere } from '../answers.ts';
import { print, screenFor, warn } from '../console.ts';
import { hasOutput, plannedStep } from '../each-place.ts';
import type { Flags } from '../flags.ts';
import { requestOf, type Request } from '../request.ts';
import { planRun, type RunPlan } from '../run.ts';
import { unlessEjected, tell, wantsJson, withoutEjected } from '../show.ts';
import { sinceOf } from '../since.ts';

export function check(flags: Flags & { since?: string }): number | Promise<number> {
  if (flags.allProjects) return forAllProjects('check', flags, plannedStep(checkAnswer));
  const request = requestOf(flags, ['project']);
  const { since: revision } = flags;
  const compare = (made?: RunPlan): Since | undefined =>
    revision === undefined ? undefined : sinceOf(revision, request, made);
  // With nothing left to check, the change that ejects must still be told.
  const since = withoutEjected(request).rest.scopes.length === 0 ? compare() : undefined;
  if (since) tellGitHub(request, undefined, since);
  if (since && !wantsJson(flags)) print(`${document([sinceSection(screenFor(flags.verbose), since)])}\n`);
  const status = unlessEjected(request, (rest) => checkScopes(rest, compare), { since });
  if (flags.scope === undefined) tellOfPersonalOutput(request);
  return status;
}

/** A bare `check` passes or fails by the project alone, as it does in CI. Somebody with personal output is told of that too. */
function tellOfPersonalOutput({ flags, places, scopes: checked }: Request): void {
  const personal = SCOPES.filter((scope) => !checked.includes(scope));
  if (!hasOutput({ places, scopes: personal })) return;
  const changes = attempt(() => planRun(withoutEjected(requestOf({ directory: flags.directory })).rest).plan.changes);
  if (!changes || changes.some(({ scope }) => personal.includes(scope)))
    warn(`Your personal output ${changes ? 'is stale' : 'was not compared'}. See \`cc2codex check --scope all\`.`);
  else if (!wantsJson(flags)) print('Your personal output is current. It fails a check only with `--scope all`.\n');
}

function checkScopes(request: Request, compare: (made: RunPlan) => Since | undefined): number {
  const made = planHere(request);
  const since = compare(made);
  const answer = checkAnswer(request, made, since);
  tellGitHub(request, answer.plan, since);
  return tell(request.flags, answer);
}

function tellGitHub({ flags, places }: Request, plan: Plan | undefined, since?: Since): void {
  if (process.env.GITHUB_ACTIONS !== 'true') return;
  const lines = annotations(plan, places.project?.fromGitRoot ?? '.', flags.strict ?? false, since);
  // The runner reads both streams, and JSON must stay whole.
  print(lines.map((line) => `${line}\n`).join(''), wantsJson(flags) ? process.stderr : process.stdout);
  try {
    if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, jobSummary(plan, since));
  } catch (error) {
    warn(`the job summary was not written: ${messageOf(error)}`);
  }
}
