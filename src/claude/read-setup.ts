import { join } from 'node:path';
import { unique } from '../base/collections.ts';
import type { Generated } from '../model/generated.ts';
import type { SourceItem } from '../model/item.ts';
import type { Withheld } from '../model/kept-out.ts';
import type { Places, Project } from '../model/places.ts';
import { SCOPES, type Scope } from '../model/scope.ts';
import { emptyScopeSetup, sourceItemsOf, type ScopeSetup, type Setup } from '../model/setup.ts';
import {
  managedOrigin,
  readManagedFolder,
  readManagedServers,
  readManagedSettings,
  underManagedSettings,
} from './managed.ts';
import { readPackages, reportOwnPlugin, reportStrays } from './packages.ts';
import { readComponents, readSkills } from './parts/components.ts';
import {
  readManagedInstructions,
  readProjectInstructions,
  readUserInstructions,
  InstructionLoader,
} from './parts/instructions.ts';
import { addOwnVersions } from './parts/own-versions.ts';
import { readServers, readState, type State } from './parts/servers.ts';
import { findAutoMemory, readSettings, type SettingsFile } from './parts/settings.ts';
import { readCopiedPlugins, type CopiesWanted } from './plugins/copies.ts';
import { readEnabledPlugins, readSkillFolderPlugins, readSyncedPlugins } from './plugins/enabled.ts';
import { separateIds, type ExcludedHooks } from './rules/item-ids.ts';
import { componentFolders, foldersUpward, mainRootOf, nestedFolders } from './source/project-folders.ts';
import {
  find,
  findPersonal,
  personalOrigin,
  projectOrigin,
  type SourceFile,
  perScope,
  sourcePath,
  startReading,
  type Reading,
} from './source/reading.ts';

interface ReadOptions {
  scopes: Scope[];
  generated: Generated;
  copies: Record<Scope, CopiesWanted>;
  excludedHooks?: Partial<Record<Scope, ExcludedHooks>>;
}

interface ReadResult {
  setup: Setup;
  /** The files and folders that were read or looked for, by absolute path. */
  sourcePaths: Record<Scope, string[]>;
  /** The names of all copies, old and new. */
  copiedPlugins: Record<Scope, string[]>;
  withheld: Withheld;
}

/** Reads what Claude Code would load. It writes nothing and runs nothing but git. */
export function readSetup(places: Places, options: ReadOptions): ReadResult {
  const scopes = options.scopes.filter((scope) => places.project || scope === 'user');
  // What is local depends on the other two scopes, so it cannot be read without them.
  const start = (): Reading => startReading({ places, ...options }, scopes.includes('local') ? SCOPES : scopes);
  const committed = start();
  let { settings, copiedPlugins } = readSources(committed, options);
  const sources = [...committed.ownVersions].map(([path, reason]) => ({
    path: sourcePath(committed, path, 'project'),
    reason,
  }));
  let reading = committed;
  if (sources.length > 0 && !places.project?.isAllLocal) {
    reading = { ...start(), isAsOnDisk: true };
    ({ settings, copiedPlugins } = readSources(reading, options));
    const versions = { shared: committed.setup.project, own: reading.setup.project };
    addOwnVersions(reading.setup.local, { ...versions, paths: sources.map(({ path }) => path) });
    reading.setup.project = versions.shared;
  }

  for (const scope of scopes) makeIdsUnique(reading.setup[scope], options.excludedHooks?.[scope]);
  // A project's items are the same on every machine, so there the runtime applies the managed settings.
  const setupOf = (scope: Scope): ScopeSetup =>
    scope === 'project' ? reading.setup.project : underManagedSettings(reading.setup[scope], settings);
  return {
    setup: perScope((scope) => (scopes.includes(scope) ? setupOf(scope) : emptyScopeSetup(scope))),
    sourcePaths: perScope((scope) => [...reading.sourcePaths[scope]]),
    copiedPlugins,
    withheld: { sources, plugins: committed.withheldPlugins },
  };
}

