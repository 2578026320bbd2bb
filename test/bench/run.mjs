// `npm run bench [-- WORD… --once]` measures the rows whose name has one of the words; `--once` only tries them.
// docs/benchmarks.md has the method.
import { cpus } from 'node:os';
import { applyRows } from './apply.mjs';
import { commandTable } from './commands.mjs';
import { hookRows, memoryLines } from './hooks.mjs';
import { printRow } from './measure.mjs';
import { patchRows } from './patch.mjs';
import { wholeTurn } from './whole-turn.mjs';

const words = process.argv.slice(2).filter((word) => word !== '--once');
const rounds = (count) => (process.argv.includes('--once') ? 1 : count);
const isChosen = (name) => words.length === 0 || words.some((word) => name.includes(word));

const ROWS = [...applyRows(rounds), ...hookRows(rounds), ...patchRows(rounds)];

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}\n`);
console.log('| Work | Time, peak memory | Against | Time, peak memory | Ratio | Target |\n|---|---|---|---|---|---|');
for (const row of ROWS) if (isChosen(row.name)) await printRow(row);
if (isChosen('whole turn')) console.log(`\n${(await wholeTurn(rounds(15))).join('\n')}`);
if (isChosen('commands')) console.log(`\n${(await commandTable(rounds)).join('\n')}`);
for (const { name, run } of memoryLines(rounds)) if (isChosen(name)) console.log(`\n${name}: ${await run()}`);
