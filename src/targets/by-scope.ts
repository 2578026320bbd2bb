// The three targets of `apply`: the repository, the home, and one person's view of one project.
import { posix } from 'node:path';
import { applying } from '../base/collections.ts';
import { launcherLine, onlyInProject, withFoundNode } from '../codex/launcher.ts';
import { allValues, FORKS_FOLDER, skillList, type ConvertedScope, type Values } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { withNotes, type Item } from '../model/item.ts';
import { inHome, layoutOf, LOCAL_FOLDER, type OutputPath, type Scope } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import { isInHome, type FileOutput } from '../model/output.ts';
import { PROJECT_FILE, type Places } from '../model/places.ts';
import { ASK_SERVER, entryMark } from '../model/protocol.ts';
import { spelling } from '../model/table/parts.ts';
import type { Target } from '../model/target.ts';
import { throughShell, traitsOfLayout, type Place } from './files.ts';
import { withMarks, type ToolSite } from './marks.ts';
import { renderScope, serviceEvents, type Site } from './runtime.ts';
import { isReadByOthers, startsOrStops } from './table.ts';

interface RunSite extends Site, ToolSite {
  places: Places;
  /** Personal output is for this system. */
  isWindows?: boolean;
  /** The project's committed scope. */
  team?: ConvertedScope;
}

/** Rules are checked before a call, and what has changed is told as a turn starts. */
const FOLLOWING_EVENTS: CodexEvent[] = ['SessionStart', 'UserPromptSubmit', 'PreToolUse'];

export const TARGETS: Record<Scope, (site: RunSite, existing: Existing) => Target> = {
  project: repositoryTarget,
  user: homeTarget,
  local: privateTarget,
};

/** `.codex/`, `.agents/` and `AGENTS.md` of a project, which the team commits. */
function repositoryTarget(site: RunSite, existing: Existing): Target {
  const place: Place = {
    ...traitsOfLayout(layoutOf('project'), existing),
    forModel: (path) => throughShell(path, site.fromGitRoot),
    launcher: (server) => launcherLine('project', entryMark(site.fromTop), server, ['project', server]),
  };
  return {
    ...place,
    render: (converted) => renderScope(converted, place, site, bindsOtherScopes(converted)),
    finish: (converted, outputs) => withMarks({ ...site, outputs, converted, layout: place.layout }),
  };
}

/** A project can switch a person's hooks off, and limit what their grants let out of the sandbox. */
function bindsOtherScopes({ table }: Values): boolean {
  const { disableAllHooks, sandbox } = table.settings ?? {};
  return startsOrStops(table) || disableAllHooks === true || (sandbox !== undefined && sandbox.enabled !== false);
}

/** One person's `CODEX_HOME`, which holds in every project. */
function homeTarget(site: RunSite, existing: Existing): Target {
  const place = personalPlace('user', site, existing);
  return {
    ...place,
    render(converted) {
      const spare = [...serviceEvents(converted.table), ...followingEvents(converted, site)];
      return renderScope(converted, place, site, isReadByOthers(converted.table), spare);
    },
    finish: withFolderFiles(place),
  };
}

/**
 * A home gets entries even where no item needs them. They hold the person's next rule or hook, and the rules of each
 * repository that has no entries of its own. An ejected home follows nothing.
 */
function followingEvents({ items }: ConvertedScope, { isEjecting }: RunSite): CodexEvent[] {
  return !isEjecting && items.some(({ outcome }) => isConverted(outcome)) ? FOLLOWING_EVENTS : [];
}

/**
 * One person's view of one project, for which Codex has no files. The table lies in the home, whose entries run it.
 * Skills and agents lie in the project, in folders that git ignores.
 */
