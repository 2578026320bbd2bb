import * as codex from '../../support/codex-driver.mjs';
import { hooks, markdown, on, permissions, raw, say, times, typed } from '../kit.mjs';

const ANY_HOOK = { SessionEnd: [on('', 'true')] };
const toSubagents = (claude, newer, older) =>
  raw({
    claude,
    codex: (codeMode) => (codeMode ? codex.call(...newer, 'collaboration') : codex.call(...older, 'multi_agent_v1')),
  });

export default {
  'instructions/bundled-skills-named': {
    codexOnly: 'Claude has the skills',
    files: {
      'CLAUDE.md': 'Before each commit, run /simplify. The code is in src/loop.\n',
      '.claude/commands/verify.md': markdown('description: Ours', 'Run the tests.'),
      ...hooks({
        SessionStart: [on('', 'echo "Use /simplify, /verify and /code-review."')],
        Stop: [on('', '[ -e stopped ] || { touch stopped; echo "Run /security-review first." >&2; exit 2; }')],
      }),
    },
    steps: [say('done'), say('reviewed')],
    expect: ({ first, last }) => ({
      'each explained once': ['simplify', 'code-review'].every((name) => times(first, `For \`/${name}\``) === 1),
      "a Stop hook's too": times(last, 'For `/security-review`') === 1,
      "neither a path nor the setup's own": !last.includes('For `/loop`') && !last.includes('For `/verify`'),
    }),
  },
  'commands/bundled-skill-typed': {
    files: hooks(ANY_HOOK),
    prompt: typed('simplify', 'MARK_FILE'),
    expect: ({ first }) => ({ 'the model told what to do': /duplicat/i.test(first) && first.includes('MARK_FILE') }),
  },
  'permissions/no-messages-to-subagents': {
    files: permissions({ deny: ['SendMessage', 'TaskStop'] }),
    steps: [
      toSubagents(
        { tool: 'SendMessage', input: { to: 'a', message: 'm' } },
        ['followup_task', { target: 'a', message: 'm' }],
        ['send_input', { target: 'a', message: 'm' }],
      ),
      toSubagents(
        { tool: 'TaskStop', input: { task_id: 'a' } },
        ['interrupt_agent', { target: 'a' }],
        ['close_agent', { target: 'a' }],
      ),
    ],
    expect: ({ last }) => ({
      'both refused': ['SendMessage', 'TaskStop'].every((tool) =>
        new RegExp(`(No such tool available:|rule) \\W*${tool}`).test(last),
      ),
    }),
  },
};
