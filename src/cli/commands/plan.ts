// The commands that make a plan and show it: plan, apply, check and undo.
import { appendFileSync } from 'node:fs';
import { attempt, messageOf } from '../../base/errors.ts';
import { SCOPES } from '../../model/layout.ts';
import type { Plan } from '../../model/plan.ts';
import type { Since } from '../../model/since.ts';
import { annotations, jobSummary } from '../../report/github.ts';
import { sinceSection } from '../../report/terminal/since.ts';
import { document } from '../../report/text.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { forAllProjects } from '../all-projects.ts';
import { checkAnswer, planAnswer, undoAnswer } from '../answers.ts';
import { print, screenFor, warn } from '../console.ts';
import { hasOutput, plannedStep, unejectedStep } from '../each-place.ts';
import { type Command, FLAGS, type Flags, OPTION_FLAGS, single } from '../flags.ts';
import { requestOf, type Request, requestForMovedProject } from '../request.ts';
import { planRun, type RunPlan } from '../run.ts';
import { type Answer, unlessEjected, tell, wantsJson, warnOfUnusedPatterns, withoutEjected } from '../show.ts';
import { sinceOf } from '../since.ts';

const { directory: _directory, json: _json, ...options } = FLAGS;

export const plan: Command = {
  usage: 'plan',
  summary: 'Show what apply would do; writes nothing',
  options,
  examples: [
    ['$0 plan --diff', 'Also show the file changes'],
    ['$0 plan --format markdown', 'Print the report'],
    ['$0 plan --scope project --json', 'Only what would be committed, as JSON'],
  ],
  run: (flags) => planOrApply('plan', flags),
};

export const apply: Command = {
  usage: 'apply',
  summary: 'Write the Codex setup and its report',
  options: plan.options,
  examples: [
    ['$0 apply --trust', 'Write it, and switch it on in Codex'],
    ['$0 apply --all-projects --private --trust', 'Your home and every project that Claude trusts, for you alone'],
    ["$0 apply --exclude 'hook/Notification/*'", 'Leave some items out, now and later'],
  ],
  run: (flags) => planOrApply('apply', flags),
};

function planOrApply(command: 'plan' | 'apply', flags: Flags): number | Promise<number> {
  const answerTo = (request: Request, planned: RunPlan): Answer => planAnswer(command, request, planned);
  if (flags.allProjects) return forAllProjects(command, flags, plannedStep(answerTo));
  const request = requestOf(flags);
  const run = (): number => unlessEjected(request, (rest) => tell(flags, answerTo(rest, planHere(rest))));
  return command === 'apply' ? withRunLock(request.places, run) : run();
}

function planHere(request: Request): RunPlan {
  const planned = planRun(request);
  warnOfUnusedPatterns(planned.unusedPatterns);
  return planned;
}

export const check: Command<{ since?: string }> = {
  usage: 'check',
  summary: 'Exit 2 if the committed output is stale; for CI',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project' },
    'all-projects': FLAGS['all-projects'],
    verbose: FLAGS.verbose,
    diff: FLAGS.diff,
    strict: { ...FLAGS.strict, describe: 'Also exit 2 if an item is manual or invalid, or hooks are switched off' },
    since: { ...single, describe: 'Also list what changes for Codex since this git revision' },
    ...OPTION_FLAGS,
  },
  examples: [
    ['$0 check --diff', 'Show what is stale'],
    ['$0 check --since main', 'What this branch changes for Codex, guards first'],
    ['$0 check --scope all', 'Your personal output too'],
  ],
  run(flags) {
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
  },
};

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

export const undo: Command = {
  usage: 'undo',
  summary: 'Remove what apply wrote, and nothing else',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project and local' },
    'all-projects': FLAGS['all-projects'],
    force: { ...FLAGS.force, describe: 'Also remove output that was edited' },
    verbose: FLAGS.verbose,
  },
  examples: [
    ['$0 undo', "Remove this project's output"],
    ['$0 undo --scope all', 'And that of your home setup'],
    ['$0 undo -C ~/old/shop', 'Your personal output for a project that was moved or deleted'],
  ],
  run(flags) {
    if (flags.allProjects) return forAllProjects('undo', flags, unejectedStep(undoAnswer));
    const request = requestForMovedProject(flags) ?? requestOf(flags, ['project', 'local']);
    return withRunLock(request.places, () => unlessEjected(request, (rest) => tell(flags, undoAnswer(rest))));
  },
};
