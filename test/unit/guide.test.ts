// `npm run vitest -- test/unit/guide -u` writes the pages of docs/reference again.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { toJSONSchema } from 'zod/mini';
import { sortedBy } from '../../src/base/collections.ts';
import { bundle } from '../../src/cli/commands/bundle.ts';
import { eject } from '../../src/cli/commands/eject.ts';
import { init } from '../../src/cli/commands/init.ts';
import { inspect } from '../../src/cli/commands/inspect.ts';
import { check, apply, plan, undo } from '../../src/cli/commands/plan.ts';
import { PLUGIN_COMMANDS } from '../../src/cli/commands/plugin.ts';
import { verify } from '../../src/cli/commands/verify.ts';
import { FLAGS } from '../../src/cli/flags.ts';
import { SETTING_ROWS } from '../../src/convert/settings.ts';
import { HOOK_EVENTS } from '../../src/model/hooks.ts';
import { HOOK_NOTES } from '../../src/model/notes/hooks.ts';
import { NOTES } from '../../src/model/notes/index.ts';
import { PERMISSION_NOTES } from '../../src/model/notes/permissions.ts';
import { SETTING_NOTES } from '../../src/model/notes/settings.ts';
import { SKILL_NOTES } from '../../src/model/notes/skills.ts';
import { SOURCE_NOTES } from '../../src/model/notes/source.ts';
import { TARGET_NOTES } from '../../src/model/notes/targets.ts';
import { OPTIONS } from '../../src/model/options.ts';
import { OUTCOME_MEANINGS } from '../../src/model/outcome.ts';
import { document, code, plain, table } from '../../src/report/text.ts';
import { OPTIONS_FILE } from '../../src/sync/options.ts';
import { CLI, ROOT } from '../support/binaries.mjs';

const COMMANDS = [init, plan, apply, check, undo, verify, inspect, bundle, eject];
const ALL_COMMANDS = [...COMMANDS, ...PLUGIN_COMMANDS.map((one) => ({ ...one, usage: `plugin ${one.usage}` }))];

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

const flagTable = (options: object) =>
  table(
    ['Flag', 'Meaning', 'Default'],
    Object.entries(options).map(([name, { alias, type, choices, describe, defaultDescription = '' }]) => [
      [alias && `-${alias}`, type === 'boolean' ? `--${name}` : `--${name} VALUE`].filter(Boolean).map(code).join(', '),
      choices ? `${describe}. One of ${choices.map(code).join(', ')}` : describe,
      defaultDescription,
    ]),
  );

const noteRow = ([name, { outcome, concern, message, fix }]) => [
  code(name),
  [outcome, concern && `_${concern}_`].filter(Boolean).join(', '),
  message,
  fix ?? '',
];

const REFERENCE = {
  flags: [
    ['# Flags'],
    ['```sh', "cc2codex apply --exclude 'hook/Notification/*' --exclude agent/critic --no-link-skills", '```'],
    [
      '`--exclude`, `--plugin` and `--model` can be repeated, and `--no-NAME` takes a switch back. `apply` keeps each',
      '*remembered* flag in the [options file](../commands.md#the-options-file). Every command takes `--help`, `--version` and these:',
    ],
    flagTable({ directory: FLAGS.directory, json: FLAGS.json }),
    ...ALL_COMMANDS.flatMap(({ usage, summary, options }) => [
      [`## ${code(usage)}`],
      [`${summary}.`],
      Object.keys(options).length > 0 ? flagTable(options) : [],
    ]),
  ],
  'hook-events': [
    ['# Hook events'],
    ['```sh', 'cc2codex inspect hooks   # your hooks, with their events', '```'],
    [
      "Each of Claude's events, with the best [outcome](notes.md#outcomes) of a hook on it and the Codex event that runs it.",
    ],
    table(
      ['Claude event', 'Outcome', 'Runs on', 'Difference or reason'],
      Object.entries(HOOK_EVENTS).map(([name, { outcome, on = [], remark = '' }]) => [
        name,
        outcome,
        on.join(', '),
        plain(remark),
      ]),
    ),
  ],
  settings: [
    ['# Settings'],
    ['```sh', 'cc2codex inspect settings   # your keys, with their files', '```'],
    ["What each key of Claude's settings becomes. A key that is not listed here is reported as unknown."],
    table(
      ['Keys', 'Become'],
      SETTING_ROWS.map(({ keys, becomes }) => [keys.map(code).join(', '), becomes]),
    ),
  ],
  notes: [
    ['# Outcomes and notes'],
    ['```sh', 'cc2codex plan --verbose   # every item, with its outcome and notes', '```'],
    ['## Outcomes'],
    table(
      ['Outcome', 'Meaning'],
      Object.entries(OUTCOME_MEANINGS).map(([name, meaning]) => [code(name), meaning]),
    ),
    ['## Note codes'],
    [
      'A code never changes its meaning, and the [changelog](../../CHANGELOG.md#retired-note-codes) lists those that are no',
      'longer given. "At best" is the best outcome that an item with the note can have. The report lists a _guard_ note under',
      '"Guards that are weaker in Codex", and a _person_ note under "Needs a person".',
    ],
    table(['Code', 'At best', 'Meaning', 'Fix'], sortedBy(Object.entries(NOTES), ([name]) => name).map(noteRow)),
  ],
};

