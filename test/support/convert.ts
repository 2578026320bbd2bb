import { convertScope } from '../../src/convert/index.ts';
import { layoutOf } from '../../src/model/layout.ts';
import { emptyScopeSetup } from '../../src/model/setup.ts';

export const NOTHING_EXISTING = {
  config: {},
  hooks: [],
  skills: [],
  skillsRoot: '.agents/skills',
  takenSkillFolders: [],
  agents: [],
  otherAgentsMdSizes: {},
};

export const entry = (kind, slug, path, fields) => ({
  id: `${kind}/${slug}`,
  kind,
  source: { path },
  label: slug,
  notes: [],
  ...fields,
});

export const setting = (key, value) => entry('setting', key, '.claude/settings.json', { key: key.split('.'), value });

/** Converts lists of entries as one scope, with no disk. `keys` has the config keys that it wants, dotted. */
export function converted(lists, { scope = 'project', existing = {}, before = {} } = {}) {
  const scoped = Object.entries(lists).map(([name, list]) => [name, list.map((one) => ({ ...one, scope }))]);
  const places = {
    home: '/h',
    codexHome: '/h/.codex',
    claudeHome: '/h/.claude',
    managed: '/etc/claude-code',
    project: { root: '/h/shop' },
  };
  const result = convertScope(
    { ...emptyScopeSetup(scope), ...Object.fromEntries(scoped) },
    {
      layout: layoutOf(scope, places.project.root),
      existing: { ...NOTHING_EXISTING, ...existing },
      fromGitRoot: '.',
      options: {},
      programs: { runtime: 'RUNTIME', entryScript: 'SCRIPT', mcpLauncher: 'LAUNCHER', mcpRelay: 'RELAY' },
      personal: scope === 'project' ? undefined : { ...places, hiddenEdits: [], before, yieldedElsewhere: [] },
    },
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
