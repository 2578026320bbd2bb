// The notes about the Claude setup as it is read: its files, its instructions and its plugins.
import type { NoteCatalog } from './definition.ts';

export const SOURCE_NOTES = {
  'source-invalid': {
    fixEditsSource: true,
    outcome: 'invalid',
    message: 'Claude ignores this whole file, so nothing in it is converted.',
    fix: 'Correct the file and run `cc2codex apply` again.',
  },
  'source-invalid-entry': {
    fixEditsSource: true,
    outcome: 'invalid',
    message: 'Claude drops this entry and uses the rest of the file.',
    fix: 'Correct or remove the entry and run `cc2codex apply` again.',
  },
  'source-unreadable': {
    fixEditsSource: true,
    outcome: 'invalid',
    message: 'This cannot be read.',
    fix: 'Make it a readable file or folder, or remove it, and run `cc2codex apply` again.',
  },
  'source-over-limit': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'This is past a limit of cc2codex, so it was not read.',
    fix: 'Split it or make it smaller, or set it up in Codex by hand.',
  },
  'source-files-unreadable': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'Some of its files cannot be read, so the copy lacks them.',
    fix: 'Mend or remove them and run `cc2codex apply` again.',
  },
  'source-frontmatter-ignored': {
    isSourceFault: true,
    fixEditsSource: true,
    concern: 'person',
    message: 'Its frontmatter is not YAML that Claude can read, so neither tool applies it.',
    fix: 'Mend it, most often by putting a value in quotes, and run `cc2codex apply` again.',
  },
  'source-not-loaded': { outcome: 'skipped', message: 'Claude does not load this.' },
  'source-turned-off': { outcome: 'skipped', message: 'Turned off in Claude.' },
  'source-shadowed': { outcome: 'skipped', message: 'Another of the same name hides it in Claude.' },
  'source-repeated': { outcome: 'skipped', message: 'It repeats an earlier entry.' },
  'hook-script-missing': {
    isSourceFault: true,
    fixEditsSource: true,
    concern: 'person',
    message: 'Its script does not exist, so the hook fails in Claude too.',
    fix: 'Restore the script or remove the hook.',
  },
  'hook-script-uncommitted': {
    isSourceFault: true,
    fixEditsSource: true,
    concern: 'person',
    message: 'Its script is not among the files that git commits, so the hook fails in a fresh clone, in Claude too.',
    fix: 'Commit the script, or make sure that everybody builds or installs it.',
  },
  'hook-script-elsewhere': {
    isSourceFault: true,
    fixEditsSource: true,
    concern: 'person',
    message: 'Its script lies outside the repository, so the hook fails on a machine that lacks it, in Claude too.',
    fix: 'Move the script into the repository and name it from `$CLAUDE_PROJECT_DIR`.',
  },
  'hook-script-not-executable': {
    isSourceFault: true,
    fixEditsSource: true,
    concern: 'person',
    message: 'Its script is not executable, so the hook fails in Claude too.',
    fix: 'Run `chmod +x` on the script.',
  },
  'hook-unset-variable': {
    isSourceFault: true,
    fixEditsSource: true,
    concern: 'person',
    message: 'It reads a variable that Claude does not set, so it gets empty text in both tools.',
    fix: 'Read the JSON on standard input instead, as in `jq -r .tool_input.file_path`.',
  },
  'hook-unknown-field': { message: 'It has a field that Claude ignores.' },
  'plugin-not-shipped': {
    outcome: 'manual',
    message:
      'The project enables this plugin, but its files are not in the repository. It is converted only for those who have it installed and run `cc2codex apply` themselves.',
    fix: 'To give it to everybody, install it in Claude Code and copy it into the project with `--plugin`.',
  },
  'plugin-not-installed': {
    outcome: 'skipped',
    message: 'It is enabled but not installed, so Claude does not load it.',
  },
  'plugin-copy-missing': {
    outcome: 'invalid',
    message: 'The options file names this plugin, but its copy is gone.',
    fix: 'Restore the copy from git, copy it again with `--plugin`, or take its name out of `.codex/cc2codex.json`.',
  },
  'plugin-copy-incomplete': {
    outcome: 'invalid',
    message: "The plugin's copy lacks files that it was given. Most often an ignore rule kept them out of the commit.",
    fix: 'Have whoever copied it commit them with `git add -f`, or copy it again with `--plugin`. If they are not needed, take them off the list in this file.',
  },
  'plugin-files-left-out': {
    concern: 'person',
    message: 'The original has these files, which are ignored, personal or hold a credential, so the copy lacks them.',
    fix: 'If the plugin needs one, name your own original with `--plugin`, which gives you a whole copy beside this one.',
  },
  'skill-file-personal': {
    fixEditsSource: true,
    outcome: 'manual',
    message:
      'Git would not commit this part of a shared skill as it is, so the copy lacks it. Your model is told to use the original folder.',
    fix: 'If your teammates need it, commit it.',
  },
  'command-workflow': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'A workflow script runs inside Claude Code, and Codex has nothing to run it with.',
    fix: 'Describe its steps in a skill.',
  },
  'rule-scoping-ignored': {
    isSourceFault: true,
    message: 'Claude limits a rule to some files only by `paths`, so this one always applies in both tools.',
  },
  'instruction-import-unapproved': {
    outcome: 'skipped',
    message: 'Claude leaves out an import from outside the project until you approve it there.',
  },

  // Exclusions
  excluded: {
    outcome: 'skipped',
    message: 'Left out by `--exclude` or the options file.',
  },
  'excluded-guard': {
    outcome: 'skipped',
    concern: 'guard',
    message: 'Left out by `--exclude` or the options file, so it stops nothing in Codex.',
    fix: 'To convert it, take its pattern out of `exclude` in the options file and run `cc2codex apply`.',
  },

  // Instructions
  'instruction-empty': {
    outcome: 'skipped',
    message: 'It holds no text for the model.',
  },
  'instruction-cut': {
    outcome: 'partial',
    concern: 'person',
    message: 'The `AGENTS.md` files are longer than your `project_doc_max_bytes`, so Codex cuts off their end.',
    fix: 'Raise that value in `.codex/config.toml`, or remove it and run `cc2codex apply`.',
  },
  'instruction-memory-read-live': {
    isGeneral: true,
    message:
      "The model is given Claude's auto memory as it is at each start. It adds to it only when you ask, and with your approval, since the folder lies outside the sandbox. To bring over past conversations, use Codex's own `/import`.",
  },
  'instruction-claude-tools': {
    outcome: 'partial',
    fixEditsSource: true,
    message:
      'The text names tools of Claude Code that Codex has no counterpart for. The model is told the nearest thing.',
    fix: 'If the model goes astray, describe the step without naming the tool.',
  },

  // Plugins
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
