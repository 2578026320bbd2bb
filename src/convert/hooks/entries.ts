import type { CodexEvent } from '../../model/hook-events.ts';
import type { JsonObject } from '../../model/json.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { HookEntryOutput } from '../../model/output.ts';

// Codex ties trust to every byte of an entry. A change in this file makes each user approve the hooks again.

/** What a scope with any hook gets, so that a later hook on another event needs no new trust. */
export const STANDING_EVENTS: CodexEvent[] = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PreCompact',
  'PostCompact',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'SessionEnd',
  'Interrupt',
];

const TAKES_CONTEXT: CodexEvent[] = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SubagentStart'];
/** Codex waits three seconds for these at most. */
const HURRIED: CodexEvent[] = ['SessionEnd', 'Interrupt'];
/** The runtime keeps each hook's own timeout, which Codex must not cut short. */
const ONE_DAY = 86_400;

/** Codex loads a linked worktree's hooks from the main checkout, so the runtime is taken from there too. */
const FIND_PROJECT = [
  'cd -P .',
  'd=$PWD',
  'until [ -e "$d/.git" ] || [ -z "$d" ]; do d=${d%/*}; done',
  '[ -f "$d/.git" ] && g=$(git rev-parse --path-format=absolute --git-common-dir) && [ -d "${g%/.git}/.git" ] && d=${g%/.git}',
  'r=${d:+$d/$2}',
].join('; ');
/** Node would run an empty file without complaint, and every guard would pass. */
const RUN = '[ -s "$f" ] && node "$f" "$@"';
const RUN_PROJECT = `${FIND_PROJECT}; f=\${r:-.}/.codex/cc2codex/runtime.mjs; ${RUN}`;
const RUN_HOME = `f=\${CODEX_HOME:-$HOME/.codex}/cc2codex/runtime.mjs; ${RUN}`;

const CANNOT_START =
  'cc2codex cannot start its runtime, so Claude hooks and rules cannot run. ' +
  'Put Node.js 20 or later on PATH (node), or run cc2codex apply to restore runtime.mjs.';

/** `fromGitRoot` is given for the project's entry, and absent for the home's. */
export function runtimeEntry(path: OutputPath, event: CodexEvent, fromGitRoot?: string): HookEntryOutput {
  // The runtime exits with 0 whatever happens. Only a tool call is held without it: a held Stop would loop.
  const otherwise =
    event === 'PreToolUse'
      ? `{ echo "${CANNOT_START}" >&2; exit 2; }`
      : `echo "{\\"systemMessage\\":\\"${CANNOT_START}\\"}"`;
  const command =
    fromGitRoot === undefined
      ? `sh -c '${RUN_HOME} || ${otherwise}' cc2codex ${event}`
      : `sh -c '${RUN_PROJECT} || ${otherwise}' cc2codex ${event} '${fromGitRoot.replaceAll("'", `'"'"'`)}'`;
  const handler: JsonObject = { type: 'command', command, timeout: HURRIED.includes(event) ? 3 : ONE_DAY };
  if (TAKES_CONTEXT.includes(event)) handler.additionalContextLimit = 0;
  if (event === 'PreToolUse') handler.onFailure = 'block';
  return { type: 'hookEntry', path, event, name: 'runtime', group: { hooks: [handler] } };
}
