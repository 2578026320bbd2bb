import { expect, test } from 'vitest';
import { isGranted } from '../../src/runtime/grants/index.ts';
import { notePickedSkills, noteTypedSkills } from '../../src/runtime/grants/running.ts';
import { actionOf } from '../../src/runtime/tools/index.ts';
import { project } from '../support/project.ts';
import { listed, patchCall, shellCall, toolEvent } from '../support/tool-event.ts';

const granting = (...rules) => ({ local: { grants: [{ rules }] } });
const holds = (event) => isGranted(event, actionOf(event));
const add = (...paths) => patchCall(...paths.flatMap((path) => [`*** Add File: ${path}`, '+x']));
const mcpCall = (name) => ({ tool_name: name, tool_input: {} });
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
  ['Bash(cp:*)', shellCall('cp a ../b'), true],
  ['Bash(cp:*)', shellCall('cp a ~/.codex/cc2codex.json'), false],
  ['Edit(~/notes/**)', add('../../notes/a'), true],
  ['Edit(~/notes/**)', add('../../notes/a', '../b'), false],
  ['Edit(*.md)', add('../a.md'), false],
  ['Edit(out/**)', add('out/a'), false],
  ['Edit', add('../a'), true],
  ['Edit', add('.git/hooks/pre-commit'), false],
  ['Edit', patchCall('*** Delete File: a'), false],
  ['mcp__my-db', mcpCall('mcp__my_db__get'), true],
  ['mcp__my-db__get', mcpCall('mcp__my_db__get_all'), false],
  ['mcp__my-db', mcpCall('mcp__my_db2__get'), false],
])('%s on %j: %s', (rule, payload, isCovered) => {
  const box = project({ a: 'x\n', '~/elsewhere/b': '', out: { link: '../../elsewhere' } });
  expect(holds(toolEvent(box, payload, granting(rule)))).toBe(isCovered);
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
  noteTypedSkills(inTurn('typed'), 'Please $save it');
  noteTypedSkills(inTurn('other'), 'Please $saved it');
  notePickedSkills(inTurn('picked'), [{ name: 'Skill', input: { skill: 'save' } }]);
  expect(['typed', 'other', 'picked'].map(inTurn).map(holds)).toEqual([true, false, isOffered]);
});
