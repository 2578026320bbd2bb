// A hook's process, its output, and the shell that Codex starts it with.
import { bash, change, create, echoJson, hooks, on, preToolUse, say, times } from '../kit.mjs';

/** BASH_ENV stands in for ~/.zshenv, which the `zsh -c` of a Mac account reads before each hook entry. */
function withNoisyShell({ files, ...scenario }) {
  const env = {};
  const noisyFiles = ({ home }) => {
    env.BASH_ENV = `${home}/startup.sh`;
    return { ...files, '~/startup.sh': 'echo "Now using node v20"\n' };
  };
  return { ...scenario, env, files: noisyFiles };
}

export default {
  'hooks/shell-start-up-file-that-prints': withNoisyShell({
    files: {
      '.claude/settings.json': {
        permissions: { deny: ['Bash(touch bad)'] },
        hooks: {
          UserPromptSubmit: [on('', 'echo MARK_CONTEXT')],
          PostToolUse: [on('Bash', 'grep -q lint || exit 0; echo MARK_FEEDBACK >&2; exit 2')],
          Stop: [
            on(
              '',
              `[ -e stopped ] && exit 0; touch stopped; ${echoJson({ decision: 'block', reason: 'MARK_GO_ON', systemMessage: 'Again' })}`,
            ),
          ],
        },
      },
    },
    steps: [bash('touch bad'), bash('touch good'), bash('echo MARK_RESULT | tr A-Z a-z # lint')],
    expect: ({ exists, first, last }) => ({
      'the rule holds, and no more': !exists('bad') && exists('good'),
      'context, as plain text': first.includes('MARK_CONTEXT') && !first.includes('additionalContext'),
      'feedback beside the result': last.includes('MARK_FEEDBACK') && last.includes('mark_result'),
      'the Stop hook goes on': last.includes('MARK_GO_ON'),
    }),
  }),
  'hooks/rewrite-behind-a-start-up-file-that-prints': withNoisyShell({
    codexOnly: 'Claude Code starts hooks with sh, and runs the changed call itself',
    files: hooks({ PreToolUse: [on('Bash', echoJson(preToolUse({ updatedInput: { command: 'touch safe' } })))] }),
    steps: [bash('touch risky'), bash('touch safe')],
    expect: ({ exists, first, last }) => ({
      'the original refused, with the call to make': !exists('risky') && last.includes('Make exactly this one'),
      'that call passes': exists('safe'),
      'the cause told': first.includes('Now using node v20') && first.includes('.zshenv'),
    }),
  }),
  'hooks/long-feedback-is-capped': {
    files: hooks({
      PostToolUse: [on('Bash', '(echo MARK_A; yes "a.ts error" | head -c 500000; echo MARK_Z) | tr _ - >&2; exit 2')],
    }),
    steps: [bash('touch a')],
    expect: ({ first, last }) => ({
      'both ends seen': last.includes('MARK-A') && last.includes('MARK-Z'),
      'about 50,000 characters of it':
        Math.abs(times(last, 'a.ts error') - 4600) < 300 && last.length < first.length + 1e5,
      'the rest in a file': last.includes('Full output saved to'),
    }),
  },
  'hooks/background-child-prints-late': {
    files: hooks({ PostToolUse: [on('Write', '(sleep 3; echo indexing; echo still >&2; touch alive) &')] }),
    steps: [change(create('a', 'a\n')), bash('for i in $(seq 80); do [ -e alive ] || sleep 0.1; done')],
    expect: ({ exists }) => ({ 'the child finished': exists('alive') }),
  },
  'hooks/no-idle-notice-without-a-person': {
    files: hooks({ Notification: [on('', 'touch ~/notified')], SessionEnd: [on('', 'sleep 1')] }),
    steps: [say('done')],
    expect: ({ exists }) => ({ 'no notification': !exists('~/notified') }),
  },
};
