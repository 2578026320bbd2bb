// The text in a command line that is data: what Claude would hand to Grep, Glob, Write or Edit, so that its Bash guards
// would never see it. File names are no data, nor is anything that can run, nor anything in doubt.
import { inlineProgramOf } from './programs/launch.ts';
import { readProgram } from './programs/read.ts';
import { filesNamedBy, isChanged } from './shell/files.ts';
import { AWK_OPTIONS, awkLineCondition, onlyEditsLines, splitPerlArguments, splitSedArguments } from './shell/lines.ts';
import { onlyLooks, READING_PROGRAMS } from './shell/looking.ts';
import { appliesPatch, knownOutput, pipelineFrom, type ShellCommand, type ShellScript } from './shell/script.ts';
import { SEARCH_TERMS } from './shell/searches.ts';
import {
  byNames,
  layersOf,
  pathFrom,
  programAndArgs,
  programOf,
  spansOfWords,
  splitArguments,
  wordValues,
  type ShellWord,
} from './shell/words.ts';
import { commonSpans, gapsBetween, joinedSpans, shiftedSpan, type Span } from './spans.ts';

/** The data of one command, and the files that it goes into. */
interface CommandData {
  spans: Span[];
  files: string[];
}

/** Each command of a pipeline is judged with all the others. */
const MAX_PIPELINE = 32;
/** Under these a command still does nothing that Claude's own tools cannot, as it would under `sudo`. */
const PLAIN_WRAPPERS = new Set(['timeout', 'nice', 'command', 'env', 'xargs']);
/** To write there is to act. */
const NO_ORDINARY_FILE = /^\/(dev\/(?!null$)|proc\/|sys\/)/;
/** A line ends at `\n` too, as in `$'…'` and the format of `printf`. */
const PATCH_HEADER = /\*\*\* (?:(?:Begin|End) Patch|(?:\w+ File|Move to): (.*?)(?=\\n[-+@*]|$))/gm;

/** These take a file's name, and do not run what it holds. */
const RUNS_NO_FILE =
  /^(chmod|mkdir|touch|rm|git add|((npx|pnpm|yarn|bunx|uvx)( exec)? )?(prettier|markdownlint\S*|black|ruff|gofmt|rustfmt|shfmt|shellcheck)) /;
/** The files that a program runs without being given their names. */
const RUNS_UNNAMED = byNames({
  make: 'Makefile makefile GNUmakefile',
  just: 'justfile Justfile',
  'npm pnpm yarn bun': 'package.json',
  git: 'pre-commit commit-msg post-commit post-checkout pre-push',
});

/** In order. */
export function dataSpansOf(script: ShellScript): Span[] {
  // A wrong guess at the shell must hide nothing.
  if (!script.isValid || script.readings) return [];
  if (script.commands.some((one) => !one.pipedFrom && pipelineFrom(one).length > MAX_PIPELINE)) return [];
  const found = new Map(script.commands.map((command) => [command, dataOf(command, script)]));
  const runsItsFiles = mayRunWrittenFile(script, found);
  // A loop can put the same text to another use in its next round. The script of `bash -c` has rounds of its own.
  const layers = new Map<number, { data: Span[][]; others: Span[][] }>();
  for (const [command, { spans = [], files = [] } = {}] of found) {
    if (command.offset === undefined) continue;
    const own = runsItsFiles && files.length > 0 ? [] : joinedSpans(spans);
    const layer = layers.get(command.offset) ?? { data: [], others: [] };
    layers.set(command.offset, layer);
    layer.data.push(own);
    layer.others.push(commonSpans(joinedSpans(plainTextOf(command)), gapsBetween(own)));
  }
  const spans = [...layers].flatMap(([offset, { data, others }]) =>
    commonSpans(joinedSpans(data.flat()), gapsBetween(joinedSpans(others.flat()))).map((one) =>
      shiftedSpan(one, offset),
    ),
  );
  return joinedSpans(spans);
}

function plainTextOf({ words, textSpans = [] }: ShellCommand): Span[] {
  return [...spansOfWords(words), ...textSpans];
}

function dataOf(command: ShellCommand, script: ShellScript): CommandData | undefined {
  if (!isPlainCommand(command)) return undefined;
  return (
    writtenTextOf(command, script) ??
    substitutionsOf(command) ??
    programTextOf(command, script) ??
    searchTermsOf(command, script)
  );
}

