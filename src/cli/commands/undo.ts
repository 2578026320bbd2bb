import type { Plan } from '../../model/plan.ts';
import { undoView } from '../../report/terminal/views.ts';
import type { Command } from '../command.ts';
import { EXIT, progress } from '../console.ts';
import { withRunLock } from '../destination/index.ts';
import { FLAGS } from '../flags.ts';
import { destinationOf, requestOf, type Request } from '../request.ts';
import { show } from '../show.ts';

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
  ],
  run(flags) {
    const request = requestOf(flags, ['project', 'local']);
    return withRunLock(request.places, () => applyEmptyPlan(request));
  },
};

async function applyEmptyPlan(request: Request): Promise<number> {
  const { scopes, flags } = request;
  const destination = destinationOf(request);
  const keepsUserOutput = !scopes.includes('user') && destination.earlier('user') !== undefined;
  const nothing = scopes.map((own) => ({ scope: own, outputs: [], sources: [], yielded: [] }));
  const { changes, trust } = destination.plan(nothing, { force: flags.force ?? false, trust: false });
  progress('Removing');
  await destination.write(changes);

  const plan: Plan = { scopes, items: [], changes, trust, reports: [], secrets: [] };
  const remarks = [
    changes.length > 0 &&
      scopes.includes('project') &&
      "Project trust stays as it is; it is under `[projects]` in Codex's own `config.toml`.",
    keepsUserOutput && 'The output of your home setup stays. `cc2codex undo --scope user` removes it.',
  ].filter((remark) => remark !== false);
  show(request, plan, (screen, shown) => undoView(screen, shown, remarks), { remarks });
  return EXIT.done;
}
