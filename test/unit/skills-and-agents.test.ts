import { describe, expect, test } from 'vitest';
import { loadedIndex } from '../../src/claude/rules/instruction-text.ts';
import { CALLS_ANTHROPIC } from '../../src/convert/hooks/code.ts';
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
const instruction = (text) => entry('instruction', 'CLAUDE.md', 'CLAUDE.md', { text, realPath: 'CLAUDE.md' });
const rolesOf = ({ table }) => (table.agents ?? []).map(({ name, role }) => role ?? name);

describe("Claude's own agents", () => {
  test.each([
    ['Dispatch a general-purpose subagent.', ['general-purpose']],
    ['Use the Explore agent first.', ['Explore']],
    ['Task(subagent_type="Plan", prompt="…")', ['Plan']],
    ['`subagent_type: Explore`', ['Explore']],
    ['Start the **Explore** and **Plan** subagents.', ['Explore', 'Plan']],
    ['Use Explore/Plan agents.', ['Explore', 'Plan']],
    ['For a search, the subagent to pick is `Explore`.', ['Explore']],
    ['Launch 3 Explore tasks in parallel.', ['Explore']],
    ['Delegate the search to Explore.', ['Explore']],
    ['Ask @agent-Plan.', ['Plan']],
    ['Explore the code. Plan the change. Then tell the agent.', []],
    ['## Plan\n\nUse Plan Mode, and keep a Test Plan.', []],
  ])('%s', (text, expected) => {
    expect(rolesOf(converted({ instructions: [instruction(text)] }))).toEqual(expected);
  });

  test('an agent of that name, in Claude or in Codex, takes its place', () => {
    const instructions = [instruction('Use the Explore agent and the Plan agent.')];
    const existing = { agents: [{ name: 'Plan', path: '.codex/agents/p.toml', text: '' }] };
    const { outputs } = converted({ instructions, agents: [agent('Explore')] }, { existing });
    expect(outputs.filter(({ role }) => role === 'agent').map(({ item }) => item)).toEqual(['agent/Explore']);
  });

  test("the user is told when the project's role hides an agent of theirs", () => {
    const project = converted({ instructions: [instruction('Use the Explore agent.')] });
    const user = converted({ agents: [agent('Explore')] }, { scope: 'user', before: { project } });
    expect(user.claims).toEqual(['partial agent-hidden-by-built-in']);
  });
});

describe('agents', () => {
  test.each([
    [{ tools: 'Read, Task' }, 'Prompt.', 3],
    [{}, 'Delegate each part to a subagent.', 3],
    [{ tools: 'Read, TaskCreate' }, 'Delegate each part to a subagent.', undefined],
    [{}, 'Prompt.', undefined],
  ])('depth for %j and "%s"', (fields, prompt, depth) => {
    expect(converted({ agents: [agent('a', fields, prompt)] }).keys['agents.max_depth']).toBe(depth);
  });

  test.each([
    [{ tools: 'Task, WebSearch' }, { agents: { max_depth: 1 } }, 'partial agent-cannot-spawn'],
    [{ tools: 'Read' }, {}, 'wrapped agent-search-on-legacy-model'],
    [{ tools: 'Read' }, { model: 'gpt-5.5' }, 'partial agent-web-search'],
    [{ tools: 'Read' }, { model: 'gpt-5.5', web_search: 'disabled' }, 'wrapped'],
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

test.each([
  ['key = os.environ.get("ANTHROPIC_API_KEY")', true],
  ['curl -H "x-api-key: $ANTHROPIC_API_KEY" "$URL"', true],
  ['from llm import (\n    ANTHROPIC_AUTH_TOKEN,\n)', true],
  ['import anthropic', true],
  ['git diff | claude -p "review"', true],
  ['NAMES = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]', false],
  ['grep -E \'AWS_SECRET|ANTHROPIC_API_KEY=\' "$file"', false],
])('a hook with %s calls Anthropic: %s', (text, calls) => {
  expect(CALLS_ANTHROPIC.test(text)).toBe(calls);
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
