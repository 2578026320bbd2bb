// Private output, monorepos and worktrees, each beside what Claude Code does there.
import { describe, expect, test } from 'vitest';
import { under } from '../parity/kit.mjs';
import { hooks, skill } from '../support/claude-files.ts';
import { reporter, startsOf } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';
import { claudeTurn, codexTurn as turnOfModel } from '../support/turns.mjs';

/** The default model is the one that is shown the agents up front. */
const codexTurn = (box, steps, options) => turnOfModel(box, steps, { model: null, ...options });
const MARKS = /MARK_[A-Z_]+/g;
const marksIn = (text) => [...new Set(text.match(MARKS))].sort((a, b) => a.localeCompare(b));
const server = (name) => ({ command: 'srv.cjs', args: [name] });
const withServers = (box) => ({ env: { PATH: box.env.PATH } });
const status = (box, folder = '.') => box.git('-C', box.at(folder), 'status', '--porcelain').stdout;

/** A project whose servers' program is on the PATH. */
function servedProject(files) {
  const box = project({ '~/bin/srv.cjs': reporter, ...files });
  box.env.PATH = `${box.at('~/bin')}:${box.env.PATH}`;
  return box;
}

/** One of each kind, marked with `tag`. */
function setup(tag) {
  const name = tag.toLowerCase();
  return {
    'CLAUDE.md': `MARK_MEMORY_${tag}\n`,
    '.claude/settings.json': {
      ...hooks({ SessionStart: `echo MARK_HOOK_${tag}; echo ${name} >> "$HOME/hooks.log"` }),
      permissions: { deny: [`Bash(touch no-${name})`] },
    },
    [`.claude/skills/${name}/SKILL.md`]: `---\ndescription: MARK_SKILL_${tag}\n---\nMARK_BODY_${tag}\n`,
    '.claude/commands/same.md': `---\ndescription: The same\n---\nMARK_SAME_${tag} $ARGUMENTS\n`,
    [`.claude/agents/${name}.md`]: `---\nname: ${name}\ndescription: MARK_AGENT_${tag}\n---\nWork.\n`,
    '.claude/agents/twin.md': `---\nname: twin\ndescription: MARK_TWIN_${tag}\n---\nWork.\n`,
    '.mcp.json': { mcpServers: { [name]: server(name), both: server(`both-${name}`) } },
  };
}

describe('apply --private', () => {
  test('the whole setup works beside tracked Codex files, and git sees nothing', async () => {
    const box = servedProject({
      ...setup('ROOT'),
      'AGENTS.md': 'MARK_THEIRS\n',
      '.codex/config.toml': '# by hand\n',
      '.agents/skills/theirs/SKILL.md': skill('theirs'),
    });
    box.must('apply', '--private', '--trust');
    const steps = ['touch no-root', 'touch ok && rm ok && echo MARK_RAN_$((1))'];
    const { seen } = await codexTurn(box, steps, { prompt: '$same 7', ...withServers(box) });
    expect(marksIn(seen)).toEqual(
      ['AGENT_ROOT', 'HOOK_ROOT', 'MEMORY_ROOT', 'RAN_', 'SAME_ROOT', 'SKILL_ROOT', 'THEIRS', 'TWIN_ROOT'].map(
        (mark) => `MARK_${mark}`,
      ),
    );
    expect(seen).toContain('MARK_RAN_1');
    expect(Object.keys(startsOf(box.text)).sort()).toEqual(['both-root', 'root']);
    expect(status(box)).toBe('');
    expect(box.cli('verify')).toMatchObject({ status: 0 });
  });

  test.each([
    ['that was never converted', () => {}],
    ['that commits its output', (box) => box.must('apply') && box.commit()],
  ])('is the way out for a worktree of a bare repository %s', async (_, prepare) => {
    const { '.mcp.json': _servers, ...files } = setup('ROOT');
    const box = project(files);
    prepare(box);
    box.git('clone', '-q', '--bare', box.repo, box.at('~/hub/.bare'));
    box.write({ '~/hub/.git': 'gitdir: ./.bare\n' });
    box.git('-C', box.at('~/hub'), 'worktree', 'add', '-q', 'main', 'main');
    expect(box.cliIn('~/hub/main', 'apply', '--private', '--trust')).toMatchObject({ status: 0 });
    const cwd = box.at('~/hub/main');
    const { seen } = await codexTurn(box, ['touch no-root', 'touch "$PWD/ok"'], { cwd, prompt: '$same' });
    expect(marksIn(seen)).toEqual(expect.arrayContaining(['MARK_MEMORY_ROOT', 'MARK_SAME_ROOT']));
    expect(box.text('~/hooks.log')).toBe('root\n');
    expect(status(box, '~/hub/main')).toBe('?? ok\n');
    expect(box.cliIn('~/hub/main', 'verify')).toMatchObject({ status: 0 });
  });
});

