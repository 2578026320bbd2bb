import type { ShellWord } from './script.ts';

export interface Arguments {
  /** Each option by itself (`-la` is `-l` and `-a`), with its value if it takes one. */
  options: { name: string; value?: ShellWord }[];
  operands: ShellWord[];
}

/**
 * Splits arguments as getopt would. `valued` lists the options that take a value, separated by spaces.
 * With `stopsAtOperand`, all words from the first operand on are operands, as for a program that starts another.
 */
export function splitArguments(words: ShellWord[], valued: string = '', stopsAtOperand: boolean = false): Arguments {
  const takesValue = new Set(valued.split(' '));
  const result: Arguments = { options: [], operands: [] };
  const rest = words.values();
  for (const word of rest) {
    const { value } = word;
    if (value === '--') break;
    if (!/^-./.test(value)) {
      result.operands.push(word);
      if (stopsAtOperand) break;
    } else if (value.startsWith('--')) {
      const name = value.replace(/=.*/s, '');
      if (name !== value) result.options.push({ name, value: { ...word, value: value.slice(name.length + 1) } });
      else result.options.push({ name, value: takesValue.has(name) ? rest.next().value : undefined });
    } else {
      for (let index = 1; index < value.length; index++) {
        const name = `-${value[index]}`;
        if (takesValue.has(name)) {
          const attached = value.slice(index + 1);
          result.options.push({ name, value: attached ? { ...word, value: attached } : rest.next().value });
          break;
        }
        result.options.push({ name });
      }
    }
  }
  return { options: result.options, operands: [...result.operands, ...rest] };
}

/** `names` are separated by spaces. */
export function hasOption({ options }: Arguments, names: string): boolean {
  const wanted = names.split(' ');
  return options.some(({ name }) => wanted.includes(name));
}

export function optionValues({ options }: Arguments, names: string): ShellWord[] {
  const wanted = names.split(' ');
  return options.flatMap(({ name, value }) => (value && wanted.includes(name) ? [value] : []));
}

/** The name of the program that these words start, without its folder. */
export function programOf(words: ShellWord[]): string {
  const path = words[0]?.value ?? '';
  return path.slice(path.lastIndexOf('/') + 1);
}
