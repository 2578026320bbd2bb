// A first `apply`, against Codex's importer and rulesync. RULESYNC_BIN names that program, which needs Node 22.
// BENCH_REPOSITORY names a checkout of a real setup, for one more row.
import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { CLI, ROOT } from '../support/binaries.mjs';
import { alternate, measure, withSetup } from './measure.mjs';
import { everyday, large } from './setups.mjs';

const { RULESYNC_BIN, BENCH_REPOSITORY } = process.env;

const timed = (argv) => (files) => () => withSetup(files, (box) => measure(box, argv));
const apply = timed([process.execPath, CLI, 'apply']);
const importer = timed([process.execPath, `${ROOT}test/support/codex-import.mjs`]);
// It converts the project alone. The home would take a second run.
const rulesync = timed([RULESYNC_BIN, 'convert', '--from', 'claudecode', '--to', 'codexcli', '--features', '*']);

function realRepository(box) {
  cpSync(BENCH_REPOSITORY, box.repo, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => basename(path) !== '.git',
  });
  return {};
}

export function applyRows(rounds) {
  const withoutRulesync = !RULESYNC_BIN && 'RULESYNC_BIN is not set';
  return [
    {
      name: 'apply, everyday',
      against: "Codex's importer",
      target: 1.2,
      run: () => alternate(rounds(15), apply(everyday), importer(everyday)),
    },
    {
      name: 'apply, 2,000 items',
      against: "Codex's importer",
      target: 2.5,
      megabytes: 150,
      run: () => alternate(rounds(15), apply(large(1)), importer(large(1))),
    },
    {
      name: 'apply, 20,000 items',
      against: 'apply, 2,000 items',
      target: 11,
      run: () => alternate(rounds(3), apply(large(10)), apply(large(1))),
    },
    {
      name: 'apply, everyday',
      against: 'rulesync convert',
      leftOut: withoutRulesync,
      run: () => alternate(rounds(7), apply(everyday), rulesync(everyday)),
    },
    {
      name: `apply, ${BENCH_REPOSITORY ? basename(BENCH_REPOSITORY) : 'a real repository'}`,
      against: 'rulesync convert',
      leftOut: withoutRulesync || (!BENCH_REPOSITORY && 'BENCH_REPOSITORY is not set'),
      run: () => alternate(rounds(7), apply(realRepository), rulesync(realRepository)),
    },
  ];
}
