// Which commands change nothing: those that Claude runs unasked, and those that do the work of its Read, Grep and Glob.
import { cached } from '../../../base/collections.ts';
import { filesNamedBy } from './files.ts';
import { awkLineCondition } from './lines.ts';
import { pipelineFrom, type ShellScript, type ShellCommand } from './script.ts';
import { searchOf } from './searches.ts';
import {
  wordValues,
  byNames,
  programAndArgs,
  unknownWord,
  type ShellWord,
  programOf,
  splitArguments,
  unwrapped,
  layersOf,
  SHELLS,
} from './words.ts';

export type ArgumentTest = (args: ShellWord[]) => boolean;

/** Whatever their arguments, these change nothing and start no other program. */
const HARMLESS_PROGRAMS = new Set(
  `: [ basename cat cd cmp column comm cut df diff dirname du echo egrep expand expr false fgrep fmt fold free grep
   groups head hexdump id jq locale ls md5sum nl nproc od paste pr ps pwd readlink realpath rev seq sha1sum sha256sum
   sleep stat strings tac tail test tr true type uname unexpand uptime wc which whoami`.split(/\s+/),
);

const GIT_READERS = new Set(
  `blame cat-file describe diff for-each-ref grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show
   show-ref status`.split(/\s+/),
);

const GIT_LISTING =
  /^(-[arvl]+|--(all|list|remotes|verbose|show-current|(no-)?(color|merged|contains)|sort|format|points-at)(=.*)?)$/s;

