import { expect, test } from 'vitest';
import { installed, markdown } from '../../parity/kit.mjs';
import { applied, contextOf } from './applied.ts';

const skill = (name, body = 'Body') => markdown(`name: ${name}\ndescription: About ${name}`, body);
const command = (body, block = 'description: Go') => ({ '.claude/commands/go.md': markdown(block, body) });
const newNames = (items) => items.flatMap(({ becomes }) => becomes ?? []);

test.each([
  ['as a folder', { '.claude/skills': { link: '../.agents/skills' } }],
  ['one by one', { '.claude/skills/lint': { link: '../../.agents/skills/lint' } }],
])("skills linked to Codex's %s", (_, link) => {
  const box = applied({ '.agents/skills/lint/SKILL.md': skill('lint'), ...link, ...command('Go') });
  expect(box.outcomes).toEqual({ 'command/go': 'native', 'skill/lint': 'native' });
  expect(box.text('.agents/skills/lint/SKILL.md')).toBe(skill('lint'));
  expect(box.exists('.claude/skills/go')).toBe(false);
});

test('agents and commands as links to files and folders', () => {
  const box = applied({
    'src/db/tuner.md': skill('tuner', 'Tune it.'),
    'src/go.md': 'Go on.',
    '.claude/agents/db': { link: '../../src/db' },
    '.claude/commands/go.md': { link: '../../src/go.md' },
  });
  expect(box.text(box.item('agent/tuner').targets[0])).toContain('Tune it.');
  expect(box.skill('command/go')).toContain('Go on.');
});

test('a command and a skill with one name', () => {
  const box = applied({ ...command('The command'), '.claude/skills/go/SKILL.md': skill('go', 'The skill') });
  expect(box.codes('command/go')).toEqual(['source-shadowed']);
  expect(box.text('.agents/skills/go/SKILL.md')).toContain('The skill');
});

test('one file name in two command folders', () => {
  const box = applied({ '.claude/commands/db/reset.md': 'Database', '.claude/commands/cache/reset.md': 'Cache' });
  expect(new Set(newNames(box.items)).size).toBe(2);
  expect([box.skill('command/db:reset'), box.skill('command/cache:reset')]).toEqual([
    expect.stringContaining('Database'),
    expect.stringContaining('Cache'),
  ]);
});

test('one name in two plugins', () => {
  const parts = (text) => ({ 'commands/audit.md': text, 'agents/audit.md': skill('audit', text) });
  const box = applied(({ home }) => installed(home, { a: parts('First'), b: parts('Second') }));
  expect(box.skill('command/a:audit')).toContain('First');
  expect(box.skill('command/b:audit')).toContain('Second');
  expect(box.text(box.item('agent/a:audit').targets[0])).toContain('First');
  expect(box.text(box.item('agent/b:audit').targets[0])).toContain('Second');
});

test('two agents with one name, of which Claude keeps the later', () => {
  const box = applied({ '.claude/agents/a.md': skill('a', 'Earlier'), '.claude/agents/old/a.md': skill('a', 'Later') });
  expect(box.items.map(({ outcome }) => outcome)).toEqual(['native', 'skipped']);
  expect(box.text(box.item('agent/a').targets[0])).toContain('Later');
});

test('generic names, which are free unless Codex has a skill of that name', () => {
  const names = ['plan', 'review', 'skill-creator', 'status'];
  const box = applied(Object.fromEntries(names.map((name) => [`.claude/commands/${name}.md`, name])));
  expect(newNames(box.items)).toEqual(['$plan', '$review', expect.not.stringMatching(/^\$skill-creator$/), '$status']);
});

test('a colon in a name, which Claude takes from a skill and refuses from an agent', () => {
  const box = applied({
    '.claude/skills/deploy/SKILL.md': skill('ops:deploy'),
    '.claude/agents/a.md': skill('ops:deploy'),
  });
  expect(box.outcomes).toEqual({ 'agent/ops:deploy': 'invalid', 'skill/deploy': 'wrapped' });
  expect(box.item('skill/deploy').becomes).toBe('$deploy');
});

test('documentation among the components', () => {
  const box = applied({ '.claude/agents/README.md': '# Agents', '.claude/skills/index.json': {} });
  expect(box.outcomes).toEqual({
    'agent/.claude/agents/README.md': 'skipped',
    'skill/.claude/skills/index.json': 'skipped',
  });
});

