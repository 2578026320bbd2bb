// Names and the skill list, in the real Codex.
import { expect, test } from 'vitest';
import { skillRejectionOf } from '../../src/codex/skills.ts';
import { installed, markdown } from '../parity/kit.mjs';
import { inputOf, runCodex } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const command = (path, mark, more = '') => ({ [`${path}.md`]: markdown(`description: x\n${more}`, `BODY_${mark}`) });
const send = async (box, prompt, cwd = box.repo) => (await runCodex({ home: box.home, cwd, prompt })).requests;
const bodiesFor = async (...args) => JSON.stringify(await send(...args)).match(/BODY_\w+/g) ?? [];
const apply = (box, ...args) => {
  const plan = box.json('apply', '--trust', ...args);
  expect(plan.status).toBe(0);
  return plan;
};

test('every name in the plan loads exactly its own body', async () => {
  const names = [
    'db/reset',
    'db-reset',
    'a.b',
    'sp ace',
    'a-b',
    'Path',
    'skill-creator',
    'ревью',
    '__proto__',
    'x'.repeat(70),
  ];
  const box = project({
    ...Object.assign({}, ...names.map((name, index) => command(`.claude/commands/${name}`, index))),
    ...command('.claude/skills/ship/SKILL', 'project'),
    ...command('~/.claude/commands/db-reset', 'user'),
    ...command('~/.claude/commands/skill-creator', 'mine'),
  });
  const typed = apply(box).items.flatMap(({ becomes }) => becomes ?? []);
  const bodies = await bodiesFor(box, `Use ${typed.join(' ')}`);
  expect(typed).toHaveLength(names.length + 3);
  expect([bodies.length, new Set(bodies).size]).toEqual([typed.length, typed.length]);
});

test("a package's namesake is typed with its folder at the root, and plainly in the package", async () => {
  const box = project({
    ...command('.claude/skills/ship/SKILL', 'root'),
    ...command('apps/web/.claude/skills/ship/SKILL', 'package'),
  });
  apply(box);
  expect(await bodiesFor(box, '$ship')).toEqual(['BODY_root']);
  expect(await bodiesFor(box, '$apps/web:ship')).toEqual(['BODY_package']);
  expect(await bodiesFor(box, '$ship', box.at('apps/web'))).toEqual(['BODY_package']);
});

test("the user's skill yields to the project's, and keeps its new name in other projects", async () => {
  const box = project({
    ...command('.claude/commands/deploy', 'project'),
    ...command('~/.claude/commands/deploy', 'user'),
    '~/work/other/CLAUDE.md': 'Other.\n',
  });
  apply(box);
  const other = box.at('~/work/other');
  expect(apply(box, '-C', other).items.find(({ id }) => id === 'command/deploy').becomes).toBe('$user:deploy');
  expect(await bodiesFor(box, '$deploy')).toEqual(['BODY_project']);
  expect(await bodiesFor(box, '$user:deploy')).toEqual(['BODY_user']);
  expect(await bodiesFor(box, '$deploy', other)).toEqual(['BODY_user']);
});

test('a short name gives way to a real one, and is refused when two plugins have it', async () => {
  const parts = (mark) => ({
    ...command('commands/audit', mark),
    ...command(`commands/${mark}`, mark),
    'commands/status.md': '!`pwd`',
  });
  const box = project(({ home }) => ({
    ...installed(home, { one: parts('one'), two: parts('two'), three: parts('three') }),
    ...command('.claude/commands/one', 'project'),
    '.claude/settings.local.json': { enabledPlugins: { 'three@demo': false } },
    '.gitignore': 'settings.local.json\n',
  }));
  apply(box);
  expect(await bodiesFor(box, '$two')).toEqual(['BODY_two']);
  expect(await bodiesFor(box, '$one')).toEqual(['BODY_project']);
  expect(await send(box, '$audit')).toEqual([]);
  expect(await bodiesFor(box, '$three')).toEqual([]);
});

test.each([
  [90, 'skill-description-cut', 0],
  [160, 'skill-description-cut', 80],
  [330, 'skill-not-listed', undefined],
])('with %i skills, the notes say what the model will miss', async (count, code, expected) => {
  const names = Array.from({ length: count }, (_, index) =>
    `task-number-${1000 + index}`.padEnd(expected === undefined ? 60 : 0, 'x'),
  );
  const descriptionOf = (index) => `${'word '.repeat(index % 2 === 0 ? 4 : 100)}end-of-${names[index]}`;
  const fileOf = (name, index) => [
    `.claude/commands/${name}.md`,
    markdown(`description: ${descriptionOf(index)}`, 'x'),
  ];
  const box = project(Object.fromEntries(names.map(fileOf)));
  const noted = apply(box).items.filter(({ notes }) => notes.some((note) => note.code === code));
  const list = inputOf((await send(box, 'go'))[0]).find(({ text }) => text.includes('Available skills')).text;
  const missed = names.filter((name) => !list.includes(expected === undefined ? `- ${name}:` : `end-of-${name}`));
  const claimed = noted.map(({ becomes }) => becomes.slice(1)).sort();
  if (expected === undefined) {
    // The list's exact room depends on the length of the paths in it.
    expect(claimed).toContain(missed.at(-1));
    expect(Math.abs(claimed.length - missed.length)).toBeLessThan(25);
  } else expect([claimed, claimed.length]).toEqual([missed, expected]);
});

test('the skills that cc2codex takes for rejected are those that Codex leaves out', async () => {
  const texts = [
    `\uFEFF${markdown('description: x', 'b')}`,
    `\n${markdown('description: x', 'b')}`,
    'No frontmatter.',
    '---\ndescription: x\nb',
    '--- \r\ndescription: x\r\n--- \r\nb',
    ...[
      'license: MIT',
      'description: ""',
      'description: [a]',
      'description: 12',
      'description: Use when: a\nargument-hint: [a] [b]',
      'description: `a` b',
      'description: "a" and "b"',
      'description: >\n  folded: text',
      'description: a\ndescription: b',
      'description: a\npaths: **/*.ts',
      'description: a\ntags:\n\t- b',
      'description: a\nmore text',
      'description: a\ntags: [\n  b\n]',
      'description: a\x1bb',
      'description: a\nlicense: !note b',
      'description: a\nmetadata: text',
      'description: a\nmetadata:\n  by: me',
      `description: a\nname: ${'n'.repeat(65)}`,
    ].map((fields) => markdown(fields, 'b')),
  ];
  const box = project(Object.fromEntries(texts.map((text, index) => [`.agents/skills/s${index}/SKILL.md`, text])));
  const sent = JSON.stringify(await send(box, 'go'));
  expect(texts.filter((text) => !skillRejectionOf(text, 's'))).toEqual(
    texts.filter((_, index) => sent.includes(`/s${index}/SKILL.md`)),
  );
});