function isPlainCommand({ words }: ShellCommand): boolean {
  return layersOf(words)
    .slice(0, -1)
    .every((layer) => PLAIN_WRAPPERS.has(programOf(layer)));
}

/** Text that the command spells out, and that ends in files or in `apply_patch`. */
function writtenTextOf(command: ShellCommand, { source }: ShellScript): CommandData | undefined {
  const pipeline = pipelineFrom(command);
  const last = pipeline.at(-1) ?? command;
  const isPatch = appliesPatch(last);
  const passing = isPatch ? pipeline.slice(0, -1) : pipeline;
  const handsOn = (one: ShellCommand): boolean =>
    one === command ? knownOutput(one) !== undefined : /^(cat|tee)$/.test(programAndArgs(one).program);
  if (!passing.every(handsOn) || !pipeline.every(isPlainCommand) || (last.isCaptured && !isPatch)) return undefined;

  const targets = passing.flatMap(targetsOf);
  if (targets.some(({ value, isDynamic }) => isDynamic || NO_ORDINARY_FILE.test(value))) return undefined;
  const files = wordValues(targets).filter((path) => path !== '/dev/null');
  const { program, args } = programAndArgs(command);
  const words = /^(echo|printf)$/.test(program) || appliesPatch(command) ? args : [];
  // Claude too echoes a single word into a file, and that word may be a file's name.
  const texts = words.filter(({ value, isPattern }) => !isPattern && /\s|\\n/.test(value));
  const spans = joinedSpans([...spansOfWords(texts), ...(command.textSpans ?? [])]);
  if (!isPatch) return files.length > 0 ? { spans, files } : undefined;

  const offset = command.offset ?? 0;
  const holders = [...texts.map((word) => word.spans ?? []), command.textSpans ?? []];
  const headers = holders.flatMap((holder) => {
    const [from = 0, to = 0] = [holder[0]?.start, holder.at(-1)?.end];
    return [...source.slice(offset + from, offset + to).matchAll(PATCH_HEADER)].map(({ 0: line, 1: path, index }) => ({
      path,
      start: from + index,
      end: from + index + line.length,
    }));
  });
  const paths = headers.flatMap(({ path }) => path?.trim() ?? []);
  return { spans: commonSpans(spans, gapsBetween(joinedSpans(headers))), files: [...files, ...paths] };
}

function targetsOf(command: ShellCommand): ShellWord[] {
  const { program, args } = programAndArgs(command);
  const teed = program === 'tee' ? splitArguments(args).operands : [];
  return [...teed, ...(command.stdout ? [command.stdout.file] : [])];
}

/** The scripts of `sed -i` and `perl -i`. */
function substitutionsOf(command: ShellCommand): CommandData | undefined {
  const { program, args } = programAndArgs(command);
  if (program !== 'sed' && program !== 'perl') return undefined;
  const split = (program === 'sed' ? splitSedArguments : splitPerlArguments)(args);
  if (!split.has('-i --in-place') || split.has('-f --file -M') || (program === 'perl' && !split.has('-e -E')))
    return undefined;
  const { scripts } = split.scriptsAndFiles(program === 'sed' ? '-e --expression' : '-e -E');
  if (!onlyEditsLines(program, wordValues(scripts).join('\n'))) return undefined;
  return {
    spans: spansOfWords(scripts),
    files: filesNamedBy(command)
      .filter(isChanged)
      .map(({ path }) => path),
  };
}

/** The strings and comments of an inline program that only edits files, and what only looks like a file's name. */
function programTextOf(command: ShellCommand, { source }: ShellScript): CommandData | undefined {
  const program = inlineProgramOf(command);
  if (!program || command.pipedTo || isKept(command)) return undefined;
  // Any file that it may find will do.
  const { dataSpans, callDots, changes } = readProgram(program, { find: (folder, glob) => [pathFrom(folder, glob)] });
  const hidden = joinedSpans([...dataSpans, ...callDots]);
  if (hidden.length === 0) return undefined;
  const word = command.words.find(({ value }) => value === program.source);
  const plain = joinedSpans((word ? word.spans : command.textSpans) ?? []);
  const places = placesIn(source.slice(command.offset), plain[0]?.start ?? Infinity, program.source.trimEnd());
  const spans = hidden.map(({ start, end }) => ({ start: places[start] ?? 0, end: (places[end - 1] ?? -1) + 1 }));
  return { spans: commonSpans(spans, plain), files: changes.map(({ path }) => path) };
}

