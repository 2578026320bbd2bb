// Follows a bash script, with its variables, and lists its commands.
import { forEachChild, parse } from 'unbash';
import type * as Tree from 'unbash';
import { expandWord, wordOf, plainSpans, hereText } from './bash-words.ts';
import {
  type InnerScript,
  knownOutput,
  type ShellCommand,
  type ShellScript,
  scriptsRunBy,
  followFolder,
  emptyCommand,
  followScript,
  loopRounds,
  MAX_UNROLLED,
  type ShellState,
  setVariable,
  type Variables,
} from './script.ts';
import { unwrapped, splitArguments, literalWord, type ShellWord, programOf } from './words.ts';

interface Shell extends ShellState {
  /** The variables that the running function has declared its own. */
  locals: Set<string>;
  functions: Map<string, Tree.SyntaxNode>;
  /** How many `bash -c` and the like it runs inside. */
  depth: number;
}

const MAX_SHELL_DEPTH = 8;
const LOCAL_DECLARATIONS = ['declare', 'local', 'typeset'];
const DECLARATIONS = new Set([...LOCAL_DECLARATIONS, 'export', 'readonly']);

/**
 * Every simple command that a script can run, whatever its control flow, and once for each known value of a loop.
 * Nothing is run. `known` holds the variables to replace; `HOME` also stands for `~`, and `PWD` follows each `cd`.
 */
export function parseShell(source: string, known: Record<string, string> = {}): ShellScript {
  return followScript(source, known, (state) =>
    visit(parse(source), { ...state, locals: new Set(), functions: new Map(), depth: 0 }),
  );
}

/** Each command of a shell text, without its wrappers, as far as its words are known before it runs. */
export function literalCommands(
  source: string,
  variables?: Record<string, string>,
): { words: string[]; folder: string }[] {
  return parseShell(source, variables).commands.map(({ words, folder }) => ({ words: literalWords(words), folder }));
}

export function literalWords(words: ShellWord[]): string[] {
  const all = unwrapped(words);
  const unknown = all.findIndex(({ isDynamic, isPattern }) => isDynamic || isPattern);
  return (unknown < 0 ? all : all.slice(0, unknown)).map(({ value }) => value);
}

/** `input` is the node's standard input, where the script spells it out. */
function visit(node: Tree.SyntaxNode, shell: Shell, input?: string): void {
  switch (node.type) {
    case 'Command':
      return void visitCommand(node, shell);
    case 'Pipeline':
      return visitPipeline(node, shell);
    case 'Script':
      return visitScript(node, subshell(shell));
    case 'Function':
      visitChildren(node, { ...subshell(shell), offset: undefined });
      return void shell.functions.set(node.name.value, node.body);
    case 'Subshell':
      return visitChildren(node, subshell(shell));
    case 'Statement':
      return visitChildren(node, node.background ? subshell(shell) : shell);
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      for (const command of printing(shell, () => visitChildren(node, { ...shell, offset: undefined })))
        command.isCaptured = true;
      return;
    case 'Redirected':
      return visitRedirected(node, shell);
    case 'For':
      return visitFor(node, shell);
    case 'While':
      return visitWhile(node, shell, input);
    default:
      if (node.type === 'Select') shell.variables.delete(node.name.value);
      visitChildren(node, shell);
  }
}

function visitScript(node: Tree.ParsedScript, shell: Shell): void {
  if (node.errors?.length) shell.script.isValid = false;
  visitChildren(node, shell);
}

function visitChildren(node: Tree.SyntaxNode, shell: Shell): void {
  forEachChild(node, (child) => visit(child, shell));
}

/** The commands that `work` finds whose output goes wherever that of the whole goes. */
function printing({ script }: Shell, work: () => void): ShellCommand[] {
  const first = script.commands.length;
  work();
  return script.commands.slice(first).filter(({ stdout, pipedTo, isCaptured }) => !stdout && !pipedTo && !isCaptured);
}

/** Sends what `work` prints to where the output of the command around it goes. */
function printInto({ stdout }: ShellCommand, shell: Shell, work: () => void): void {
  for (const [index, command] of printing(shell, work).entries())
    if (stdout) command.stdout = { ...stdout, appends: stdout.appends || index > 0 };
}

