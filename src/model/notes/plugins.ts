import type { NoteCatalog } from './definition.ts';

export const PLUGIN_NOTES = {
  'plugin-enabled-in-codex': {
    outcome: 'manual',
    message:
      "Codex's own plugin system has this plugin on. It loads the plugin's hooks, skills and servers as they are, without Claude's payloads and variables, so they are not converted a second time.",
    fix: 'Run `codex plugin remove` with the id shown, or delete its `[plugins]` entry in `config.toml`, then run `cc2codex apply`.',
  },
  'plugin-bin-not-on-path': {
    outcome: 'partial',
    message:
      "Claude puts a plugin's `bin/` on the shell's `PATH`. In Codex only inline shell gets that; the model is told the folder instead.",
    fix: 'If a script calls these programs by name, add the folder to `PATH` before you start Codex.',
  },
  'plugin-dependencies': {
    concern: 'person',
    message: 'Its manifest lists `dependencies`. Claude installs those with it; here they do not come by themselves.',
    fix: 'Port each that the project lacks with `cc2codex apply --plugin NAME`.',
  },
  'plugin-language-server': {
    outcome: 'manual',
    message: 'Codex does not run language servers, so the model gets no diagnostics or code navigation from this one.',
    fix: "Name the language's checker in `CLAUDE.md`, or add an MCP server that wraps the language server.",
  },
  'plugin-part-not-converted': {
    outcome: 'partial',
    message: 'Codex has no counterpart for these parts of the plugin.',
    fix: 'Use Claude Code for the work that needs them.',
  },
  'plugin-modules': {
    fixEditsSource: true,
    outcome: 'partial',
    concern: 'guard',
    message: "The plugin's function hooks (`modules`) run only inside Claude Code. What they would stop goes through.",
    fix: 'Write any check that you rely on as a command hook.',
  },
  'plugin-option-missing': {
    outcome: 'partial',
    message:
      'These options are required or sensitive, and have no value here. Claude keeps sensitive values in its credential store, which cc2codex does not read.',
    fix: 'Export each as `CLAUDE_PLUGIN_OPTION_<KEY>` before you start Codex.',
  },
} satisfies NoteCatalog;
