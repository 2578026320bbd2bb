// The notes about skills, commands and agents.
import { manual, partial, remark, skipped } from './definition.ts';

export const SKILL_NOTES = {
  'skill-off': skipped(
    'Neither a person nor the model can start it in Claude, by `skillOverrides` or its frontmatter.',
  ),
  'skill-switch-of-other-scope': partial(
    'Where another scope has these skills or agents, Codex still offers them: it cannot hide one for one project or person. After a personal `apply` in the project, the model is told not to pick them.',
    'To hide a skill in all projects, give its `name` and `enabled = false` under `[[skills.config]]` in `~/.codex/config.toml`.',
  ),
  'skill-provided-by-other-scope': skipped(
    'The same plugin is converted in another scope, which provides this here too.',
  ),
  'skill-already-in-codex': remark(
    'Codex already has this skill, as a link or as the same text, so nothing is written.',
  ),
  'skill-read-unconverted': partial(
    "Codex's copy is the unconverted file, so its placeholders and its manual-only setting mean nothing there.",
    "Give Codex's copy a text of its own that needs neither. Or have the skill under `.claude/` alone, and run `cc2codex apply`.",
  ),
  'skill-own-version': remark(
    "Codex has your own skill of this name, which counts as the conversion. It was not compared with Claude's, and gets none of its later changes. Claude's hooks and `Skill` rules hold for it.",
    { isUncompared: true },
  ),
  'skill-own-version-limits': partial(
    "Your own Codex skill takes its place, and is not held to these limits of Claude's frontmatter.",
    'For `disable-model-invocation`, set `policy.allow_implicit_invocation: false` in its `agents/openai.yaml`. For `disallowed-tools`, use a deny rule.',
    { concern: 'guard' },
  ),
  'skill-folders-linked': manual(
    "Both of Codex's skill folders are links or hold Claude's skills, so there is nowhere to write this.",
    'Remove the link shown, then run `cc2codex apply`.',
  ),
  'skill-renamed': remark(
    'It has another name in Codex. The runtime also accepts the old one, where no other skill has it.',
  ),
  'skill-shadowed': remark(
    'Codex has a command of its own by this name, which `/name` starts. Type `$name` for yours.',
  ),
  'skill-name-yielded': partial(
    "Another scope has a skill of this name, and Codex would load neither. There the plain name is the other skill's; elsewhere the runtime still accepts it for this one.",
    'Type the new name, or rename one of the two and run `cc2codex apply`.',
  ),
  'skill-twin-in-project': partial(
    'The project has a skill of this name too, so Codex loads neither when the name is typed there.',
    'In that project, pick the one that you mean from the list that `$` opens. Or give one of the two another `name`.',
    { concern: 'person' },
  ),
  'skill-nested-file-renamed': remark(
    'Codex would offer a `SKILL.md` inside a skill as another skill, so it is stored as `SKILL.md.txt`.',
  ),
  'skill-hidden-by-openai-yaml': remark(
    "The skill's own `agents/openai.yaml` keeps it from the model in Codex. That choice is kept.",
  ),
  'skill-can-be-typed': remark('Codex has no `user-invocable: false`, so a person can type this skill too.'),
  'skill-always-offered': partial(
    'Claude offers it once a matching file is touched. Codex offers it from the start, with the condition in its description.',
    'If the model picks it too often, set `disable-model-invocation: true`.',
    { fixEditsSource: true },
  ),
  'skill-fork': partial(
    'No role could be made for this `context: fork`: its `agent` is not in the same scope, or Codex reads the skill unconverted. So nothing keeps the work out of the conversation but a request to the model.',
    'Keep the skill and its agent together under `.claude/`, and run `cc2codex apply`.',
    { fixEditsSource: true },
  ),
  'skill-linked': remark(
    'Skills and their files are links to the originals. A Windows clone needs Developer Mode and `git clone -c core.symlinks=true`, or git writes each link as a text file and Codex misses what it leads to. `cc2codex apply --no-link-skills` copies them again.',
    { isGeneral: true },
  ),
  'skill-rejected-by-codex': remark(
    'Codex sees the original too, and rejects it with a warning at each start. It uses a converted copy instead.',
  ),
  'skill-leaves-sandbox': partial(
    'Its `allowed-tools` lets Claude commit, use the network or write outside the project unasked. Without `--grant`, Codex asks before such a command leaves its sandbox, and `codex exec` rejects it.',
    'Approve when Codex asks. Each person can let `allowed-tools` answer, with `cc2codex apply --grant`.',
  ),
  'skill-file-case': manual(
    'Its file is not named `SKILL.md` in those capitals. Claude loads it where file names ignore case, as on macOS and Windows, but not on Linux.',
    'Rename it with `git mv`, and run `cc2codex apply`.',
    { fixEditsSource: true },
  ),
  'skill-model': partial(
    "A Codex skill cannot choose a model or an effort; it runs with the conversation's.",
    'Use `/model` first where it matters. With `context: fork`, the skill runs in a subagent, which can have both.',
  ),
  'skill-allowed-tools': remark(
    "`allowed-tools` answers Codex's approval questions only for a person who has run `cc2codex apply --grant`.",
    { isGeneral: true },
  ),
  'skill-disallowed-tools': partial(
    'Codex cannot take tools away for one skill. The skill asks the model not to use them.',
    'For a firm limit, use a deny rule, or a subagent with `disallowedTools`.',
    { concern: 'guard' },
  ),
  'skill-powershell': partial(
    'The runtime runs inline shell only in bash, so the model is asked to run these PowerShell commands.',
    'Write them for bash and remove `shell: powershell`.',
    { fixEditsSource: true },
  ),
  'skill-claude-tools': partial(
    'Its `allowed-tools` has tools of Claude Code that Codex has no counterpart for. The model is told the nearest thing.',
    'Try it once. If it goes astray, describe the step without naming the tool.',
    { fixEditsSource: true },
  ),
  'skill-misspelt-key': remark(
    'Claude ignores this spelling of a frontmatter key, so it has no effect in Codex either.',
    { isSourceFault: true },
  ),
  'skill-unknown-key': remark('These frontmatter keys have no known effect in Claude and are left out.'),
  'skill-descriptions-off': partial(
    'Your `config.toml` hides skill descriptions, so the model picks this skill by its name alone.',
    'Remove `omit_skill_descriptions` from `[features]` and run `cc2codex apply`.',
  ),
  'skill-description-cut': partial(
    "The model sees only the start of this description: Codex's skill list holds at most 40 KB, and 1,024 characters a skill.",
    'Put the trigger first, set `disable-model-invocation: true` on what you only type, and remove any lower `max_context_tokens` of yours from `config.toml`.',
    { fixEditsSource: true },
  ),
  'skill-not-listed': partial(
    "Codex's skill list is full before this name, so the model is not offered it. Typing it works.",
    'Set `disable-model-invocation: true` on what you only type, or leave skills out with `--exclude`.',
    { fixEditsSource: true },
  ),

  // Agents
  'agent-provided-by-other-scope': skipped(
    'The same plugin is converted in another scope, which provides this agent here too.',
  ),
  'agent-already-in-codex': remark('Codex already has an agent with this name and prompt, so nothing is written.'),
  'agent-own-version': remark(
    "Codex has your own agent of this name, which counts as the conversion. It was not compared with Claude's, and gets none of its later changes. Claude's tool limits and hooks hold for it.",
    { isUncompared: true },
  ),
  'agent-renamed': remark(
    "It has another name in Codex, so that it replaces no other role. Hooks and rules still see Claude's name.",
  ),
  'agent-model': partial(
    "A Claude model means nothing to Codex, so the agent runs on its parent's model wherever `--model` has named no other.",
    'Name a Codex model for `haiku`, `sonnet` or `opus` with `--model`.',
  ),
  'agent-web-search': partial(
    "Its tool limits leave out web search, but its model's hosted search fires no hook and so stays available.",
    'Use a later model than `gpt-5.5`, or set `web_search = "disabled"` in `config.toml`.',
    { concern: 'guard' },
  ),
  'agent-search-on-legacy-model': remark(
    'An agent whose tools leave out web search is refused it on every model but the legacy `gpt-5.5`, whose search fires no hook.',
    { isGeneral: true },
  ),
  'agent-cannot-spawn': partial(
    "It may start agents of its own, which your `agents.max_depth` forbids on Codex's older models.",
    'Remove `max_depth` from `[agents]` in `config.toml` and run `cc2codex apply`.',
  ),
  'agent-worktree': partial(
    'Codex makes no worktree, so the agent is told to make its own, which needs your approval. Its edits of the shared checkout are refused, but a command may still run there.',
    'Approve `git worktree add` when it asks.',
  ),
  'agent-memory-in-home': partial(
    "It is given its memory, but that lies outside Codex's sandbox, so adding to it needs your approval.",
    'Set `memory: local` or `memory: project`, which lie in the project.',
    { fixEditsSource: true },
  ),
  'agent-permission-mode': partial(
    "A Codex agent has its parent's sandbox and approvals, so `permissionMode` has no effect.",
    'Choose the sandbox and approvals when you start Codex.',
  ),
  'agent-plan-mode': partial(
    'A Codex agent cannot be held in plan mode, so it can change files unless its tools forbid that.',
    'Give it `tools: Read, Grep, Glob`, which the runtime enforces.',
    { concern: 'guard', fixEditsSource: true },
  ),
  'agent-servers': partial(
    'Codex starts no MCP server for one agent alone.',
    'Declare the server in `.mcp.json` and run `cc2codex apply`.',
  ),
  'agent-skill-missing': partial(
    'These preloaded skills are not in this scope. The agent is asked to read them if Codex offers them.',
    'Put the skills beside the agent and run `cc2codex apply`.',
    { fixEditsSource: true },
  ),
  'agent-field-not-converted': partial(
    'A Codex agent has no counterpart for these fields.',
    'Where one matters, say it in the prompt.',
    { fixEditsSource: true },
  ),
  'agent-claude-tools': partial(
    'Its `tools` has tools of Claude Code that Codex has no counterpart for. Where its prompt names one, the agent is told the nearest thing.',
    'Try it once. If it goes astray, describe the step without naming the tool.',
    { fixEditsSource: true },
  ),
  'agent-unknown-key': remark('These frontmatter keys have no known effect in Claude and are left out.'),
};
