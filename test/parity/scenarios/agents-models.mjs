// The model that a subagent runs on.
import { delegate, hooks, markdown, on, say } from '../kit.mjs';

const builder = (fields) => ({
  '.claude/agents/builder.md': markdown(`name: builder\ndescription: x\n${fields}`, 'MARK_ROLE'),
});
const modelOfChild = (shown) => JSON.parse(shown.find((request) => request.includes('MARK_ROLE')) ?? '{}').model;
const applyArgs = ['--model', 'haiku=gpt-6-luna', '--model', 'opus=gpt-6.2-sol'];
const logsModel = on('Agent', 'jq -r .tool_input.model >> ~/models');

export default {
  'agents/tier-of-a-spawn-before-that-of-its-agent': {
    files: { ...builder('model: opus'), ...hooks({ PreToolUse: [logsModel], PostToolUse: [logsModel] }) },
    applyArgs,
    steps: [{ ...delegate('builder', [say('done')]), choices: { model: 'haiku' } }],
    expect: ({ shown, text }) => ({
      'it runs on the small model': /haiku|luna/.test(modelOfChild(shown)),
      'hooks see the tier': text('~/models') === 'haiku\nhaiku\n',
    }),
  },
  'agents/tier-of-an-agent': {
    files: { ...builder('model: haiku'), ...hooks({ PostToolUse: [logsModel] }) },
    applyArgs,
    steps: [delegate('builder', [say('done')])],
    expect: ({ shown, text }) => ({
      'it runs on the small model': /haiku|luna/.test(modelOfChild(shown)),
      'hooks see that the spawn names none': text('~/models') === 'null\n',
    }),
  },
};
