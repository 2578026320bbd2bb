// What the terminal says of items: the totals, the verdict, the notes behind it, and the list.
import { groupBy } from '../../base/collections.ts';
import { KINDS, type Item } from '../../model/item.ts';
import { definitionOf } from '../../model/notes/index.ts';
import { type Outcome, OUTCOMES } from '../../model/outcome.ts';
import type { Hint } from '../../model/plan.ts';
import {
  VERDICT_TOPICS,
  fixOf,
  findingsOf,
  generalNotes,
  findingGroups,
  TOPIC_WORDS,
  type Finding,
  type FindingGroup,
  type VerdictTopic,
  isGuardLimit,
  captionOf,
  PLUGIN_VERDICTS,
  pluginVerdicts,
  setupVerdict,
} from '../findings.ts';
import { counted, visible } from '../text.ts';
import {
  fitted,
  LEAST_WIDTH,
  nameOf,
  paint,
  section,
  wrapped,
  type Screen,
  bullet,
  firstFew,
  placeOf,
  type Colour,
} from './screen.ts';

/** A setup of up to this many items is listed whole; a larger one is counted by kind. */
const LISTED_ITEMS = 24;
const NAME_WIDTH = 44;
const CODES_SHOWN = 3;
const FINDINGS_SHOWN = 2;
const INVALID_SHOWN = 10;
const PLUGINS_SHOWN = 8;
const TOPIC_COLOURS: Record<VerdictTopic, Colour> = { guard: 'yellow', person: 'red', broken: 'red', fault: 'red' };
const OUTCOME_COLOURS: Record<Outcome, Colour> = {
  native: 'green',
  wrapped: 'green',
  partial: 'yellow',
  manual: 'red',
  skipped: 'dim',
  invalid: 'red',
};

export function outcomeTotals(screen: Screen, items: Item[]): string {
  const byOutcome = groupBy(items, ({ outcome }) => outcome);
  const totals = OUTCOMES.flatMap((outcome) => {
    const count = byOutcome.get(outcome)?.length;
    return count ? paint(screen, OUTCOME_COLOURS[outcome], `${count} ${outcome}`) : [];
  });
  return `${counted(items.length, 'item')}: ${totals.join(', ')}`;
}

export function verdictLines(screen: Screen, items: Item[]): string[] {
  if (items.length === 0) return [];
  return setupVerdict(items).map(({ topic, lead, items: [first, ...others] }) => {
    if (!first) return paint(screen, 'green', `${lead}.`);
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    const name = fitted(screen, first.id, lead.length + more.length + 3);
    return `${paint(screen, TOPIC_COLOURS[topic], `${lead}:`)} ${name}${more}.`;
  });
}

/** What stands behind the verdict, in the order of the report. */
export function findingSections(screen: Screen, items: Item[], all: Item[] = items): string[][] {
  const topicSection = (topic: VerdictTopic): string[] => {
    const groups = byReach(findingGroups(items, topic)).filter(({ outcome }) => outcome !== 'invalid');
    const lines = [...(topic === 'fault' ? invalidLines(screen, items) : []), ...explainedLines(screen, groups)];
    return section(screen, TOPIC_WORDS[topic].title, lines, TOPIC_COLOURS[topic]);
  };
  const differences = byReach(findingGroups(items, 'difference'));
  const differenceLines = screen.isVerbose
    ? explainedLines(screen, differences)
    : firstFew(screen, differences, CODES_SHOWN, (group) => briefLines(screen, group));
  const others = screen.isVerbose ? byReach(findingGroups(items, 'information')) : [];
  return [
    ...VERDICT_TOPICS.map(topicSection),
    pluginsSection(screen, items, all),
    section(screen, 'Works with a difference', differenceLines),
    generalSection(screen, items),
    section(screen, 'Other notes', explainedLines(screen, others)),
  ];
}

export function invalidSection(screen: Screen, items: Item[]): string[] {
  return section(screen, TOPIC_WORDS.fault.title, invalidLines(screen, items), TOPIC_COLOURS.fault);
}

/** What cannot wait, and then what touches the most items. */
function byReach(groups: FindingGroup[]): FindingGroup[] {
  const urgency = ({ isUrgent }: FindingGroup): number => (isUrgent ? 1 : 0);
  return groups.toSorted((a, b) => urgency(b) - urgency(a) || b.items.length - a.items.length);
}

function invalidLines(screen: Screen, items: Item[]): string[] {
  const invalid = findingsOf(items, 'fault').filter(({ note }) => definitionOf(note.code).outcome === 'invalid');
  return firstFew(screen, invalid, INVALID_SHOWN, ({ item, note }) => {
    const advice = `${definitionOf(note.code).message} ${fixOf(note, item).fix}`;
    return [
      `  ${placeOf(item.source)}${note.detail ? `: ${visible(note.detail)}` : ''}`,
      ...wrapped(screen, advice, '    ').map((line) => paint(screen, 'dim', line)),
    ];
  });
}

