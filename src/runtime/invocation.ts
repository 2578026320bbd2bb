import type { CodexEvent } from '../model/hook-events.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Table } from '../model/table/index.ts';

/** What Codex writes to a hook's standard input. */
export interface CodexPayload extends JsonObject {
  hook_event_name: CodexEvent;
  session_id: string;
  /** For a shell call: its working directory. */
  cwd: string;
  transcript_path?: string | null;
  turn_id?: string;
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

/** One start of the runtime: one Codex event, seen by the project's entry or by the home's. */
export interface Invocation {
  payload: CodexPayload;
  /** `home`, or `project:` and the project's path from the git root. */
  entry: string;
  /** The tables that this entry answers for, weakest first: the project's, or the user's and the local one. */
  own: Table[];
  /** Those and the other entry's, weakest first: user, project, local. The other entry's are data, never run. */
  all: Table[];
  /** A table of the other entry could not be read, so `all` lacks its rules. */
  isIncomplete: boolean;
  /** Codex loads the project's rules only then. The home's entry gets an untrusted project's table without settings. */
  isProjectTrusted: boolean;
  home: string;
  codexHome: string;
  /** The project's root in the checkout that Codex runs in; without a project, where Codex started. */
  projectDir: string;
  /** Where Codex started. */
  startDir: string;
  /** The absolute form of an output path from a table. */
  resolve(outputPath: string): string;
  state: SessionState;
}

/** What the two entries remember of one conversation, under `CODEX_HOME`. */
export interface SessionState {
  /** True for the first caller with this key, in any process. */
  claim(key: string): boolean;
  read(key: string): Json | undefined;
  write(key: string, value: Json): void;
  /** Where a file of this name can be kept with the rest. */
  path(name: string): string;
}

/** A tool call as Claude Code would have made it. One Codex call can be several. */
export interface ToolCall {
  /** `Bash`, `Write`, `Edit`, `Read`, `Agent`, `mcp__my-srv__do-it`, … */
  name: string;
  /** Claude's `tool_input`, with an absolute `file_path`. */
  input: JsonObject;
  /** For a file that a shell command reads or patches: hooks that match the Bash call itself do not get this one too. */
  isPartOfShell?: boolean;
}
