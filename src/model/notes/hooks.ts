// The notes about hooks.
import type { NoteCatalog } from './definition.ts';

const AS_COMMAND = 'Put the check in a script and call it from a `command` hook, which works in both tools.';

export const HOOK_NOTES = {
  'hook-disabled': { outcome: 'skipped', message: '`disableAllHooks` switches it off, in Codex as in Claude.' },
  'hook-never-runs': {
    isSourceFault: true,
    outcome: 'skipped',
    message: 'Claude never runs this hook either.',
  },
  'hook-no-event': {
    fixEditsSource: true,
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
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Its matcher selects only cases that Codex never reports.',
    fix: 'Widen the matcher in the Claude setup if the hook should run in Codex.',
  },
  'hook-needs-model': {
    fixEditsSource: true,
    outcome: 'manual',
    message:
      "A model's verdict has no known effect on this event in Claude, so this `prompt` or `agent` hook is not run.",
    fix: 'Move it to `PreToolUse`, `PostToolUse`, `UserPromptSubmit` or `Stop`, or make it a `command` hook.',
  },
  'hook-asks-a-model': {
    message:
      "Each run starts a read-only Codex and costs calls to the conversation's own model, whichever `model` the hook names.",
  },
  'hook-powershell': {
    message: 'It needs `pwsh` or `powershell` on `PATH`. Without one, a guard refuses the calls that it matches.',
  },
  'hook-mcp-unfit': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Only Codex can call an MCP tool as a hook, and it cannot do so for this one.',
    fix: AS_COMMAND,
  },
  'hook-mcp-other-scope': {
    fixEditsSource: true,
    outcome: 'partial',
    concern: 'guard',
    message:
      "Its server is not in the hook's own scope. If that is a personal server, Codex may not find it by this name.",
    fix: 'Define the hook and the server in one scope, and run `cc2codex apply`.',
  },
  'hook-mcp-answer': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'Codex calls the tool and reads its answer itself, ignoring one that has a field it does not know.',
    fix: 'Have the tool answer with `decision` and `reason`, a `deny` with its reason, or `additionalContext`.',
  },
  'hook-mcp-guard': {
    fixEditsSource: true,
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
    isGeneral: true,
    fixEditsSource: true,
    concern: 'guard',
    message:
      "Codex turns each `-` in an MCP tool's name into `_`. Before the call, `tool_name` has it back only if a matcher, rule or hook script spells the name.",
    fix: 'Write such a name in full in the script, as in `mcp__db__drop-table`, or accept both spellings.',
  },
  'hook-sees-no-search': {
    isGeneral: true,
    concern: 'guard',
    message: 'A hook for every tool does not see the hosted web search of some models, such as gpt-5.5.',
    fix: 'If it must cover the web, set `web_search = "disabled"` in `config.toml`.',
  },
  'hook-web-guard': {
    outcome: 'partial',
    concern: 'guard',
    message:
      'The hosted web search of some models, such as gpt-5.5, also opens pages and calls no hook. The others name a page from a search result by an id, not by its URL.',
    fix: 'Set `web_search = "disabled"` in `config.toml`.',
  },
  'hook-read-guard': {
    outcome: 'partial',
    concern: 'guard',
    message:
      'Codex reads through the shell. The hook sees the files and searches that `cat`, `rg` and their like name, not those that a script opens.',
    fix: 'Keep real secrets outside the folders that Codex can read.',
  },
  'hook-steers-reading': {
    outcome: 'partial',
    message:
      'It sends Claude from shell commands to the Read, Grep or Glob tool, which Codex lacks. A refusal that names such a tool does not stop a command that only reads or searches. Read hooks and rules still judge it.',
    fix: 'To keep a file from both tools, deny it with a `Read(path)` rule.',
  },
  'hook-agent-task': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      "Codex's default model encrypts a subagent's task, so the hook gets a placeholder as `prompt`. Text that it adds reaches the subagent at its start.",
    fix: 'Go by `subagent_type` or `description`, which stay readable.',
  },
  'hook-plan-exit': {
    outcome: 'partial',
    message:
      'Codex has no ExitPlanMode tool. The hook runs once a plan is on the screen, and a refusal makes the model revise it. An `allow` approves nothing. PostToolUse runs when you choose to implement the plan in the same conversation.',
    fix: 'Check that the difference suits the hook.',
  },
  'hook-task-text': {
    outcome: 'partial',
    message: "A step of Codex's to-do list has one text, so `task_description` repeats `task_subject`.",
    fix: 'Check that the difference suits the hook.',
  },
  'hook-todo-list-off': {
    outcome: 'partial',
    message: "`config.toml` switches Codex's to-do list off, so this hook has no to-dos or tasks to run for.",
    fix: 'Remove `enabled = false` under `[tools.update_plan]`, and run `cc2codex apply`.',
  },
  'hook-tool-guard': {
    fixEditsSource: true,
    outcome: 'partial',
    concern: 'guard',
    message: 'Codex lacks a tool that this guard matches, and does the same work in a way that the guard does not see.',
    fix: 'Match `Bash` as well, and check `tool_input.command`.',
  },
  'hook-tool-missing': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'It matches a tool that Codex lacks, or has only with some models and settings.',
    fix: 'If it must run for that work, match `Bash`, `Edit` or `Write` as well.',
  },
  'hook-shell-failures-only': {
    outcome: 'partial',
    message: 'It runs for failed shell commands. Codex calls no hook for a failed patch or MCP call.',
    fix: 'Check that the difference suits the hook.',
  },
  'hook-agent-result': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'Codex finishes an `Agent` call as soon as the subagent has started, so the hook does not see its answer.',
    fix: 'Use a SubagentStop hook, which gets `last_assistant_message`.',
  },
  'hook-cannot-end-turn': {
    outcome: 'partial',
    message:
      'A hook cannot end a Codex turn from a tool event. The model is told to stop, and later tool calls are denied.',
    fix: 'Check that one more reply from the model is acceptable.',
  },
  'hook-no-rewake': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      '`asyncRewake` cannot wake an idle Codex. What the hook reports reaches the model with the next tool call, Stop or prompt.',
    fix: 'Remove `asyncRewake` if the turn must wait for the hook.',
  },
  'hook-calls-anthropic': {
    outcome: 'partial',
    message:
      'It calls a Claude model itself. Codex has no Anthropic credentials to hand it, so without your own that part of the hook does nothing, or fails.',
    fix: 'Export `ANTHROPIC_API_KEY` before you start Codex. For a hook that runs `claude`, keep Claude Code installed and signed in.',
  },
  'hook-two-files': {
    concern: 'person',
    message:
      'This `config.toml` has hooks of your own, and ours go into the `hooks.json` beside it. Both run, but Codex warns at each start that it loads hooks from both.',
    fix: 'To end the warning, move your hooks into that `hooks.json`, and trust them again in Codex.',
  },
  'hook-prints-async': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'Once it prints `{"async":true}` it goes on in the background, with no timeout, and its later output is dropped.',
    fix: 'If that output is for the model, set `"async": true` on the handler instead.',
  },
  'hook-compact-output': {
    fixEditsSource: true,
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
