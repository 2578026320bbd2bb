// What `check` tells GitHub Actions: marks in a pull request's files, and the job's summary.
import { applying } from '../base/collections.ts';
import { posix } from 'node:path';
import type { Item, Source } from '../model/item.ts';
import { definitionOf } from '../model/notes/index.ts';
import { GUARD_CHANGES, itemKey, type ChangedItem, type Plan } from '../model/plan.ts';
import { VERDICT_TOPICS, findingsOf, messageOfNote, GUARD_CHANGE_WORDS } from './findings.ts';
import { code, document, folded, plain, table, visible } from './text.ts';

const STALE_FIX = 'Run `cc2codex apply` and commit the result.';
const UNFOLDED_ROWS = 20;

/**
 * Workflow commands that mark sources and outputs in a pull request. Their paths start at the git root.
 * `proposed` is what the pull request changes.
 */
export function annotations(
  plan: Plan,
  fromGitRoot: string,
  isStrict: boolean,
  proposed: ChangedItem[] = [],
): string[] {
  const annotation = (level: string, source: Source | undefined, message: string): string => {
    const file = source && commandValue(posix.join(fromGitRoot, source.path)).replace(/[:,]/g, encodeURIComponent);
    const place = file ? `file=${file}${source.line ? `,line=${source.line}` : ''},` : '';
    return `::${level} ${place}title=cc2codex::${commandValue(message)}`;
  };
  const refused = plan.items.filter(({ outcome }) => outcome === 'invalid' || (isStrict && outcome === 'manual'));
  return [
    ...plan.changedItems.flatMap(({ id, source }) =>
      source ? annotation('error', source, `The Codex output for ${id} is stale. ${STALE_FIX}`) : [],
    ),
    ...plan.changes.map(({ path, action, conflict }) =>
      annotation('error', { path }, conflict?.cause ?? `${path} is stale (${action}). ${STALE_FIX}`),
    ),
    ...refused.flatMap(({ source, outcome, notes }) =>
      notes
        .filter((note) => definitionOf(note.code).outcome === outcome)
        .map((note) => annotation(isStrict ? 'error' : 'warning', source, messageOfNote(note))),
    ),
    ...proposed.flatMap(({ id, source, guard }) =>
      guard && guard !== 'added' && guard !== 'changed'
        ? annotation('warning', source, `In Codex, the guard ${id} is ${GUARD_CHANGE_WORDS[guard]}.`)
        : [],
    ),
  ];
}

/** What the pull request changes for Codex, guards first, and whether its output is current. */
export function jobSummary(plan: Plan, proposed?: ChangedItem[]): string {
  const isCurrent = plan.changes.length === 0;
  const stale = plan.changedItems.map(({ id, source }) => [code(id), source ? code(source.path) : 'removed']);
  const files = plan.changes.map(({ path, action }) => [code(path), action]);
  const byKey = new Map(plan.items.map((item) => [itemKey(item), item]));
  const row = (word: string, one: ChangedItem): string[] => [
    word,
    code(one.id),
    inCodexCell(one, byKey.get(itemKey(one))),
  ];
  const guards = GUARD_CHANGES.flatMap((change) =>
    (proposed ?? plan.changedItems)
      .filter(({ guard }) => guard === change)
      .map((one) => row(`**${GUARD_CHANGE_WORDS[change]}**`, one)),
  );
  const others = (proposed ?? []).filter(({ guard }) => !guard).map((one) => row(one.change, one));
  const noGuards =
    others.length > 0 ? 'No guard is added, removed or weakened.' : 'This pull request changes nothing for Codex.';
  return document([
    [`## cc2codex: the Codex output is ${isCurrent ? 'current' : 'stale'}`],
    isCurrent ? [] : [STALE_FIX],
    guards.length > 0
      ? ['### Guards', '', ...table(['Change', 'Guard', 'In Codex'], guards)]
      : applying(proposed && noGuards),
    others.length > 0 ? ['### Other changes for Codex'] : [],
    foldedIfLong('Items', ['Change', 'Item', 'In Codex'], others),
    isCurrent ? [] : ['### Stale'],
    foldedIfLong('Stale items', ['Item', 'Source'], stale),
    foldedIfLong('Stale files', ['File', 'Needs'], files),
  ]);
}

/** An item's outcome, and what is wrong with it. */
function inCodexCell({ guard }: ChangedItem, item: Item | undefined): string {
  if (!item) return guard === 'weakened' ? 'It now asks, where it refused.' : '';
  const notes = findingsOf([item], ...VERDICT_TOPICS, 'difference').map(({ note }) =>
    messageOfNote({ ...note, detail: note.detail && plain(note.detail) }),
  );
  return [`${item.outcome}${item.becomes ? `, as ${code(item.becomes)}` : ''}`, ...notes].join('<br>');
}

function foldedIfLong(summary: string, header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  return rows.length > UNFOLDED_ROWS ? folded(summary, table(header, rows)) : table(header, rows);
}

function commandValue(text: string): string {
  return visible(text).replaceAll('%', '%25');
}
