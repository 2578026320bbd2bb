import { bash } from '../kit.mjs';

export default {
  'settings/env-adds-to-the-shell': {
    files: { '.claude/settings.json': { env: { STAGE: 'test' } } },
    env: { JAVA_HOME: '/jdk' },
    steps: [bash('echo "$STAGE $JAVA_HOME" > env.txt')],
    expect: ({ text }) => ({ 'the new variable beside the inherited one': text('env.txt') === 'test /jdk\n' }),
  },
};
