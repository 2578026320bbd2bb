// The terminal view of `check --since`. What can take a guard away comes first, and is never cut short.
import { inBrief, sortedBy } from '../../base/collections.ts';
import { GUARD_CHANGES } from '../../model/plan.ts';
import type { ComparedItem, Since, SinceRemark } from '../../model/since.ts';
import { GUARD_CHANGE_WORDS } from '../findings.ts';
import { detailWords, isGraveRemark, isOnlyConvertedAnew, remarkWords, WHAT_WAS_COMPARED } from '../since.ts';
import { visible } from '../text.ts';
import { firstFew, nameOf, paint, placeOf, section, wrapped, type Screen } from './screen.ts';

const ITEMS_SHOWN = 14;
const DETAILS_SHOWN = 8;

export function sinceSection(screen: Screen, { revision, items, remarks }: Since): string[] {
  const below = (lines: string[]): string[] =>
    firstFew(screen, lines, DETAILS_SHOWN, (line) => wrapped(screen, line, '    '), '    ');
  const remarkLines = (remark: SinceRemark): string[] => {
    const [lead, lines] = remarkWords(remark, visible);
    const colour = isGraveRemark(remark) ? 'yellow' : 'dim';
    return [...wrapped(screen, lead, '  ').map((line) => paint(screen, colour, line)), ...below(lines)];
  };
  const itemLines = (item: ComparedItem): string[] => {
    const what = item.guard ? `guard ${GUARD_CHANGE_WORDS[item.guard]}` : item.change;
    const place = item.source ? paint(screen, 'dim', `${placeOf(item.source)}  `) : '';
    const details = item.details.map((detail) => detailWords(detail, visible));
    return [`  ${paint(screen, 'cyan', nameOf(item))}  ${place}${what}`, ...below(details)];
  };

  const ranked = sortedBy(
    items.filter((item) => !isOnlyConvertedAnew(item)),
    ({ guard, change }) => `${guard ? GUARD_CHANGES.indexOf(guard) : GUARD_CHANGES.length}${change === 'added'}`,
  );
  const looser = ranked.filter(({ guard }) => guard !== undefined && guard !== 'added');
  const anew = items.filter(isOnlyConvertedAnew).map(nameOf);
  const named = inBrief(anew, screen.isVerbose ? Infinity : 3);
  const lines = [
    ...remarks.filter(isGraveRemark).flatMap(remarkLines),
    ...looser.flatMap(itemLines),
    ...firstFew(screen, ranked.slice(looser.length), ITEMS_SHOWN, itemLines),
    ...(anew.length > 0 ? wrapped(screen, `The same source, but other output: ${named}`, '  ') : []),
    ...remarks.filter((remark) => !isGraveRemark(remark)).flatMap(remarkLines),
  ];
  return [
    ...(lines.length > 0
      ? section(screen, `Changes for Codex since ${visible(revision)}`, lines)
      : [`No change for Codex was found since ${visible(revision)}.`]),
    ...wrapped(screen, WHAT_WAS_COMPARED).map((line) => paint(screen, 'dim', line)),
  ];
}
