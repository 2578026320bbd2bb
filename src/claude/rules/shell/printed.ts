// The text that a script spells out and hands on: here-documents, `echo` and `printf`.
import { programOf, splitArguments } from './options.ts';
import { valuesOf, type ShellCommand } from './script.ts';
import { unwrapped } from './wrappers.ts';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', 0: '\0' };

/** A command's standard input, where the script itself spells it out. An unknown expansion stays as written. */
export function knownInput({ inputText, pipedFrom }: ShellCommand): string | undefined {
  return inputText ?? (pipedFrom && knownOutput(pipedFrom));
}

/** What a command prints, where the script itself spells it out. */
export function knownOutput(command: ShellCommand): string | undefined {
  if (command.outputText !== undefined) return command.outputText;
  const words = unwrapped(command.words);
  const program = programOf(words);
  const args = valuesOf(words.slice(1));
  const passesOn = program === 'cat' && splitArguments(words.slice(1)).operands.every(({ value }) => value === '-');
  if (passesOn || program === 'tee') return knownInput(command);
  if (program === 'printf') return formatted(args[0] === '--' ? args.slice(1) : args);
  if (program !== 'echo') return undefined;
  const options = /^-[neE]+$/.exec(args[0] ?? '')?.[0] ?? '';
  const text = args.slice(options ? 1 : 0).join(' ');
  return (options.includes('e') ? unescaped(text) : text) + (options.includes('n') ? '' : '\n');
}

/** `printf` uses its format again while values are left. */
function formatted([format = '', ...values]: string[]): string {
  let text = '';
  let used = 0;
  do {
    text += unescaped(format).replace(/%([sbd%])/g, (_, kind) => {
      if (kind === '%') return '%';
      const value = values[used++] ?? '';
      return kind === 'b' ? unescaped(value) : value;
    });
  } while (used > 0 && used < values.length);
  return text;
}

function unescaped(text: string): string {
  return text.replace(/\\([ntr0\\])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
}
