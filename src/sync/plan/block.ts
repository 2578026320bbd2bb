// Plans the one marked block of an `AGENTS.md` or an ignore list.
import { attempt } from '../../base/errors.ts';
import { lineEndOf, paragraphStart, splitBom, withoutLeadingGap, withParagraph } from '../../codex/text.ts';
import { TOOL_FILES } from '../../model/existing.ts';
import { BLOCK_END, BLOCK_START, LIST_MARKERS } from '../../model/output.ts';
import { contentHash, passageHashes, INSTRUCTION_PASSAGES } from './content.ts';
import { isUntouchedMerge } from './files.ts';
import type { Claim } from './lock.ts';
import { hunksOf, mergeSides, settle } from './merge-markers.ts';
import { inConflict, firstBehind, type Decision, EDITED, type ScopedClaim, sharedWrite, type Task } from './task.ts';

interface Markers {
  start: string;
  end: string;
}

const MARKDOWN_MARKERS: Markers = { start: BLOCK_START, end: BLOCK_END };

interface Block {
  start: number;
  end: number;
  text: string;
}

export function decideBlock(task: Task<'block'>, original: string | undefined): Decision<string> {
  const { path, wants, claims, force } = task;
  const [want] = wants;
  const isList = TOOL_FILES.lists.includes(path);
  const markers = isList ? LIST_MARKERS : MARKDOWN_MARKERS;
  const [bom, unsettled] = splitBom(original ?? '');
  const sides = sidesAroundBlock(unsettled, markers);
  const text = sides ? settle(sides, (side) => withoutBlock(side, markers)) : unsettled;
  const block = findBlock(text, markers);
  const wanted: ScopedClaim<'block'>[] = wants.map(({ by, output }) => ({
    by,
    claim: { type: 'block', path, hash: isList ? undefined : blockHash(output.text), item: output.item },
  }));

  const partOf = (file: string): string | undefined => blockTextIn(file, markers);
  const isEdited = (own: string): boolean =>
    ![...wanted, ...claims].some(({ claim }) => isWritten(own, claim)) &&
    !isUntouchedMerge(task, { text: own, wanted: want?.output.text, partOf, isWritten, isInHunk: sides !== undefined });
  if (!isList && !force && (sides ?? [text]).flatMap((side) => partOf(side) ?? []).some(isEdited))
    return inConflict(task, `The cc2codex block in it ${EDITED}.`, true);

  const behind = firstBehind(task);
  if (!want) return { write: block && sharedWrite(task, bom + withoutBlock(text, markers), ''), behind, claims: [] };
  const gap = isList ? [] : [''];
  const body = want.output.text.replace(/^(\r?\n)+/, '').trimEnd();
  if (task.isHandedOver)
    return { write: { content: bom + released(text, block, body, claims.length > 0) }, behind, claims };
  const lines = [markers.start, ...gap, ...body.split(/\r?\n/), ...gap, markers.end];
  let content = text;
  if (!block) content = withParagraph(text, lines);
  else if (blockHash(block.text) !== blockHash(body)) {
    content = text.slice(0, block.start) + lines.join(lineEndOf(text)) + text.slice(block.end);
  }
  const found = original?.trim() === '' ? [{ type: 'found' as const, path }] : [];
  return { write: { content: bom + content }, behind, claims: wanted, found };
}

/** `body` stands where the block did, as the user's own text. A run that was stopped may have put it there already. */
function released(text: string, block: Block | undefined, body: string, wasWritten: boolean): string {
  const lines = body.split(/\r?\n/);
  if (block) return text.slice(0, block.start) + lines.join(lineEndOf(text)) + text.slice(block.end);
  return wasWritten || bareText(text).includes(bareText(body)) ? text : withParagraph(text, lines);
}

/** The text as it was before the block was added. */
export function withoutBlock(original: string, markers: Markers = MARKDOWN_MARKERS): string {
  const [bom, text] = splitBom(original);
  const block = findBlock(text, markers);
  if (!block) return original;
  const rest = text.slice(block.end);
  return bom + (block.start === 0 ? withoutLeadingGap(rest) : text.slice(0, paragraphStart(text, block.start)) + rest);
}

/** The markers count only on lines of their own, so that prose may mention them. */
function findBlock(text: string, markers: Markers): Block | undefined {
  const [start] = linesThatAre(text, markers.start);
  const end = linesThatAre(text, markers.end).at(-1);
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined || end < start) {
    throw new Error('one marker of the cc2codex block is missing, so restore it or remove the rest of the block');
  }
  return { start, end: end + markers.end.length, text: text.slice(start + markers.start.length, end) };
}

function linesThatAre(text: string, marker: string): number[] {
  return [...text.matchAll(/^(?:<!--|#) cc2codex:.*/gm)]
    .filter(([line]) => line.trimEnd() === marker)
    .map(({ index }) => index);
}

/** Both branches' texts, where a conflict holds a marker of the block. Other conflicts, and examples of one, stay. */
export function sidesAroundBlock(text: string, markers: Markers = MARKDOWN_MARKERS): [string, string] | undefined {
  const offsets = [markers.start, markers.end].flatMap((marker) => linesThatAre(text, marker));
  const around = hunksOf(text).filter(({ start, end }) => offsets.some((offset) => start < offset && offset < end));
  return around.length > 0 ? mergeSides(text, around) : undefined;
}

/** Nothing where a marker is missing, as in an old commit. */
function blockTextIn(file: string, markers: Markers): string | undefined {
  return attempt(() => findBlock(splitBom(file)[1], markers))?.text;
}

/** The first lock format has one hash for the whole block. */
function isWritten(text: string, { hash }: Claim): boolean {
  return hash === blockHash(text) || hash === contentHash(bareText(text));
}

function blockHash(text: string): string {
  return passageHashes(bareText(text), INSTRUCTION_PASSAGES);
}

/** Formatters add and remove blank lines and trailing spaces, and that is no edit. */
function bareText(text: string): string {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines.filter((line) => line !== '').join('\n');
}
