import { describe, test } from 'vitest';
import { play } from './play.mjs';

const files = import.meta.glob('./scenarios/*.mjs', { eager: true, import: 'default' });
const scenarios = Object.values(files).flatMap((file) => Object.entries(file));

export function playAll(via) {
  describe.concurrent(`${via}`, () => {
    for (const [name, scenario] of scenarios) {
      if (via === 'claude' && scenario.codexOnly) continue;
      test.skipIf(scenario.skip)(name, async ({ expect }) => {
        const facts = await play(scenario, via);
        expect(Object.keys(facts)).not.toEqual([]);
        expect(Object.keys(facts).filter((fact) => !facts[fact])).toEqual([]);
      });
    }
  });
}
