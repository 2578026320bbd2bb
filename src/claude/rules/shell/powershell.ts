// Follows a PowerShell script's variables, loops and folders, and lists its commands as their POSIX equals.
import {
  asPath,
  asPosix,
  cmdletName,
  joinedLines,
  translateCmdlet,
  translateFileMethod,
  type Argument,
  type Translation,
} from './powershell-cmdlets.ts';
import { readPowerShell, type WordPiece, type Pipeline, type Token } from './powershell-syntax.ts';
import {
  type ShellCommand,
  type ShellScript,
  followFolder,
  emptyCommand,
  followScript,
  loopRounds,
  setVariable,
  type ShellState,
} from './script.ts';
import { spansOfWords, wordValues, partOfWord, unknownWord, literalWord, type ShellWord } from './words.ts';

/** What a pipeline gives: the command that prints it, and its values where the script spells them out. */
interface PipeOutput {
  command?: ShellCommand;
  items?: ShellWord[];
}

const KEYWORD = /^(if|elseif|else|switch|while|do|for|try|catch|finally|function|param|break|continue|exit)$/i;
/** A call of any other method can do anything. */
const UNKNOWN_METHOD =
  /(?:\.|::)(?!(?:Trim\w*|Split|Substring|Replace|To(?:Upper|Lower|String)|Contains|(?:Starts|Ends)With|IndexOf|Pad\w+|Min|Max)\()[\w$'"]+\(/i;

/** As `parseShell`, for PowerShell. Its variables go by their names in capitals. */
export function parsePowerShell(source: string, known: Record<string, string> = {}): ShellScript {
  const { HOME, PWD } = known;
  return followScript(source, { HOME, 'ENV:HOME': HOME, 'ENV:USERPROFILE': HOME, PWD, NULL: '/dev/null' }, (state) => {
    state.script.isPowerShell = true;
    const { pipelines, isValid } = readPowerShell(source);
    state.script.isValid = isValid;
    runAll(pipelines, { ...state, start: '.' });
  });
}

function runAll(pipelines: Pipeline[], state: ShellState): PipeOutput[] {
  return pipelines.map((pipeline) => runPipeline(pipeline, state));
}

function runPipeline(pipeline: Pipeline, state: ShellState): PipeOutput {
  const [first = [], ...rest] = pipeline;
  const [start, second, third] = first;
  if (start && second?.type === 'assign') {
    const items = captured([[first.slice(2), ...rest]], state);
    const name = start.text.replace(/^.*?\$/, '').toUpperCase();
    // A text that the script uses just once belongs to the command that uses it.
    const { source, commands } = state.script;
    const expression = commands.at(-1);
    if (
      items &&
      expression?.textSpans &&
      source.toUpperCase().split(new RegExp(`\\$\\{?${name.replace(/\W/g, '.')}\\b`)).length === 3
    )
      expression.textSpans = [];
    setVariable(state.variables, name, second.text === '=' ? items : undefined);
    // A variable of the environment decides which program runs.
    if (/[:.]/.test(name)) addCommand({ words: [unknownWord(start.text)] }, [], state);
    return {};
  }
  if (/^return$/i.test(start?.text ?? '')) return runPipeline([first.slice(1), ...rest], state);
  if (/^foreach$/i.test(start?.text ?? '') && second?.type === 'group' && third?.type === 'block') {
    const [[[variable, , ...list] = [], ...more] = []] = second.body;
    runLoop(third.body, state, variable?.text.slice(1).toUpperCase() ?? '', captured([[list, ...more]], state));
    return runPipeline([first.slice(3), ...rest], state);
  }
  return pipeline.reduce((input: PipeOutput, tokens) => runElement(tokens, state, input), {});
}

/** The values of a script in brackets. Undefined where any is unknown. */
function captured(pipelines: Pipeline[], state: ShellState): ShellWord[] | undefined {
  const results = runAll(pipelines, state);
  for (const { command } of results) if (command) command.isCaptured = true;
  return results.every(({ items }) => items) ? results.flatMap(({ items }) => items ?? []) : undefined;
}

function runLoop(body: Pipeline[], state: ShellState, name: string, items: ShellWord[] | undefined): void {
  for (const value of loopRounds(state, items)) {
    setVariable(state.variables, name, value);
    runAll(body, state);
  }
}

/** One command or expression of a pipeline. */
function runElement(all: Token[], state: ShellState, input: PipeOutput): PipeOutput {
  const isTarget = (index: number): boolean =>
    all[index - 1]?.type === 'redirect' && !all[index - 1]?.text.includes('&');
  const isCall = all[0]?.text === '&' || all[0]?.text === '.';
  const tokens = all.filter(({ type }, index) => type !== 'redirect' && !isTarget(index)).slice(isCall ? 1 : 0);
  const [start] = tokens;
  if (!start) return {};
  if (KEYWORD.test(start.text) || start.type === 'block') {
    for (const token of tokens.slice(1 - Number(start.type === 'block'))) valuesIn(token, state);
    return {};
  }
  const isCommand = isCall || (start.type === 'word' && !/^([$[!-]|\d+$|\d+\.\.)/.test(start.text));
  const element = isCommand ? commandElement(tokens, state, input) : expressionElement(tokens, state);
  const { items, from = input.command, ...translation } = element;
  const command = addCommand(translation, tokens, state, from);
  for (const [index, token] of all.entries()) {
    const [file] = isTarget(index) ? valuesIn(token, state).map(asPath) : [];
    const operator = all[index - 1]?.text ?? '';
    if (file) command.outputFiles.push(file);
    if (file && /^[1*]?>/.test(operator)) command.stdout = { file, appends: operator.endsWith('>>') };
  }
  followFolder(command, state, '.');
  return { command, items };
}

function addCommand(translation: Translation, tokens: Token[], state: ShellState, from?: ShellCommand): ShellCommand {
  const [name = '', ...args] = tokens.map(({ text }) => text);
  const spelt = (start: string): string => [start, ...args].join(' ').replaceAll(' , ', ',');
  const command: ShellCommand = {
    ...emptyCommand(state),
    outputFiles: translation.stdout ? [translation.stdout.file] : [],
    pipedFrom: from,
    powerShellTexts: [spelt(name), spelt(cmdletName(name) ?? translation.words[0]?.value ?? name)],
    ...translation,
  };
  if (from) from.pipedTo = command;
  state.script.commands.push(command);
  return command;
}

type Element = Translation & { from?: ShellCommand };

function commandElement([start, ...tokens]: Token[], state: ShellState, input: PipeOutput): Element {
  const [program = literalWord('')] = start ? valuesIn(start, state) : [];
  const name = cmdletName(program.value);
  for (const token of name === 'ForEach-Object' ? tokens : []) {
    if (token.type === 'block') runLoop(token.body, state, '_', input.items);
  }
  const args = argumentsOf(tokens, state, name === 'ForEach-Object');
  // Outside Windows these names are the POSIX programs, whose options are letters.
  const isPosix =
    /^(cat|ls|cp|mv|rm|rmdir|mkdir|tee|sort|echo)$/.test(program.value) &&
    tokens.every(({ text }) => !/^-[A-Z][a-z]|^-(rec|for|path|lit)/.test(text));
  const isList = args.some(({ values }) => values.length > 1);
  const isText = input.command?.outputText !== undefined && name === 'Select-String';
  const translation = name && (isList || !isPosix) ? translateCmdlet(name, args, isText ? [] : input.items) : undefined;
  if (translation)
    return /^(Sort|Select)-Object$/.test(name ?? '') ? { ...translation, items: input.items } : translation;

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

function argumentsOf(tokens: Token[], state: ShellState, skipsBlocks: boolean): Argument[] {
  const args: Argument[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'comma') continue;
    const values = skipsBlocks && token.type === 'block' ? [literalWord(token.text)] : valuesIn(token, state);
    const [whole, parameter] = (token.type === 'word' && /^-([a-z]+)(?::|$)/i.exec(token.text)) || [];
    if (tokens[index - 1]?.type === 'comma') args.at(-1)?.values.push(...values);
    else if (whole === undefined) args.push({ values });
    else if (whole === token.text) args.push({ parameter, values: [] });
    else args.push({ parameter, values: values.map((word) => partOfWord(word, whole.length)) });
  }
  return args;
}

function expressionElement(tokens: Token[], state: ShellState): Element {
  const [start, call] = tokens;
  const text = tokens.map((token) => token.text).join(' ');
  const method = /^\[(?:System\.)?IO\.File\]::(\w+)$/i.exec(start?.text ?? '')?.[1];
  if (method && call?.type === 'group') {
    const args = argumentsOf(call.body[0]?.[0] ?? [], state, false).flatMap(({ values }) => values);
    return translateFileMethod(method, args) ?? { words: [unknownWord(text)] };
  }
  const group = tokens.length === 1 && start?.type === 'group' ? start : undefined;
  if (group?.body.length === 1 && /^(\[\d+\.\.\d+\])?$/.test(group.suffix)) {
    const [{ command: from, items } = {}] = runAll(group.body, state);
    const [first, last] = group.suffix.match(/\d+/g)?.map((index) => Number(index) + 1) ?? [];
    return first ? { ...asPosix(`sed -n ${first},${last}p`), from } : { ...asPosix('cat'), from, items };
  }
  const args = argumentsOf(tokens, state, false);
  const items = args.length === 1 && args[0]?.values.every(({ isDynamic }) => !isDynamic) ? args[0].values : undefined;
  const canAct = !items && UNKNOWN_METHOD.test(text.replaceAll(' (', '('));
  const lines = items ??
    (args.length === 1 && start?.type === 'string' ? args[0]?.values : undefined) ?? [literalWord(text)];
  const strings = args.flatMap(({ values }) => values).filter((word) => /^@?['"]/.test(word.text));
  const textSpans = spansOfWords(strings);
  return { words: canAct ? [unknownWord(text)] : [], items, outputText: joinedLines(lines), textSpans };
}

/** The values that one token stands for. Any script inside it is followed too. */
function valuesIn(token: Token, state: ShellState): ShellWord[] {
  const unknown = [unknownWord(token.text)];
  if (token.type === 'block') runAll(token.body, state);
  if (token.type === 'group') {
    const items = captured(token.body, state);
    return items && /^(\.(Path|FullName))?$/i.test(token.suffix) ? items : unknown;
  }
  if (token.type !== 'word' && token.type !== 'string') return unknown;
  const whole = /^\$([\w:]+)(?:\.(?:Path|FullName))?$/i.exec(token.text)?.[1];
  if (whole !== undefined) return state.variables.get(whole.toUpperCase()) ?? unknown;
  const pieces = token.parts.map((part) => wordOfPiece(part, state));
  const home = state.variables.get('HOME')?.[0]?.value ?? '~';
  const joined = wordValues(pieces).join('');
  const isMember = token.type === 'word' && /^[$@[]/.test(token.text) && !/^\$[\w:{}]+[\\/]/.test(token.text);
  const isDynamic = isMember || pieces.some((piece) => piece.isDynamic);
  const value = joined.replace(/^~(?=[\\/]|$)/, () => home);
  return [{ text: token.text, value, isDynamic, isPattern: false, spans: isMember ? [] : token.spans }];
}

function wordOfPiece(part: WordPiece, state: ShellState): ShellWord {
  if (typeof part === 'string') return literalWord(part);
  const items = 'body' in part ? captured(part.body, state) : state.variables.get(part.variable.toUpperCase());
  if (items) return literalWord(wordValues(items).join(' '));
  return unknownWord('body' in part ? part.text : `$${part.variable}`);
}
