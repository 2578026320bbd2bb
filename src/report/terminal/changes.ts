// What the terminal says of changes: files, conflicts, changed items and the diff.
import { posix } from 'node:path';
import { groupBy, sortedBy } from '../../base/collections.ts';
import type { Item } from '../../model/item.ts';
import { isAlwaysRegenerated } from '../../model/output.ts';
import { GUARD_CHANGES, type ChangedItem, type Change, type Plan } from '../../model/plan.ts';
import { unifiedDiff } from '../diff.ts';
import { counted, visible } from '../text.ts';
import { GUARD_CHANGE_WORDS } from '../verdict.ts';
import { firstFew, fitted, nameOf, paint, placeOf, section, wrapped, type Colour, type Screen } from './screen.ts';

const CHANGES_SHOWN = 14;
const CONFLICTS_SHOWN = 8;
const GUARDS_SHOWN = 8;
/** Folders whose many files are counted on one line. */
const BULK_FOLDER = /^.*?\/(?:skills|agents|cc2codex\/plugins\/[^/]+|cc2codex\/projects\/[^/]+)\//;
const ACTION_COLOURS: Record<Change['action'], Colour> = {
  create: 'green',
  update: 'yellow',
  delete: 'red',
  conflict: 'red',
};
const DIFF_COLOURS: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };

/** `folderOf` gives the folder on whose line a file is counted. By default only a long list is counted so. */
export function changesSection(
  screen: Screen,
  title: string,
  changes: Change[],
  folderOf = (path: string): string | undefined =>
    changes.length > CHANGES_SHOWN ? BULK_FOLDER.exec(path)?.[0] : undefined,
): string[] {
  const lineOf = ({ path }: Change): string => (screen.isVerbose ? path : (folderOf(path) ?? path));
  const groups = groupBy(
    changes.filter(({ action }) => action !== 'conflict'),
    (change) => `${lineOf(change)}\0${change.action}`,
  );
  const lines = firstFew(
    screen,
    sortedBy(groups, ([key]) => key),
    CHANGES_SHOWN,
    ([, group]) =>
      group.slice(0, 1).map((first) => {
        const what = group.length > 1 ? `${lineOf(first)} (${counted(group.length, 'file')})` : first.path;
        return `  ${paint(screen, ACTION_COLOURS[first.action], first.action)}  ${visible(what)}`;
      }),
  );
  return section(screen, title, lines);
}

export function conflictingChanges({ changes }: Pick<Plan, 'changes'>): Change[] {
  return changes.filter(({ action }) => action === 'conflict');
}

export function hasConflicts(plan: Pick<Plan, 'changes'>): boolean {
  return conflictingChanges(plan).length > 0;
}

export function conflictsSection(
  screen: Screen,
  plan: Plan,
  adviceOn = (change: Change): string => waysOut(change, plan.items),
): string[] {
  const lines = firstFew(screen, conflictingChanges(plan), CONFLICTS_SHOWN, (change) => [
    ...conflictLines(screen, change),
    ...wrapped(screen, change.conflict?.canForce ? adviceOn(change) : '', '    '),
  ]);
  return section(screen, 'Conflicts', lines, 'red');
}

export function conflictLines(screen: Screen, { path, conflict }: Change): string[] {
  return [`  ${paint(screen, 'cyan', visible(path))}`, ...wrapped(screen, conflict?.cause ?? '', '    ')];
}

function waysOut({ role, scope, items: ids }: Change, items: Item[]): string {
  const behind = items.filter((item) => item.scope === scope && ids.includes(item.id)).slice(0, 3);
  const editable = behind.filter(({ isForeign }) => !isForeign).map((item) => placeToEdit(item, role));
  const ways = [
    ...(editable.length > 0 ? [`make the edit in ${editable.join(', ')}`] : []),
    'overwrite it with `--force`',
    ...behind.slice(0, 1).map(({ id }) => `keep yours with \`--exclude '${id}'\``),
  ];
  return `You can ${ways.join(', or ')}.`;
}

/** The source of a plugin, or of a skill's other files, is a whole folder. */
function placeToEdit({ kind, label, source }: Item, role: Change['role']): string {
  if (kind === 'plugin') return `the plugin ${label} itself`;
  return role === 'skillFile' ? visible(posix.dirname(source.path)) : placeOf(source);
}

/** The guards that Codex has now and that the plan takes away or weakens, whatever became of their source. */
export function lostGuardsSection(screen: Screen, { changedItems }: Plan): string[] {
  const lost = changedItems.filter(({ guard }) => guard === 'removed' || guard === 'weakened');
  const lines = firstFew(screen, lost, GUARDS_SHOWN, ({ id, scope, guard }) => [
    `  ${paint(screen, 'cyan', visible(id))} (${scope})${guard === 'weakened' ? ', weakened' : ''}`,
  ]);
  return section(screen, 'Guards that `apply` takes out of Codex', lines, 'yellow');
}

/** Guards first, those that are lost before those that are new. */
export function changedItemsSection(screen: Screen, title: string, changed: ChangedItem[]): string[] {
  const ranked = sortedBy(changed, ({ guard }) => String(guard ? GUARD_CHANGES.indexOf(guard) : GUARD_CHANGES.length));
  const lines = firstFew(screen, ranked, CHANGES_SHOWN, (item) => {
    const name = fitted(screen, nameOf(item), 2);
    const what = item.guard ? `guard ${GUARD_CHANGE_WORDS[item.guard]}` : item.change;
    const place = item.source ? `${placeOf(item.source)}  ` : '';
    return [`  ${paint(screen, 'cyan', name)}  ${paint(screen, 'dim', place)}${what}`];
  });
  return section(screen, title, lines);
}

/** Otherwise `apply` and a formatter would undo each other's work for ever. */
export function formatterHint(screen: Screen, { changes, changedItems }: Plan): string[] {
  const isRewritten = ({ role, action }: Change): boolean =>
    action === 'update' && role !== undefined && isAlwaysRegenerated(role);
  if (changedItems.length > 0 || changes.length === 0 || !changes.every(isRewritten)) return [];
  return wrapped(screen, 'No item changed. If a formatter rewrote these files, have it skip them.');
}

export function diffSection(screen: Screen, { changes, secrets }: Plan): string[] {
  return unifiedDiff(changes, secrets).map((line) => {
    const colour = /^(?:---|\+\+\+) /.test(line) ? 'bold' : DIFF_COLOURS[line.charAt(0)];
    return colour ? paint(screen, colour, line) : line;
  });
}
