// The report of one scope. It may lie anywhere in the user's repository, so it has no link, and its paths start at the
// project. It has no line numbers, dates or totals either, so that a changed item is a small diff and branches merge.
import { applying, groupBy, unique } from '../base/collections.ts';
import { divided, groupOf, ITEM_GROUPS, type ItemGroup } from '../model/item-ids.ts';
import type { Item } from '../model/item.ts';
import type { Scope } from '../model/layout.ts';
import { definitionOf, type Note } from '../model/notes/index.ts';
import { OUTCOME_MEANINGS, OUTCOMES } from '../model/outcome.ts';
import {
  isNeededEntry,
  type Role,
  REPORT_MARK,
  factsOf,
  foldersAbove,
  needsProjectTrust,
  roleOf,
  type KeyOutput,
  type Output,
} from '../model/output.ts';
import {
  captionOf,
  isGuardLimit,
  generalNotes,
  findingGroups,
  isAllowRule,
  sortedItems,
  TOPIC_TITLES,
  VERDICT_TOPICS,
  type FindingGroup,
  topicOf,
  PLUGIN_VERDICTS,
  pluginVerdicts,
} from './findings.ts';
import { code, divider, document, folded, plain, codeBlock } from './text.ts';
import { firstNames, verdictMarkdown } from './verdict.ts';

/** A point that would start below this line of its section is folded. */
const SECTION_LINES = 10;
/** The most items, and the longest snippet, below one point. The rest is in the full list, under the note's code. */
const POINT_LINES = 5;
const LIMITS_TITLE = 'The limits that all guards have';
const TITLES: Record<Scope, string> = {
  project: 'this project',
  user: 'your home setup',
  local: 'your personal setup for one project',
};

/** What the report says of the output as a whole, as Markdown. */
export interface ReportExtras {
  /** What a person must do before Codex uses it. */
  steps: string[];
  remarks: string[];
  /** One line for each key of `config.toml` that stands for no item. */
  keys?: string[];
  /** For a report that is not one of `apply`. */
  wording?: { title: string; command: string; stepsTitle: string };
}

/** One bullet of a section, with the lines below it. */
interface Point {
  lines: string[];
  /** It is never among the folded rest. */
  isUrgent?: boolean;
}

/** A verdict, what stands behind it, and every item folded away. */
export function markdownReport(
  scope: Scope,
  unsorted: Item[],
  { steps, remarks, keys = [], wording }: ReportExtras,
): string {
  const usualSteps = scope === 'project' ? 'What each teammate must do' : 'What you must do once';
  const { title, command, stepsTitle } = wording ?? { title: TITLES[scope], command: 'apply', stepsTitle: usualSteps };
  const items = sortedItems(unsorted);
  const general = generalNotes(items);
  const limits = general.filter(isGuardLimit).map((group) => `- ${explanation(group)}`);
  return document([
    [`# Claude Code to Codex: ${title}`],
    [
      `${REPORT_MARK}. Edit the Claude Code setup and run \`cc2codex ${command}\`; edits here are overwritten. -->`,
      '<!-- markdownlint-disable-file -->',
    ],
    ...verdictMarkdown(items),
    [
      ...VERDICT_TOPICS.flatMap((topic) =>
        sectionLines(TOPIC_TITLES[topic], findingGroups(items, topic).map(findingPoint)),
      ),
      ...sectionLines('Plugins', pluginPoints(items)),
      ...sectionLines('Good to know', [
        ...remarks.map((text) => ({ lines: [`- ${text}`], isUrgent: true })),
        ...general.filter((group) => !isGuardLimit(group)).map(generalPoint),
      ]),
      divider(LIMITS_TITLE.toLowerCase()),
      ...(limits.length > 0 ? [...folded(LIMITS_TITLE, limits), ''] : []),
      divider('config'),
      ...(keys.length > 0 ? [...folded('Why <code>config.toml</code> has these keys', keys), ''] : []),
      divider('steps'),
      `## ${stepsTitle}`,
    ],
    steps.length > 0 ? steps.map((step, index) => `${index + 1}. ${step}`) : ['Nothing.'],
    ['## Every item'],
    itemFolds(items),
  ]);
}

