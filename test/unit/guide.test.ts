// `npm run vitest -- test/unit/guide -u` writes the guide's tables again.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { FLAGS } from '../../src/cli/flags.ts';
import { SETTING_ROWS } from '../../src/convert/settings/rows.ts';
import { sortedBy } from '../../src/base/collections.ts';
import { HOOK_EVENTS } from '../../src/model/hook-events.ts';
import { NOTES } from '../../src/model/notes/index.ts';
import { OUTCOME_MEANINGS } from '../../src/model/outcome.ts';
import { code, plain, table } from '../../src/report/markdown-text.ts';
import { ROOT } from '../support/binaries.mjs';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

const noteRow = ([name, { outcome, concern, message, fix }]) => [
  code(name),
  [outcome, concern && `_${concern}_`].filter(Boolean).join(', '),
  message,
  fix ?? '',
];

const TABLES = {
  outcomes: table(
    ['Outcome', 'Meaning'],
    Object.entries(OUTCOME_MEANINGS).map(([name, meaning]) => [code(name), meaning]),
  ),
  events: table(
    ['Claude event', 'Outcome', 'Runs on', 'Difference or reason'],
    Object.entries(HOOK_EVENTS).map(([name, { outcome, on = [], remark = '' }]) => [
      name,
      outcome,
      on.join(', '),
      plain(remark),
    ]),
  ),
  settings: table(
    ['Keys', 'Become'],
    SETTING_ROWS.map(({ keys, becomes }) => [keys.map(code).join(', '), becomes]),
  ),
  notes: table(['Code', 'At best', 'Meaning', 'Fix'], sortedBy(Object.entries(NOTES), ([name]) => name).map(noteRow)),
};

test("the guide's tables are those of the code", async () => {
  const filled = Object.entries(TABLES).reduce((guide, [name, lines]) => {
    const block = new RegExp(`(<!-- table:${name} -->\n)[^]*?(<!-- /table -->)`);
    expect(guide).toMatch(block);
    return guide.replace(block, (_, start, end) => `${start}\n${lines.join('\n')}\n\n${end}`);
  }, read('MIGRATION.md'));
  await expect(filled).toMatchFileSnapshot(join(ROOT, 'MIGRATION.md'));
});

test('every note that lowers an outcome or raises a concern says what to do', () => {
  const needsFix = ({ outcome, concern }) => concern || ['partial', 'manual', 'invalid'].includes(outcome);
  expect(Object.keys(NOTES).filter((name) => needsFix(NOTES[name]) && !NOTES[name].fix)).toEqual([]);
});

test('every note code is defined once, and given somewhere', () => {
  const sources = filesIn('src', '.ts');
  const textOf = (isCatalog) =>
    sources
      .filter((path) => path.includes('model/notes/') === isCatalog)
      .map(read)
      .join('\n');
  const [catalogs, rest] = [textOf(true), textOf(false)];
  expect(Object.keys(NOTES).filter((name) => !rest.includes(`'${name}'`))).toEqual([]);
  expect(catalogs.match(/^ {2}'?[a-z-]+'?: \{/gm)).toHaveLength(Object.keys(NOTES).length);
});

test('the manual has every flag, and no broken link', () => {
  expect(Object.keys(FLAGS).filter((flag) => !read('docs/commands.md').includes(`--${flag}`))).toEqual([]);
  const broken = ['README.md', 'CHANGELOG.md', 'MIGRATION.md', ...filesIn('docs', '.md')].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)]
      .filter(([, link]) => !existsSync(join(ROOT, dirname(page), link)))
      .map(([, link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
