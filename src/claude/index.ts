import { join } from 'node:path';
import { unique } from '../model/collections.ts';
import type { Places, Project } from '../model/places.ts';
import { SCOPES, type Scope } from '../model/scope.ts';
import { emptyScopeSetup, type Setup } from '../model/setup.ts';
import { readComponents } from './components/index.ts';
import { readSkills } from './components/skills.ts';
import { componentFolders, foldersUpward, mainRootOf, nestedFolders } from './folders.ts';
import { readProjectInstructions, readUserInstructions } from './instructions/index.ts';
import { InstructionLoader } from './instructions/loader.ts';
import { readCopiedPlugins } from './plugins/copies.ts';
import { readEnabledPlugins, readSkillFolderPlugins } from './plugins/enabled.ts';
import { addServers, readServerFile } from './servers.ts';
import { readSettings, type SettingsFile } from './settings/index.ts';
import { separateIds } from './source/entries.ts';
import { find, findPersonal, personalOrigin, projectOrigin, type Found } from './source/origin.ts';
import { perScope, startReading, type Reading } from './source/reading.ts';
import { readState } from './state.ts';
import { reportAutoMemory, reportInnerProject, reportOwnPlugin, reportStrays } from './strays.ts';

interface ReadOptions {
  scopes: Scope[];
  /** The names of the copies in `.codex/cc2codex/plugins`. */
  plugins: string[];
  /** Each `NAME` or `DIR` given with `--plugin` in this run. */
  refresh: string[];
}

interface ReadResult {
  setup: Setup;
  /** The personal scopes' sources, as absolute paths with `shortHash` of their text. */
  fingerprints: Record<Scope, Record<string, string>>;
  /** `plugins` and `refresh`, as the names of their copies. */
  copiedPlugins: string[];
}

/** Reads what Claude Code would load. It writes nothing and runs nothing but git. */
export function readSetup(places: Places, options: ReadOptions): ReadResult {
  const scopes = options.scopes.filter((scope) => places.project || scope === 'user');
  // What is local depends on the other two scopes, so it cannot be read without them.
  const reading = startReading(places, scopes.includes('local') ? SCOPES : scopes);
  const project = reading.scopes.has('project') ? places.project : undefined;
  const settings = settingsFiles(reading, project).flatMap((file) => readSettings(file) ?? []);
  const state = readState(reading);
  for (const part of [state.user, state.local]) {
    if (part) addServers(part.file, part.value.mcpServers, (name) => part.lineOf('mcpServers', name));
  }

  const loader = new InstructionLoader(reading, state.local?.value.hasClaudeMdExternalIncludesApproved === true);
  if (reading.scopes.has('user')) readUser(reading, loader, settings);
  if (project) readProject(reading, project, loader, settings);
  const copiedPlugins = project ? readCopiedPlugins(reading, project, options) : options.plugins;
  readEnabledPlugins(reading, settings, copiedPlugins);
  if (project) reportOwnPlugin(reading, project);

  for (const scope of scopes) separateIds(reading.setup[scope]);
  return {
    setup: perScope((scope) => (scopes.includes(scope) ? reading.setup[scope] : emptyScopeSetup(scope))),
    fingerprints: perScope((scope) => Object.fromEntries(reading.fingerprints[scope])),
    copiedPlugins,
  };
}

/** Weakest first. */
function settingsFiles(reading: Reading, project: Project | undefined): Found[] {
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

function readUser(reading: Reading, loader: InstructionLoader, settings: SettingsFile[]): void {
  const origin = personalOrigin(reading, 'user');
  const { claudeHome } = reading.places;
  readUserInstructions(loader, origin);
  readSkillFolderPlugins(readComponents(origin, [claudeHome]), settings);
  reportStrays(origin, claudeHome);
}

function readProject(reading: Reading, project: Project, loader: InstructionLoader, settings: SettingsFile[]): void {
  const origin = projectOrigin(reading, project);
  for (const folder of foldersUpward(project)) {
    const file = find(origin, folder, '.mcp.json');
    if (file) readServerFile(file);
  }
  const nested = nestedFolders(reading, project);
  readProjectInstructions(loader, origin, project, nested);
  const claudeFolders = componentFolders(reading, project).map((folder) => join(folder, '.claude'));
  readSkillFolderPlugins(readComponents(origin, claudeFolders), settings);
  for (const folder of nested) {
    const skills = find(origin, project.root, folder, '.claude/skills');
    if (skills) readSkills(skills, folder);
    reportInnerProject(origin, project, folder);
  }
  reportStrays(origin, join(project.root, '.claude'));
  reportAutoMemory(reading, project);
}
