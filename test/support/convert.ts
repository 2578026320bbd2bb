import { standingAlone } from '../../src/convert/converter.ts';
import { convertScope } from '../../src/convert/index.ts';
import { nothingExisting } from '../../src/model/existing.ts';
import { layoutOf } from '../../src/model/layout.ts';
import { emptyScopeSetup } from '../../src/model/setup.ts';
import { TARGETS } from '../../src/targets/by-scope.ts';

export const entry = (kind, slug, path, fields) => ({
  id: `${kind}/${slug}`,
  kind,
  source: { path },
  label: slug,
  notes: [],
  ...fields,
});

export const setting = (key, value) => entry('setting', key, '.claude/settings.json', { key: key.split('.'), value });

const places = {
  home: '/h',
  codexHome: '/h/.codex',
  claudeHome: '/h/.claude',
  managed: '/etc/claude-code',
  project: { root: '/h/shop' },
};
const programs = { runtime: 'RUNTIME', entryScript: 'SCRIPT', mcpLauncher: 'LAUNCHER', mcpRelay: 'RELAY' };

/** What a converter is handed for one scope, with no disk. */
export function contextOf(scope, { existing = {}, before = {}, options } = {}) {
  const there = { ...nothingExisting(layoutOf(scope, places.project.root)), ...existing };
  const target = TARGETS[scope]({ places, programs, fromGitRoot: '.', fromTop: '.' }, there);
  return {
    ...standingAlone(target, there),
    ...(options && { options: { ...standingAlone(target, there).options, ...options } }),
    ...(!target.isShared && { before, person: { ...places, hiddenEdits: [] } }),
  };
}

/** Converts lists of entries as one scope, and renders it. `keys` has the config keys that it wants, dotted. */
export function converted(lists, { scope = 'project', ...around } = {}) {
  const scoped = Object.entries(lists).map(([name, list]) => [name, list.map((one) => ({ ...one, scope }))]);
  const context = contextOf(scope, around);
  const result = context.target.render(
    convertScope({ ...emptyScopeSetup(scope), ...Object.fromEntries(scoped) }, context),
  );
  const keys = result.outputs.filter(({ type }) => type === 'key').map(({ key, value }) => [key.join('.'), value]);
  return {
    ...result,
    keys: Object.fromEntries(keys),
    block: result.outputs.find(({ type }) => type === 'block')?.text,
    /** Each item's outcome and note codes, in one line. */
    claims: result.items.map(({ outcome, notes }) => [outcome, ...notes.map(({ code }) => code)].join(' ')),
  };
}
