// Reads what Claude Code would load. It writes nothing and runs nothing but git.
import type { Withheld } from '../model/kept-out.ts';
import type { Places } from '../model/places.ts';
import { SCOPES, type Scope } from '../model/layout.ts';
import { emptyScopeSetup, type ScopeSetup, type Setup } from '../model/setup.ts';
import { readComponents } from './parts/components.ts';
import { findAutoMemory, readInstructions } from './parts/instructions.ts';
import { readManagedServers, readManagedSettings, underManagedSettings } from './parts/managed.ts';
import { addOwnVersions } from './parts/own-versions.ts';
import { readPackages } from './parts/packages.ts';
import { readServers, readState } from './parts/servers.ts';
import { type SettingsFile, readSettingsFiles } from './parts/settings.ts';
import { readCopiedPlugins, type CopiesWanted } from './plugins/copies.ts';
import { reportOwnPlugin, readEnabledPlugins, readSkillFolderPlugins, readSyncedPlugins } from './plugins/enabled.ts';
import type { ExcludedHooks } from './rules/item-ids.ts';
import { makeIdsUnique } from './source/items.ts';
import { nestedFolders } from './source/locations.ts';
import { perScope, sourcePath, startReading, type Reading } from './source/reading.ts';

interface ReadOptions {
  scopes: Scope[];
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

export function readSetup(places: Places, options: ReadOptions): ReadResult {
  const scopes = options.scopes.filter((scope) => places.project || scope === 'user');
  // What is local depends on the other two scopes, so it cannot be read without them.
  const start = (): Reading => startReading(places, scopes.includes('local') ? SCOPES : scopes);
  const committed = start();
  let { settings, copiedPlugins } = readSources(committed, options);
  const sources = [...committed.ownVersions].map(([path, reason]) => ({
    path: sourcePath(committed, path, 'project'),
    reason,
  }));
  let reading = committed;
  // A changed file can change what other files mean, so this person's setup is read whole, beside the committed one.
  if (sources.length > 0 && !places.project?.isAllLocal) {
    reading = { ...start(), isAsOnDisk: true };
    ({ settings, copiedPlugins } = readSources(reading, options));
    const versions = { shared: committed.setup.project, own: reading.setup.project };
    addOwnVersions(reading.setup.local, { ...versions, paths: sources.map(({ path }) => path) });
    reading.setup.project = versions.shared;
  }

  for (const scope of scopes) makeIdsUnique(reading.setup[scope], options.excludedHooks?.[scope]);
  // A project's items are the same on every machine, so there the runtime applies the managed settings.
  const inEffect = (scope: Scope): ScopeSetup =>
    scope === 'project' ? reading.setup.project : underManagedSettings(reading.setup[scope], settings);
  return {
    setup: perScope((scope) => (scopes.includes(scope) ? inEffect(scope) : emptyScopeSetup(scope))),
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
  const settings = [...readSettingsFiles(reading, project), ...readManagedSettings(reading)];
  const state = readState(reading);
  readManagedServers(reading);
  readServers(reading, project, state, settings);
  const nested = project ? nestedFolders(reading, project) : [];
  readInstructions(reading, project, { settings, state, nested });
  const amongSkills = readComponents(reading, project, nested);
  // Of two plugins with one name the first counts, so they are read strongest first.
  readSkillFolderPlugins(amongSkills, settings);
  const copiedPlugins = readCopiedPlugins(reading, project, options.copies);
  readEnabledPlugins(reading, settings, copiedPlugins);
  readSyncedPlugins(reading, state, settings);
  if (project) {
    readPackages(reading, project, nested);
    findAutoMemory(reading, project, settings);
    reportOwnPlugin(reading, project);
  }
  return { settings, copiedPlugins };
}
