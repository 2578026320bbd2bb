// One person's view of one project, for which Codex has no files. The table lies in the home, whose entries run it.
// Skills and agents lie in the project, in folders that git ignores.
import { posix } from 'node:path';
import { allValues, FORKS_FOLDER, skillList, type ConvertedScope, type Values } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import type { Item } from '../model/item.ts';
import { layoutOf, LOCAL_FOLDER, type OutputPath } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import type { FileOutput } from '../model/output.ts';
import { PROJECT_FILE } from '../model/places.ts';
import type { Target } from '../model/target.ts';
import { selfIgnoring, traitsOfLayout, type Place } from './files.ts';
import { absoluteIn, homeLauncher, withFolderFiles, type PersonalSite } from './home.ts';
import { hasPersonalSettings, renderScope, startsOrStops } from './runtime.ts';

export interface PrivateSite extends PersonalSite {
  /** The project's committed scope. */
  team?: ConvertedScope;
}

export function privateTarget(site: PrivateSite, existing: Existing): Target {
  const { root = '', gitRoot, mainCheckout } = site.places.project ?? {};
  const layout = layoutOf('local', root);
  const absolute = absoluteIn(site.places);
  const skillsRoot = `${existing.skillsRoot}/${LOCAL_FOLDER}`;
  const place: Place = {
    ...traitsOfLayout(layout, skillsRoot, absolute),
    isEverywhere: false,
    hasOwnConfig: false,
    skillPrefix: existing.skillPrefix,
    takenSkillFolders: [],
    forModel: absolute,
    launcherArguments: (server) => homeLauncher(server, ['local', server, posix.basename(layout.own)]),
  };
  // By it the output can be found and removed after the project has moved.
  const path = `${layout.own}/${PROJECT_FILE}`;
  const projectFile: FileOutput = { type: 'file', role: 'table', path, content: `${root}\n`, isPrivate: true };
  const isMainCheckout = gitRoot !== undefined && mainCheckout === undefined;
  return {
    ...place,
    render(own) {
      const converted = { ...own, ...allValues([isMainCheckout ? forWorktrees(own, place) : {}, own, standIn(site)]) };
      const { items, outputs, ...rest } = renderScope(converted, place, site, isReadFromHome(converted));
      return {
        ...rest,
        items: isMainCheckout ? items.map(withWorktreeNote) : items,
        outputs: [...foldersInProject(converted, skillsRoot, layout.agents).map(selfIgnoring), ...outputs],
      };
    },
    finish: (_converted, outputs) => ({ outputs: withFolderFiles(outputs, layout, [projectFile]), hints: [] }),
  };
}

function foldersInProject({ skills, agents }: Values, skillsRoot: OutputPath, agentsRoot: OutputPath): OutputPath[] {
  return [
    ...(skills.some(({ folder }) => folder) ? [skillsRoot] : []),
    ...(agents.some(({ origin }) => origin === 'fork') ? [`${agentsRoot}/${FORKS_FOLDER}`] : []),
    ...(agents.some(({ origin }) => origin !== 'fork') ? [agentsRoot] : []),
  ];
}

function isReadFromHome({ table, follows }: ConvertedScope): boolean {
  // Without a table, a personal hook that was left out on purpose would look like a new one.
  const hasLeftOut = (follows.unconverted ?? follows.withdrawn) !== undefined;
  // A local `true` overrules the project's `false`.
  const switchesPlugins = table.settings?.enabledPlugins !== undefined;
  return hasLeftOut || switchesPlugins || startsOrStops(table) || hasPersonalSettings(table);
}

/** A worktree made later has none of the files that git ignores, but the home's entries run there too. */
function forWorktrees({ skills }: Values, place: Place): Partial<Values> {
  if (skills.length === 0) return {};
  const lines = skillList('You also have these skills.', skills, (file) => place.forModel(file));
  return {
    table: { skills: skills.map(({ row }) => row), worktreeInstructions: lines.length > 0 ? [{ lines }] : [] },
    events: ['SessionStart', 'SubagentStart', 'PostCompact', 'UserPromptSubmit'],
  };
}

/** Codex has no way to add an agent while it runs. */
function withWorktreeNote(item: Item): Item {
  const isMissing = item.kind === 'agent' && item.targets.length > 0;
  return isMissing ? { ...item, notes: [...item.notes, note('agent-not-in-worktrees')] } : item;
}

/** Where Codex does not load the project's entries, the home's run its table. */
function standIn({ places: { project }, team }: PrivateSite): Partial<Values> {
  return project?.needsStandIn && team?.events.length ? { table: { runsProjectTable: true }, events: team.events } : {};
}
