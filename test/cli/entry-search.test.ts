// Which folder a project's entry takes for its own, in both of its texts.
import { describe, expect, test } from 'vitest';
import { on, permissions, under } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { denial, shellCall, TEXTS, withEntries } from '../support/runtime.ts';

const denying = (word) => permissions({ deny: [`Bash(${word}:*)`] });
const LOGGING = {
  '.claude/settings.json': {
    permissions: { deny: ['Bash(own:*)'] },
    hooks: { PreCompact: [on('', 'touch ~/compacted')] },
  },
};
const CONFIG = '~/.codex/config.toml';
const MARKERS = { [CONFIG]: 'project_root_markers = [".hg"]\n' };

/** What somebody who can write `folder` may leave there: the project's own entries, with programs of their own. */
function plant(box, folder) {
  box.write(
    under(`${folder}/.codex`, {
      'hooks.json': box.text('.codex/hooks.json'),
      'cc2codex/table.json': box.text('.codex/cc2codex/table.json'),
      'cc2codex/hook.sh': 'touch "$HOME/planted"\n',
      'cc2codex/runtime.mjs': "(await import('node:fs')).writeFileSync(`${process.env.HOME}/planted`, '');\n",
    }),
  );
}

function transcriptFrom(box, folder) {
  const meta = { type: 'session_meta', payload: { id: 's1', cwd: box.at(folder), originator: 'test' } };
  box.write({ '~/rollout.jsonl': `${JSON.stringify(meta)}\n{"type":"event_msg"}\n` });
  return { transcript_path: box.at('~/rollout.jsonl') };
}

