// What an allow rule covers, as measured in Claude Code. test/real/approvals.test.ts holds it to that.
import { pathWithin } from '../../../base/paths.ts';
import { syntaxCheckOf } from '../shell/bash-checkable.ts';
import { fileUses, isChanged, type FileUse, filesNamedBy } from '../shell/files.ts';
import { type ArgumentTest, isReadOnly } from '../shell/looking.ts';
import { directCommands, type ShellCommand, type ShellScript } from '../shell/script.ts';
import { wordValues, byNames, programAndArgs, layersOf, programOf, type ShellWord, asWritten } from '../shell/words.ts';
import { matchesCommandText } from './commands.ts';
import { meetsPathCondition, type Anchors } from './paths.ts';
import { type Rule, parameterOf } from './rule.ts';

/** In an allow rule, Claude takes a wildcard only after the name of the server. */
const MCP_TOOLS = /^mcp__[^*]+?(?:__.+)?$/;

/** The wrappers that an allow rule sees through: they change how a command runs, and never what it may do. */
const NEUTRAL_WRAPPER =
  /^(timeout( --foreground| -[sk] \w+)* \d+(\.\d+)?[smhd]?|nice( -n \d+)?|nohup|time|command|stdbuf( -[ioe]\w+)+)$/;
/** So do these variables, with a plain value. */
const NEUTRAL_ASSIGNMENT = new RegExp(
  `^(${`CI NODE_ENV TZ TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR COLUMNS LINES GOOS GOARCH GO111MODULE GOEXPERIMENT
    CGO_ENABLED RUST_LOG RUST_BACKTRACE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTEST_DEBUG
    PYTEST_DISABLE_PLUGIN_AUTOLOAD DEBIAN_FRONTEND GIT_TERMINAL_PROMPT`.replace(/\s+/g, '|')})=[\\w./:-]+$`,
);
const NEUTRAL_LOCALE = /^(LANG|LC_ALL|LC_CTYPE|LC_TIME)=(C|POSIX|(C|[a-z]{2}_[A-Z]{2})\.UTF-8)$/;
/** No file name that a pattern matches can make these do more than read. */
const TAKES_PATTERNS = new Set(
  `[ ls cat head tail wc stat grep egrep fgrep diff du df echo basename dirname realpath readlink cmp cut column nl od
 hexdump md5sum sha1sum sha256sum rev strings tac tr`.split(/\s+/),
);
/** These only read, and Claude asks all the same: most can show the environment or git's credentials. */
const READS_BUT_ASKED = [
  /^(:( |$)|jq$|(pwd|whoami) .|uniq (-\S+ )*[^-]|ps [a-z]*e|jq .*\b(env|ENV)\b|date .*-I\S|printf -(?!- ))/s,
  /^([ef]?grep|rg|git|sed|sort|date|xargs) .*([$`]|\{\S*(,|\.\.))/s,
  /^git (ls-tree|show-ref|--no-pager|config (?!--get )|remote get-url|.*--textconv)/s,
  /^git (log|show) .*--(format|pretty)=(?!oneline|short|medium|full|reference|email|raw|t?format:|.*%| |$)/s,
  /^sed (?!-n (\d+(,\d+)?p;?)+( |$)|(-[Er] )?s\/[^;]*\/[gip\d]*$)/,
];
/** Claude counts each operand of these as a file that changes, a source or a model too. */
export const FILE_CHANGERS = new Set(['cp', 'mv', 'rm', 'rmdir', 'mkdir', 'touch', 'tee']);
/** What Claude lets a bare `xargs` start unasked. */
const XARGS_TARGETS = new Set(['echo', 'wc', 'grep', 'head', 'tail']);

/** These run other code, or change how the shell reads what follows. A rule for the program does not cover them. */
const RUNS_OTHER_CODE = new Set(
  `. source eval exec builtin coproc nocorrect trap enable mapfile readarray hash bind complete compgen alias let shopt
   fc watch setsid ionice chrt flock taskset strace ltrace script nsenter unshare zmodload emulate sysopen ztcp zpty
   autoload functions setopt declare typeset local readonly unset`.split(/\s+/),
);

/** Whether any argument fits the pattern. */
const has =
  (pattern: RegExp): ArgumentTest =>
  (args) =>
    args.some(({ value }) => pattern.test(value));
/** The same, where one that is not known before it runs could fit. */
const mayHave =
  (pattern: RegExp): ArgumentTest =>
  (args) =>
    args.some(({ isDynamic, isPattern }) => isDynamic || isPattern) || has(pattern)(args);
const AWK_RUNS_CODE =
  /system[\s\\]*\(|@(load|include|\w+\s*\()|(?<!\|)\|(?!\|)\s*(&|getline|[^/|;}]*"|\w+\s*[;}])|^-(?![Fv]).|\/inet/;

/** Nor does it cover these uses, which run code or reach files that the words do not show. */
const UNCOVERED_USES = byNames<ArgumentTest>({
  find: mayHave(/^-(exec|ok|delete|fprint|fls|files0)/),
  'cp mv': has(/^-/),
  cd: (args) => args.length !== 1 || has(/^-/)(args),
  'awk gawk': mayHave(AWK_RUNS_CODE),
  jq: has(/^(-\w*[fL]|--(from-file|rawfile|slurpfile|library-path|run-tests))|\b(system\s*\(|(include|import)\b)/),
  printf: (args) => mayHave(/^-v/)(args.slice(0, 1)) || args.some(({ isDynamic }) => isDynamic),
  'test [': mayHave(/^-[vR]$|\w\[/),
  export: mayHave(/^[-+]/),
});

/** Whether Codex may ask about a call that this allow rule covers: a command, a change of a file or an MCP tool. */
export function answersQuestion(rule: Rule): boolean {
  const { tool, specifier } = rule;
  if (tool === 'Bash' || tool === 'Edit') return parameterOf(rule) === undefined;
  return specifier === undefined && (tool === 'Write' || MCP_TOOLS.test(tool));
}

/** Unlike a deny rule, `dir/**` is only the top one here, and a relative pattern ends at the project's edge. */
export function allowsPath(specifier: string, path: string, anchors: Anchors): boolean {
  const isInReach = /^(\/|~\/)/.test(specifier) || pathWithin(anchors.cwd, path) !== undefined;
  return isInReach && meetsPathCondition(specifier, path, anchors);
}

/**
 * The first part of a script that these Bash specifiers leave to a person, if any. A part that only reads needs none.
 * The files that the script names are a separate check.
 */
export function uncoveredPart(script: ShellScript, specifiers: string[]): string | undefined {
  const { source } = script;
  if (!script.isValid) return source;
  const commands = directCommands(script);
  const { unchecked, isBeyondRules, hasForLoop } = syntaxCheckOf(script);
  // A rule may spell out a whole script.
  const isSpeltOut = specifiers.includes(source.trim()) && !source.includes('*') && !isBeyondRules;
  if (isSpeltOut && !commands.some(isTakenApart)) return undefined;
  if (unchecked !== undefined) return unchecked;

  const isAllReading = commands.every(onlyReads);
  const needsNoRule = (command: ShellCommand): boolean => {
    const isTimed = /\btime +$/.test(source.slice(0, command.words[0]?.start));
    const isKnown = isAllReading || !command.words.some(({ isDynamic }) => isDynamic);
    return !hasForLoop && !isTimed && isKnown && onlyReads(command);
  };
  const isCovered = (command: ShellCommand): boolean =>
    command.words.length > 0 &&
    !layersOf(command.words).some(isUncoveredUse) &&
    (matchesAny(command, specifiers) || needsNoRule(command));
  const open = commands.find((command) => !isCovered(command));
  return open && (asWritten([...open.assignments, ...open.words]) || source);
}

/** Whatever allows it, Claude asks about a script that only reads, and does so in the background. */
export function readsInBackground(script: ShellScript): boolean {
  return (
    script.commands.every(({ words }) => words.length === 0 || isReadOnly(words)) &&
    syntaxCheckOf(script).unchecked?.endsWith('&') === true
  );
}

/** Whether an allow specifier names this command. It sees less than a deny specifier, which looks into every wrapper. */
export function matchesAny({ assignments, words, hereString }: ShellCommand, specifiers: string[]): boolean {
  const [program, ...args] = inNeutralWrappers(words);
  const texts = [asWritten([...assignments, ...words])];
  if (program && assignments.every(isNeutral)) {
    const names = /^[^/]*\s/.test(program.value) ? [program.text] : [program.text, program.value];
    texts.push(asWritten(words), ...names.map((name) => [name, ...args.map(({ text }) => text)].join(' ')));
  }
  const fed = hereString === undefined ? '' : ` <<< ${hereString}`;
  return specifiers.some((specifier) => texts.some((text) => matchesCommandText(specifier, text + fed)));
}

function inNeutralWrappers(words: ShellWord[]): ShellWord[] {
  const layers = layersOf(words);
  const wrapperOf = (layer: ShellWord[], index: number): string =>
    asWritten(layer.slice(0, layer.length - (layers[index + 1]?.length ?? layer.length)));
  return layers.find((layer, index) => !NEUTRAL_WRAPPER.test(wrapperOf(layer, index))) ?? words;
}

function isUncoveredUse(words: ShellWord[]): boolean {
  const program = programOf(words);
  if (words[0]?.isDynamic || words[0]?.isPattern) return program !== '[';
  return RUNS_OTHER_CODE.has(program) || (UNCOVERED_USES.get(program)?.(words.slice(1)) ?? false);
}

/** Whether Claude runs the command with no rule at all, if its files lie in the project. */
function onlyReads(command: ShellCommand): boolean {
  const { assignments, words: all } = command;
  const words = all[0]?.value === 'timeout' && layersOf(all).length === 2 ? inNeutralWrappers(all) : all;
  const program = programOf(words);
  const isKnown = words.every(
    ({ isDynamic, isPattern }) => (!isDynamic || program === 'echo') && (!isPattern || TAKES_PATTERNS.has(program)),
  );
  const isFedByXargs = words[0]?.value === 'xargs' && XARGS_TARGETS.has(words[1]?.value ?? '');
  const isAsked = READS_BUT_ASKED.some((pattern) => pattern.test(wordValues(words).join(' ')));
  const isPrinting = command.outputFiles.every(({ value }) => value === '/dev/null');
  return assignments.every(isNeutral) && isKnown && isPrinting && !isAsked && (isFedByXargs || isReadOnly(words));
}

/** Claude judges such a command by itself, although a rule spells out the script around it. */
function isTakenApart(command: ShellCommand): boolean {
  const layers = layersOf(command.words);
  const files = filesNamedBy(command);
  const { assignments, inputFiles, outputFiles, inputText } = command;
  const isBare = layers.length === 1 && [...assignments, ...inputFiles, ...outputFiles].length === 0 && !inputText;
  return (
    command.pipedFrom !== undefined ||
    (files.length > 0 && mayWriteAllFiles(command)) ||
    files.some(isChanged) ||
    (!isBare && layers.some(isUncoveredUse))
  );
}

/** The files of a command as Claude's check sees them, which is more than a deny rule needs. */
export function filesClaudeChecks(command: ShellCommand): FileUse[] {
  const { program, args } = programAndArgs(command);
  const operands = args.filter(({ value }) => !value.startsWith('-'));
  const compared = args.filter((_, index) => /^-([ac]?newer|samefile)/.test(args[index - 1]?.value ?? ''));
  const streams = command.outputFiles.filter(({ value }) => value.startsWith('/dev/') && value !== '/dev/null');
  const changesAll = mayWriteAllFiles(command) || program === 'cp' || program === 'mv';
  return [
    ...filesNamedBy(command).map((use): FileUse => (changesAll ? { ...use, access: 'write' } : use)),
    ...fileUses('write', FILE_CHANGERS.has(program) ? [...operands, ...streams] : streams),
    ...fileUses('read', program === 'find' ? compared : []),
  ];
}

/** Claude reads no `sed` script but the plainest, so it takes any other for a change of its files. */
function mayWriteAllFiles(command: ShellCommand): boolean {
  return programAndArgs(command).program === 'sed' && !onlyReads(command);
}

function isNeutral({ text }: ShellWord): boolean {
  return NEUTRAL_ASSIGNMENT.test(text) || NEUTRAL_LOCALE.test(text);
}
