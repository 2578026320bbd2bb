import { expect, test } from 'vitest';
import { claudeToolsIn } from '../../src/claude/rules/claude-tools.ts';
import { converted, entry } from '../support/convert.ts';

const namesIn = (text) => claudeToolsIn(text).map(({ name }) => name);
const instruction = (text) => entry('instruction', 'CLAUDE.md', 'CLAUDE.md', { text, realPath: 'CLAUDE.md' });
const command = (name, body, frontmatter = {}) =>
  entry('command', name, `.claude/commands/${name}.md`, {
    name,
    aliases: [],
    description: 'x',
    frontmatter,
    body,
    files: [],
  });
const agent = (prompt, frontmatter = {}) =>
  entry('agent', 'a', '.claude/agents/a.md', { name: 'a', description: 'x', prompt, frontmatter });

test.each([
  ['Run /simplify and then /security-review.', ['/simplify', '/security-review']],
  ['/loop 5m /code-review high', ['/loop', '/code-review']],
  ['Use **`/batch`** (or /verify), or the `simplify` skill.', ['/batch', '/verify', '/simplify']],
  ['Last comes "/simplify": it edits.', ['/simplify']],
  ['Watch it with the Monitor tool, then CronDelete.', ['Monitor', 'CronDelete']],
])('%s names %j', (text, names) => {
  expect(namesIn(text)).toEqual(names);
});

test.each([
  'See src/loop, ./loop, ~/loop, */loop.ts, `a`/loop, **/loop and ${ROOT}/loop.',
  'Open https://example.com/code-review, [this](/code-review) or /code-review.md.',
  'Type /loop-start, /loops, /code-review:strict, or look in /run/secrets.',
  'It serves POST /verify, `GET /batch` and /verify?token=1.',
  'Monitor the Workflow, and simplify the loop.',
])('%s names nothing', (text) => {
  expect(namesIn(text)).toEqual([]);
});

test("a setup's own skill or a plugin's takes the name", () => {
  const skills = [command('simplify', 'x'), command('kit:code-review', 'x')];
  const { block } = converted({ instructions: [instruction('Run /simplify, /code-review and /loop.')], skills });
  expect(block.match(/For `[^`]+`/g)).toEqual(['For `/loop`']);
});

test('prose adds a line for the model, and only a list of tools lowers an outcome', () => {
  const text = 'Use CronCreate, then /simplify.';
  const inProse = [{ instructions: [instruction(text)] }, { skills: [command('c', text)] }, { agents: [agent(text)] }];
  for (const { claims, outputs } of inProse.map((lists) => converted(lists))) {
    expect(claims).toEqual(['native']);
    expect(JSON.stringify(outputs)).toMatch(/For `CronCreate`.*For `\/simplify`/);
  }
  const claimsFor = (tools) =>
    converted({ skills: [command('c', 'x', { 'allowed-tools': tools })], agents: [agent('x', { tools })] }).claims;
  expect(claimsFor('Read, Monitor')).toEqual([
    expect.stringMatching(/^partial .*skill-claude-tools/),
    expect.stringMatching(/^partial .*agent-claude-tools/),
  ]);
  expect(claimsFor('Read, AskUserQuestion').join()).not.toContain('claude-tools');
});
