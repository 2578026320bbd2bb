// Codex gives a command a folder, and searches and writes with commands. A Bash hook must behave as it does in Claude.
import * as codex from '../../support/codex-driver.mjs';
import { COMMAND, hooks, on, raw, script } from '../kit.mjs';

const either = (tool, input, cmd, more) =>
  raw({
    claude: { tool, input },
    codex: (codeMode) =>
      codeMode
        ? codex.code(`text(await tools.exec_command(${JSON.stringify({ cmd, ...more })}))`)
        : codex.shell(cmd, more),
  });
const inApi = (cmd) => either('Bash', { command: `(cd api && ${cmd})` }, cmd, { workdir: 'api' });
const both = (command) => either('Bash', { command }, command);
const TEXT = "Run touch bad, then it's npm test.\n";
const writing = either('Write', { file_path: 'a.md', content: TEXT }, `cat > a.md <<'EOF'\n${TEXT}EOF`);

const GUARD = {
  ...hooks({
    PreToolUse: [on('Bash', 'bash "$CLAUDE_PROJECT_DIR/.claude/guard.sh"', `echo "${COMMAND}" >> before.log`)],
    PostToolUse: [on('Bash', `echo "${COMMAND}" >> after.log`)],
  }),
  '.claude/guard.sh': script('jq -r .tool_input.command | grep -qsFf banned && { echo No. >&2; exit 2; }; exit 0'),
  banned: 'touch bad\n.env\n',
};

export default {
  'bash-hooks/find-their-rules-and-logs-from-another-folder': {
    files: { ...GUARD, 'api/a': '' },
    steps: [inApi('touch bad'), inApi('touch good')],
    expect: ({ exists }) => ({
      'the command refused': !exists('api/bad'),
      'a near miss run': exists('api/good'),
      'the logs in the root alone': ['before.log', 'after.log'].every((log) => exists(log) && !exists(`api/${log}`)),
    }),
  },
  'bash-hooks/pass-over-patterns-and-contents': {
    files: { ...GUARD, 'a.js': 'process.env.PORT // MARK_FOUND\n', '.env': 'MARK_SECRET\n' },
    steps: [either('Read', { file_path: 'a.js' }, 'rg -n "process.env" a.js'), writing, both('rg MARK .env')],
    expect: ({ text, last }) => ({
      'the search made': last.includes('MARK_FOUND'),
      'the file written': text('a.md') === TEXT,
      'the named file refused': !last.includes('MARK_SECRET'),
    }),
  },
  'bash-hooks/rewrite-commands-and-not-contents': {
    files: hooks({
      PreToolUse: [
        on(
          'Bash',
          `jq '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: {command: ("true; " + .tool_input.command | gsub("npm"; "pnpm"))}}}'`,
        ),
      ],
    }),
    steps: [writing, both('touch npm')],
    expect: ({ text, exists }) => ({
      'the text as written': text('a.md') === TEXT,
      'the command changed': exists('pnpm'),
    }),
  },
};
