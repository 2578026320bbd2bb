import { expect, test } from 'vitest';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { toolResponse } from '../../src/runtime/tools/responses.ts';
import { project } from '../support/project.ts';
import { shellCall, toolEvent } from '../support/tool-event.ts';

const FILES = {
  a: Array.from({ length: 50 }, (_, index) => `line ${index + 1}\n`).join(''),
  log: 'old\n',
  'src/b.ts': 'b\n',
  'src/.hidden.ts': '',
  '.agents/skills/kit-tidy/SKILL.md': '---\nname: kit-tidy\n---\n',
  '.agents/skills/door/SKILL.md': { link: '../../../a' },
  '~/.agents/skills/folder/SKILL.md': '---\r\nname: "named"\r\n---\r\n',
  '.claude/skills/source/SKILL.md': '',
};
const TABLES = { project: { skills: [{ name: 'kit:tidy', file: '.agents/skills/kit-tidy/SKILL.md' }] } };

/** Each call after the Bash call, as its name and the values of its input. */
function partsOf(box, command, more = {}) {
  const [, ...parts] = actionOf(toolEvent(box, { ...shellCall(command), ...more }, TABLES)).calls;
  const shown = ({ name, input }) =>
    [name, ...Object.values(input).filter((value) => value !== undefined && value !== false)].join(' ');
  return parts.map((call) => shown(call).replaceAll(`${box.repo}/`, '').replaceAll(box.repo, '.'));
}

function expectParts(cases) {
  const box = project(FILES);
  expect(cases.map(([command]) => [command, ...partsOf(box, command)])).toEqual(cases);
}

test('a read has the offset and limit that the command gives', () => {
  expectParts([
    ['cat a', 'Read a'],
    ["sed -n '5,24p' a", 'Read a 5 20'],
    ['sed -n 7p a', 'Read a 7 1'],
    ["sed -n -e '5,+2p' a", 'Read a 5 3'],
    ["sed -n '40,$p' a", 'Read a 40'],
    ["sed -n '1,2p;9,10p;11q' a", 'Read a 1 2', 'Read a 9 2'],
    ["sed -n '3,4{=;p}' a", 'Read a 3 2'],
    ["sed -n '/x/,/y/p' a", 'Read a'],
    ['sed 9q a', 'Read a 1 9'],
    ['head a', 'Read a 1 10'],
    ['head -25 a', 'Read a 1 25'],
    ['head -c 10 a', 'Read a 1 2'],
    ['head -n -5 a', 'Read a'],
    ['tail -n 5 a', 'Read a 46 5'],
    ['tail -n +11 a | head -n 5', 'Read a 11 5'],
    ['head -n 30 < a | tail -3', 'Read a 28 3'],
    ["nl -ba a | sed -n '10,19p'", 'Read a 10 10'],
    ['awk \'NR>=3 && NR<9 {print NR ": " $0}\' a', 'Read a 3 6'],
    ["awk 'NR==3,NR==4' a", 'Read a 3 2'],
    ['bash -lc "cat a" | head -n 2', 'Read a 1 2'],
  ]);
});

test('loops, variables and folders hide no file', () => {
  expectParts([
    ['cat src/*.ts a a missing src', 'Read src/b.ts', 'Read a'],
    ['cd src && cat b.ts', 'Read src/b.ts'],
    ['cd nowhere; cat a', 'Read a'],
    ['for f in a log; do echo "== $f"; cat "$f"; done', 'Read a', 'Read log'],
    ['for f in src/*.ts; do head -1 "$f"; done', 'Read src/b.ts 1 1'],
    ['for d in src; do for f in b c; do cat $d/${f}.ts; done; done', 'Read src/b.ts'],
    ['files=(a); files+=(log); for f in "${files[@]}"; do cat "$f"; done', 'Read a', 'Read log'],
    ['f=log.bak; cat "${f%.bak}"', 'Read log'],
    ['printf \'%s\\n\' a log | while IFS= read -r f; do cat "$f"; done', 'Read a', 'Read log'],
    ['while read f; do cat $f; done <<E\nlog\nE', 'Read log'],
    ['echo a log | xargs cat', 'Read a', 'Read log'],
    ['echo log | xargs -I{} head -n 1 {}', 'Read log 1 1'],
    ['show() { cat "$1"; }; show log', 'Read log'],
    ['sh -c \'cat "$@"\' _ log', 'Read log'],
  ]);
});

