import { readSetup } from '../../src/claude/index.ts';
import { findPlaces } from '../../src/host/places.ts';
import { SCOPES } from '../../src/model/scope.ts';
import { entriesOf } from '../../src/model/setup.ts';

/** The setup of a sandbox, read in this process. */
export function read(box, { cwd = box.repo, env = {}, ...options } = {}) {
  const places = findPlaces(cwd, { HOME: box.home, ...env });
  return readSetup(places, { scopes: [...SCOPES], plugins: [], refresh: [], ...options }).setup;
}

export const ids = (entries) => entries.map(({ id }) => id);
export const codes = ({ notes }) => notes.map(({ code }) => code);

/** Every id of a scope, sorted. One that Claude does not load is followed by its note's code. */
export function summary(setup) {
  return entriesOf(setup)
    .map((entry) => (setup.unloaded.includes(entry) ? `${entry.id} (${codes(entry).join()})` : entry.id))
    .sort();
}
