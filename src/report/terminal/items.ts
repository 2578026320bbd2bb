import { groupBy } from '../../base/collections.ts';
import { KINDS, type Item } from '../../model/item.ts';
import { OUTCOMES } from '../../model/outcome.ts';
import { counted } from '../text.ts';
import { fitted, LEAST_WIDTH, nameOf, OUTCOME_COLOURS, paint, section, wrapped, type Screen } from './screen.ts';

/** A setup of up to this many items is listed whole; a larger one is counted by kind. */
const LISTED_ITEMS = 24;

export function outcomeTotals(screen: Screen, items: Item[]): string {
  const byOutcome = groupBy(items, ({ outcome }) => outcome);
  const totals = OUTCOMES.flatMap((outcome) => {
    const count = byOutcome.get(outcome)?.length;
    return count ? paint(screen, OUTCOME_COLOURS[outcome], `${count} ${outcome}`) : [];
  });
  return `${counted(items.length, 'item')}: ${totals.join(', ')}`;
}

export function itemsSection(screen: Screen, title: string, items: Item[]): string[] {
  if (items.length === 0) return [];
  const isListed = screen.isVerbose || items.length <= LISTED_ITEMS;
  return section(screen, title, isListed ? itemLines(screen, items) : countsByKind(screen, items));
}

/** Codex's composer does not know `/name`, so nothing else would tell a person. */
export function typingAdvice(screen: Screen, items: Item[]): string[] {
  const example = items.find(({ kind, becomes }) => (kind === 'command' || kind === 'skill') && becomes);
  if (!example) return [];
  const advice = `In Codex, type \`$name\` for a command or skill: \`${example.becomes}\`, not \`${example.label}\`.`;
  return wrapped(screen, advice);
}

function itemLines(screen: Screen, items: Item[]): string[] {
  const width = Math.min(
    44,
    items.reduce((widest, item) => Math.max(widest, nameOf(item).length), 0),
  );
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
