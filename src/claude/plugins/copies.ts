// The copies that `plugin add` and `--plugin` make. A project's holds only what passes the gate, and its owner gets a whole one beside it.
import { join, resolve } from 'node:path';
import { inBrief, compareText, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { ORIGINAL_FILE, type PluginLocation } from '../../model/added-plugins.ts';
import { describeNeeded, type KeptOut } from '../../model/kept-out.ts';
import type { Scope } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { Plugin, TreeFile } from '../../model/setup.ts';
import { addOwnVersions } from '../parts/own-versions.ts';
import { recordUnloaded, setupOf } from '../source/items.ts';
import {
  perScope,
  type Origin,
  type ProjectOrigin,
  watchFile,
  displayPath,
  type SourceFile,
  Reading,
} from '../source/reading.ts';
import { locateFolder } from './catalog.ts';
import { personalFiles, neededByHooks } from './needs.ts';
import { type IsSearched, locatePlugin, packLocation, withIgnoreFile, type Packed, packUngated } from './pack.ts';
import {
  originalOf,
  isCopyName,
  RECORD_FILE,
  recordIn,
  copyPlace,
  loadedApart,
  filesOfCopy,
  storedPersonalFiles,
  loadCopy,
  jsonTreeFile,
} from './stored-copy.ts';

/** One scope's copies. */
export interface CopiesWanted {
  /** The names of those that it has. */
  plugins: string[];
  /** What this run copies: each plugin that was found already, and each `NAME` or `DIR` of `--plugin`. */
  refresh: (PluginLocation | string)[];
}

interface SharedCopy {
  files: TreeFile[];
  /** What this person has besides. */
  personal: TreeFile[];
  /** What stays out, although no teammate could use the plugin without it. */
  needed: KeptOut[];
}

/** Reads the copies of each scope, the freshly named ones from their origin. Returns all their names. */
export function readCopiedPlugins(reading: Reading, wanted: Record<Scope, CopiesWanted>): Record<Scope, string[]> {
  const names = perScope((scope) => wanted[scope].plugins);
  // The plugins that cannot work without what stays out, and so go to local scope, each with all its files.
  const unshared = new Map<string, TreeFile[]>();
  const { inProject } = reading;
  if (inProject) {
    const fresh = packNamed(inProject, wanted.project, (folder) => !isOriginal(inProject, folder));
    const all = copyNames([...names.project, ...fresh.keys()]);
    for (const name of all) {
      const whole = readSharedCopy(inProject, name, fresh.get(name), wanted);
      if (whole) unshared.set(name, whole);
    }
    names.project = all.filter((name) => !unshared.has(name));
    names.local = names.local.filter((name) => !fresh.has(name) || unshared.has(name));
  }
  if (reading.scopes.has('user')) names.user = readPersonalCopies(reading.user, wanted.user, new Map());
  if (reading.scopes.has('local')) {
    names.local = readPersonalCopies(reading.local, { ...wanted.local, plugins: names.local }, unshared);
  }
  return names;
}

function readPersonalCopies(origin: Origin, wanted: CopiesWanted, given: Map<string, TreeFile[]>): string[] {
  const { reading, scope } = origin;
  const fresh = new Map(given);
  for (const [name, packed] of packNamed(origin, wanted, () => true)) {
    // `--private` takes over the project's copy, which lacks what its owner has beside it.
    const isTakenOver = scope === 'local' && isWithin(packed.folder, reading.copyFolders.project);
    const beside = isTakenOver ? storedPersonalFiles(copyPlace(reading, scope, name)) : [];
    fresh.set(name, wholeCopy(withIgnoreFile(packed), [...personalFiles(reading, packed), ...beside]));
  }
  const names = copyNames([...wanted.plugins, ...fresh.keys()]);
  for (const name of names) {
    const place = copyPlace(reading, scope, name);
    const files = fresh.get(name) ?? filesOfCopy(place);
    if (files && !loadCopy(place, files) && fresh.has(name)) refuseUnloaded(place);
  }
  return names;
}

/** For a plugin that cannot be shared, it loads nothing and returns all its files. */
function readSharedCopy(
  origin: ProjectOrigin,
  name: string,
  fresh: Packed | undefined,
  wanted: Record<Scope, CopiesWanted>,
): TreeFile[] | undefined {
  const { reading } = origin;
  const place = copyPlace(reading, 'project', name);
  const stored = fresh ? [] : filesOfCopy(place);
  if (!stored) return undefined;
  const packed = fresh ?? packedAgain(place, origin, stored);
  const { files, personal, needed } = packed
    ? sharedCopyOf(packed, place, origin, packed === fresh)
    : { files: stored, personal: storedPersonalFiles(copyPlace(reading, 'local', name)), needed: [] };
  if (needed.length > 0) {
    const isUpdate = fresh !== undefined && wanted.project.plugins.includes(name);
    if (isUpdate || !reading.scopes.has('local')) refuseCopy(name, needed, isUpdate);
    return wholeCopy(files, personal);
  }
  const plugin = loadCopy(place, files);
  if (fresh && !plugin) refuseUnloaded(place);
  noteLacking(place, plugin, files);
  const hasOwnCopy = wanted.local.plugins.includes(name) && !fresh;
  if (personal.length > 0 && reading.scopes.has('local') && !hasOwnCopy) loadBeside(place, files, personal);
  return undefined;
}

function sharedCopyOf(packed: Packed, place: SourceFile, origin: ProjectOrigin, isFresh: boolean): SharedCopy {
  const { reading, repository, project } = origin;
  const files = withIgnoreFile(packed, { repository, folder: place.path });
  const personal = personalFiles(reading, packed);
  // The copy of an original must be the same in every clone, so one person's files have no say in it.
  const followsOriginal = isOriginal(origin, packed.folder);
  const needed = followsOriginal ? [] : neededByHooks(reading, packed, personal);
  const named = packed.keptOut.filter(({ reason }) => isFresh || reason !== 'ignored');
  const hasPersonalCopy = reading.scopes.has('local') && personal.length > 0;
  const personalCopy = hasPersonalCopy ? (needed.length > 0 ? 'only' : 'beside') : 'none';
  if (named.length > 0) reading.withheldPlugins.push({ name: place.name, files: named, personalCopy });
  if (followsOriginal) for (const path of packed.sourcePaths) reading.sourcePaths.project.add(path);
  const record = followsOriginal
    ? jsonTreeFile(ORIGINAL_FILE, { folder: relativePath(project.root, packed.folder) })
    : listOfFiles(files, packed.keptOut, personal);
  return { files: [...files, record], personal, needed };
}

/** A plugin that lies in the repository stays the source of its copy, so `apply` and `check` see its edits. */
function isOriginal({ reading, repository }: ProjectOrigin, folder: string): boolean {
  return !isWithin(folder, reading.copyFolders.project) && repository.has(folder);
}

/** Undefined where the stored copy is to stay as it is. */
function packedAgain(place: SourceFile, origin: ProjectOrigin, stored: TreeFile[]): Packed | undefined {
  const { reading, project } = origin;
  const original = originalOf(stored);
  const folder = original && resolve(project.root, original);
  const location =
    folder && isOriginal(origin, folder) ? locateFolder(new Reading(reading.places).user, folder) : undefined;
  const packed = location && packLocation(reading.places, location, () => false);
  if (packed?.name === place.name) return packed;
  return recordIn(stored) ? undefined : packUngated(place, stored);
}

/** Adds the person's whole copy to local scope, with the parts that the project's lacks. */
function loadBeside(place: SourceFile, files: TreeFile[], personal: TreeFile[]): void {
  const { reading } = place.origin;
  const own = loadedApart(reading, copyPlace(reading, 'local', place.name).path, wholeCopy(files, personal));
  addOwnVersions(reading.setup.local, { shared: reading.setup.project, own, plugin: own.plugins[0]?.name });
  // So that the runtime tells of it when a pull has changed the project's copy.
  const watched = { ...place, scope: 'local' as const, origin: { ...place.origin, isCopy: false } };
  for (const { path } of files) watchFile({ ...watched, path: join(place.path, path) });
}

/** The plugins that this run names, by their names. */
function packNamed(
  { reading, scope }: Origin,
  { plugins, refresh }: CopiesWanted,
  isSearched: IsSearched,
): Map<string, Packed> {
  const fresh = new Map<string, Packed>();
  for (const spec of refresh) {
    const location = typeof spec === 'string' ? locatePlugin(reading.places, spec) : spec;
    const packed = location && packLocation(reading.places, location, isSearched);
    if (packed) fresh.set(packed.name, packed);
    // A copy that moves to another scope keeps the origin that it had.
    const isCopy = Object.values(reading.copyFolders).some((folder) => isWithin(packed?.folder ?? '', folder));
    if (packed && !isCopy) reading.pluginOrigins[scope].set(packed.name, location.origin);
    if (packed || typeof spec !== 'string' || plugins.includes(spec)) continue;
    throw new UserError(
      `--plugin ${spec} is neither an installed plugin nor a folder.`,
      'Give the path of its folder, or fetch it with `cc2codex plugin add`. `cc2codex inspect plugins` lists the installed ones.',
    );
  }
  return fresh;
}

function copyNames(given: string[]): string[] {
  const names = unique(given).sort(compareText);
  const bad = names.find((name) => !isCopyName(name));
  if (bad === undefined) return names;
  throw new UserError(`"${bad}" cannot be the name of a copied plugin.`, 'Use letters, digits, ".", "_" and "-".');
}

function refuseCopy(name: string, needed: KeptOut[], isUpdate: boolean): never {
  throw new UserError(
    [`The project's copy of ${name} would not work.`, ...needed.flatMap(describeNeeded)].join('\n'),
    isUpdate
      ? 'Mend the plugin, then name it again. Nothing was written.'
      : 'Mend the plugin, or run the command without --scope to have it for you alone.',
  );
}

function listOfFiles(files: TreeFile[], keptOut: KeptOut[], personal: TreeFile[]): TreeFile {
  const lacking = keptOut.filter(
    (one) => one.reason !== 'hidden' && personal.some(({ path }) => isWithin(path, one.path)),
  );
  const leftOut = lacking.length > 0 ? lacking.map(({ path }) => path) : undefined;
  return jsonTreeFile(RECORD_FILE, { files: files.map(({ path }) => path).sort(compareText), leftOut });
}

/** A personal file takes the place of git's version of it. */
function wholeCopy(shared: TreeFile[], personal: TreeFile[]): TreeFile[] {
  const files = new Map(shared.map((file) => [file.path, file]));
  for (const path of [ORIGINAL_FILE, RECORD_FILE]) files.delete(path);
  for (const file of personal) files.set(file.path, file);
  const paths = unique(personal.map(({ path }) => path)).sort();
  if (paths.length > 0) files.set(RECORD_FILE, jsonTreeFile(RECORD_FILE, { personal: paths }));
  return [...files.values()];
}

/** Says what the project's copy never had, and what this clone did not get of it. */
function noteLacking(place: SourceFile, plugin: Plugin | undefined, files: TreeFile[]): void {
  const { files: listed = [], leftOut = [] } = recordIn(files) ?? {};
  if (leftOut.length > 0) plugin?.notes.push(note('plugin-files-left-out', leftOut.join(', ')));
  const present = new Set(files.map(({ path }) => path));
  const missing = listed.filter((path) => !present.has(path));
  if (missing.length === 0) return;

  const record = { ...place, path: join(place.path, RECORD_FILE) };
  const subject = { kind: 'plugin' as const, slug: `${place.name}/files`, label: place.name };
  recordUnloaded(record, subject, note('plugin-copy-incomplete', inBrief(missing, 5)));
}

/** Otherwise the options file would name a copy that is never written. */
function refuseUnloaded(place: SourceFile): never {
  const { source, notes } = setupOf(place).unloaded.at(-1) ?? {};
  const where = [source?.path.slice(displayPath(place).length + 1), source?.line].filter(Boolean).join(':');
  const why = [where, notes?.[0]?.detail].filter(Boolean).join(': ');
  throw new UserError(`Claude would not load the plugin ${place.name}. ${why}`, 'Mend it, then name it again.');
}
