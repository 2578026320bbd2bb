import { describe, expect, test } from 'vitest';
import { markdown, under } from '../parity/kit.mjs';
import { hooks, skill } from '../support/claude-files.ts';
import { project } from '../support/project.ts';
import { CANCEL, DOWN, ENTER, inTerminal, UP } from '../support/terminal.mjs';

const SETUP = { 'CLAUDE.md': 'Be brief.\n', '.claude/settings.json': hooks({ Stop: 'echo done' }) };

/** A home that Claude has been started in, with the projects `shop`, `a` and `b`, and one that it does not trust. */
function busyHome(files = {}) {
  const box = project({ ...SETUP, '~/.claude/commands/mine.md': 'Mine.\n', '~/work/bare/notes.txt': '', ...files });
  box.write(under('~/work/stranger/src', SETUP));
  for (const name of ['a', 'b', 'stranger']) {
    box.write(under(`~/work/${name}`, { ...SETUP, 'src/a.txt': '' }));
    box.run('sh', ['-c', 'git init -q; git add -A; git commit -qm one'], { cwd: box.at(`~/work/${name}`) });
  }
  const trusted = [
    '',
    'work',
    'work/shop',
    'work/a',
    'work/a/src',
    'work/b',
    'work/bare',
    'work/gone',
    'work/stranger/src',
  ];
  const entries = [...trusted.map((path) => [path, true]), ['work/stranger', false]];
  const projects = entries.map(([path, hasTrustDialogAccepted]) => [box.at(`~/${path}`), { hasTrustDialogAccepted }]);
  box.write({ '~/.claude.json': { projects: Object.fromEntries(projects) } });
  return box;
}

const codes = ({ projects }) => Object.fromEntries(projects.map(({ path, exitCode }) => [path, exitCode]));
const isClean = (box, name) => box.git('-C', box.at(`~/work/${name}`), 'status', '--porcelain').stdout === '';
const hasOutput = (box, name) => box.json('undo', '-C', box.at(`~/work/${name}`)).changes.length > 0;

