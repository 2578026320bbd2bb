// What we print is read in the user's repository, which has none of our pages, and by teammates who have only a clone.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { hooks, markdown, on, script } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const renderer = createRequire(`${ROOT}test/tools/`)('markdown-it')({ html: true, linkify: true });

test('neither the CLI, the programs that it writes nor the action names a page of the manual', () => {
  const programs = readdirSync(`${ROOT}dist`).filter((name) => !name.endsWith('.txt'));
  expect(programs).toContain('cli.cjs');
  for (const path of ['action.yml', 'bin/cc2codex.js', ...programs.map((name) => `dist/${name}`)]) {
    const text = readFileSync(ROOT + path, 'utf8').replace(/\\\n|^\s*(?:\/\/|\/?\*).*/gm, '');
    // The one example of a `--report` path.
    const named = text.replaceAll('--report docs/codex.md', '').match(/(?<![\w./-])docs\/[\w/-]+\.md/g) ?? [];
    expect(named, path).toEqual([]);
  }
});

const ODD = 'a [b](c) #1 é';
const setupIn = (folder) =>
  Object.fromEntries(
    Object.entries({
      '.claude/settings.json': {
        ...hooks({ Stop: [on('', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/stop.sh')] })['.claude/settings.json'],
        permissions: { deny: ['Read(.env)'] },
      },
      '.claude/hooks/stop.sh': script('true'),
      [`.claude/agents/${ODD}.md`]: markdown('name: scout\ndescription: Scouts', 'Look.'),
      '.claude/commands/ship.md': 'Ship it.\n',
      '.claude/commands/ignored.md': 'Mine.\n',
    }).map(([path, body]) => [folder + path, body]),
  );

test.each([
  ['at its usual place', '', [], '.codex/MIGRATION.md'],
  ['at another path', '', ['--report', 'notes/for all/codex.md'], 'notes/for all/codex.md'],
  ['in a package', 'apps/my web/', ['--report', 'codex.md'], 'apps/my web/.codex/MIGRATION.md'],
])('a report %s has no link, and each path that it names is committed', (_where, folder, flags, path) => {
  const box = project({
    ...setupIn(''),
    ...setupIn(folder),
    '.gitignore': 'ignored.md\n',
    '~/kit/.claude-plugin/plugin.json': { name: 'kit' },
    '~/kit/commands/go.md': 'Go.\n',
  });
  box.must('apply', '--plugin', box.at('~/kit'), ...flags);
  box.commit();
  const html = renderer.render(box.text(path));
  expect(html).not.toMatch(/<a |<img /);

  const spans = [...html.matchAll(/<code>([^<]*)<\/code>/g)].map(([, text]) => text);
  const named = spans.filter((text) => /^(?:\.claude|\.codex|\.agents|cc2codex|docs)\/|^runtime\.mjs$/.test(text));
  expect(named).toEqual(expect.arrayContaining([`.claude/agents/${ODD}.md`, '.claude/hooks/', '.codex/cc2codex/']));
  const isCommitted = (name) => box.git('cat-file', '-e', `HEAD:${folder}${name}`).status === 0;
  expect(named.filter((name) => !isCommitted(name))).toEqual([]);
});