test('a command that shows no lines of a file reads none', () => {
  expectParts(
    [
      'wc -l a',
      'cat a | wc -l',
      'cat a log > both',
      'cat a | python3',
      'echo cat a',
      "awk '{n++} END {print n}' a",
      'ls src',
      'git log | grep x',
    ].map((command) => [command]),
  );
});

test('a search is Grep or Glob', () => {
  expectParts([
    ['rg word', 'Grep word content .'],
    [
      "rg -il -g '*.ts' -g '!gen' word src a",
      'Grep word *.ts files_with_matches true src',
      'Grep word *.ts files_with_matches true a',
    ],
    ['cd src; grep -r -C 2 -e x -e y . | head', 'Grep x|y content 2 src'],
    ['grep -c x src/*.ts', 'Grep x count src/b.ts'],
    ["git grep x -- ':!a'", 'Grep x content .'],
    ["rg --files -g '*.ts' | grep b", 'Glob **/*.ts .'],
    ["find src -name gen -prune -o -name '*.ts' ! -name 'x*' -print", 'Glob **/*.ts src'],
    ['fd -e ts . src', 'Glob **/*.ts src'],
    ['ls src/*.ts', 'Glob src/*.ts .'],
    ['find . -name x -delete'],
  ]);
});

test('printing a skill where Codex looks for one loads it', () => {
  expectParts([
    ["sed -n '1,200p' .agents/skills/kit-tidy/SKILL.md", 'Skill kit:tidy'],
    ['cat ~/.agents/skills/folder/SKILL.md log', 'Skill named', 'Read log'],
    ['cat .claude/skills/source/SKILL.md', 'Read .claude/skills/source/SKILL.md'],
    ['cat .agents/skills/door/SKILL.md', 'Read .agents/skills/door/SKILL.md'],
  ]);
});

test('text that the model puts into a file is a Write or an Edit', () => {
  expectParts([
    ["cat > n <<'E'\n$x\nE", 'Write n $x\n'],
    ['x=1; cat <<E >n\n$x\nE', 'Write n 1\n'],
    ["cat <<'E' | tee n m >/dev/null\nx\nE", 'Write n x\n', 'Write m x\n'],
    ["mkdir d && cd d && printf '%s\\n' x y > n", 'Write d/n x\ny\n'],
    ['{ echo x; echo y; } > n; echo -n z >> n', 'Write n x\ny\nz'],
    ['for f in m n; do echo $f > $f; done', 'Write m m\n', 'Write n n\n'],
    ['echo new >> log', 'Edit log \n \nnew\n'],
    ['tee -a log <<< new', 'Edit log \n \nnew\n'],
    ["sed -i.bak 's/old/new\\(/g' log", 'Edit log old new('],
    ["perl -0pi -e 's#b#c#' src/*.ts", 'Edit src/b.ts b c'],
    ['make > n 2>&1; echo $? > status; echo x 2> errors; echo x > /dev/null; echo x >&2; cp a n'],
  ]);
});

test('afterwards, a write counts only if its file is there', () => {
  const done = { hook_event_name: 'PostToolUse' };
  expect(
    partsOf(project({ log: 'old\nnew\n', n: 'x\n' }), 'echo new >> log; echo x >> n; false && echo x > m', done),
  ).toEqual(['Edit log \n \nnew\n', 'Write n x\n']);
});

test("a Read's result holds the lines that were shown", () => {
  const event = toolEvent(project(FILES), { ...shellCall("sed -n '2,3p' a"), hook_event_name: 'PostToolUse' });
  expect(toolResponse(event, actionOf(event).calls[1]).file).toMatchObject({
    content: 'line 2\nline 3',
    numLines: 2,
    startLine: 2,
    totalLines: 51,
  });
});
