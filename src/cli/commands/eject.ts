import { existsSync } from 'node:fs';
import { UserError } from '../../base/errors.ts';
import { layoutOf } from '../../model/layout.ts';
import { absolutePathOf } from '../../model/places.ts';
import { jsonDocument } from '../../report/json.ts';
import { masker } from '../../report/mask.ts';
import { hasConflicts } from '../../report/terminal/changes.ts';
import { ejectView } from '../../report/terminal/eject.ts';
import { document } from '../../report/text.ts';
import { carryOut, planEject, unfinishedEject } from '../../sync/eject/index.ts';
import type { EjectPlan } from '../../sync/eject/journal.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { EXIT, print, screenFor } from '../console.ts';
import { withoutEjected, unlessEjected } from '../ejected.ts';
import { type Command, FLAGS } from '../flags.ts';
import { requestOf, type Request } from '../request.ts';
import { planRun } from '../run.ts';

export const eject: Command<{ dryRun?: boolean }> = {
  usage: 'eject',
  summary: 'Hand the output over, so that the Claude files can be deleted',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project and local' },
    'dry-run': { type: 'boolean', describe: 'Show what would happen; writes nothing' },
    verbose: FLAGS.verbose,
  },
  examples: [
    ['$0 eject --dry-run', 'See what would be copied, and what could then be deleted'],
    ['$0 eject --scope all', 'This project and your home setup'],
  ],
  run(flags) {
    const request = requestOf(flags, ['project', 'local']);
    const finish = (plan: EjectPlan): number => {
      const written = !flags.dryRun;
      if (written) carryOut(plan, request.places);
      print(
        flags.json
          ? jsonDocument({ ...plan.ejection, written })
          : document(ejectView(screenFor(flags.verbose), plan.ejection, written)),
      );
      return EXIT.done;
    };
    return withRunLock(request.places, () => {
      const unfinished = unfinishedEject(request.places);
      if (unfinished) return finish(unfinished);
      const { ejected, rest } = withoutEjected(request);
      const hasMore = rest.scopes.some((scope) =>
        existsSync(absolutePathOf(layoutOf(scope, request.places.project?.root).lock, request.places)),
      );
      return unlessEjected(ejected.length > 0 && !hasMore ? { ...request, scopes: ejected } : request, (left) =>
        finish(planOf(left)),
      );
    });
  },
};

function planOf(request: Request): EjectPlan {
  if (request.coveredBy)
    throw new UserError(
      'This is a package, and eject is for the whole repository.',
      `Run it in ${request.coveredBy.root}.`,
    );
  const { plan, projects, units } = planRun({ ...request, skipsTeamOutput: true });
  if (plan.changes.length > 0) {
    const scope = request.flags.scope ? ` --scope ${request.flags.scope}` : '';
    throw new UserError(
      `The output is ${hasConflicts(plan) ? 'in conflict' : 'stale'} (${plan.changes[0]?.path}), so it cannot be handed over.`,
      `Run \`cc2codex apply${scope}\` first.`,
    );
  }
  const packages = projects.slice(1).map(({ folder }) => folder);
  const scopes = units.flatMap(({ folder, scope, converted, places, report }) =>
    converted && (converted.items.length > 0 || converted.table.grants?.length)
      ? {
          ...converted,
          places,
          report: report?.path,
          shape: {
            packages: folder === '.' && packages.length > 0 && scope !== 'user' ? packages : undefined,
            isPrivate: (scope === 'local' && places.project?.isAllLocal) || undefined,
          },
        }
      : [],
  );
  if (scopes.length === 0 && request.places.project?.hasTeamOutput)
    throw new UserError(
      'You have no output of your own here, and --private leaves alone what the repository commits.',
      'To eject that for the whole team, run `cc2codex apply --no-private` first.',
    );
  if (scopes.length === 0)
    throw new UserError('There is no converted setup here.', 'For your home setup, add --scope user.');
  const { steps, ejection } = planEject(scopes, request.places);
  const mask = masker(plan.secrets);
  const mentions = ejection.mentions.map((mention) => ({ ...mention, text: mask(mention.text) }));
  return { steps, ejection: { ...ejection, mentions } };
}
