import { unique } from '../../base/collections.ts';
import type { Item } from '../../model/item.ts';
import { definitionOf } from '../../model/notes/index.ts';
import type { Hint } from '../../model/plan.ts';
import {
  findingsOf,
  generalNotes,
  grouped,
  itemsIn,
  snippetOf,
  TOPIC_TITLES,
  type Finding,
  type FindingGroup,
  type Topic,
  type VerdictTopic,
} from '../findings.ts';
import { counted, visible } from '../text.ts';
import { isGuardLimit, PLUGIN_VERDICTS, pluginVerdicts, subjectOf, verdictOf } from '../verdict.ts';
import {
  bullet,
  firstFew,
  fitted,
  nameOf,
  paint,
  placeOf,
  section,
  wrapped,
  type Colour,
  type Screen,
} from './screen.ts';

const CODES_SHOWN = 3;
const ITEMS_SHOWN = 2;
const INVALID_SHOWN = 10;
const PLUGINS_SHOWN = 8;
const TOPIC_COLOURS: Record<VerdictTopic, Colour> = { guard: 'yellow', person: 'red', broken: 'red', fault: 'red' };

export function verdictLines(screen: Screen, items: Item[]): string[] {
  if (items.length === 0) return [];
  return verdictOf(items).map(({ topic, lead, items: [first, ...others] }) => {
    if (!first) return paint(screen, 'green', `${lead}.`);
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    const name = fitted(screen, first.id, lead.length + more.length + 3);
    return `${paint(screen, TOPIC_COLOURS[topic], `${lead}:`)} ${name}${more}.`;
  });
}

/** What stands behind the verdict, in the order of the report. */
export function findingSections(screen: Screen, items: Item[], all: Item[] = items): string[][] {
  const groupsOf = (topic: Topic): FindingGroup[] => ranked(findingsOf(items, topic));
  const topicSection = (topic: Exclude<VerdictTopic, 'fault'>): string[] =>
    section(screen, TOPIC_TITLES[topic], explained(screen, groupsOf(topic)), TOPIC_COLOURS[topic]);
  const faults = findingsOf(items, 'fault').filter((finding) => !isInvalid(finding));
  const faultLines = [...invalidLines(screen, items), ...explained(screen, ranked(faults))];
  const differences = screen.isVerbose
    ? explained(screen, groupsOf('difference'))
    : firstFew(screen, groupsOf('difference'), CODES_SHOWN, (group) => summary(screen, group));
  return [
    topicSection('guard'),
    topicSection('person'),
    topicSection('broken'),
    section(screen, TOPIC_TITLES.fault, faultLines, TOPIC_COLOURS.fault),
    pluginsSection(screen, items, all),
    section(screen, 'Works with a difference', differences),
    generalSection(screen, items),
    section(screen, 'Other notes', screen.isVerbose ? explained(screen, groupsOf('information')) : []),
  ];
}

export function invalidSection(screen: Screen, items: Item[]): string[] {
  return section(screen, TOPIC_TITLES.fault, invalidLines(screen, items), TOPIC_COLOURS.fault);
}

export function hintsSection(screen: Screen, hints: Hint[]): string[] {
  const lines = hints.flatMap(({ message, fix = '', snippet }) => [
    ...bullet(screen, message),
    ...wrapped(screen, fix, '    '),
    ...snippetLines(snippet ? [snippet] : []),
  ]);
  return section(screen, 'Worth doing', lines, 'yellow');
}

function isInvalid({ note }: Finding): boolean {
  return definitionOf(note.code).outcome === 'invalid';
}

function isUrgent({ code }: FindingGroup): boolean {
  return definitionOf(code).isUrgent === true;
}

/** What cannot wait, and then what touches the most items. */
function ranked(findings: Finding[]): FindingGroup[] {
  const reach = (group: FindingGroup): number => itemsIn(group.findings).length;
  return grouped(findings).sort((a, b) => Number(isUrgent(b)) - Number(isUrgent(a)) || reach(b) - reach(a));
}

function invalidLines(screen: Screen, items: Item[]): string[] {
  return firstFew(screen, findingsOf(items, 'fault').filter(isInvalid), INVALID_SHOWN, (finding) => {
    const { item, note } = finding;
    const advice = grouped([finding]).map(({ message, fix = '' }) => `${message} ${fix}`);
    return [
      `  ${placeOf(item.source)}${note.detail ? `: ${visible(note.detail)}` : ''}`,
      ...wrapped(screen, advice.join(''), '    ').map((line) => paint(screen, 'dim', line)),
    ];
  });
}

function explained(screen: Screen, groups: FindingGroup[]): string[] {
  return firstFew(screen, groups, CODES_SHOWN + groups.filter(isUrgent).length, ({ message, fix, findings }) => {
    const itemLines = ({ item, note }: Finding): string[] => {
      const id = fitted(screen, item.id, 4);
      const place = placeOf(item.source);
      const gap = 4 + id.length + 2 + place.length <= screen.width ? '  ' : '\n      ';
      return [
        ...`    ${paint(screen, 'cyan', id)}${gap}${paint(screen, 'dim', place)}`.split('\n'),
        ...(note.detail ? [`      ${fitted(screen, note.detail, 6)}`] : []),
      ];
    };
    return [
      ...bullet(screen, message),
      ...firstFew(screen, findings, ITEMS_SHOWN, itemLines, '    '),
      ...wrapped(screen, fix ? `Fix: ${fix}` : '', '    ').map((line) => paint(screen, 'dim', line)),
      ...snippetLines(screen.isVerbose ? findings.flatMap((finding) => snippetOf(finding) ?? []) : []),
    ];
  });
}

function snippetLines(snippets: string[]): string[] {
  return unique(snippets)
    .flatMap((snippet) => snippet.trimEnd().split('\n'))
    .map((line) => `      ${visible(line)}`);
}

function summary(screen: Screen, { message, findings }: FindingGroup): string[] {
  const ids = itemsIn(findings).map(({ id }) => id);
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
    bullet(screen, [subjectOf(group)?.concat(':'), group.message, group.fix].join(' ')),
  );
  return section(screen, 'Good to know', lines);
}
