import { unique } from '../../model/collections.ts';
import type { Item } from '../../model/item.ts';
import { definitionOf, type NoteCode } from '../../model/notes/index.ts';
import { byCode, findingsOf, type Finding, type Urgency } from '../findings.ts';
import { counted, visible } from '../text.ts';
import { bullet, firstFew, fitted, paint, placeOf, section, wrapped, type Screen } from './screen.ts';

const CODES_SHOWN = 3;
const ITEMS_SHOWN = 2;
const INVALID_SHOWN = 10;

/** What a person must know, most urgent first. */
export function findingSections(screen: Screen, items: Item[]): string[][] {
  const explained = (urgency: Urgency, limit: number): string[] =>
    firstFew(screen, ranked(findingsOf(items, urgency)), limit, ([code, own]) => explanation(screen, code, own));
  // Each leftover of Codex's importer is named, as a copied token or a doubled hook cannot wait.
  const leftovers = byCode(findingsOf(items, 'person')).filter(([code]) => isLeftover(code));
  const differences = screen.isVerbose
    ? explained('difference', Infinity)
    : firstFew(screen, ranked(findingsOf(items, 'difference')), CODES_SHOWN, (group) => summary(screen, ...group));
  return [
    section(screen, 'Guards that are weaker in Codex', explained('guard', CODES_SHOWN), 'yellow'),
    invalidSection(screen, items),
    section(screen, 'Needs a person', explained('person', CODES_SHOWN + leftovers.length), 'red'),
    section(screen, 'Works with a difference', differences),
    section(screen, 'Other notes', screen.isVerbose ? explained('information', Infinity) : []),
  ];
}

export function invalidSection(screen: Screen, items: Item[]): string[] {
  const lines = firstFew(screen, findingsOf(items, 'invalid'), INVALID_SHOWN, ({ item, note }) => {
    const { message, fix = '' } = definitionOf(note.code);
    return [
      `  ${placeOf(item.source)}${note.detail ? `: ${visible(note.detail)}` : ''}`,
      ...wrapped(screen, `${message} ${fix}`, '    ').map((line) => paint(screen, 'dim', line)),
    ];
  });
  return section(screen, 'Claude Code cannot read these either', lines, 'red');
}

function isLeftover(code: NoteCode): boolean {
  return code.startsWith('import-');
}

/** Leftovers come first, then what is not converted at all, then what touches a hook or a rule, then what touches most items. */
function ranked(findings: Finding[]): [NoteCode, Finding[]][] {
  const weight = (code: NoteCode, [first]: Finding[]): number => {
    if (isLeftover(code)) return code === 'import-leaked-value' ? 9 : 8;
    const { outcome } = definitionOf(code);
    const isGuard = first?.item.kind === 'hook' || first?.item.kind === 'permission';
    return (outcome === 'manual' || outcome === 'skipped' ? 4 : 0) + (isGuard ? 2 : 0) + (outcome ? 1 : 0);
  };
  return byCode(findings).sort((a, b) => weight(...b) - weight(...a) || b[1].length - a[1].length);
}

function explanation(screen: Screen, code: NoteCode, findings: Finding[]): string[] {
  const { message, fix } = definitionOf(code);
  const itemLines = ({ item, note }: Finding): string[] => [
    `    ${paint(screen, 'cyan', fitted(screen, item.id, 4))}  ${paint(screen, 'dim', placeOf(item.source))}`,
    ...(note.detail ? [`      ${fitted(screen, note.detail, 6)}`] : []),
  ];
  const snippets = screen.isVerbose ? unique(findings.flatMap(({ note }) => note.snippet ?? [])) : [];
  return [
    ...bullet(screen, message),
    ...firstFew(screen, findings, ITEMS_SHOWN, itemLines, '    '),
    ...wrapped(screen, fix ? `Fix: ${fix}` : '', '    ').map((line) => paint(screen, 'dim', line)),
    ...snippets.flatMap((snippet) => snippet.trimEnd().split('\n')).map((line) => `      ${visible(line)}`),
  ];
}

function summary(screen: Screen, code: NoteCode, findings: Finding[]): string[] {
  const ids = unique(findings.map(({ item }) => item.id));
  return bullet(
    screen,
    `${definitionOf(code).message} (${ids.length <= 2 ? ids.join(', ') : counted(ids.length, 'item')})`,
  );
}
