// Follows a bash script, and lists its commands. Only this file and the two `bash-` files know the parser and its tree.
import {
  forEachChild,
  parse,
  type Command,
  type For,
  type ParsedScript,
  type Pipeline,
  type Redirected,
  type Redirection,
  type SyntaxNode,
  type While,
} from 'unbash';
import { checkSyntax } from './bash-checkable.ts';
import {
  setIfKnown,
  assignAll,
  followVariables,
  isArgument,
  localsDeclaredBy,
  setArguments,
  expandWord,
  hereText,
  wordOf,
} from './bash-expansion.ts';
import { type SyntaxCheck, knownOutput, type ShellCommand, type ShellScript, scriptsRunBy } from './script.ts';
import { emptyCommand, followScript, loopRounds, MAX_UNROLLED, type ShellState } from './state.ts';
import { unwrapped, pathFrom, programAndArgs, splitArguments, literalWord, type ShellWord } from './words.ts';

interface Shell extends ShellState {
  /** The variables that the running function has declared its own. */
  locals: Set<string>;
  functions: Map<string, SyntaxNode>;
  /** How many `bash -c` and the like it runs inside. */
  depth: number;
}

const MAX_SHELL_DEPTH = 8;

/**
 * Every simple command that a script can run, whatever its control flow, and once for each known value of a loop.
 * Nothing is run. `known` holds the variables to replace; `HOME` also stands for `~`, and `PWD` follows each `cd`.
 */
export function parseShell(source: string, known: Record<string, string> = {}): ShellScript {
  return followScript(source, Object.entries(known), (state) => {
    const tree = parse(source);
    state.script.checkSyntax = () => checkSyntax(tree, source);
    visit(tree, { ...state, locals: new Set(), functions: new Map(), depth: 0 });
  });
}

/** Claude reads every script as bash, also one that PowerShell will run. */
export function syntaxCheckOf(script: ShellScript): SyntaxCheck {
  return script.checkSyntax?.() ?? checkSyntax(parse(script.source), script.source);
}

/** Each command of a shell text, without its wrappers, as far as its words are known before it runs. */
export function literalCommands(
  source: string,
  variables?: Record<string, string>,
): { words: string[]; folder: string }[] {
  return parseShell(source, variables).commands.map(({ words, folder }) => {
    const all = unwrapped(words);
    const unknown = all.findIndex(({ isDynamic, isPattern }) => isDynamic || isPattern);
    return { words: (unknown < 0 ? all : all.slice(0, unknown)).map(({ value }) => value), folder };
  });
}

/** `input` is the node's standard input, where the script spells it out. */
function visit(node: SyntaxNode, shell: Shell, input?: string): void {
  switch (node.type) {
    case 'Command':
      visitCommand(node, shell);
      return;
    case 'Pipeline':
      visitPipeline(node, shell);
      return;
    case 'Script':
      visitScript(node, subshell(shell));
      return;
    case 'Function':
      visitChildren(node, subshell(shell));
      shell.functions.set(node.name.value, node.body);
      return;
    case 'Subshell':
      visitChildren(node, subshell(shell));
      return;
    case 'Statement':
      visitChildren(node, node.background ? subshell(shell) : shell);
      return;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      for (const command of printing(shell, () => visitChildren(node, shell))) command.isCaptured = true;
      return;
    case 'Redirected':
      visitRedirected(node, shell);
      return;
    case 'For':
      visitFor(node, shell);
      return;
    case 'While':
      visitWhile(node, shell, input);
      return;
    case 'Select':
      shell.variables.delete(node.name.value);
      visitChildren(node, shell);
      return;
    default:
      visitChildren(node, shell);
  }
}

function visitScript(node: ParsedScript, shell: Shell): void {
  if (node.errors?.length) shell.script.isValid = false;
  visitChildren(node, shell);
}

function visitChildren(node: SyntaxNode, shell: Shell): void {
  forEachChild(node, (child) => visit(child, shell));
}

/** The commands that `work` finds whose output goes wherever that of the whole goes. */
function printing({ script }: Shell, work: () => void): ShellCommand[] {
  const first = script.commands.length;
  work();
  return script.commands.slice(first).filter(({ stdout, pipedTo, isCaptured }) => !stdout && !pipedTo && !isCaptured);
}

function redirect(commands: ShellCommand[], stdout: ShellCommand['stdout']): void {
  if (!stdout) return;
  for (const [index, command] of commands.entries())
    command.stdout = { ...stdout, appends: stdout.appends || index > 0 };
}

function visitRedirected(node: Redirected, shell: Shell): void {
  const group = commandWith(node.redirects, shell);
  shell.script.commands.push(group);
  for (const child of node.redirects) visit(child, shell);
  redirect(
    printing(shell, () => visit(node.command, shell, group.inputText)),
    group.stdout,
  );
}

