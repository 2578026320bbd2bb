import { describe, expect, test } from 'vitest';
import { loadedIndex } from '../../src/claude/rules/instruction-text.ts';
import { withModelFlags } from '../../src/model/options.ts';
import { converted, entry, setting } from '../support/convert.ts';

const skill = (body, frontmatter = {}, files = {}, top = '.claude') => {
  const folder = `${top}/skills/s`;
  return entry('skill', 's', `${folder}/SKILL.md`, {
    name: 's',
    aliases: [],
    description: 'x',
    frontmatter,
    body,
    folder: { path: folder, realPath: folder },
    files: Object.entries(files).map(([path, text]) => ({
      path,
      bytes: Buffer.from(String(text)),
      isExecutable: false,
    })),
  });
};
const agent = (name, frontmatter = {}, prompt = 'Prompt.') =>
  entry('agent', name, `.claude/agents/${name}.md`, { name, description: 'x', prompt, frontmatter });

describe('agents', () => {
  test.each([
    [{ tools: 'Read, Task' }, 3],
    [{}, 3],
    [{ tools: 'Read, TaskCreate' }, undefined],
    [{ disallowedTools: 'Agent' }, undefined],
  ])('depth for %j', (fields, depth) => {
    expect(converted({ agents: [agent('a', fields)] }).keys['agents.max_depth']).toBe(depth);
  });

  test.each([
    ['gpt-6-luna', 'wrapped', { haiku: 'gpt-6-luna' }, false],
    ['qwen3:8b', 'native', undefined, true],
  ])('a tier that is mapped to %s is %s', (haiku, claim, models, isInRole) => {
    const { claims, table, outputs } = converted(
      { agents: [agent('a', { model: 'haiku' })] },
      { options: { models: { haiku } } },
    );
    expect([claims, table.models]).toEqual([[claim], models]);
    expect(outputs.find(({ role }) => role === 'agent').content.includes(haiku)).toBe(isInRole);
  });

  test.each([
    [{ tools: 'Task, WebSearch' }, { agents: { max_depth: 1 } }, 'partial agent-cannot-spawn'],
    [{ tools: 'Read' }, {}, 'wrapped agent-search-on-legacy-model'],
    [{ tools: 'Read' }, { model: 'gpt-5.5' }, 'partial agent-web-search'],
    [{ tools: 'Read' }, { model: 'gpt-5.5', web_search: 'disabled' }, 'wrapped'],
    [{ isolation: 'worktree' }, {}, 'partial agent-worktree'],
    [{ omitClaudeMd: true }, {}, 'partial agent-field-not-converted'],
    [{ omitClaudeMd: false, experimental: { cacheTtl: '1h' }, observeSubagents: false }, {}, 'native'],
    [{ memory: 'user' }, {}, 'partial agent-memory-in-home'],
    [{ memory: 'local', maxTurns: 5 }, {}, 'wrapped'],
  ])('%j under %j', (fields, config, claim) => {
    expect(converted({ agents: [agent('a', fields)] }, { existing: { config } }).claims).toEqual([claim]);
  });

  test('--model adds to the map, forgets a tier with no name, and refuses the rest', () => {
    expect(withModelFlags(['Opus=big', 'haiku='], { haiku: 'a', sonnet: 'b' })).toEqual({ sonnet: 'b', opus: 'big' });
    expect(withModelFlags(['haiku='], { haiku: 'a' })).toBeUndefined();
    for (const flag of ['gpt-6-luna', 'fable=x', 'haiku=a b', 'haiku=`x`']) {
      expect(() => withModelFlags([flag])).toThrow(`--model ${flag}: give haiku, sonnet or opus`);
    }
  });
});

describe("the user's Codex config", () => {
  const filter = (...names) => ({ config: { shell_environment_policy: { include_only: names } } });
  const settings = [setting('env.STAGE', 'blue')];

  test('include_only is named on the item, or as a hint where it is in the other layer', () => {
    expect(converted({ settings }, { existing: filter('PATH') }).claims).toEqual(['partial setting-env-filtered']);
    expect(converted({ settings }, { existing: filter('st*') }).claims).toEqual(['native']);
    const hintsUnder = (existing) =>
      converted({}, { scope: 'local', existing, before: { project: converted({ settings }) } }).hints;
    expect(hintsUnder(filter('PATH'))).toMatchObject([{ message: expect.stringMatching(/include_only.*STAGE/) }]);
    expect(hintsUnder(filter('STAGE'))).toEqual([]);
  });

  test('hooks in config.toml get a note, and recorded trust does not', () => {
    const claimsUnder = (hooks) =>
      converted({ agents: [agent('a', { maxTurns: 1 })] }, { existing: { config: { hooks } } }).claims;
    expect(claimsUnder({ Stop: [{ hooks: [] }] })).toEqual(['wrapped hook-two-files']);
    expect(claimsUnder({ state: { key: {} } })).toEqual(['wrapped']);
  });

  test('the room for skills is raised only for many, and never over a choice', () => {
    const many = (count) =>
      Array.from({ length: count }, (_, index) => ({
        ...skill('x'),
        id: `skill/s${index}`,
        name: `s${index}`,
        description: 'd'.repeat(500),
      }));
    const roomFor = (count, config = {}) =>
      converted({ skills: many(count) }, { existing: { config } }).keys['skills.max_context_tokens'];
    expect([roomFor(5), roomFor(50), roomFor(50, { skills: { max_context_tokens: 6000 } })]).toEqual([
      undefined,
      10_000,
      undefined,
    ]);
  });
});

test('a memory index is cut at a line, whatever its line ends', () => {
  expect(loadedIndex('\uFEFF---\r\na: b\r\n---\r\n<!-- x -->\r\n- one\r\n')).toEqual({ text: '- one', isCut: false });
  const { text, isCut } = loadedIndex(`${'x'.repeat(399)}\n`.repeat(150));
  expect([text.split('\n').length, isCut]).toEqual([62, true]);
});

test("a person with no skill of their own is told where a shared skill's personal files are", () => {
  const project = converted({ skills: [skill('Deploy.')] });
  const notes = [{ code: 'skill-file-personal' }];
  const unloaded = [entry('skill', 'key', '.claude/skills/s/key.txt', { outcome: 'manual', notes })];
  const { table } = converted({ unloaded }, { scope: 'local', before: { project } });
  expect(table.instructions[0].lines[0]).toContain('Run and read its files in `/h/shop/.claude/skills/s` instead.');
});
