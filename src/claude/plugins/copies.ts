// The copies that `--plugin` makes. A project's holds only what passes the gate, and its owner gets a whole one beside it.
import { join, resolve } from 'node:path';
import { inBrief, compareText, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { describeNeeded, type KeptOut } from '../../model/kept-out.ts';
import { note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { Scope } from '../../model/layout.ts';
import type { TreeFile } from '../../model/setup.ts';
import { addOwnVersions } from '../parts/own-versions.ts';
import { recordUnloaded, setupOf } from '../source/items.ts';
import { watchFile, displayPath, type SourceFile, type Reading } from '../source/reading.ts';
import { personalFiles, neededByHooks } from './needs.ts';
import { packPlugin, withIgnoreFile, type Packed, packUngated } from './pack.ts';
import {
  ORIGINAL_FILE,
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
  /** The names of those that `--plugin` has made. */
  plugins: string[];
  /** Each `NAME` or `DIR` given with `--plugin` in this run. */
  refresh: string[];
}

/** Reads the copies of each scope, the freshly named ones from their origin. Returns all their names. */
export function readCopiedPlugins(
  reading: Reading,
  project: Project | undefined,
  wanted: Record<Scope, CopiesWanted>,
): Record<Scope, string[]> {
  const shared = project && readSharedCopies(reading, project, wanted);
  const personal = (scope: 'user' | 'local', plugins: string[], more: Map<string, TreeFile[]> = new Map()): string[] =>
    reading.scopes.has(scope) ? readPersonalCopies(reading, scope, { ...wanted[scope], plugins }, more) : plugins;
  const stillLocal = wanted.local.plugins.filter((name) => !shared?.renewed.includes(name));
  return {
    project: shared?.names ?? wanted.project.plugins,
    user: personal('user', wanted.user.plugins),
    local: personal('local', stillLocal, shared?.unshared),
  };
}

function readPersonalCopies(
  reading: Reading,
  scope: 'user' | 'local',
  wanted: CopiesWanted,
  unshared: Map<string, TreeFile[]>,
): string[] {
  const fresh = new Map(unshared);
  for (const packed of packNamed(reading, wanted, () => true)) {
    // `--private` takes over the project's copy, which lacks what its owner has beside it.
    const isTakenOver = scope === 'local' && isWithin(packed.folder, reading.copyFolders.project);
    const beside = isTakenOver ? storedPersonalFiles(copyPlace(reading, scope, packed.name)) : [];
    fresh.set(packed.name, wholeCopy(withIgnoreFile(packed), [...personalFiles(reading, packed), ...beside]));
  }
  const names = copyNames(wanted, fresh);
  for (const name of names) {
    const place = copyPlace(reading, scope, name);
    const files = fresh.get(name) ?? filesOfCopy(place);
    if (files) loadCopy(place, withPrivateMarked(files));
    if (fresh.has(name)) requireLoaded(place);
  }
  return names;
}

interface SharedCopies {
  names: string[];
  /** Those that this run copies into the project. */
  renewed: string[];
  /** The plugins that cannot work without what stays out, and so go to local scope, each with all its files. */
  unshared: Map<string, TreeFile[]>;
}

function readSharedCopies(reading: Reading, project: Project, wanted: Record<Scope, CopiesWanted>): SharedCopies {
  const isSearched = (folder: string): boolean => !isOriginal(reading, folder);
  const fresh = new Map(packNamed(reading, wanted.project, isSearched).map((one) => [one.name, one]));
  const names = copyNames(wanted.project, fresh);
  const unshared = new Map<string, TreeFile[]>();
  for (const name of names) {
    const place = copyPlace(reading, 'project', name);
    const copy = copyFor(place, project, fresh.get(name));
    if (!copy) continue;
    const { files, personal, needed } = copy;
    if (needed.length > 0) {
      const isUpdate = fresh.has(name) && wanted.project.plugins.includes(name);
      if (isUpdate || !reading.scopes.has('local')) refuseCopy(name, needed, isUpdate);
      unshared.set(name, wholeCopy(files, personal));
      continue;
    }
    loadCopy(place, files);
    if (fresh.has(name)) requireLoaded(place);
    noteLacking(place, files);
    const hasOwnCopy = wanted.local.plugins.includes(name) && !fresh.has(name);
    if (personal.length > 0 && reading.scopes.has('local') && !hasOwnCopy) loadBeside(place, copy);
  }
  const isShared = (name: string): boolean => !unshared.has(name);
  return { names: names.filter(isShared), renewed: [...fresh.keys()].filter(isShared), unshared };
}

interface SharedCopy {
  files: TreeFile[];
  /** What this person has besides. */
  personal: TreeFile[];
  /** What stays out, although no teammate could use the plugin without it. */
  needed: KeptOut[];
}

/** Undefined when the stored copy cannot be read. */
function copyFor(place: SourceFile, project: Project, fresh: Packed | undefined): SharedCopy | undefined {
  const { name } = place;
  const { reading } = place.origin;
  const stored = fresh ? [] : filesOfCopy(place);
  if (!stored) return undefined;
  const packed = fresh ?? packedAgain(place, project, stored);
  if (!packed) return { files: stored, personal: storedPersonalFiles(copyPlace(reading, 'local', name)), needed: [] };

  const files = withIgnoreFile(packed, { repository: repositoryOf(project), folder: place.path });
  const personal = personalFiles(reading, packed);
  // The copy of an original must be the same in every clone, so one person's files have no say in it.
  const followsOriginal = isOriginal(reading, packed.folder);
  const needed = followsOriginal ? [] : neededByHooks(reading, packed, personal);
  const named = packed.keptOut.filter(({ reason }) => fresh ?? reason !== 'ignored');
  const hasPersonalCopy = reading.scopes.has('local') && personal.length > 0;
  const personalCopy = hasPersonalCopy ? (needed.length > 0 ? 'only' : 'beside') : 'none';
  if (named.length > 0) reading.withheldPlugins.push({ name, files: named, personalCopy });
  if (followsOriginal) for (const path of packed.sourcePaths) reading.sourcePaths.project.add(path);
  const record = followsOriginal
    ? jsonTreeFile(ORIGINAL_FILE, { folder: relativePath(project.root, packed.folder) })
    : listOfFiles(files, packed.keptOut, personal);
  return { files: [...files, record], personal, needed };
}

/** A plugin that lies in the repository stays the source of its copy, so `apply` and `check` see its edits. */
function isOriginal(reading: Reading, folder: string): boolean {
  const { project } = reading.places;
  return project !== undefined && !isWithin(folder, reading.copyFolders.project) && repositoryOf(project).has(folder);
}

/** Undefined where the stored copy is to stay as it is. */
function packedAgain(place: SourceFile, project: Project, stored: TreeFile[]): Packed | undefined {
  const { reading } = place.origin;
  const original = originalOf(stored);
  const folder = original && resolve(project.root, original);
  const packed = folder && isOriginal(reading, folder) ? packPlugin(reading.places, folder, () => false) : undefined;
  if (packed?.name === place.name) return packed;
  return recordIn(stored) ? undefined : packUngated(place, stored);
}

/** Adds the person's whole copy to local scope, with the parts that the project's lacks. */
function loadBeside(place: SourceFile, { files, personal }: SharedCopy): void {
  const { reading } = place.origin;
  const own = loadedApart(reading, copyPlace(reading, 'local', place.name).path, wholeCopy(files, personal));
  addOwnVersions(reading.setup.local, { shared: reading.setup.project, own, plugin: own.plugins[0]?.name });
  // So that the runtime tells of it when a pull has changed the project's copy.
  const watched = { ...place, scope: 'local' as const, origin: { ...place.origin, isCopy: false } };
  for (const { path } of files) watchFile({ ...watched, path: join(place.path, path) });
}

function packNamed(reading: Reading, wanted: CopiesWanted, isSearched: (folder: string) => boolean): Packed[] {
  return wanted.refresh.flatMap((spec) => {
    const packed = packPlugin(reading.places, spec, isSearched);
    if (packed ?? wanted.plugins.includes(spec)) return packed ?? [];
    throw new UserError(
      `--plugin ${spec} is neither an installed plugin nor a folder.`,
      'Install it in Claude Code, or give the path of its folder. `cc2codex inspect plugins` lists the installed ones.',
    );
  });
}

function copyNames({ plugins }: CopiesWanted, fresh: Map<string, unknown>): string[] {
  const names = unique([...plugins, ...fresh.keys()]).sort(compareText);
  const bad = names.find((name) => !isCopyName(name));
  if (bad === undefined) return names;
  throw new UserError(`"${bad}" cannot be the name of a copied plugin.`, 'Use letters, digits, ".", "_" and "-".');
}

function refuseCopy(name: string, needed: KeptOut[], isUpdate: boolean): never {
  throw new UserError(
    [`The project's copy of ${name} would not work.`, ...needed.flatMap(describeNeeded)].join('\n'),
    isUpdate
      ? 'Mend the plugin, then name it again. Nothing was written.'
      : 'Mend the plugin, or run `cc2codex apply` without --scope to have it converted for you alone.',
  );
}

function listOfFiles(files: TreeFile[], keptOut: KeptOut[], personal: TreeFile[]): TreeFile {
  const lacking = keptOut.filter(
    (one) => one.reason !== 'hidden' && personal.some(({ path }) => isWithin(path, one.path)),
  );
  const leftOut = lacking.length > 0 ? lacking.map(({ path }) => path) : undefined;
  return jsonTreeFile(RECORD_FILE, { files: files.map(({ path }) => path).sort(compareText), leftOut });
}

function wholeCopy(shared: TreeFile[], personal: TreeFile[]): TreeFile[] {
  const record =
    personal.length > 0
      ? [jsonTreeFile(RECORD_FILE, { personal: unique(personal.map(({ path }) => path)).sort() })]
      : [];
  const files = [
    ...shared.filter(({ path }) => path !== ORIGINAL_FILE && path !== RECORD_FILE),
    ...personal,
    ...record,
  ];
  return withPrivateMarked([...new Map(files.map((file) => [file.path, file])).values()]);
}

function withPrivateMarked(files: TreeFile[]): TreeFile[] {
  const personal = new Set(recordIn(files)?.personal);
  return files.map((file) => (personal.has(file.path) ? { ...file, isPrivate: true } : file));
}

/** Says what the project's copy never had, and what this clone did not get of it. */
function noteLacking(place: SourceFile, files: TreeFile[]): void {
  const { files: listed = [], leftOut = [] } = recordIn(files) ?? {};
  const plugin = setupOf(place).plugins.find(({ folder }) => folder === displayPath(place));
  if (leftOut.length > 0) plugin?.notes.push(note('plugin-files-left-out', leftOut.join(', ')));
  const present = new Set(files.map(({ path }) => path));
  const missing = listed.filter((path) => !present.has(path));
  if (missing.length === 0) return;
  const named = inBrief(missing, 5);
  const record = { ...place, path: join(place.path, RECORD_FILE) };
  const subject = { kind: 'plugin' as const, slug: `${place.name}/files`, label: place.name };
  recordUnloaded(record, subject, note('plugin-copy-incomplete', named));
}

/** Otherwise the options file would name a copy that is never written. */
function requireLoaded(place: SourceFile): void {
  const { plugins, unloaded } = setupOf(place);
  if (plugins.some(({ folder }) => folder === displayPath(place))) return;
  const { source, notes } = unloaded.at(-1) ?? {};
  const where = [source?.path.slice(displayPath(place).length + 1), source?.line].filter(Boolean).join(':');
  const why = [where, notes?.[0]?.detail].filter(Boolean).join(': ');
  throw new UserError(`Claude would not load the plugin ${place.name}. ${why}`, 'Mend it, then name it again.');
}
