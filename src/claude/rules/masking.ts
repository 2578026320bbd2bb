// Placeholders for the data in a command line, and the way back, also from a command that a hook has rewritten.
import { dataSpansOf } from './command-data.ts';
import { parseShell } from './shell/bash.ts';
import { parseCommandLine, type Dialect } from './shell/dialects.ts';
import { parsePowerShell } from './shell/powershell.ts';
import { directCommands, type MaskedScript, type ShellScript } from './shell/script.ts';

/** As `parseCommandLine`, and the script can be asked for its masked form. */
export function parseMaskable(source: string, known: Record<string, string>, usual: Dialect): ShellScript {
  const script = parseCommandLine(source, known, usual);
  let found: { masked?: MaskedScript } | undefined;
  const mask = (): MaskedScript | undefined => {
    const { text, data } = maskData(script);
    return data.size > 0 ? { script: parseCommandLine(text, known, usual), data } : undefined;
  };
  return { ...script, masked: () => (found ??= { masked: mask() }).masked };
}

/** A placeholder means the same in any quotes, and does not lengthen the name of a variable before it. */
function maskData(script: ShellScript): { text: string; data: Map<string, string> } {
  const { source } = script;
  const data = new Map<string, string>();
  let stem = '+text';
  while (source.includes(stem)) stem += 't';
  let text = '';
  let done = 0;
  for (const { start, end } of dataSpansOf(script)) {
    // The line ends around a here-document are the shell's.
    const piece = source.slice(start, end).trim();
    if (piece === '') continue;
    const at = source.indexOf(piece, start);
    const placeholder = `${stem}${data.size + 1}+`;
    data.set(placeholder, piece);
    text += source.slice(done, at) + placeholder;
    done = at + piece.length;
  }
  return { text: text + source.slice(done), data };
}

export function unmaskData(text: string, data: Map<string, string>): string {
  const [first = '+text1+'] = data.keys();
  const placeholders = new RegExp(String.raw`\+${first.slice(1, -2)}\d+\+`, 'g');
  return text.replace(placeholders, (placeholder) => data.get(placeholder) ?? placeholder);
}

/**
 * What a rewrite has done to the words and here-documents that hold data.
 * - `kept`: the data can go back in as it was written.
 * - `requoted`: they are in other quotes now, or encoded, or gone. Only the hook can do that to the real text.
 * - `unended`: something follows the last line of a here-document, which therefore never ends.
 */
export function fateOfData(rewrite: string, { script: masked, data }: MaskedScript): 'kept' | 'requoted' | 'unended' {
  const holdsData = (text: string): boolean => unmaskData(text, data) !== text;
  const holdersIn = (script: ShellScript): string[] =>
    directCommands(script)
      .flatMap(({ words, inputText = '', outputText = '' }) => [
        ...words.map(({ text }) => text),
        inputText,
        outputText,
      ])
      .filter(holdsData);
  const parse = masked.isPowerShell ? parsePowerShell : parseShell;
  const [before, after] = [holdersIn(parse(masked.source)), holdersIn(parse(rewrite))];
  const known = new Set(before);
  const changed = after.filter((holder) => !known.has(holder));
  if (after.length > 0 && changed.length === 0) return 'kept';
  const runsOn = (holder: string): boolean => before.some((text) => text.endsWith('\n') && holder.startsWith(text));
  return changed.some(runsOn) ? 'unended' : 'requoted';
}

/** Whether the rewrite of the real command has changed no more of its data than quotes and escapes. */
export function keepsLetters(ofReal: string, ofMasked: string, { data }: MaskedScript): boolean {
  const all = withoutQuoting(ofReal);
  return [...data].every(
    ([placeholder, text]) => !ofMasked.includes(placeholder) || all.includes(withoutQuoting(text)),
  );
}

/** Whether a rewrite only puts something around the command. */
export function onlyWraps(rewrite: string, { script }: MaskedScript): boolean {
  return withoutQuoting(rewrite).includes(withoutQuoting(script.source));
}

function withoutQuoting(text: string): string {
  return text.replace(/\\[nrt]|[\s\\'"$`]/g, '');
}
