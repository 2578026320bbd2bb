// A loop plugin in the real Codex: our own, and the unmodified ralph-loop when RALPH_LOOP_DIR names its folder.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed, times } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { inputOf, runCodex, say, shell, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const TASK = "don't skip (a); log $(date) $(touch ran)";
const LOOPS = [
  {
    name: 'again',
    folder: join(ROOT, 'fixtures/example/project/tools/market/plugins/again'),
    start: (name, rounds) => `$${name} --rounds ${rounds} ${TASK}`,
    full: 'again:start',
    short: 'start',
    promise: 'ALL DONE',
    cancel: { prompt: '$again:stop', text: 'the loop has ended', steps: [] },
    isRunning: (box) => readdirSync(box.repo).some((name) => name.startsWith('.again-')),
  },
  {
    name: 'ralph-loop',
    folder: process.env.RALPH_LOOP_DIR,
    start: (name, rounds) => `$${name} ${TASK} --max-iterations ${rounds} --completion-promise "ALL DONE"`,
    full: 'ralph-loop:ralph-loop',
    short: 'ralph-loop',
    promise: '<promise>ALL DONE</promise>',
    cancel: { prompt: '$cancel-ralph', text: '# Cancel Ralph', steps: [shell('rm .claude/ralph-loop.local.md')] },
    isRunning: (box) => box.exists('.claude/ralph-loop.local.md'),
  },
];

const treeOf = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [relative(root, path), readFileSync(path)]),
  );
const textOf = (request) =>
  inputOf(request)
    .map(({ text }) => text)
    .join('\n');
const feedbackIn = (request) => inputOf(request).filter(({ text }) => text.includes('<hook_prompt'));

/** Trusts the project and its hooks as a person does in Codex, with no help from cc2codex. */
async function trustInCodex(box) {
  box.write({
    '~/.codex/config.toml': `${box.text('~/.codex/config.toml')}\n[projects."${box.repo}"]\ntrust_level = "trusted"\n`,
  });
  const server = await startAppServer({ home: box.home, cwd: box.repo });
  try {
    const { hooks } = (await server.request('hooks/list', { cwds: [box.repo] })).data[0];
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await server.request('config/batchWrite', { edits: [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }] });
  } finally {
    await server.close();
  }
}

for (const loop of LOOPS) {
  describe.skipIf(!loop.folder)(loop.name, () => {
    const inHome = ({ home }) => installed(home, { [loop.name]: treeOf(loop.folder) });
    const converted = (...args) => {
      const box = project(inHome);
      expect(box.json('apply', '--trust', ...args).status).toBe(0);
      return box;
    };
    const run = (box, prompt, script = []) => runCodex({ home: box.home, cwd: box.repo, prompt, script });

    /** Three rounds, each fed back once, with the command's text given once. */
    async function expectThreeRounds(box, name) {
      const { requests } = await run(box, loop.start(name, 3));
      expect(requests.map((request) => times(textOf(request), '<hook_prompt '))).toEqual([0, 1, 2]);
      expect(times(textOf(requests[0]), `\nname: "`)).toBe(1);
      expect(times(textOf(requests[0]), 'Do not run it again.')).toBe(1);
      expect(loop.isRunning(box)).toBe(false);
    }

    test('starts by its short name, feeds the task back as text and stops on its promise', async () => {
      const box = converted();
      const { requests } = await run(box, loop.start(loop.short, 9), [say('one'), say(loop.promise)]);
      expect(requests).toHaveLength(2);
      expect(feedbackIn(requests[1])[0].text.replaceAll('&apos;', "'")).toContain(TASK);
      expect(box.exists('ran')).toBe(false);
      expect(loop.isRunning(box)).toBe(false);
    });

    test('stops on a promise that the model copies as Codex escaped it', async () => {
      const box = converted();
      const prompt = loop.start(loop.full, 9).replace(TASK, '"Fix it, then say <promise>ALL DONE</promise>"');
      const copied = (request) => say(/&lt;promise&gt;.*?&lt;\/promise&gt;/.exec(feedbackIn(request)[0].text)[0]);
      const { requests } = await run(box, prompt, [say('one'), copied]);
      expect([requests.length, loop.isRunning(box)]).toEqual([2, false]);
      expect(feedbackIn(requests[1])[0].text).toContain('write the plain characters');
    });

    test('stops at its limit', () => expectThreeRounds(converted(), loop.full));

    test('leaves a second conversation alone, and is cancelled by its command', async () => {
      const box = converted();
      // An error from the model ends the turn with no Stop, as an interrupt does.
      const script = [{ httpStatus: 400 }, say('hello'), ...loop.cancel.steps];
      const server = await startAppServer({ home: box.home, cwd: box.repo, script });
      try {
        const settings = { cwd: box.repo, model: 'gpt-5.5', sandbox: 'workspace-write' };
        const newThread = async () => (await server.request('thread/start', settings)).thread.id;
        const looping = await newThread();
        await server.turn(looping, loop.start(loop.full, 9));
        await server.turn(await newThread(), 'hello');
        expect([server.requests.length, loop.isRunning(box)]).toEqual([2, true]);
        await server.turn(looping, loop.cancel.prompt);
        expect(textOf(server.requests[2])).toContain(loop.cancel.text);
        expect([server.requests.length, loop.isRunning(box)]).toEqual([3 + loop.cancel.steps.length, false]);
      } finally {
        await server.close();
      }
    });

    test('ported with --plugin, works for a teammate who has only Codex', async () => {
      const author = converted('--plugin', loop.name);
      expect(author.text('.codex/MIGRATION.md')).toContain('Stop');
      author.commit();
      const teammate = project({}, 'their copy');
      expect(teammate.run('git', ['pull', '-q', '--rebase', author.repo, 'main']).status).toBe(0);
      await trustInCodex(teammate);
      await expectThreeRounds(teammate, loop.full);
    });

    test('in the project and the home, advances once a turn and still serves other projects', async () => {
      const box = converted('--plugin', loop.name);
      await expectThreeRounds(box, loop.full);
      await expectThreeRounds(box, loop.short);
      const repo = box.at('~/work/other');
      box.write({ '~/work/other/CLAUDE.md': 'Other.\n' });
      expect(box.json('apply', '--trust', '-C', repo).status).toBe(0);
      await expectThreeRounds({ ...box, repo }, loop.full);
    });

    test('advances once a turn when the project gains the plugin after the home was converted', async () => {
      const author = project();
      cpSync(loop.folder, author.at('~/download'), { recursive: true });
      expect(author.json('apply', '--plugin', author.at('~/download')).status).toBe(0);
      author.commit();
      const teammate = project(inHome);
      expect(teammate.json('apply', '--trust', '--scope', 'user').status).toBe(0);
      expect(teammate.run('git', ['pull', '-q', '--rebase', author.repo, 'main']).status).toBe(0);
      await trustInCodex(teammate);
      await expectThreeRounds(teammate, loop.full);
    });
  });
}
