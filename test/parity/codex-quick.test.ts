import { expect, test } from 'vitest';
import { SCENARIOS } from './all-scenarios.mjs';
import { QUICK } from './quick.mjs';
import { playAll } from './suite.ts';

const kindsOf = (names) => new Set(names.map((name) => name.split('/')[0]));

test('the quick list names only scenarios that are played, and one of each kind', () => {
  const played = SCENARIOS.filter(([, { skip }]) => !skip).map(([name]) => name);
  expect(QUICK.filter((name) => !played.includes(name))).toEqual([]);
  expect(kindsOf(QUICK)).toEqual(kindsOf(played));
});

playAll('codex', { only: (name) => QUICK.includes(name) });
