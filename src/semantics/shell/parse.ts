import { posix } from 'node:path';
import { forEachChild, parse, type Command, type Pipeline, type Redirection, type SyntaxNode } from 'unbash';
import { programOf, splitArguments } from './options.ts';
import type { ShellCommand, ShellScript, ShellWord } from './script.ts';
import { fieldsOf, hereText, wordOf, type Variables } from './words.ts';
import { scriptsRunBy, unwrapped } from './wrappers.ts';

/** What one shell process knows at a point of the script. A subshell gets a copy. */
interface Shell {
  script: ShellScript;
  variables: Variables;
  folder: string;
  /** For `cd -` and `popd`. */
  earlierFolders: string[];
  /** How many `bash -c` and the like it runs inside. */
  depth: number;
}

const MAX_DEPTH = 8;
/** A script can double a variable with every line. */
const MAX_VALUE_LENGTH = 100_000;
const DECLARATIONS = new Set(['export', 'declare', 'local', 'readonly', 'typeset']);

/**
 * Every simple command that a script can run, whatever its control flow. Nothing is run.
 * `known` holds the variables to replace; `HOME` also stands for `~`, and `PWD` follows each `cd`.
 */
export function parseShell(source: string, known: Record<string, string> = {}): ShellScript {
  const script: ShellScript = { commands: [], isValid: true };
  const variables = new Map(Object.entries(known));
  try {
    visit(parse(source), { script, variables, folder: '.', earlierFolders: [], depth: 0 });
  } catch (error) {
    // Thousands of nested substitutions overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    script.isValid = false;
  }
  return script;
}

function subshell(shell: Shell): Shell {
  return { ...shell, variables: new Map(shell.variables), earlierFolders: [...shell.earlierFolders] };
}

function visit(node: SyntaxNode, shell: Shell): void {
  switch (node.type) {
    case 'Command':
      visitCommand(node, shell);
      return;
    case 'Pipeline':
      visitPipeline(node, shell);
      return;
    case 'Script':
      if (node.errors?.length) shell.script.isValid = false;
      visitChildren(node, subshell(shell));
      return;
    case 'Subshell':
    case 'Function':
      visitChildren(node, subshell(shell));
      return;
    case 'Statement':
      visitChildren(node, node.background ? subshell(shell) : shell);
      return;
    case 'Redirected':
      shell.script.commands.push(commandWith(node.redirects, shell));
      visitChildren(node, shell);
      return;
    case 'For':
    case 'Select':
      shell.variables.delete(node.name.value);
      visitChildren(node, shell);
      return;
    default:
      visitChildren(node, shell);
  }
}

function visitChildren(node: SyntaxNode, shell: Shell): void {
  forEachChild(node, (child) => visit(child, shell));
}

function visitPipeline({ commands }: Pipeline, shell: Shell): void {
  let previous: ShellCommand | undefined;
  for (const node of commands) {
    const own = commands.length > 1 ? subshell(shell) : shell;
    if (node.type === 'Command') previous = visitCommand(node, own, previous);
    else {
      visit(node, own);
      previous = undefined;
    }
  }
}

function visitCommand(node: Command, shell: Shell, pipedFrom?: ShellCommand): ShellCommand {
  visitChildren(node, shell);
  const command: ShellCommand = {
    ...commandWith(node.redirects, shell),
    assignments: node.prefix.flatMap((part) => (part.type === 'Assignment' ? [wordOf(part, shell.variables)] : [])),
    words: node.name ? [node.name, ...node.args].flatMap((word) => fieldsOf(word, shell.variables)) : [],
    pipedFrom,
  };
  shell.script.commands.push(command);
  for (const source of scriptsRunBy(command)) {
    if (shell.depth < MAX_DEPTH) visit(parse(source), { ...shell, depth: shell.depth + 1 });
    else shell.script.isValid = false;
  }
  followVariables(command, shell);
  followFolder(unwrapped(command.words), shell);
  return command;
}

function commandWith(redirects: readonly Redirection[], { variables, folder, depth }: Shell): ShellCommand {
  const command: ShellCommand = {
    assignments: [],
    words: [],
    inputFiles: [],
    outputFiles: [],
    folder,
    isIndirect: depth > 0,
  };
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      command.inputText = hereText(redirect, variables);
    } else if (redirect.target) {
      const { operator } = redirect;
      const target = wordOf(redirect.target, variables);
      if (operator === '<<<') {
        command.inputText = target.value;
        command.hereString = target.text;
      } else if (!operator.endsWith('&') || !/^\d*-?$/.test(target.value)) {
        if (operator.includes('<')) command.inputFiles.push(target);
        if (operator.includes('>')) command.outputFiles.push(target);
      }
    }
  }
  return command;
}

function followVariables({ assignments, words }: ShellCommand, { variables }: Shell): void {
  const program = programOf(words);
  if (program === 'read' || program === 'unset') for (const { value } of words) variables.delete(value);
  const declared = DECLARATIONS.has(program) ? words : [];
  for (const { text, value, isDynamic } of words.length === 0 ? assignments : declared) {
    const [, name, operator] = /^(\w+)(\+?=|\[)/.exec(text) ?? [];
    if (name === undefined) continue;
    if (isDynamic || operator !== '=' || value.length > MAX_VALUE_LENGTH) variables.delete(name);
    else variables.set(name, value.slice(name.length + 1));
  }
}

function followFolder(words: ShellWord[], shell: Shell): void {
  const program = programOf(words);
  if (program !== 'cd' && program !== 'pushd' && program !== 'popd') return;
  const target = splitArguments(words.slice(1)).operands[0]?.value ?? shell.variables.get('HOME') ?? '~';
  if (program === 'popd' || target === '-') {
    shell.folder = shell.earlierFolders.pop() ?? shell.folder;
    shell.variables.delete('PWD');
    return;
  }
  const from = (start: string): string => (posix.isAbsolute(target) ? target : posix.join(start, target));
  const pwd = shell.variables.get('PWD');
  if (pwd !== undefined) shell.variables.set('PWD', from(pwd));
  shell.earlierFolders.push(shell.folder);
  shell.folder = from(shell.folder);
}
