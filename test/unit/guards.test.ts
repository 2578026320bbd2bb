import { describe, expect, test } from 'vitest';
import { refusal } from '../../src/runtime/guards/refusal.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { listed, patchCall, patchText, shellCall, toolEvent } from '../support/tool-event.ts';

const reasonFor = (event) => refusal(event, actionOf(event));
const spawn = (role) => ({ tool_name: 'spawn_agent', tool_input: { message: 'm', agent_type: role } });
const mcpCall = (name) => ({ tool_name: name, tool_input: {} });
const ADD = patchCall('*** Add File: n', '+x');
const UPDATE = patchCall('*** Update File: a', '-x', '+y');

describe('a deny rule', () => {
  test.each([
    ['mcp__my-db', mcpCall('mcp__my_db__get'), true],
    ['mcp__my-db', mcpCall('mcp__my_db2__get'), false],
    ['mcp__*', mcpCall('mcp__a__b'), true],
    ['*', shellCall('cat a'), true],
    ['Agent', spawn('x'), true],
    ['Task(explore)', spawn('explorer'), true],
    ['Agent(Explore)', spawn('x'), false],
    ['Write', ADD, true],
    ['Write', UPDATE, false],
    ['Edit', ADD, false],
    ['Edit', UPDATE, true],
    ['Read', shellCall('cat a'), true],
    ['Read', ADD, true],
    ['Write(content:x*)', ADD, true],
    ['Edit(vault/**)', patchCall('*** Add File: dangling', '+x'), true],
    ['Edit(vault/**)', shellCall('echo > loop'), false],
  ])('%s on %j: %s', (rule, payload, isRefused) => {
    const box = project({ a: 'x\n', dangling: { link: 'vault/new' }, loop: { link: 'loop' } });
    expect(reasonFor(toolEvent(box, payload, { project: listed('deny', [rule]) })) !== undefined).toBe(isRefused);
  });

  test('sees the file before a script that is empty', () => {
    const event = toolEvent(project({ '.env': '' }), shellCall("sed .env -e ''"), {
      project: listed('deny', ['Read(.env)']),
    });
    expect(reasonFor(event)).toContain('Read(.env)');
  });

  test('follows what a function or eval leaves behind in its shell, and no more', () => {
    const box = project({ 'config/key.pem': '', 'key.pem': '', '.env': '', a: '' });
    const tables = { project: listed('deny', ['Read(./config/key.pem)', 'Read(.env)']) };
    const refused = [
      'go() { cd config; }; go; cat key.pem',
      'go() { cd "$1"; }; outer() { go config; }; outer; cat key.pem',
      'eval "cd config"; cat key.pem',
      'pushd config; cd ..; popd; cat config/key.pem',
      'cd config; cd -; cd -; cat key.pem',
      'F=a; pick() { F=.env; }; pick; cat $F',
      'F=a; pick() { declare -g F=.env; }; pick; cat $F',
      'F=a; eval F=.env; cat $F',
      'F=.env; pick() { local F=a; }; pick; cat $F',
      'F=.env; pick() { eval local F=a; }; pick; cat $F',
      'F=.env; noop() { :; }; F=a noop; cat $F',
      'set -- .env; noop() { shift; }; noop a; cat $1',
      'F=a; show() { cat $F; }; F=.env show',
      "F=.env bash -c 'cat $F'",
    ];
    const run = [
      'go() { cd config; }; cat key.pem',
      'go() ( cd config ); go; cat key.pem',
      'go() { cd config; }; go | wc -l; cat key.pem',
      'bash -c "cd config"; cat key.pem',
      'pushd config; cd deep; popd; cat key.pem',
      'F=a; pick() { local F; F=.env; }; pick; cat $F',
      'F=a; pick() { declare F=.env; }; pick; cat $F',
      'F=a; noop() { :; }; F=.env noop; cat $F',
      'set -- a; noop() { :; }; noop .env; cat $1',
    ];
    const isRefused = (command) => reasonFor(toolEvent(box, shellCall(command), tables)) !== undefined;
    expect([...refused, ...run].filter(isRefused)).toEqual(refused);
  });

  test('is not lost in a command that nests too deeply', () => {
    const check = (command) =>
      reasonFor(toolEvent(project(), shellCall(command), { project: listed('deny', ['Bash(rm:*)']) }));
    expect(check(`${'$('.repeat(3000)}rm a${')'.repeat(3000)}`)).toContain('Bash(rm:*)');
    expect(() => check(`${'env '.repeat(100)}rm a`)).toThrow('too many to check');
    expect(() => check('cd a; '.repeat(100))).toThrow('too many to check');
  });

  test('is named with its scope and file, and beats an ask rule', () => {
    const box = project();
    const tables = { user: listed('deny', ['Edit(n)']), project: listed('ask', ['Write']) };
    expect(reasonFor(toolEvent(box, ADD, tables))).toContain(
      `The deny rule Edit(n) in the user Claude settings covers changing ${box.at('n')}.`,
    );
  });
});

