// Which commands hand the text of a program to an interpreter, as `python3 - <<PY` and `node -e` do.
import { knownInput, type ShellCommand } from '../shell/script.ts';
import { byNames, literalWord, splitArguments, unwrapped, wordValues, type ShellWord } from '../shell/words.ts';
import type { Language } from './tokens.ts';

export interface InlineProgram {
  language: Language;
  source: string;
  /** Its arguments, as `sys.argv` or `process.argv` holds them. */
  args: ShellWord[];
  /** The `NAME=value` words before it. */
  environment: ShellWord[];
  /** `ruby -i` rewrites the files among its arguments. `perl -i` is read with `sed -i`, among the shell's commands. */
  editsInPlace: boolean;
}

interface Interpreter {
  language: Language;
  /** The options whose value is the program. */
  evaluates: string;
  /** Its other options that take a value. */
  valued: string;
}

const INTERPRETERS = byNames<Interpreter>({
  'python pypy py': { language: 'python', evaluates: '-c', valued: '-m -W -X' },
  'node nodejs bun deno tsx ts-node': {
    language: 'javascript',
    evaluates: '-e --eval',
    valued: '-r -C --require --import --loader --input-type --env-file --conditions --ext',
  },
  ruby: { language: 'ruby', evaluates: '-e', valued: '-r -I -E' },
  perl: { language: 'perl', evaluates: '-e -E', valued: '-I -M' },
});

/** These start a program among a project's packages, as in `uv run --with x python`. */
const RUNNERS = /^(uvx?|poetry|pipenv|pdm|hatch|pixi|rye|conda|mamba|micromamba|mise|bundle|npx|npm|pnpm|yarn|bunx)$/;

export function inlineProgramOf(command: ShellCommand): InlineProgram | undefined {
  const words = unwrapped(command.words);
  const start = RUNNERS.test(interpreterName(words[0]))
    ? words.findIndex((word, index) => isStarted(word, words[index - 1]))
    : 0;
  // `uv run -` reads Python.
  const name = words[start]?.value === '-' ? 'python' : interpreterName(words[start]);
  const interpreter = INTERPRETERS.get(name);
  if (!interpreter) return undefined;

  const { language, evaluates, valued } = interpreter;
  const given = words.slice(start + 1).flatMap((word, index) => plainOption(name, word, index));
  const split = splitArguments(given, `${evaluates} ${valued}`, true);
  const evaluated = wordValues(split.valuesOf(evaluates));
  const { operands } = split;
  const isPrinted = language === 'javascript' && evaluated.length === 0 && split.has('-p --print');
  if (isPrinted) evaluated.push(...wordValues(operands.splice(0, 1)));
  const readsInput = !split.has('-m --check') && /^(-|\/dev\/stdin)$/.test(operands[0]?.value ?? '-');
  const source = evaluated.length > 0 ? evaluated.join('\n') : readsInput ? knownInput(command) : undefined;
  if (source === undefined) return undefined;

  const own = evaluated.length > 0 ? operands : operands.slice(1);
  const leading = { python: 1, javascript: evaluated.length > 0 ? 1 : 2, ruby: 0, perl: 0 }[language];
  const args = [...Array.from({ length: leading }, () => literalWord('-')), ...own];
  const environment = [...command.assignments, ...command.words.slice(0, -words.length)];
  return { language, source, args, environment, editsInPlace: language === 'ruby' && split.has('-i') };
}

/** `.venv/bin/python3.12` is `python`. */
function interpreterName(word: ShellWord | undefined): string {
  const file = word?.value.split(/[\\/]/).at(-1) ?? '';
  return file.length > 20 ? '' : file.toLowerCase().replace(/[\d.]*(\.exe)?$/, '');
}

function isStarted(word: ShellWord, previous: ShellWord | undefined): boolean {
  return (
    word.value === '-' || (INTERPRETERS.has(interpreterName(word)) && !/^(-p|--python)$/.test(previous?.value ?? ''))
  );
}

/** `deno eval` takes its program as `--print` does, and `bun run -` is `bun -`. */
function plainOption(name: string, word: ShellWord, index: number): ShellWord[] {
  // What follows `-i` is the suffix of a backup, and no options.
  if (name === 'ruby' || name === 'perl') return [{ ...word, value: word.value.replace(/^(-\w*?i)\..*/, '$1') }];
  if (index > 0 || (name !== 'deno' && name !== 'bun')) return [word];
  return word.value === 'run' ? [] : [word.value === 'eval' ? literalWord('--print') : word];
}
