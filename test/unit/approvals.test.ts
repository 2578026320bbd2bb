import { expect, test } from 'vitest';
import {
  inlineShellRefusal,
  isApproved,
  notePickedSkills,
  noteTypedSkills,
} from '../../src/runtime/approvals/decision.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { listed, patchCall, shellCall, toolEvent } from '../support/tool-event.ts';

const granting = (...rules) => ({ local: { grants: [{ rules }] } });
const holds = (event) => isApproved(event, actionOf(event));
const holdsWithHook = (event) => isApproved(event, actionOf(event), true);
const add = (...paths) => patchCall(...paths.flatMap((path) => [`*** Add File: ${path}`, '+x']));
const update = (path) => patchCall(`*** Update File: ${path}`, '@@', '+x');
const mcpCall = (name) => ({ tool_name: name, tool_input: {} });
const FILES = { a: 'x\n', 'web/a': '', '~/elsewhere/b': '', out: { link: '../../elsewhere' } };
const COMMIT = 'Bash(git commit:*)';

test.each([
  [COMMIT, shellCall('git commit -m x'), true],
  [COMMIT, shellCall(`git commit -m "$(cat <<'EOF'\nFix (a) and \`b\`\n\nIt's done\nEOF\n)" 2>&1 | tail -3`), true],
  [COMMIT, shellCall('git status && git commit -m x'), true],
  [COMMIT, shellCall('git status'), false],
  [COMMIT, shellCall('git commit -m x && git tag v1'), false],
  [COMMIT, shellCall('git commit -m x & touch a'), false],
  [COMMIT, shellCall('git commit -m "$(touch a)"'), false],
  [COMMIT, shellCall('git commit -F - <<EOF\n$(touch a)\nEOF'), false],
  [COMMIT, shellCall('git commit -m x > ../log'), false],
  [COMMIT, shellCall('GIT_EDITOR=./mine git commit'), false],
  [COMMIT, shellCall('PATH=.; git commit'), false],
  [COMMIT, shellCall('./git commit'), false],
  [COMMIT, shellCall('./cat a; git commit'), false],
  [COMMIT, shellCall('git() { touch a; }; git commit'), false],
  [COMMIT, shellCall('sudo git commit'), false],
  [COMMIT, shellCall("bash -c 'git commit; touch a'"), false],
  [COMMIT, shellCall('cd .. && git commit'), false],
  [COMMIT, { ...shellCall('git commit'), cwd: '/usr' }, false],
  [COMMIT, add('../a'), false],
  ['Bash(make all)', shellCall('make all clean'), false],
  [COMMIT, shellCall('cd web && git commit'), false],
  [COMMIT, { ...shellCall('git commit'), workdir: 'web' }, false],
  [COMMIT, shellCall('cd . && git commit'), true],
  [COMMIT, shellCall('for i in a; do git commit -m $i; done'), false],
  [COMMIT, shellCall('for i in a; do git commit; done'), true],
  [COMMIT, shellCall('for i in a; do git commit; pwd; done'), false],
  [COMMIT, shellCall('git commit -m $(git branch)'), false],
  [COMMIT, shellCall('git commit -m "On $(git branch)"'), true],
  [COMMIT, shellCall('(git commit)'), false],
  [COMMIT, shellCall('nice -n 3 git commit'), true],
  [COMMIT, shellCall('command time -o ../log git commit'), false],
  [COMMIT, shellCall('CI=1 git commit'), true],
  ['Bash(make:*)', shellCall('cd web && make'), true],
  ['Bash(make:*)', { ...shellCall('make'), workdir: 'web' }, true],
  ['Bash(rm:*)', shellCall('rm -r web'), true],
  ['Bash(rm:*)', shellCall('rm -r ../other'), false],
  ['Bash(rm:*)', shellCall('rm out/b'), false],
  ['Bash(rm:*)', shellCall('rm -r .'), false],
  ['Bash(touch:*)', shellCall('touch -m ../b'), false],
  ['Bash(find:*)', shellCall('find . -name a'), true],
  ['Bash(find:*)', shellCall('find . -name a -delete'), false],
  ['Bash(find:*)', shellCall('find . -exec touch b +'), false],
  ['Bash(find . -name a -delete)', shellCall('find . -name a -delete'), true],
  ['Bash(cat:*)', shellCall('cat ~/elsewhere/b'), false],
  [COMMIT, shellCall('git commit -F - < out/../a'), false],
  ['Bash(grep:*)', shellCall('grep x/../y a'), true],
  ['Bash(grep:*)', shellCall('grep x out/../a'), false],
  ['Bash', shellCall('for i in a; do rm -r ../$i; done'), true],
  ['Bash', shellCall('rm -r ..'), false],
  ['Bash', shellCall('cd out; rm -r ../work'), false],
  ['Bash', shellCall('cd web; rm -r a'), true],
  ['Bash', shellCall('rm -r "$OUT"/*'), false],
  ['Bash', shellCall('echo x >> ~/.npmrc'), false],
  ['Bash(cp:*)', shellCall('cp a b'), true],
  ['Bash(cp:*)', shellCall('cp a ../b'), false],
  ['Bash(cp:*)', shellCall('cp a ~/.codex/cc2codex.json'), false],
  ['Edit(~/notes/**)', add('../../notes/a'), true],
  ['Edit(~/notes/**)', add('../../notes/a', '../b'), false],
  ['Edit(*.md)', add('../a.md'), false],
  ['Edit(out/**)', add('out/a'), false],
  ['Edit(~/**)', add('../../.npmrc'), false],
  ['Edit', add('../a'), false],
  ['Edit', update('../../elsewhere/b'), true],
  ['Write', add('../a'), true],
  ['Write', update('../../elsewhere/b'), false],
  ['Write', add('.git/hooks/pre-commit'), false],
  ['Edit', patchCall('*** Delete File: a'), false],
  ['mcp__my-db', mcpCall('mcp__my_db__get'), true],
  ['mcp__my-db__get', mcpCall('mcp__my_db__get_all'), false],
  ['mcp__my-db', mcpCall('mcp__my_db2__get'), false],
])('%s on %j: %s', (rule, { workdir = '.', ...payload }, isCovered) => {
  const box = project(FILES);
  expect(holds(toolEvent(box, { cwd: box.at(workdir), ...payload }, granting(rule)))).toBe(isCovered);
});

