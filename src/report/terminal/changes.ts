// The parts of a terminal view that say what a plan changes: files, items, conflicts and the diff.
import { posix } from 'node:path';
import { applying, inBrief, groupBy, sortedBy, unique } from '../../base/collections.ts';
import type { Item } from '../../model/item.ts';
import { isAlwaysRegenerated } from '../../model/output.ts';
import { type Plan, GUARD_CHANGES, type ChangedItem, type Change, conflictingChanges } from '../../model/plan.ts';
import { unifiedDiff } from '../diff.ts';
import { GUARD_CHANGE_WORDS } from '../findings.ts';
import { counted, visible } from '../text.ts';
import {
  labelled,
  paint,
  nameOf,
  section,
  wrapped,
  type Screen,
  firstFew,
  fitted,
  placeOf,
  type Colour,
} from './screen.ts';

const CHANGES_SHOWN = 14;
const STALE_SHOWN = 6;
const CONFLICTS_SHOWN = 8;
const GUARDS_SHOWN = 8;
const PLACES_SHOWN = 4;
/** Folders whose many files are counted on one line. */
const BULK_FOLDER = /^.*?\/(?:skills|agents|cc2codex\/plugins\/[^/]+|cc2codex\/projects\/[^/]+)\//;
const ACTION_COLOURS: Record<Change['action'], Colour> = {
  create: 'green',
  update: 'yellow',
  delete: 'red',
  conflict: 'red',
};
const DIFF_COLOURS: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };

/** Gives the folder on whose line a file is counted. */
type FolderOf = (path: string) => string | undefined;

/** How many files change, and in which folders. */
export function filesLine(screen: Screen, changes: Change[], isWritten: boolean): string[] {
  if (changes.length === 0) return labelled(screen, 'No changes', 'the output is up to date');
  const settled = changes.filter(({ action }) => action !== 'conflict');
  const places = unique(settled.map(({ path }) => /^(?:.*?\/)??\.\w+\//.exec(path)?.[0] ?? path));
  const foldersFirst = sortedBy(places, (place) => (place.endsWith('/') ? '0' : '1'));
  const deleted = settled.filter(({ action }) => action === 'delete').length;
  const count = `${counted(settled.length, 'file')}${deleted > 0 ? ` (${deleted} ${isWritten ? 'deleted' : 'to delete'})` : ''}`;
  const text = `${count}: ${inBrief(foldersFirst, PLACES_SHOWN)}`;
  return settled.length > 0 ? labelled(screen, isWritten ? 'Written' : 'To write', text) : [];
}

/** By default only a long list is counted by folder. */
export function changeLines(
  screen: Screen,
  changes: Change[],
  folderOf: FolderOf = (path) => (changes.length > CHANGES_SHOWN ? BULK_FOLDER.exec(path)?.[0] : undefined),
  limit: number = CHANGES_SHOWN,
): string[] {
  const lineOf = ({ path }: Change): string => (screen.isVerbose ? path : (folderOf(path) ?? path));
  const settled = changes.filter(({ action }) => action !== 'conflict');
  const byLine = groupBy(settled, (change) => `${lineOf(change)}\0${change.action}`);
  const groups = sortedBy(byLine, ([key]) => key);
  return firstFew(screen, groups, limit, ([, group]) => {
    const [first] = group;
    const what = group.length > 1 ? `${lineOf(first)} (${counted(group.length, 'file')})` : first.path;
    return [`  ${paint(screen, ACTION_COLOURS[first.action], first.action)}  ${visible(what)}`];
  });
}

export function staleSections(screen: Screen, { changes, changedItems }: Plan, folderOf?: FolderOf): string[][] {
  return [
    section(screen, 'Stale items', changedLines(screen, changedItems, STALE_SHOWN)),
    section(screen, 'Stale files', changeLines(screen, changes, folderOf, STALE_SHOWN)),
  ];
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
  const ways = applying(
    editable.length > 0 && `make the edit in ${editable.join(', ')}`,
    'overwrite it with `--force`',
    behind[0] && `keep yours with \`--exclude '${behind[0].id}'\``,
  );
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
export function changedLines(screen: Screen, changed: ChangedItem[], limit: number): string[] {
  const ranked = sortedBy(changed, ({ guard }) => String(guard ? GUARD_CHANGES.indexOf(guard) : GUARD_CHANGES.length));
  return firstFew(screen, ranked, limit, (item) => {
    const what = item.guard ? `guard ${GUARD_CHANGE_WORDS[item.guard]}` : item.change;
    const name = `  ${paint(screen, 'cyan', fitted(screen, nameOf(item), 2))}  `;
    return wrapped(screen, `${item.source ? placeOf(item.source) : ''} ${what}`, '      ', name);
  });
}

/** A stranger's update may not hide a guard below the cut. The sources all lie in the plugin's copy. */
export function updateLines(screen: Screen, changed: ChangedItem[]): string[] {
  const limit = changed.filter(({ guard }) => guard).length + GUARDS_SHOWN;
  return changedLines(
    screen,
    changed.map((item) => ({ ...item, source: undefined })),
    limit,
  );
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
