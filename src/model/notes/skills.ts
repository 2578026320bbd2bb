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
    outcome: 'partial',
    message:
      'Claude offers it once a matching file is touched. Codex offers it from the start, with the condition in its description.',
    fix: 'If the model picks it too often, set `disable-model-invocation: true`.',
  },
  'skill-fork': {
    outcome: 'partial',
    message: 'Codex has no `context: fork`. The skill asks the model to hand the work to a subagent.',
    fix: 'If the work must stay out of the conversation, type it in a new one.',
  },
  'skill-model': {
    outcome: 'partial',
    message: "A Codex skill cannot choose a model or an effort; it runs with the conversation's.",
    fix: 'Use `/model` first where it matters.',
  },
  'skill-allowed-tools': {
    message: '`allowed-tools` approves nothing for the model in Codex, whose sandbox and approvals decide as usual.',
  },
  'skill-disallowed-tools': {
    outcome: 'partial',
    concern: 'guard',
    message: 'Codex cannot take tools away for one skill. The skill asks the model not to use them.',
    fix: 'For a firm limit, use a deny rule, or a subagent with `disallowedTools`.',
  },
  'skill-powershell': {
    outcome: 'partial',
    message: 'The runtime runs inline shell only in bash, so the model is asked to run these PowerShell commands.',
    fix: 'Write them for bash and remove `shell: powershell`.',
  },
  'skill-claude-tools': {
    outcome: 'partial',
    message: 'The text names tools that only Claude Code has. The model is told the nearest thing to do instead.',
    fix: 'Try it once. If it goes astray, describe the step without naming the tool.',
  },
  'skill-misspelt-key': {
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
    outcome: 'partial',
    message:
      "The model sees only the start of this description: Codex's skill list holds about 22 KB, and 1,024 characters a skill.",
    fix: 'Put the trigger first, set `disable-model-invocation: true` on what you only type, or set `max_context_tokens = 10000` under `[skills]` in `config.toml`.',
  },
  'skill-not-listed': {
    outcome: 'partial',
    message: "Codex's skill list is full before this name, so the model is not offered it. Typing it works.",
    fix: 'Set `disable-model-invocation: true` on what you only type, or leave skills out with `--exclude`.',
  },
} satisfies NoteCatalog;
