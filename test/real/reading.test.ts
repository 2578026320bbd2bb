// The reader's rules, held against what the real Claude Code says it has loaded.
import { expect, test } from 'vitest';
import { installed, markdown, on } from '../parity/kit.mjs';
import { runClaude, textOf } from '../support/claude-driver.mjs';
import { project } from '../support/project.ts';
import { read } from '../support/reading.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const agent = (name, description = 'MARK') => markdown(`name: ${name}\ndescription: ${description}`, 'Prompt');
const under = (folder, files) => Object.fromEntries(Object.entries(files).map(([path, body]) => [folder + path, body]));
const marksIn = (text) => [...new Set(text.match(/MARK_\w+/g))].sort();

/** What Claude shows its model, beside what we read. */
async function compare(files) {
  const box = project(files);
  const run = await runClaude({ home: box.home, cwd: box.repo, prompt: 'Hello' });
  const [{ system, messages, tools }] = run.requests;
  const shown = [textOf(system), ...messages.map(({ content }) => textOf(content)), JSON.stringify(tools)].join('\n');
  const scopes = Object.values(read(box));
  return { init: run.init, shown, all: (list) => scopes.flatMap((scope) => scope[list]) };
}

/** Every skill's and agent's text holds a mark, so both sides' marks are equal when both load the same. */
function expectSameComponents({ shown, all }) {
  const components = [...all('skills'), ...all('agents')];
  expect(marksIn(components.map(({ description }) => description).join(' '))).toEqual(marksIn(shown));
  for (const { name } of components) expect(shown).toMatch(new RegExp(`^- ${name}[: ]`, 'm'));
}

test('Claude finds the commands, skills and agents that we find', async () => {
  const both = await compare(
    under('.claude/', {
      'commands/db/my reset.md': 'MARK_spaced',
      'commands/LOUD.MD': 'MARK_loud',
      'commands/kit/skill.md': 'MARK_folder',
      'commands/kit/beside.md': 'MARK_beside',
      'commands/kit/sub/below.md': 'MARK_below',
      'commands/ship.md': 'MARK_shadowed',
      'skills/ship/SKILL.md': 'MARK_skill',
      'skills/lower/skill.md': 'MARK_lower',
      'skills/lang/fr/SKILL.md': 'MARK_deep',
      'agents/a.md': agent('twin', 'MARK_earlier'),
      'agents/z.md': agent('twin', 'MARK_later'),
      'agents/colon.md': agent('a:b', 'MARK_colon'),
      'agents/broken.md': agent('broken', 'MARK_broken: a\n<example>'),
      'agents/nameless.md': markdown('description: MARK_nameless', 'Prompt'),
    }),
  );
  expectSameComponents(both);
  expect(marksIn(both.shown)).toEqual(['MARK_below', 'MARK_folder', 'MARK_later', 'MARK_skill', 'MARK_spaced']);
});

test('Claude reads loose frontmatter as we do', async () => {
  const blocks = [
    'description: Use when: a # b',
    'description: cut # here',
    'description: @home\nargument-hint: [a] [b]',
    'description: >\n  folded\nargument-hint: [a] [b]',
    'description: "a" then: b',
    'description: "a" and "b"',
    'description: one --- two',
    'description: 12',
    'description: first\ndescription: second',
    'description: tabs\npaths:\n\t- "**"',
    'description: inner\nmetadata:\n  a: b: c',
    'description:tight',
    'description: list\nallowed-tools: [\n  Read,\n  Bash\n]',
    'description: inner list\nmetadata:\n  a: [\n    b\n]',
    'description: unindented\nallowed-tools: [\nRead\n]',
    'description: "one\ntwo"',
    'description: "one\n two"',
    'description: !note tagged\nmetadata: !note\n  - a',
    'description: braces\nmetadata:\n  a: {{name}}',
    '<<: { description: merged }',
    'description: 2026-01-01',
    'description: control\nmetadata:\n  a: \x1b[1m\x9d',
    'description: null byte\nlicense: a\0b',
  ];
  const { shown, all } = await compare(
    Object.fromEntries(blocks.map((block, n) => [`.claude/commands/c${n}.md`, markdown(block, '# Fallback')])),
  );
  expect(all('skills')).toHaveLength(blocks.length);
  for (const { name, description } of all('skills')) expect(shown).toContain(`- ${name}: ${description}\n`);
});

