// Drives the planner and the writer with outputs made by hand, so that a test does not depend on any converter.
import { findPlaces } from '../../src/cli/request.ts';
import { SCOPES } from '../../src/model/layout.ts';
import { nothingWanted } from '../../src/model/plan.ts';
import { emptyScopeSetup } from '../../src/model/setup.ts';
import { openDestination, unitOf } from '../../src/sync/destination.ts';
import { planChanges } from '../../src/sync/plan/changes.ts';
import { scanUnit } from '../../src/sync/scan.ts';
import { withTrust } from '../../src/sync/trust/records.ts';
import { writeChanges } from '../../src/sync/write.ts';

export const file = (path, content = `${path}\n`, more = {}) => ({
  type: 'file',
  role: 'skillFile',
  path,
  content,
  ...more,
});
export const block = (text, path = 'AGENTS.md') => ({ type: 'block', path, text });
export const key = (name, value, more = {}) => ({
  type: 'key',
  path: '.codex/config.toml',
  key: name.split('.'),
  value,
  ...more,
});
export const homeKey = (name, value, more = {}) => key(name, value, { path: '~/.codex/config.toml', ...more });
export const entry = (event, path = '.codex/hooks.json', fields = {}) => ({
  type: 'hookEntry',
  path,
  event,
  name: 'runtime',
  group: { hooks: [{ type: 'command', command: `node cc2codex/runtime.mjs ${event}`, ...fields }] },
});

function open(places) {
  const scopes = SCOPES.filter((scope) => places.project || scope === 'user');
  return openDestination(
    places,
    scopes.map((scope) => unitOf(scope, places)),
    true,
  );
}

export function existing(box, scope = 'project') {
  const places = findPlaces(box.repo, box.env);
  return scanUnit(open(places), unitOf(scope, places), emptyScopeSetup(scope));
}

/** `outputs` is the project's list, or lists by scope. Like `undo`, it writes whatever is no conflict. */
export async function apply(box, outputs, { force = false, trust = false, version = '1.0.0', cwd = box.repo } = {}) {
  const places = findPlaces(cwd, box.env);
  const destination = open(places);
  const wanted = Object.entries(Array.isArray(outputs) ? { project: outputs } : outputs).map(([scope, list]) => ({
    ...nothingWanted(unitOf(scope, places)),
    outputs: list,
  }));
  const { units, changes } = planChanges(destination, wanted, { version, force });
  const planned = withTrust({ ...destination, places, units, unasked: [], changes }, trust);
  writeChanges(destination, { units, changes: planned.changes });
  return {
    ...planned,
    conflicts: planned.changes.filter(({ action }) => action === 'conflict'),
    summary: planned.changes.map(({ action, path }) => `${action} ${path}`),
  };
}
