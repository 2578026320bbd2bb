// Where Claude edits with its tools, Codex's models may send a program to Python or Node.
import * as codex from '../../support/codex-driver.mjs';
import { hooks, on, permissions, raw, read } from '../kit.mjs';

const python = (...lines) => `python3 - <<'PY'\nfrom pathlib import Path\n${lines.join('\n')}\nPY`;
const replacing = (path, from, to) => `p = Path("${path}")\np.write_text(p.read_text().replace("${from}", "${to}"))`;
const run = (cmd, more) => (codeMode) =>
  codeMode
    ? codex.code(`text((await tools.exec_command(${JSON.stringify({ cmd, ...more })})).output);`)
    : codex.shell(cmd, more);
const edit = (path, from, to, inCodex = run(python(replacing(path, from, to)))) =>
  raw({ claude: { tool: 'Edit', input: { file_path: path, old_string: from, new_string: to } }, codex: inCodex });

const SLOW = python(
  'import time; time.sleep(1.5)',
  'p = Path("a.txt")',
  'p.write_text(p.read_text().upper())',
  'raise SystemExit(3)',
);

export default {
  'hooks/inline-program-meets-guards': {
    files: {
      '.claude/settings.json': {
        ...permissions({ deny: ['Edit(db/schema.sql)'] })['.claude/settings.json'],
        hooks: { PreToolUse: [on('Edit|Write', 'jq -r .tool_input.new_string | grep -q TOKEN && exit 2; exit 0')] },
      },
      'db/schema.sql': 'id int\n',
      'a.txt': 'one\ntwo\n',
    },
    steps: [
      read('db/schema.sql'),
      read('a.txt'),
      edit('db/schema.sql', 'int', 'text', run(python(replacing('schema.sql', 'int', 'text')), { workdir: 'db' })),
      edit('a.txt', 'one', 'TOKEN'),
      edit('a.txt', 'two', 'db/schema.sql'),
    ],
    expect: ({ text }) => ({
      'the rule holds': text('db/schema.sql') === 'id int\n',
      'the content guard holds, and a near miss passes': text('a.txt') === 'one\ndb/schema.sql\n',
    }),
  },
  'hooks/inline-program-that-prints-is-a-read': {
    files: {
      ...hooks({ PreToolUse: [on('Read', 'jq -r .tool_input.file_path | grep -q secret && exit 2; exit 0')] }),
      'secret.txt': 'MARK_SECRET\n',
      'plain.txt': 'MARK_PLAIN\n',
    },
    steps: ['secret.txt', 'plain.txt'].map((path) =>
      raw({
        claude: { tool: 'Read', input: { file_path: path } },
        codex: run(python(`print('secret', Path('${path}').read_text())`)),
      }),
    ),
    expect: ({ all }) => ({
      'the read refused': !all.includes('MARK_SECRET'),
      'a near miss': all.includes('MARK_PLAIN'),
    }),
  },
  'hooks/inline-program-reaches-a-linter': {
    files: {
      ...hooks({
        PostToolUse: [
          on('Edit|Write', `jq -c '[.tool_name, .tool_response.originalFile, .tool_input.new_string]' >> ~/edits`),
        ],
      }),
      'a.txt': 'one\n',
    },
    steps: [
      read('a.txt'),
      // It computes its text, outlasts the wait, and fails after it has written.
      edit('a.txt', 'one', 'ONE', (codeMode) =>
        codeMode
          ? codex.code(`const { session_id } = await tools.exec_command({ cmd: ${JSON.stringify(SLOW)}, yield_time_ms: 250 });
              await tools.write_stdin({ session_id, chars: '', yield_time_ms: 30000 });`)
          : codex.shell(SLOW),
      ),
    ],
    expect: ({ text }) => ({ 'the real change': text('~/edits') === '["Edit","one\\n","ONE"]\n' }),
  },
};
