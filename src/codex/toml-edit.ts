// Edits of somebody's TOML by position, which leave their comments and layout alone.
import { isDeepStrictEqual } from 'node:util';
import { type AST, parseTOML } from 'toml-eslint-parser';
import { groupBy } from '../base/collections.ts';
import { tomlKey, tomlPair, tomlValue } from '../base/toml-line.ts';
import type { TomlValue } from '../model/output.ts';
import {
  lineEndBefore,
  lineEndOf,
  paragraphStart,
  type Splice,
  spliced,
  splitBom,
  withoutLeadingGap,
  withParagraph,
} from './text.ts';
import { asReadBack, isUnder, keyId, type Leaf, leavesOf, parseConfig } from './toml.ts';

type Key = (string | number)[];

/** Where pairs stand together: above the first header, below a header, or between braces. */
interface TomlSection {
  kind: 'root' | 'header' | 'inline';
  key: Key;
  start: number;
  /** Where the header or the opening brace ends. */
  opening: number;
  pairs: Pair[];
}

interface Pair {
  /** From the root. */
  key: Key;
  start: number;
  valueStart: number;
  end: number;
  /** Inside braces: the offset of the comma that follows it. */
  comma?: number;
}

/** A new pair that has a line of its own gets its reason there, as a comment. */
export interface ExplainedLeaf extends Leaf<TomlValue> {
  reason?: string;
}

const REASON_MARK = '# cc2codex: ';

interface TomlEdit {
  /** Each goes with all below it. So does a header that this leaves empty, unless `keptHeaders` has it. */
  remove?: string[][];
  keptHeaders?: string[][];
  /** Replaced where they stand, or added. */
  set?: ExplainedLeaf[];
}

/**
 * Changes those keys and no other byte. Removing what was added gives the original back.
 * Throws unless the result reads as intended.
 */
export function editToml(original: string, { remove = [], keptHeaders = [], set = [] }: TomlEdit): string {
  if (remove.length + set.length === 0) return original;
  const [bom, before] = splitBom(original);
  const removed = new Set(remove.map(keyId));
  let text = before;
  if (remove.length > 0) text = withoutPairs(text, removed, new Set(keptHeaders.map(keyId)));
  if (set.length > 0) text = withLeaves(text, set);

  const byKey = (leaves: Leaf[]): Map<string, unknown> => new Map(leaves.map(({ key, value }) => [keyId(key), value]));
  const intended = byKey([
    ...leavesOf(parseConfig(before)).filter(({ key }) => !isUnder(key, removed)),
    ...set.map(({ key, value }) => ({ key, value: asReadBack(value) })),
  ]);
  if (!isDeepStrictEqual(byKey(leavesOf(parseConfig(text))), intended))
    throw new Error('an edit would alter other keys');
  return bom + text;
}

function withoutPairs(text: string, removed: Set<string>, keptHeaders: Set<string>): string {
  const splices = outlineOf(text).flatMap((section) => {
    const going = section.pairs.filter(({ key }) => isUnder(key, removed));
    if (section.kind === 'inline') return inlineRemovals(text, section, new Set(going));
    const lines = going.map(({ start, end }) => lineRemoval(text, start, end, lineEndBefore));
    const isEmptied = going.length > 0 && going.length === section.pairs.length && !keptHeaders.has(keyId(section.key));
    if (section.kind === 'root' || !(isEmptied || isUnder(section.key, removed))) return lines;
    return [lineRemoval(text, section.start, section.opening, paragraphStart), ...lines];
  });
  const rest = spliced(text, splices);
  return splices.some(({ start }) => start === 0) && !/^\r?\n/.test(text) ? withoutLeadingGap(rest) : rest;
}

/** Takes a line with the line end above it. Any comment on the line but our own is somebody's, so it stays. */
function lineRemoval(text: string, start: number, end: number, widen: typeof lineEndBefore): Splice {
  const lineEnd = endOfLine(text, end);
  const rest = text.slice(end, lineEnd);
  const first = rest.indexOf('#');
  const comment = rest.startsWith(REASON_MARK, first) ? rest.indexOf('#', first + 1) : first;
  if (comment >= 0) return { start, end: end + comment, text: '' };
  return { start: widen(text, startOfLine(text, start)), end: lineEnd, text: '' };
}

function inlineRemovals(text: string, { pairs }: TomlSection, going: Set<Pair>): Splice[] {
  const cut = (start: number, end: number): Splice => ({ start, end, text: '' });
  const splices = [...going].flatMap(({ start, end, comma }) => [
    cut(text[start - 1] === ' ' ? start - 1 : start, end),
    ...(comma === undefined ? [] : [cut(comma, comma + 1)]),
  ]);
  // A table without a trailing comma does not gain one.
  const comma = pairs.findLast((pair) => !going.has(pair))?.comma;
  if (comma !== undefined && pairs.at(-1)?.comma === undefined) splices.push(cut(comma, comma + 1));
  return splices;
}

