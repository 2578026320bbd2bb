import type { NoteCatalog } from './definition.ts';

export const PERMISSION_NOTES = {
  'permission-allow-command': {
    outcome: 'skipped',
    message:
      'Not granted. Codex runs commands in its sandbox without asking, and its own `allow` would run them outside it.',
    fix: 'If a command needs the network or files outside the project, approve it when Codex asks, or add an `allow` rule to `~/.codex/rules/default.rules`.',
  },
  'permission-allow-mcp': {
    outcome: 'skipped',
    message: 'Not granted. Codex asks before it calls an MCP tool that is not marked read-only.',
    fix: 'To skip the question, start Codex with the approval mode of the tool or server set to `approve`.',
  },
  'permission-allow': {
    outcome: 'skipped',
    message: "Not granted. Codex's own sandbox and approval settings decide.",
  },
  'permission-inert': {
    outcome: 'skipped',
    message: 'Claude accepts this rule but never applies it, so it stops nothing in either tool.',
    fix: 'Write it as `Read(path)` or `Edit(path)`, with a path that starts with `./`, `/`, `~/` or `//`.',
  },
  'permission-no-such-tool': {
    outcome: 'skipped',
    message: 'Codex has no such tool, so there is nothing to stop.',
  },
  'guard-typed-input': {
    concern: 'guard',
    message:
      'Hooks and rules check each command line, but Codex calls no hook for text that the model types into a running process, such as a shell.',
    fix: "Deny bare shells and interpreters, as with `Bash(bash)`, and keep Codex's sandbox on.",
  },
  'permission-unnamed-files': {
    concern: 'guard',
    message:
      'Patches and the file arguments of shell commands are checked. A program that finds the file by itself is not, such as a script or a search of a parent folder, nor is text typed into a running process.',
    fix: 'For files that no command may touch, add a `deny` entry to a Codex permission profile.',
  },
  'permission-bash-still-reads': {
    outcome: 'partial',
    message: 'Commands that only read or search files still run, since Codex has no other tool for that.',
    fix: 'To remove the shell altogether, set `features.shell_tool = false` in `config.toml`.',
  },
  'permission-ask-unloaded-rules': {
    concern: 'guard',
    message:
      'Codex asks through its rules file, once the model has put the command in plain form. It runs unasked under `--ignore-rules`, or when another rules file has an error and Codex drops them all.',
    fix: 'Do not use `--ignore-rules`, and run `cc2codex verify` after editing a rules file.',
  },
  'permission-ask-refused': {
    outcome: 'partial',
    message: 'Codex cannot be made to ask for this, so the call is refused.',
    fix: 'Do that step yourself. For an MCP tool, name the tool or its whole server, in the scope that defines the server.',
  },
  'permission-ask-local': {
    outcome: 'partial',
    message: 'Codex has no rules file for one person in one project, so the call is refused where Claude would ask.',
    fix: 'Move the rule to `.claude/settings.json` or `~/.claude/settings.json`.',
  },
  'permission-skill-file': {
    outcome: 'partial',
    concern: 'guard',
    message:
      "Codex has no Skill tool. The rule applies when the model reads a converted skill's `SKILL.md`, whatever the arguments.",
    fix: 'Set `disable-model-invocation: true` in the skill, so that Codex does not offer it.',
  },
  'permission-unseen-input': {
    outcome: 'manual',
    concern: 'guard',
    message: 'Codex does not show this input of the tool to hooks, so the rule cannot be checked.',
    fix: "Write a rule for the command, file or agent itself, or rely on Codex's approval settings.",
  },
  'permission-web-search': {
    outcome: 'manual',
    concern: 'guard',
    message:
      "Codex's web search is hosted, fires no hook and has no deny list, so it can still reach what this rule covers.",
    fix: 'To switch it off, put `web_search = "disabled"` above the first table of `config.toml`.',
  },
  'permission-web-search-remains': {
    outcome: 'partial',
    concern: 'guard',
    message: "Codex's hosted web search fires no hook, so it stays available.",
    fix: 'Deny `WebSearch` by name, which switches it off.',
  },
} satisfies NoteCatalog;
