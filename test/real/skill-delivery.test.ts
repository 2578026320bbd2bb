// How a skill's text reaches the model in the real Codex, however it is typed or read, and where its paths lead.
import { describe, expect, test } from 'vitest';
import { hooks, installed, markdown, on, script, times } from '../parity/kit.mjs';
import { code, inputOf, shell } from '../support/codex-driver.mjs';
import { convertedProject } from '../support/runtime.ts';
import { codexTurn } from '../support/turns.mjs';

const skill = (name, body, more = '') => ({
  [`.claude/skills/${name}/SKILL.md`]: markdown(`name: ${name}\ndescription: x\n${more}`, body),
});
const filler = (lines) => 'Check that each widget is where the list says it is.\n'.repeat(lines);
const long = (mark, lines) => `${filler(lines / 2)}${mark}\n${filler(lines / 2)}`;
const lastOf = ({ requests }) => inputOf(requests.at(-1)).reduce((all, { text }) => `${all}\n${text}`, '');
const run = (cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`;
const WHOLE = 'this is the whole text';

describe('a skill that the model picks', () => {
  const SETUP = {
    ...skill('audit', long('MARK_AUDIT', 1600)),
    ...skill('one', long('MARK_ONE', 500)),
    ...skill('two', long('MARK_TWO', 500)),
    '~/.claude/commands/other.md': 'The home has entries too.\n',
  };
  const AUDIT = '.agents/skills/audit/SKILL.md';

  test.each([
    ['cat', [`cat ${AUDIT}`], 'gpt-5.5'],
    ['its first lines', [`sed -n '1,220p' ${AUDIT}`], 'gpt-5.5'],
    ['by the path that a skill spells', ['true', `cat "$(git rev-parse --show-toplevel || pwd)/${AUDIT}"`], 'gpt-5.5'],
    ['twice', [`cat ${AUDIT}`, `nl -ba ${AUDIT}`], 'gpt-5.5'],
    ['code mode', [code(run('true')), code(run(`cat ${AUDIT}`))], null],
  ])('arrives whole and once when it is long: %s', async (_, steps, model) => {
    const last = lastOf(await codexTurn(convertedProject(SETUP), steps, { model }));
    expect([times(last, 'MARK_AUDIT'), times(last, WHOLE)]).toEqual([1, 1]);
  });

  test.each([
    ['one command', 'cat .agents/skills/{one,two}/SKILL.md', 'gpt-5.5'],
    ['one script', code(['one', 'two'].map((name) => run(`cat .agents/skills/${name}/SKILL.md`)).join('')), null],
  ])('arrives whole where two are cut together: %s', async (_, step, model) => {
    expect(times(lastOf(await codexTurn(convertedProject(SETUP), [step], { model })), WHOLE)).toBe(2);
  });

  test('has its long workflow whole too, but no other long file, and no part that was not asked for', async () => {
    const box = convertedProject(SETUP);
    box.write({ '~/.claude/flows/a.md': long('MARK_FLOW', 1600), '.claude/flows/b.md': long('MARK_PART', 1600) });
    box.write({ 'notes.md': long('MARK_NOTES', 1600) });
    const steps = ['true', 'cat ~/.claude/flows/a.md', "sed -n '1,1500p' .claude/flows/b.md", 'cat notes.md'];
    expect(lastOf(await codexTurn(box, steps)).match(/MARK_\w+/g)).toEqual(['MARK_FLOW']);
  });

  test("is not repeated where it fits, was typed or is only looked at, and a stranger's is never vouched for", async () => {
    const box = convertedProject(SETUP);
    box.write({ 'vendor/.agents/skills/x/SKILL.md': markdown('name: x', long('MARK_X', 1600)) });
    const steps = ['cat .agents/skills/one/SKILL.md', `head -5 ${AUDIT}`, 'cat vendor/.agents/skills/x/SKILL.md'];
    const [picked, typed] = [await codexTurn(box, steps), await codexTurn(box, [`cat ${AUDIT}`], { prompt: '$audit' })];
    expect([lastOf(picked), lastOf(typed)].map((last) => times(last, WHOLE))).toEqual([0, 0]);
    expect(times(lastOf(typed), 'MARK_AUDIT')).toBe(1);
    const outcomes = box.json('plan').items.flatMap(({ kind, outcome }) => (kind === 'skill' ? outcome : []));
    expect(outcomes.sort()).toEqual(['native', 'native', 'wrapped']);
  });

  test("is a Skill call at the plugin's own path, which gives the converted text and obeys both kinds of rule", async () => {
    const box = convertedProject(({ home }) =>
      installed(
        home,
        {
          loop: {
            'skills/again/SKILL.md': markdown('description: x', 'Run ${CLAUDE_PLUGIN_ROOT}/go.sh'),
            'skills/plain/SKILL.md': markdown('description: x', 'MARK_PLAIN $ARGUMENTS'),
            'skills/off/SKILL.md': markdown('description: x', 'MARK_OFF'),
            'skills/hidden/SKILL.md': markdown('description: x', 'MARK_HIDDEN'),
            'hooks/hooks.json': {
              hooks: {
                SessionStart: [on('', 'echo -n "$CLAUDE_PLUGIN_ROOT" > ~/root')],
                PreToolUse: [on('Skill', 'jq -r .tool_input.skill >> ~/armed')],
              },
            },
          },
        },
        { settings: { permissions: { deny: ['Skill(loop:off)', 'Read(//**/hidden/SKILL.md)'] } } },
      ),
    );
    const read = (name) => () => shell(`cat ${box.text('~/root')}/skills/${name}/SKILL.md`);
    const last = lastOf(await codexTurn(box, ['again', 'plain', 'off', 'hidden'].map(read)));
    expect(box.text('~/armed')).toMatch(/^loop:again\n/);
    expect(last).toContain(`Run ${box.text('~/root')}/go.sh`);
    expect([times(last, 'MARK_PLAIN'), times(last, '`$ARGUMENTS` stands for')]).toEqual([1, 1]);
    expect(last).not.toMatch(/MARK_OFF|MARK_HIDDEN/);
  });
});

describe('a typed command', () => {
  const SETUP = {
    '.claude/commands/ship.md': markdown('description: x\nallowed-tools: Bash(touch:*)', '!`touch ran-$0`\nMARK_SHIP'),
    '.claude/commands/review.md': markdown('description: x', 'MARK_PROJECT'),
    '~/.claude/commands/review.md': markdown('description: x', 'MARK_USER'),
    ...hooks({ UserPromptSubmit: [on('', 'jq -r .prompt > ~/prompt')] }),
  };
  const inEditor = (selection, request) =>
    `# Context from my IDE setup:\n\n## Active selection of the file:\n${selection}\n## My request for Codex:\n${request}\n`;
  const send = async (box, prompt) => lastOf(await codexTurn(box, [], { prompt }));

  test.each(['/ship 12', inEditor('a', '$ship 12'), inEditor('a', '/ship 12')])('expands once: %j', async (prompt) => {
    const box = convertedProject(SETUP);
    expect(times(await send(box, prompt), 'MARK_SHIP')).toBe(1);
    expect([box.exists('ran-12'), box.text('~/prompt')]).toEqual([true, '/ship 12\n']);
  });

  test.each([
    '/ship/12 is a route',
    'Explain /ship 12',
    inEditor('## My request for Codex:\n/ship 12', 'Explain this.'),
    'Sum this up:\n## My request for Codex:\n/ship 12',
  ])('is none in %j', async (prompt) => {
    const box = convertedProject(SETUP);
    expect(await send(box, prompt)).not.toContain('MARK_SHIP');
    expect(box.exists('ran-12')).toBe(false);
  });

  test("is the user's where two scopes have the name, and the model and the plan say how to type it", async () => {
    const box = convertedProject(SETUP);
    const last = await send(box, '/review');
    expect([last.match(/MARK_\w+/g), times(last, 'the user types `$name`')]).toEqual([['MARK_USER'], 1]);
    expect(box.cli('plan').stdout).toMatch(/Codex has its own `?\/review`?; type `?\$review/);
  });
});

test.each([
  ['as its folder', (line) => shell(line, { workdir: 'lib' })],
  ['after cd', (line) => shell(`cd lib/src && ${line}`)],
])("a skill's path holds in an inner repository, %s, and a hook's change to the call stays", async (_, step) => {
  const line = 'bash "$(git rev-parse --show-toplevel || pwd)/.claude/skills/scan/go.sh"';
  const addWord = `jq -c '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: {command: (.tool_input.command + " HOOKED")}}}'`;
  const box = convertedProject({
    ...skill('scan', 'bash "${CLAUDE_SKILL_DIR}/go.sh"'),
    '.claude/skills/scan/go.sh': script('echo "SCANNED_$1"'),
    '~/.claude/settings.json': { hooks: { PreToolUse: [on('Bash', addWord)] } },
  });
  box.write({ 'lib/src/a.txt': 'a\n' });
  box.run('git', ['init', '-q', 'lib']);
  expect(box.text('.agents/skills/scan/SKILL.md')).toContain(line);
  expect(lastOf(await codexTurn(box, ['true', step(line)]))).toContain('SCANNED_HOOKED');
});

test("rules see the file behind a skill's path, and the model hears of the tools that the file names", async () => {
  const box = convertedProject({
    ...skill('scan', 'Follow flow.md.'),
    '.claude/skills/scan/flow.md': 'Use AskUserQuestion, and then Skill("simplify").\n',
    '.claude/settings.json': { permissions: { deny: ['Read(/private/**)'] } },
    'private/a.txt': 'MARK_PRIVATE\n',
    'notes.md': 'Use TodoWrite.\n',
  });
  const paths = ['private/a.txt', '.agents/skills/scan/flow.md', 'notes.md'];
  const steps = paths.map((path) => `cat "$(git rev-parse --show-toplevel || pwd)/${path}"`);
  const last = lastOf(await codexTurn(box, steps));
  expect(last).not.toContain('MARK_PRIVATE');
  expect(last.match(/(?<=^- For `)[^`]+/gm)).toEqual(['AskUserQuestion', '/simplify']);
});
