// A small plugin that repeats a turn until the model says a word, and a turn that shows whether it works.
import { say } from './codex-driver.mjs';
import { codexTurn } from './turns.mjs';

export const LOOP_PLUGIN = {
  '.claude-plugin/plugin.json': { name: 'again', version: '1.0.0', description: 'Repeats a turn' },
  'hooks/hooks.json': {
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'bash "${CLAUDE_PLUGIN_ROOT}/stop.sh"' }] }] },
  },
  'commands/start.md':
    '---\ndescription: Repeat\nallowed-tools: ["Bash(${CLAUDE_PLUGIN_ROOT}/begin.sh:*)"]\n---\n```!\n"${CLAUDE_PLUGIN_ROOT}/begin.sh" $ARGUMENTS\n```\nMARK_BODY\n',
  'begin.sh': '#!/bin/sh\necho "$1" > loop.state; echo begun >> "$HOME/calls"\n',
  'stop.sh': `#!/bin/sh
echo stop >> "$HOME/calls"
[ -f loop.state ] || exit 0
grep '"role":"assistant"' "$(jq -r .transcript_path)" | grep -q "$(cat loop.state)" && { rm loop.state; exit 0; }
echo again >&2; exit 2
`,
};

/** What a loop gives that starts once, and stops at its word in the third answer. */
export const THREE_ROUNDS = { requests: 3, hasBody: true, calls: 'begun stop stop stop' };

export async function runLoop(box, { prompt = '$again:start ALLGREEN', args = [], ...options } = {}) {
  box.write({ '~/calls': null });
  const steps = ['one', 'two', 'ALLGREEN', 'more'].map(say);
  const run = await codexTurn(box, steps, { prompt, args: ['-s', 'workspace-write', ...args], ...options });
  const calls = box.text('~/calls').trim().replaceAll('\n', ' ');
  return { requests: run.requests.length, hasBody: run.seen.includes('MARK_BODY'), calls };
}
