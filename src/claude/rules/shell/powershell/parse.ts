// Follows a PowerShell script's variables, loops and folders, and lists its commands as their POSIX equals.
import { pathFrom } from '../folders.ts';
import { literalWord, valuesOf, type ShellCommand, type ShellScript, type ShellWord } from '../script.ts';
import { asPath, cmdletName, translateCmdlet, translateFileMethod, type Translation } from './cmdlets.ts';
import type { Argument } from './parameters.ts';
import { readPowerShell, type Part, type Pipeline, type Token } from './syntax.ts';

interface Session {
  commands: ShellCommand[];
  /** By their names in lower case. */
  variables: Map<string, ShellWord[]>;
  /** The current folder is the last. */
  folders: string[];
}

/** What a pipeline gives: the command that prints it, and its values where the script spells them out. */
interface Given {
  command?: ShellCommand;
  items?: ShellWord[];
}

const MAX_UNROLLED = 5000;
const MAX_VALUE_LENGTH = 100_000;
const KEYWORD = /^(if|elseif|else|switch|while|do|for|try|catch|finally|function|param|break|continue|exit)$/i;
/** A call of any other method can do anything. */
const UNKNOWN_METHOD =
  /(?:\.|::)(?!(?:Trim\w*|Split|Substring|Replace|To(?:Upper|Lower|String)|Contains|(?:Starts|Ends)With|IndexOf|Pad\w+|Min|Max)\()[\w$'"]+\(/i;

/** As `parseShell`, for PowerShell. */
export function parsePowerShell(source: string, known: Record<string, string> = {}): ShellScript {
  const { HOME: home, PWD: pwd } = known;
  const pairs = Object.entries({ home, 'env:home': home, 'env:userprofile': home, pwd, null: '/dev/null' });
  const variables = new Map(pairs.flatMap(([name, value]) => (value ? [[name, [literalWord(value)]]] : [])));
  const session: Session = { commands: [], variables, folders: ['.'] };
  try {
    const { pipelines, isValid } = readPowerShell(source);
    runAll(pipelines, session);
    return { commands: session.commands, isValid, isPowerShell: true };
  } catch (error) {
    // Thousands of nested brackets overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    return { commands: session.commands, isValid: false, isPowerShell: true };
  }
}

function runAll(pipelines: Pipeline[], session: Session): Given[] {
  return pipelines.map((pipeline) => run(pipeline, session));
}

function run(pipeline: Pipeline, session: Session): Given {
  const [first = [], ...rest] = pipeline;
  const [start, second, third] = first;
  if (start && second?.type === 'assign') {
    const items = captured([[first.slice(2), ...rest]], session);
    const name = start.text.replace(/^.*?\$/, '').toLowerCase();
    setVariable(session, name, second.text === '=' ? items : undefined);
    // A variable of the environment decides which program runs.
    if (/[:.]/.test(name)) record({ words: [{ ...literalWord(start.text), isDynamic: true }] }, [], session);
    return {};
  }
  if (/^return$/i.test(start?.text ?? '')) return run([first.slice(1), ...rest], session);
  if (/^foreach$/i.test(start?.text ?? '') && second?.type === 'group' && third?.type === 'block') {
    const [[[variable, , ...list] = [], ...more] = []] = second.body;
    unroll(third.body, session, variable?.text.slice(1).toLowerCase() ?? '', captured([[list, ...more]], session));
    return run([first.slice(3), ...rest], session);
  }
  return pipeline.reduce((input: Given, tokens) => runElement(tokens, session, input), {});
}

/** The values of a script in brackets. Undefined where any is unknown. */
function captured(pipelines: Pipeline[], session: Session): ShellWord[] | undefined {
  const results = runAll(pipelines, session);
  for (const { command } of results) if (command) command.isCaptured = true;
  return results.every(({ items }) => items) ? results.flatMap(({ items }) => items ?? []) : undefined;
}

function setVariable({ variables }: Session, name: string, items: ShellWord[] | undefined): void {
  if (items && valuesOf(items).join().length <= MAX_VALUE_LENGTH) variables.set(name, items);
  else variables.delete(name);
}

function unroll(body: Pipeline[], session: Session, name: string, items: ShellWord[] = []): void {
  for (const item of items.length > 0 ? items : [undefined]) {
    const isLast = !item || session.commands.length > MAX_UNROLLED;
    setVariable(session, name, isLast ? undefined : [item]);
    runAll(body, session);
    if (isLast) return;
  }
}

/** One command or expression of a pipeline. */
function runElement(all: Token[], session: Session, input: Given): Given {
  const isTarget = (index: number): boolean =>
    all[index - 1]?.type === 'redirect' && !all[index - 1]?.text.includes('&');
  const isCall = all[0]?.text === '&' || all[0]?.text === '.';
  const tokens = all.filter(({ type }, index) => type !== 'redirect' && !isTarget(index)).slice(isCall ? 1 : 0);
  const [start] = tokens;
  if (!start) return {};
  if (KEYWORD.test(start.text) || start.type === 'block') {
    for (const token of tokens.slice(1 - Number(start.type === 'block'))) valuesIn(token, session);
    return {};
  }
  const isCommand = isCall || (start.type === 'word' && !/^([$[!-]|\d+$|\d+\.\.)/.test(start.text));
  const {
    items,
    from = input.command,
    ...translation
  } = isCommand ? commandOf(tokens, session, input) : expressionOf(tokens, session);
  const command = record(translation, tokens, session, from);
  for (const [index, token] of all.entries()) {
    const [file] = isTarget(index) ? valuesIn(token, session).map(asPath) : [];
    const operator = all[index - 1]?.text ?? '';
    if (file) command.outputFiles.push(file);
    if (file && /^[1*]?>/.test(operator)) command.stdout = { file, appends: operator.endsWith('>>') };
  }
  followFolder(command.words, session);
  return { command, items };
}

function record(
  translation: Translation,
  tokens: Token[],
  { commands, folders }: Session,
  from?: ShellCommand,
): ShellCommand {
  const [name = '', ...args] = tokens.map(({ text }) => text);
  const spelt = (start: string): string => [start, ...args].join(' ').replaceAll(' , ', ',');
  const command: ShellCommand = {
    assignments: [],
    inputFiles: [],
    outputFiles: translation.stdout ? [translation.stdout.file] : [],
    folder: folders.at(-1) ?? '.',
    isIndirect: false,
    pipedFrom: from,
    powerShellTexts: [spelt(name), spelt(cmdletName(name) ?? translation.words[0]?.value ?? name)],
    ...translation,
  };
  if (from) from.pipedTo = command;
  commands.push(command);
  return command;
}

type Element = Translation & { from?: ShellCommand };

function commandOf([start, ...tokens]: Token[], session: Session, input: Given): Element {
  const [program = literalWord('')] = start ? valuesIn(start, session) : [];
  const name = cmdletName(program.value);
  for (const token of name === 'ForEach-Object' ? tokens : []) {
    if (token.type === 'block') unroll(token.body, session, '_', input.items);
  }
  const args = argumentsOf(tokens, session, name === 'ForEach-Object');
  // Outside Windows these names are the POSIX programs, whose options are letters.
  const isPosix =
    /^(cat|ls|cp|mv|rm|rmdir|mkdir|tee|sort|echo)$/.test(program.value) &&
    tokens.every(({ text }) => !/^-[A-Z][a-z]|^-(rec|for|path|lit)/.test(text));
  const isList = args.some(({ values }) => values.length > 1);
  const isText = input.command?.outputText !== undefined && name === 'Select-String';
  const translation = name && (isList || !isPosix) ? translateCmdlet(name, args, isText ? [] : input.items) : undefined;
  if (translation)
    return /^(Where|Sort|Select)-Object$/.test(name ?? '')
      ? { ...translation, items: name === 'Where-Object' ? undefined : input.items }
      : translation;

  const isPath = ({ text }: ShellWord): boolean =>
    (name !== undefined && name !== 'Write-Output') || /^[^'"]*$|^.(\.{1,2}|[a-z]:)\\/i.test(text);
  const words = args.flatMap(({ parameter, values }) => [
    ...(parameter === undefined ? [] : [literalWord(`-${parameter}`)]),
    ...values.map((word) =>
      isPath(word) && !word.value.startsWith('-') ? { ...asPath(word), text: word.text } : word,
    ),
  ]);
  const value = asPath(program).value.replace(/[^/]*$/, (file) => file.toLowerCase().replace(/\.(exe|cmd|bat)$/, ''));
  const piped = name && /^(cat|rm)$/.test(value) && input.command?.outputText === undefined ? (input.items ?? []) : [];
  return { words: [{ ...program, value }, ...words, ...piped] };
}

function argumentsOf(tokens: Token[], session: Session, skipsBlocks: boolean): Argument[] {
  const args: Argument[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'comma') continue;
    const values = skipsBlocks && token.type === 'block' ? [literalWord(token.text)] : valuesIn(token, session);
    const [whole, parameter] = (token.type === 'word' && /^-([a-z]+)(?::|$)/i.exec(token.text)) || [];
    if (tokens[index - 1]?.type === 'comma') args.at(-1)?.values.push(...values);
    else if (whole === undefined) args.push({ values });
    else
      args.push({
        parameter,
        values: whole === token.text ? [] : values.map((word) => ({ ...word, value: word.value.slice(whole.length) })),
      });
  }
  return args;
}

function expressionOf(tokens: Token[], session: Session): Element {
  const [start, call] = tokens;
  const text = tokens.map((token) => token.text).join(' ');
  const method = /^\[(?:System\.)?IO\.File\]::(\w+)$/i.exec(start?.text ?? '')?.[1];
  if (method && call?.type === 'group') {
    const args = argumentsOf(call.body[0]?.[0] ?? [], session, false).flatMap(({ values }) => values);
    return translateFileMethod(method, args) ?? { words: [{ ...literalWord(text), isDynamic: true }] };
  }
  if (
    tokens.length === 1 &&
    start?.type === 'group' &&
    start.body.length === 1 &&
    /^(\[\d+\.\.\d+\])?$/.test(start.suffix)
  ) {
    const [{ command, items } = {}] = runAll(start.body, session);
    const [first, last] = start.suffix.match(/\d+/g)?.map((index) => Number(index) + 1) ?? [];
    return {
      words: (first ? ['sed', '-n', `${first},${last}p`] : ['cat']).map(literalWord),
      from: command,
      items: first ? undefined : items,
    };
  }
  const args = argumentsOf(tokens, session, false);
  const items = args.length === 1 && args[0]?.values.every(({ isDynamic }) => !isDynamic) ? args[0].values : undefined;
  const canAct = !items && UNKNOWN_METHOD.test(text.replaceAll(' (', '('));
  const lines = items ??
    (args.length === 1 && start?.type === 'string' ? args[0]?.values : undefined) ?? [literalWord(text)];
  const outputText = valuesOf(lines)
    .map((line) => `${line}\n`)
    .join('');
  return { words: canAct ? [{ ...literalWord(text), isDynamic: true }] : [], items, outputText };
}

/** The values that one token stands for. Any script inside it is followed too. */
function valuesIn(token: Token, session: Session): ShellWord[] {
  const unknown = [{ ...literalWord(token.text), isDynamic: true }];
  if (token.type === 'block') runAll(token.body, session);
  if (token.type === 'group') {
    const items = captured(token.body, session);
    return items && /^(\.(Path|FullName))?$/i.test(token.suffix) ? items : unknown;
  }
  if (token.type !== 'word' && token.type !== 'string') return unknown;
  const whole = /^\$([\w:]+)(?:\.(?:Path|FullName))?$/i.exec(token.text)?.[1];
  if (whole !== undefined) return session.variables.get(whole.toLowerCase()) ?? unknown;
  const texts = token.parts.map((part) => textOfPart(part, session));
  const home = session.variables.get('home')?.[0]?.value ?? '~';
  const value = texts
    .map(({ value: text }) => text)
    .join('')
    .replace(/^~(?=[\\/]|$)/, () => home);
  const isMember = token.type === 'word' && /^[$@[]/.test(token.text) && !/^\$[\w:{}]+[\\/]/.test(token.text);
  return [
    { text: token.text, value, isDynamic: isMember || texts.some(({ isDynamic }) => isDynamic), isPattern: false },
  ];
}

function textOfPart(part: Part, session: Session): Pick<ShellWord, 'value' | 'isDynamic'> {
  if (typeof part === 'string') return { value: part, isDynamic: false };
  const items = 'body' in part ? captured(part.body, session) : session.variables.get(part.variable.toLowerCase());
  const written = 'body' in part ? part.text : `$${part.variable}`;
  return items ? { value: valuesOf(items).join(' '), isDynamic: false } : { value: written, isDynamic: true };
}

function followFolder(words: ShellWord[], { folders, variables }: Session): void {
  const [program, target] = valuesOf(words);
  if (program === 'popd' && folders.length > 1) folders.pop();
  else if ((program !== 'cd' && program !== 'pushd') || target === undefined) return;
  else folders.push(pathFrom((program === 'cd' ? folders.pop() : folders.at(-1)) ?? '.', target));
  // From here on `$PWD` is the current folder, which is what `.` is too.
  variables.set('pwd', [literalWord('.')]);
}
