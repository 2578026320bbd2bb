// The views of `inspect ID`: all that is known of one item.
import { applying } from '../base/collections.ts';
import type { Item } from '../model/item.ts';
import { OUTCOME_MEANINGS } from '../model/outcome.ts';
import { fixOf, messageOfNote } from './findings.ts';
import { itemFields } from './json.ts';
import { itemLines } from './terminal/items.ts';
import { bullet, labelled, nameOf, placeOf, section, snippetLines, wrapped, type Screen } from './terminal/screen.ts';

interface ItemDetail {
  item: Item;
  /** The items that a plugin brings. */
  parts: Item[];
  /** What a guard lacks on this machine. */
  cannotRun?: string;
}

export function itemDetailFields({ item, parts, cannotRun }: ItemDetail): object {
  const { isGuard: guard = false, needs = [] } = item;
  return { ...itemFields(item), guard, needs, parts: parts.map(({ id }) => id), cannotRun };
}

export function itemDetailView(screen: Screen, { item, parts, cannotRun }: ItemDetail): string[][] {
  const facts: [string, string | undefined][] = [
    ['In Claude Code', item.label],
    [
      'Source',
      applying(placeOf(item.source), item.kind !== 'plugin' && item.plugin && `in the plugin ${item.plugin}`).join(
        ', ',
      ),
    ],
    ['Outcome', `${item.outcome}. ${OUTCOME_MEANINGS[item.outcome]}.`],
    ['Guard', item.isGuard ? 'It can refuse a tool call in Claude Code.' : undefined],
    ['Cannot run', cannotRun],
    ['Becomes', item.becomes],
    ['Output', item.targets.join(', ')],
    ['Still uses', item.needs?.join(', ')],
  ];
  const notes = item.notes.flatMap((note) => {
    const { fix, snippet } = fixOf(note, item);
    return [
      ...bullet(screen, `${messageOfNote(note)} [${note.code}]`),
      ...wrapped(screen, fix ? `Fix: ${fix}` : '', '    '),
      ...snippetLines(snippet),
    ];
  });
  const factLines = facts.flatMap(([label, text]) => (text ? labelled(screen, label, text, 'dim') : []));
  return [
    section(screen, nameOf(item), factLines, 'cyan'),
    section(screen, 'Notes', notes),
    section(screen, 'Parts', itemLines(screen, parts)),
  ];
}
