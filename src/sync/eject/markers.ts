// Takes what says "generated" out of the output. Pure.
import { GENERATED_MARK } from '../../codex/skills.ts';
import { BLOCK_END, BLOCK_START, LIST_MARKERS } from '../../model/output.ts';
import { TOOL_FILE_MARK } from '../../model/tool-configs.ts';
import { isClaudeFile } from './moves.ts';

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

export function withoutMark(text: string): string {
  const lines = linesOf(text);
  const index = lines.findIndex((line) => line.startsWith(GENERATED_MARK) || line.startsWith(TOOL_FILE_MARK));
  return index < 0 ? text : lines.toSpliced(index, 1).join('');
}

/** The text of our block stays, as the user's own. `instructions`: the new path of each instruction file. */
export function withBlockReleased(text: string, instructions: Map<string, string>): string {
  const lines = linesOf(text);
  const lineOf = (markers: string[]): number =>
    lines.findIndex((line) => markers.includes(line.replace('\uFEFF', '').trimEnd()));
  const [start, end] = [lineOf([BLOCK_START, LIST_MARKERS.start]), lineOf([BLOCK_END, LIST_MARKERS.end])];
  if (start < 0 || end < start) return text;
  const block = lines
    .slice(start + 1, end)
    .join('')
    .replace(/^<!-- (prettier-ignore|markdownlint)-\w+ -->\r?\n/gm, '')
    .replace(/^Contents of (.*):\r?\n\r?\n/gm, (whole, file: string) => (isClaudeFile(file) ? '' : whole))
    .replace(/^- `(.*?)`, for /gm, (whole, file: string) => whole.replace(file, () => instructions.get(file) ?? file))
    .replace(/^(\r?\n)+|(?<=\n)(\r?\n)+$/g, '');
  return [...lines.slice(0, start), withOnlyProgramsFolded(block), ...lines.slice(end + 1)].join('');
}

/** A forge must show the files that people now edit. */
function withOnlyProgramsFolded(block: string): string {
  if (!/^\/\.gitattributes linguist-generated/m.test(block)) return block;
  const ofPrograms = linesOf(block).filter((line) => line.startsWith('/cc2codex/'));
  return ofPrograms.join('').replace('/** ', '/*.mjs ');
}
