import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseToml } from '../../src/codex/toml.ts';
import { installed, markdown, on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const skill = (name, frontmatter = 'description: x', body = 'Text.', top = '.claude') => ({
  [`${top}/skills/${name}/SKILL.md`]: markdown(frontmatter, body),
});
const agent = (name, more = '', prompt = 'Prompt.') => ({
  [`.claude/agents/${name}.md`]: markdown(`name: ${name}\ndescription: x\n${more}`, prompt),
});

/** Each item as `outcome new-name codes`, by `scope id`. */
function applied(box, ...args) {
  const { status, items } = box.json('apply', ...args);
  expect(status).toBe(0);
  expect(box.json('plan').changes).toEqual([]);
  const summary = ({ outcome, becomes, notes }) => [outcome, becomes, ...notes.map(({ code }) => code)].filter(Boolean);
  return Object.fromEntries(items.map((item) => [`${item.scope} ${item.id}`, summary(item).join(' ')]));
}

describe('skills', () => {
  test('lists the Claude files that a text uses in place', () => {
    const box = project({
      ...skill('own', 'description: x', 'Run `python .claude/skills/own/run.py`.'),
      '.claude/commands/go.md':
        '!`.claude/scripts/go.sh ~/.claude/mine` @.claude/docs/a.md Write `.claude/notes/b.md`.',
    });
    const [, kept] = box.cli('plan', '--format', 'markdown').stdout.split('must stay');
    expect(kept.match(/(?<=^- `).*(?=`)/gm)).toEqual(['.claude/docs/', '.claude/scripts/', '.claude/skills/']);
  });

  test('keeps the text, the bytes and the modes, and adds no note to a text that needs none', () => {
    const bytes = Buffer.from([0, 255, 13, 10]);
    const body = "It costs $5.00; awk '{print $1}'; ask @acme/ui.";
    const box = project({
      ...skill('kit', 'description: "Say \\"a: b\\" # now"\nlicense: MIT', body),
      '.claude/skills/kit/logo.bin': bytes,
      '.claude/skills/kit/run.sh': script('true'),
      '.claude/skills/kit/example/SKILL.md': 'inner',
      '.claude/skills/kit/example/SKILL.md.txt': 'beside it',
      ...skill('plain', 'description: x', body),
    });
    expect(applied(box)).toEqual({
      'project skill/kit': 'native $kit skill-nested-file-renamed',
      'project skill/plain': 'native $plain',
    });
    const files = box.snapshot('.agents/skills/kit');
    expect(Object.keys(files).sort()).toEqual([
      'SKILL.md',
      'example/SKILL.md.txt',
      'example/SKILL.md.txt.txt',
      'logo.bin',
      'run.sh',
    ]);
    expect([files['logo.bin'], files['run.sh'].slice(0, 3)]).toEqual([`644 ${bytes.toString('latin1')}`, '755']);
    const [, frontmatter] = box.text('.agents/skills/kit/SKILL.md').split('---\n');
    expect(parse(frontmatter)).toEqual({ name: 'kit', description: 'Say "a: b" # now', license: 'MIT' });
    expect(box.text('.agents/skills/plain/SKILL.md').split('---\n')[2]).toBe(`${body}\n`);
    expect(box.json('plan').trust.untrustedHooks).toEqual([]);
  });

  test('names each difference', () => {
    const box = project({
      ...skill('a', 'paths: "src/*.{ts,js}"'),
      ...skill('b', 'context: fork\nagent: Explore\nmodel: haiku'),
      ...skill('c', 'allowed-tools: Read\ndisallowed-tools: Edit Write'),
      ...skill('d', 'allowed_tools: Read\nflavour: mint'),
      ...skill('e', 'description: x', 'Use TodoWrite, then the `Task` tool. A Task is no tool.'),
      ...skill('f', 'user-invocable: no\ndisable-model-invocation: on'),
      ...skill('g', 'shell: powershell', '!`Get-Date`'),
      ...skill('i', 'description: x', 'Put `"WebFetch"` in the list.'),
      ...skill('j', 'allowed-tools: EnterWorktree'),
      ...skill('k', 'context: fork\nagent: elsewhere\neffort: low'),
      '.claude/skills/lower/skill.md': 'Text.',
      ...skill('h', `description: ${'long '.repeat(300)}`),
    });
    expect(applied(box)).toEqual({
      'project skill/a': 'partial $a skill-always-offered',
      'project skill/b': 'partial $b agent-model',
      'project skill/c': 'partial $c skill-allowed-tools skill-disallowed-tools',
      'project skill/d': 'native $d skill-misspelt-key skill-unknown-key',
      'project skill/e': 'native $e',
      'project skill/j': 'partial $j skill-allowed-tools skill-claude-tools',
      'project skill/k': 'partial $k skill-fork skill-model',
      'project skill/f': 'skipped skill-off',
      'project skill/g': 'partial $g skill-powershell',
      'project skill/h': 'partial $h skill-description-cut',
      'project skill/.claude/skills/lower': 'manual skill-file-case',
      'project skill/i': 'native $i',
    });
    expect(box.text('.agents/skills/a/SKILL.md')).toContain('Only for work on src/*.{ts,js}.');
    expect(box.text('.agents/skills/e/SKILL.md')).toContain('For `Task`, use `spawn_agent`');
  });

  test.each([
    ['# mine\ninterface:\n  display_name: A\n', '# mine\ninterface:\n  display_name: A\n'],
    ['# mine\npolicy:\n  allow_implicit_invocation: true\n', '# mine\n'],
    ['{ interface: { display_name: A }, policy: {} }', 'interface:\n  display_name: A\n'],
    ['interface: [', ''],
  ])("merges manual-only into a skill's own openai.yaml (%#)", (own, kept) => {
    const box = project({
      ...skill('a', 'disable-model-invocation: true'),
      '.claude/skills/a/agents/openai.yaml': own,
    });
    applied(box);
    expect(box.text('.agents/skills/a/agents/openai.yaml')).toBe(
      `${kept}policy:\n  allow_implicit_invocation: false\n`,
    );
    expect(box.text('.codex/config.toml')).not.toContain('omit_skill_descriptions');
  });

  test("leaves the user's choice about descriptions", () => {
    const config = '[features]\nomit_skill_descriptions = true\n';
    const box = project({ ...skill('a'), '.codex/config.toml': config });
    expect(applied(box)).toEqual({ 'project skill/a': 'partial $a skill-descriptions-off' });
    expect(box.text('.codex/config.toml').replace(/\n\[agents\]\nmax_depth = 3 .*\n$/, '')).toBe(config);
  });

  test("lets Claude's own agent, which any skill may start, start agents too", () => {
    const box = project(skill('a'));
    applied(box);
    expect(box.text('.codex/config.toml')).toContain('[agents]\nmax_depth = 3');
  });

  test("leaves the user's own Codex skills and folders alone", () => {
    const theirs = {
      ...skill('same', 'name: same\ndescription: y', 'Text.', '.agents'),
      ...skill('elsewhere', 'name: different\ndescription: y', 'Other.', '.agents'),
      ...skill('linked', 'name: linked\ndescription: y', 'Fix $ARGUMENTS', '.agents'),
      '.agents/skills/notes/todo.txt': 'mine',
    };
    const box = project({
      ...theirs,
      ...skill('same'),
      ...skill('different'),
      ...skill('notes'),
      '.claude/skills/linked': { link: '../../.agents/skills/linked' },
    });
    const before = box.snapshot('.agents/skills');
    expect(applied(box)).toEqual({
      'project skill/same': 'native $same skill-already-in-codex',
      'project skill/different': 'native $different skill-own-version',
      'project skill/linked': 'partial $linked skill-read-unconverted',
      'project skill/notes': 'native $notes',
    });
    expect(box.snapshot('.agents/skills')).toMatchObject(before);
    expect(box.exists('.agents/skills/notes/SKILL.md')).toBe(false);
  });

  test("names the limits that do not hold for the user's own Codex skill", () => {
    const limited = 'description: x\ndisable-model-invocation: true';
    const own = (name) => skill(name, `name: ${name}\ndescription: y`, 'Mine.', '.agents');
    const box = project({ ...skill('a', limited), ...own('a'), ...skill('b', limited), ...own('b') });
    box.write({ '.agents/skills/b/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n' });
    expect(applied(box, '--strict')).toEqual({
      'project skill/a': 'partial $a skill-own-version skill-own-version-limits',
      'project skill/b': 'native $b skill-own-version',
    });
  });

  test.each(['', '~/'])('converts the rest where both skill folders of "%s" are links', (top) => {
    const link = { link: '../.claude/skills' };
    const box = project({
      ...skill('a', 'description: x', 'Text.', `${top}.claude`),
      [`${top}.claude/commands/b.md`]: 'Text.',
      [`${top}.agents/skills`]: link,
      [`${top}.codex/skills`]: link,
    });
    expect(Object.values(applied(box))).toEqual(['manual skill-folders-linked', 'native $a skill-already-in-codex']);
  });

  test('sends a path that leaves the skill to the source', () => {
    const box = project(skill('a', 'description: x', 'Run ${CLAUDE_SKILL_DIR}/../../hooks/x.sh'));
    applied(box);
    expect(box.text('.agents/skills/a/SKILL.md')).toContain('pwd)/.claude/skills/a/../../hooks/x.sh');
  });
});

describe('agents', () => {
  test('maps each field or names it', () => {
    const box = project({
      ...agent('a', 'effort: max\nmodel: inherit\ncolor: red'),
      ...agent('b', 'model: haiku\nisolation: worktree\npermissionMode: plan\nmood: good'),
      ...agent('c', 'tools: Read, WebSearch'),
      ...agent('d', 'disallowedTools: WebSearch\nskills: gone\nmcpServers: [{db: {command: x}}]'),
      ...agent('worker'),
      ...agent('same'),
      ...agent('other'),
      '.codex/agents/one.toml': 'name = "same"\ndescription = "x"\ndeveloper_instructions = "Prompt."\n',
      '.codex/agents/a.toml': 'name = "other"\ndescription = "x"\ndeveloper_instructions = "Mine."\n',
    });
    expect(applied(box)).toEqual({
      'project agent/a': 'native',
      'project agent/b': 'partial agent-model agent-worktree agent-plan-mode agent-unknown-key',
      'project agent/c': 'wrapped',
      'project agent/d': 'partial agent-skill-missing agent-search-on-legacy-model agent-servers',
      'project agent/worker': 'native project:worker agent-renamed',
      'project agent/same': 'native agent-already-in-codex',
      'project agent/other': 'native agent-own-version',
    });
    const [path] = box.json('plan').items.find(({ id }) => id === 'agent/a').targets;
    expect(parseToml(box.text(path))).toEqual({
      name: 'a',
      description: 'x',
      model_reasoning_effort: 'xhigh',
      developer_instructions: 'Prompt.',
    });
    expect(box.text('.codex/agents/a.toml')).toContain('Mine.');
  });
});

describe('plugins', () => {
  const kit = {
    '.claude-plugin/plugin.json': {
      name: 'kit',
      userConfig: { region: { type: 'string', title: 'Region', description: 'x', default: 'eu' } },
    },
    'hooks/hooks.json': { hooks: { Stop: [on('', 'true')] } },
    'commands/go.md': markdown('description: x', 'In ${user_config.region}, see ${CLAUDE_PLUGIN_ROOT}/a.md'),
    'skills/guide/SKILL.md': markdown('description: x', 'Text.'),
  };
  const settings = { pluginConfigs: { 'kit@demo': { options: { region: 'MARK_PERSONAL' } } } };

  test('a saved option and the home reach only private files', () => {
    const box = project(({ home }) => installed(home, { kit }, { settings }));
    applied(box, '--plugin', 'kit');
    expect(box.run('git', ['grep', '--untracked', '-l', '-e', 'MARK_PERSONAL', '-e', box.home]).stdout).toBe('');
    const personal = '~/.agents/skills/user-kit-go/SKILL.md';
    expect(box.text(personal)).toContain('In MARK_PERSONAL,');
    expect(statSync(box.at(personal)).mode & 0o777).toBe(0o600);
  });

  test('one that Codex loads itself is not doubled', () => {
    const config = '[plugins."kit@elsewhere"]\nenabled = true\n';
    const box = project(({ home }) => ({ ...installed(home, { kit }), '~/.codex/config.toml': config }));
    const items = applied(box);
    expect(items).toMatchObject({
      'user plugin/kit': 'manual plugin-enabled-in-codex',
      'user skill/kit:guide': 'manual plugin-enabled-in-codex',
      'user command/kit:go': 'native $kit:go',
    });
    expect(JSON.parse(box.text('~/.codex/cc2codex/table.json')).hooks).toBeUndefined();
  });

  test('says whose author ships a Codex version, and lets that one take its place', () => {
    const named = (name, more) => ({ '.claude-plugin/plugin.json': { name }, 'commands/go.md': 'Go.', ...more });
    const listing = (name) => ({ '.agents/plugins/marketplace.json': { plugins: [{ name }] } });
    const guard = { 'hooks/hooks.json': { hooks: { PreToolUse: [on('Bash', 'true')] } } };
    const plugins = {
      a: named('a', { '.codex-plugin/plugin.json': { name: 'a' } }),
      b: named('b', listing('b')),
      c: named('c', listing('other')),
      d: named('d', { ...listing('d'), ...guard }),
    };
    const box = project(({ home }) => ({
      ...installed(home, plugins),
      '~/.codex/config.toml': '[plugins."d@own"]\nenabled = true\n',
    }));
    expect(applied(box, '--strict')).toMatchObject({
      'user plugin/a': 'native plugin-codex-version',
      'user plugin/b': 'native plugin-codex-version',
      'user plugin/c': 'native',
      'user hook/PreToolUse/d:true': 'skipped plugin-codex-version-on plugin-codex-version-guard',
    });
  });

  test("tells the model of skills that one person's settings hide in one project", () => {
    const box = project(({ home }) => ({
      ...installed(home, { kit }),
      ...skill('shared'),
      '.gitignore': 'settings.local.json\n',
      '.claude/settings.local.json': { enabledPlugins: { 'kit@demo': false }, skillOverrides: { shared: 'off' } },
    }));
    expect(applied(box)).toMatchObject({
      'project skill/shared': 'native $shared',
      'local setting/enabledPlugins': 'partial skill-switch-of-other-scope',
      'local setting/skillOverrides': 'partial skill-switch-of-other-scope',
    });
    expect(Object.values(box.snapshot('~/.codex/cc2codex/projects')).join()).toContain('are offered: kit:*, shared.');
  });

  test('names the parts that Codex lacks', () => {
    const lsp = { '.lsp.json': { go: { command: 'gopls', extensionToLanguage: { '.go': 'go' } } } };
    const tools = { ...lsp, 'bin/t': script('true'), 'commands/t.md': 'Run t.' };
    const box = project(({ home }) => installed(home, { lsp, tools }));
    expect(applied(box)).toMatchObject({
      'user plugin/lsp': 'manual plugin-language-server',
      'user plugin/tools': 'partial plugin-bin-not-on-path plugin-part-not-converted',
    });
    expect(box.text('~/.codex/AGENTS.md')).toContain(box.at('~/.codex/cc2codex/plugins/tools/bin'));
  });
});

test('the to-do list stays on for a second project when the first is undone', () => {
  const box = project();
  const local = { permissions: { allow: ['TodoWrite'] } };
  box.write({ '.claude/settings.local.json': local, '~/other/.claude/settings.local.json': local });
  const isOn = () => parseToml(box.text('~/.codex/config.toml') ?? '').tools?.update_plan.enabled;
  box.run('git', ['init', '-q'], { cwd: box.at('~/other') });
  box.must('apply');
  expect(box.cliIn('~/other', 'apply').status).toBe(0);
  box.must('undo');
  expect(isOn()).toBe(true);
  expect(box.cliIn('~/other', 'undo').status).toBe(0);
  expect(isOn()).toBeUndefined();
});
