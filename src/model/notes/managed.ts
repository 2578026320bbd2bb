import type { NoteCatalog } from './definition.ts';

export const MANAGED_NOTES = {
  'managed-switchable': {
    isGeneral: true,
    message:
      'Managed settings are converted into your own Codex files. Unlike in Claude Code, you can switch them off: by not trusting the hook entries, with `--exclude`, or with `undo`.',
    fix: 'To make them binding, give your administrator the `requirements.toml` in your personal `MIGRATION.md`.',
  },
  'managed-requirements': {
    message: 'Only an administrator can make the managed settings binding in Codex.',
    fix: 'Have them install this as `/etc/codex/requirements.toml`, or in the place that Codex names for their system.',
  },
  'managed-overrules': { outcome: 'skipped', message: 'A managed setting switches it off, in Codex as in Claude.' },
  'managed-rules-only': {
    outcome: 'partial',
    message: "The runtime drops all other rules, but Codex still heeds a project's own `.codex/rules`.",
    fix: 'If one of those refuses too much, exclude that rule in the project.',
  },
  'managed-servers-only': {
    outcome: 'partial',
    message:
      "Your other MCP servers are left out. Calls to a project's servers are refused only where `apply` has run.",
    fix: 'Run `cc2codex apply` in each project that has MCP servers.',
  },
} satisfies NoteCatalog;
