import { collect, groupBy, unique } from '../model/collections.ts';
import type { Item } from '../model/item.ts';
import { definitionOf, type Note } from '../model/notes/index.ts';
import { OUTCOME_MEANINGS, OUTCOMES } from '../model/outcome.ts';
import { REPORT_MARK, type Output } from '../model/output.ts';
import type { Scope } from '../model/scope.ts';
import { byCode, findingsOf, sortedItems, urgencyOf, type Finding, type Urgency } from './findings.ts';
import { code, codeBlock, document, plain, table } from './markdown-text.ts';
import { setUpSteps } from './set-up-steps.ts';

const UNFOLDED_LINES = 12;
/** These notes stand in the item's own row; the others have a section above it. */
const MINOR: Urgency[] = ['difference', 'information'];
const TITLES: Record<Scope, string> = {
  project: 'this project',
  user: 'your home setup',
  local: 'your personal setup for one project',
};

/**
 * The report of one scope. It has no line numbers, dates or totals, and an item has one line in each section that
 * concerns it, so that a changed item is a small diff and branches merge.
 */
export function markdownReport(scope: Scope, unsorted: Item[], outputs: Output[]): string {
  const items = sortedItems(unsorted);
  const otherNotes = findingsOf(items, ...MINOR);
  return document([
    [`# Claude Code to Codex: ${TITLES[scope]}`],
    [`${REPORT_MARK}. Edits here are overwritten. -->`],
    [
      'What each piece of the Claude Code setup became in Codex. To change it, edit that setup and run `cc2codex apply`.',
    ],
    ['## Guards that are weaker in Codex'],
    ...concernSection(['Guard', 'Gaps'], findingsOf(items, 'guard')),
    ['## What needs a person'],
    ...concernSection(['Item', 'Why'], findingsOf(items, 'invalid', 'person')),
    [scope === 'project' ? '## What each teammate must do' : '## What you must do once'],
    setUpSteps(scope, outputs),
    ['## Items'],
    table(['Item', 'Outcome', 'In Claude Code', 'In Codex', 'Source', 'Notes'], items.map(itemRow)),
    OUTCOMES.map((outcome) => `- **${outcome}**: ${OUTCOME_MEANINGS[outcome]}.`),
    otherNotes.length > 0 ? ['### Other notes'] : [],
    explanations(otherNotes),
    ['## Claude files that must stay'],
    ...filesThatStay(items),
  ]);
}

/** The id of the item that a line of the report is about. */
export function itemIdOfLine(line: string): string | undefined {
  return /^\| `([^`]+)` \|/.exec(line)?.[1];
}

function concernSection(header: string[], findings: Finding[]): string[][] {
  if (findings.length === 0) return [['None.']];
  const rows = [...groupBy(findings, ({ item }) => item)].map(([item, own]) => [
    code(item.id),
    own.map(({ note }) => noteCell(note)).join('<br>'),
  ]);
  return [explanations(findings), table(header, rows)];
}

function explanations(findings: Finding[]): string[] {
  return byCode(findings).flatMap(([noteCode, own]) => {
    const { message, fix } = definitionOf(noteCode);
    const snippets = unique(collect(own, ({ note }) => note.snippet));
    return [
      `- **${noteCode}**: ${message}${fix ? ` _Fix:_ ${fix}` : ''}`,
      ...snippetBlock(snippets.join('\n')).map((line) => `  ${line}`.trimEnd()),
    ];
  });
}

function snippetBlock(text: string): string[] {
  if (text === '') return [];
  const block = codeBlock(text);
  return block.length > UNFOLDED_LINES
    ? ['<details><summary>Snippet</summary>', '', ...block, '', '</details>', '']
    : block;
}

function noteCell({ code: noteCode, detail }: Note): string {
  return detail ? `${noteCode}: ${plain(detail)}` : noteCode;
}

function itemRow(item: Item): string[] {
  const notes = item.notes.map((note) => (MINOR.includes(urgencyOf(note.code)) ? noteCell(note) : note.code));
  return [
    code(item.id),
    item.outcome,
    item.label === '' || item.label === item.source.path ? '' : code(item.label),
    (item.becomes ? [item.becomes] : item.targets).map(code).join(', '),
    code(item.source.path),
    unique(notes).join('<br>'),
  ];
}

function filesThatStay(items: Item[]): string[][] {
  // A folder of scripts is named once, so that one more script leaves this list alone.
  const folderOf = (path: string): string => /^(?:~\/)?\.claude\/(?:skills\/)?[^/]+\//.exec(path)?.[0] ?? path;
  const named = unique(collect(items, ({ needs }) => needs).map(folderOf)).sort();
  const paths = named.filter((path) => !named.some((folder) => path.startsWith(`${folder}/`)));
  const source = 'The whole Claude setup stays the source of the next `cc2codex apply`.';
  if (paths.length === 0) return [[`Codex uses none of them directly. ${source}`]];
  return [[`Codex uses these where they are. ${source}`], paths.map((path) => `- ${code(path)}`)];
}