describe('--all-projects', () => {
  test('converts the home and each trusted project, in one line each, and undo takes it all back', () => {
    const box = busyHome();
    const start = box.snapshot();
    expect(
      box
        .must('plan', '--all-projects')
        .stdout.split('\n\n')[0]
        .replace(/ +/g, ' ')
        .replace(/\d+ files/g, 'N files')
        .split('\n'),
    ).toEqual([
      '~ 1 converted; N files to write',
      '~/work/a 2 converted; N files to write',
      '~/work/b 2 converted; N files to write',
      '~/work/bare no Claude Code setup',
      '~/work/shop 2 converted; N files to write',
      '~/work left out, since it is a folder of repositories',
      '~/work/stranger left out, since Claude Code does not trust it',
      '~/work/stranger/src left out, since Claude Code does not trust it',
    ]);
    expect(box.snapshot()).toEqual(start);
    expect(box.cli('check', '--all-projects').status).toBe(2);

    box.must('apply', '--all-projects', '--private', '--trust');
    const untouched = ([path]) => /^work\/(?:stranger|bare|\.)/.test(path);
    expect(Object.entries(box.snapshot()).filter(untouched)).toEqual(Object.entries(start).filter(untouched));
    expect(['a', 'b', 'shop'].filter((name) => !isClean(box, name))).toEqual([]);
    box.must('check', '--all-projects');
    expect(box.must('verify', '--all-projects').stdout).toMatch(/work\/b +2 of 2 active/);
    box.must('undo', '--all-projects');
    expect(box.text('~/.codex/config.toml')).toMatch(/^(?:\[projects\..*\ntrust_level.*\s*){3}$/);
    box.write({ '~/.codex': null });
    expect(box.snapshot()).toEqual(start);
  });

  test('a project that fails is named, stops no other, and sets the exit code', () => {
    const box = busyHome();
    box.write({ '.claude/settings.json': '{\n\n,' });
    expect(box.must('apply', '--all-projects').stdout).toMatch(/work\/shop .*a fault in \.claude\/settings\.json:3/);
    box.write({ '~/work/a/.claude/settings.json': '{\n"hooks": oops', '~/work/b/CLAUDE.md': 'New.\n' });
    const result = box.json('apply', '--all-projects');
    expect([result.status, codes(result), result.leftOut.map(({ path }) => path)]).toEqual([
      1,
      { '~': 0, '~/work/a': 1, '~/work/b': 0, '~/work/bare': 0, '~/work/shop': 0 },
      ['~/work', '~/work/stranger', '~/work/stranger/src'],
    ]);
    expect(box.text('~/work/b/AGENTS.md')).toContain('New.');
    expect(box.cli('apply', '--all-projects').stdout).toMatch(/work\/a +failed: \.claude\/settings\.json:2: /);
  });

  test("the home's skill gives up its name to a project's, as in a run there", () => {
    const box = busyHome({ '.claude/skills/mine/SKILL.md': skill('mine') });
    box.must('apply', '--all-projects');
    box.must('check', '--scope', 'all');
    box.must('check', '--all-projects');
  });

  test.each([
    [['--plugin', 'x'], {}, '--plugin is for one project'],
    [[], { '~/.claude.json': '{\n  "projects": {,\n}' }, '~/.claude.json:2: '],
  ])('%j %j is refused before anything is written', (args, files, cause) => {
    const box = busyHome();
    box.write(files);
    const start = box.snapshot();
    expect(box.cli('apply', '--all-projects', ...args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(box.snapshot()).toEqual(start);
  });

  test('a folder of repositories has only its own setup', () => {
    const box = busyHome({ '~/work/CLAUDE.md': 'All of them.\n' });
    const { items } = box.json('plan', '-C', box.at('~/work'), '--scope', 'project');
    expect(items.map(({ id }) => id)).toEqual(['instruction/CLAUDE.md']);
  });
});

describe('init', () => {
  const RICH = {
    '.claude/settings.json': { ...hooks({ Stop: 'echo done' }), permissions: { allow: ['Bash(git commit:*)'] } },
    '.claude/agents/quick.md': markdown('name: quick\ndescription: Quick\nmodel: haiku', 'Hurry.'),
  };
  const QUESTIONS = ['Which projects', 'Who gets', 'Trust it', 'allow rules answer', 'Which Codex model'];
  const pressing = (keys = {}) => QUESTIONS.map((text) => [text, keys[text] ?? ENTER]);
  const optionsAt = (box, path) => JSON.parse(box.text(path) || '{}');

  test('Enter at each question trusts, shares this project alone, grants nothing, and names the same commands', async () => {
    const [box, other] = [busyHome(RICH), busyHome(RICH)];
    const { status, unasked, screen } = await inTerminal(box, '', pressing());
    expect([status, unasked]).toEqual([0, []]);
    expect(screen).toMatch(/work\/a: echo done[^]*work\/shop +3 of 3 active[^]*`\$mine`/);
    expect(['a', 'b', 'shop'].map((name) => isClean(box, name))).toEqual([true, true, false]);
    const models = { haiku: 'gpt-6-luna', sonnet: 'gpt-6.2-sol', opus: 'gpt-6.3-astra' };
    expect([optionsAt(box, '~/.codex/cc2codex.json'), optionsAt(box, '.codex/cc2codex.json')]).toEqual([
      { version: 1, models },
      {},
    ]);
    expect(box.json('plan').items.find(({ kind }) => kind === 'permission').outcome).toBe('partial');

    const commands = [...screen.matchAll(/^│ {2}cc2codex (.*)$/gm)].map(([, line]) => line.split(' '));
    expect(commands[0]).toEqual(['apply', '--all-projects', '--private', '--trust']);
    for (const command of commands) other.must(...command);
    const plans = [box, other].map((one) => one.json('plan', '--all-projects').projects);
    const facts = (all) =>
      all.map(({ path, summary, items = [] }) => [
        path,
        summary,
        items.map(({ id, scope, outcome }) => [id, scope, outcome]),
      ]);
    expect(facts(plans[1])).toEqual(facts(plans[0]));
    expect((await inTerminal(box, '')).screen).toContain('Usage: cc2codex <command>');
  });

  test('every other answer counts', async () => {
    const box = busyHome(RICH);
    const keys = {
      'Which projects': `${DOWN} ${ENTER}`,
      'Who gets': DOWN + ENTER,
      'Trust it': DOWN + ENTER,
      'allow rules answer': UP + ENTER,
      'Which Codex model': `\x15haiku=gpt-5.5${ENTER}`,
    };
    expect(await inTerminal(box, 'init', pressing(keys))).toMatchObject({ status: 0, unasked: [] });
    expect(box.text('~/.codex/config.toml')).not.toContain('trust');
    expect(optionsAt(box, '~/.codex/cc2codex.json').models).toEqual({ haiku: 'gpt-5.5' });
    expect(box.json('plan').items.find(({ kind }) => kind === 'permission')).toMatchObject({
      scope: 'local',
      outcome: 'wrapped',
    });
    expect([isClean(box, 'shop'), hasOutput(box, 'a'), hasOutput(box, 'b')]).toEqual([true, false, true]);
  });

  test('cancelling the last question has written nothing', async () => {
    const box = busyHome(RICH);
    const start = box.snapshot();
    expect(await inTerminal(box, 'init', pressing({ 'Which Codex model': CANCEL }))).toMatchObject({
      status: 1,
      unasked: [],
    });
    expect(box.snapshot()).toEqual(start);
  });

  test('it asks only what there is to ask, and no models of another provider', async () => {
    const provider = 'model_provider = "own"\n[model_providers.own]\nname = "own"\nbase_url = "http://127.0.0.1:1"\n';
    const box = project({
      ...SETUP,
      '.claude/agents/quick.md': RICH['.claude/agents/quick.md'],
      '~/.codex/config.toml': provider,
    });
    const answers = ['Who gets', 'Trust it'].map((text) => [text, ENTER]);
    expect(await inTerminal(box, 'init', answers)).toMatchObject({ status: 0, unasked: [] });
  });

  test('without a terminal it names the command, and writes nothing', () => {
    const box = project(SETUP);
    const start = box.snapshot();
    expect(box.cli('init')).toMatchObject({ status: 1, stderr: expect.stringContaining('`cc2codex apply --trust`') });
    expect(box.snapshot()).toEqual(start);
  });
});
