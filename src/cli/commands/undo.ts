import { applying } from '../../base/collections.ts';
import { undoView } from '../../report/terminal/plan.ts';
import { unitOf } from '../../sync/destination.ts';
import { ledgerOf } from '../../sync/plan/ledger.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { EXIT, progress } from '../console.ts';
import { type Command, FLAGS } from '../flags.ts';
import { requestForMovedProject, requestOf, type Request } from '../request.ts';
import { planRemoval, writeRun } from '../run.ts';
import { unlessEjected, show } from '../show.ts';

const { scope, verbose, force } = FLAGS;

export const undo: Command = {
  usage: 'undo',
  summary: 'Remove what apply wrote, and nothing else',
  options: {
    scope: { ...scope, defaultDescription: 'project and local' },
    force: { ...force, describe: 'Also remove output that was edited' },
    verbose,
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

  const plan = { ...planned.plan, changedItems: [] };
  const remarks = applying(
    plan.changes.length > 0 &&
      scopes.includes('project') &&
      "Project trust stays as it is; it is under `[projects]` in Codex's own `config.toml`.",
    request.scopes.includes('project') &&
      planned.projects.some(({ request: { places } }) => places.project?.hasTeamOutput) &&
      'The output that the repository commits stays, since you converted it with `--private`.',
    keepsUserOutput && 'The output of your home setup stays. `cc2codex undo --scope user` removes it.',
  );
  show(request, plan, (screen, shown) => undoView(screen, shown, remarks), { remarks });
  return EXIT.done;
}
