import { appendFileSync } from 'node:fs';
import { repositoryOf } from '../../host/source-repository.ts';
import { messageOf } from '../../model/errors.ts';
import type { Places } from '../../model/places.ts';
import type { Change, Plan } from '../../model/plan.ts';
import { contentHash } from '../../plan/content.ts';
import { annotations, jobSummary } from '../../report/github.ts';
import { staleItems } from '../../report/stale.ts';
import { checkView } from '../../report/terminal/views.ts';
import type { Command } from '../command.ts';
import { EXIT, print, warn } from '../console.ts';
import { FLAGS } from '../flags.ts';
import { warnOfIgnoredOutput } from '../ignored-output.ts';
import { makePlan } from '../pipeline.ts';
import { destinationOf, requestOf, type Request } from '../request.ts';
import { runOf, show, wantsJson } from '../show.ts';

const { scope, verbose, diff, strict, exclude, plugin, report } = FLAGS;

export const check: Command = {
  usage: 'check',
  summary: 'Exit 2 if the committed output is stale; for CI',
  options: {
    scope: { ...scope, defaultDescription: 'project' },
    verbose,
    diff,
    strict: { ...strict, describe: 'Also exit 2 if an item is manual or invalid' },
    exclude,
    plugin,
    report,
  },
  examples: [
    ['$0 check --diff', 'Show what is stale'],
    ['$0 check --scope all', 'Your personal output too'],
  ],
  run(flags) {
    const request = requestOf(flags, ['project']);
    const made = makePlan(request, destinationOf(request));
    const planned = { ...made, plan: asGitSeesIt(made.plan, request.places) };
    const run = runOf('check', request, planned);
    if (process.env.GITHUB_ACTIONS === 'true') tellGitHub(request, planned.plan);
    show(request, planned.plan, (screen, shown, lines) => checkView(screen, shown, run, lines), {
      stale: staleItems(planned.plan),
    });
    warnOfIgnoredOutput(request.places, planned.plan.changes, { isQuick: false });
    return planned.plan.changes.length > 0 || run.isRefusedAsStrict ? EXIT.needsAttention : EXIT.done;
  },
};

/** Where git disregards modes, a file that differs in its mode alone is committed as it should be. */
function asGitSeesIt(plan: Plan, { project }: Places): Plan {
  const isOnlyMode = ({ scope, before, after }: Change): boolean =>
    scope === 'project' && before !== undefined && after !== undefined && contentHash(before) === contentHash(after);
  if (!project || !plan.changes.some(isOnlyMode) || repositoryOf(project).tracksModes()) return plan;
  return { ...plan, changes: plan.changes.filter((change) => !isOnlyMode(change)) };
}

function tellGitHub({ flags, places }: Request, plan: Plan): void {
  const lines = annotations(plan, places.project?.fromGitRoot ?? '.', flags.strict ?? false);
  // The runner reads both streams, and JSON must stay whole.
  print(lines.map((line) => `${line}\n`).join(''), wantsJson(flags) ? process.stderr : process.stdout);
  try {
    if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, jobSummary(plan));
  } catch (error) {
    warn(`the job summary was not written: ${messageOf(error)}`);
  }
}
