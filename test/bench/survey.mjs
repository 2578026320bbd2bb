// `npm run survey -- FOLDER… [--plugin FOLDER]…` converts scratch copies of other people's setups, running nothing
// from them, and prints what came out. `--out FOLDER` keeps each plan and report. docs/benchmarks.md has the method.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { codexComplaints } from '../support/codex-loads.mjs';
import { makeSandbox } from '../support/sandbox.mjs';

const COUNTED_KINDS = ['hook', 'command', 'skill', 'agent', 'rule', 'mcp'];
const { values: flags, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { plugin: { type: 'string', multiple: true, default: [] }, out: { type: 'string' } },
});
const idOf = ({ scope, id }) => `${scope} ${id}`;
const idsOf = (items) => items.map(idOf).sort();

async function survey(name, prepare, applyFlags) {
  const box = makeSandbox();
  try {
    prepare(box);
    box.commit();
    const start = box.snapshot('.');
    const read = box.json('inspect', ...applyFlags).items;
    const before = await codexComplaints(box);
    const { status, items = [], error } = box.json('apply', ...applyFlags);
    // `inspect` shows one project, and `apply` its packages too.
    const packages = items.filter(({ kind }) => kind === 'package').map(({ source }) => `${source.path}/`);
    const listed = new Set(idsOf(read));
    const own = items.filter(
      (item) => listed.has(idOf(item)) || !packages.some((folder) => item.id.includes(`/${folder}`)),
    );
    const faults = [
      status !== 0 && `apply exited ${status}: ${error?.message ?? 'conflict'}`,
      !isDeepStrictEqual(idsOf(own), [...listed]) && 'plan and inspect list different items',
      box.cli('check', '--scope', 'all').status !== 0 && 'check fails',
      ...(await codexComplaints(box)).filter((complaint) => !before.includes(complaint)),
    ];
    if (flags.out) {
      mkdirSync(flags.out, { recursive: true });
      writeFileSync(join(flags.out, `${name}.json`), JSON.stringify(items, null, 2));
      writeFileSync(join(flags.out, `${name}.md`), box.text('.codex/MIGRATION.md'));
      writeFileSync(join(flags.out, `${name}.txt`), box.cli('plan').stdout);
    }
    box.cli('undo', '--scope', 'all');
    faults.push(!isDeepStrictEqual(box.snapshot('.'), start) && 'undo does not restore it');
    const loaded = new Set(idsOf(read.filter((entry) => entry.loaded)));
    return {
      name,
      faults: faults.filter(Boolean),
      items: items.filter((item) => COUNTED_KINDS.includes(item.kind) && loaded.has(idOf(item))),
    };
  } finally {
    box.remove();
  }
}

/** Trusted, so that Codex reads the project's config, hooks and agents. */
const trust = (box) =>
  box.write({ '~/.codex/config.toml': `[projects.${JSON.stringify(box.repo)}]\ntrust_level = "trusted"\n` });
const copy = (folder) => (box) => {
  cpSync(folder, box.repo, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== '.git' });
  // What its owners committed stays committed, whatever their ignore rules say.
  box.run('git', ['add', '--force', '--all']);
  trust(box);
};

const row = (name, items, last) => {
  const counts = ['native', 'wrapped', 'partial', 'manual', 'skipped', 'invalid'].map(
    (outcome) => items.filter((item) => item.outcome === outcome).length,
  );
  const share = items.length > 0 ? `${((100 * (counts[0] + counts[1])) / items.length).toFixed(1)}%` : '';
  console.log(`| ${name} | ${items.length} | ${counts.join(' | ')} | ${share} | ${last} |`);
};

console.log(
  `| Setup | Items | native | wrapped | partial | manual | skipped | invalid | Same behaviour | Faults |\n|${'---|'.repeat(10)}`,
);
const jobs = [
  ...folders.map((folder) => () => survey(basename(folder), copy(folder), [])),
  ...flags.plugin.map((folder) => () => survey(`plugin ${basename(folder)}`, trust, ['--plugin', resolve(folder)])),
];
const results = [];
for (const job of jobs) {
  const result = await job();
  row(result.name, result.items, result.faults.join('; '));
  results.push(result);
}
const faulty = results.filter(({ faults }) => faults.length > 0).length;
const all = results.flatMap(({ items }) => items);
for (const kind of COUNTED_KINDS)
  row(
    `Every ${kind}`,
    all.filter((item) => item.kind === kind),
    '',
  );
row('All', all, faulty);
process.exitCode = faulty > 0 ? 1 : 0;
