// Codex does not say which shell runs a command. Whatever the runtime guesses, it must refuse all that it would without.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verdictOf } from '../../src/claude/rules/hooks/verdict.ts';
import { refusal } from '../../src/runtime/guards/refusal.ts';
import { conditionHolds, hitsOf } from '../../src/runtime/guards/rules.ts';
import { withoutSteering } from '../../src/runtime/guards/steering.ts';
import { claudeWrites } from '../../src/runtime/hook-files/writes.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { listed, shellCall, toolEvent } from '../support/tool-event.ts';
import { draws } from '../support/sample.ts';

const FILES = { a: 'x\n', '.env': 'KEY=1\n', 'vault/k': 'k\n', '.claude/hooks/a.sh': '' };
const ALIASES = 'sls gc gci sc ac ri del erase rd cpi copy mi move ren rni ni type dir sl md select where write'.split(
  ' ',
);
const OTHERS = 'cat ls rm rg tee cd echo Get-Content Select-String Remove-Item'.split(' ');
const ARGUMENTS = [
  'a',
  './a',
  '.env',
  'vault/k',
  'deploy',
  '-n',
  '-Path',
  '> n',
  '> vault/n',
  '> .claude/hooks/a.sh',
  '"$(cat .env)"',
  '`cat .env`',
  "'x y'",
  '.e\\nv',
];

const argumentList = fc.array(fc.constantFrom(...ARGUMENTS), { minLength: 1, maxLength: 3 });
const commandOf = (names) => fc.record({ name: fc.constantFrom(...names), args: argumentList });
const scriptOf = (commands, operator) => commands.map(({ name, args }) => [name, ...args].join(' ')).join(operator);
const operators = fc.constantFrom('; ', ' && ', ' | ', '\n');

/** Each guard's way to stop a command, as the names of those that do. `program` is what their rules name. */
function stoppers(box, command, program, dialect = 'posix') {
  const eventWith = (tables, more = {}) => toolEvent(box, { ...shellCall(command), ...more }, { project: tables });
  const plain = eventWith({});
  const action = actionOf(plain, dialect);
  const rules = [
    `Bash(${program}:*)`,
    `Bash(${program} *)`,
    'Bash(cat:*)',
    'Bash',
    'Read(.env)',
    'Edit(vault/**)',
    'Read',
    'Write',
  ];
  const isLimited = (tools) => refusal(eventWith({ agents: [{ name: 'r', tools }] }, { agent_type: 'r' }), action);
  const stops = [
    ...['deny', 'ask'].flatMap((list) =>
      rules.map((rule, index) => [`${list} ${index}`, hitsOf(eventWith(listed(list, [rule])), list, action).length]),
    ),
    ...['Read Grep', 'Read Write Edit', 'Read PowerShell'].map((tools) => [tools, isLimited(tools.split(' '))]),
    ...action.calls.map(({ name, input }) => [`matcher ${name} ${JSON.stringify(input.file_path)}`, true]),
    ['if', conditionHolds(`Bash(${program}:*)`, action.calls[0], plain)],
    [
      'steering hook',
      withoutSteering(verdictOf({ blocks: ['Use Read instead'] }), action.calls[0], action).blocks.length,
    ],
    ['protected', claudeWrites(eventWith({ hasAskRelay: true }), action).question],
  ];
  return stops.flatMap(([name, isStopped]) => (isStopped ? [name] : []));
}

test("a program with the name of a cmdlet's alias is stopped wherever one of any other name is", () => {
  const box = project(FILES);
  const around = fc.array(commandOf(OTHERS.filter((name) => !name.includes('-'))), { maxLength: 2 });
  const names = ALIASES.filter((name) => !['type', 'select'].includes(name));
  fc.assert(
    fc.property(around, commandOf(names), around, operators, (before, own, after, operator) => {
      const stoppersOf = (name) => stoppers(box, scriptOf([...before, { ...own, name }, ...after], operator), name);
      expect(stoppersOf(own.name)).toEqual(expect.arrayContaining(stoppersOf('prog')));
    }),
    { numRuns: draws(300) },
  );
});

test.each([
  ['posix', 'Get-Date'],
  ['powershell', 'for x in 1; do ls; done'],
])('where the usual shell is %s, a last line in the other dialect takes no refusal away', (dialect, line) => {
  const box = project(FILES);
  const commands = fc.array(commandOf([...ALIASES, ...OTHERS]), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(commands, operators, (all, operator) => {
      const source = scriptOf(all, operator);
      const stoppersOf = (command) => stoppers(box, command, all[0].name, dialect);
      expect(stoppersOf(`${source}\n${line}`)).toEqual(expect.arrayContaining(stoppersOf(source)));
      const { shell } = actionOf(toolEvent(box, shellCall(`${source}\n${line}`)), dialect);
      expect(shell.script.isPowerShell).toBe(true);
    }),
    { numRuns: draws(200) },
  );
});
