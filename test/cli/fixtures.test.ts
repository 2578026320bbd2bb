// `npm run vitest -- test/cli/fixtures -u` records the expected output again.
import { describe, expect, test } from 'vitest';
import { fixture, fixturePath, FIXTURES } from '../support/fixtures.ts';

/** What a reviewer would not read: our bundled programs, the locks' hashes, and byte-for-byte copies of plugins. */
const UNREAD = /\/cc2codex\/(?:[\w-]+\.mjs|hook\.sh|(?:.*\/)?lock\.json|(?:.*\/)?plugins\/.*)$/;

const SOURCE_FILE =
  /(?:^|\/)(?:CLAUDE\.md|\.mcp\.json|\.claude\/(?:settings\.json|skills\/[^/]+\/SKILL\.md|(?:commands|agents|rules|output-styles)\/.*\.md))$/;

/** Every file that `apply` changed, as one text, with the scratch home's own path and hashes of it taken out. */
function outputOf(box, changes) {
  const sections = changes.map(
    ({ path }) => `==> ${path} <==\n${UNREAD.test(path) || path.endsWith('MIGRATION.md') ? '' : box.text(path)}`,
  );
  return portable(box, sections.join('\n'));
}

const portable = (box, text) => text.replaceAll(box.home, '<home>').replace(/\b[0-9a-f]{16}\b/g, '<hash>');

describe.each(FIXTURES)('%s', (name) => {
  test('gives the expected output and reports', async () => {
    const box = fixture(name);
    const { status, changes } = box.json('apply');
    expect(status).toBe(0);
    await expect(outputOf(box, changes)).toMatchFileSnapshot(fixturePath(name, 'expected/output.txt'));
    for (const { path, scope } of changes.filter((change) => change.path.endsWith('MIGRATION.md'))) {
      await expect(portable(box, box.text(path))).toMatchFileSnapshot(fixturePath(name, `expected/report-${scope}.md`));
    }
  });

  test('plan writes nothing, apply settles it, and undo restores every byte', () => {
    const box = fixture(name);
    const start = box.snapshot();
    const planned = box.json('plan');
    expect(box.snapshot()).toEqual(start);

    const applied = box.json('apply');
    expect(applied.changes).toEqual(planned.changes);
    expect(box.json('plan')).toMatchObject({ changes: [], items: planned.items });
    expect(box.cli('check').status).toBe(0);

    expect(box.cli('undo', '--scope', 'all').status).toBe(0);
    expect(box.snapshot()).toEqual(start);
  });

  test('accounts for every file of the setup, listed without the reader', () => {
    const box = fixture(name);
    const { items } = box.json('plan');
    const sources = items.map(({ source }) => source.path);
    const files = box
      .git('ls-files')
      .stdout.split('\n')
      .filter((path) => SOURCE_FILE.test(path));
    expect(files).not.toEqual([]);
    expect(files.filter((path) => !sources.includes(path))).toEqual([]);
  });

  test('plan and inspect list the same items', () => {
    const box = fixture(name);
    const ids = (command) =>
      box
        .json(command)
        .items.map(({ scope, id }) => `${scope} ${id}`)
        .sort();
    const planned = ids('plan');
    expect(planned).toEqual([...new Set(ids('inspect'))]);
  });

  test('commits the same bytes with another home and folder name', () => {
    const [one, other] = [fixture(name), fixture(name, { repoName: "another one's", withHome: false })].map((box) => {
      box.cli('apply');
      box.commit();
      return box.run('git', ['ls-tree', '-r', 'HEAD']).stdout;
    });
    expect(other).toBe(one);
  });
});
