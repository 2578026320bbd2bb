// What the home's entries give the model in a repository that nobody has converted.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { rulePaths, writtenPaths } from '../../src/claude/rules/instruction-text.ts';
import { markdown } from '../parity/kit.mjs';
import { convertedProject, shellCall } from '../support/runtime.ts';

function clonedLater(files, home = {}) {
  const box = convertedProject({ '~/.claude/commands/mine.md': 'Mine.\n', ...home });
  box.write(typeof files === 'function' ? files(box) : files);
  box.commit();
  let calls = 0;
  const marks = (event, fields, folder) => {
    const answer = box.send(
      event,
      { session_id: folder.replace(/\W/g, '-'), ...fields },
      { scope: 'home', cwd: box.at(folder) },
    );
    return answer.hookSpecificOutput?.additionalContext.match(/MARK_\w+/g) ?? [];
  };
  return {
    ...box,
    atStart: (folder = '.') => marks('SessionStart', { source: 'startup' }, folder),
    after: (command, folder = '.') =>
      marks('PostToolUse', { ...shellCall(command, `c${calls++}`), tool_response: '' }, folder),
  };
}

const NESTED = {
  'CLAUDE.md': 'MARK_ROOT @docs/style.md @package.json\n',
  'docs/style.md': 'MARK_IMPORT\n',
  'package.json': '{ "name": "MARK_JSON" }\n',
  '.claude/rules/deep': { link: '../../shared' },
  'shared/always.md': markdown('paths: null', 'MARK_RULE'),
  '.claude/rules/sql.md': `\uFEFF${markdown('paths:\n  - "**/*.{sql,psql}"', 'MARK_SQL')}`.replaceAll('\n', '\r\n'),
  'api/CLAUDE.md': 'MARK_API\n',
  'api/a.txt': '',
  'db/a.sql': '',
  'web/a.txt': '',
};

test('each file comes when Claude would load it, and once', () => {
  const box = clonedLater(NESTED);
  expect(box.atStart()).toEqual(['MARK_ROOT', 'MARK_IMPORT', 'MARK_JSON', 'MARK_RULE']);
  const reads = ['web/a.txt', 'db/a.sql', 'api/a.txt', 'api/a.txt'].map((path) => box.after(`cat ${path}`));
  expect(reads).toEqual([[], ['MARK_SQL'], ['MARK_API'], []]);
  expect(box.atStart('api')).toEqual(['MARK_ROOT', 'MARK_IMPORT', 'MARK_JSON', 'MARK_RULE', 'MARK_API']);
  expect(box.after('cat ../db/a.sql', 'api')).toEqual(['MARK_SQL']);
});

test.each([['a repository'], ['a plain folder']])('%s brings in nothing from outside, and nothing personal', (kind) => {
  const box = clonedLater((one) => ({
    '~/notes/a.md': 'MARK_HOME\n',
    '~/work/beside.md': 'MARK_BESIDE\n',
    'CLAUDE.md': `MARK_ROOT @~/notes/a.md @../beside.md @${one.at('~/notes/a.md')} @out/a.md @.env @.git/HEAD @denied.md\n`,
    out: { link: one.at('~/notes') },
    '.claude/CLAUDE.md': { link: one.at('~/notes/a.md') },
    '.claude/rules/all': { link: one.at('~/notes') },
    '.claude/rules/one.md': { link: one.at('~/notes/a.md') },
    '.claude/settings.json': { permissions: { deny: ['Read(/denied.md)'] } },
    '.gitignore': '.env\n',
    '.env': 'KEY=MARK_ENV\n',
    'denied.md': 'MARK_DENIED\n',
    'sub/a.txt': '',
  }));
  if (kind !== 'a repository') box.write({ '.git': null });
  expect([box.atStart(), box.atStart('sub')]).toEqual([['MARK_ROOT'], ['MARK_ROOT']]);
});

test('claudeMdExcludes holds, and a converted project gets nothing from the home', () => {
  const box = clonedLater(NESTED, {
    '~/.claude/settings.json': { claudeMdExcludes: ['**/rules/deep/**', '**/shop/CLAUDE.md'] },
  });
  expect(box.atStart('api')).toEqual(['MARK_API']);
  box.must('apply');
  expect(box.atStart()).toEqual([]);
});

test("the runtime reads a rule's paths as the YAML library does", () => {
  const pattern = fc.constantFrom('src/**/*.ts', '**/*.{js,ts}', '*.md', 'a b/**', 'app/[id]/*', 'docs/', '**');
  const style = fc.record({
    collectionStyle: fc.constantFrom('block', 'flow'),
    defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
    defaultKeyType: fc.constant('PLAIN'),
    indentSeq: fc.boolean(),
  });
  const value = fc.oneof(fc.array(pattern, { maxLength: 4 }), pattern);
  fc.assert(
    fc.property(value, style, (paths, options) => {
      const written = stringify(paths, options).trimEnd();
      const block = `title: x\npaths:${written.startsWith('- ') ? '\n' : ' '}${written.replaceAll('\n]', '\n ]')} # why\nother:\n  - y\n`;
      expect(rulePaths(writtenPaths(block))).toEqual(rulePaths(paths));
    }),
  );
});
