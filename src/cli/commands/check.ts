import { appendFileSync } from 'node:fs';
import { messageOf, UserError } from '../../base/errors.ts';
import { repositoryOf } from '../../base/repository.ts';
import type { Places } from '../../model/places.ts';
import type { ChangedItem, Since, Change, Plan } from '../../model/plan.ts';
import { annotations, jobSummary } from '../../report/github.ts';
import { checkView } from '../../report/terminal/plan.ts';
import { contentHash } from '../../sync/plan/content.ts';
import { changedSince } from '../../sync/since.ts';
import { EXIT, print, warn } from '../console.ts';
import { type Command, FLAGS, OPTION_FLAGS, single } from '../flags.ts';
import { warnOfIgnoredOutput } from '../ignored-output.ts';
import { requestOf, type Request } from '../request.ts';
import { planRun, type RunPlan } from '../run.ts';
import { unlessEjected, runOf, show, wantsJson } from '../show.ts';

const { scope, verbose, diff, strict } = FLAGS;

export const check: Command<{ since?: string }> = {
  usage: 'check',
  summary: 'Exit 2 if the committed output is stale; for CI',
  options: {
    scope: { ...scope, defaultDescription: 'project' },
    verbose,
    diff,
    strict: { ...strict, describe: 'Also exit 2 if an item is manual or invalid' },
    since: { ...single, describe: 'Also list what changes for Codex since this git revision' },
    ...OPTION_FLAGS,
  },
  examples: [
    ['$0 check --diff', 'Show what is stale'],
    ['$0 check --since main', 'What this branch changes for Codex, guards first'],
    ['$0 check --scope all', 'Your personal output too'],
  ],
  run: (flags) => unlessEjected(requestOf(flags, ['project']), (request) => checkScopes(request, flags.since)),
};

function checkScopes(request: Request, revision: string | undefined): number {
  const made = planRun(request);
  const planned = { ...made, plan: asGitSeesIt(made.plan, request.places) };
  const run = runOf('check', request, planned);
  const since = revision === undefined ? undefined : sinceOf(revision, made);
  if (process.env.GITHUB_ACTIONS === 'true') tellGitHub(request, planned.plan, since?.items);
  show(request, planned.plan, (screen, shown, lines) => checkView(screen, shown, run, lines, since), {
    stale: planned.plan.changedItems,
    since,
  });
  warnOfIgnoredOutput(request.places, planned, { isQuick: false });
  return planned.plan.changes.length > 0 || run.isRefusedAsStrict ? EXIT.needsAttention : EXIT.done;
}

function sinceOf(revision: string, { units }: RunPlan): Since {
  const shared = units.filter(({ scope }) => scope === 'project');
  const project = shared.find(({ folder }) => folder === '.')?.places.project;
  if (!project) throw new UserError('--since needs the project scope.');
  return { revision, items: changedSince(revision, project.root, shared) };
}

/** Where git disregards modes, a file that differs in its mode alone is committed as it should be. */
function asGitSeesIt(plan: Plan, { project }: Places): Plan {
  const isOnlyMode = ({ scope, before, after }: Change): boolean =>
    scope === 'project' && before !== undefined && after !== undefined && contentHash(before) === contentHash(after);
  if (!project || !plan.changes.some(isOnlyMode) || repositoryOf(project).tracksModes()) return plan;
  const changes = plan.changes.filter((change) => !isOnlyMode(change));
  return { ...plan, changes, changedItems: changes.length > 0 ? plan.changedItems : [] };
}

function tellGitHub({ flags, places }: Request, plan: Plan, proposed?: ChangedItem[]): void {
  const lines = annotations(plan, places.project?.fromGitRoot ?? '.', flags.strict ?? false, proposed);
  // The runner reads both streams, and JSON must stay whole.
  print(lines.map((line) => `${line}\n`).join(''), wantsJson(flags) ? process.stderr : process.stdout);
  try {
    if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, jobSummary(plan, proposed));
  } catch (error) {
    warn(`the job summary was not written: ${messageOf(error)}`);
  }
}