/** Where each character of `value` is written, from `start` on. None, if the shell does more than take quoting off. */
function placesIn(source: string, start: number, value: string): number[] {
  const places: number[] = [];
  for (let at = start; places.length < value.length; at++) {
    if (source[at] === value[places.length]) places.push(at);
    else if (!/[\\'"\t]/.test(source.charAt(at))) return [];
  }
  return places;
}

/** Only where the whole pipeline searches files for the model to read. Claude too would run `env | grep KEY` in Bash. */
function searchTermsOf(command: ShellCommand, script: ShellScript): CommandData | undefined {
  const { program, args } = programAndArgs(command);
  const terms = SEARCH_TERMS.get(program)?.(args) ?? linePatternsOf(program, args);
  if (terms.length === 0) return undefined;
  let first = command;
  while (first.pipedFrom) first = first.pipedFrom;
  const pipeline = pipelineFrom(first);
  const isShown = (one: ShellCommand): boolean => !isKept(one) && looksWhateverItsVariables(one, script);
  if (!readsFiles(first) || !pipeline.every(isShown)) return undefined;
  // In `ls -a | grep .env | xargs cat` the pattern is the name of the file.
  const picksFiles =
    command !== first &&
    pipelineFrom(command)
      .slice(1)
      .some(({ words }) => programOf(words) === 'xargs');
  return picksFiles ? undefined : { spans: spansOfWords(terms), files: [] };
}

function linePatternsOf(program: string, args: ShellWord[]): ShellWord[] {
  if (program === 'sed')
    return splitSedArguments(args)
      .scriptsAndFiles('-e')
      .scripts.filter(({ value }) => /[/|#]/.test(value));
  const isSearch = /^g?awk$/.test(program) && /^!?\/.*\/$/.test(awkLineCondition(args) ?? '');
  return isSearch ? splitArguments(args, AWK_OPTIONS).operands.slice(0, 1) : [];
}

function readsFiles(command: ShellCommand): boolean {
  const { program, args } = programAndArgs(command);
  if (program === 'git') return /^(grep|ls-files)$/.test(splitArguments(args).operands[0]?.value ?? '');
  return READING_PROGRAMS.has(program);
}

/** What a variable or `xargs` adds could be any option, but it is no part of the data and stays in sight. */
function looksWhateverItsVariables(command: ShellCommand, script: ShellScript): boolean {
  const words = (layersOf(command.words).at(-1) ?? []).map((word) => ({ ...word, isDynamic: false, isPattern: false }));
  return isPlainCommand(command) && onlyLooks({ ...command, words }, script);
}

/** One such file can start any of the others, so the text of all stays in sight. */
function mayRunWrittenFile(script: ShellScript, found: Map<ShellCommand, CommandData | undefined>): boolean {
  const written = [...found.values()].flatMap((data) => data?.files ?? []);
  if (written.length === 0) return false;
  const isInert = (command: ShellCommand): boolean =>
    found.get(command) !== undefined ||
    RUNS_NO_FILE.test(`${wordValues(command.words).join(' ')} `) ||
    (command.words.length > 0 &&
      programOf(command.words) !== 'xargs' &&
      looksWhateverItsVariables({ ...command, assignments: [], outputFiles: [] }, script));
  // What `cat` prints into another file, a program or `$(…)` may run from there.
  const mayRun = (command: ShellCommand): boolean =>
    !found.get(command) && pipelineFrom(command).some((one) => isKept(one) || !isInert(one));
  const firstWrite = script.commands.findIndex((command) => found.get(command)?.files.length);
  const runners = script.commands.slice(firstWrite).filter(mayRun);
  const words = runners.flatMap((command) => [...command.assignments, ...command.words, ...command.inputFiles]);
  const texts = runners.flatMap((one) => [one.inputText ?? '', RUNS_UNNAMED.get(programAndArgs(one).program) ?? '']);
  const names = new Set([...wordValues(words), ...texts].flatMap(fileNamesIn));
  return words.some(({ isPattern }) => isPattern) || written.some((path) => names.has(fileNamesIn(path).at(-1) ?? ''));
}

/** Its output goes to the script or into a file. */
function isKept({ isCaptured, stdout }: ShellCommand): boolean {
  return isCaptured === true || (stdout !== undefined && stdout.file.value !== '/dev/null');
}

function fileNamesIn(text: string): string[] {
  return text.match(/[^\s/\\'"=:;,()<>|&@]+/g) ?? [];
}
