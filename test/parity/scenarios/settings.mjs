import { bash, markdown, times } from '../kit.mjs';

export default {
  'settings/env-adds-to-the-shell': {
    files: { '.claude/settings.json': { env: { STAGE: 'test' } } },
    env: { JAVA_HOME: '/jdk' },
    steps: [bash('echo "$STAGE $JAVA_HOME" > env.txt')],
    expect: ({ text }) => ({ 'the new variable beside the inherited one': text('env.txt') === 'test /jdk\n' }),
  },
  'settings/env-of-every-scope': {
    files: {
      '.gitignore': '.claude/settings.local.json\nenv.txt\n',
      '~/.claude/settings.json': { env: { A: 'user', B: 'user', C: 'user', PORT: 80 } },
      '.claude/settings.json': { env: { B: '$HOME "project"', C: 'project' } },
      '.claude/settings.local.json': { env: { C: "only 'mine'" } },
    },
    steps: [bash('echo "$A,$B,$C,$PORT" > env.txt')],
    expect: ({ text, run }) => ({
      'the strongest value of each, as written': text('env.txt') === `user,$HOME "project",only 'mine',80\n`,
      'no local value in a committable file': run('git', ['grep', '--untracked', '-q', 'only .mine']).status === 1,
    }),
  },
  'settings/effort-language-style-attribution': {
    files: {
      'CLAUDE.md': 'Shop.\n',
      '.claude/settings.json': {
        effortLevel: 'low',
        language: 'Esperanto',
        outputStyle: 'Terse',
        attribution: { commit: 'Made-with: MARK_TRAILER' },
      },
      '.claude/output-styles/terse.md': markdown('name: Terse', 'MARK_STYLE'),
      '.claude/output-styles/other.md': markdown('name: Other', 'MARK_UNUSED'),
    },
    expect: ({ first }) => ({
      'the effort': first.includes('"effort":"low"'),
      'the language': first.includes('Esperanto'),
      'the chosen style alone': times(first, 'MARK_STYLE') === 1 && !first.includes('MARK_UNUSED'),
      'the attribution': first.includes('Made-with: MARK_TRAILER'),
    }),
  },
  'settings/project-choice-of-a-user-style': {
    files: {
      '.claude/settings.json': { outputStyle: 'Terse' },
      '~/.claude/output-styles/terse.md': markdown('name: Terse', 'MARK_STYLE'),
    },
    expect: ({ first, run }) => ({
      'the style, once': times(first, 'MARK_STYLE') === 1,
      'none of it in a committable file': run('git', ['grep', '--untracked', '-q', 'MARK_STYLE']).status === 1,
    }),
  },
  'settings/local-choice-of-a-user-style': {
    files: {
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': { outputStyle: 'Terse' },
      '~/.claude/output-styles/terse.md': markdown('name: Terse', 'MARK_STYLE'),
    },
    expect: ({ first }) => ({ 'the style, once': times(first, 'MARK_STYLE') === 1 }),
  },
};
