import { readSetup } from '../../src/claude/read-setup.ts';
import { findPlaces } from '../../src/cli/request.ts';
import { SCOPES } from '../../src/model/layout.ts';
import { sourceItemsOf } from '../../src/model/setup.ts';

const NO_COPIES = { plugins: [], refresh: [] };

/** The setup of a sandbox, read in this process. */
export function read(box, { cwd = box.repo, env = {}, plugins = [], refresh = [], ...options } = {}) {
  const places = findPlaces(cwd, { ...box.env, ...env });
  return readSetup(places, {
    scopes: [...SCOPES],
    copies: { project: { plugins, refresh }, user: NO_COPIES, local: NO_COPIES },
    ...options,
  }).setup;
}

export const ids = (items) => items.map(({ id }) => id);
export const codes = ({ notes }) => notes.map(({ code }) => code);

/** Every id of a scope, sorted. One that Claude does not load is followed by its note's code. */
export function summary(setup) {
  return sourceItemsOf(setup)
    .map((item) => (setup.unloaded.includes(item) ? `${item.id} (${codes(item).join()})` : item.id))
    .sort();
}
