// What `check` tells GitHub Actions: marks in a pull request's files, and the job's summary.
import { applying, inBrief } from '../base/collections.ts';
import { posix } from 'node:path';
import type { Item, Source } from '../model/item.ts';
import { definitionOf } from '../model/notes/index.ts';
import { GUARD_CHANGES, itemKey, type ChangedItem, type Plan } from '../model/plan.ts';
import type { ComparedItem, Since, SinceRemark } from '../model/since.ts';
import { VERDICT_TOPICS, findingsOf, messageOfNote, GUARD_CHANGE_WORDS } from './findings.ts';
import { detailWords, isGraveRemark, isOnlyConvertedAnew, remarkWords, WHAT_WAS_COMPARED } from './since.ts';
import { code, document, folded, plain, table, visible } from './text.ts';

const STALE_FIX = 'Run `cc2codex apply` and commit the result.';
const UNFOLDED_ROWS = 20;
const LISTED = 5;

/** Workflow commands that mark sources and outputs in a pull request. Their paths start at the git root. */
export function annotations(plan: Plan | undefined, fromGitRoot: string, isStrict: boolean, since?: Since): string[] {
  const { items = [], changedItems = [], changes = [] } = plan ?? {};
  const annotation = (level: string, source: Source | undefined, message: string): string => {
    const file = source && commandValue(posix.join(fromGitRoot, source.path)).replace(/[:,]/g, encodeURIComponent);
    const place = file ? `file=${file}${source.line ? `,line=${source.line}` : ''},` : '';
    return `::${level} ${place}title=cc2codex::${commandValue(message)}`;
  };
  const refused = items.filter(({ outcome }) => outcome === 'invalid' || (isStrict && outcome === 'manual'));
  return [
    ...changedItems.flatMap(({ id, source }) =>
      source ? annotation('error', source, `The Codex output for ${id} is stale. ${STALE_FIX}`) : [],
    ),
    ...changes.map(({ path, action, conflict }) =>
      annotation('error', { path }, conflict?.cause ?? `${path} is stale (${action}). ${STALE_FIX}`),
    ),
    ...refused.flatMap(({ source, outcome, notes }) =>
      notes
        .filter((note) => definitionOf(note.code).outcome === outcome)
        .map((note) => annotation(isStrict ? 'error' : 'warning', source, messageOfNote(note))),
    ),
    ...limitsOf(plan).map((text) => annotation('warning', undefined, text)),
    ...(since?.remarks ?? []).filter(isGraveRemark).map((remark) => {
      const [lead, lines] = remarkWords(remark, visible);
      // Where the path is a folder's, the mark goes to the first file.
      const path = /^(?:beside-guard|foreign-file)$/.test(remark.code) ? remark.details[0]?.name : remark.path;
      return annotation(
        'warning',
        { path: path ?? remark.path },
        `${applying(lead, inBrief(lines, LISTED)).join(': ')}.`,
      );
    }),
    ...(since?.items ?? []).flatMap(({ id, source, guard }) =>
      guard && guard !== 'added' && guard !== 'changed'
        ? annotation('warning', source, `In Codex, the guard ${id} is ${GUARD_CHANGE_WORDS[guard]}.`)
        : [],
    ),
  ];
}

/** What the pull request changes for Codex, the gravest first, and whether its output is current. An ejected project has no plan. */
export function jobSummary(plan: Plan | undefined, since?: Since): string {
  const { items = [], changedItems = [], changes = [] } = plan ?? {};
  const isCurrent = changes.length === 0;
  const stale = changedItems.map(({ id, source }) => [code(id), source ? code(source.path) : 'removed']);
  const files = changes.map(({ path, action }) => [code(path), action]);
  const byKey = new Map(items.map((item) => [itemKey(item), item]));
  const row = (word: string, one: ComparedItem): string[] => [
    word,
    code(one.id),
    one.details.map((detail) => detailWords(detail, code)).join('<br>'),
    inCodexCell(one, byKey.get(itemKey(one))),
  ];
  const { items: compared = [], remarks = [] } = since ?? {};
  const told = since
    ? compared.filter((one) => !isOnlyConvertedAnew(one))
    : changedItems.map((one) => ({ ...one, details: [] }));
  const guards = GUARD_CHANGES.flatMap((change) =>
    told.filter(({ guard }) => guard === change).map((one) => row(`**${GUARD_CHANGE_WORDS[change]}**`, one)),
  );
  const others = since ? told.filter(({ guard }) => !guard).map((one) => row(one.change, one)) : [];
  const anew = compared.filter(isOnlyConvertedAnew).map(({ id }) => `- ${code(id)}`);
  const grave = [...limitsOf(plan).map((text) => `- ${text}`), ...remarks.filter(isGraveRemark).flatMap(remarkPoint)];
  const mild = remarks.filter((remark) => !isGraveRemark(remark)).flatMap(remarkPoint);
  return document([
    [`## cc2codex: the Codex output is ${plan ? (isCurrent ? 'current' : 'stale') : 'ejected, and not checked'}`],
    isCurrent ? [] : [STALE_FIX],
    grave.length > 0 ? ['### Read these first', '', ...grave] : [],
    guards.length > 0 ? ['### Guards', '', ...table(['Change', 'Guard', 'What', 'In Codex'], guards)] : [],
    others.length + anew.length + mild.length > 0 ? ['### Other changes for Codex'] : [],
    foldedIfLong('Items', ['Change', 'Item', 'What', 'In Codex'], others),
    folded('The same source, but other output', anew),
    mild,
    applying(since && compared.length + remarks.length === 0 && 'No change for Codex was found.'),
    applying(since && WHAT_WAS_COMPARED),
    isCurrent ? [] : ['### Stale'],
    foldedIfLong('Stale items', ['Item', 'Source'], stale),
    foldedIfLong('Stale files', ['File', 'Needs'], files),
  ]);
}

/** What a passing check does not prove. */
function limitsOf(plan: Plan | undefined): string[] {
  return (plan?.hints ?? []).flatMap(({ message, limitsCheck }) => (limitsCheck ? message : []));
}

function remarkPoint(remark: SinceRemark): string[] {
  const [lead, lines] = remarkWords(remark, code);
  const points = lines.map((line) => `- ${line}`);
  const rest = folded('More', points.slice(UNFOLDED_ROWS));
  return [`- ${lead}`, ...[...points.slice(0, UNFOLDED_ROWS), ...rest].map((line) => `  ${line}`.trimEnd())];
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
