import type { NoteCatalog } from './definition.ts';

const AS_COMMAND = 'Put the check in a script and call it from a `command` hook, which works in both tools.';

export const HOOK_NOTES = {
  'hook-disabled': { outcome: 'skipped', message: '`disableAllHooks` switches it off, in Codex as in Claude.' },
  'hook-never-runs': { outcome: 'skipped', message: 'Claude never runs this hook either.' },
  'hook-no-event': {
    outcome: 'manual',
    message: 'Codex has no event on which this hook could run.',
    fix: 'Move it to an event that Codex has, such as Stop or PostToolUse, or run its command yourself.',
  },
  'hook-nearest-event': {
    outcome: 'partial',
    message: 'It runs on the nearest Codex event.',
    fix: 'Check that the difference suits the hook.',
  },
  'hook-event-differs': { message: 'Codex handles this event a little differently.' },
  'hook-matcher-unused': {
    outcome: 'manual',
    message: 'Its matcher selects only cases that Codex never reports.',
    fix: 'Widen the matcher in the Claude setup if the hook should run in Codex.',
  },
  'hook-needs-model': {
    outcome: 'manual',
    message: 'A `prompt` or `agent` hook asks a model to judge, and Codex runs neither type.',
    fix: 'Turn the check into a `command` hook; its script can ask a model with `codex exec --disable hooks`. For a reminder, put the text in `CLAUDE.md`.',
  },
  'hook-powershell': {
    outcome: 'manual',
    message: 'The runtime starts hooks with `/bin/sh`, not PowerShell.',
    fix: 'Use the exec form: `"command": "pwsh", "args": ["-File", "…"]`.',
  },
  'hook-mcp-unfit': {
    outcome: 'manual',
    message: 'Only Codex can call an MCP tool as a hook, and it cannot do so for this one.',
    fix: AS_COMMAND,
  },
  'hook-mcp-answer': {
    outcome: 'partial',
    message: 'Codex calls the tool and reads its answer itself, ignoring one that has a field it does not know.',
    fix: 'Have the tool answer with `decision` and `reason`, a `deny` with its reason, or `additionalContext`.',
  },
  'hook-mcp-guard': {
    outcome: 'partial',
    concern: 'guard',
    message: 'Codex lets the call run if this MCP tool answers `ask`, or denies with no reason or an extra field.',
    fix: 'Add `"onFailure": "block"` to the hook, and have the tool answer `{}` to let a call through.',
  },
  'hook-guard-lost': {
    concern: 'guard',
    message: 'This guard does not run in Codex, so it stops nothing there.',
    fix: "Follow the hook's other note, or cover the same ground with a deny rule.",
  },
  'hook-mcp-spelling': {
    concern: 'guard',
    message:
      "Codex turns each `-` in an MCP tool's name into `_`. Before the call, `tool_name` has it back only if a matcher, rule or hook script spells the name.",
    fix: 'Write such a name in full in the script, as in `mcp__db__drop-table`, or accept both spellings.',
  },
  'hook-sees-no-search': {
    concern: 'guard',
    message: "This hook is for every tool, but Codex's hosted web search calls no hook.",
    fix: 'If it must cover the web, set `web_search = "disabled"` in `config.toml`.',
  },
  'hook-web-guard': {
    outcome: 'partial',
    concern: 'guard',
    message: "Codex's hosted web search also opens pages, and calls no hook.",
    fix: 'Set `web_search = "disabled"` in `config.toml`.',
  },
  'hook-read-guard': {
    outcome: 'partial',
    concern: 'guard',
    message:
      'Codex reads through the shell. The hook sees the files that `cat` and its like name, not those that a script opens.',
    fix: 'Keep real secrets outside the folders that Codex can read.',
  },
  'hook-tool-guard': {
    outcome: 'partial',
    concern: 'guard',
    message: 'Codex lacks a tool that this guard matches, and does the same work in a way that the guard does not see.',
    fix: 'Match `Bash` as well, and check `tool_input.command`.',
  },
  'hook-tool-missing': {
    outcome: 'partial',
    message: 'It matches a tool that Codex lacks, or has only with some models and settings.',
    fix: 'If it must run for that work, match `Bash`, `Edit` or `Write` as well.',
  },
  'hook-ask': {
    outcome: 'partial',
    concern: 'guard',
    message: 'A hook cannot make Codex ask. Where this one answers `ask`, the call is denied with its reason.',
    fix: 'Run such a command yourself, or use an `ask` rule, for which Codex does ask.',
  },
  'hook-shell-failures-only': {
    outcome: 'partial',
    message: 'It runs for failed shell commands. Codex calls no hook for a failed patch or MCP call.',
    fix: 'Check that the difference suits the hook.',
  },
  'hook-agent-result': {
    outcome: 'partial',
    message: 'Codex finishes an `Agent` call as soon as the subagent has started, so the hook does not see its answer.',
    fix: 'Use a SubagentStop hook, which gets `last_assistant_message`.',
  },
  'hook-cannot-end-turn': {
    outcome: 'partial',
    message:
      '`"continue": false` cannot end a Codex turn from a tool event. The model is told to stop, and later tool calls are denied.',
    fix: 'Check that one more reply from the model is acceptable.',
  },
  'hook-no-rewake': {
    outcome: 'partial',
    message:
      '`asyncRewake` cannot wake an idle Codex. What the hook reports reaches the model with the next tool call, Stop or prompt.',
    fix: 'Remove `asyncRewake` if the turn must wait for the hook.',
  },
  'hook-prints-async': {
    outcome: 'partial',
    message:
      'Once it prints `{"async":true}` it goes on in the background, with no timeout, and its later output is dropped.',
    fix: 'If that output is for the model, set `"async": true` on the handler instead.',
  },
  'hook-compact-output': {
    outcome: 'partial',
    message: 'What a PreCompact hook prints does not steer the summary in Codex, and a block also ends the turn.',
    fix: 'To keep text across compaction, print it from a SessionStart hook with the matcher `compact`.',
  },
  'hook-env-file': {
    outcome: 'partial',
    message:
      "What it writes to `CLAUDE_ENV_FILE` reaches the model's commands through `BASH_ENV`, which zsh does not read.",
    fix: 'If your login shell is zsh, add this line to `~/.zshenv`.',
  },
  'hook-env-file-taken': {
    outcome: 'partial',
    message:
      "`config.toml` already sets `BASH_ENV`, so what the hook writes to `CLAUDE_ENV_FILE` does not reach the model's commands.",
    fix: 'Add this line to the file that your `BASH_ENV` names.',
  },
} satisfies NoteCatalog;
