import { expect, test } from 'vitest';
import { installed } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const KIT = { kit: { 'commands/go.md': 'Go.\n' } };
const enabling = (...names) => ({ enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@demo`, true])) });

test.each([
  ['the project', [], '.', 'plugin/kit'],
  ['the project and the home', ['kit'], '.', 'plugin/kit'],
  ['a package', [], 'web', 'plugin/web/kit'],
])('a plugin that %s enables works for whoever has installed it', (_where, enabled, folder, id) => {
  const box = project(({ home }) => ({
    ...installed(home, KIT, { enabled }),
    [`${folder}/.claude/settings.json`]: enabling('kit'),
  }));
  const { stdout } = box.must('apply');
  expect(stdout).not.toMatch(/does not work/i);
  expect(stdout).toContain(`You have your own copy of ${id},`);
  for (const scope of ['project', 'all']) {
    const strict = box.cli('check', '--strict', '--scope', scope);
    expect(strict.status).toBe(2);
    expect(strict.stdout).not.toMatch(/does not work/i);
    expect(strict.stdout.split('Not in the repository')[1]).toContain(id);
  }
});

test('one that is not installed does not work, and the report is the same for everybody', () => {
  const settings = { '.claude/settings.json': enabling('kit', 'other') };
  const [mine, theirs] = [project(({ home }) => ({ ...installed(home, KIT), ...settings })), project(settings)];
  expect(mine.must('apply').stdout).toMatch(/^Not read +plugin\/other$/m);
  expect(theirs.must('apply').stdout).toMatch(/^Not read +plugin\/kit, plugin\/other$/m);
  expect(mine.text('.codex/MIGRATION.md')).toBe(theirs.text('.codex/MIGRATION.md'));
});
