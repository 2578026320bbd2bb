import { chmodSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hooks, markdown, on } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const GOOD = { '.claude/commands/good.md': 'Still here' };
const SKILL = '.claude/skills/s';

/** Plans under a small heap, checks that the good command still converts, and returns the other items. */
function planned(box, command = [process.execPath]) {
  const args = [...command.slice(1), '--max-old-space-size=256', CLI, 'plan', '--json'];
  const { status, stdout, stderr } = box.run(command[0], args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const { items } = JSON.parse(stdout);
  expect(items).toContainEqual(expect.objectContaining({ id: 'command/good', outcome: 'native' }));
  return items.filter(({ id }) => id !== 'command/good');
}

const noted = (items) => Object.fromEntries(items.map(({ source, notes }) => [source.path, notes[0]?.code]));

test('files with a byte order mark and CRLF convert to the same bytes as clean ones', () => {
  const files = {
    'CLAUDE.md': '# Shop\n\n<!-- note -->\n@docs/my\\ style.md\n',
    'docs/my style.md': 'Стиль\n',
    '.claude/settings.json': JSON.stringify({ hooks: { Stop: [on('', 'true')] } }, null, 2),
    '.mcp.json': JSON.stringify({ mcpServers: { db: { command: 'db' } } }, null, 2),
    '.claude/rules/api.md': markdown('paths:\n  - "api/**"', 'Rule'),
    '.claude/commands/fix.md': markdown('description: Use when: it fails\nargument-hint: [a] [b]', 'Fix\n$ARGUMENTS'),
    '.claude/agents/critic.md': markdown('name: critic\ndescription: >\n  Two\n  lines', 'Be\nharsh'),
    [`${SKILL}/SKILL.md`]: markdown('description: 日本語', 'One\nTwo'),
  };
  const [clean, untidy] = [(text) => text, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`].map((save) => {
    const box = project(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)])));
    const { items } = box.json('apply');
    return [items, box.snapshot('.codex'), box.snapshot('.agents'), box.text('AGENTS.md')];
  });
  expect(untidy).toEqual(clean);
});

test('link loops, pipes and devices neither hang nor crash', () => {
  const box = project({
    ...GOOD,
    'CLAUDE.md': { link: 'CLAUDE.md' },
    '.mcp.json': { link: '/dev/zero' },
    '.claude/commands/again': { link: '..' },
    '.claude/commands/gone.md': { link: 'nowhere.md' },
    '.claude/settings.json/a': 'A folder',
    '~/.claude/CLAUDE.md': '@pipe.md',
    '~/.claude/skills/s/SKILL.md': 'Skill',
    '~/.claude/skills/s/up': { link: '/' },
  });
  box.run('mkfifo', ['~/.claude/settings.json', '~/.claude/pipe.md', '~/.claude/skills/s/pipe'].map(box.at));
  expect(noted(planned(box))).toEqual({
    'CLAUDE.md': 'source-unreadable',
    '.mcp.json': 'source-unreadable',
    '.claude/commands/again': 'source-not-loaded',
    '.claude/commands/gone.md': 'source-unreadable',
    '.claude/settings.json': 'source-unreadable',
    '~/.claude/CLAUDE.md': undefined,
    '~/.claude/settings.json': 'source-unreadable',
    '~/.claude/skills/s/SKILL.md': 'source-files-unreadable',
  });
});

test('a file or folder without permission is named', () => {
  const box = project({ ...GOOD, '.claude/settings.json': {}, '.claude/agents/a.md': 'A' });
  for (const path of ['.claude/settings.json', '.claude/agents']) chmodSync(box.at(path), 0);
  // Root reads anything, unless it gives that up.
  const lesser = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const items = planned(box, [...lesser, process.execPath]);
  chmodSync(box.at('.claude/agents'), 0o755);
  expect(noted(items)).toEqual({ '.claude/settings.json': 'source-unreadable', '.claude/agents': 'source-unreadable' });
  expect(JSON.stringify(items)).toContain('permission denied');
});

test('input past a limit is refused, and the rest converts', () => {
  const aliases = 'bcdefghij'.split('').map((name, n) => `${name}: &${name} [${`*${'abcdefghi'[n]},`.repeat(9)}]`);
  const refused = {
    'CLAUDE.md': 'x'.repeat(5 << 20),
    '.claude/settings.json': `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
    '.mcp.json': `{"a":[${'0,'.repeat(1_000_000)}0]}`,
    '.claude/commands/aliases.md': markdown(['a: &a [x]', ...aliases].join('\n'), 'Body'),
    '.claude/commands/cycle.md': markdown('a: &a [*a]', 'Body'),
    '.claude/commands/deep.md': markdown(`a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'Body'),
    '.claude/commands/open.md': markdown(`a:\n ${'['.repeat(60_000)}`, 'Body'),
    '~/.claude/settings.json': { claudeMdExcludes: [`${'*a'.repeat(30)}b`] },
    '.claude/commands/long.md': markdown('a: b\n'.repeat(100_000), 'Body'),
    '.claude/rules/braces.md': markdown(`paths: "${'{a,b}'.repeat(40)}"`, 'Body'),
    [`${SKILL}/SKILL.md`]: 'Holds a huge file',
    '~/.claude/skills/doubling/SKILL.md': 'Holds 2^25 paths',
  };
  const links = Array.from({ length: 25 }, (_, n) =>
    ['a', 'b'].map((name) => [`~/d/${n}/${name}`, { link: `../${n + 1}` }]),
  );
  const box = project({
    ...GOOD,
    '~/.claude/skills/doubling/d': { link: '../../../d/0' },
    ...Object.fromEntries(links.flat()),
  });
  box.write({ ...refused, [`${SKILL}/huge`]: '' });
  truncateSync(box.at(`${SKILL}/huge`), 2 ** 30);
  expect(noted(planned(box))).toEqual(
    Object.fromEntries(Object.keys(refused).map((path) => [path, 'source-over-limit'])),
  );
});

test('large files fill a scope up to its limits, and the rest are refused', () => {
  const large = `$1 → ${'x'.repeat(3 << 20)}`;
  const copies = (count, pathOf) => Array.from({ length: count }, (_, n) => [pathOf(n), `${n} ${large}`]);
  const box = project({
    '.claude/commands/a-good.md': 'Still here',
    ...Object.fromEntries([
      ...copies(3, (n) => `.claude/rules/${n}.md`),
      ...copies(30, (n) => `.claude/commands/large-${n}.md`),
    ]),
  });
  const { status, stdout } = box.run(process.execPath, ['--max-old-space-size=256', CLI, 'apply', '--json']);
  expect(status).toBe(0);
  const refused = JSON.parse(stdout).items.filter(({ notes }) => notes[0]?.code === 'source-over-limit');
  expect(['rule', 'command'].map((wanted) => refused.filter(({ kind }) => kind === wanted).length)).toEqual([2, 23]);
  expect(box.exists('.agents/skills/a-good/SKILL.md')).toBe(true);
});

test('long runs of one sign within the limits are read', () => {
  const runs = ['<!--', '`', ' @', '*', '@_', ' ', '> ', '<!-- a -->', '\n', '{'].map((sign) => sign.repeat(30_000));
  const box = project({
    ...GOOD,
    '~/.claude/CLAUDE.md': runs.map((run) => `@${run}@`).join('\n\n'),
    '.claude/commands/a.md': markdown(`a: "${' '.repeat(50_000)}"`, 'Body'),
    ...hooks({ Stop: [on('', '$('.repeat(9000), '"'.repeat(300_000))] }),
  });
  expect(planned(box).map(({ outcome }) => outcome)).not.toContain('invalid');
});
