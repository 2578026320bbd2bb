// What every part of the runtime is handed.
import type { Checkout } from '../../base/checkout.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import type { ShellScript } from '../../claude/rules/shell/script.ts';
import type { CodexEvent } from '../../model/hooks.ts';
import type { Table } from '../../model/table/table.ts';
import type { SessionState } from './state.ts';

/** What Codex writes to a hook's standard input. */
export interface CodexPayload extends JsonObject {
  hook_event_name: CodexEvent;
  session_id: string;
  /** For a shell call: its working directory. */
  cwd: string;
  transcript_path?: string | null;
  turn_id?: string;
  /** `bypassPermissions` here means only that Codex asks nobody. `permissionMode` has Claude's meaning. */
  permission_mode?: string;
  agent_id?: string;
  agent_type?: string;
  source?: string;
  prompt?: string;
  tool_name?: string;
  tool_input?: JsonObject;
  tool_response?: Json;
  tool_use_id?: string;
}

/** One Codex event, seen by one hook entry. */
export interface Invocation {
  payload: CodexPayload;
  /** `home`, `project:` and the project's path from the git root, or `bundle:` and its name. */
  entry: string;
  /** The tables that this entry answers for, weakest first: the project's, or the user's and the local one. */
  own: Table[];
  /** Those and the other entries', weakest first: user, project, local, bundles. The others' are data, never run. */
  all: Table[];
  /** A table of another entry could not be read, so `all` lacks its rules. */
  isIncomplete: boolean;
  /** The project's table is gone or damaged, as on an older branch, and the last good one stands in. */
  isOutputGone: boolean;
  /** Where hooks keep their files, as this event found them. */
  hookPlaces?: WatchedPlace[];
  /** When the last of the model's calls ended that could have changed them. */
  lastCallEnd?: number;
  /** In a resident: Codex no longer waits for the answer. A runtime that was started for one event is killed instead. */
  abandoned?: AbortSignal;
  /** Codex loads the project's rules only then. The home's entry gets an untrusted project's table without settings. */
  isProjectTrusted: boolean;
  home: string;
  codexHome: string;
  /** The project's root in the checkout that Codex runs in; without a project, where Codex started. */
  projectDir: string;
  /** The folder of the project's Claude settings, where that is not `projectDir`: in a project that was never converted. */
  settingsDir?: string;
  checkout?: Checkout;
  /** Where Codex started, unless this turn was given another folder. That one may lie outside the project. */
  startDir: string;
  /** The folder for which Codex loaded the conversation's entries. */
  loadedIn: string;
  /** The absolute form of an output path from a table. */
  resolve: (outputPath: string) => string;
  state: SessionState;
  /** True in exactly one entry for this Codex event: the first that asks. */
  claimForEvent(key: string): boolean;
  /** The payload is made for a call that ran earlier, to put it into the transcript. */
  past?: PastCall;
}

/** The same event, for a call with another input. */
export function withInput(invocation: Invocation, input: JsonObject): Invocation {
  return { ...invocation, payload: { ...invocation.payload, tool_input: input } };
}

/** What is known of a call whose event is over. The times are in milliseconds. */
export interface PastCall {
  askedAt: number;
  endedAt: number;
  output: string;
  /** Its record in Codex's transcript. */
  item?: JsonObject;
}

/** A tool call as Claude Code would have made it. One Codex call can be several. */
export interface ToolCall {
  /** `Bash`, `Write`, `Edit`, `Read`, `Agent`, `mcp__my-srv__do-it`, … */
  name: string;
  /** Claude's `tool_input`, with an absolute `file_path`. */
  input: JsonObject;
  /** It stands for a part of a shell command, which is a Bash call of its own too. */
  isPartOfShell?: boolean;
  /** An Edit that only tells hooks of a file that is deleted or moved. Rules judge the `rm` or `mv`. */
  isForHooksOnly?: boolean;
  /** The call that says the same through another tool. A hook that matches both gets that one alone. */
  restates?: ToolCall;
  /** For Bash and PowerShell: the command, as it was read. */
  script?: ShellScript;
  /** For Skill: its `SKILL.md` under Codex. */
  file?: string;
  /** For Skill: the plugin's own `SKILL.md`, where that is printed in its place. */
  original?: string;
  /** For Edit and Write: the whole file just before it, where that is known. */
  before?: string;
}

/** Where a hook keeps its files under a `.claude`. */
export interface HookPlace {
  /** The folder that holds the `.claude`. */
  root: string;
  /** A folder, with all that lies below it. */
  folder: string;
  /** In place of that, only the folder's own files `<plugin>.*`, where a plugin keeps the user's rules. */
  plugin?: string;
}

export interface WatchedPlace extends HookPlace {
  /** The model can write there in this conversation. */
  isExposed: boolean;
  /** The files whose change nobody has accepted, each with its hash. */
  doubted: Record<string, string>;
}