function privateTarget(site: RunSite, existing: Existing): Target {
  const { root = '', gitRoot, mainCheckout } = site.places.project ?? {};
  const skillsRoot = `${existing.skillsRoot}/${LOCAL_FOLDER}`;
  const place: Place = {
    ...personalPlace('local', site, { ...existing, skillsRoot }),
    isEverywhere: false,
    hasOwnConfig: false,
    takenSkillFolders: [],
  };
  // By it the output can be found and removed after the project has moved.
  const path = `${place.layout.own}/${PROJECT_FILE}`;
  const isMainCheckout = gitRoot !== undefined && mainCheckout === undefined;
  return {
    ...place,
    render(own) {
      const converted = { ...own, ...allValues([isMainCheckout ? forWorktrees(own, place) : {}, own, standIn(site)]) };
      const { items, outputs, ...rest } = renderScope(converted, place, site, isReadFromHome(converted));
      return {
        ...rest,
        items: isMainCheckout ? items.map(withWorktreeNote) : items,
        outputs: [...foldersInProject(converted, skillsRoot, place.layout.agents).map(selfIgnoring), ...outputs],
      };
    },
    finish: withFolderFiles(place, { type: 'file', role: 'table', path, content: `${root}\n`, isPrivate: true }),
  };
}

/** The home's entries run in every project, so personal output spells each path in full. */
function personalPlace(scope: Scope, { places, isWindows }: RunSite, existing: Existing): Place {
  const root = places.project?.root;
  const layout = layoutOf(scope, root);
  const absolute = (path: string): string =>
    isInHome(path) ? inHome(path, places) : posix.resolve(root ?? places.home, path);
  const folder = scope === 'local' ? [posix.basename(layout.own)] : [];
  return {
    ...traitsOfLayout(layout, existing, absolute),
    forModel: absolute,
    // The launcher is also told which table of a project the server gives way to.
    launcher(server) {
      const line = launcherLine('home', '.', server, [
        `--unless=mcp_servers.${spelling(server)}`,
        scope,
        server,
        ...folder,
      ]);
      if (isWindows) return line;
      if (server === ASK_SERVER) return withFoundNode(line);
      return scope === 'local' ? onlyInProject(inHome(layout.own, { ...places, codexHome: '.' }), line) : line;
    },
  };
}

/** Our folder in the home holds tokens and paths, so it hides itself from a dotfiles repository. */
function withFolderFiles({ layout }: Place, ...more: FileOutput[]): Target['finish'] {
  return (_converted, outputs) => ({
    outputs: outputs.length === 0 ? [] : [...outputs, selfIgnoring(layout.own), ...more],
    hints: [],
  });
}

function selfIgnoring(folder: OutputPath): FileOutput {
  return { type: 'file', role: 'gitignore', path: `${folder}/.gitignore`, content: '*\n' };
}

function foldersInProject({ skills, agents }: Values, skillsRoot: OutputPath, agentsRoot: OutputPath): OutputPath[] {
  return applying(
    skills.some(({ folder }) => folder) && skillsRoot,
    agents.some(({ origin }) => origin === 'fork') && `${agentsRoot}/${FORKS_FOLDER}`,
    agents.some(({ origin }) => origin !== 'fork') && agentsRoot,
  );
}

function isReadFromHome({ table, follows }: ConvertedScope): boolean {
  // Without a table, a personal hook that was left out on purpose would look like a new one.
  const hasLeftOut = (follows.unconverted ?? follows.withdrawn) !== undefined;
  // A local `true` overrules the project's `false`.
  const switchesPlugins = table.settings?.enabledPlugins !== undefined;
  return hasLeftOut || switchesPlugins || isReadByOthers(table);
}

/** A worktree made later has none of the files that git ignores, but the home's entries run there too. */
function forWorktrees({ skills }: Values, place: Place): Partial<Values> {
  if (skills.length === 0) return {};
  const lines = skillList('You also have these skills.', skills, (file) => place.forModel(file));
  return {
    table: { worktreeInstructions: lines.length > 0 ? [{ lines }] : [] },
    events: ['SessionStart', 'SubagentStart', 'PostCompact', 'UserPromptSubmit'],
  };
}

/** Codex has no way to add an agent while it runs. */
function withWorktreeNote(item: Item): Item {
  return withNotes(item, [item.kind === 'agent' && item.targets.length > 0 && note('agent-not-in-worktrees')]);
}

/** Where Codex does not load the project's entries, the home's run its table. */
function standIn({ places: { project }, team }: RunSite): Partial<Values> {
  if (!project?.needsStandIn || !team || team.events.length + serviceEvents(team.table).length === 0) return {};
  return { table: { runsProjectTable: true }, events: team.events };
}