test('Claude starts with the instructions that we start with', async () => {
  const names = 'comma stop link bold quoted paren span fence indented listed html comment mail'.split(' ');
  const { shown, all } = await compare({
    ...Object.fromEntries(names.map((name) => [`docs/${name}.md`, `MARK_${name}`])),
    'CLAUDE.md': { link: 'docs/real.md' },
    'docs/real.md': [
      '@comma.md, @stop.md. [@link.md](x) **@bold.md** "@quoted.md" (@paren.md) `@span.md` a@mail.md @a.mdx @Makefile',
      '```\n@fence.md\n```',
      '    @indented.md',
      '- Item\n\n    @listed.md',
      '<div>\n@html.md\n</div>',
      '<!-- MARK_hidden @comment.md -->',
    ].join('\n\n'),
    'docs/a.mdx': 'MARK_mdx',
    'docs/Makefile': 'MARK_make',
    'AGENTS.md': 'MARK_agents',
    '.claude/rules/scoped.md': markdown('paths: src', 'MARK_scoped @../../of-scoped.md'),
    'of-scoped.md': 'MARK_of_scoped',
    '.claude/rules/always.md': 'MARK_always @../../scoped-import.md',
    'scoped-import.md': markdown('paths: src', 'MARK_scoped_import'),
    '.claude/rules/cursor.mdc': 'MARK_cursor',
    '~/work/.claude/rules/above.md': 'MARK_above',
  });
  const atStart = all('instructions').filter(({ paths }) => !paths);
  expect(marksIn(atStart.map(({ text }) => text).join(' '))).toEqual(marksIn(shown));
  expect(marksIn(shown)).toContain('MARK_of_scoped');
});

test('Claude loads the plugins and the parts of them that we load', async () => {
  // The model is not told of a plugin's command that has no description.
  const described = (mark) => markdown(`description: ${mark}`, 'Body');
  const usual = (name) => ({
    'commands/usual.md': described(`MARK_${name}_usual`),
    'extra/more.md': described(`MARK_${name}_more`),
  });
  const manifests = {
    replaced: { commands: './extra' },
    mapped: { commands: { about: { content: 'Text', description: 'MARK_mapped_about' } } },
    bare: { commands: 'extra' },
    folder: { agents: './extra' },
    needy: { dependencies: ['absent'] },
    conflict: { commands: './extra' },
    added: {},
  };
  const both = await compare(({ home }) => {
    const files = installed(home, {
      ...Object.fromEntries(
        Object.entries(manifests).map(([name, fields]) => [name, { [MANIFEST]: { name, ...fields }, ...usual(name) }]),
      ),
      lone: { 'SKILL.md': markdown('name: top\ndescription: MARK_lone', 'Body') },
      nested: { 'agents/sub/a.md': agent('b', 'MARK_nested') },
      whole: {},
    });
    const entries = {
      conflict: { strict: false, commands: './extra' },
      added: { commands: './extra' },
      whole: { source: './', strict: false, skills: ['./skills/own'] },
    };
    for (const entry of files['~/market/.claude-plugin/marketplace.json'].plugins)
      Object.assign(entry, entries[entry.name]);
    return {
      ...files,
      '~/market/skills/own/SKILL.md': described('MARK_own'),
      '~/market/skills/other/SKILL.md': described('MARK_other'),
      ...under('~/.claude/skills/among/', { [MANIFEST]: { name: 'kit' }, 'SKILL.md': 'MARK_among', ...usual('among') }),
    };
  });
  expectSameComponents(both);
  const theirs = both.init.plugins.map(({ name }) => name).filter((name) => !name.startsWith('cc-plugin-'));
  expect(
    both
      .all('plugins')
      .map(({ name }) => name)
      .sort(),
  ).toEqual(theirs.sort());
});

test.each([
  [
    { hooks: { Stop: [{ matcher: null }] }, extraKnownMarketplaces: 5 },
    { attribution: false, env: { A: null } },
    { fallbackModel: 'a' },
  ],
  [
    { statusLine: { type: 'command' } },
    { enabledPlugins: { 'a@b': 'yes' } },
    { effortLevel: 'max', permissions: { deny: [5] } },
  ],
  [
    { hooks: { PreToolUse: null }, Stop: [on('', 'true')] },
    { disabledHooks: { PreToolUse: [on('', 'true')] } },
    { skillOverrides: { a: 'hidden' } },
  ],
])('Claude ignores the settings files that we ignore (%#)', async (...variants) => {
  const paths = ['~/.claude/settings.json', '.claude/settings.json', '.claude/settings.local.json'];
  const { shown, all } = await compare(
    Object.fromEntries(
      variants.map((settings, n) => [
        paths[n],
        { ...settings, hooks: { ...settings.hooks, SessionStart: [on('', `echo MARK_${n}`)] } },
      ]),
    ),
  );
  expect(
    marksIn(
      all('hooks')
        .map(({ label }) => label)
        .join(' '),
    ),
  ).toEqual(marksIn(shown));
  expect([1, 2]).toContain(marksIn(shown).length);
});