describe('a monorepo', () => {
  const monorepo = () =>
    servedProject({
      ...setup('ROOT'),
      ...under('packages/api', { ...setup('API'), 'a.ts': 'a\n' }),
      ...under('packages/web', setup('WEB')),
    });

  /** What a start in packages/api amounts to. */
  async function inPackage(box, turn, prompt) {
    const cwd = box.at('packages/api');
    const { seen } = await turn(box, ['touch no-root', 'touch no-api'], { cwd, prompt, ...withServers(box) });
    return {
      marks: marksIn(seen),
      made: ['no-root', 'no-api'].filter((name) => box.exists(`packages/api/${name}`)),
      hooks: box.text('~/hooks.log'),
      isCalledStale: seen.includes('cc2codex apply'),
      servers: Object.keys(startsOf(box.text)).sort(),
    };
  }
  const IN_PACKAGE = {
    marks: 'AGENT_API AGENT_ROOT HOOK_API MEMORY_API MEMORY_ROOT SAME_API SKILL_API SKILL_ROOT TWIN_API'
      .split(' ')
      .map((mark) => `MARK_${mark}`),
    made: ['no-root'],
    hooks: 'api\n',
    isCalledStale: false,
    servers: ['api', 'both-api', 'root'],
  };

  test("Claude started in a package takes only that package's settings, and the nearer of two namesakes", async () => {
    expect(await inPackage(monorepo(), claudeTurn, '/same')).toEqual(IN_PACKAGE);
  });

  test.each([[[]], [['--private']]])('so does Codex after apply %j at the root', async (flags) => {
    const box = monorepo();
    box.must('apply', '--trust', ...flags);
    expect(await inPackage(box, codexTurn, '$same')).toEqual(IN_PACKAGE);
    const { status: code, items } = box.json('verify');
    expect(items.filter(({ active }) => !active)).toEqual([]);
    expect(code).toBe(0);
    expect(items.map(({ id }) => id)).toContain('skill/packages/api/api');
  });

  test.each([[[]], [['--private']]])(
    'a rule added after apply %j holds where Claude reads it, and only there',
    async (flags) => {
      const deny = (...names) => ({ permissions: { deny: names.map((name) => `Bash(touch ${name})`) } });
      const box = project({ '.claude/settings.json': deny('a'), 'api/.claude/settings.json': deny('b') });
      box.must('apply', '--trust', ...flags);
      box.write({ '.claude/settings.json': deny('a', 'c'), 'api/.claude/settings.json': deny('b', 'd') });
      box.commit();
      const names = ['a', 'b', 'c', 'd'];
      const steps = names.map((name) => `touch ${name}`);
      await codexTurn(box, steps, { cwd: box.at('api') });
      await codexTurn(box, steps);
      expect(names.filter((name) => box.exists(`api/${name}`))).toEqual(['a', 'c']);
      expect(names.filter((name) => box.exists(name))).toEqual(['b', 'd']);
    },
  );

  test("at the root, the root's guards hold, and a package's skills come when typed or when its files are read", async () => {
    const box = monorepo();
    box.must('apply', '--trust');
    const steps = ['touch no-root', 'touch no-api', 'cat packages/api/a.ts'];
    const { requests, seen } = await codexTurn(box, steps, { prompt: '$web', ...withServers(box) });
    expect([box.exists('no-root'), box.exists('no-api'), box.text('~/hooks.log')]).toEqual([false, true, 'root\n']);
    expect(marksIn(JSON.stringify(requests[0]))).toContain('MARK_BODY_WEB');
    expect(marksIn(JSON.stringify(requests[0]))).not.toContain('MARK_SKILL_API');
    expect(marksIn(seen)).toContain('MARK_SKILL_API');
    expect(seen).not.toContain('cc2codex apply');
  });
});

describe('a linked worktree', () => {
  function withWorktree() {
    const { '.mcp.json': _servers, 'CLAUDE.md': _memory, '.claude/settings.json': _settings, ...files } = setup('ROOT');
    const box = project({ ...files, '.gitignore': '.claude/\n' });
    box.must('apply', '--trust');
    const cwd = box.at('~/.codex/worktrees/ab12/shop');
    box.git('worktree', 'add', '-q', '--detach', cwd);
    return { box, cwd };
  }
  const ALL = ['MARK_AGENT_ROOT', 'MARK_SAME_ROOT', 'MARK_SKILL_ROOT', 'MARK_TWIN_ROOT'];

  test('gets ignored commands, skills and agents in Claude', async () => {
    const { box, cwd } = withWorktree();
    expect(marksIn((await claudeTurn(box, [], { cwd, prompt: '/same' })).seen)).toEqual(ALL);
  });

  test('gets the commands and skills in Codex, and the agents after an apply there', async () => {
    const { box, cwd } = withWorktree();
    const marks = async () => marksIn((await codexTurn(box, [], { cwd, prompt: '$same' })).seen);
    expect(await marks()).toEqual(['MARK_SAME_ROOT', 'MARK_SKILL_ROOT']);
    const agent = box.json('plan').items.find(({ id }) => id === 'agent/root');
    expect(agent.notes.map(({ code }) => code)).toContain('agent-not-in-worktrees');

    box.must('apply', '--trust', '-C', cwd);
    expect(await marks()).toEqual(ALL);
    expect(status(box, '~/.codex/worktrees/ab12/shop')).toBe('');
  });

  test('the main checkout hears of each skill once', async () => {
    const { box } = withWorktree();
    const { requests } = await codexTurn(box, [], { prompt: '$same' });
    expect(JSON.stringify(requests[0]).match(MARKS).sort()).toEqual(ALL);
  });
});
