import type { Item } from '../model/item.ts';
import { definitionOf } from '../model/notes/index.ts';
import { REPORT_MARK } from '../model/output.ts';
import type { Scope } from '../model/scope.ts';
import type { ReportExtras } from './extras.ts';
import {
  findingsOf,
  generalNotes,
  grouped,
  isAllowRule,
  sortedItems,
  TOPIC_TITLES,
  VERDICT_TOPICS,
  type Finding,
  type FindingGroup,
} from './findings.ts';
import { explanation, itemFolds, snippetLines } from './markdown-items.ts';
import { code, divider, document, folded, plain } from './markdown-text.ts';
import { isGuardLimit, PLUGIN_VERDICTS, pluginVerdicts, subjectOf, verdictOf, type VerdictLine } from './verdict.ts';

const UNFOLDED_LINES = 80;
const NAMED_IN_A_LINE = 3;
const LEAST_ROOM = { points: 1, lines: 1 };
/** How many points of a section stay unfolded, and how many lines each may have below it: the first that fits. */
const ROOMS = [
  { points: Infinity, lines: 8 },
  { points: 6, lines: 4 },
  { points: 4, lines: 3 },
  { points: 3, lines: 2 },
  { points: 2, lines: 2 },
  { points: 2, lines: 1 },
  LEAST_ROOM,
];
const TITLES: Record<Scope, string> = {
  project: 'this project',
  user: 'your home setup',
  local: 'your personal setup for one project',
};

/** One bullet of a section, with the lines below it. */
interface Point {
  text: string;
  items?: string[];
  snippet?: string[];
  /** It is never among the folded rest. Such points come first. */
  isUrgent?: boolean;
}

interface ReportSection {
  title: string;
  points: Point[];
}

/**
 * The report of one scope: a verdict, what stands behind it, and every item folded away. It has no line numbers,
 * dates or totals, so that a changed item is a small diff and branches merge.
 */
export function markdownReport(scope: Scope, unsorted: Item[], { steps, remarks, wording }: ReportExtras): string {
  const usualSteps = scope === 'project' ? 'What each teammate must do' : 'What you must do once';
  const { title, command, stepsTitle } = wording ?? { title: TITLES[scope], command: 'apply', stepsTitle: usualSteps };
  const items = sortedItems(unsorted);
  const general = generalNotes(items);
  const limits = general.filter(isGuardLimit).map((group) => ({ text: explanation(group) }));
  const sections: ReportSection[] = [
    ...VERDICT_TOPICS.map((topic) => ({
      title: TOPIC_TITLES[topic],
      points: grouped(findingsOf(items, topic)).map(findingPoint),
    })),
    { title: 'Plugins', points: pluginPoints(items) },
    {
      title: 'Good to know',
      points: [
        ...remarks.map((text) => ({ text, isUrgent: true })),
        ...general.filter((group) => !isGuardLimit(group)).map(generalPoint),
      ],
    },
  ];
  const opening = [
    [`# Claude Code to Codex: ${title}`],
    [
      `${REPORT_MARK}. Edit the Claude Code setup and run \`cc2codex ${command}\`; edits here are overwritten. -->`,
      '<!-- markdownlint-disable-file -->',
    ],
    ...verdictOf(items).map((line) => [verdictText(line)]),
  ];
  const closing = [
    ...foldedSection({ title: 'The limits that all guards have', points: limits }),
    divider('steps'),
    `## ${stepsTitle}`,
    '',
    ...(steps.length > 0 ? steps.map((step, index) => `${index + 1}. ${step}`) : ['Nothing.']),
    '',
    '## Every item',
    '',
    ...itemFolds(items),
  ];
  const drafts = draftsOf(sections);
  const spare = UNFOLDED_LINES - unfoldedLength(document([...opening, closing]).split('\n'));
  const middle = drafts.find((lines) => unfoldedLength(lines) <= spare) ?? drafts.at(-1) ?? [];
  return document([...opening, [...middle, ...closing]]);
}

