// How the cost of one call grows with its size, through the entries that Codex starts before and after it.
import { on } from '../parity/kit.mjs';
import { entry } from './hooks.mjs';
import { alternate, withSetup } from './measure.mjs';

const [LARGE, SMALL] = [2000, 200];
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** Rules, a guard for Python files, and a hook for which the transcript is kept. */
const SETUP = {
  '.claude/settings.json': {
    permissions: { deny: ['Bash(git push:*)', 'Read(.env)', 'Edit(*.lock)'] },
    hooks: {
      PreToolUse: [{ matcher: 'Edit|Write', hooks: [{ type: 'command', command: 'exit 2', if: 'Edit(*.py)' }] }],
      PostToolUse: [on('Bash', 'true')],
    },
  },
};

const code = (n, name) => `function f${n}() {\n  // about ${n}\n  return ${name}(x);\n}\n\n`;
const hunk = (n) => `@@\n   // about ${n}\n-  return old(x);\n+  return fresh(x);\n }\n`;
const patch = (body) => ({
  tool_name: 'apply_patch',
  tool_input: { command: `*** Begin Patch\n${body}*** End Patch\n` },
});

/** For a size: the call, which ends in `last`, and the files with this name in their code. */
const CALLS = {
  hunks: (count, last) => ({
    call: patch(`*** Update File: a.js\n${times(count, hunk).join('')}*** Update File: ${last}\n${hunk(0)}`),
    files: (name) => ({ 'a.js': times(count, (n) => code(n, name)).join('') }),
  }),
  files: (count, last) => ({
    call: patch(
      [...times(count, (n) => `src/${n}.js`), last].map((path) => `*** Update File: ${path}\n${hunk(0)}`).join(''),
    ),
    files: (name) => Object.fromEntries(times(count, (n) => [`src/${n}.js`, code(0, name)])),
  }),
  'shell commands': (count, last) => ({
    call: {
      tool_name: 'Bash',
      tool_input: {
        command: `${times(count / 2, (n) => `mkdir d${n}; (cd d${n} && touch a)\n`).join('')}echo x >> ${last}`,
      },
    },
    files: () => ({}),
  }),
};

function largeAndSmall(box, callOf, rounds) {
  box.write({ 'last.js': code(0, 'old'), 'last.py': code(0, 'old') });
  box.must('apply', '--trust');
  const timed = (count) => () => {
    const { call, files } = callOf(count, 'last.js');
    box.write(files('old'));
    const before = entry(box, 'PreToolUse', call);
    box.write(files('fresh'));
    const after = entry(box, 'PostToolUse', { ...call, tool_response: '' });
    return { milliseconds: before.milliseconds + after.milliseconds };
  };
  // The guard must still see the end of it.
  entry(box, 'PreToolUse', callOf(LARGE, 'last.py').call, 2);
  return alternate(rounds(5), timed(LARGE), timed(SMALL));
}

export function patchRows(rounds) {
  return Object.entries(CALLS).map(([parts, callOf]) => ({
    name: `One call, 2,000 ${parts}`,
    against: `${SMALL} ${parts}`,
    target: LARGE / SMALL,
    run: () => withSetup(SETUP, (box) => largeAndSmall(box, callOf, rounds)),
  }));
}
