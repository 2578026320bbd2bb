// What the terminal says of items: the verdict, the notes behind it, and the list.
import { groupBy, inBrief } from '../../base/collections.ts';
import type { Item } from '../../model/item.ts';
import { type Outcome, OUTCOMES } from '../../model/outcome.ts';
import type { Hint } from '../../model/plan.ts';
import {
  captionOf,
  findingGroups,
  generalNotes,
  isGuardLimit,
  PLUGIN_VERDICTS,
  pluginVerdicts,
  TOPIC_TITLES,
  VERDICT_TOPICS,
  type Finding,
  type FindingGroup,
  type VerdictTopic,
} from '../findings.ts';
import { counted, visible } from '../text.ts';
import type { VerdictLine } from '../verdict.ts';
import {
  bullet,
  firstFew,
  fitted,
  labelled,
  nameOf,
  padded,
  paint,
  placeOf,
  section,
  snippetLines,
  wrapped,
  type Colour,
  type Extra,
  type Screen,
} from './screen.ts';

const NAME_WIDTH = 44;
const NAMES_SHOWN = 2;
const INVALID_SHOWN = 5;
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

export function verdictLines(screen: Screen, verdict: VerdictLine[]): string[] {
  return verdict.flatMap(({ lead, text, items, isWarning }) =>
    labelled(screen, lead, text ?? namesOf(items), isWarning ? 'yellow' : 'bold'),
  );
}

function namesOf(items: Item[]): string {
  return inBrief(
    items.map(({ id }) => id),
    NAMES_SHOWN,
  );
}

/** What stands behind the verdict's warnings: of each topic all that cannot wait, and what touches the most items. */
export function findingSections(
  screen: Screen,
  items: Item[],
  topics: readonly VerdictTopic[] = VERDICT_TOPICS,
): string[][] {
  return topics.map((topic) => {
    const groups = byReach(findingGroups(items, topic));
    const limit = Math.max(1, groups.filter(isPressing).length);
    const lines = firstFew(screen, groups, limit, (group) => explainedLines(screen, group));
    return section(screen, TOPIC_TITLES[topic], lines, topic === 'guard' ? 'yellow' : 'red');
  });
}

function isPressing({ isUrgent, outcome }: FindingGroup): boolean {
  return isUrgent === true || outcome === 'invalid';
}

function byReach(groups: FindingGroup[]): FindingGroup[] {
  return groups.toSorted((a, b) => Number(isPressing(b)) - Number(isPressing(a)) || b.items.length - a.items.length);
}

/** Bad input is given with its file, line and whole cause. */
export function explainedLines(screen: Screen, group: FindingGroup): string[] {
  const isInvalid = group.outcome === 'invalid';
  const findingLines = ({ item, note: { detail } }: Finding): string[] => {
    if (isInvalid) return wrapped(screen, [placeOf(item.source), detail].filter(Boolean).join(': '), '      ', '    ');
    const place = screen.isVerbose ? ` (${placeOf(item.source)})` : '';
    const text = fitted(screen, `${item.id}${place}${detail ? `: ${detail}` : ''}`, 20 - screen.width);
    return wrapped(screen, text, '      ', '    ');
  };
  const limit = isPressing(group) ? INVALID_SHOWN : 1;
  return [
    ...bullet(screen, group.message),
    ...firstFew(
      screen,
      group.findings,
      limit,
      (one) => findingLines(one).map((line) => paint(screen, 'cyan', line)),
      '    ',
    ),
    ...wrapped(screen, group.fix ? `Fix: ${group.fix}` : '', '    '),
    ...snippetLines(screen.isVerbose ? group.snippet : ''),
  ];
}

/** What is told as far as there is room, the most useful first. Each plugin is judged by `all` its parts. */
export function extrasOn(screen: Screen, items: Item[], all: Item[] = items): Extra[] {
  const explained = (group: FindingGroup): string[] => explainedLines(screen, group);
  const brief = (group: FindingGroup): string[] => bullet(screen, `${namesOf(group.items)}: ${group.message}`);
  const general = generalNotes(items).filter((group) => screen.isVerbose || (group.fix && !isGuardLimit(group)));
  const once = (group: FindingGroup): string[] =>
    bullet(screen, [captionOf(group)?.concat(':'), group.message, group.fix].join(' '));
  const differences = byReach(findingGroups(items, 'difference')).map(screen.isVerbose ? explained : brief);
  const concerned = new Set(pluginVerdicts(items).map(({ scope, name }) => `${scope} ${name}`));
  const plugins = pluginVerdicts(all).filter(
    ({ scope, name, verdict }) => concerned.has(`${scope} ${name}`) && (screen.isVerbose || verdict !== 'works'),
  );
  const pluginLines = Object.entries(PLUGIN_VERDICTS).flatMap(([key, words]) =>
    plugins.flatMap(({ name, scope, verdict }) =>
      verdict === key ? `  ${nameOf({ id: name, scope })}: ${words}` : [],
    ),
  );
  return [
    ['What differs', [...general.filter(({ outcome }) => outcome).map(once), ...differences]],
    ['Good to know', general.filter(({ outcome }) => !outcome).map(once)],
    ['Plugins', [pluginLines]],
    ['Other notes', screen.isVerbose ? byReach(findingGroups(items, 'information')).map(explained) : []],
    ['Items', [itemLines(screen, items)]],
  ];
}

export function hintsSection(
  screen: Screen,
  hints: Hint[],
  title: string = 'Worth doing',
  colour: Colour = 'yellow',
): string[] {
  const lines = hints.flatMap(({ message, fix = '', snippet }) => [
    ...bullet(screen, `${message} ${fix}`),
    ...snippetLines(snippet),
  ]);
  return section(screen, title, lines, colour);
}

export function itemLines(screen: Screen, items: Item[]): string[] {
  const width = items.reduce((widest, item) => Math.max(widest, Math.min(nameOf(item).length, NAME_WIDTH)), 0);
  return items.map((item) => {
    const what = item.becomes ? `${item.label} → ${item.becomes}` : item.label;
    const isNews = !item.id.endsWith(what) && what !== item.source.path;
    const text = isNews ? `${padded(nameOf(item), width)}  ${visible(what)}` : nameOf(item);
    return `  ${paint(screen, OUTCOME_COLOURS[item.outcome], item.outcome.padEnd(7))}  ${fitted(screen, text, 11)}`;
  });
}

/** Codex's composer does not know `/name`, so nothing else would tell a person. */
export function typingAdvice(items: Item[]): string {
  const typed = items.filter(({ kind, becomes }) => (kind === 'command' || kind === 'skill') && becomes);
  // A plugin's main command mostly has its name.
  const example = typed.find(({ id, plugin }) => id.endsWith(`/${plugin}:${plugin}`)) ?? typed[0];
  return example ? `In Codex, type \`${example.becomes}\`, not \`${example.label}\`.` : '';
}
