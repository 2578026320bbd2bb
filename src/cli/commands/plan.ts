import { hasConflicts, planView } from '../../report/terminal/plan.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { EXIT, progress } from '../console.ts';
import { type Command, FLAGS } from '../flags.ts';
import { warnOfIgnoredOutput } from '../ignored-output.ts';
import { requestOf, type Request } from '../request.ts';
import { planRun, writeRun } from '../run.ts';
import { unlessEjected, runOf, show } from '../show.ts';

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