function withLeaves(text: string, leaves: ExplainedLeaf[]): string {
  const sections = outlineOf(text);
  const pairs = new Map(sections.flatMap((section) => section.pairs.map((pair) => [keyId(pair.key), pair])));
  const homeOf = homeFinder(sections);
  const splices: Splice[] = [];
  const added: ExplainedLeaf[] = [];
  for (const leaf of leaves) {
    const pair = pairs.get(keyId(leaf.key));
    if (pair) splices.push({ start: pair.valueStart, end: pair.end, text: tomlValue(leaf.value) });
    else added.push(leaf);
  }

  const bySection = groupBy(added, ({ key }) => homeOf(key.slice(0, -1)));
  let top: string[] = [];
  for (const [section, group] of bySection) {
    if (!section) continue;
    const lines = group.map((leaf) =>
      pairText(section.kind === 'inline' ? { ...leaf, reason: undefined } : leaf, section.key.length),
    );
    if (section.kind === 'root' && section.pairs.length === 0) top = lines;
    else splices.push(insertion(text, section, lines));
  }
  const tables = [...groupBy(bySection.get(undefined) ?? [], ({ key }) => tomlKey(key.slice(0, -1)))].flatMap(
    ([name, group]) => ['', `[${name}]`, ...group.map((leaf) => pairText(leaf, -1))],
  );
  const edited = withFirstRootKeys(spliced(text, splices), top);
  return tables.length > 0 ? withParagraph(edited, tables.slice(1)) : edited;
}

/** With its key from the part `from` on. */
function pairText({ key, value, reason }: ExplainedLeaf, from: number): string {
  const pair = tomlPair(key.slice(from), value);
  return reason === undefined ? pair : `${pair} ${REASON_MARK}${reason.replace(/[#\p{C}\p{Zl}\p{Zp}]/gu, '?')}`;
}

/** Finds the section that must take a table's new pairs. There is none when the table may get a header of its own. */
function homeFinder(sections: TomlSection[]): (table: string[]) => TomlSection | undefined {
  const homes = new Map<string, TomlSection>();
  for (const section of sections) {
    homes.set(keyId(section.key), section);
    for (const { key } of section.pairs) {
      for (let length = section.key.length + 1; length < key.length; length++) {
        homes.set(keyId(key.slice(0, length)), section);
      }
    }
  }
  return (table) => {
    for (let length = table.length; length >= 0; length--) {
      const home = homes.get(keyId(table.slice(0, length)));
      if (home) return length === table.length || home.kind === 'inline' ? home : undefined;
    }
    return undefined;
  };
}

function insertion(text: string, section: TomlSection, lines: string[]): Splice {
  const last = section.pairs.at(-1);
  if (section.kind === 'inline') {
    const at = last?.end ?? section.opening;
    return { start: at, end: at, text: `${last ? ',' : ''} ${lines.join(', ')}` };
  }
  const at = endOfLine(text, last?.end ?? section.opening);
  return { start: at, end: at, text: ['', ...lines].join(lineEndOf(text)) };
}

function withFirstRootKeys(text: string, lines: string[]): string {
  if (lines.length === 0) return text;
  if (text === '') return withParagraph(text, lines);
  const eol = lineEndOf(text);
  // Editors read a schema comment on the first line only.
  if (!text.startsWith('#:schema')) return [...lines, '', text].join(eol);
  const at = endOfLine(text, 0);
  return text.slice(0, at) + ['', ...lines].join(eol) + text.slice(at);
}

function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

function endOfLine(text: string, offset: number): number {
  const newline = text.indexOf('\n', offset);
  return newline < 0 ? text.length : lineEndBefore(text, newline + 1);
}

/** Every section of a text without a BOM, outer ones first. */
function outlineOf(text: string): TomlSection[] {
  const sections: TomlSection[] = [];
  const visit = (place: Omit<TomlSection, 'pairs'>, nodes: AST.TOMLKeyValue[]): void => {
    const pairs: Pair[] = [];
    sections.push({ ...place, pairs });
    for (const { key: name, value, range } of nodes) {
      const key = [...place.key, ...name.keys.map((part) => (part.type === 'TOMLBare' ? part.name : part.value))];
      const [start, end] = value.range;
      const comma = place.kind === 'inline' ? commaAfter(text, end) : undefined;
      pairs.push({ key, start: range[0], valueStart: start, end, comma });
      if (value.type === 'TOMLInlineTable') visit({ kind: 'inline', key, start, opening: start + 1 }, value.body);
    }
  };
  // A new file needs no parser, which is slow to load.
  const body = text === '' ? [] : parseTOML(text, { tomlVersion: '1.1' }).body[0].body;
  const rootPairs = body.filter((node) => node.type === 'TOMLKeyValue');
  visit({ kind: 'root', key: [], start: 0, opening: 0 }, rootPairs);
  for (const table of body.filter((node) => node.type === 'TOMLTable')) {
    const opening = text.indexOf(']', table.key.range[1]) + (table.kind === 'array' ? 2 : 1);
    visit({ kind: 'header', key: table.resolvedKey, start: table.range[0], opening }, table.body);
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
