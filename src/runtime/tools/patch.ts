/** One `@@` part of an update. Both lists hold its context lines. */
export interface Chunk {
  /** The line after which it applies. */
  after?: string;
  oldLines: string[];
  newLines: string[];
  isAtEnd: boolean;
  /** Where its context lines stand in each list. What lies between them is changed. */
  context: { inOld: number; inNew: number }[];
}

/** One file of a patch. `lines` is its text there, from its header on. */
export type Section = { path: string; lines: string[] } & (
  | { type: 'add'; content: string }
  | { type: 'delete' }
  | { type: 'update'; movesTo?: string; chunks: Chunk[] }
);

export const PATCH_START = '*** Begin Patch';
const PATCH_END = '*** End Patch';
const HEADER = /^\*\*\* (Add|Delete|Update) File: (.*)$/s;
const MOVE = '*** Move to: ';

/**
 * The files of an `apply_patch` patch. It rejects nothing: a line that Codex would refuse is skipped,
 * so whatever Codex applies is in the result.
 */
export function parsePatch(text: string): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const line of text.split(/\r?\n/)) {
    // In an update, a line that starts with a space is context, even if it looks like a header.
    const bare = open?.type === 'update' ? trimEnd(line) : trimEnd(line).replace(/^[\s\u0085]+/, '');
    const [, verb, path] = HEADER.exec(bare) ?? [];
    if (path !== undefined) sections.push((open = sectionFor(verb, path, bare)));
    else if (bare === PATCH_END) open = undefined;
    else if (open) {
      open.lines.push(line);
      if (open.type === 'add' && line.startsWith('+')) open.content += `${line.slice(1)}\n`;
      if (open.type === 'update') addToUpdate(open, line, bare);
    }
  }
  return sections;
}

export function patchOf(sections: string[][]): string {
  return `${[PATCH_START, ...sections.flat(), PATCH_END].join('\n')}\n`;
}

/** White space as Codex counts it, which includes U+0085 and leaves out U+FEFF. */
function trimEnd(line: string): string {
  let end = line.length;
  while (end > 0 && /\p{White_Space}/u.test(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

function sectionFor(verb: string | undefined, path: string, header: string): Section {
  const lines = [header];
  if (verb === 'Add') return { type: 'add', path, lines, content: '' };
  return verb === 'Delete' ? { type: 'delete', path, lines } : { type: 'update', path, lines, chunks: [] };
}

function addToUpdate(section: Section & { type: 'update' }, line: string, bare: string): void {
  const { chunks } = section;
  if (bare.startsWith(MOVE)) {
    section.movesTo ??= bare.slice(MOVE.length);
    return;
  }
  const startsChunk = bare === '@@' || bare.startsWith('@@ ');
  let chunk = chunks.at(-1);
  if (!chunk || startsChunk) chunks.push((chunk = { oldLines: [], newLines: [], isAtEnd: false, context: [] }));
  if (startsChunk) chunk.after = bare.slice(3) || undefined;
  else if (bare === '*** End of File') chunk.isAtEnd = true;
  else if (!chunk.isAtEnd) {
    if (/^( |$)/.test(line)) chunk.context.push({ inOld: chunk.oldLines.length, inNew: chunk.newLines.length });
    if (/^([ -]|$)/.test(line)) chunk.oldLines.push(line.slice(1));
    if (/^([ +]|$)/.test(line)) chunk.newLines.push(line.slice(1));
  }
}
