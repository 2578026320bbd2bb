import { hasOption, programOf, splitArguments } from './options.ts';
import type { ShellScript, ShellWord } from './script.ts';
import { unwrapped } from './wrappers.ts';

type ArgumentTest = (args: ShellWord[]) => boolean;

/** Whatever their arguments, these change nothing and start no other program. */
const HARMLESS = new Set(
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

const version: ArgumentTest = (args) => args.length === 1 && /^(-v|--version)$/.test(args[0]?.value ?? '');

/** These are harmless only with some arguments. */
const CHECKS = new Map<string, ArgumentTest>(
  Object.entries({
    base64: without('-o --output'),
    date: (args) => {
      const split = splitArguments(args, '-d -r -I -v --date --reference');
      return !hasOption(split, '-s --set') && split.operands.every(({ value }) => value.startsWith('+'));
    },
    file: without('-C --compile'),
    find: (args) => !args.some(({ value }) => /^-(exec|ok|delete|fprint|fls)/.test(value)),
    git,
    hostname: (args) => args.every(({ value }) => /^-[sfdiI]$/.test(value)),
    node: version,
    printf: ([format]) => !format?.value.startsWith('-v'),
    python: version,
    python3: version,
    rg: without('--pre --hostname-bin -z --search-zip', '-e -g -t -T'),
    sed,
    sort: without('-o --output --compress-program', '-k -t'),
    tree: without('-o -R'),
    uniq: (args) => splitArguments(args, '-f -s -w').operands.length < 2,
  } satisfies Record<string, ArgumentTest>),
);

/** Whether these words start a program that only looks, as Claude runs without asking. Redirects are not judged. */
export function isReadOnly(words: ShellWord[]): boolean {
  const program = programOf(words);
  if (program !== words[0]?.value) return false;
  if (HARMLESS.has(program)) return true;
  const couldBeAnyOption = ({ value, isDynamic, isPattern }: ShellWord): boolean =>
    isDynamic || (isPattern && /^(-|\{)/.test(value));
  return !words.some(couldBeAnyOption) && (CHECKS.get(program)?.(words.slice(1)) ?? false);
}

/** For these last commands, exit 1 means "no match" or "they differ", which Claude counts as success. */
export function isExit1AnAnswer({ commands }: ShellScript): boolean {
  const words = unwrapped(commands.at(-1)?.words ?? []);
  return /^(?:[ef]?grep|rg|find|diff|test|\[|git (?:diff|grep)) /.test(`${programOf(words)} ${words[1]?.value ?? ''} `);
}

/** GNU programs take any unambiguous start of a long option. */
function without(options: string, valued?: string): ArgumentTest {
  const banned = options.split(' ');
  return (args) =>
    !splitArguments(args, valued).options.some(({ name }) => banned.some((option) => option.startsWith(name)));
}

function sed(args: ShellWord[]): boolean {
  const { options, operands } = splitArguments(args, '-e');
  const given = options.flatMap(({ value }) => value ?? []);
  const scripts = given.length > 0 ? given : operands.slice(0, 1);
  return (
    options.every(({ name }) => /^(-[nEre]|--quiet)$/.test(name)) &&
    scripts.every(({ value }) => SED_PRINTS.test(value))
  );
}

function git(words: ShellWord[]): boolean {
  const args = words.slice(words[0]?.value === '--no-pager' ? 1 : 0);
  const [subcommand = '', ...rest] = args.map(({ value }) => value);
  if (GIT_READERS.has(subcommand)) return without('--output --ext-diff -O --open-files-in-pager', '-S -G -e')(args);
  switch (subcommand) {
    case 'branch':
    case 'tag': {
      const takesNames = rest.some((arg) => /^(-l|--list|--(no-)?(merged|contains)|--points-at)$/.test(arg));
      return rest.every((arg) => (arg.startsWith('-') ? GIT_LISTING.test(arg) : takesNames));
    }
    case 'config':
      return /^(--get(-all|-regexp)?|--list|-l)$/.test(rest[0] ?? '');
    case 'remote':
      return rest[0] === 'get-url' || rest.every((arg) => arg === '-v');
    case 'stash':
    case 'worktree':
      return rest[0] === 'list' && without('--output')(args);
    default:
      return false;
  }
}
