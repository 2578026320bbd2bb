import { mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { markdown, permissions } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { fixture, fixturePath } from '../support/fixtures.ts';
import { project } from '../support/project.ts';

const withLf = (text) => text.replaceAll('\r\n', '\n');

test.each(['example', 'instructions-block', 'permissions'])('%s gets the recorded report, and is undone', (name) => {
  const box = fixture(name, { withHome: false });
  const start = box.snapshot('.');
  box.must('apply');
  expect(box.text('.codex/MIGRATION.md')).toBe(
    withLf(readFileSync(fixturePath(name, 'expected/report-project.md'), 'utf8')),
  );
  box.must('check');
  box.must('undo');
  expect(box.snapshot('.')).toEqual(start);
});

test("this system's hook entry refuses a denied read, and lets another pass", () => {
  const box = project({ ...permissions({ deny: ['Read(./.env)'] }), '.env': '', 'a.txt': '' });
  box.must('apply');
  const entry = JSON.parse(box.text('.codex/hooks.json')).hooks.PreToolUse.at(-1).hooks[0];
  const said = (command) => {
    const input = JSON.stringify({
      session_id: 's',
      cwd: box.repo,
      tool_name: 'Bash',
      tool_input: { command },
      tool_use_id: command,
    });
    const { stdout, stderr } = box.run(process.platform === 'win32' ? entry.commandWindows : entry.command, [], {
      shell: true,
      input,
    });
    return stdout + stderr;
  };
  expect(said('cat .env')).toContain('Read(./.env)');
  expect(said('cat a.txt')).toBe('');
});

test('a checkout with CRLF finds the committed output current', () => {
  const box = fixture('example', { withHome: false });
  box.must('apply');
  box.commit();
  box.git('clone', '-q', '-c', 'core.autocrlf=true', box.repo, box.at('~/crlf'));
  expect(box.text('~/crlf/CLAUDE.md')).toContain('\r\n');
  expect(box.cliIn('~/crlf', 'check')).toMatchObject({ status: 0 });
  expect(box.cliIn('~/crlf', 'apply', '--json').stdout).toContain('"changes": []');
});

test('a disk that decomposes the accents of committed names gives the same output', () => {
  const [composed, decomposed] = ['NFC', 'NFD'].map((form) => {
    const files = {
      '.claude/commands/café.md': 'Brew.\n',
      '.claude/rules/café.md': 'Hot.\n',
      '.claude/skills/s/SKILL.md': markdown('description: S', 'Do.'),
      '.claude/skills/s/café.txt': 'x\n',
    };
    const box = project(files);
    for (const path of Object.keys(files)) renameSync(box.at(path), box.at(path.normalize(form)));
    box.must('apply');
    return ['.codex/MIGRATION.md', '.codex/cc2codex/lock.json', '.codex/cc2codex/table.json'].map(box.text);
  });
  expect(composed[0]).toContain('command/café');
  expect(decomposed).toEqual(composed);
});

test('a temporary folder and a project behind links work as any others', () => {
  const box = fixture('example', { withHome: false });
  mkdirSync(box.at('~/private/tmp'), { recursive: true });
  symlinkSync(box.at('~/private/tmp'), box.at('~/tmp'), 'junction');
  symlinkSync(box.at('~/work'), box.at('~/linked'), 'junction');
  const env = { ...box.env, TMPDIR: box.at('~/tmp'), TEMP: box.at('~/tmp') };
  expect(box.run(process.execPath, [CLI, 'apply', '-C', box.at('~/linked/shop')], { env })).toMatchObject({
    status: 0,
  });
  box.must('check');
});
