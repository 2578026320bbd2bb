import { hasConflicts } from '../../report/terminal/next-steps.ts';
import { planView } from '../../report/terminal/views.ts';
import type { Command } from '../command.ts';
import { EXIT, progress } from '../console.ts';
import { FLAGS } from '../flags.ts';
import { warnOfIgnoredOutput } from '../ignored-output.ts';
import { makePlan } from '../pipeline.ts';
import { destinationOf, requestOf, type Request } from '../request.ts';
import { runOf, show } from '../show.ts';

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
  run: (flags) => planAndShow('plan', requestOf(flags)),
};

/** `apply` is `plan`, and then that very plan written. */
export async function planAndShow(command: 'plan' | 'apply', request: Request): Promise<number> {
  const destination = destinationOf(request);
  const planned = makePlan(request, destination);
  const run = runOf(command, request, planned);
  if (run.isWritten) {
    progress('Writing');
    await destination.write(planned.plan.changes);
  }
  show(request, planned.plan, (screen, shown, diff) => planView(screen, shown, run, diff), {
    written: run.isWritten,
    switchedOn: run.switchedOn,
  });
  if (run.isWritten) warnOfIgnoredOutput(request.places, planned.plan.changes, { isQuick: true });
  if (hasConflicts(planned.plan)) return EXIT.failed;
  return run.isRefusedAsStrict || planned.plan.trust.withheld.length > 0 ? EXIT.needsAttention : EXIT.done;
}
