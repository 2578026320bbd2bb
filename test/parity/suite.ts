import { describe, test } from 'vitest';
import { SCENARIOS } from './all-scenarios.mjs';
import { play } from './play.mjs';

export function playAll(via, { conversion = 'apply', only = () => true } = {}) {
  describe.concurrent(`${via}`, () => {
    for (const [name, scenario] of SCENARIOS) {
      if ((via === 'claude' && scenario.codexOnly) || !only(name, scenario)) continue;
      test.skipIf(scenario.skip)(name, async ({ expect }) => {
        const { facts, happened } = await play(scenario, via, conversion);
        expect(Object.keys(facts)).not.toEqual([]);
        expect(
          Object.keys(facts).filter((fact) => !facts[fact]),
          happened,
        ).toEqual([]);
      });
    }
  });
}
