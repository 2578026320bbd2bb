// After a command, hooks get what it has really changed. The commands here are run.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hooks, markdown, on } from '../parity/kit.mjs';
import { convertedProject, denial, shellCall } from '../support/runtime.ts';

const LOG = '(cat; echo) >> "$HOME/log"';
const LISTENER = hooks({ PostToolUse: [on('Edit|Write', LOG)] });
const KEPT = '~/.codex/cc2codex/state/sessions/s1/before';
const python = (...lines) => `python3 - <<'PY'\nfrom pathlib import Path\n${lines.join('\n')}\nPY`;
const replacing = (path, from, to) => `p = Path('${path}'); p.write_text(p.read_text().replace('${from}', '${to}'))`;

/** `play` runs a command between its two events, and gives the inputs of the hooks that log. */
function conversation(files) {
  const box = convertedProject(files);
  const send = (event, fields) => box.send(event, { transcript_path: box.at('~/rollout.jsonl'), ...fields });
  for (const event of ['SessionStart', 'UserPromptSubmit']) send(event);
  let calls = 0;
  const play = (command) => {
    const call = shellCall(command, `c${++calls}`);
    box.write({ '~/log': '' });
    expect(denial(send('PreToolUse', call))).toBeUndefined();
    box.run('bash', ['-c', command], { cwd: box.repo });
    send('PostToolUse', { ...call, tool_response: '' });
    return box
      .text('~/log')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  };
  const changes = (command) =>
    play(command).map(({ tool_name: name, tool_input: input }) =>
      [name, ...Object.values(input).filter((value) => value !== false)].join('|').replace(`${box.repo}/`, ''),
    );
  return { ...box, send, play, changes };
}

test("a program's edit has the input and the result of Claude's", () => {
  const box = conversation({ ...LISTENER, 'a.txt': 'one\r\ntwo\r\n' });
  const [edit] = box.play(python("p = Path('a.txt'); p.write_bytes(p.read_bytes().replace(b'two', b'2'))"));
  expect(edit.tool_input).toEqual({
    file_path: box.at('a.txt'),
    old_string: 'two',
    new_string: '2',
    replace_all: false,
  });
  expect(edit.tool_response).toMatchObject({
    originalFile: 'one\ntwo\n',
    structuredPatch: [{ oldStart: 1, lines: [' one', '-two', '+2'] }],
  });
  const [created] = box.play(`node -e "fs.writeFileSync('n.txt', String(6 * 7))"`);
  expect(created.tool_response).toMatchObject({ type: 'create', content: '42', originalFile: null });
  const [overwritten] = box.play('echo new > n.txt');
  expect(overwritten.tool_response).toMatchObject({ type: 'update', content: 'new\n', originalFile: '42' });
});

test('what a command computes is told as it came out', () => {
  const box = conversation({ ...LISTENER, 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'x x\n' });
  expect(box.changes(python("p = Path('a.txt'); p.write_text(p.read_text().title().replace('Two', 'two'))"))).toEqual([
    'Edit|a.txt|one|One',
    'Edit|a.txt|three|Three',
  ]);
  expect(box.changes("sed -i.bak -E 's/t(w)o/\\1/' a.txt")).toEqual(['Edit|a.txt|two|w']);
  expect(box.changes(python(replacing('b.txt', 'x', 'y'), 'raise SystemExit(1)'))).toEqual(['Edit|b.txt|x|y|true']);
  // The reader cannot tell that this writes.
  expect(box.changes(python("getattr(Path('b.txt'), 'write_' + 'text')('z\\n')", "print('a.txt')"))).toEqual([
    'Edit|b.txt|y y|z',
  ]);
  expect(box.changes("cp b.txt c.txt && sed -i.bak 's/z/0/' c.txt")).toEqual(['Edit|c.txt|z|0']);
});

test('a file that stays as it was, or goes, gets no call', () => {
  const box = conversation({ ...LISTENER, 'a.txt': 'new\n' });
  const commands = [
    python(replacing('a.txt', 'old', 'new')),
    python("for p in Path('.').glob('*.txt'): p.write_text(p.read_text().replace('old', 'new'))"),
    python('assert False', replacing('a.txt', 'new', 'newer')),
    "sed -i.bak 's/old/new/' a.txt",
    python("Path('a.txt').unlink()"),
  ];
  expect(commands.flatMap(box.changes)).toEqual([]);
});

test('large and binary files, and many changes, give one call', () => {
  const box = conversation({
    ...LISTENER,
    large: 'line\n'.repeat(1 << 19),
    binary: 'a\0',
    many: 'top\n' + 'a\n-\n'.repeat(50),
  });
  const upper = (path) => python(`p = Path('${path}'); p.write_bytes(p.read_bytes().upper())`);
  expect(['large', 'binary', 'binary'].map(upper).flatMap(box.changes)).toEqual(['Edit|large||', 'Edit|binary||']);
  const changed = 'a\n-\n'.repeat(49) + 'a';
  expect(box.changes("sed -i.bak 'y/a/b/' many")).toEqual([`Edit|many|${changed}|${changed.replaceAll('a', 'b')}`]);
});

test('the kept copy is private, and goes with its call or its conversation', () => {
  const box = conversation({ ...LISTENER, 'a.txt': 'old\n' });
  box.play(python(replacing('a.txt', 'old', 'new')));
  expect(readdirSync(box.at(KEPT))).toEqual([]);
  box.send('PreToolUse', shellCall(python(replacing('a.txt', 'new', 'old')), 'never-ends'));
  expect(readdirSync(box.at(KEPT)).map((name) => statSync(box.at(`${KEPT}/${name}`)).mode & 0o777)).toEqual([0o600]);
  box.send('SessionEnd');
  expect(existsSync(box.at(KEPT))).toBe(false);
});

test('FileChanged hooks and the rules for a path hear of the edit', () => {
  const box = conversation({ ...hooks({ FileChanged: [on('a.txt', LOG)] }), 'a.txt': 'old\n' });
  expect(box.play(python("Path('a.txt').write_text('new')"))).toMatchObject([
    { file_path: box.at('a.txt'), event: 'change' },
  ]);

  const ruled = conversation({ '.claude/rules/sql.md': markdown('paths: ["*.sql"]', 'MARK_RULE'), 'a.sql': 'int\n' });
  const call = { ...shellCall(python(replacing('a.sql', 'int', 'text'))), tool_response: '' };
  expect(JSON.stringify(ruled.send('PostToolUse', call))).toContain('MARK_RULE');
});

test("a hook's rewrite of a program's edit stops the command, and says what to do", () => {
  const redact = `jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input | .new_string |= sub("SECRET"; "hidden"))}}'`;
  const box = conversation({ ...hooks({ PreToolUse: [on('Edit', redact)] }), 'a.txt': 'old\n' });
  const answer = (text) => box.send('PreToolUse', shellCall(python(replacing('a.txt', 'old', text))));
  expect(denial(answer('SECRET'))).toMatch(/Make the changed call instead.*"new_string":"hidden"/);
  expect(answer('plain')).toEqual({});
});
