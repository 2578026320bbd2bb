// `npm run compare` plays the same scenarios after each kind of conversion. docs/benchmarks.md has the method.
import { SCENARIOS } from '../parity/all-scenarios.mjs';
import { COMPARED } from '../parity/comparison.mjs';
import { play } from '../parity/play.mjs';

const ROWS = [
  ['Claude Code', 'claude'],
  ['Codex after `cc2codex apply --trust`', 'codex', 'apply'],
  ['The same, with a code-mode model', 'code-mode', 'apply'],
  ['Codex after its own `/import`', 'codex', 'importer'],
  ['Codex with no conversion', 'codex', 'none'],
];

const byName = new Map(SCENARIOS);
const playable = COMPARED.filter((name) => !byName.get(name).skip);
for (const name of COMPARED) if (byName.get(name).skip) console.log(`Left out: ${name}: ${byName.get(name).skip}`);

async function holds(name, via, conversion) {
  // A scenario that cannot even be judged, as when a file that it reads was never written, has not held.
  const { facts } = await play(byName.get(name), via, conversion).catch(() => ({ facts: { judged: false } }));
  return Object.values(facts).every(Boolean);
}

console.log(`| Played in | Pass, of ${playable.length} |\n|---|---|`);
for (const [label, via, conversion] of ROWS) {
  let passed = 0;
  for (const name of playable) if (await holds(name, via, conversion)) passed++;
  console.log(`| ${label} | ${passed} |`);
}