test.each([
  [shellCall('echo x > ~/notes.txt'), true],
  [shellCall('cd .. && make $TARGET'), true],
  [shellCall('echo x > .git/hooks/pre-commit'), false],
  [shellCall("bash -c 'cd .git && touch hooks/pre-commit'"), false],
  [shellCall('cp a ~/.bashrc'), false],
  [shellCall('echo x > ~/.codex/config.toml'), false],
  [shellCall('rm -r ~'), false],
  [add('../../notes.txt'), true],
  [add('../../notes.txt', '../../.zshrc'), false],
  [add('out/c'), false],
  [mcpCall('mcp__db__get'), true],
  [{ tool_name: 'request_permissions', tool_input: {} }, false],
])("a hook's allow answers for %j: %s", (payload, isCovered) => {
  expect(holdsWithHook(toolEvent(project(FILES), payload))).toBe(isCovered);
});

test('started in a subfolder, a rule reaches no file beside it', () => {
  const box = project(FILES);
  const cwd = box.at('web');
  const event = (command) => ({
    ...toolEvent(box, { ...shellCall(command), cwd }, granting('Bash(rm:*)')),
    startDir: cwd,
  });
  const runsInline = (command) => !inlineShellRefusal(event(command), { command, cwd, allowedTools: [] });
  expect(['rm a', 'rm ../a'].map(event).map(holds)).toEqual([true, false]);
  expect(['cat a', 'cat ../a'].map(runsInline)).toEqual([true, false]);
});

test("a user's relative rule starts in the folder where Codex did", () => {
  const box = project(FILES);
  const tables = { user: granting('Edit(*.md)').local };
  const inWeb = (path) => ({
    ...toolEvent(box, { ...add(path), cwd: box.at('web') }, tables),
    startDir: box.at('web'),
  });
  expect(['a.md', '../a.md'].map(inWeb).map(holds)).toEqual([true, false]);
});

const sandbox = (keys) => ({ settings: { sandbox: keys } });
const CLOSED = { enabled: true, allowUnsandboxedCommands: false };

test.each([
  ['off', { user: sandbox({ allowUnsandboxedCommands: false }) }, [true, true]],
  ['on', { user: sandbox({ enabled: true }) }, [true, false]],
  ['closed', { user: sandbox(CLOSED) }, [false, false]],
  [
    'closed by two scopes',
    { user: sandbox({ allowUnsandboxedCommands: false }), project: sandbox({ enabled: true }) },
    [false, false],
  ],
  ['closed on disk', { project: { sandboxOnDisk: CLOSED } }, [false, false]],
  ['switched off by the project', { user: sandbox(CLOSED), project: sandbox({ enabled: false }) }, [true, true]],
  [
    'switched off on disk alone',
    { user: sandbox(CLOSED), project: { sandboxOnDisk: { enabled: false } } },
    [false, false],
  ],
  ['closed but for git', { user: sandbox({ ...CLOSED, excludedCommands: ['git *'] }) }, [true, true]],
  ['closed but for make', { user: sandbox({ ...CLOSED, excludedCommands: ['make *'] }) }, [false, false]],
  [
    'left only after a question',
    { user: { ...sandbox({ enabled: true }), ...listed('ask', ['Bash(dangerouslyDisableSandbox:true)']) } },
    [false, false],
  ],
])("with Claude's sandbox %s, a grant and a hook answer as they do there", (_state, tables, answers) => {
  const event = (more) => toolEvent(project(), shellCall('git commit'), { ...tables, ...more });
  expect([holds(event(granting(COMMIT))), holdsWithHook(event())]).toEqual(answers);
});

test.each([
  ['a deny rule wins', { ...granting(COMMIT), user: listed('deny', ['Bash(git commit -a:*)']) }],
  ['an ask rule wins', { ...granting(COMMIT), project: listed('ask', ['Bash(git commit -a:*)']) }],
  ["a project's table grants nothing", { project: granting(COMMIT).local }],
  ["a plugin's table grants nothing", { user: { ...granting(COMMIT).local, bundle: { name: 'kit' } } }],
])('%s', (_claim, tables) => {
  expect(holds(toolEvent(project(), shellCall('git commit -a'), tables))).toBe(false);
});

test.each([true, false])("a skill's rules hold for one turn, and when picked if it is offered: %s", (isOffered) => {
  const skill = { name: 'save', isOffered, folder: '.agents/skills/save' };
  const event = toolEvent(project(), shellCall('git commit'), { local: { grants: [{ rules: [COMMIT], skill }] } });
  const inTurn = (turn) => ({ ...event, payload: { ...event.payload, turn_id: turn } });
  noteTypedSkills(inTurn('typed'), 'Please $save it', () => undefined);
  noteTypedSkills(inTurn('other'), 'Please $saved it', () => undefined);
  notePickedSkills(inTurn('picked'), [{ name: 'Skill', input: { skill: 'save' } }]);
  expect(['typed', 'other', 'picked'].map(inTurn).map(holds)).toEqual([true, false, isOffered]);
});