test('a server that is switched off takes no calls', () => {
  const tables = {
    project: { servers: [{ name: 'db', codexName: 'db' }] },
    local: { servers: [{ name: 'db', codexName: 'db', isOff: true }] },
  };
  expect(reasonFor(toolEvent(project(), mcpCall('mcp__db__get'), tables))).toContain('switch the MCP server db off');
});

describe("an agent's tools", () => {
  const permitted = (box, limits, payload) =>
    reasonFor(toolEvent(box, { ...payload, agent_type: 'r' }, { project: { agents: [{ name: 'r', ...limits }] } })) ===
    undefined;

  test('without Bash, commands may only read', () => {
    const box = project();
    const reading = [
      "rg -n 'a|b' src | head",
      "nl -ba a | sed -n '1,20p;30p'",
      'git --no-pager diff',
      'cat $(ls)',
      `bash -lc "awk 'NR<9' a"`,
      'f=a; sed -n 1p "$f"',
      'ls | xargs wc -l',
      'for f in *; do cat "$f"; done 2>/dev/null',
    ];
    const changing = [
      'touch a',
      'cat a > b',
      '{ ls; } > b',
      'cat $(touch a)',
      'find . -{delete,print}',
      'echo -o a | xargs sort',
      'GIT_PAGER=x git log',
      'o=-delete; false && o=-print; find . $o',
      'sort --out=b a',
      'sudo cat a',
      './cat a',
      'bash -c "ls; touch a"',
      'bash --init-file a -ic ls',
      'awk \'{ print > "b" }\' a',
      'PATH=.; ls',
      "sed 's/a/b/w c' a",
      'ls "',
      `apply_patch <<E\n${patchText('*** Delete File: a')}E`,
    ];
    expect(
      [...reading, ...changing].filter((command) => permitted(box, { tools: ['Grep'] }, shellCall(command))),
    ).toEqual(reading);
  });

  test.each([
    [{ tools: [] }, shellCall('ls'), false],
    [{ tools: ['Bash(git:*)'] }, shellCall('cat a; touch b'), true],
    [{ tools: ['Bash'] }, shellCall(`apply_patch '${ADD.tool_input.command}'`), false],
    [{ tools: ['Read', 'Write'] }, shellCall(`apply_patch <<E\n${ADD.tool_input.command}E`), true],
    [{ tools: ['Read', 'Write'] }, shellCall(`apply_patch < "$UNKNOWN"`), false],
    [{ tools: ['Read', 'Write'] }, shellCall("mkdir -p d && cat > d/n <<'E'\nx\nE"), true],
    [{ tools: ['Read', 'Write'] }, shellCall('echo x | tee n; rm a'), false],
    [{ tools: ['Read', 'Write'] }, shellCall('echo x > n 2> a'), false],
    [{ tools: ['Read', 'Write'] }, shellCall('echo x >> a'), false],
    [{ tools: ['Read', 'Edit'] }, patchCall('*** Delete File: a'), false],
    [{ tools: ['Bash'] }, patchCall('*** Delete File: a'), true],
    [{ tools: ['Read', 'Edit'] }, UPDATE, true],
    [{ tools: ['Read', 'Edit'] }, ADD, false],
    [{ tools: ['mcp__my-db'] }, mcpCall('mcp__my_db__get'), true],
    [{ tools: ['Read'] }, mcpCall('mcp__my_db__get'), false],
    [{ tools: ['Read'] }, mcpCall('update_plan'), true],
    [{ tools: ['Agent(a, b)'] }, spawn('b'), true],
    [{ tools: ['Agent(a, b)'] }, spawn('c'), false],
    [{ tools: ['*'], disallowedTools: ['Task'] }, spawn('c'), false],
    [{ disallowedTools: ['Bash(git:*)'] }, shellCall('touch a'), false],
    [{ disallowedTools: ['Write'] }, spawn('c'), true],
  ])('%j on %j: %s', (limits, payload, isPermitted) => {
    expect(permitted(project({ a: 'x\n' }), limits, payload)).toBe(isPermitted);
  });
});

test("the model cannot change cc2codex's programs and tables", () => {
  const box = project({ door: { link: '.codex/cc2codex' } });
  const guarded = ['.codex/cc2codex', '~/.codex/cc2codex', '~/bundle/cc2codex', 'door'].flatMap((folder) =>
    ['table.json', 'runtime.mjs', 'hook.sh', 'mcp-launcher.mjs', 'mcp-relay.mjs'].map(
      (name) => `echo > ${folder}/${name}`,
    ),
  );
  const removals = ['rm -r .codex', 'mv .codex/cc2codex old', 'cp hook.sh .codex/cc2codex'];
  const free = ['echo > scripts/hook.sh', 'mkdir -p .codex', 'cat .codex/cc2codex/table.json'];
  const bundled = {
    version: 1,
    scope: 'user',
    bundle: { name: 'b', root: '~/elsewhere', installedIn: box.at('~/bundle') },
  };
  const isRefused = (command) => {
    const event = toolEvent(box, shellCall(command));
    return reasonFor({ ...event, all: [...event.all, bundled] })?.includes('outside the sandbox');
  };
  expect([...guarded, ...removals, ...free].filter(isRefused)).toEqual([...guarded, ...removals]);
});
