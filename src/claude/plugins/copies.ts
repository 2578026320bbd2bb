// The copies that `--plugin` makes. A project's holds only what passes the gate, and its owner gets a whole one beside it.
import { basename, join, resolve } from 'node:path';
import { compareText, sortedBy, unique } from '../../base/collections.ts';
import { objectionToContent } from '../../base/copy-gate.ts';
import { UserError } from '../../base/errors.ts';
import { literalPattern } from '../../base/ignore-rules.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { realDisk } from '../../base/source-disk.ts';
import { foldersAbove } from '../../model/disk.ts';
import { describeNeeded, type KeptOut } from '../../model/kept-out.ts';
import { note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import { ORIGINAL_FILE, originalOf } from '../../model/plugin-original.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup, TreeFile } from '../../model/setup.ts';
import { addOwnVersions } from '../parts/own-versions.ts';
import { contentOf, readJson } from '../source/files.ts';
import { memoryDisk, readTree } from '../source/folders.ts';
import { recordLost, recordUnloaded, setupOf } from '../source/items.ts';
import { LIMITS } from '../source/limits.ts';
import { watchFile, displayPath, find, type SourceFile, startReading, type Reading } from '../source/reading.ts';
import { loadPlugin } from './load.ts';
import { MANIFEST } from './manifest.ts';
import { isLog, isNamedIn, isPartPath, workingText } from './needs.ts';
import { LISTING_FILE, isCopyName, isNeverCopied, packPlugin, textFile, withIgnoreFile, type Packed } from './pack.ts';
import { RECORD_FILE, parseRecord, recordIn, type CopyRecord } from './stored-copy.ts';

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
    const isTakenOver = scope === 'local' && isProjectsCopy(reading, packed.folder);
    const beside = isTakenOver ? storedPersonalFiles(placeOf(reading, scope, packed.name)) : [];
    fresh.set(packed.name, wholeCopy(withIgnoreFile(packed), [...personalFiles(reading, packed), ...beside]));
  }
  const names = namesOf(wanted, fresh);
  for (const name of names) {
    const place = placeOf(reading, scope, name);
    const files = fresh.get(name) ?? filesOfCopy(place);
    if (files) loadCopy(place, asPrivate(files));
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
  const names = namesOf(wanted.project, fresh);
  const unshared = new Map<string, TreeFile[]>();
  for (const name of names) {
    const place = placeOf(reading, 'project', name);
    const copy = copyFor(place, project, fresh.get(name));
    if (!copy) continue;
    const { files, personal, needed } = copy;
    if (needed.length > 0) {
      const isUpdate = fresh.has(name) && wanted.project.plugins.includes(name);
      if (isUpdate || !reading.scopes.has('local')) refuse(name, needed, isUpdate);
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
  if (!packed) return { files: stored, personal: storedPersonalFiles(placeOf(reading, 'local', name)), needed: [] };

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
  const record = followsOriginal ? originalFile(project, packed) : listOfFiles(files, packed.keptOut, personal);
  return { files: [...files, record], personal, needed };
}

/** A plugin that lies in the repository stays the source of its copy, so `apply` and `check` see its edits. */
function isOriginal(reading: Reading, folder: string): boolean {
  const { project } = reading.places;
  return project !== undefined && !isProjectsCopy(reading, folder) && repositoryOf(project).has(folder);
}

/** Undefined where the stored copy is to stay as it is. */
function packedAgain(place: SourceFile, project: Project, stored: TreeFile[]): Packed | undefined {
  const { reading } = place.origin;
  const original = originalOf(stored);
  const folder = original && resolve(project.root, original);
  const packed = folder && isOriginal(reading, folder) ? packPlugin(reading, folder, () => false) : undefined;
  if (packed?.name === place.name) return packed;
  return recordIn(stored) ? undefined : gated(place, stored);
}

/** Adds the person's whole copy to local scope, with the parts that the project's lacks. */
function loadBeside(place: SourceFile, { files, personal }: SharedCopy): void {
  const { reading } = place.origin;
  const own = loadedApart(reading, placeOf(reading, 'local', place.name).path, wholeCopy(files, personal));
  addOwnVersions(reading.setup.local, { shared: reading.setup.project, own, plugin: own.plugins[0]?.name });
  // So that the runtime tells of it when a pull has changed the project's copy.
  const watched = { ...place, scope: 'local' as const, origin: { ...place.origin, isCopy: false } };
  for (const { path } of files) watchFile({ ...watched, path: join(place.path, path) });
}

function packNamed(reading: Reading, wanted: CopiesWanted, isSearched: (folder: string) => boolean): Packed[] {
  return wanted.refresh.flatMap((spec) => {
    const packed = packPlugin(reading, spec, isSearched);
    if (packed ?? wanted.plugins.includes(spec)) return packed ?? [];
    throw new UserError(
      `--plugin ${spec} is neither an installed plugin nor a folder.`,
      'Install it in Claude Code, or give the path of its folder. `cc2codex inspect plugins` lists the installed ones.',
    );
  });
}

function namesOf({ plugins }: CopiesWanted, fresh: Map<string, unknown>): string[] {
  const names = unique([...plugins, ...fresh.keys()]).sort(compareText);
  const bad = names.find((name) => !isCopyName(name));
  if (bad === undefined) return names;
  throw new UserError(`"${bad}" cannot be the name of a copied plugin.`, 'Use letters, digits, ".", "_" and "-".');
}

function placeOf(reading: Reading, scope: Scope, name: string): SourceFile {
  const { pluginCopies, usersPluginCopies, localPluginCopies } = reading.generated;
  const project = join(reading.places.project?.root ?? '', pluginCopies);
  return copyAt(reading, scope, join({ project, user: usersPluginCopies, local: localPluginCopies }[scope], name));
}

function isProjectsCopy(reading: Reading, folder: string): boolean {
  return isWithin(folder, placeOf(reading, 'project', '.').path);
}

export function copyAt(reading: Reading, scope: Scope, path: string): SourceFile {
  return {
    name: basename(path),
    path,
    real: path,
    type: 'folder',
    scope,
    origin: { reading, disk: realDisk, scope, isCopy: true },
  };
}

/** A project's copy that has no record has not passed the gate yet, and may hold the logs that it wrote there. */
function gated({ name, path: folder }: SourceFile, stored: TreeFile[]): Packed {
  const [ignoreFile] = stored.filter(({ path }) => path === '.gitignore');
  const all = stored.filter(({ path }) => path !== '.gitignore' && path !== RECORD_FILE);
  const keptOut = all.flatMap(({ path, bytes }): KeptOut[] => {
    const objection = isLog(path) ? { reason: 'personal' as const } : objectionToContent(path, bytes);
    return objection ? [{ path, ...objection }] : [];
  });
  // What the plugin wrote there itself is not ours to delete, so it stays, out of git's sight.
  const rules = [
    new TextDecoder().decode(ignoreFile?.bytes),
    ...keptOut.map(({ path }) => (isLog(path) ? '*.log\n/logs/' : `/${literalPattern(path)}`)),
  ];
  return {
    name,
    folder,
    sourcePaths: new Set(),
    files: all.filter(({ path }) => !keptOut.some((one) => one.path === path)),
    keptOut,
    ignoreFiles: [{ folder, text: rules.join('\n') }],
    read: ({ path }) => all.filter((file) => file.path === path),
  };
}

/** Of what stays out, all that the plugin may use. An ignored folder can be huge, so something must point to it. */
function personalFiles(reading: Reading, packed: Packed): TreeFile[] {
  let text: string | undefined;
  const isUsed = ({ path }: KeptOut): boolean => {
    if (realDisk.find(join(packed.folder, path))?.type !== 'folder' || isPartPath(`${path}/`)) return true;
    if (basename(path) === 'node_modules') {
      const manifest = packed.files.find((file) => file.path === path.replace(/node_modules$/, 'package.json'));
      return !manifest || Buffer.from(manifest.bytes).includes('"dependencies"');
    }
    text ??= workingText(loadedApart(reading, packed.folder, packed.files), packed.files);
    return isNamedIn(text, path);
  };
  return packed.keptOut
    .filter((one) => !(one.reason === 'ignored' && isLog(one.path)) && isUsed(one))
    .flatMap(packed.read);
}

/** Without its manifest it is another plugin, without a hook it lacks a guard, and without a script that hook blocks. */
function neededByHooks(reading: Reading, { folder, files, keptOut }: Packed, personal: TreeFile[]): KeptOut[] {
  const lacking = personal.filter(({ path }) => !files.some((file) => file.path === path));
  if (lacking.length === 0) return [];
  const { hooks } = loadedApart(reading, folder, [...files, ...lacking]);
  const top = displayPath(copyAt(reading, 'local', folder));
  const used = hooks.flatMap(({ source, scripts }) => [source, ...scripts]).map(({ path }) => relativePath(top, path));
  const vital = lacking.filter(({ path }) => [MANIFEST, LISTING_FILE, ...used].includes(path));
  return keptOut.filter((one) => vital.some(({ path }) => isPartOf(path, one)));
}

function isPartOf(path: string, keptOut: KeptOut): boolean {
  return `${path}/`.startsWith(`${keptOut.path}/`);
}

function refuse(name: string, needed: KeptOut[], isUpdate: boolean): never {
  throw new UserError(
    [`The project's copy of ${name} would not work.`, ...needed.flatMap(describeNeeded)].join('\n'),
    isUpdate
      ? 'Mend the plugin, then name it again. Nothing was written.'
      : 'Mend the plugin, or run `cc2codex apply` without --scope to have it converted for you alone.',
  );
}

function originalFile({ root }: Project, { folder }: Packed): TreeFile {
  return textFile(ORIGINAL_FILE, JSON.stringify({ folder: relativePath(root, folder) }, null, 2));
}

function listOfFiles(files: TreeFile[], keptOut: KeptOut[], personal: TreeFile[]): TreeFile {
  const lacking = keptOut.filter((one) => one.reason !== 'hidden' && personal.some(({ path }) => isPartOf(path, one)));
  const leftOut = lacking.length > 0 ? lacking.map(({ path }) => path) : undefined;
  return recordFile({ files: files.map(({ path }) => path).sort(compareText), leftOut });
}

function recordFile(record: CopyRecord): TreeFile {
  return textFile(RECORD_FILE, JSON.stringify(record, null, 2));
}

function wholeCopy(shared: TreeFile[], personal: TreeFile[]): TreeFile[] {
  const record = personal.length > 0 ? [recordFile({ personal: unique(personal.map(({ path }) => path)).sort() })] : [];
  const files = [
    ...shared.filter(({ path }) => path !== ORIGINAL_FILE && path !== RECORD_FILE),
    ...personal,
    ...record,
  ];
  return asPrivate([...new Map(files.map((file) => [file.path, file])).values()]);
}

function asPrivate(files: TreeFile[]): TreeFile[] {
  const personal = new Set(recordIn(files)?.personal);
  return files.map((file) => (personal.has(file.path) ? { ...file, isPrivate: true } : file));
}

function storedPersonalFiles(place: SourceFile): TreeFile[] {
  return (storedRecord(place)?.personal ?? []).flatMap((path) => {
    const content = storedContent(place, path);
    return content ? [{ path, ...content }] : [];
  });
}

function storedRecord(place: SourceFile): ReturnType<typeof parseRecord> {
  return parseRecord(storedContent(place, RECORD_FILE)?.bytes);
}

function storedContent({ origin, path: folder }: SourceFile, path: string): Omit<TreeFile, 'path'> | undefined {
  const file = find(origin, folder, path);
  const content = file && contentOf(file, LIMITS.treeBytes);
  return content && 'bytes' in content ? content : undefined;
}

/** Says what the project's copy never had, and what this clone did not get of it. */
function noteLacking(place: SourceFile, files: TreeFile[]): void {
  const { files: listed = [], leftOut = [] } = recordIn(files) ?? {};
  const plugin = setupOf(place).plugins.find(({ folder }) => folder === displayPath(place));
  if (leftOut.length > 0) plugin?.notes.push(note('plugin-files-left-out', leftOut.join(', ')));
  const present = new Set(files.map(({ path }) => path));
  const missing = listed.filter((path) => !present.has(path));
  if (missing.length === 0) return;
  const named = missing.slice(0, 5).join(', ') + (missing.length > 5 ? ` and ${missing.length - 5} more` : '');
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

function filesOfCopy(place: SourceFile): TreeFile[] | undefined {
  const { reading } = place.origin;
  const subject = { kind: 'plugin' as const, slug: place.name, label: place.name };
  const folder = find(place.origin, place.path);
  // The home may be reached through a link. A link that came with a clone could lead to somebody's own files.
  const repository = place.scope === 'project' && reading.places.project && repositoryOf(reading.places.project);
  if (folder?.type !== 'folder' || (repository && folder.real !== folder.path)) {
    const command = `cc2codex apply ${place.scope === 'user' ? '--scope user ' : ''}--plugin ${place.name}`;
    return recordUnloaded(place, subject, note('plugin-copy-missing', undefined, command), true);
  }
  const disk = {
    ...(repository ? repository.committedDisk : realDisk),
    list: (inner: SourceFile) => realDisk.list(inner).filter(({ path, real }) => !repository || path === real),
  };
  const record = repository && storedRecord(place);
  const listed = new Set(record ? [RECORD_FILE, ...record.files].flatMap((path) => [path, ...foldersAbove(path)]) : []);
  // What the plugin has written there since, and git ignores, is no part of it.
  const isLater = (path: string): boolean =>
    !!record && !listed.has(path) && (isLog(path) || !repository.has(join(place.path, path)));
  const tree = readTree(
    { ...folder, origin: { ...folder.origin, disk } },
    (path) => isNeverCopied(path, reading) || isLater(path),
  );
  if ('cause' in tree) return recordLost(place, subject, tree);
  if (tree.unreadable.length === 0) return tree.files;
  return recordLost(place, subject, { cause: tree.unreadable.join(', ') }, 'source-unreadable');
}

/** The plugin's items in local scope, apart from all else that is read. */
function loadedApart(outer: Reading, path: string, files: TreeFile[]): ScopeSetup {
  const reading = startReading(outer, ['local']);
  loadCopy(copyAt(reading, 'local', path), files);
  return reading.setup.local;
}

export function loadCopy(place: SourceFile, unsorted: TreeFile[]): void {
  const files = sortedBy(unsorted, ({ path }) => path);
  const folder = { ...place, origin: { ...place.origin, disk: memoryDisk(place.path, files) } };
  const listingFile = find(folder.origin, folder.path, LISTING_FILE);
  const marketplaceRecord =
    listingFile && readJson(listingFile, { kind: 'plugin', slug: place.name, label: place.name });
  if (marketplaceRecord || !listingFile)
    loadPlugin({ folder, name: place.name, marketplaceRecord: marketplaceRecord?.value, files });
  // A plugin's skills run from its copy, so their own folders, which git may see, do without its personal files.
  const personal = new Set(files.flatMap(({ bytes, isPrivate }) => (isPrivate ? [bytes] : [])));
  for (const skill of setupOf(place).skills) skill.files = skill.files.filter(({ bytes }) => !personal.has(bytes));
}
