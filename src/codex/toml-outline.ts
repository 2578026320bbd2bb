import { type AST, parseTOML } from 'toml-eslint-parser';
import { splitBom } from './splice.ts';

type Key = (string | number)[];

/** Where pairs stand together: above the first header, below a header, or between braces. */
export interface Section {
  kind: 'root' | 'header' | 'inline';
  key: Key;
  start: number;
  /** Where the header or the opening brace ends. */
  opening: number;
  end: number;
  pairs: Pair[];
}

export interface Pair {
  /** From the root. */
  key: Key;
  start: number;
  valueStart: number;
  end: number;
  /** Inside braces: the offset of the comma that follows it. */
  comma?: number;
}

/** Every section of a text without a BOM, outer ones first. */
export function outlineOf(text: string): Section[] {
  const program = parseTOML(text, { tomlVersion: '1.1' });
  const sections: Section[] = [];
  const visit = (place: Omit<Section, 'pairs'>, nodes: AST.TOMLKeyValue[]): void => {
    const pairs: Pair[] = [];
    sections.push({ ...place, pairs });
    for (const { key: name, value, range } of nodes) {
      const key = [...place.key, ...name.keys.map((part) => (part.type === 'TOMLBare' ? part.name : part.value))];
      const [start, end] = value.range;
      const comma = place.kind === 'inline' ? commaAfter(text, end) : undefined;
      pairs.push({ key, start: range[0], valueStart: start, end, comma });
      if (value.type === 'TOMLInlineTable') visit({ kind: 'inline', key, start, opening: start + 1, end }, value.body);
    }
  };
  const { body } = program.body[0];
  const rootPairs = body.filter((node) => node.type === 'TOMLKeyValue');
  visit({ kind: 'root', key: [], start: 0, opening: 0, end: rootPairs.at(-1)?.range[1] ?? 0 }, rootPairs);
  for (const table of body.filter((node) => node.type === 'TOMLTable')) {
    const opening = text.indexOf(']', table.key.range[1]) + (table.kind === 'array' ? 2 : 1);
    visit({ kind: 'header', key: table.resolvedKey, start: table.range[0], opening, end: table.range[1] }, table.body);
  }
  return sections;
}

function commaAfter(text: string, offset: number): number | undefined {
  const gap = /(?:\s|#[^\n]*)*/y;
  gap.lastIndex = offset;
  gap.test(text);
  return text[gap.lastIndex] === ',' ? gap.lastIndex : undefined;
}

/** The keys of the headers that have no pair below them. */
export function emptyHeaders(text: string): string[][] {
  return outlineOf(splitBom(text)[1])
    .filter(({ kind, pairs }) => kind === 'header' && pairs.length === 0)
    .map(({ key }) => key.map(String));
}