function sectionLines(title: string, points: Point[]): string[] {
  if (points.length === 0) return [divider(title.toLowerCase())];
  const shown: string[] = [];
  const rest: string[] = [];
  for (const { lines, isUrgent } of points) (isUrgent || shown.length < SECTION_LINES ? shown : rest).push(...lines);
  return [divider(title.toLowerCase()), `## ${title}`, '', ...shown, ...folded('More', rest), ''];
}

function findingPoint(group: FindingGroup): Point {
  const items = group.findings.map(({ item, note }) => `  - ${code(item.id)}${detailOf(note)}`);
  const named =
    items.length > POINT_LINES + 1 ? [...items.slice(0, POINT_LINES), '  - More under "Every item".'] : items;
  const snippet = snippetBlock(group);
  return {
    lines: [`- ${explanation(group)}`, ...named, ...(snippet.length <= POINT_LINES ? snippet : [])],
    isUrgent: group.isUrgent,
  };
}

function generalPoint(group: FindingGroup): Point {
  const caption = captionOf(group);
  const isUrgent = group.items.some(isAllowRule);
  return { lines: [`- ${caption ? `**${caption}:** ` : ''}${explanation(group)}`], isUrgent };
}

/** Plugins that have no part to point at share the line of their verdict. */
function pluginPoints(items: Item[]): Point[] {
  const plugins = pluginVerdicts(items);
  return Object.entries(PLUGIN_VERDICTS).flatMap(([key, words]) => {
    const own = plugins.filter(({ verdict }) => verdict === key);
    const whole = own.filter(({ parts }) => parts.length === 0).map(({ name }) => code(name));
    const flawed = own.flatMap(({ name, parts }) =>
      parts.length > 0 ? `${code(name)}, for ${firstNames(parts)}` : [],
    );
    const lead = words.charAt(0).toUpperCase() + words.slice(1);
    return [whole.join(', '), ...flawed].filter(Boolean).map((what) => ({ lines: [`- **${lead}:** ${what}.`] }));
  });
}

/** The full list: every item on one line, folded by kind. */
function itemFolds(items: Item[]): string[] {
  const groups = groupBy(items, ({ id }) => groupOf(id));
  const meanings = OUTCOMES.map((outcome) => `- **${outcome}**: ${OUTCOME_MEANINGS[outcome]}.`);
  return [
    ...ITEM_GROUPS.flatMap((group) => [divider(group.toLowerCase()), ...groupFold(group, groups.get(group) ?? [])]),
    divider('key'),
    ...folded('Claude files that must stay', filesThatStay(items)),
    ...folded('What the outcomes mean', meanings),
  ];
}

function explanation({ code: noteCode, message, fix }: FindingGroup): string {
  return `${message}${fix ? ` _Fix:_ ${fix}` : ''} <sub>${noteCode}</sub>`;
}

function detailOf({ detail }: Note): string {
  return detail ? `: ${plain(detail)}` : '';
}

function snippetBlock({ snippet }: FindingGroup): string[] {
  return snippet === '' ? [] : codeBlock(snippet).map((line) => `  ${line}`.trimEnd());
}

function groupFold(group: ItemGroup, items: Item[]): string[] {
  if (items.length === 0) return [];
  const rows = divided(group, items, ({ id }) => id).flatMap(({ divider: word, values }) => [
    // Indented, it belongs to the line above, and the list goes on.
    ...(word ? [`  ${divider(word)}`] : []),
    ...values.map(itemLine),
  ]);
  const notes = findingGroups(items, ...VERDICT_TOPICS, 'difference', 'information');
  const key = notes.flatMap((one) => [`- ${explanation(one)}`, ...snippetBlock(one)]);
  const differs = items.some(({ outcome }) => outcome === 'partial');
  const lines = key.length > 0 ? ['Notes:', '', ...key, '', 'Items:', '', ...rows] : rows;
  return folded(`${group}${differs ? ' (some work with a difference)' : ''}`, lines);
}