function readSources(
  reading: Reading,
  options: ReadOptions,
): Pick<ReadResult, 'copiedPlugins'> & { settings: SettingsFile[] } {
  const { places } = reading;
  const project = reading.scopes.has('project') ? places.project : undefined;
  const settings = [
    ...settingsFiles(reading, project).flatMap((file) => readSettings(file) ?? []),
    ...readManagedSettings(reading),
  ];
  const state = readState(reading);
  readManagedServers(reading);
  readServers(state, project ? serverFiles(reading, project) : [], settings);
  const nested = project ? nestedFolders(reading, project) : [];
  readInstructions(reading, project, { settings, state, nested });
  const amongSkills = [
    ...readManagedFolder(reading),
    ...readUserFolder(reading),
    ...(project ? readProjectFolders(reading, project, nested) : []),
  ];
  const copiedPlugins = readPlugins(reading, project, { settings, amongSkills, ...options });
  readSyncedPlugins(reading, state, settings);
  if (project) readPackages(reading, project, nested);
  if (project) findAutoMemory(reading, project, settings);
  if (project && reading.setup.project.plugins.length === 0) reportOwnPlugin(reading, project);
  return { settings, copiedPlugins };
}

/** Weakest first. */
function settingsFiles(reading: Reading, project: Project | undefined): SourceFile[] {
  const files = [find(personalOrigin(reading, 'user'), reading.places.claudeHome, 'settings.json')];
  if (project) {
    const origin = projectOrigin(reading, project);
    const roots = unique([project.root, mainRootOf(project) ?? project.gitRoot ?? project.root]);
    files.push(
      find(origin, project.root, '.claude/settings.json'),
      ...roots.map((root) => findPersonal(origin, root, '.claude/settings.local.json')),
    );
  }
  return files.filter((file) => file !== undefined);
}

/** Nearest first. */
function serverFiles(reading: Reading, project: Project): SourceFile[] {
  return foldersUpward(project).flatMap((folder) => find(projectOrigin(reading, project), folder, '.mcp.json') ?? []);
}

/** In Claude's load order. */
function readInstructions(
  reading: Reading,
  project: Project | undefined,
  { settings, state, nested }: { settings: SettingsFile[]; state: State; nested: string[] },
): void {
  const mayImportFromOutside = state.local?.value.hasClaudeMdExternalIncludesApproved === true;
  const loader = new InstructionLoader(reading, settings, mayImportFromOutside);
  readManagedInstructions(loader, managedOrigin(reading));
  readUserInstructions(loader, personalOrigin(reading, 'user'));
  if (project) readProjectInstructions(loader, projectOrigin(reading, project), project, nested);
}

/** This and the next return the plugins that lie among the skills. */
function readUserFolder(reading: Reading): SourceFile[] {
  const origin = personalOrigin(reading, 'user');
  const plugins = readComponents(origin, [reading.places.claudeHome]);
  reportStrays(origin, reading.places.claudeHome);
  return plugins;
}

function readProjectFolders(reading: Reading, project: Project, nested: string[]): SourceFile[] {
  const origin = projectOrigin(reading, project);
  const claudeFolders = componentFolders(reading, project).map((folder) => join(folder, '.claude'));
  const mainRoot = mainRootOf(project);
  const plugins = readComponents(origin, claudeFolders, mainRoot && join(mainRoot, '.claude'));
  for (const folder of nested) {
    const skills = find(origin, project.root, folder, '.claude/skills');
    if (skills) readSkills(skills, folder);
  }
  reportStrays(origin, join(project.root, '.claude'));
  return plugins;
}

/** Strongest first. Returns the names of the copies. */
function readPlugins(
  reading: Reading,
  project: Project | undefined,
  sources: ReadOptions & { settings: SettingsFile[]; amongSkills: SourceFile[] },
): ReadResult['copiedPlugins'] {
  readSkillFolderPlugins(sources.amongSkills, sources.settings);
  const copies = readCopiedPlugins(reading, project, sources.copies);
  readEnabledPlugins(reading, sources.settings, copies);
  return copies;
}

function makeIdsUnique(setup: ScopeSetup, excludedHooks: ExcludedHooks | undefined): void {
  const unloaded = new Set<SourceItem>(setup.unloaded);
  separateIds(sourceItemsOf(setup), excludedHooks, (item) => !unloaded.has(item));
}
