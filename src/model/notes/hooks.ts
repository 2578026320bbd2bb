// The notes about hooks.
import { advice, manual, partial, remark, skipped } from './definition.ts';

const AS_COMMAND = 'Put the check in a script and call it from a `command` hook, which works in both tools.';

export const HOOK_NOTES = {
  'hook-disabled': skipped('`disableAllHooks` switches it off, in Codex as in Claude.'),
  'hook-never-runs': skipped('Claude never runs this hook either.', { isSourceFault: true }),
  'hook-no-event': manual(
    'Codex has no event on which this hook could run.',
    'Move it to an event that Codex has, such as Stop or PostToolUse, or run its command yourself.',
    { fixEditsSource: true },
  ),
  'hook-nearest-event': partial(
    'It runs on the nearest Codex event, whose moments or input differ.',
    'Check that the difference suits the hook.',
  ),
  'hook-event-differs': remark('Codex handles this event a little differently.'),
  'hook-matcher-unused': manual(
    'Its matcher selects only cases that Codex never reports.',
    'Widen the matcher in the Claude setup if the hook should run in Codex.',
    { fixEditsSource: true },
  ),
  'hook-needs-model': manual(
    "A model's verdict has no known effect on this event in Claude, so this `prompt` or `agent` hook is not run.",
    'Move it to `PreToolUse`, `PostToolUse`, `UserPromptSubmit` or `Stop`, or make it a `command` hook.',
    { fixEditsSource: true },
  ),
  'hook-script-unchecked': advice(
    'What hook scripts do was not checked. One that calls a Claude model gets no credentials from Codex. One that prints `{"async":true}` goes on with no timeout, and its later output is dropped. Any other answer that Codex cannot follow gets a notice in the conversation.',
    'For the first, export `ANTHROPIC_API_KEY`, or keep Claude Code signed in if the hook runs `claude`. For the second, set `"async": true` on the handler.',
    { isGeneral: true },
  ),
  'hook-asks-a-model': remark(
    "Each run starts a read-only Codex and costs calls to the conversation's own model, whichever `model` the hook names.",
  ),
  'hook-powershell': remark(
    'It needs `pwsh` or `powershell` on `PATH`. Without one, a guard refuses the calls that it matches.',
  ),
  'hook-mcp-unfit': manual('Only Codex can call an MCP tool as a hook, and it cannot do so for this one.', AS_COMMAND, {
    fixEditsSource: true,
  }),
  'hook-mcp-other-scope': partial(
    "Its server is not in the hook's own scope. If that is a personal server, Codex may not find it by this name.",
    'Define the hook and the server in one scope, and run `cc2codex apply`.',
    { concern: 'guard', fixEditsSource: true },
  ),
  'hook-mcp-answer': partial(
    'Codex calls the tool and reads its answer itself, ignoring one that has a field it does not know.',
    'Have the tool answer with `decision` and `reason`, a `deny` with its reason, or `additionalContext`.',
    { fixEditsSource: true },
  ),
  'hook-mcp-guard': partial(
    'Codex lets the call run if this MCP tool answers `ask`, or denies with no reason or an extra field.',
    'Add `"onFailure": "block"` to the hook, and have the tool answer `{}` to let a call through.',
    { concern: 'guard', fixEditsSource: true },
  ),
  'hook-guard-lost': advice(
    'This guard does not run in Codex, so it stops nothing there.',
    "Follow the hook's other note, or cover the same ground with a deny rule.",
    { concern: 'guard' },
  ),
  'hook-mcp-spelling': advice(
    "Codex turns each `-` in an MCP tool's name into `_`. Before the call, `tool_name` has it back only if a matcher, rule or hook script spells the name.",
    'Write such a name in full in the script, as in `mcp__db__drop-table`, or accept both spellings.',
    { concern: 'guard', isGeneral: true, fixEditsSource: true },
  ),
  'hook-sees-no-search': advice(
    'A hook for every tool does not see the hosted web search of some models, such as gpt-5.5.',
    'If it must cover the web, set `web_search = "disabled"` in `config.toml`.',
    { concern: 'guard', isGeneral: true },
  ),
  'hook-web-guard': partial(
    'The hosted web search of some models, such as gpt-5.5, also opens pages and calls no hook. The others name a page from a search result by an id, not by its URL.',
    'Set `web_search = "disabled"` in `config.toml`.',
    { concern: 'guard' },
  ),
  'hook-read-guard': partial(
    'Codex reads through the shell. The hook sees the files and searches that `cat`, `rg` and their like name, not those that a script opens.',
    'Keep real secrets outside the folders that Codex can read.',
    { concern: 'guard' },
  ),
  'hook-agent-task': partial(
    "Codex's default model encrypts a subagent's task, so the hook gets a placeholder as `prompt`. Text that it adds reaches the subagent at its start.",
    'If it reads `prompt`, go by `subagent_type` or `description`, which stay readable.',
    { fixEditsSource: true },
  ),
  'hook-sees-no-task': remark(
    "Codex's default model encrypts a subagent's task, so for an `Agent` call a hook gets a placeholder as `prompt`.",
    { isGeneral: true },
  ),
  'hook-plan-exit': partial(
    'Codex has no ExitPlanMode tool. The hook runs once a plan is on the screen, and a refusal makes the model revise it. An `allow` approves nothing. PostToolUse runs when you choose to implement the plan in the same conversation.',
    'Check that the difference suits the hook.',
  ),
  'hook-todo-list-off': partial(
    "`config.toml` switches Codex's to-do list off, so this hook has no to-dos or tasks to run for.",
    'Remove `enabled = false` under `[tools.update_plan]`, and run `cc2codex apply`.',
  ),
  'hook-tool-guard': partial(
    'Codex lacks a tool that this guard matches, and does the same work in a way that the guard does not see.',
    'Match `Bash` as well, and check `tool_input.command`.',
    { concern: 'guard', fixEditsSource: true },
  ),
  'hook-tool-missing': partial(
    'It matches a tool that Codex lacks, or has only with some models and settings.',
    'If it must run for that work, match `Bash`, `Edit` or `Write` as well.',
    { fixEditsSource: true },
  ),
  'hook-shell-failures-only': partial(
    'It runs for failed shell commands. Codex calls no hook for a failed patch or MCP call.',
    'Check that the difference suits the hook.',
  ),
  'hook-agent-result': partial(
    'Codex finishes an `Agent` call as soon as the subagent has started, so the hook does not see its answer.',
    'Use a SubagentStop hook, which gets `last_assistant_message`.',
    { fixEditsSource: true },
  ),
  'hook-cannot-end-turn': partial(
    'A hook cannot end a Codex turn from a tool event. The model is told to stop, and later tool calls are denied.',
    'Check that one more reply from the model is acceptable.',
  ),
  'hook-no-rewake': partial(
    '`asyncRewake` cannot wake an idle Codex. What the hook reports reaches the model with the next tool call, Stop or prompt.',
    'Remove `asyncRewake` if the turn must wait for the hook.',
    { fixEditsSource: true },
  ),
  'hook-two-files': advice(
    'This `config.toml` has hooks of your own, and ours go into the `hooks.json` beside it. Both run, but Codex warns at each start that it loads hooks from both.',
    'To end the warning, move your hooks into that `hooks.json`, and trust them again in Codex.',
    { concern: 'person' },
  ),
};
