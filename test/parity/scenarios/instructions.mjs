import { markdown, read, times } from '../kit.mjs';

export default {
  'instructions/beside-agents-md': {
    files: {
      'CLAUDE.md': 'We call the Claude API from src/claude.ts.\n',
      'AGENTS.md': 'Hand-written.\n',
      '~/.claude/CLAUDE.md': 'MARK_USER\n',
    },
    expect: ({ first, text }) => ({
      'the project text, not reworded': first.includes('We call the Claude API from src/claude.ts.'),
      'the user text': first.includes('MARK_USER'),
      'AGENTS.md kept': text('AGENTS.md').includes('Hand-written.'),
    }),
  },
  'instructions/imports': {
    files: {
      'CLAUDE.md': 'See @docs/a.md but not `@docs/c.md`.\n',
      'docs/a.md': 'MARK_A @b.md\n',
      'docs/b.md': 'MARK_B @a.md\n',
      'docs/c.md': 'MARK_C\n',
    },
    expect: ({ first }) => ({
      'both imports, once': times(first, 'MARK_A') === 1 && times(first, 'MARK_B') === 1,
      'not the one in a code span': !first.includes('MARK_C'),
    }),
  },
  'instructions/rules-past-32-kib': {
    files: {
      'CLAUDE.md': `${'Use pnpm for every install.\n'.repeat(800)}MARK_MEMORY\n`,
      '.claude/rules/style.md': `${'Avoid default exports, always.\n'.repeat(800)}MARK_RULE\n`,
    },
    expect: ({ first }) => ({ 'the end of both files': first.includes('MARK_MEMORY') && first.includes('MARK_RULE') }),
  },
  'instructions/path-scoped-rule': {
    files: {
      'CLAUDE.md': 'Shop.\n',
      '.claude/rules/api.md': markdown('paths:\n  - "src/api/**/*.ts"', 'MARK_RULE'),
      'src/api/a.ts': 'a\n',
      'src/api/b.ts': 'b\n',
      'src/ui.ts': 'u\n',
    },
    steps: [read('src/ui.ts'), read('src/api/a.ts'), read('src/api/b.ts')],
    expect: ({ shown, last }) => ({
      'no rule before a matching file': !shown[1].includes('MARK_RULE'),
      'the rule after it, once': shown[2].includes('MARK_RULE') && times(last, 'MARK_RULE') === 1,
    }),
  },
  'instructions/nested-claude-md': {
    files: { 'CLAUDE.md': 'Shop.\n', 'api/CLAUDE.md': 'MARK_NESTED\n', 'api/a.ts': 'a\n' },
    steps: [read('api/a.ts')],
    expect: ({ first, last }) => ({
      'it only once its folder is touched': !first.includes('MARK_NESTED') && last.includes('MARK_NESTED'),
    }),
  },
  'instructions/claude-local-md': {
    files: { '.gitignore': 'CLAUDE.local.md\n', 'CLAUDE.md': 'MARK_SHARED\n', 'CLAUDE.local.md': 'MARK_PRIVATE\n' },
    expect: ({ first, run }) => ({
      'both files': first.includes('MARK_SHARED') && first.includes('MARK_PRIVATE'),
      'nothing personal in committable files': run('git', ['grep', '--untracked', '-q', 'MARK_PRIVATE']).status === 1,
    }),
  },
  'instructions/claude-md-links-to-agents-md': {
    files: { 'AGENTS.md': 'MARK_SHARED\n', 'CLAUDE.md': { link: 'AGENTS.md' }, '.claude/rules/a.md': 'MARK_RULE\n' },
    expect: ({ first, text }) => ({
      'each text once': times(first, 'MARK_SHARED') === 1 && times(first, 'MARK_RULE') === 1,
      'the shared file untouched': text('AGENTS.md') === 'MARK_SHARED\n',
    }),
  },
};
