import { ARRANGEMENTS, marksIn } from '../arrangements.mjs';
import { bash, change, create, delegate, markdown, read, times } from '../kit.mjs';

const eachOnce = (text, marks) => Object.fromEntries(marks.map((mark) => [`${mark} once`, times(text, mark) === 1]));

const arranged = Object.entries(ARRANGEMENTS).map(([name, { files, outcomes }]) => [
  `instructions/${name}`,
  {
    files,
    expect: ({ first, plan }) => ({
      ...eachOnce(first, marksIn(files)),
      'the outcomes claimed': Object.entries(plan ? outcomes : {}).every(
        ([path, outcome]) => plan.items.find(({ source }) => source.path === path)?.outcome === outcome,
      ),
    }),
  },
]);

export default {
  ...Object.fromEntries(arranged),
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
  'instructions/searched-file': {
    files: { 'CLAUDE.md': 'Shop.\n', 'api/CLAUDE.md': 'MARK_NESTED\n', 'api/a.ts': 'needle\n' },
    steps: [bash('grep -r needle api'), bash('grep -n needle api/a.ts')],
    expect: ({ shown, last }) => ({
      'nothing for a folder': !shown[1].includes('MARK_NESTED'),
      'its instructions for a file': times(last, 'MARK_NESTED') === 1,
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
  'instructions/30-kb-and-a-nested-file': {
    files: {
      'CLAUDE.md': `${'Use pnpm for every install.\n'.repeat(1100)}MARK_ROOT\n`,
      'api/CLAUDE.md': `${'Validate every request body.\n'.repeat(500)}MARK_NESTED\n`,
      'api/a.ts': 'a\n',
    },
    steps: [read('api/a.ts')],
    expect: ({ last }) => eachOnce(last, ['MARK_ROOT', 'MARK_NESTED']),
  },
  'instructions/started-in-a-subfolder': {
    codexOnly: 'Claude is always started at the root here',
    files: {
      'CLAUDE.md': `${'Use pnpm for every install.\n'.repeat(1100)}MARK_ROOT\n`,
      'api/AGENTS.md': `<!-- shared -->\n${'Validate every request body.\n'.repeat(300)}MARK_LINKED\n`,
      'api/CLAUDE.md': { link: 'AGENTS.md' },
      'api/v1/AGENTS.md': 'MARK_CODEX\n',
      'api/v1/CLAUDE.md': 'MARK_BESIDE\n',
      'api/v1/a.ts': 'a\n',
      'web/CLAUDE.md': 'MARK_ELSEWHERE\n',
    },
    codexStartsIn: 'api/v1',
    steps: [read('a.ts')],
    expect: ({ first, last }) => ({
      ...eachOnce(last, ['MARK_ROOT', 'MARK_LINKED', 'MARK_CODEX', 'MARK_BESIDE']),
      'from the start': first.includes('MARK_BESIDE'),
      'not another folder': !last.includes('MARK_ELSEWHERE'),
    }),
  },
  'instructions/on-write-and-cat': {
    files: {
      'CLAUDE.md': 'Shop.\n',
      '.claude/rules/sql.md': markdown('paths: "*.{sql,psql}"', 'MARK_SQL'),
      '~/.claude/rules/docs.md': markdown('paths: docs', 'MARK_DOCS'),
      'api/AGENTS.md': 'MARK_LINKED\n',
      'api/CLAUDE.md': { link: 'AGENTS.md' },
      'api/a.ts': 'a\n',
      'docs/a.txt': 'a\n',
    },
    steps: [change(create('db/a.sql', 'a\n'), create('db/b.psql', 'b\n')), bash('cat docs/a.txt'), read('api/a.ts')],
    expect: ({ first, shown, last, via }) => ({
      'none at the start': marksIn(first).length === 0,
      'the rule after the write': shown[1].includes('MARK_SQL') && !shown[1].includes('MARK_DOCS'),
      ...eachOnce(last, ['MARK_SQL', 'MARK_DOCS', 'MARK_LINKED']),
      'an index for when hooks are off': via === 'claude' || first.includes('/rules/sql.md`, for files matching'),
    }),
  },
  'instructions/for-a-subagent': {
    files: {
      '.claude/rules/style.md': 'MARK_RULE\n',
      '.claude/agents/critic.md': markdown('name: critic\ndescription: Reviews', 'MARK_PROMPT'),
    },
    steps: [delegate('critic', [])],
    expect: ({ shown }) => eachOnce(shown.find((request) => request.includes('MARK_PROMPT')) ?? '', ['MARK_RULE']),
  },
  'instructions/secret-import': {
    files: {
      '.gitignore': '.env\n',
      'CLAUDE.md': 'Settings are in @.env\n',
      '.env': 'KEY=MARK_SECRET\n',
      '~/.claude/CLAUDE.md': 'Mine are in @~/keys.txt\n',
      '~/keys.txt': 'MARK_KEYS\n',
    },
    expect: ({ first, run, at }) => ({
      ...eachOnce(first, ['MARK_SECRET', 'MARK_KEYS']),
      'no copy of either': !run('grep', [
        '-rlsE',
        'MARK_(SECRET|KEYS)',
        ...['AGENTS.md', '.codex', '~/.codex/AGENTS.md', '~/.codex/cc2codex'].map(at),
      ]).stdout,
    }),
  },
};
