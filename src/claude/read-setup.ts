// Reads what Claude Code would load. It writes nothing and runs nothing but git.
import type { Disk } from '../base/source-disk.ts';
import type { Withheld } from '../model/kept-out.ts';
import { SCOPES, type Scope } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import { emptyScopeSetup, type ScopeSetup, type Setup } from '../model/setup.ts';
import { readComponents } from './parts/components.ts';
import { findAutoMemory, readInstructions } from './parts/instructions.ts';
import { addOwnVersions } from './parts/own-versions.ts';
import { readPackages, nestedFolders } from './parts/packages.ts';
import { readServers, readState } from './parts/servers.ts';
import { underManagedSettings, readSettingsFiles } from './parts/settings.ts';
import { readCopiedPlugins, type CopiesWanted } from './plugins/copies.ts';
import { reportOwnPlugin, readEnabledPlugins, readSkillFolderPlugins, readSyncedPlugins } from './plugins/enabled.ts';
import type { ExcludedHooks } from './rules/item-ids.ts';
import { makeIdsUnique } from './source/items.ts';
import { perScope, Reading } from './source/reading.ts';

interface ReadOptions {
  scopes: Scope[];
  copies: Record<Scope, CopiesWanted>;
  excludedHooks?: Partial<Record<Scope, ExcludedHooks>>;
  /** Where user scope is read. */
  homeDisk?: Disk;
}

export interface ReadResult {
  setup: Setup;
  /** The files and folders that were read or looked for, by absolute path. */
  sourcePaths: Record<Scope, string[]>;
  /** The names of all copies, old and new. */
  copiedPlugins: Record<Scope, string[]>;
  pluginOrigins: Reading['pluginOrigins'];
  withheld: Withheld;
}

export function readSetup(places: Places, options: ReadOptions): ReadResult {
  const scopes = options.scopes.filter((scope) => places.project || scope === 'user');
  // What is local depends on the other two scopes, so it cannot be read without them.
  const committed = new Reading(places, scopes.includes('local') ? SCOPES : scopes, false, options.homeDisk);
  let copiedPlugins = readSources(committed, options.copies);
  const sources = [...committed.ownVersions].map(([path, reason]) => ({ path, reason }));
  let reading = committed;
  // A changed file can change what other files mean, so this person's setup is read whole, beside the committed one.
  if (sources.length > 0 && !places.project?.isAllLocal) {
    reading = new Reading(places, [...committed.scopes], true, options.homeDisk);
    copiedPlugins = readSources(reading, options.copies);
    const versions = { shared: committed.setup.project, own: reading.setup.project };
    addOwnVersions(reading.setup.local, { ...versions, paths: sources.map(({ path }) => path) });
    reading.setup.project = versions.shared;
  }

  for (const scope of scopes) makeIdsUnique(reading.setup[scope], options.excludedHooks?.[scope]);
  // A project's items are the same on every machine, so there the runtime applies the managed settings.
  const inEffect = (scope: Scope): ScopeSetup =>
    scope === 'project' ? reading.setup.project : underManagedSettings(reading.setup[scope], reading.setup.user);
  return {
    setup: perScope((scope) => (scopes.includes(scope) ? inEffect(scope) : emptyScopeSetup(scope))),
    sourcePaths: perScope((scope) => [...reading.sourcePaths[scope]]),
    copiedPlugins,
    pluginOrigins: committed.pluginOrigins,
    withheld: { sources, plugins: committed.withheldPlugins },
  };
}

/** Returns the names of the plugins' copies. */
function readSources(reading: Reading, copies: ReadOptions['copies']): Record<Scope, string[]> {
  const { inProject } = reading;
  const settings = readSettingsFiles(reading);
  const state = readState(reading);
  readServers(reading, state, settings);
  const nested = inProject ? nestedFolders(inProject) : [];
  readInstructions(reading, settings, state, nested);
  const amongSkills = readComponents(reading, nested);
  // Of two plugins with one name the first counts, so they are read strongest first.
  readSkillFolderPlugins(amongSkills, settings);
  const copiedPlugins = readCopiedPlugins(reading, copies);
  readEnabledPlugins(reading, settings, copiedPlugins);
  readSyncedPlugins(reading, state, settings);
  if (inProject) {
    readPackages(inProject, nested);
    findAutoMemory(inProject, settings);
    reportOwnPlugin(inProject);
  }
  return copiedPlugins;
}
