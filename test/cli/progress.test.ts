import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { hooks, markdown, on } from '../parity/kit.mjs';
import { CLI, ROOT } from '../support/binaries.mjs';
import { project } from '../support/project.ts';
import { ENTER, inTerminal } from '../support/terminal.mjs';

const SETUP = {
  ...hooks({ PreToolUse: [on('Bash', 'true')] }),
  '.claude/commands/ship.md': 'Ship it.\n',
  '~/kit/.claude-plugin/plugin.json': { name: 'kit' },
  '~/kit/commands/go.md': markdown('description: Go', 'Go.'),
};
const ERASE = '\r\x1b[2K';
const clock = (step) => ({ NODE_OPTIONS: `--require "${ROOT}test/support/clock.cjs"`, CLOCK_STEP: String(step) });
const [QUICK, SLOW] = [clock(0), clock(1)];

/** The lines of progress in what a terminal got, and all else. One that is not erased counts among the rest. */
function parted({ raw }) {
  const line = /\r\x1b\[2K([^\r\n]*)(?=\r\x1b\[2K)/g;
  return { drawn: [...raw.matchAll(line)].map(([, text]) => text), rest: raw.replace(line, '').replaceAll(ERASE, '') };
}

test.each([
  ['plan', 'Comparing with the files on disk'],
  ['apply --trust', 'Writing'],
  ['check', 'Converting'],
  ['check --since main', 'Comparing with main'],
  ['inspect', 'Reading the Claude Code setup'],
  ['bundle ~/kit --dry-run', 'Converting the plugins'],
  ['eject --dry-run', 'Looking for what still needs the Claude files'],
  ['plugin add ~/kit --dry-run', 'Converting'],
  ['inspect nothing-like-it', 'Converting'],
])('a slow `%s` shows its step, and leaves the screen as a quick one does', async (command, step) => {
  const box = project(SETUP);
  box.must('apply', '--trust');
  box.commit();
  const quick = await inTerminal(box, command, [], { env: QUICK });
  const slow = parted(await inTerminal(box, command, [], { env: SLOW }));
  expect(quick.raw).not.toContain(ERASE);
  expect(slow.drawn).toContainEqual(expect.stringMatching(`^${step}… \\d+ s$`));
  expect(slow.rest).toBe(quick.raw);
});

test('the line is drawn within a step, as the files are read', async () => {
  const commands = Array.from({ length: 40 }, (_, n) => [`.claude/commands/c${n}.md`, 'Go.\n']);
  const box = project(Object.fromEntries(commands));
  const { drawn } = parted(await inTerminal(box, 'inspect', [], { env: clock(0.1) }));
  expect(drawn).toEqual(expect.arrayContaining([1, 2, 3].map((n) => `Reading the Claude Code setup… ${n} s`)));
});

test('over many projects it counts them, and never wraps', async () => {
  const long = `~/work/${'漢'.repeat(50)}`;
  const box = project({ ...SETUP, [`${long}/CLAUDE.md`]: 'Long.\n' });
  const trusted = [box.repo, box.at(long)].map((root) => [root, { hasTrustDialogAccepted: true }]);
  box.write({ '~/.claude.json': { projects: Object.fromEntries(trusted) } });
  const { drawn, rest } = parted(await inTerminal(box, 'plan --all-projects', [], { env: SLOW }));
  expect(drawn).toContainEqual(expect.stringMatching(/^\(2\/3\) ~\/work\/shop: Converting…/));
  expect(drawn).toContainEqual(expect.stringMatching(/^…漢{25,30}: Converting…/));
  expect(rest).not.toContain('Converting');
});

test('init draws none over a question', async () => {
  const run = (env) =>
    inTerminal(
      project(SETUP),
      'init',
      [
        ['', ENTER],
        ['', ENTER],
      ],
      { env: { ...env, CODEX_BIN: 'none' } },
    );
  const [quick, slow] = [await run(QUICK), await run(SLOW)];
  expect(parted(slow).drawn).toContainEqual(expect.stringContaining('~/work/shop: Writing…'));
  expect(parted(slow).rest).toBe(quick.raw);
});

test('a fetch is shown at once, and is gone afterwards', async () => {
  const box = project(SETUP);
  for (const args of ['init -q', 'add -A', 'commit -qm kit']) box.git('-C', box.at('~/kit'), ...args.split(' '));
  const url = pathToFileURL(box.at('~/kit')).href;
  const { drawn, rest } = parted(await inTerminal(box, `plugin add ${url}`, [], { env: QUICK }));
  expect(drawn[0]).toBe(`Fetching ${url}… `);
  expect(rest).not.toMatch(/Fetching|objects/);
});

test.each([
  ['in CI', 'plan', { CI: 'true' }],
  ['on a dumb terminal', 'plan', { TERM: 'dumb' }],
  ['where stderr is a file', 'plan 2>~/log', {}],
])('there is none %s', async (_where, command, env) => {
  const box = project(SETUP);
  const { raw } = await inTerminal(box, command, [], { env: { ...SLOW, ...env } });
  expect(raw).toContain('cc2codex plan');
  expect(raw + box.text('~/log')).not.toContain('Converting');
});

test('JSON that is piped from a terminal stays whole', async () => {
  const box = project(SETUP);
  const { drawn, rest } = parted(await inTerminal(box, 'plan --json >~/plan.json', [], { env: SLOW }));
  expect([drawn.length > 0, rest]).toEqual([true, '']);
  expect(box.text('~/plan.json')).toBe(box.run(process.execPath, [CLI, 'plan', '--json']).stdout);
});