test('a skill one level too deep, which Codex would load if it were copied', () => {
  const box = applied({ '.claude/skills/lang/fr/SKILL.md': skill('fr') });
  expect(box.items).toMatchObject([{ outcome: 'skipped', source: { path: '.claude/skills/lang/fr/SKILL.md' } }]);
  expect(box.exists('.agents')).toBe(false);
});

test('misspelt keys, which have no effect', () => {
  const box = applied(command('Go', 'description: Go\ndisableModelInvocation: true\nallowed_tools: Read'));
  expect(box.codes('command/go')).toEqual(['skill-misspelt-key']);
  expect(box.exists('.agents/skills/go/agents/openai.yaml')).toBe(false);
});

test('lines that end in CR alone, whose frontmatter Claude does not see', () => {
  const withEnds = (end, name) => skill(name).replaceAll('\n', end);
  const box = applied({
    '.claude/skills/old/SKILL.md': withEnds('\r', 'old'),
    '.claude/commands/go.md': withEnds('\r', 'go'),
    '.claude/agents/a.md': withEnds('\r', 'a'),
    '.claude/rules/api.md': '---\rpaths: src/**\r---\rBe brief.\r',
    '.claude/skills/windows/SKILL.md': withEnds('\r\n', 'windows'),
  });
  const told = box.items.filter(({ notes }) => JSON.stringify(notes).includes('its lines end in CR alone'));
  expect(told.map(({ source }) => source.path).sort()).toEqual([
    '.claude/agents/a.md',
    '.claude/commands/go.md',
    '.claude/rules/api.md',
    '.claude/skills/old/SKILL.md',
  ]);
  expect(box.codes('skill/windows')).toEqual([]);
});

test('arguments counted from zero and from one', () => {
  const text = applied(command('Test $0 against $1')).skill('command/go');
  expect(text).toContain('Test $0 against $1');
  expect(text).toContain('`$0` is word 1, `$1` is word 2');
});

test('a dollar sign and a digit that are no argument', () => {
  const body = "It costs $1.00. Run awk '{print $1}'.";
  expect(applied(command(body)).skill('command/go')).toMatch(
    new RegExp(`---\\n+It costs \\$1\\.00\\. Run awk '\\{print \\$1\\}'\\.\\n$`),
  );
});

test('arguments inside inline shell', () => {
  const box = applied(command('!`echo got $ARGUMENTS`'));
  expect(contextOf(box.send('UserPromptSubmit', { prompt: '$go a; touch ran' }))).toContain('got a; touch ran');
  expect(box.exists('ran')).toBe(false);
});

test.each(['deny', 'ask'])('an @ that names a file under a Read rule in the %s list', (list) => {
  const box = applied({
    '.claude/settings.json': { permissions: { [list]: ['Read(secret.txt)'] } },
    'secret.txt': 'MARK_SECRET',
    'plain.txt': 'MARK_PLAIN',
    ...command('Compare @secret.txt with @plain.txt'),
  });
  const context = contextOf(box.send('UserPromptSubmit', { prompt: '$go' }));
  expect(context).toContain('MARK_PLAIN');
  expect(context).not.toContain('MARK_SECRET');
});

test.each([
  ['deny', 'MEMORY.md', false],
  ['ask', 'MEMORY.md', false],
  ['ask', 'other.md', true],
])("an agent's memory beside a %s rule on reading %s", (list, file, isShown) => {
  const box = applied({
    '.claude/settings.json': { permissions: { [list]: [`Read(${file})`] } },
    '.claude/agents/a.md': markdown('name: a\ndescription: x\nmemory: project', 'Do.'),
    '.claude/agent-memory/a/MEMORY.md': 'MARK_NOTE',
  });
  const context = contextOf(box.send('SubagentStart', { agent_id: 'a1', agent_type: 'a' }));
  expect(context.includes('MARK_NOTE')).toBe(isShown);
});

test('an @ that names no file', () => {
  const text = 'Use @acme/ui, ask @agent-critic, see @{root}/a.md and @docs/';
  const box = applied({ 'CLAUDE.md': text, 'docs/a.md': 'Not imported', ...command(text) });
  expect(Object.keys(box.outcomes).sort()).toEqual(['command/go', 'instruction/CLAUDE.md']);
  expect(box.text('AGENTS.md')).toContain(text);
  expect(box.skill('command/go')).toContain(text);
});