function verdictText({ lead, items }: VerdictLine): string {
  return items.length > 0 ? `**${lead}:** ${firstNames(items)}.` : `**${lead}.**`;
}

function firstNames(items: Item[]): string {
  const names = items.slice(0, NAMED_IN_A_LINE).map(({ id }) => code(id));
  return `${names.join(', ')}${items.length > names.length ? ' and more' : ''}`;
}

function findingPoint(group: FindingGroup): Point {
  const line = ({ item, note }: Finding): string =>
    `  - ${code(item.id)}${note.detail ? `: ${plain(note.detail)}` : ''}`;
  const { isUrgent } = definitionOf(group.code);
  return { text: explanation(group), items: group.findings.map(line), snippet: snippetLines(group), isUrgent };
}

function generalPoint(group: FindingGroup): Point {
  const subject = subjectOf(group);
  const isUrgent = group.findings.some(({ item }) => isAllowRule(item));
  return { text: `${subject ? `**${subject}:** ` : ''}${explanation(group)}`, isUrgent };
}

/** The worst first. Plugins that have no part to point at share the line of their verdict. */
function pluginPoints(items: Item[]): Point[] {
  const plugins = pluginVerdicts(items);
  return Object.entries(PLUGIN_VERDICTS).flatMap(([key, words]) => {
    const own = plugins.filter(({ verdict }) => verdict === key);
    const point = (what: string): Point => ({
      text: `**${words.charAt(0).toUpperCase()}${words.slice(1)}:** ${what}.`,
    });
    const whole = own.filter(({ parts }) => parts.length === 0).map(({ name }) => code(name));
    return [
      ...(whole.length > 0 ? [point(whole.join(', '))] : []),
      ...own
        .filter(({ parts }) => parts.length > 0)
        .map(({ name, parts }) => point(`${code(name)}, for ${firstNames(parts)}`)),
    ];
  });
}

/** Ever shorter ways to write the sections. At the last, whole sections are folded, from the bottom up. */
function draftsOf(sections: ReportSection[]): string[][] {
  const withFolded = (count: number): string[] =>
    sections.flatMap((section, index) =>
      index < sections.length - count ? sectionLines(section, LEAST_ROOM) : foldedSection(section),
    );
  return [
    ...ROOMS.map((room) => sections.flatMap((section) => sectionLines(section, room))),
    ...sections.map((_, index) => withFolded(index + 1)),
  ];
}

function foldedSection({ title, points }: ReportSection): string[] {
  const lines = points.flatMap((point) => pointLines(point, Infinity));
  return [divider(title.toLowerCase()), ...(lines.length > 0 ? [...folded(title, lines), ''] : [])];
}

function sectionLines({ title, points }: ReportSection, room: typeof LEAST_ROOM): string[] {
  if (points.length === 0) return [divider(title.toLowerCase())];
  const shown = points.filter(({ isUrgent }, index) => isUrgent === true || index < room.points);
  const rest = points.slice(shown.length).flatMap((point) => pointLines(point, Infinity));
  return [
    divider(title.toLowerCase()),
    `## ${title}`,
    '',
    ...shown.flatMap((point) => pointLines(point, room.lines)),
    ...(rest.length > 0 ? folded('More', rest) : []),
    '',
  ];
}

/** What has no room is in the full list, under the note's code. */
function pointLines({ text, items = [], snippet = [] }: Point, room: number): string[] {
  const named = items.length > room + 1 ? [...items.slice(0, room), '  - More under "Every item".'] : items;
  const below = [...named, ...(snippet.length <= room ? snippet : [])];
  return [`- ${text}`, ...below];
}

/** A fold counts as its one summary line. */
function unfoldedLength(lines: string[]): number {
  return lines
    .join('\n')
    .replace(/^<details>[^]*?^<\/details>/gm, '')
    .split('\n').length;
}
