// The notes about permission rules, and about what an administrator enforces.
import { advice, manual, partial, remark, skipped } from './definition.ts';

const GRANT = 'Each person can let the rules answer, with `cc2codex apply --grant`.';
const DENYING_PROFILE =
  'For files that no command may touch, put a permission profile at the top of `~/.codex/config.toml`: `default_permissions = "guarded"` and `permissions.guarded = { extends = ":workspace", filesystem.":workspace_roots"."**/.env" = "deny" }`. It replaces your `sandbox_mode`, takes the network from approved commands, and breaks `git diff` on a denied file that git tracks.';

export const PERMISSION_NOTES = {
  'permission-allow-command': partial(
    'Allow rules do not answer for Codex, which asks before a command or an edit leaves its sandbox: for the network, for `.git` or for files outside the project.',
    GRANT,
    { isGeneral: true },
  ),
  'permission-allow-mcp': partial(
    'Codex asks before it calls an MCP tool that is not marked read-only, though an allow rule covers it.',
    GRANT,
    { isGeneral: true },
  ),
  'permission-allow': skipped('Codex puts no question that this rule would answer.'),
  'permission-allow-in-sandbox': skipped(
    'Codex runs commands and edits unasked inside its sandbox, so most allow rules have no question to answer. It still asks if one of those commands turns out to need the network, `.git` or files outside the project.',
    { isGeneral: true, fix: GRANT },
  ),
  'permission-covered': skipped('Claude never applies a rule of this form, and another rule does what it says.'),
  'permission-inert': skipped('Claude accepts this rule but never applies it, so it stops nothing in either tool.', {
    isSourceFault: true,
    fix: 'Write it as `Read(path)` or `Edit(path)`, with a path that starts with `./`, `/`, `~/` or `//`.',
  }),
  'permission-no-such-tool': skipped('Codex has no such tool, so there is nothing to stop.'),
  'guard-typed-input': advice(
    'Hooks and rules check each command line, but Codex calls no hook for text that the model types into a running process, such as a shell.',
    "Deny bare shells and interpreters, as with `Bash(bash)`, and keep Codex's sandbox on.",
    { concern: 'guard', isGeneral: true },
  ),
  'guard-powershell': advice(
    'Where Codex runs PowerShell, the cmdlets that read, search, write, copy, move and delete files are understood, with their aliases. Files that a script computes, takes from objects in a pipeline, splats or opens through a module are not.',
    `Keep Codex's sandbox on. ${DENYING_PROFILE}`,
    { concern: 'guard', isGeneral: true },
  ),
  'permission-agent-task': partial(
    "Codex's default model encrypts a subagent's task, so with that model the rule matches nothing.",
    'Name the agent instead, as in `Agent(Explore)`.',
    { concern: 'guard' },
  ),
  'permission-steers-reading': remark(
    'This rule sends Claude to its Read, Grep or Glob tool, which Codex lacks. A command that only reads or searches named files is judged as that tool, and any other use of the program by this rule.',
  ),
  'permission-unnamed-files': advice(
    'Patches and the file arguments of shell commands are checked. A program that finds the file by itself is not, such as a script or a search of a parent folder, nor is text typed into a running process.',
    DENYING_PROFILE,
    { concern: 'guard', isGeneral: true },
  ),
  'permission-bash-still-reads': partial(
    'Commands that only read or search files still run, since Codex has no other tool for that.',
    'To remove the shell altogether, set `features.shell_tool = false` in `config.toml`.',
  ),
  'permission-ask-relay': remark(
    'Where a rule or a hook says `ask`, Codex shows a question from the small MCP server `cc2codex`. The call is refused if nobody can answer: under `codex exec`, the bypass flag or automatic review.',
    { isGeneral: true },
  ),
  'permission-skill-file': partial(
    "Codex has no Skill tool. The rule applies when the model reads a converted skill's `SKILL.md`, whatever the arguments.",
    'Set `disable-model-invocation: true` in the skill, so that Codex does not offer it.',
    { concern: 'guard' },
  ),
  'permission-leaving-sandbox': partial(
    "Where Claude's sandbox is on, no grant or hook's `allow` lets a command leave Codex's. Codex still asks you, since git and the network need that.",
    'To have such commands refused without a question, set `approval_policy = "never"` in `config.toml`.',
  ),
  'permission-unseen-input': manual(
    'Codex does not show this input of the tool to hooks, so the rule cannot be checked.',
    "Write a rule for the command, file or agent itself, or rely on Codex's approval settings.",
    { concern: 'guard' },
  ),
  'permission-web-search': partial(
    'The hosted web search of some models, such as gpt-5.5, fires no hook, so it can still reach what this rule covers. With the others the rule holds, but a page that is opened from a search result shows no domain.',
    'To switch it off, put `web_search = "disabled"` above the first table of `config.toml`.',
    { concern: 'guard' },
  ),
  'permission-web-search-remains': partial(
    'The hosted web search of some models, such as gpt-5.5, fires no hook, so it stays available.',
    'Deny `WebSearch` by name, which switches it off.',
    { concern: 'guard' },
  ),

  // Managed settings
  'managed-switchable': advice(
    'Managed settings are converted into your own Codex files. Unlike in Claude Code, you can switch them off: by not trusting the hook entries, with `--exclude`, or with `undo`.',
    'To make them binding, give your administrator the `requirements.toml` in your personal `MIGRATION.md`.',
    { isGeneral: true },
  ),
  'managed-requirements': advice(
    'Only an administrator can make the managed settings binding in Codex.',
    'Have them install this as `/etc/codex/requirements.toml`, or in the place that Codex names for their system.',
  ),
  'managed-overrules': skipped('A managed setting switches it off, in Codex as in Claude.'),
  'managed-rules-only': partial(
    "The runtime drops all other rules, but Codex still heeds a project's own `.codex/rules`.",
    'If one of those refuses too much, exclude that rule in the project.',
  ),
  'managed-servers-only': partial(
    "Your other MCP servers are left out. Calls to a project's servers are refused only where `apply` has run.",
    'Run `cc2codex apply` in each project that has MCP servers.',
  ),
};
