// The commands that make a plan and show it: plan, apply, check and undo.
import { appendFileSync, existsSync } from 'node:fs';
import { applying } from '../../base/collections.ts';
import { attempt, messageOf } from '../../base/errors.ts';
import { repositoryOf } from '../../base/repository.ts';
import { layoutOf, SCOPES, type Scope } from '../../model/layout.ts';
import { absolutePathOf, type Places } from '../../model/places.ts';
import type { Change, Plan } from '../../model/plan.ts';
import type { Since } from '../../model/since.ts';
import { annotations, jobSummary } from '../../report/github.ts';
import { hasConflicts, planView, checkView, undoView } from '../../report/terminal/plan.ts';
import { sinceSection } from '../../report/terminal/since.ts';
import { document } from '../../report/text.ts';
import { unitOf } from '../../sync/destination.ts';
import { contentHash } from '../../sync/plan/content.ts';
import { ledgerOf } from '../../sync/plan/ledger.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { EXIT, progress, print, screenFor, warn } from '../console.ts';
import { type Command, FLAGS, OPTION_FLAGS, single } from '../flags.ts';
import { requestOf, type Request, requestForMovedProject } from '../request.ts';
import { planRun, writeRun, type RunPlan, planRemoval } from '../run.ts';
import { warnOfIgnoredOutput, unlessEjected, runOf, show, wantsJson, withoutEjected } from '../show.ts';
import { hooksOffHints, sinceOf, unfoldingHints } from '../since.ts';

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
  run: (flags) => unlessEjected(requestOf(flags), (rest) => planAndShow('plan', rest)),
};

export const apply: Command = {
  usage: 'apply',
  summary: 'Write the Codex setup and its report',
  options: plan.options,
  examples: [
    ['$0 apply --trust', 'Write it, and switch it on in Codex'],
    ['$0 apply --plugin ralph-loop', 'Copy a plugin into the project, for the whole team'],
    ["$0 apply --exclude 'hook/Notification/*'", 'Leave some items out, now and later'],
  ],
  run(flags) {
    const request = requestOf(flags);
    return withRunLock(request.places, () => unlessEjected(request, (rest) => planAndShow('apply', rest)));
  },
};

/** `apply` is `plan`, and then that very plan written. */
function planAndShow(command: 'plan' | 'apply', request: Request): number {
  const planned = planRun(request);
  const run = runOf(command, request, planned);
  if (run.isWritten) {
    progress('Writing');
    writeRun(planned);
  }
  show(request, planned.plan, (screen, shown, diff) => planView(screen, shown, run, diff), {
    written: run.isWritten,
    switchedOn: run.switchedOn,
  });
  if (run.isWritten) warnOfIgnoredOutput(request.places, planned, { isQuick: true });
  if (hasConflicts(planned.plan)) return EXIT.failed;
  const { withheld, obstacles } = planned.plan.trust;
  const isLeftOff = run.isTrusting && withheld.length + obstacles.length > 0;
  return run.isRefusedAsStrict || isLeftOff ? EXIT.needsAttention : EXIT.done;
}

export const check: Command<{ since?: string }> = {
  usage: 'check',
  summary: 'Exit 2 if the committed output is stale; for CI',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project' },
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
  const isConverted = (scope: Scope): boolean =>
    existsSync(absolutePathOf(layoutOf(scope, places.project?.root).lock, places));
  if (!personal.some(isConverted)) return;
  const changes = attempt(() => planRun(withoutEjected(requestOf({ directory: flags.directory })).rest).plan.changes);
  if (!changes || changes.some(({ scope }) => personal.includes(scope)))
    warn(`Your personal output ${changes ? 'is stale' : 'was not compared'}. See \`cc2codex check --scope all\`.`);
  else if (!wantsJson(flags)) print('Your personal output is current. It fails a check only with `--scope all`.\n');
}

function checkScopes(request: Request, compare: (made: RunPlan) => Since | undefined): number {
  const made = planRun(request);
  const switches = hooksOffHints(request.places, made);
  const hints = [...switches, ...unfoldingHints(made.plan.changes), ...made.plan.hints];
  const planned = { ...made, plan: asGitSeesIt({ ...made.plan, hints }, request.places) };
  const run = runOf('check', request, planned);
  const since = compare(made);
  tellGitHub(request, planned.plan, since);
  show(request, planned.plan, (screen, shown, lines) => checkView(screen, shown, run, lines, since), {
    stale: planned.plan.changedItems,
    since,
  });
  warnOfIgnoredOutput(request.places, planned, { isQuick: false });
  const isRefused = run.isRefusedAsStrict || (request.flags.strict === true && switches.length > 0);
  return planned.plan.changes.length > 0 || isRefused ? EXIT.needsAttention : EXIT.done;
}

/** Where git disregards modes, a file that differs in its mode alone is committed as it should be. */
function asGitSeesIt(plan: Plan, { project }: Places): Plan {
  const isOnlyMode = ({ scope, before, after }: Change): boolean =>
    scope === 'project' && before !== undefined && after !== undefined && contentHash(before) === contentHash(after);
  if (!project || !plan.changes.some(isOnlyMode) || repositoryOf(project).tracksModes()) return plan;
  const changes = plan.changes.filter((change) => !isOnlyMode(change));
  return { ...plan, changes, changedItems: changes.length > 0 ? plan.changedItems : [] };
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
    force: { ...FLAGS.force, describe: 'Also remove output that was edited' },
    verbose: FLAGS.verbose,
  },
  examples: [
    ['$0 undo', "Remove this project's output"],
    ['$0 undo --scope all', 'And that of your home setup'],
    ['$0 undo -C ~/old/shop', 'Your personal output for a project that was moved or deleted'],
  ],
  run(flags) {
    const request = requestForMovedProject(flags) ?? requestOf(flags, ['project', 'local']);
    return withRunLock(request.places, () => unlessEjected(request, applyEmptyPlan));
  },
};

function applyEmptyPlan(request: Request): number {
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
    keepsUserOutput && 'The output of your home setup stays. `cc2codex undo --scope user` removes it.',
  );
  show(request, removal, (screen, shown) => undoView(screen, shown, remarks), { remarks });
  return EXIT.done;
}
