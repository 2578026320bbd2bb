// What a command did in one place, in one line, for the views that cover many.
import { applying } from '../../base/collections.ts';
import { isConverted, isLeftBehind } from '../../model/outcome.ts';
import { type Plan, conflictingChanges } from '../../model/plan.ts';
import { isActive, problemsOf, type Verification } from '../../model/verification.ts';
import { counted, visible } from '../text.ts';
import { setupVerdict } from '../verdict.ts';
import { whyHooksAreOff, type CommandRun } from './plan.ts';
import { padded, paint, placeOf, wrapped, type Colour, type Screen } from './screen.ts';

/** Of the screen's width. A longer name pushes its own line aside. */
const NAME_SHARE = 0.45;

/** How many items convert, and what of the verdict needs a look. A project's line leaves the home's items out. */
function itemSummary({ items: all, scopes }: Plan, { stalled }: Pick<CommandRun, 'stalled'>): string {
  const items = scopes.includes('project') ? all.filter(({ scope }) => scope !== 'user') : all;
  const verdict = setupVerdict(items, { stalled });
  const countOf = (topic: string): number => verdict.find((line) => line.topic === topic)?.items.length ?? 0;
  const [faulty] = items.filter(({ outcome }) => outcome === 'invalid');
  const left = items.filter(isLeftBehind).length;
  return applying(
    `${items.filter(({ outcome }) => isConverted(outcome)).length} converted`,
    left > 0 && `${left} left to you`,
    faulty && `a fault in ${placeOf(faulty.source)}`,
    countOf('guard') > 0 && counted(countOf('guard'), 'weaker guard'),
    countOf('stalled') > 0 && `${counted(countOf('stalled'), 'guard')} cannot run`,
  ).join(', ');
}

export function planSummary(plan: Plan, run: CommandRun, countsFiles: boolean = true): string {
  const [conflict] = conflictingChanges(plan);
  if (conflict) return `conflict in ${conflict.path}; nothing was written`;
  const files = `${counted(plan.changes.length, 'file')} ${run.isWritten ? 'written' : 'to write'}`;
  const isOnDisk = run.isWritten || plan.changes.length === 0;
  return applying(
    itemSummary(plan, run),
    run.isRefusedAsStrict ? 'refused by --strict' : countsFiles && (plan.changes.length > 0 ? files : 'no changes'),
    plan.trust.withheld.length > 0 ? 'trust is withheld' : isOnDisk && whyHooksAreOff(plan, isOnDisk),
  ).join('; ');
}

export function checkSummary({ changes }: Plan, isRefused: boolean): string {
  if (changes.length > 0) return `stale (${counted(changes.length, 'file')})`;
  return isRefused ? 'current, but refused by --strict' : 'current';
}

export function undoSummary({ changes }: Plan): string {
  const edited = conflictingChanges({ changes }).length;
  if (changes.length === 0) return 'nothing to undo';
  const left = edited > 0 ? `; ${counted(edited, 'edited file')} left` : '';
  return `${counted(changes.length - edited, 'file')} restored or removed${left}`;
}

export function verifySummary({ items, problems }: Verification): string {
  const [first] = [...problems, ...items.flatMap(problemsOf)];
  return applying(`${items.filter(isActive).length} of ${items.length} active`, first?.message).join('. ');
}

/** Lines up the summaries of these places. One that is too long for the screen goes on below itself. */
export function placeLiner(screen: Screen, names: string[]): (name: string, text: string, colour?: Colour) => string {
  const width = Math.min(Math.max(...names.map(({ length }) => length)), Math.floor(screen.width * NAME_SHARE));
  return (name, text, colour = 'cyan') =>
    wrapped(screen, text, ' '.repeat(width + 2), `${paint(screen, colour, padded(visible(name), width))}  `).join('\n');
}
