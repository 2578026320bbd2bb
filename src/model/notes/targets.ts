// The notes about the place that the output goes to.
import { advice, partial, remark, skipped } from './definition.ts';

export const TARGET_NOTES = {
  // Packages and worktrees
  'package-converted': remark(
    'Each package with a Claude setup of its own has its own output and report, in its `.codex/`. They apply when Codex starts in that package.',
    { isGeneral: true },
  ),
  'package-inherits-config': partial(
    "Codex started in this package also gets some keys of the outer `.codex/config.toml`. Claude started there reads only the package's settings.",
    "Where that matters, give the setting a value in the package's `.claude/settings.json`.",
  ),
  'package-instruction-excludes': partial(
    "The outer project's instructions reach Codex in this package, whatever its `claudeMdExcludes` says.",
    'Move the text that the package should not get into a rule with `paths`.',
  ),
  'package-excluded': skipped(
    "This package is left out, so its hooks and rules stop nothing in Codex. The outer project's apply there.",
    {
      concern: 'guard',
      fix: 'To convert it, take its pattern out of `exclude` in the options file and run `cc2codex apply`.',
    },
  ),
  'agent-not-in-worktrees': remark(
    'Codex loads an agent only from the checkout that it starts in, so a linked worktree lacks your uncommitted agents. Run `cc2codex apply` in the worktree to get them there. Commands and skills need no such step.',
    { isGeneral: true },
  ),

  // Bundles
  'bundle-needs-config': partial(
    'A plugin cannot set these keys of Codex, and some of its parts do less without them.',
    'Ask those who install it to add this to their `config.toml`:',
  ),
  'bundle-agent-effort': partial(
    "A plugin's agent has no role in Codex that could fix its effort. The model is asked to pass it, and may not.",
    'For a true role, use `cc2codex plugin add` instead.',
  ),
  'bundle-agent-on-legacy-model': remark(
    "On the legacy `gpt-5.5`, a plugin's agent is known only once it has its task, so SubagentStart hooks and agent memory take it for a plain subagent. There it also starts no agents unless the user raises `agents.max_depth`.",
    { isGeneral: true },
  ),
  'bundle-link-left-out': partial(
    'These links lead out of the repository, to an ignored file or nowhere, so the bundle lacks them.',
    'If the plugin needs them, move their targets into its repository.',
    { concern: 'person' },
  ),
  'bundle-secret-left-out': advice(
    'These files hold credentials, so the bundle lacks them.',
    'Add them to `.gitignore`. If the plugin needs one, have it read a variable or a plugin option instead.',
    { concern: 'person' },
  ),
  'bundle-own-manifest': remark(
    'The plugin has a Codex manifest of its own, which stays as it is. The bundle takes its presentation from there, and has its own skills, hooks and servers.',
  ),

  // What Codex's own importer left there
  'import-doubled-hook': partial(
    'Codex has its own copy of this hook, as its `/import` leaves one, so the hook runs twice.',
    'If you keep that copy for Codex, leave this one out with `--exclude`. If not, delete its entry from the file named, and its script under `.codex/hooks/`.',
    { concern: 'person', isUrgent: true },
  ),
  'import-renamed-skill': advice(
    "Codex's `/import` left a reworded copy of this command as a `source-command-…` skill.",
    'Delete the folder named; the command is converted under its own name.',
    { concern: 'person', isUrgent: true },
  ),
  'import-reworded-instructions': advice(
    '`AGENTS.md` holds a copy of this text with "Claude" reworded to "Codex", as Codex\'s `/import` writes it, so the model gets both.',
    'If you keep that text for Codex, leave this one out with `--exclude`. If not, delete it from `AGENTS.md`, outside the cc2codex block, and run `cc2codex apply`.',
    { concern: 'person', isUrgent: true },
  ),
  'import-leaked-value': advice(
    "A personal value of this item stands in the project's `.codex/`, which git does not ignore. Codex's `/import` copies tokens there.",
    'Delete the key or hook named. If it is a token and was ever committed, replace the token.',
    { concern: 'person', isUrgent: true },
  ),
};
