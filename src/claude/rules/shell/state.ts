// What following a script takes in either shell: its commands so far, its variables, its loops and its folder.
import type { ShellCommand, ShellScript } from './script.ts';
import { literalWord, type ShellWord } from './words.ts';

/** The values that are known. An array has several. */
export type Variables = Map<string, ShellWord[]>;

/** What a shell knows at one point of a script. */
export interface ShellState {
  script: ShellScript;
  variables: Variables;
  folder: string;
  /** For `popd`, and bash's `cd -`. */
  earlierFolders: string[];
}

/** Loops and functions multiply a script's commands. Past this many, their variables count as unknown. */
export const MAX_UNROLLED = 5000;
/** A script can double a variable with every line. */
const MAX_VALUE_LENGTH = 100_000;

/** The script that `follow` fills with commands, from a shell that knows only these variables. */
export function followScript(
  source: string,
  known: [name: string, value: string][],
  follow: (state: ShellState) => void,
): ShellScript {
  const script: ShellScript = { source, commands: [], isValid: true };
  const variables = new Map(known.map(([name, value]) => [name, [literalWord(value)]]));
  try {
    follow({ script, variables, folder: '.', earlierFolders: [] });
  } catch (error) {
    // Thousands of nested brackets overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    script.isValid = false;
  }
  return script;
}

export function emptyCommand({ folder }: ShellState): ShellCommand {
  return { assignments: [], words: [], inputFiles: [], outputFiles: [], folder, isIndirect: false };
}

/** Without `items` the variable becomes unknown. */
export function setVariable(variables: Variables, name: string, items: ShellWord[] | undefined): void {
  if (items && items.reduce((sum, { value }) => sum + value.length + 1, 0) <= MAX_VALUE_LENGTH)
    variables.set(name, items);
  else variables.delete(name);
}

/** The value of a loop's variable in each round. One round with an unknown value stands for all that cannot be told. */
export function* loopRounds({ script }: ShellState, items: ShellWord[] = []): Generator<ShellWord[] | undefined> {
  if (items.length === 0) return yield undefined;
  for (const item of items) {
    if (script.commands.length > MAX_UNROLLED) return yield undefined;
    yield [item];
  }
}
