// A repository holds the programs once, and its packages hand over to them.
import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { denial, shellCall, withEntries } from '../support/runtime.ts';

const OWN = '.codex/cc2codex';
const RUNTIME = `${OWN}/runtime.mjs`;
const denying = (folder, word) => ({
  [`${folder}/.claude/settings.json`]: { permissions: { deny: [`Bash(${word}:*)`] } },
});
const PACKAGES = { ...denying('api', 'deploy'), ...denying('api/plugins/pay', 'charge') };

const filesOf = (box) => Object.keys(box.snapshot('.'));
const sizeOf = (box, path) => statSync(box.at(path)).size;
const copiesIn = (box) => filesOf(box).filter((path) => path.endsWith(RUNTIME) && sizeOf(box, path) > 1000);

function converted(files = {}) {
  const box = withEntries(project({ ...PACKAGES, ...files }));
  box.must('apply', '--trust');
  return box;
}

const refusal = (box, folder, command, options) =>
  denial(box.send('PreToolUse', shellCall(command), { folder, ...options }));

test('forty packages with one deny rule each commit less than 2 MB', () => {
  const files = Array.from({ length: 40 }, (_, index) => denying(`packages/p${index}`, `run${index}`));
  const box = project(Object.assign({}, ...files));
  box.must('apply');
  expect(copiesIn(box)).toEqual([RUNTIME]);
  expect(filesOf(box).reduce((sum, path) => sum + sizeOf(box, path), 0)).toBeLessThan(2_000_000);
});

test('a root without a setup gets the programs and no entries, and each package keeps its own rules', () => {
  const box = converted();
  expect([copiesIn(box), box.exists('.codex/hooks.json')]).toEqual([[RUNTIME], false]);
  expect(refusal(box, 'api', 'deploy')).toContain('Bash(deploy:*)');
  expect(refusal(box, 'api', 'charge')).toBeUndefined();
  expect(refusal(box, 'api/plugins/pay', 'charge')).toContain('Bash(charge:*)');
  for (const folder of ['.', 'api']) box.must('check', '-C', folder);

  for (const path of [`${OWN}/hook.sh`, `api/${OWN}/hook.sh`])
    box.write({ [path]: box.text(path).replaceAll('\n', '\r\n') });
  expect([refusal(box, 'api', 'deploy'), refusal(box, 'api', 'ls')]).toEqual([
    expect.stringContaining('deploy'),
    undefined,
  ]);
});

test.each(['hook.sh', 'runtime.mjs'])("a package's guard holds calls while the root's %s is gone or empty", (name) => {
  const box = converted();
  for (const content of [null, '']) {
    box.write({ [`${OWN}/${name}`]: content });
    expect(refusal(box, 'api', 'ls')).toContain('cc2codex apply');
    expect(box.cli('check', '-C', 'api').status).toBe(2);
  }
});

test('an entry that starts runtime.mjs itself is handed over too, and fails on an empty one', () => {
  const box = converted();
  const input = JSON.stringify({ session_id: 's', cwd: box.at('api'), ...shellCall('deploy') });
  const start = () => box.run('node', [RUNTIME, 'PreToolUse', 'api'], { cwd: box.at('api'), input });
  expect(denial(JSON.parse(start().stdout))).toContain('Bash(deploy:*)');
  box.write({ [RUNTIME]: '' });
  expect(start()).toMatchObject({ status: 1, stderr: expect.stringContaining('is empty') });
});

test("the model may not change the root's programs from a package", () => {
  const box = converted();
  for (const name of ['hook.sh', 'runtime.mjs', 'mcp-launcher.mjs'])
    expect(refusal(box, 'api/plugins/pay', `echo > ../../../${OWN}/${name}`)).toContain('is refused');
});

describe('a run inside a package', () => {
  test("leaves an outdated root alone and takes a copy, which the root's next run takes back", () => {
    const box = converted();
    const start = box.snapshot('.');
    box.write({ [RUNTIME]: '// Outdated.\n' });
    box.must('apply', '-C', 'api/plugins/pay');
    expect([copiesIn(box), box.text(RUNTIME)]).toEqual([[`api/plugins/pay/${RUNTIME}`], '// Outdated.\n']);
    expect(refusal(box, 'api/plugins/pay', 'charge')).toContain('Bash(charge:*)');
    box.must('apply');
    expect(box.snapshot('.')).toEqual(start);
  });

  test('undoes that package, and the others still work', () => {
    const box = converted();
    box.must('undo', '-C', 'api/plugins/pay');
    expect(refusal(box, 'api', 'deploy')).toContain('Bash(deploy:*)');
  });
});

describe("the root's programs", () => {
  test('go with the last package that needs them', () => {
    const box = converted();
    box.must('apply', '--exclude', 'package/api/plugins/pay');
    expect(copiesIn(box)).toEqual([RUNTIME]);
    box.write({ 'api/.claude/settings.json': {} });
    box.must('apply');
    expect(filesOf(box).filter((path) => /\.(mjs|sh)$/.test(path))).toEqual([]);
  });

  test("outlast `undo` while a package's edited entry has to stay", () => {
    const box = converted();
    const hooks = 'api/.codex/hooks.json';
    box.write({ [hooks]: box.text(hooks).replaceAll('86400', '600') });
    box.must('undo');
    expect(refusal(box, 'api', 'deploy')).toContain('Bash(deploy:*)');
    box.must('undo', '--force');
    expect(filesOf(box)).toEqual(Object.keys(PACKAGES));
  });

  test('owe nothing to a package that git ignores, or to --private', () => {
    const box = converted({ '.gitignore': 'api/\n' });
    expect(box.exists(RUNTIME)).toBe(false);
    const hidden = project(PACKAGES);
    hidden.must('apply', '--private');
    expect(copiesIn(hidden)).toEqual([]);
  });

  test('serve the packages after `eject`', () => {
    const box = converted();
    box.must('eject');
    expect(copiesIn(box)).toEqual([RUNTIME]);
    expect(refusal(box, 'api', 'deploy')).toContain('Bash(deploy:*)');
  });

  test("must be current in the main checkout before a worktree's package is trusted", () => {
    const box = withEntries(project(PACKAGES));
    box.must('apply');
    box.commit();
    box.git('worktree', 'add', '-q', '--detach', box.at('~/other'));
    const trust = () => box.json('plan', '--trust', '-C', box.at('~/other/api')).trust;
    expect(trust().granted.hooks).toEqual(['project']);
    box.write({ [RUNTIME]: '// Another.\n' });
    expect(trust()).toMatchObject({
      granted: { hooks: [] },
      withheld: expect.arrayContaining([expect.stringContaining('main checkout')]),
    });
  });
});