/** A `sed` script that only prints: addresses with `p`, `d`, `q` or `=`, and substitutions without `w` or `e`. */
const SED_ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\\n]|\\.)*/)`;
const SED_ACTION = String.raw`(?:[pdq=]|\{[pq=; ]+\}|s([/|#,])(?:(?:(?!\1)[^\\\n]|\\.)*\1){2}[gip\d]*)`;
const SED_PRINTS = new RegExp(`^(?: *(?:${SED_ADDRESS}(?:,\\+?${SED_ADDRESS})?)?!?${SED_ACTION} *(?:;|$))+$`);

/** These are harmless only with some arguments. */
const READ_ONLY_USES = byNames<ArgumentTest>({
  base64: lacksOptions('-o --output'),
  date: (args) => {
    const split = splitArguments(args, '-d -r -I -v --date --reference');
    return !split.has('-s --set') && split.operands.every(({ value }) => value.startsWith('+'));
  },
  file: lacksOptions('-C --compile'),
  find: (args) => !args.some(({ value }) => /^-(exec|ok|delete|fprint|fls)/.test(value)),
  git: gitOnlyReads,
  hostname: (args) => args.every(({ value }) => /^-[sfdiI]$/.test(value)),
  'node python python3': (args) => args.length === 1 && /^(-v|--version)$/.test(args[0]?.value ?? ''),
  printf: ([format]) => !format?.value.startsWith('-v'),
  rg: lacksOptions('--pre --hostname-bin -z --search-zip', '-e -g -t -T'),
  sed: sedOnlyPrints,
  sort: lacksOptions('-o --output --compress-program', '-k -t'),
  tree: lacksOptions('-o -R'),
  uniq: (args) => splitArguments(args, '-f -s -w').operands.length < 2,
});

const READERS = 'cat tac nl head tail sed awk gawk less more bat batcat grep egrep fgrep rg find fd fdfind ls tree';
/** The programs that Claude's own tools replace. */
export const READING_PROGRAMS = new Set(READERS.split(' '));
/** What these print still holds the lines that they were given. */
const FILTERS = new Set(`${READERS} cut sort uniq tr rev fold fmt column pr expand jq tee base64 xxd od`.split(' '));
const HARMLESS_WRAPPERS = new Set(['timeout', 'nice', 'command', 'xargs']);

/** Whether these words start a program that only looks, as Claude runs without asking. Redirects are not judged. */
export function isReadOnly(words: ShellWord[]): boolean {
  const program = programOf(words);
  if (program !== words[0]?.value) return false;
  if (HARMLESS_PROGRAMS.has(program)) return true;
  const couldBeAnyOption = ({ value, isDynamic, isPattern }: ShellWord): boolean =>
    isDynamic || (isPattern && /^(-|\{)/.test(value));
  return !words.some(couldBeAnyOption) && (READ_ONLY_USES.get(program)?.(words.slice(1)) ?? false);
}

/** GNU programs take any unambiguous start of a long option. */
function lacksOptions(options: string, valued?: string): ArgumentTest {
  const banned = options.split(' ');
  return (args) =>
    !splitArguments(args, valued).options.some(({ name }) => banned.some((option) => option.startsWith(name)));
}

function sedOnlyPrints(args: ShellWord[]): boolean {
  const split = splitArguments(args, '-e');
  const isPlain = split.options.every(({ name }) => /^(-[nEre]|--quiet)$/.test(name));
  return isPlain && split.scriptsAndFiles('-e').scripts.every(({ value }) => SED_PRINTS.test(value));
}

function gitOnlyReads(words: ShellWord[]): boolean {
  const args = words.slice(words[0]?.value === '--no-pager' ? 1 : 0);
  const [subcommand = '', ...rest] = wordValues(args);
  if (GIT_READERS.has(subcommand))
    return lacksOptions('--output --ext-diff -O --open-files-in-pager', '-S -G -e')(args);
  if (subcommand === 'config') return /^(--get(-all|-regexp)?|--list|-l)$/.test(rest[0] ?? '');
  if (subcommand === 'remote') return rest[0] === 'get-url' || rest.every((arg) => arg === '-v');
  if (subcommand === 'stash' || subcommand === 'worktree') return rest[0] === 'list' && lacksOptions('--output')(args);
  if (subcommand !== 'branch' && subcommand !== 'tag') return false;
  const takesNames = rest.some((arg) => /^(-l|--list|--(no-)?(merged|contains)|--points-at)$/.test(arg));
  return rest.every((arg) => (arg.startsWith('-') ? GIT_LISTING.test(arg) : takesNames));
}

/** Not those whose lines go into a file, a count or another program, as they would in Claude's Bash tool. */
export function showingLines({ commands }: ShellScript): ShellCommand[] {
  const known = new Map<ShellCommand, boolean>();
  const shows = (command: ShellCommand): boolean =>
    cached(known, command, () => {
      const { pipedTo: next, stdout } = command;
      return next ? FILTERS.has(programAndArgs(next).program) && shows(next) : !stdout;
    });
  // From its end, a long pipeline needs no deep stack.
  return commands.toReversed().filter(shows).reverse();
}

/** Claude's own list of read-only commands, and the readers that it has no need of. */
export function changesNoFile(words: ShellWord[]): boolean {
  const [program = '', ...values] = wordValues(words);
  const args = words.slice(1);
  if (isReadOnly(words)) return true;
  if (args.some(({ isDynamic }) => isDynamic)) return false;
  if (program === 'awk' || program === 'gawk') return awkLineCondition(args) !== undefined;
  if (program === 'fd' || program === 'fdfind') return !splitArguments(args).has('-x -X --exec --exec-batch');
  if (['less', 'more', 'bat', 'batcat'].includes(program)) return values.every((value) => !/^[-+]/.test(value));
  if (program === 'set') return values.every((value) => /^(-[euo]+|pipefail)$/.test(value));
  // The inner script's commands are judged by themselves.
  return SHELLS.has(program.replace(/^(\/usr)?\/bin\//, '')) && /^(-l )?-l?c$/.test(values.slice(0, -1).join(' '));
}

/** Whether one command of a script changes nothing. */
export function onlyLooks({ assignments, words, outputFiles }: ShellCommand, script: ShellScript): boolean {
  if (outputFiles.some(({ value }) => value !== '/dev/null')) return false;
  const isHarmless = (assignment: ShellWord): boolean =>
    /^(LC_ALL|LANG)=[\w.-]+$/.test(assignment.text) || (words.length === 0 && isOwnConstant(assignment, script));
  if (!assignments.every(isHarmless)) return false;
  const wrappers = layersOf(words).map(([program]) => program?.value ?? '');
  if (wrappers.pop() === undefined) return true;
  // What `xargs` will add to the command is not known.
  const added = wrappers.includes('xargs') ? [unknownWord('')] : [];
  return wrappers.every((name) => HARMLESS_WRAPPERS.has(name)) && changesNoFile([...unwrapped(words), ...added]);
}

/** A variable such as PATH decides which program runs, and one that is set twice may hold either value. */
function isOwnConstant({ text }: ShellWord, { commands }: ShellScript): boolean {
  const [start] = /^(?!path=)([a-z]\w*|[A-Z]|FILES?|DIR|ROOT)=/.exec(text) ?? [];
  const all = commands.flatMap(({ assignments }) => assignments);
  return start !== undefined && all.every((other) => other.text === text || !other.text.startsWith(start));
}

/** The commands of a script that print known files or search results for the model, and do nothing else. */
export function plainLooks(script: ShellScript): Set<ShellCommand> {
  const isPlain = (command: ShellCommand): boolean => {
    const words = unwrapped(command.words);
    const isEndless = programOf(words) === 'tail' && splitArguments(words).has('-f -F --follow');
    const hidesFiles = words.some(({ isDynamic }) => isDynamic) || wordValues(command.words).includes('xargs');
    return onlyLooks(command, script) && !isEndless && !hidesFiles && !command.isCaptured;
  };
  const pipelines = script.isValid ? script.commands.filter(readsOrSearches).map(pipelineFrom) : [];
  const isShown = (pipeline: ShellCommand[]): boolean => pipeline.every(isPlain) && !pipeline.at(-1)?.stdout;
  return new Set(pipelines.filter(isShown).flat());
}

export function readsOrSearches(command: ShellCommand): boolean {
  const isListing = ['ls', 'tree'].includes(programAndArgs(command).program);
  return isListing || searchOf(command) !== undefined || filesNamedBy(command).some(({ access }) => access === 'show');
}

/** For these last commands, exit 1 means "no match" or "they differ", which Claude counts as success. */
export function isExit1AnAnswer({ commands }: ShellScript): boolean {
  const { program, args } = programAndArgs(commands.at(-1) ?? { words: [] });
  return /^(?:[ef]?grep|rg|find|diff|test|\[|git (?:diff|grep)) /.test(`${program} ${args[0]?.value ?? ''} `);
}