function visitRedirected(node: Tree.Redirected, shell: Shell): void {
  const group = commandWith(node.redirects, shell);
  shell.script.commands.push(group);
  for (const child of node.redirects) visit(child, shell);
  printInto(group, shell, () => visit(node.command, shell, group.inputText));
}

function visitFor(node: Tree.For, shell: Shell): void {
  for (const word of node.wordlist ?? []) visit(word, shell);
  const items = node.wordlist?.flatMap((word) => expandWord(word, shell.variables)) ?? [];
  visitLoop(node.body, shell, node.name.value, items);
}

/** `while read name` over known lines is a `for` loop. */
function visitWhile(node: Tree.While, shell: Shell, input: string = ''): void {
  const [test] = printing(shell, () => visit(node.clause, shell));
  const [program, name, ...others] = splitArguments(test?.words ?? []).operands;
  const isOverLines = program?.value === 'read' && name !== undefined && others.length === 0;
  if (isOverLines) visitLoop(node.body, shell, name.value, (input.match(/\S.*/g) ?? []).map(literalWord));
  else visit(node.body, shell);
}

function visitLoop(body: Tree.SyntaxNode, shell: Shell, name: string, items: ShellWord[]): void {
  for (const value of loopRounds(shell, items)) {
    setIfKnown(shell.variables, name, value);
    visit(body, shell);
  }
}

function visitPipeline({ commands }: Tree.Pipeline, shell: Shell): void {
  let previous: ShellCommand | undefined;
  let feeding: ShellCommand[] = [];
  for (const node of commands) {
    const own = commands.length > 1 ? subshell(shell) : shell;
    const found = printing(shell, () => {
      if (node.type === 'Command') previous = visitCommand(node, own, previous);
      else {
        visit(node, own, previous && knownOutput(previous));
        previous = undefined;
      }
    });
    for (const command of feeding) Object.assign(command, previous ? { pipedTo: previous } : { isCaptured: true });
    feeding = found;
  }
}

function visitCommand(node: Tree.Command, shell: Shell, pipedFrom?: ShellCommand): ShellCommand {
  visitChildren(node, shell);
  const command: ShellCommand = {
    ...commandWith(node.redirects, shell),
    assignments: node.prefix.flatMap((part) => (part.type === 'Assignment' ? [wordOf(part, shell.variables)] : [])),
    words: node.name ? [node.name, ...node.args].flatMap((word) => expandWord(word, shell.variables)) : [],
    pipedFrom,
  };
  shell.script.commands.push(command);
  printInto(command, shell, () => visitStartedBy(node, command, shell));
  followVariables(node, command, shell);
  followFolder(command, shell, shell.variables.get('HOME')?.[0]?.value ?? '~');
  return command;
}

/** The inner script of `bash -c` and the like, or the body of a function with its arguments. */
function visitStartedBy({ prefix }: Tree.Command, command: ShellCommand, shell: Shell): void {
  const start = (args: ShellWord[] | undefined): Shell => {
    const inner = { ...subshell(shell), depth: shell.depth + 1 };
    assignAll(prefix, inner.variables);
    if (args) setArguments(inner.variables, args);
    return inner;
  };
  const isPrefixed = (name: string): boolean => prefix.some((part) => part.type === 'Assignment' && part.name === name);

  for (const inner of scriptsRunBy(command)) {
    const { source, args, isInSameShell } = inner;
    const started = { ...start(args), offset: offsetOf(inner, shell) };
    if (shell.depth >= MAX_SHELL_DEPTH) shell.script.isValid = false;
    else if (isInSameShell) {
      const same = { ...started, locals: shell.locals };
      visitScript(parse(source), same);
      keepChanges(shell, same, isPrefixed);
    } else visitScript(parse(source), started);
  }

  const body = shell.functions.get(command.words[0]?.value ?? '');
  if (!body || shell.depth >= MAX_SHELL_DEPTH || shell.script.commands.length >= MAX_UNROLLED) return;
  const inner = { ...start(command.words.slice(1)), offset: undefined };
  visit(body, inner);
  keepChanges(shell, inner, (name) => isPrefixed(name) || isArgument(name) || inner.locals.has(name));
}

