// Drives the planner and the writer with outputs made by hand, so that a test does not depend on any converter.
import { openDestination } from '../../src/sync/index.ts';
import { findPlaces } from '../../src/cli/places.ts';
import { emptyScopeSetup } from '../../src/model/setup.ts';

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

export function open(box, { version = '1.0.0', cwd = box.repo } = {}) {
  return openDestination(findPlaces(cwd, box.env), version);
}

export const existing = (box, scope = 'project') => open(box).existing(scope, emptyScopeSetup(scope));

/** `outputs` is the project's list, or lists by scope. Like `undo`, it writes whatever is no conflict. */
export async function apply(box, outputs, { force = false, trust = false, ...where } = {}) {
  const destination = open(box, where);
  const wanted = Object.entries(Array.isArray(outputs) ? { project: outputs } : outputs).map(([scope, list]) => ({
    scope,
    outputs: list,
    sources: [],
    yielded: [],
  }));
  const planned = destination.plan(wanted, [], { force, trust });
  destination.write(planned.changes);
  return {
    ...planned,
    conflicts: planned.changes.filter(({ action }) => action === 'conflict'),
    summary: planned.changes.map(({ action, path }) => `${action} ${path}`),
  };
}
