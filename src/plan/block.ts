import { lineEndOf, paragraphStart, splitBom, withoutLeadingGap, withParagraph } from '../codex/splice.ts';
import { BLOCK_END, BLOCK_START, type BlockOutput } from '../model/output.ts';
import type { BlockClaim } from './claim.ts';
import { contentHash } from './content.ts';
import { hasMergeMarkers, settle } from './merge-markers.ts';
import { type Decision, EDITED, type Held, sharedWrite, type Task } from './task.ts';

interface Block {
  start: number;
  end: number;
  text: string;
}

export function decideBlock(task: Task<BlockOutput, BlockClaim>, original: string | undefined): Decision<string> {
  const { path, wants, claims, force } = task;
  const [want] = wants;
  const [bom, unsettled] = splitBom(original ?? '');
  const text = straddlesMerge(unsettled) ? settle(unsettled, withoutBlock) : unsettled;
  const block = findBlock(text);
  const wanted: Held<BlockClaim>[] = wants.map(({ by, output }) => ({
    by,
    claim: { type: 'block', path, hash: blockHash(output.text), item: output.item },
  }));
  const [first] = [...wanted, ...claims];
  if (!first) return { claims: [] };

  const hash = block && blockHash(block.text);
  const isOurs = [...wanted, ...claims].some(({ claim }) => claim.hash === hash);
  const isBlended = text !== unsettled || (task.isMerged && claims.length > 1) || hasMergeMarkers(block?.text ?? '');
  if (block && !isOurs && !isBlended && !force) {
    const cause = `The cc2codex block in it ${EDITED}.`;
    return { claims, conflicts: [{ by: first.by, cause, canForce: true, item: first.claim.item }] };
  }

  const items = [first.claim.item];
  if (!want) return { write: block && sharedWrite(task, bom + withoutBlock(text), ''), items, claims: [] };
  const lines = [
    BLOCK_START,
    '',
    ...want.output.text
      .replace(/^(\r?\n)+/, '')
      .trimEnd()
      .split(/\r?\n/),
    '',
    BLOCK_END,
  ];
  let content = text;
  if (!block) content = withParagraph(text, lines);
  else if (hash !== first.claim.hash) {
    content = text.slice(0, block.start) + lines.join(lineEndOf(text)) + text.slice(block.end);
  }
  const found = original?.trim() === '' ? [{ type: 'found' as const, path }] : [];
  return { write: { content: bom + content }, items, claims: wanted, found };
}

/** The text as it was before the block was added. */
export function withoutBlock(original: string): string {
  const [bom, text] = splitBom(original);
  const block = findBlock(text);
  if (!block) return original;
  const rest = text.slice(block.end);
  return bom + (block.start === 0 ? withoutLeadingGap(rest) : text.slice(0, paragraphStart(text, block.start)) + rest);
}

/** The markers count only on lines of their own, so that prose may mention them. */
function findBlock(text: string): Block | undefined {
  const [start] = linesThatAre(text, BLOCK_START);
  const end = linesThatAre(text, BLOCK_END).at(-1);
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined || end < start) {
    throw new Error('one marker of the cc2codex block is missing, so restore it or remove the rest of the block');
  }
  return { start, end: end + BLOCK_END.length, text: text.slice(start + BLOCK_START.length, end) };
}

function linesThatAre(text: string, marker: string): number[] {
  return [...text.matchAll(/^<!-- cc2codex:.*/gm)]
    .filter(([line]) => line.trimEnd() === marker)
    .map(({ index }) => index);
}

/** Whether a marker of the block lies between merge markers, so that the block cannot be replaced on its own. */
function straddlesMerge(text: string): boolean {
  if (!hasMergeMarkers(text)) return false;
  return [BLOCK_START, BLOCK_END]
    .flatMap((marker) => linesThatAre(text, marker))
    .some((offset) => `\n${text}`.lastIndexOf('\n<<<<<<<', offset) > text.lastIndexOf('\n>>>>>>>', offset));
}

/** Formatters add and remove blank lines and trailing spaces, and that is no edit. */
function blockHash(text: string): string {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return contentHash(lines.filter((line) => line !== '').join('\n'));
}