function itemLine(item: Item): string {
  const { id, kind, outcome, label, becomes, targets, source } = item;
  const isLabelNews = label !== '' && label !== source.path && !id.endsWith(label.replace(/^\//, ''));
  // Every hook and rule goes to the same files.
  const places = kind === 'hook' || kind === 'permission' ? [] : targets;
  const facts = applying(
    `**${outcome}**`,
    isLabelNews && code(label),
    becomes ? `as ${code(becomes)}` : places.length > 0 && `in ${places.map(code).join(' and ')}`,
    !id.endsWith(`/${source.path}`) && `from ${code(source.path)}`,
  );
  // A general note is explained above, and named here only where it sets the outcome.
  const named = item.notes.filter((note) => topicOf(note.code) !== 'general' || definitionOf(note.code).outcome);
  const notes = named.map((note) => `<br>_${note.code}_${detailOf(note)}`);
  return `- ${code(id)} ${facts.join(', ')}${unique(notes).join('')}`;
}

function filesThatStay(items: Item[]): string[] {
  // A folder of scripts is named once, so that one more script leaves this list alone.
  const folderOf = (path: string): string => /^(?:~\/)?\.claude\/(?:skills\/)?[^/]+\//.exec(path)?.[0] ?? path;
  const named = new Set(items.flatMap(({ needs }) => needs ?? []).map(folderOf));
  const paths = [...named].filter((path) => !foldersAbove(path).some((folder) => named.has(folder))).sort();
  const source = 'The whole Claude setup stays the source of the next `cc2codex apply`.';
  if (paths.length === 0) return [`Codex uses none of them directly. ${source}`];
  return [`Codex uses these where they are. ${source}`, '', ...paths.map((path) => `- ${code(path)}`)];
}

export function reportExtras(all: Output[]): ReportExtras {
  // Entries that no item needs ask for no step.
  const outputs = all.filter((output) => output.type !== 'hookEntry' || isNeededEntry(output));
  const pathOf = (...roles: Role[]): string | undefined => outputs.find((one) => roles.includes(roleOf(one)))?.path;
  const [program, copy, hooks] = [pathOf('runtime', 'mcpProgram'), pathOf('pluginFile'), pathOf('hookEntry')];
  const steps = applying(
    outputs.some((output) => factsOf(output).needsNode) &&
      'Have Node.js 20 or later on `PATH`. The output runs without cc2codex or Claude Code.',
    outputs.some(needsProjectTrust) &&
      'Trust the project when Codex asks. Until then it ignores the hooks, rules, agents and config in `.codex/`.',
    hooks &&
      'Trust the cc2codex hook entries when Codex shows "Hooks need review", or in `/hooks`. That trusts the Claude hooks listed here, now and after later edits.',
    hooks &&
      '**`codex exec` skips untrusted hooks without a word**, guards included. Where nobody can answer a prompt, as in CI, install cc2codex and run `cc2codex apply --trust` first.',
  );
  const remarks = applying(
    pathOf('skill', 'link') && 'In Codex, type `$name` where you typed `/name`.',
    program &&
      `The programs in ${code(program.replace(/[^/]*$/, ''))} need no review: \`cc2codex check\` proves them to be the released ones, and fails on any other.`,
    copy &&
      `The copies in ${code(copy.replace(/(?<=\/plugins\/).*/s, ''))} are other people's code, and their hooks run outside the sandbox. Read those that you do not know.`,
  );
  return { steps, remarks, keys: keyLines(all.filter((output) => output.type === 'key')) };
}

/** A key that was written without its comment, or between braces, is explained only here. */
function keyLines(keys: KeyOutput[]): string[] {
  const lines = keys.flatMap(({ key, item, reason, reasonsBelow = {} }) => [
    ...(item === undefined ? [`- ${code(key.join('.'))}: ${reason}`] : []),
    ...Object.entries(reasonsBelow).map(([name, why]) => `- ${code(`${key[0]}.*.${name}`)}: ${why}`),
  ]);
  return unique(lines).sort();
}
