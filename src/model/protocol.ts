// What the CLI, the hook entries, hook.sh and the programs agree on, apart from the table.
import { hashSuffix, shortHash } from '../base/hash.ts';
import { relativePath } from '../base/paths.ts';
import { localFolderName, type Scope } from './layout.ts';

/** Tells the runtime what started it: `sh` is hook.sh. */
export const ENTRY_VARIABLE = 'CC2CODEX_ENTRY';

/** Set by a package's or a kept folder's forwarders, for the programs that they start: their own folder, which has the table. */
export const PACKAGE_VARIABLE = 'CC2CODEX_PACKAGE';

/** A refusal, which the entry turns into Codex's exit 2. A shell gives 2 for a syntax error too, so ours differs. */
export const REFUSAL_CODE = 77;

/** Where the runtime keeps what it remembers, from `CODEX_HOME`. */
export const STATE_FOLDER = 'cc2codex/state';
/** Holds the programs of each release that has run in a project, in a folder named by their hash. */
export const COPIES_FOLDER = `${STATE_FOLDER}/copies`;
/** Holds one folder for each conversation, named by its session id. */
export const SESSIONS_FOLDER = `${STATE_FOLDER}/sessions`;
/** In a conversation's folder: what the model's shell reads so as to get the variables of `CLAUDE_ENV_FILE`. */
export const SHELL_ENV_FILE = 'env.sh';
/** Bash expands the variables in `BASH_ENV` itself, so one value serves every machine and conversation. */
export const OUR_BASH_ENV: string = `\${CODEX_HOME:-$HOME/.codex}/${SESSIONS_FOLDER}/$CODEX_SESSION_ID/${SHELL_ENV_FILE}`;
/** For a start-up file of the user's own. */
export const READ_OUR_BASH_ENV: string = `[ ! -r "${OUR_BASH_ENV}" ] || . "${OUR_BASH_ENV}"`;
/** State that is older than two weeks is cleared away. */
export const KEPT_FOR_MS = 14 * 24 * 60 * 60 * 1000;

/** A command that the model starts may run this long after the last event. */
export const COMMAND_MS = 10 * 60_000;

// A project's entry has the following in its text, so they cannot change.

/** Holds, under each project's own path, what its entry starts in place of the checkout's programs. */
export const KEPT_FOLDER = `${STATE_FOLDER}/kept`;
/** In a conversation's folder: for each entry's mark, a file with the root of the project that the entry came from. */
export const ENTRY_ROOTS = 'entries';
/** The property of `process` in which the Windows entry leaves the payload, if it had to read it. */
export const READ_INPUT = 'cc2codexInput';

/** Tells the entries of a repository's root and of each package apart. `folder` is the entry's second argument. */
export function entryMark(folder: string): string {
  return `cc2codex-${hashSuffix(folder)}`;
}

/** From `CODEX_HOME`: holds what is kept for one project, in a folder named by its entry's mark. */
export function keptFolderOf(projectRoot: string): string {
  return `${KEPT_FOLDER}/${projectRoot.replace(/^(\w):/, '$1')}/.codex`;
}

/** The scripted model of `verify`'s drill. In its conversations the runtime refuses everything, and runs nothing. */
export const DRILL_MODEL = 'cc2codex-drill';
export const DRILL_REFUSAL = 'cc2codex refuses this as a drill';

// A hook cannot make Codex ask, but an MCP server can. So a small server, the ask relay, asks on the runtime's behalf.

/** The relay's name under `[mcp_servers]`. */
export const ASK_SERVER = 'cc2codex';
/** The launcher's first argument, in place of a scope, when it is to be the relay. */
export const ASK_MODE = 'ask';
/** The tool that its entries call as a thread starts, and with each prompt. */
export const ASK_GREETING = 'greet';
/** The key under which a thread's state holds the address of its relay. */
export const ASK_ADDRESS_KEY = 'ask-relay';
/** The same, of a relay that stays while it is needed. That of a project on another release may leave when told to. */
export const ASK_FAREWELL_KEY = 'ask-relay-farewell';

/**
 * Matches the command line of a Codex that ends after one turn, and asks nobody: its words joined by spaces, each with
 * `_` for its own. A word after a flag may be that flag's value.
 */
export const ONE_TURN_LINE = '^[^ ]* (-[^ ]* [^ ]* )*(exec|e|review)( |$)';

export function isOneTurn(options: string[]): boolean {
  return new RegExp(ONE_TURN_LINE).test(['codex', ...options].map((word) => word.replace(/\s/g, '_')).join(' '));
}

/** What the runtime writes to the relay, as one line of JSON. */
export interface Question {
  /** Two hook entries that ask about one call share one prompt. */
  callId: string;
  asker: string;
  reason: string;
  /** The call, as the person is to see it. */
  call: string;
}

/** In place of a question: none will come. */
export const ASK_FAREWELL = 'farewell';

/** What the relay writes back. `unanswered`: the person closed the prompt, or Codex had nobody to show it to. */
export type Answer = 'yes' | 'no' | 'unanswered';

// Where `apply` and the runtime leave word for each other, outside the output. None of it is committed, so that branches merge.

interface RecordPlace {
  /** The project's root. */
  root: string;
  checkout: { root: string; gitDir: string } | undefined;
  codexHome: string;
}

/** Where a scope's `AppliedRecord` lies: in git's folder or in `CODEX_HOME`. The model can write to neither. */
export function appliedRecordPath(scope: Scope, { root, checkout, codexHome }: RecordPlace): string {
  return scope !== 'user' && checkout
    ? `${checkout.gitDir}/cc2codex-applied-${scope}-${shortHash(relativePath(checkout.root, root))}.json`
    : `${codexHome}/${STATE_FOLDER}/applied-${scopeKey(scope, root)}.json`;
}

/** From `CODEX_HOME`: what the runtime remembers of one scope's settings. `apply` makes it forget. */
export function followedFolder(scope: Scope, projectRoot: string): string {
  return `${STATE_FOLDER}/followed/${scopeKey(scope, projectRoot)}`;
}

/** The same for the hooks' files in the `.claude` of this folder. */
export function hookFilesFolder(root: string): string {
  return `${STATE_FOLDER}/hook-files/${localFolderName(root)}`;
}

function scopeKey(scope: Scope, projectRoot: string): string {
  return scope === 'user' ? scope : `${scope}-${localFolderName(projectRoot)}`;
}

/** Codex cuts a command's output at 10,000 tokens of four bytes each. This leaves room for what stands around it. */
export const WHOLE_OUTPUT_BYTES = 38_000;
