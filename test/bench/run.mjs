// `npm run bench [-- WORD… --once]` measures the rows whose name has one of the words; `--once` only tries them.
// docs/benchmarks.md has the method.
import { appendFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { applyRows } from './apply.mjs';
import { commandTable } from './commands.mjs';
import { alternate, measure, printRow, withSetup } from './measure.mjs';
import { patchRows } from './patch.mjs';
import { guarded, readsTheTranscript, turn } from './setups.mjs';
import { wholeTurn } from './whole-turn.mjs';

const node = process.execPath;
const words = process.argv.slice(2).filter((word) => word !== '--once');
const rounds = (count) => (process.argv.includes('--once') ? 1 : count);
const isChosen = (name) => words.length === 0 || words.some((word) => name.includes(word));

let calls = 0;
/** Runs the project's hook entry as Codex does, with a new call id each time. */
function entry(box, event, fields, exits) {
  const [{ command }] = JSON.parse(box.text('.codex/hooks.json')).hooks[event].at(-1).hooks;
  const payload = {
    hook_event_name: event,
    session_id: 'bench',
    turn_id: `turn-${++calls}`,
    tool_use_id: `call-${calls}`,
    cwd: box.repo,
    ...fields,
  };
  return measure(box, ['sh', '-c', command], { input: JSON.stringify(payload), exits });
}

function preToolUse(box) {
  box.cli('apply', '--trust');
  box.write({ '~/empty.mjs': '' });
  const call = (command, exits) => entry(box, 'PreToolUse', { tool_name: 'Bash', tool_input: { command } }, exits);
  if (!call('X=1 git push > log', 2).stderr.includes('deny')) throw new Error('The deny rule is not in force.');
  return alternate(
    rounds(101),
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
  return alternate(rounds(31), session('long', Math.ceil(50e6 / turn(0).length)), session('short', 3));
}

/** The first events of a resumed conversation read all of it: for the instructions that it holds, and for a hook. */
function firstEvents(box) {
  box.write({ 'src/CLAUDE.md': 'Keep it short.\n', 'src/a.ts': '' });
  box.cli('apply', '--trust');
  const transcript_path = box.at('~/long.jsonl');
  const megabyte = Array.from({ length: Math.ceil(1e6 / turn(0).length) }, (_, n) => turn(n)).join('');
  for (let count = 0; count < 200; count++) appendFileSync(transcript_path, megabyte);
  const read = { tool_name: 'Bash', tool_input: { command: 'cat src/a.ts' }, tool_response: '' };
  const runs = [entry(box, 'PostToolUse', { transcript_path, ...read }), entry(box, 'Stop', { transcript_path })];
  if (!runs[0].stdout.includes('Keep it short') || !box.text('last-line.json')) throw new Error('Nothing was read.');
  return Math.max(...runs.map(({ megabytes }) => megabytes));
}

const ROWS = [
  ...applyRows(rounds),
  ...patchRows(rounds, entry),
  { name: 'PreToolUse', against: 'an empty Node script', target: 1.6, run: () => withSetup(guarded, preToolUse) },
  {
    name: 'Stop, 50 MB transcript',
    against: 'a small transcript',
    target: 1.5,
    run: () => withSetup(readsTheTranscript, stop),
  },
];

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}\n`);
console.log('| Work | Time, peak memory | Against | Time, peak memory | Ratio | Target |\n|---|---|---|---|---|---|');
for (const row of ROWS) if (isChosen(row.name)) await printRow(row);
if (isChosen('whole turn')) console.log(`\n${(await wholeTurn(rounds(7))).join('\n')}`);
if (isChosen('commands')) console.log(`\n${(await commandTable(rounds)).join('\n')}`);
if (isChosen('200 MB transcript')) {
  const megabytes = await withSetup(readsTheTranscript, firstEvents);
  console.log(`\nFirst events on a 200 MB transcript: ${megabytes.toFixed(0)} MB at most. Target: 150 MB.`);
}
