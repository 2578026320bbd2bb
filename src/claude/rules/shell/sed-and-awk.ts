// The small programs that `sed`, `awk` and `perl` take as an argument.
import { optionValues, splitArguments, type Arguments } from './options.ts';
import { valuesOf, type ShellWord } from './script.ts';

export const AWK_OPTIONS = '-f -F -v --file --field-separator --assign';

export function splitSedArguments(args: ShellWord[]): Arguments {
  // BSD sed takes the suffix of `-i` as a word of its own, usually an empty one; GNU sed takes it attached.
  const words = args.flatMap((word) =>
    word.value ? [{ ...word, value: word.value.replace(/^(-[a-zE]*?i).*/, '$1') }] : [],
  );
  return splitArguments(words, '-e -f -l --expression --file');
}

export function splitPerlArguments(args: ShellWord[]): Arguments {
  // What follows `-i` is the suffix of a backup, and no options.
  return splitArguments(
    args.map((word) => ({ ...word, value: word.value.replace(/^(-\w*?i)\..*/, '$1') })),
    '-e -E -I -M',
  );
}

/** The script of `sed` or `perl`: that of its `-e` options, or else its first operand. */
export function scriptOf(split: Arguments): string {
  const given = optionValues(split, '-e -E --expression');
  return valuesOf(given.length > 0 ? given : split.operands.slice(0, 1)).join(';');
}

/** The condition of an `awk` program that does nothing but print lines. Undefined for any other program. */
export function awkLineCondition(args: ShellWord[]): string | undefined {
  const split = splitArguments(args, AWK_OPTIONS);
  const [program] = split.operands;
  if (!program || program.isDynamic || split.options.some(({ name }) => name !== '-F' && name !== '-v'))
    return undefined;
  const [, condition, action] =
    /^([^{}]*)(?:\{([^{}]*)\}\s*)?(?:;?\s*F?NR *[>=]+ *\d+ *\{ *exit *\} *)?$/.exec(program.value) ?? [];
  const printsLines = action === undefined || /^\s*(print|printf?\b[^>|]*\$0[^>|]*)[\s;]*$/.test(action);
  const canAct = /system|getline|@/.test(program.value);
  return printsLines && !canAct ? condition?.trim() : undefined;
}
