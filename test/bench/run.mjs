// `npm run bench [-- WORD…]` measures the rows whose name has one of the words. docs/benchmarks.md has the method.
import { appendFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { CLI, ROOT } from '../support/binaries.mjs';
import { makeSandbox } from '../support/sandbox.mjs';
import { alternate, measure } from './measure.mjs';
import { everyday, guarded, large, readsTheTranscript, turn } from './setups.mjs';

const node = process.execPath;

function withSetup(files, use) {
  const box = makeSandbox();
  try {
    box.write(typeof files === 'function' ? files(box) : files);
    box.commit();
    // Otherwise the run would pay for flushing the copy that was just made.
    box.run('sync', []);
    return use(box);
  } finally {
    box.remove();
  }
}

const apply = (files) => () => withSetup(files, (box) => measure(box, [node, CLI, 'apply']));
const importer = (files) => () =>
  withSetup(files, (box) => measure(box, [node, `${ROOT}test/support/codex-import.mjs`]));

let calls = 0;
/** Runs the project's hook entry as Codex does, with a new call id each time. */
function entry(box, event, fields) {
  const [{ command }] = JSON.parse(box.text('.codex/hooks.json')).hooks[event][0].hooks;
  const payload = {
    hook_event_name: event,
    session_id: 'bench',
    turn_id: `turn-${++calls}`,
    tool_use_id: `call-${calls}`,
    cwd: box.repo,
    ...fields,
  };
  return measure(box, ['sh', '-c', command], { input: JSON.stringify(payload) });
}

function preToolUse(box) {
  box.cli('apply', '--trust');
  box.write({ '~/empty.mjs': '' });
  const call = (command) => entry(box, 'PreToolUse', { tool_name: 'Bash', tool_input: { command } });
  if (!call('X=1 git push > log').stdout.includes('deny')) throw new Error('The deny rule is not in force.');
  return alternate(
    101,
    () => call('npm test -- --run 2>&1 | tail -n 20'),
    () => measure(box, [node, box.at('~/empty.mjs')]),
  );
}

function stop(box) {
  box.cli('apply', '--trust');
  const session = (name, turns) => {
    box.write({ [`~/${name}.jsonl`]: Array.from({ length: turns }, (_, n) => turn(n)).join('') });
    const afterOneMoreTurn = () => {
      const last = `answer ${++turns}`;
      appendFileSync(box.at(`~/${name}.jsonl`), turn(turns));
      const result = entry(box, 'Stop', {
        session_id: name,
        transcript_path: box.at(`~/${name}.jsonl`),
        stop_hook_active: false,
        last_assistant_message: last,
      });
      if (!box.text('last-line.json').includes(last)) throw new Error('The hook did not see the new turn.');
      return result;
    };
    afterOneMoreTurn();
    return afterOneMoreTurn;
  };
  return alternate(31, session('long', Math.ceil(50e6 / turn(0).length)), session('short', 3));
}

const ROWS = [
  {
    name: 'apply, everyday',
    against: "Codex's importer",
    target: 1.0,
    run: () => alternate(15, apply(everyday), importer(everyday)),
  },
  {
    name: 'apply, 2,000 items',
    against: "Codex's importer",
    target: 1.0,
    run: () => alternate(31, apply(large(1)), importer(large(1))),
  },
  {
    name: 'apply, 20,000 items',
    against: 'apply, 2,000 items',
    target: 11,
    run: () => alternate(3, apply(large(10)), apply(large(1))),
  },
  { name: 'PreToolUse', against: 'an empty Node script', target: 1.6, run: () => withSetup(guarded, preToolUse) },
  {
    name: 'Stop, 50 MB transcript',
    against: 'a small transcript',
    target: 1.5,
    run: () => withSetup(readsTheTranscript, stop),
  },
];

const words = process.argv.slice(2);
const figure = ({ milliseconds, megabytes }) =>
  `${milliseconds.toFixed(0)} ms${megabytes ? `, ${megabytes.toFixed(0)} MB` : ''}`;
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}\n`);
console.log('| Work | Time, peak memory | Against | Time, peak memory | Ratio | Target |\n|---|---|---|---|---|---|');
for (const { name, against, target, run } of ROWS) {
  if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
  const [ours, theirs] = run();
  const ratio = ours.milliseconds / theirs.milliseconds;
  console.log(
    `| ${name} | ${figure(ours)} | ${against} | ${figure(theirs)} | ${ratio.toFixed(2)}x | ${target.toFixed(1)}x${ratio > target ? ', missed' : ''} |`,
  );
}
