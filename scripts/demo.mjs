// Converts a scratch copy of fixtures/example, with a scratch home.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './packages.mjs';

const example = join(ROOT, 'fixtures/example');
const home = realpathSync(mkdtempSync(join(tmpdir(), 'cc2codex-demo-')));
const project = join(home, 'example');
const cli = join(ROOT, 'bin/cc2codex.js');
const { PATH, TERM, NO_COLOR } = process.env;
/** @type {import('node:child_process').ExecFileSyncOptions} */
const inProject = { cwd: project, env: { PATH, TERM, NO_COLOR, HOME: home }, stdio: 'inherit' };

mkdirSync(project);
if (existsSync(join(example, 'home'))) cpSync(join(example, 'home'), home, { recursive: true });
cpSync(join(example, 'project'), project, { recursive: true, verbatimSymlinks: true });
execFileSync('git', ['init', '-q', '-b', 'main'], inProject);

for (const command of ['plan', 'apply']) {
  console.log(`\n$ cc2codex ${command}\n`);
  execFileSync(process.execPath, [cli, command], inProject);
}
console.log(`
That was a scratch copy of fixtures/example; your own setup was not read.
  The report:  ${join(project, '.codex/MIGRATION.md')}
  The output:  ${project}
  Your turn:   node ${cli} plan -C YOUR_PROJECT`);
