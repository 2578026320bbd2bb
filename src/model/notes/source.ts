// The notes about the Claude setup as it is read: its files, its instructions and its plugins.
import { advice, invalid, manual, partial, remark, skipped } from './definition.ts';

export const SOURCE_NOTES = {
  'source-invalid': invalid(
    'Claude ignores this whole file, so nothing in it is converted.',
    'Correct the file and run `cc2codex apply` again.',
    { isUnread: true, fixEditsSource: true },
  ),
  'source-invalid-entry': invalid(
    'Claude drops this entry and uses the rest of the file.',
    'Correct or remove the entry and run `cc2codex apply` again.',
    { fixEditsSource: true },
  ),
  'source-unreadable': invalid(
    'This cannot be read.',
    'Make it a readable file or folder, or remove it, and run `cc2codex apply` again.',
    { isUnread: true, fixEditsSource: true },
  ),
  'source-over-limit': manual(
    'This is past a limit of cc2codex, so it was not read.',
    'Split it or make it smaller, or set it up in Codex by hand.',
    { isUnread: true, fixEditsSource: true },
  ),
  'source-files-unreadable': partial(
    'Some of its files cannot be read, so the copy lacks them.',
    'Mend or remove them and run `cc2codex apply` again.',
    { fixEditsSource: true },
  ),
  'source-frontmatter-ignored': advice(
    'Its frontmatter is not YAML that Claude can read, so neither tool applies it.',
    'Mend it, most often by putting a value in quotes, and run `cc2codex apply` again.',
    { concern: 'person', isSourceFault: true, fixEditsSource: true },
  ),
  'source-not-loaded': skipped('Claude does not load this.'),
  'source-turned-off': skipped('Turned off in Claude.'),
  'source-shadowed': skipped('Another of the same name hides it in Claude.'),
  'source-repeated': skipped('It repeats an earlier entry.'),
  'hook-script-missing': advice(
    'Its script does not exist, so the hook fails in Claude too.',
    'Restore the script or remove the hook.',
    { concern: 'person', isSourceFault: true, fixEditsSource: true },
  ),
  'hook-script-uncommitted': advice(
    'Its script is not among the files that git commits, so the hook fails in a fresh clone, in Claude too.',
    'Commit the script, or make sure that everybody builds or installs it.',
    { concern: 'person', isSourceFault: true, fixEditsSource: true },
  ),
  'hook-script-elsewhere': advice(
    'Its script lies outside the repository, so each person needs it there, in Claude too. Whether they have it was not checked.',
    'If nothing installs it, move it into the repository and name it from `$CLAUDE_PROJECT_DIR`.',
    { fixEditsSource: true },
  ),
  'hook-script-not-executable': advice(
    'Its script is not executable, so the hook fails in Claude too.',
    'Run `chmod +x` on the script.',
    { concern: 'person', isSourceFault: true, fixEditsSource: true },
  ),
  'hook-unset-variable': advice(
    'It reads a variable that Claude does not set, so it gets empty text in both tools.',
    'Read the JSON on standard input instead, as in `jq -r .tool_input.file_path`.',
    { concern: 'person', isSourceFault: true, fixEditsSource: true },
  ),
  'hook-unknown-field': remark('It has a field that Claude ignores.'),
  'plugin-not-shipped': manual(
    'The project enables this plugin, but its files are not in the repository. It is converted only for those who have it installed and run `cc2codex apply` themselves.',
    'To give it to everybody, copy it into the project with `--plugin`, or with `cc2codex plugin add SOURCE --scope project`.',
    { isUnread: true },
  ),
  'plugin-not-installed': skipped('It is enabled but not installed, so Claude does not load it.', { isUnread: true }),
  'plugin-copy-missing': invalid(
    'The options file names this plugin, but its copy is gone.',
    'Restore the copy from git, copy it again with `--plugin`, or drop it with `cc2codex plugin remove`.',
    { isUnread: true },
  ),
  'plugin-copy-incomplete': invalid(
    "The plugin's copy lacks files that it was given. Most often an ignore rule kept them out of the commit.",
    'Have whoever copied it commit them with `git add -f`, or copy it again with `--plugin`. If they are not needed, take them off the list in this file.',
    { isUnread: true },
  ),
  'plugin-files-left-out': advice(
    'The original has these files, which are ignored, personal or hold a credential, so the copy lacks them.',
    'If the plugin needs one, name your own original with `--plugin`, which gives you a whole copy beside this one.',
    { concern: 'person' },
  ),
  'skill-file-personal': manual(
    'Git would not commit this part of a shared skill as it is, so the copy lacks it. Your model is told to use the original folder.',
    'If your teammates need it, commit it.',
    { fixEditsSource: true },
  ),
  'command-workflow': manual(
    'A workflow script runs inside Claude Code, and Codex has nothing to run it with.',
    'Describe its steps in a skill.',
    { fixEditsSource: true },
  ),
  'rule-scoping-ignored': remark(
    'Claude limits a rule to some files only by `paths`, so this one always applies in both tools.',
    { isSourceFault: true },
  ),
  'instruction-import-unapproved': skipped(
    'Claude leaves out an import from outside the project until you approve it there.',
  ),

  // Exclusions
  excluded: skipped('Left out by `--exclude` or the options file.'),
  'excluded-guard': skipped('Left out by `--exclude` or the options file, so it stops nothing in Codex.', {
    concern: 'guard',
    fix: 'To convert it, take its pattern out of `exclude` in the options file and run `cc2codex apply`.',
  }),

  // Instructions
  'instruction-empty': skipped('It holds no text for the model.'),
  'instruction-cut': partial(
    'The `AGENTS.md` files are longer than your `project_doc_max_bytes`, so Codex cuts off their end.',
    'Raise that value in `.codex/config.toml`, or remove it and run `cc2codex apply`.',
    { concern: 'person' },
  ),
  'instruction-memory-read-live': remark(
    "The model is given Claude's auto memory as it is at each start. It adds to it only when you ask, and with your approval, since the folder lies outside the sandbox. To bring over past conversations, use Codex's own `/import`.",
    { isGeneral: true },
  ),

  // Plugins
  'plugin-enabled-in-codex': manual(
    "Codex's own plugin system has this plugin on. It loads the plugin's hooks, skills and servers as they are, without Claude's payloads and variables, so they are not converted a second time.",
    'Run `codex plugin remove` with the id shown, or delete its `[plugins]` entry in `config.toml`, then run `cc2codex apply`.',
    { isUnread: true },
  ),
  'plugin-codex-version': advice(
    "The plugin's author also ships a version for Codex. It was not compared with the Claude version, which is the one converted.",
    "To use the author's instead, install it with `codex plugin add`, and leave this one out:",
  ),
  'plugin-codex-version-on': skipped(
    "Codex has the author's own Codex version of this plugin on, which takes the place of its hooks, skills and servers. The two were not compared.",
    { isUncompared: true },
  ),
  'plugin-codex-version-guard': advice(
    "This guard is not converted. Whether the author's Codex version has one like it was not checked.",
    "Look at that version's hooks. To have this one instead, switch that version off in Codex and run `cc2codex apply`.",
    { concern: 'guard' },
  ),
  'plugin-bin-not-on-path': partial(
    "Claude puts a plugin's `bin/` on the shell's `PATH`. In Codex only inline shell gets that; the model is told the folder instead.",
    'If a script calls these programs by name, add the folder to `PATH` before you start Codex.',
  ),
  'plugin-dependencies': advice(
    'Its manifest lists these `dependencies`, which this scope lacks.',
    'Add each with `cc2codex plugin add`.',
    { concern: 'person' },
  ),
  'plugin-language-server': manual(
    'Codex does not run language servers, so the model gets no diagnostics or code navigation from this one.',
    "Name the language's checker in `CLAUDE.md`, or add an MCP server that wraps the language server.",
  ),
  'plugin-part-not-converted': partial(
    'Codex has no counterpart for these parts of the plugin.',
    'Use Claude Code for the work that needs them.',
  ),
  'plugin-modules': partial(
    "The plugin's function hooks (`modules`) run only inside Claude Code. What they would stop goes through.",
    'Write any check that you rely on as a command hook.',
    { concern: 'guard', fixEditsSource: true },
  ),
  'plugin-option-missing': partial(
    'These options are required or sensitive, and have no value here. Claude keeps sensitive values in its credential store, which cc2codex does not read.',
    'Export each as `CLAUDE_PLUGIN_OPTION_<KEY>` before you start Codex.',
  ),
};
