// Real file systems that ignore case, as those of Windows and macOS do. exFAT also has no links and no run bits.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { markdown, permissions } from '../parity/kit.mjs';
import { fixture } from '../support/fixtures.ts';
import { project } from '../support/project.ts';
import { signalResidents } from '../support/residents.mjs';
import { shellCall, withEntries } from '../support/runtime.ts';

const system = (program, ...args) =>
  execFileSync(program, args, {
    encoding: 'utf8',
    stdio: 'pipe',
    env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
  }).trim();

/** Clones the sandbox's project onto a new exFAT disk. */
function cloneOnExfat(box) {
  const [image, disk] = [box.at('~/disk.img'), box.at('~/disk')];
  mkdirSync(disk);
  system('truncate', '-s', '64M', image);
  system('mkfs.exfat', image);
  const device = system('losetup', '--find', '--show', image);
  onTestFinished(() => void system('losetup', '--detach', device));
  system('mount.exfat-fuse', device, disk);
  onTestFinished(async () => {
    // A resident works in the project's folder, and here no Codex ends its conversation.
    signalResidents(box, 'SIGKILL');
    await vi.waitFor(() => system('umount', disk), 10_000);
  });
  box.git('clone', '-q', box.repo, `${disk}/shop`);
  return `~/disk/shop`;
}

function committedBy(box, folder) {
  expect(box.cliIn(folder, 'apply', '--scope', 'project')).toMatchObject({ status: 0 });
  expect(box.cliIn(folder, 'check').status).toBe(0);
  box.git('-C', box.at(folder), 'add', '-A');
  return box.git('-C', box.at(folder), 'diff', '--cached').stdout.replace(/^new file mode .*\n/gm, '');
}

test.each(['example', 'skills-and-agents', 'untidy'])('%s gets the same bytes there, and is undone', (name) => {
  const box = fixture(name, { withHome: false });
  const clone = cloneOnExfat(box);
  expect(committedBy(box, clone)).toBe(committedBy(box, '.'));

  expect(box.cliIn(clone, 'undo').status).toBe(0);
  box.git('-C', box.at(clone), 'reset', '-q');
  expect(box.git('-C', box.at(clone), 'status', '--porcelain').stdout).toBe('');
});

test('output that was committed elsewhere is current there', () => {
  const box = fixture('example', { withHome: false });
  box.must('apply');
  box.commit();
  expect(box.cliIn(cloneOnExfat(box), 'check')).toMatchObject({ status: 0 });
});

test('names that differ only in case get a folder each, and a rename of case loses nothing', () => {
  const command = (text) => markdown('description: Ships', text);
  const box = project({
    '.claude/commands/Ship.md': command('One.'),
    '.claude/skills/ship/SKILL.md': command('Two.'),
    '.claude/skills/ship/Notes.md': 'Notes.\n',
  });
  const clone = cloneOnExfat(box);
  expect(committedBy(box, clone)).toBe(committedBy(box, '.'));

  box.git('-C', box.at(clone), 'mv', '.claude/skills/ship/Notes.md', '.claude/skills/ship/notes.md');
  expect(box.cliIn(clone, 'apply')).toMatchObject({ status: 0 });
  expect(box.cliIn(clone, 'check').status).toBe(0);
  expect(Object.keys(box.snapshot(`${clone}/.agents`)).filter((path) => /notes/i.test(path))).toEqual([
    expect.stringMatching(/\/notes\.md$/),
  ]);
});

test('a rule holds for a file that is named in another case', () => {
  const box = project({ ...permissions({ deny: ['Read(./.env)'] }), '.env': 'KEY=1\n', 'a.txt': '' });
  box.must('apply');
  box.commit();
  const cwd = box.at(cloneOnExfat(box));
  const answer = (command) => JSON.stringify(withEntries(box).send('PreToolUse', shellCall(command), { cwd }));
  expect(answer('cat .ENV')).toContain('deny');
  expect(answer('cat A.TXT')).not.toContain('deny');
});