function offsetOf({ source, start }: InnerScript, { script, offset }: Shell): number | undefined {
  if (offset === undefined || start === undefined) return undefined;
  return script.source.startsWith(source, offset + start) ? offset + start : undefined;
}

function commandWith(redirects: readonly Tree.Redirection[], shell: Shell): ShellCommand {
  const { variables } = shell;
  const command = { ...emptyCommand(shell), isIndirect: shell.depth > 0 };
  for (const part of redirects) {
    if (part.type === 'HereDoc') {
      command.inputText = hereText(part, variables);
      command.textSpans = plainSpans(part.body);
    } else if (part.target) {
      const { operator, descriptor } = part;
      const target = wordOf(part.target, variables);
      if (operator === '<<<') {
        command.inputText = `${target.value}\n`;
        command.hereString = target.text;
        command.textSpans = target.spans;
      } else if (!operator.endsWith('&') || !/^\d*-?$/.test(target.value)) {
        if (operator.includes('<')) command.inputFiles.push(target);
        if (operator.includes('>')) command.outputFiles.push(target);
        const isStdout = !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 1);
        if (isStdout && !operator.includes('<') && !/^\/dev\/(std|tty|fd\/)/.test(target.value))
          command.stdout = { file: target, appends: operator.endsWith('>>') };
      }
    }
  }
  return command;
}

function subshell(shell: Shell): Shell {
  return { ...shell, variables: new Map(shell.variables), locals: new Set() };
}

/** A function or `eval` runs in its caller's shell, so its `cd` and assignments last, but for the temporary ones. */
function keepChanges(shell: Shell, inner: Shell, isTemporary: (name: string) => boolean): void {
  shell.folders = inner.folders;
  for (const name of shell.variables.keys()) if (!isTemporary(name)) shell.variables.delete(name);
  for (const [name, value] of inner.variables) if (!isTemporary(name)) shell.variables.set(name, value);
}

function followVariables(node: Tree.Command, { words }: ShellCommand, { variables, locals }: Shell): void {
  const program = programOf(words);
  if (program === 'read' || program === 'unset') for (const { value } of words) variables.delete(value);
  if (program === 'shift') setArguments(variables, []);
  if (program === 'set' && words[1]?.value === '--') setArguments(variables, words.slice(2));
  const declared = DECLARATIONS.has(program) ? node.args : [];
  assignAll(words.length === 0 ? node.prefix : declared, variables);
  const local = LOCAL_DECLARATIONS.includes(program) ? splitArguments(words.slice(1)) : undefined;
  if (local && !local.has('-g')) for (const { value } of local.operands) locals.add(value.replace(/\W.*/s, ''));
}

function assignAll(parts: readonly Tree.SyntaxNode[], variables: Variables): void {
  for (const { name, value, append, index } of parts.filter((part) => part.type === 'Assignment')) {
    const isArray = value.type === 'ArrayValue';
    const given = isArray ? value.elements.flatMap((item) => expandWord(item, variables)) : [wordOf(value, variables)];
    const earlier = append ? variables.get(name) : [];
    if (index || !earlier || (append && !isArray)) variables.delete(name);
    else setIfKnown(variables, name, [...earlier, ...given]);
  }
}

/** A value of which a part is unknown is unknown. */
function setIfKnown(variables: Variables, name: string, items: ShellWord[] | undefined): void {
  setVariable(variables, name, items?.some(({ isDynamic }) => isDynamic) ? undefined : items);
}

function isArgument(name: string): boolean {
  return /^(\d+|@)$/.test(name);
}

/** Sets `$1`, `$2`… and `$@`. Without words they become unknown. */
function setArguments(variables: Variables, words: ShellWord[]): void {
  for (const name of variables.keys()) if (isArgument(name)) variables.delete(name);
  if (words.length > 0) setIfKnown(variables, '@', words);
  for (const [index, word] of words.entries()) setIfKnown(variables, String(index + 1), [word]);
}