function visitFor(node: For, shell: Shell): void {
  for (const word of node.wordlist ?? []) visit(word, shell);
  const items = node.wordlist?.flatMap((word) => expandWord(word, shell.variables)) ?? [];
  visitLoop(node.body, shell, node.name.value, items);
}

/** `while read name` over known lines is a `for` loop. */
function visitWhile(node: While, shell: Shell, input: string = ''): void {
  const [test] = printing(shell, () => visit(node.clause, shell));
  const [program, name, ...others] = splitArguments(test?.words ?? []).operands;
  const isOverLines = program?.value === 'read' && name !== undefined && others.length === 0;
  if (isOverLines) visitLoop(node.body, shell, name.value, (input.match(/\S.*/g) ?? []).map(literalWord));
  else visit(node.body, shell);
}

function visitLoop(body: SyntaxNode, shell: Shell, name: string, items: ShellWord[]): void {
  for (const value of loopRounds(shell, items)) {
    setIfKnown(shell.variables, name, value);
    visit(body, shell);
  }
}

function visitPipeline({ commands }: Pipeline, shell: Shell): void {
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

function visitCommand(node: Command, shell: Shell, pipedFrom?: ShellCommand): ShellCommand {
  visitChildren(node, shell);
  const command: ShellCommand = {
    ...commandWith(node.redirects, shell),
    assignments: node.prefix.flatMap((part) => (part.type === 'Assignment' ? [wordOf(part, shell.variables)] : [])),
    words: node.name ? [node.name, ...node.args].flatMap((word) => expandWord(word, shell.variables)) : [],
    pipedFrom,
  };
  shell.script.commands.push(command);
  redirect(
    printing(shell, () => visitStartedBy(node, command, shell)),
    command.stdout,
  );
  followVariables(node, command, shell.variables);
  for (const name of localsDeclaredBy(command)) shell.locals.add(name);
  followFolder(command, shell);
  return command;
}

/** The inner script of `bash -c` and the like, or the body of a function with its arguments. */
function visitStartedBy({ prefix }: Command, command: ShellCommand, shell: Shell): void {
  const start = (args: ShellWord[] | undefined): Shell => {
    const inner = { ...subshell(shell), depth: shell.depth + 1 };
    assignAll(prefix, inner.variables);
    if (args) setArguments(inner.variables, args);
    return inner;
  };
  const isPrefixed = (name: string): boolean => prefix.some((part) => part.type === 'Assignment' && part.name === name);

  for (const { source, args, isInSameShell } of scriptsRunBy(command)) {
    if (shell.depth >= MAX_SHELL_DEPTH) shell.script.isValid = false;
    else if (isInSameShell) {
      const inner = { ...start(args), locals: shell.locals };
      visitScript(parse(source), inner);
      keepChanges(shell, inner, isPrefixed);
    } else visitScript(parse(source), start(args));
  }

  const body = shell.functions.get(command.words[0]?.value ?? '');
  if (!body || shell.depth >= MAX_SHELL_DEPTH || shell.script.commands.length >= MAX_UNROLLED) return;
  const inner = start(command.words.slice(1));
  visit(body, inner);
  keepChanges(shell, inner, (name) => isPrefixed(name) || isArgument(name) || inner.locals.has(name));
}

function commandWith(redirects: readonly Redirection[], shell: Shell): ShellCommand {
  const { variables } = shell;
  const command = { ...emptyCommand(shell), isIndirect: shell.depth > 0 };
  for (const part of redirects) {
    if (part.type === 'HereDoc') {
      command.inputText = hereText(part, variables);
    } else if (part.target) {
      const { operator, descriptor } = part;
      const target = wordOf(part.target, variables);
      if (operator === '<<<') {
        command.inputText = `${target.value}\n`;
        command.hereString = target.text;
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
  const { variables, earlierFolders } = shell;
  return { ...shell, variables: new Map(variables), locals: new Set(), earlierFolders: [...earlierFolders] };
}

/** A function or `eval` runs in its caller's shell, so its `cd` and assignments last, but for the temporary ones. */
function keepChanges(shell: Shell, inner: Shell, isTemporary: (name: string) => boolean): void {
  shell.folder = inner.folder;
  shell.earlierFolders = inner.earlierFolders;
  for (const name of shell.variables.keys()) if (!isTemporary(name)) shell.variables.delete(name);
  for (const [name, value] of inner.variables) if (!isTemporary(name)) shell.variables.set(name, value);
}

function followFolder(command: ShellCommand, shell: Shell): void {
  const { program, args } = programAndArgs(command);
  if (program !== 'cd' && program !== 'pushd' && program !== 'popd') return;
  const { variables } = shell;
  const target = (splitArguments(args).operands[0] ?? variables.get('HOME')?.[0])?.value ?? '~';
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
