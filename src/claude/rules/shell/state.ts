// What one shell process knows at a point of a script, and how much of that outlives a subshell or a function.
import type { SyntaxNode } from 'unbash';
import { pathFrom } from './folders.ts';
import { programOf, splitArguments } from './options.ts';
import { literalWord, type ShellScript, type ShellWord } from './script.ts';
import type { Variables } from './words.ts';

export interface Shell {
  script: ShellScript;
  variables: Variables;
  /** The variables that the running function has declared its own. */
  locals: Set<string>;
  functions: Map<string, SyntaxNode>;
  folder: string;
  /** For `cd -` and `popd`. */
  earlierFolders: string[];
  /** How many `bash -c` and the like it runs inside. */
  depth: number;
}

export function newShell(script: ShellScript, known: Record<string, string>): Shell {
  const variables = new Map(Object.entries(known).map(([name, value]) => [name, [literalWord(value)]]));
  return { script, variables, locals: new Set(), functions: new Map(), folder: '.', earlierFolders: [], depth: 0 };
}

export function subshell(shell: Shell): Shell {
  const { variables, earlierFolders } = shell;
  return { ...shell, variables: new Map(variables), locals: new Set(), earlierFolders: [...earlierFolders] };
}

/** A function or `eval` runs in its caller's shell, so its `cd` and assignments last, but for the temporary ones. */
export function keepChanges(shell: Shell, inner: Shell, isTemporary: (name: string) => boolean): void {
  shell.folder = inner.folder;
  shell.earlierFolders = inner.earlierFolders;
  for (const name of shell.variables.keys()) if (!isTemporary(name)) shell.variables.delete(name);
  for (const [name, value] of inner.variables) if (!isTemporary(name)) shell.variables.set(name, value);
}

export function followFolder(words: ShellWord[], shell: Shell): void {
  const program = programOf(words);
  if (program !== 'cd' && program !== 'pushd' && program !== 'popd') return;
  const { variables } = shell;
  const target = (splitArguments(words.slice(1)).operands[0] ?? variables.get('HOME')?.[0])?.value ?? '~';
  if (program === 'popd' || target === '-') {
    shell.folder = shell.earlierFolders.pop() ?? shell.folder;
    variables.delete('PWD');
    return;
  }
  const pwd = variables.get('PWD')?.[0];
  if (pwd) variables.set('PWD', [literalWord(pathFrom(pwd.value, target))]);
  shell.earlierFolders.push(shell.folder);
  shell.folder = pathFrom(shell.folder, target);
}
