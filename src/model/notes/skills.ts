// The notes about skills, commands and agents.
import type { NoteCatalog } from './definition.ts';

export const SKILL_NOTES = {
  'skill-off': {
    outcome: 'skipped',
    message: 'Neither a person nor the model can start it in Claude, by `skillOverrides` or its frontmatter.',
  },
  'skill-switch-of-other-scope': {
    outcome: 'partial',
    message:
      'Where another scope has these skills or agents, Codex still offers them: it cannot hide one for one project or person. After a personal `apply` in the project, the model is told not to pick them.',
    fix: 'To hide a skill in all projects, give its `name` and `enabled = false` under `[[skills.config]]` in `~/.codex/config.toml`.',
  },
  'skill-provided-by-other-scope': {
    outcome: 'skipped',
    message: 'The same plugin is converted in another scope, which provides this here too.',
  },
  'skill-already-in-codex': {
    message: 'Codex already has this skill, as a link or as the same text, so nothing is written.',
  },
  'skill-read-unconverted': {
    outcome: 'partial',
    message:
      "Codex's copy is the unconverted file, so its placeholders and its manual-only setting mean nothing there.",
    fix: "Keep the skill only under `.claude/`: move it there, remove Codex's copy or link, and run `cc2codex apply`.",
  },
  'skill-name-taken': {
    outcome: 'manual',
    message: 'A different Codex skill has this name, and Codex loads neither of two skills with one name.',
    fix: 'Remove the folder shown, or change the `name` in its `SKILL.md`, then run `cc2codex apply`.',
  },
  'skill-folders-linked': {
    outcome: 'manual',
    message: "Both of Codex's skill folders are links or hold Claude's skills, so there is nowhere to write this.",
    fix: 'Remove the link shown, then run `cc2codex apply`.',
  },
  'skill-renamed': {
    message: 'It has another name in Codex. The runtime also accepts the old one, where no other skill has it.',
  },
  'skill-name-yielded': {
    outcome: 'partial',
    message:
      "Another scope has a skill of this name, and Codex would load neither. There the plain name is the other skill's; elsewhere the runtime still accepts it for this one.",
    fix: 'Type the new name, or rename one of the two and run `cc2codex apply`.',
  },
  'skill-twin-in-project': {
    outcome: 'partial',
    concern: 'person',
    message: 'The project has a skill of this name too, so Codex loads neither when the name is typed there.',
    fix: 'Remove the Codex folder shown, keep the skill under `.claude/` only, and run `cc2codex apply`.',
  },
  'skill-nested-file-renamed': {
    message: 'Codex would offer a `SKILL.md` inside a skill as another skill, so it is stored as `SKILL.md.txt`.',
  },
  'skill-hidden-by-openai-yaml': {
    message: "The skill's own `agents/openai.yaml` keeps it from the model in Codex. That choice is kept.",
  },
  'skill-can-be-typed': {
    message: 'Codex has no `user-invocable: false`, so a person can type this skill too.',
  },
  'skill-always-offered': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'Claude offers it once a matching file is touched. Codex offers it from the start, with the condition in its description.',
    fix: 'If the model picks it too often, set `disable-model-invocation: true`.',
  },
  'skill-fork': {
    outcome: 'partial',
    fixEditsSource: true,
    message:
      'No role could be made for this `context: fork`: its `agent` is not in the same scope, or Codex reads the skill unconverted. So nothing keeps the work out of the conversation but a request to the model.',
    fix: 'Keep the skill and its agent together under `.claude/`, and run `cc2codex apply`.',
  },
  'skill-linked': {
    isGeneral: true,
    message:
      'Skills and their files are links to the originals. A Windows clone needs Developer Mode and `git clone -c core.symlinks=true`, or git writes each link as a text file and Codex misses what it leads to. `cc2codex apply --no-link-skills` copies them again.',
  },
  'skill-rejected-by-codex': {
    message:
      'Codex sees the original too, and rejects it with a warning at each start. It uses a converted copy instead.',
  },
  'skill-folder-read-only': {
    outcome: 'partial',
    message: "It saves files in its own folder or its plugin's, which Codex's sandbox holds read-only.",
    fix: 'Approve that step when Codex asks. A skill in the `.claude/skills` of a project needs no approval.',
  },
  'skill-writes-git': {
    outcome: 'partial',
    message:
      "Claude runs these git commands without asking. Codex's sandbox holds `.git` read-only, so it asks first, and `codex exec` fails.",
    fix: 'Approve them when Codex asks, or let your allow rules and `allowed-tools` answer with `cc2codex apply --grant`.',
  },
  'skill-subagent-model': {
    outcome: 'partial',
    message: "Its text chooses Claude models for its subagents. In Codex they run on their parent's model.",
    fix: 'Name a Codex model for `haiku`, `sonnet` or `opus` with `--model`.',
  },
  'skill-file-case': {
    outcome: 'manual',
    fixEditsSource: true,
    message:
      'Its file is not named `SKILL.md` in those capitals. Claude loads it where file names ignore case, as on macOS and Windows, but not on Linux.',
    fix: 'Rename it with `git mv`, and run `cc2codex apply`.',
  },
  'skill-model': {
    outcome: 'partial',
    message: "A Codex skill cannot choose a model or an effort; it runs with the conversation's.",
    fix: 'Use `/model` first where it matters. With `context: fork`, the skill runs in a subagent, which can have both.',
  },
  'skill-allowed-tools': {
    isGeneral: true,
    message:
      "`allowed-tools` answers Codex's approval questions only for a person who has run `cc2codex apply --grant`.",
  },
  'skill-disallowed-tools': {
    outcome: 'partial',
    concern: 'guard',
    message: 'Codex cannot take tools away for one skill. The skill asks the model not to use them.',
    fix: 'For a firm limit, use a deny rule, or a subagent with `disallowedTools`.',
  },
  'skill-powershell': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'The runtime runs inline shell only in bash, so the model is asked to run these PowerShell commands.',
    fix: 'Write them for bash and remove `shell: powershell`.',
  },
  'skill-claude-tools': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'The text names tools of Claude Code that Codex has no counterpart for. The model is told the nearest thing.',
    fix: 'Try it once. If it goes astray, describe the step without naming the tool.',
  },
  'skill-misspelt-key': {
    isSourceFault: true,
    message: 'Claude ignores this spelling of a frontmatter key, so it has no effect in Codex either.',
  },
  'skill-unknown-key': {
    message: 'These frontmatter keys have no known effect in Claude and are left out.',
  },
  'skill-descriptions-off': {
    outcome: 'partial',
    message: 'Your `config.toml` hides skill descriptions, so the model picks this skill by its name alone.',
    fix: 'Remove `omit_skill_descriptions` from `[features]` and run `cc2codex apply`.',
  },
  'skill-description-cut': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      "The model sees only the start of this description: Codex's skill list holds at most 40 KB, and 1,024 characters a skill.",
    fix: 'Put the trigger first, set `disable-model-invocation: true` on what you only type, and remove any lower `max_context_tokens` of yours from `config.toml`.',
  },
  'skill-not-listed': {
    fixEditsSource: true,
    outcome: 'partial',
    message: "Codex's skill list is full before this name, so the model is not offered it. Typing it works.",
    fix: 'Set `disable-model-invocation: true` on what you only type, or leave skills out with `--exclude`.',
  },

  // Agents
  'agent-provided-by-other-scope': {
    outcome: 'skipped',
    message: 'The same plugin is converted in another scope, which provides this agent here too.',
  },
  'agent-already-in-codex': {
    message: 'Codex already has an agent with this name and prompt, so nothing is written.',
  },
  'agent-name-taken': {
    outcome: 'manual',
    message: 'A different Codex agent has this name.',
    fix: 'Remove the file shown, or change the `name` in it, then run `cc2codex apply`.',
  },
  'agent-renamed': {
    message:
      "It has another name in Codex, so that it replaces no other role. Hooks and rules still see Claude's name.",
  },
  'agent-hidden-by-built-in': {
    outcome: 'partial',
    message:
      "The project names Claude's built-in agent of this name, and so has a role for it. In this project that role is used instead of your agent.",
    fix: 'Give your agent another name, or move it into the project.',
  },
  'agent-model': {
    outcome: 'partial',
    message: "A Claude model means nothing to Codex, so the agent runs on its parent's model.",
    fix: 'Name a Codex model for `haiku`, `sonnet` or `opus` with `--model`.',
  },
  'agent-web-search': {
    outcome: 'partial',
    concern: 'guard',
    message:
      "Its tool limits leave out web search, but its model's hosted search fires no hook and so stays available.",
    fix: 'Use a later model than `gpt-5.5`, or set `web_search = "disabled"` in `config.toml`.',
  },
  'agent-search-on-legacy-model': {
    isGeneral: true,
    message:
      'An agent whose tools leave out web search is refused it on every model but the legacy `gpt-5.5`, whose search fires no hook.',
  },
  'agent-cannot-spawn': {
    outcome: 'partial',
    message: "It starts agents of its own, which your `agents.max_depth` forbids on Codex's older models.",
    fix: 'Remove `max_depth` from `[agents]` in `config.toml` and run `cc2codex apply`.',
  },
  'agent-memory-in-home': {
    outcome: 'partial',
    fixEditsSource: true,
    message: "It is given its memory, but that lies outside Codex's sandbox, so adding to it needs your approval.",
    fix: 'Set `memory: local` or `memory: project`, which lie in the project.',
  },
  'agent-permission-mode': {
    outcome: 'partial',
    message: "A Codex agent has its parent's sandbox and approvals, so `permissionMode` has no effect.",
    fix: 'Choose the sandbox and approvals when you start Codex.',
  },
  'agent-plan-mode': {
    fixEditsSource: true,
    outcome: 'partial',
    concern: 'guard',
    message: 'A Codex agent cannot be held in plan mode, so it can change files unless its tools forbid that.',
    fix: 'Give it `tools: Read, Grep, Glob`, which the runtime enforces.',
  },
  'agent-servers': {
    outcome: 'partial',
    message: 'Codex starts no MCP server for one agent alone.',
    fix: 'Declare the server in `.mcp.json` and run `cc2codex apply`.',
  },
  'agent-skill-missing': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'These preloaded skills are not in this scope. The agent is asked to read them if Codex offers them.',
    fix: 'Put the skills beside the agent and run `cc2codex apply`.',
  },
  'agent-field-not-converted': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'A Codex agent has no counterpart for these fields.',
    fix: 'Where one matters, say it in the prompt.',
  },
  'agent-claude-tools': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'The prompt names tools of Claude Code that Codex has no counterpart for. The agent is told the nearest thing.',
    fix: 'Try it once. If it goes astray, describe the step without naming the tool.',
  },
  'agent-unknown-key': {
    message: 'These frontmatter keys have no known effect in Claude and are left out.',
  },
} satisfies NoteCatalog;