export function explainedLines(screen: Screen, groups: FindingGroup[]): string[] {
  const findingLines = ({ item, note }: Finding): string[] => {
    const id = fitted(screen, item.id, 4);
    const place = placeOf(item.source);
    const gap = 4 + id.length + 2 + place.length <= screen.width ? '  ' : '\n      ';
    return [
      ...`    ${paint(screen, 'cyan', id)}${gap}${paint(screen, 'dim', place)}`.split('\n'),
      ...(note.detail ? [`      ${fitted(screen, note.detail, 6)}`] : []),
    ];
  };
  return firstFew(screen, groups, CODES_SHOWN + groups.filter(({ isUrgent }) => isUrgent).length, (group) => [
    ...bullet(screen, group.message),
    ...firstFew(screen, group.findings, FINDINGS_SHOWN, findingLines, '    '),
    ...wrapped(screen, group.fix ? `Fix: ${group.fix}` : '', '    ').map((line) => paint(screen, 'dim', line)),
    ...snippetLines(screen.isVerbose ? group.snippet : ''),
  ]);
}

function snippetLines(snippet: string): string[] {
  const lines = snippet === '' ? [] : snippet.trimEnd().split('\n');
  return lines.map((line) => `      ${visible(line)}`);
}

function briefLines(screen: Screen, { message, items }: FindingGroup): string[] {
  const ids = items.map(({ id }) => id);
  return bullet(screen, `${message} (${ids.length <= 2 ? ids.join(', ') : counted(ids.length, 'item')})`);
}

/** The plugins of the items shown, each judged by all its parts. */
function pluginsSection(screen: Screen, shown: Item[], all: Item[]): string[] {
  const key = ({ scope, name }: { scope: string; name: string }): string => `${scope} ${name}`;
  const concerned = new Set(pluginVerdicts(shown).map(key));
  const verdicts = pluginVerdicts(all).filter((plugin) => concerned.has(key(plugin)));
  const worstFirst = Object.keys(PLUGIN_VERDICTS).flatMap((word) => verdicts.filter(({ verdict }) => verdict === word));
  const lines = firstFew(screen, worstFirst, PLUGINS_SHOWN, ({ name, scope, verdict }) => [
    `  ${paint(screen, 'cyan', nameOf({ id: name, scope }))}: ${PLUGIN_VERDICTS[verdict]}`,
  ]);
  return section(screen, 'Plugins', lines);
}

/** The limits of every guard are for the report, and for `--verbose`. */
function generalSection(screen: Screen, items: Item[]): string[] {
  const groups = generalNotes(items).filter((group) => screen.isVerbose || !isGuardLimit(group));
  const lines = firstFew(screen, groups, CODES_SHOWN, (group) =>
    bullet(screen, [captionOf(group)?.concat(':'), group.message, group.fix].join(' ')),
  );
  return section(screen, 'Good to know', lines);
}

export function hintsSection(
  screen: Screen,
  hints: Hint[],
  title: string = 'Worth doing',
  colour: Colour = 'yellow',
): string[] {
  const lines = hints.flatMap(({ message, fix = '', snippet = '' }) => [
    ...bullet(screen, message),
    ...wrapped(screen, fix, '    '),
    ...snippetLines(snippet),
  ]);
  return section(screen, title, lines, colour);
}

export function itemsSection(screen: Screen, title: string, items: Item[]): string[] {
  if (items.length === 0) return [];
  const isListed = screen.isVerbose || items.length <= LISTED_ITEMS;
  return section(screen, title, isListed ? itemLines(screen, items) : countsByKind(screen, items));
}

function itemLines(screen: Screen, items: Item[]): string[] {
  const width = items.reduce((widest, item) => Math.max(widest, Math.min(nameOf(item).length, NAME_WIDTH)), 0);
  return items.map((item) => {
    const name = fitted(screen, nameOf(item), 11).padEnd(width);
    const outcome = paint(screen, OUTCOME_COLOURS[item.outcome], item.outcome.padEnd(7));
    const what = item.becomes ? `${item.label} → ${item.becomes}` : item.label;
    const hasRoom = screen.isVerbose || name.length + 13 + LEAST_WIDTH <= screen.width;
    if (item.id.endsWith(what) || what === item.source.path || !hasRoom) return `  ${outcome}  ${name.trimEnd()}`;
    return `  ${outcome}  ${name}  ${paint(screen, 'dim', fitted(screen, what, name.length + 13))}`;
  });
}

function countsByKind(screen: Screen, items: Item[]): string[] {
  const outcomes = OUTCOMES.filter((outcome) => items.some((item) => item.outcome === outcome));
  const counts = groupBy(items, ({ kind, outcome }) => `${kind} ${outcome}`);
  const rows = KINDS.filter((kind) => items.some((item) => item.kind === kind)).map((kind) => {
    const cells = outcomes.map((outcome) => {
      const count = counts.get(`${kind} ${outcome}`)?.length;
      return paint(screen, count ? OUTCOME_COLOURS[outcome] : 'dim', String(count ?? '-').padStart(9));
    });
    return `  ${kind.padEnd(11)}${cells.join('')}`;
  });
  return [paint(screen, 'dim', ' '.repeat(13) + outcomes.map((outcome) => outcome.padStart(9)).join('')), ...rows];
}

/** Codex's composer does not know `/name`, so nothing else would tell a person. */
export function typingAdvice(screen: Screen, items: Item[]): string[] {
  const example = items.find(({ kind, becomes }) => (kind === 'command' || kind === 'skill') && becomes);
  if (!example) return [];
  const advice = `In Codex, type \`$name\` for a command or skill: \`${example.becomes}\`, not \`${example.label}\`.`;
  return wrapped(screen, advice);
}