test.each(Object.entries(REFERENCE))('docs/reference/%s.md is what the code says', async (name, blocks) => {
  const page = document([['<!-- Generated by `npm run vitest -- test/unit/guide -u`. -->'], ...blocks]);
  await expect(page).toMatchFileSnapshot(join(ROOT, `docs/reference/${name}.md`));
});

test('docs/reference/options.schema.json is what the validator accepts', async () => {
  const schema = { title: 'cc2codex options', ...toJSONSchema(OPTIONS_FILE, { target: 'draft-7', io: 'input' }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, 'docs/reference/options.schema.json'),
  );
});

test('the manual has every command and every option key', () => {
  const help = execFileSync(process.execPath, [CLI, '--help'], { encoding: 'utf8' });
  const usages = [...help.split('Options:')[0].matchAll(/^ {2}cc2codex (.+?) {2}/gm)].map(([, usage]) => usage);
  expect(usages).toEqual([...COMMANDS.map(({ usage }) => usage), 'plugin', 'completion']);
  const names = [...usages.map((usage) => usage.split(' ')[0]), ...Object.keys(OPTIONS)];
  expect(names.filter((name) => !new RegExp(`\`${name}[\` ]`).test(read('docs/commands.md')))).toEqual([]);
});

test('every note that lowers an outcome or raises a concern says what to do', () => {
  const needsFix = ({ outcome, concern }) => concern || ['partial', 'manual', 'invalid'].includes(outcome);
  expect(Object.keys(NOTES).filter((name) => needsFix(NOTES[name]) && !NOTES[name].fix)).toEqual([]);
});

test('every note code is defined once', () => {
  const catalogs = [HOOK_NOTES, PERMISSION_NOTES, SETTING_NOTES, SKILL_NOTES, SOURCE_NOTES, TARGET_NOTES];
  expect(catalogs.flatMap(Object.keys).toSorted()).toEqual(Object.keys(NOTES).toSorted());
});

test('every note code is named beyond its definition', () => {
  const words = filesIn('src', '.ts').flatMap((path) => read(path).match(/[a-z-]+/g));
  expect(Object.keys(NOTES).filter((name) => words.indexOf(name) === words.lastIndexOf(name))).toEqual([]);
});

/** Whether the file exists, and has the heading that the link names. */
function resolves(link) {
  const [path, anchor] = link.split('#');
  if (!existsSync(join(ROOT, path))) return false;
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, '')
      .replaceAll(' ', '-');
  return (
    !anchor ||
    read(path)
      .match(/^#+ .+/gm)
      .map(anchorOf)
      .includes(anchor)
  );
}

test('every link in the manual resolves', () => {
  const links = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)]+)/g)].map(([, link]) => ({
      page,
      link: link.startsWith('#') ? page + link : join(dirname(page), link),
    })),
  );
  expect(links.filter(({ link }) => !resolves(link))).toEqual([]);
});
