import { describe, expect, test } from 'vitest';
import { hooks, markdown, on, permissions, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { codes, ids, read, summary } from '../support/reading.ts';

const SETTINGS = '.claude/settings.json';
const DENY = '"permissions": { "deny": ["Bash(rm:*)"] }';

describe('a settings file', () => {
  test.each([
    ['a comment', `{\n// why\n${DENY}}`, 2, 'JSON allows no comments'],
    ['a trailing comma', `{\n${DENY},\n\n}`, 2, 'no comma before a closing bracket'],
    ['a missing comma', `{\n${DENY}\n"model": "x"}`, 3, 'a comma is missing'],
    ['a list at the top', '[]', 1, 'one JSON object'],
    ['UTF-16', Buffer.from(`\uFEFF{${DENY}}`, 'utf16le'), 1, 'UTF-16'],
    ['a wrong value', `{${DENY},\n"model": 5}`, 2, '"model" must be text'],
    ['a guard beside "hooks"', `{${DENY},\n"PreToolUse": [{"hooks": []}]}`, 2, 'must stand directly in "hooks"'],
    ['an unknown mode', '{"permissions": {\n"defaultMode": "yolo"}}', 2, '"defaultMode" must be one of'],
    [
      'a bad guard',
      `{${DENY}, "hooks": {"PreToolUse": [{"hooks": [\n{"type": "command"}]}]}}`,
      2,
      '"command" is missing',
    ],
  ])('with %s is ignored whole, with line and cause', (_, content, line, cause) => {
    const setup = read(project({ [SETTINGS]: content, 'CLAUDE.md': 'Hello' })).project;
    expect(summary(setup)).toEqual(['instruction/CLAUDE.md', `setting/${SETTINGS} (source-invalid)`]);
    expect(setup.unloaded).toMatchObject([
      { source: { path: SETTINGS, line }, isWholeSource: true, notes: [{ detail: expect.stringContaining(cause) }] },
    ]);
  });

  test('loses only the entries that Claude drops', () => {
    const box = project({
      [SETTINGS]: {
        effortLevel: 'max',
        invented: 1,
        mcpServers: {},
        env: { PORT: 1 },
        permissions: { deny: ['Bash(rm:*)', 'bash(x)', 'Bash()', 'Read(a:*)', 'WebFetch(x.com)', 'WebFetch(*)', 5] },
        hooks: { Stopp: [], Stop: [on('', 'true', { command: 'late', timeout: '5' })] },
      },
    });
    expect(summary(read(box).project)).toEqual([
      'hook/Stop/invalid (source-invalid-entry)',
      'hook/Stop/true',
      'hook/Stopp/invalid (source-invalid-entry)',
      'permission/deny/5 (source-invalid-entry)',
      'permission/deny/Bash() (source-invalid-entry)',
      'permission/deny/Bash(rm:*)',
      'permission/deny/Read(a:*) (source-invalid-entry)',
      'permission/deny/WebFetch(*)',
      'permission/deny/WebFetch(x.com) (source-invalid-entry)',
      'permission/deny/bash(x) (source-invalid-entry)',
      'setting/effortLevel (source-invalid-entry)',
      'setting/env.PORT',
      'setting/invented',
      'setting/mcpServers (source-not-loaded)',
    ]);
  });

  test('gives each entry its line, and of two equal keys the last', () => {
    const text = '{"model": "a",\n"model": "b",\n"permissions": {"ask": [\n"Edit",\n"Bash"]}}';
    const { settings, permissions: rules } = read(project({ [SETTINGS]: text })).project;
    expect(settings).toMatchObject([{ value: 'b', source: { line: 2 } }]);
    expect(rules.map(({ source }) => source.line)).toEqual([4, 5]);
  });

  test('may use the names of JavaScript', () => {
    const box = project({
      [SETTINGS]: '{"__proto__": {"x": 1}, "constructor": 2, "env": {"__proto__": "a"}, "hooks": {"toString": []}}',
      '.mcp.json': '{"mcpServers": {"__proto__": {"command": "a"}}}',
    });
    expect(summary(read(box).project)).toEqual([
      'hook/toString/invalid (source-invalid-entry)',
      'mcp/__proto__',
      'setting/__proto__',
      'setting/constructor',
      'setting/env.__proto__',
    ]);
  });
});

describe('an id', () => {
  const idsOf = (...groups) => ids(read(project(hooks({ PreToolUse: groups }))).project.hooks);
  const guard = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/protect-env.sh';

  test('names the script, its arguments and its condition', () => {
    expect(
      idsOf(on('Edit', guard, 'uv run a/check_all.py --fast', { command: 'make lint', if: 'Bash(git *)' })),
    ).toEqual([
      'hook/PreToolUse/protect-env',
      'hook/PreToolUse/check-all-fast',
      'hook/PreToolUse/make-lint-if-bash-git',
    ]);
  });

  test('survives a neighbour, also where two hooks collide', () => {
    const groups = [on('Edit', guard), on('Read', guard), on('', 'echo one')];
    const before = idsOf(...groups);
    expect(new Set(before).size).toBe(3);
    expect(idsOf(on('Bash', 'echo two'), ...groups, on('Bash', guard)).slice(1, -1)).toEqual(before);
    expect(idsOf(groups[0])).toEqual([before[0]]);
  });

  test('holds no token', () => {
    const command = 'curl -H "Authorization: Bearer abcdef123456"';
    expect(idsOf(on('', command)).join()).not.toContain('abcdef');
    const { permissions: rules } = read(project(permissions({ allow: [`Bash(${command})`] }))).project;
    expect(rules[0].id).not.toContain('abcdef');
  });
});

describe('a hook', () => {
  const hookOf = (handler, files = {}) =>
    read(project({ ...hooks({ Stop: [on('', handler)] }), ...files })).project.hooks[0];

  test.each([
    '"$(git rev-parse --show-toplevel)"/tools/a.sh',
    '"${CLAUDE_PROJECT_DIR:-.}/tools/a.sh" 2>/dev/null || true',
    'cd "$CLAUDE_PROJECT_DIR/tools" && X=1 timeout 5 ./a.sh',
    "bash -c 'sh tools/a.sh'",
  ])('finds its script in %s', (command) => {
    const hook = hookOf(command, { 'tools/a.sh': script('true') });
    expect(hook).toMatchObject({
      id: 'hook/Stop/a',
      notes: [],
      scripts: [{ path: 'tools/a.sh', text: script('true') }],
    });
  });

  test('says the same of a script that is ignored as of one that is missing', () => {
    const ignored = hookOf('./a.sh', { '.gitignore': 'a.sh\n', 'a.sh': script('PRIVATE') });
    expect(ignored).toEqual(hookOf('./a.sh'));
    expect(codes(ignored)).toEqual(['hook-script-uncommitted']);
  });

  test('does not miss a program that a package manager installs', () => {
    expect(hookOf('"$CLAUDE_PROJECT_DIR"/node_modules/.bin/prettier --check .').notes).toEqual([]);
  });

  test('names the fields that Claude ignores', () => {
    const hook = hookOf({ command: 'true', blocking: true, description: 'Why' });
    expect(hook.notes).toMatchObject([{ code: 'hook-unknown-field', detail: 'blocking' }]);
    expect(hook.handler).toEqual({ type: 'command', command: 'true' });
  });

  test("of the user's finds a script in the home, and leaves each project's alone", () => {
    const box = project({
      '~/.claude/settings.json': { hooks: { Stop: [on('', '~/bin/a.sh', '$HOME/gone.sh', './local.sh')] } },
      '~/bin/a.sh': script('true'),
    });
    expect(read(box).user.hooks.map((hook) => [hook.scripts.map(({ path }) => path), codes(hook)])).toEqual([
      [['~/bin/a.sh'], []],
      [['~/gone.sh'], ['hook-script-missing']],
      [[], []],
    ]);
  });

  test('in frontmatter knows its owner and its line', () => {
    const block =
      'description: d\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: ${CLAUDE_PLUGIN_ROOT}/a.sh';
    const box = project({
      '.claude/skills/s/SKILL.md': markdown(block, 'Body'),
      '.claude/skills/s/a.sh': script('true'),
    });
    expect(read(box).project.hooks).toMatchObject([
      {
        id: 'hook/Stop/s:a',
        source: { line: 3 },
        owner: { id: 'skill/s', kind: 'skill', name: 's', folder: '.claude/skills/s' },
        scripts: [{ path: '.claude/skills/s/a.sh' }],
      },
    ]);
  });
});

describe('MCP servers', () => {
  const server = (command) => ({ command });

  test('come from every scope, and the nearer .mcp.json wins', () => {
    const box = project(({ repo }) => ({
      '.mcp.json': { mcpServers: { db: server('shared'), off: server('x') } },
      [SETTINGS]: { disabledMcpjsonServers: ['off'] },
      '~/work/.mcp.json': { mcpServers: { db: server('above'), extra: server('above') } },
      '~/.claude.json': {
        mcpServers: { db: server('user') },
        projects: {
          [repo]: { mcpServers: { mine: server('local') }, disabledMcpServers: ['db'] },
          '/other': { mcpServers: { no: {} } },
        },
      },
    }));
    const setup = read(box);
    expect(summary(setup.project)).toEqual(['mcp/db', 'mcp/off (source-turned-off)', 'setting/disabledMcpjsonServers']);
    expect(summary(setup.user)).toEqual(['mcp/db']);
    expect(summary(setup.local)).toEqual([
      'mcp/db (source-shadowed)',
      'mcp/extra',
      'mcp/mine',
      'setting/disabledMcpServers@claude',
    ]);
  });

  test('need the shape that Claude needs', () => {
    const mcpServers = {
      remote: { type: 'streamable-http', url: 'https://a.invalid/${X}', timeout: 5 },
      untyped: { url: 'https://a.invalid' },
      numbers: { command: 'a', env: { PORT: 1 } },
    };
    const { servers, unloaded } = read(project({ '.mcp.json': { mcpServers } })).project;
    expect(servers).toMatchObject([
      { transport: { type: 'http', url: 'https://a.invalid/${X}' }, rest: { timeout: 5 } },
    ]);
    expect(ids(unloaded)).toEqual(['mcp/untyped', 'mcp/numbers']);
    expect(summary(read(project({ '.mcp.json': mcpServers })).project)).toEqual(['mcp/.mcp.json (source-invalid)']);
  });
});
