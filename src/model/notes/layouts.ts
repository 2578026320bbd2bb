import type { NoteCatalog } from './definition.ts';

export const LAYOUT_NOTES = {
  'package-converted': {
    isGeneral: true,
    message:
      'Each package with a Claude setup of its own has its own output and report, in its `.codex/`. They apply when Codex starts in that package.',
  },
  'package-inherits-config': {
    outcome: 'partial',
    message:
      "Codex started in this package also gets some keys of the outer `.codex/config.toml`. Claude started there reads only the package's settings.",
    fix: "Where that matters, give the setting a value in the package's `.claude/settings.json`.",
  },
  'package-instruction-excludes': {
    outcome: 'partial',
    message: "The outer project's instructions reach Codex in this package, whatever its `claudeMdExcludes` says.",
    fix: 'Move the text that the package should not get into a rule with `paths`.',
  },
  'package-excluded': {
    outcome: 'skipped',
    concern: 'guard',
    message: "This package is left out, so its hooks and rules stop nothing in Codex. The outer project's apply there.",
    fix: 'To convert it, take its pattern out of `exclude` in the options file and run `cc2codex apply`.',
  },
  'agent-not-in-worktrees': {
    isGeneral: true,
    message:
      'Codex loads an agent only from the checkout that it starts in, so a linked worktree lacks your uncommitted agents. Run `cc2codex apply` in the worktree to get them there. Commands and skills need no such step.',
  },
} satisfies NoteCatalog;
