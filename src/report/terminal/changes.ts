import { posix } from 'node:path';
import { groupBy, sortedBy } from '../../model/collections.ts';
import type { Item } from '../../model/item.ts';
import type { Change, Plan } from '../../model/plan.ts';
import { unifiedDiff } from '../diff.ts';
import { removedGuards, wasFormatted } from '../stale.ts';
import { counted, visible } from '../text.ts';
import { firstFew, paint, placeOf, section, wrapped, type Colour, type Screen } from './screen.ts';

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

export function changesSection(screen: Screen, title: string, changes: Change[]): string[] {
  const isShort = screen.isVerbose || changes.length <= CHANGES_SHOWN;
  const folderOf = ({ path }: Change): string => (isShort ? path : (BULK_FOLDER.exec(path)?.[0] ?? path));
  const groups = groupBy(
    changes.filter(({ action }) => action !== 'conflict'),
    (change) => `${folderOf(change)}\0${change.action}`,
  );
  const lines = firstFew(
    screen,
    sortedBy(groups, ([key]) => key),
    CHANGES_SHOWN,
    ([, group]) =>
      group.slice(0, 1).map((first) => {
        const what = group.length > 1 ? `${folderOf(first)} (${counted(group.length, 'file')})` : first.path;
        return `  ${paint(screen, ACTION_COLOURS[first.action], first.action)}  ${visible(what)}`;
      }),
  );
  return section(screen, title, lines);
}

export function conflictsSection(screen: Screen, { changes, items }: Plan): string[] {
  const conflicts = changes.filter(({ action }) => action === 'conflict');
  const lines = firstFew(screen, conflicts, CONFLICTS_SHOWN, ({ path, scope, conflict, items: ids }) => {
    const behind = items.filter((item) => item.scope === scope && ids.includes(item.id)).slice(0, 3);
    const waysOut = [
      ...(behind.length > 0 ? [`make the edit in ${behind.map((item) => originOf(item, path)).join(', ')}`] : []),
      ...(conflict?.canForce ? ['overwrite it with `--force`'] : []),
      ...behind.slice(0, 1).map(({ id }) => `keep yours with \`--exclude '${id}'\``),
    ];
    return [
      `  ${paint(screen, 'cyan', visible(path))}`,
      ...wrapped(screen, conflict?.cause ?? '', '    '),
      ...wrapped(screen, conflict?.canForce ? `You can ${waysOut.join(', or ')}.` : '', '    '),
    ];
  });
  return section(screen, 'Conflicts', lines, 'red');
}

/** The source of a plugin, or of a skill's other files, is a whole folder. */
function originOf({ kind, label, source }: Item, path: string): string {
  if (kind === 'plugin') return `the plugin ${label} itself`;
  return kind === 'skill' && !path.endsWith('/SKILL.md') ? visible(posix.dirname(source.path)) : placeOf(source);
}

export function removedGuardsSection(screen: Screen, plan: Plan): string[] {
  const lines = firstFew(screen, removedGuards(plan), GUARDS_SHOWN, ({ id, scope }) => [
    `  ${paint(screen, 'cyan', visible(id))} (${scope})`,
  ]);
  return section(screen, 'Guards that `apply` takes out of Codex', lines, 'yellow');
}

/** Otherwise `apply` and the formatter would undo each other's work for ever. */
export function formatterHint(screen: Screen, plan: Plan): string[] {
  const hint = 'A formatter rewrote generated files. Have it skip `.agents/`, `.codex/`, `AGENTS.md` and the report.';
  return wasFormatted(plan) ? wrapped(screen, hint) : [];
}

export function diffSection(screen: Screen, { changes, secrets }: Plan): string[] {
  return unifiedDiff(changes, secrets).map((line) => {
    const colour = /^(?:---|\+\+\+) /.test(line) ? 'bold' : DIFF_COLOURS[line.charAt(0)];
    return colour ? paint(screen, colour, line) : line;
  });
}
