// What one hook entry costs, started as Codex starts it.
import { appendFileSync } from 'node:fs';
import { pathWithoutCurl, peakMegabytes, residentsOf } from '../support/residents.mjs';
import { alternate, measure, withSetup } from './measure.mjs';
import { guarded, readsTheTranscript, turn } from './setups.mjs';

const node = process.execPath;

let calls = 0;
/** Runs the project's hook entry as Codex does, with a new call id each time. A resident's memory is not seen here. */
export function entry(box, event, fields, exits) {
  const [{ command }] = JSON.parse(box.text('.codex/hooks.json')).hooks[event].at(-1).hooks;
  const payload = {
    hook_event_name: event,
    session_id: 'bench',
    turn_id: `turn-${++calls}`,
    tool_use_id: `call-${calls}`,
    cwd: box.repo,
    ...fields,
  };
  const result = measure(box, ['sh', '-c', command], { input: JSON.stringify(payload), exits });
  return box.isCold ? result : { ...result, megabytes: NaN };
}

/** Without curl there is no resident. */
function cold(box) {
  box.env.PATH = pathWithoutCurl(box);
  return { ...box, isCold: true };
}

function preToolUse(box, rounds) {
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

function stop(box, rounds) {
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

/** A resident that has grown leaves, so each is looked at after each call. */
function residentPeak(box, count) {
  box.cli('apply', '--trust');
  const peaks = new Map();
  for (let call = 0; call < count; call++) {
    entry(box, 'PreToolUse', { tool_name: 'Bash', tool_input: { command: `npm test -- ${call} | tail > log` } });
    entry(box, 'PostToolUse', { tool_name: 'Bash', tool_input: { command: `npm test -- ${call}` }, tool_response: '' });
    for (const { pid } of residentsOf(box)) peaks.set(pid, Math.max(peaks.get(pid) ?? 0, peakMegabytes(pid)));
  }
  return `${Math.max(...peaks.values()).toFixed(0)} MB at most, in ${peaks.size} residents. Target: 80 MB.`;
}

export function hookRows(rounds) {
  const against = 'an empty Node script';
  return [
    { name: 'PreToolUse', against, run: () => withSetup(guarded, (box) => preToolUse(box, rounds)) },
    {
      name: 'PreToolUse, cold',
      against,
      target: 4,
      run: () => withSetup(guarded, (box) => preToolUse(cold(box), rounds)),
    },
    {
      name: 'Stop, 50 MB transcript',
      against: 'a small transcript',
      target: 1.5,
      run: () => withSetup(readsTheTranscript, (box) => stop(box, rounds)),
    },
  ];
}

/** Each gives the rest of a sentence. */
export function memoryLines(rounds) {
  const onLongTranscript = (box) => `${firstEvents(cold(box)).toFixed(0)} MB at most. Target: 150 MB.`;
  return [
    { name: 'Memory over 1,000 calls', run: () => withSetup(guarded, (box) => residentPeak(box, rounds(1000))) },
    {
      name: 'Memory of the first events on a 200 MB transcript',
      run: () => withSetup(readsTheTranscript, onLongTranscript),
    },
  ];
}