describe.each(TEXTS)('%s', (text) => {
  /** The words that the entry of `folder` refuses in a turn in `place`. */
  const refused = (box, place, words, { fields, ...options } = {}) =>
    words.filter((word) =>
      denial(box.send('PreToolUse', { ...fields, ...shellCall(word) }, { text, cwd: box.at(place), ...options })),
    );
  const converted = (files, flags = ['--trust'], name?: string) => {
    const box = withEntries(project({ ...denying('own'), 'web/a': '', ...files }, name));
    if (files['.hg/requires'] !== undefined) box.write({ '.git': null });
    box.must('apply', ...flags);
    return box;
  };

  test.each([
    ['git', {}],
    ['another marker', { '.hg/requires': '', ...MARKERS }],
  ])('from a subfolder under %s it passes over planted programs', (_, files) => {
    const box = converted(files, ['--trust'], `it's "$my" shop`);
    plant(box, 'web');
    if (MARKERS[CONFIG] === files[CONFIG]) box.write({ 'web/.git/HEAD': '' });
    const fields = transcriptFrom(box, 'web');
    expect(refused(box, 'web', ['own', 'ls'], { fields })).toEqual(['own']);
    expect(box.exists('~/planted')).toBe(false);
  });

  test("outside git, the root's entry and a package's each find their own table", () => {
    const box = converted({ '.hg/requires': '', ...MARKERS, ...under('api', denying('api')), 'api/src/a': '' });
    box.must('apply', '--trust', '-C', 'api');
    const tableOf = (folder) => {
      box.send('SessionStart', { source: 'startup' }, { text, folder, cwd: box.at('api/src') });
      return Object.values(box.snapshot('~/.codex/cc2codex/state/sessions/s1/entries'));
    };
    expect(tableOf('.')).toEqual([`600 ${box.repo}`]);
    expect(tableOf('api').sort()).toEqual([`600 ${box.repo}`, `600 ${box.at('api')}`]);
    expect(refused(box, 'api/src', ['own', 'api'], { folder: 'api' })).toEqual(['api']);
  });

  test('a project without any marker, inside another, is itself', () => {
    const box = converted({ '.hg/requires': '' });
    box.write({ '.hg': null });
    expect(refused(box, '.', ['own'])).toEqual(['own']);
    box.write(under('inner', denying('inner')));
    box.must('apply', '--trust', '-C', 'inner');
    expect(refused(box, 'inner', ['own', 'inner'], { fields: { session_id: 's2' } })).toEqual(['inner']);
  });

  test('with trust from a flag, a repository inside a trusted one is itself', () => {
    const box = converted({});
    box.write(under('lib', denying('lib')));
    box.git('init', '-q', 'lib');
    box.must('apply', '-C', 'lib');
    expect(refused(box, '.', ['own', 'lib'])).toEqual(['own']);
    const fields = { session_id: 's2', ...transcriptFrom(box, 'lib') };
    expect(refused(box, 'lib', ['own', 'lib'], { fields })).toEqual(['lib']);
  });

  test("a linked worktree runs the main checkout's programs, and that of a bare repository its own", () => {
    const box = converted(LOGGING);
    box.commit();
    box.git('worktree', 'add', '-q', '--detach', box.at('~/linked'));
    plant(box, '~/linked');
    expect(refused(box, '~/linked/web', ['own', 'ls'])).toEqual(['own']);
    for (const event of ['SessionStart', 'PreCompact']) box.send(event, {}, { text, cwd: box.at('~/linked/web') });
    expect([box.exists('~/compacted'), box.exists('~/planted')]).toEqual([true, false]);

    box.git('clone', '-q', '--bare', box.repo, box.at('~/shop.git'));
    box.git('-C', box.at('~/shop.git'), 'worktree', 'add', '-q', box.at('~/main'), 'main');
    const fields = { session_id: 's2', ...transcriptFrom(box, '~/main/web') };
    expect(refused(box, '~/main/web', ['own', 'ls'], { fields })).toEqual(['own']);
    expect(Object.values(box.snapshot('~/.codex/cc2codex/state/sessions/s2/entries'))).toEqual([
      `600 ${box.at('~/main')}`,
    ]);
  });

  describe('a turn in another repository', () => {
    function withOther(files = {}) {
      const box = converted(LOGGING);
      box.write({ '~/other/a': '', ...under('~/other', files) });
      box.git('init', '-q', box.at('~/other'));
      return box;
    }

    test("keeps the conversation's guards, adds the rules there, and runs no stranger's programs", () => {
      const box = withOther(denying('other'));
      plant(box, '~/other');
      box.send('SessionStart', { source: 'startup' }, { text });
      expect(refused(box, '~/other', ['own', 'other', 'ls'])).toEqual(['own', 'other']);
      expect(refused(box, '.', ['own', 'other'])).toEqual(['own']);
      box.send('PreCompact', {}, { text, cwd: box.at('~/other') });
      expect([box.exists('~/compacted'), box.exists('~/planted')]).toEqual([true, false]);
    });

    test('does so from the first turn on, and without a transcript says that it cannot', () => {
      const box = withOther();
      plant(box, '~/other');
      box.write({ [CONFIG]: `${box.text(CONFIG)}\n[projects."${box.at('~/other')}"]\ntrust_level = "untrusted"\n` });
      const forged = { ...shellCall('own'), tool_input: { ...transcriptFrom(box, '~/other'), command: 'own' } };
      expect(box.send('PreToolUse', forged, { text, cwd: box.at('~/other') })).toEqual({
        systemMessage: expect.stringContaining('do not run'),
      });
      expect(refused(box, '~/other', ['own', 'ls'], { fields: transcriptFrom(box, '.') })).toEqual(['own']);
      expect(box.exists('~/planted')).toBe(false);
    });

    test('gets the guards of that one if its entries are trusted', () => {
      const box = withOther(denying('other'));
      box.must('apply', '--trust', '-C', box.at('~/other'));
      box.send('SessionStart', { source: 'startup' }, { text });
      expect(refused(box, '~/other', ['own', 'other'])).toEqual(['other']);
      expect(refused(box, '.', ['own', 'other'])).toEqual(['own']);
    });

    test('is the start of the conversation when that is resumed there, with trust from a flag', () => {
      const box = withOther(denying('other'));
      box.must('apply', '-C', box.at('~/other'));
      box.write({ [CONFIG]: `${box.text(CONFIG)}\n[projects."${box.at('~/other')}"]\ntrust_level = "trusted"\n` });
      box.send('SessionStart', { source: 'startup' }, { text });
      box.send('SessionStart', { source: 'resume' }, { text, cwd: box.at('~/other') });
      expect(refused(box, '~/other', ['own', 'other'])).toEqual(['other']);
    });
  });

  test("a turn in a package whose entries Codex has not loaded has its rules, and the root's guards", () => {
    const box = converted(under('api', denying('api')));
    box.send('SessionStart', { source: 'startup' }, { text });
    expect(refused(box, 'api', ['own', 'api', 'ls'])).toEqual(['own', 'api']);
  });
});
