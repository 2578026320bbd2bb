// Git may take a project's output away in mid-conversation, or leave it in conflict, while Codex goes on starting its
// entries. So the runtime keeps the last good output under `CODEX_HOME`, and the entry starts the programs from there:
//   copies/HASH/              the programs, once for all projects of one release
//   kept/PROJECT/.codex/      its table, entries and plugins, which serve while the checkout's cannot
//   kept/PROJECT/.codex/MARK/ what the entry starts: small files that hand over to the copy
// Nothing here may stop a hook, so a disk that takes no writes only loses the copy.
import { constants, cpSync, existsSync, mkdirSync, renameSync, rmdirSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  entriesAt,
  inStaging,
  jsonAt,
  namesIn,
  removeQuietly,
  stampOf,
  statOf,
  textAt,
  writeAtomically,
} from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { objectAt, parsedJson, textField } from '../../base/json.ts';
import { needsPackages, PACKAGES_FOLDER } from '../../base/npm-packages.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { layoutOf } from '../../model/layout.ts';
import {
  entryMark,
  KEPT_FOLDER,
  KEPT_FOR_MS,
  keptFolderOf,
  PACKAGE_VARIABLE,
  COPIES_FOLDER,
} from '../../model/protocol.ts';
import { parseTable, type Table } from '../../model/table/table.ts';

/** The runtime that is running. */
export interface RunningProgram {
  file: string;
  /** The text of its release's hook.sh. The one beside it may be in conflict. */
  entryScript: string;
}

export interface KeptProject {
  codexHome: string;
  root: string;
  /** The entry's second argument. */
  folder: string;
}

const OUTPUT = layoutOf('project');
/** Names the copy, the file that it was made from, and the stamp of the checkout's programs at that time. */
const PROGRAMS_RECORD = 'programs.json';
/** Has the stamp and the hash of the checkout's table and lock. Its age is that of the project's last turn. */
const OUTPUT_RECORD = 'output.json';
const RUNTIME = basename(OUTPUT.runtime);
const SCRIPT = basename(OUTPUT.entryScript);
const LAUNCHER = basename(OUTPUT.mcpLauncher);
const RELAY = basename(OUTPUT.mcpRelay);

/** Where a file of the project's own folder of output is kept. Other paths are not. */
export function keptPath(codexHome: string, root: string, path: string): string | undefined {
  const rest = path.startsWith(`${OUTPUT.own}/`) ? path.slice(OUTPUT.own.length) : undefined;
  return rest && join(codexHome, keptFolderOf(root), rest);
}

/** The last table that the project's entry could use. */
export function keptTable(codexHome: string, root: string): Table | undefined {
  const text = textAt(join(codexHome, keptFolderOf(root), basename(OUTPUT.table)), Infinity);
  return text === undefined ? undefined : attempt(() => parseTable(text, 'project'));
}

/** The checkout's hooks.json, if Codex would find the project's entries in it. */
export function entriesText({ root, folder }: KeptProject): string | undefined {
  const text = textAt(join(root, OUTPUT.hooks));
  return text?.includes(entryMark(folder)) && parsedJson(text) !== undefined ? text : undefined;
}

/** The last such text. */
export function keptEntries({ codexHome, root }: KeptProject): string | undefined {
  return textAt(join(codexHome, keptFolderOf(root), basename(OUTPUT.hooks)));
}

/** The runtime that the project's entry now starts, and how the checkout's programs differ from it, if they may. */
export function keptPrograms({ codexHome, root }: KeptProject): { file: string; change?: string } {
  const record = objectAt(jsonAt(join(codexHome, keptFolderOf(root), PROGRAMS_RECORD)));
  const stamp = programsStamp(root, textField(record, 'source'));
  const file = join(codexHome, COPIES_FOLDER, textField(record, 'copy'), RUNTIME);
  return { file, change: stamp === record.stamp ? undefined : stamp };
}

export function isCopy({ file }: RunningProgram): boolean {
  return basename(dirname(dirname(file))) === basename(COPIES_FOLDER);
}

/** A package's runtime only hands over to the one at the repository's root, which is the `source`. */
function programsStamp(root: string, source: string): string {
  return stampOf([join(root, OUTPUT.runtime), source, ...[LAUNCHER, RELAY].map((name) => join(source, '..', name))]);
}

/** A runtime from the checkout makes itself the one that the project's entry starts. Only one that runs is ever kept. */
export function keepPrograms(project: KeptProject, program: RunningProgram): void {
  if (isCopy(program)) return;
  const { codexHome, root } = project;
  const kept = keptPrograms(project);
  if (!kept.change && existsSync(kept.file) && existsSync(entryFolderOf(project))) return;
  attempt(() => {
    const stamp = programsStamp(root, program.file);
    const texts = [RUNTIME, LAUNCHER, RELAY].map((name) => [name, textAt(join(program.file, '..', name))] as const);
    const files = Object.fromEntries([...texts, [SCRIPT, program.entryScript]]);
    const copy = shortHash(JSON.stringify(files));
    writeChanged(join(codexHome, COPIES_FOLDER, copy), files);
    const record = JSON.stringify({ copy, source: program.file, stamp });
    writeChanged(join(codexHome, keptFolderOf(root)), { [PROGRAMS_RECORD]: record });
    writeChanged(entryFolderOf(project), forwardersTo(join(codexHome, COPIES_FOLDER, copy), project));
  });
}

function entryFolderOf({ codexHome, root, folder }: KeptProject): string {
  return join(codexHome, keptFolderOf(root), entryMark(folder));
}

/** Each tells the copy which project it serves, and turns to the checkout when the copy is gone. */
function forwardersTo(copy: string, project: KeptProject): Record<string, string> {
  const own = join(project.root, OUTPUT.own);
  const importing = (name: string): string => {
    const urls = [copy, own].map((folder) => pathToFileURL(join(folder, name)).href);
    return `await import(${JSON.stringify(urls[0])}).catch(() => import(${JSON.stringify(urls[1])}));\n`;
  };
  return {
    [LAUNCHER]: `process.env.${PACKAGE_VARIABLE} = ${JSON.stringify(own)};\n${importing(LAUNCHER)}`,
    [RUNTIME]: `process.argv[4] = ${JSON.stringify(own)};\n${importing(RUNTIME)}`,
    [SCRIPT]: [
      `copy=${quoteForShell(copy)} own=${quoteForShell(own)}`,
      `[ -s "$copy/hook.sh" ] && [ -s "$copy/runtime.mjs" ] && ${PACKAGE_VARIABLE}=$own CC2CODEX_COPY=$copy && . "$copy/hook.sh"`,
      '[ -s "$own/hook.sh" ] && exec sh "$own/hook.sh" "$@"\n',
    ].join('\n'),
  };
}

/** Keeps the checkout's table, entries and plugins, if they are new and whole. */
export function keepOutput(project: KeptProject): void {
  const { codexHome, root } = project;
  const kept = join(codexHome, keptFolderOf(root));
  const files = [OUTPUT.table, OUTPUT.lock].map((path) => join(root, path));
  const stamp = stampOf([...files, join(root, OUTPUT.hooks)]);
  const record = objectAt(jsonAt(join(kept, OUTPUT_RECORD)));
  if (stamp === record.stamp) return;
  attempt(() => {
    const [table = '', lock = ''] = files.map((file) => textAt(file, Infinity));
    const { plugins = [] } = parseTable(table, 'project');
    const copied = plugins.filter((plugin) => plugin.root.startsWith(`${OUTPUT.plugins}/`));
    if (!copied.every((plugin) => existsSync(join(root, plugin.root)))) return;
    // The lock has a hash of each file of a plugin.
    const hash = shortHash(table + lock);
    if (hash !== record.hash) replacePlugins(join(kept, basename(OUTPUT.plugins)), join(root, OUTPUT.plugins));
    writeChanged(kept, {
      [basename(OUTPUT.hooks)]: entriesText(project),
      [basename(OUTPUT.table)]: table,
      [OUTPUT_RECORD]: JSON.stringify({ stamp, hash }),
    });
  });
}

/** A linked worktree starts its servers from its own output, which git can take away too. */
export function keepForWorktree(project: KeptProject, root: string): void {
  const worktree = { ...project, root };
  const launcher = forwardersTo(dirname(keptPrograms(project).file), worktree)[LAUNCHER];
  keepOutput(worktree);
  attempt(() => writeChanged(entryFolderOf(worktree), { [LAUNCHER]: launcher }));
}

/** Marks what this project uses as wanted, and clears away what no turn has used for two weeks. */
export function tidyKept(project: KeptProject, roots: string[]): void {
  const { codexHome } = project;
  const now = new Date();
  const records = roots.map((root) => join(codexHome, keptFolderOf(root), OUTPUT_RECORD));
  for (const path of [dirname(keptPrograms(project).file), ...records]) attempt(() => utimesSync(path, now, now));

  const isOld = (path: string): boolean => now.getTime() - (statOf(path)?.mtimeMs ?? Infinity) > KEPT_FOR_MS;
  const copies = namesIn(join(codexHome, COPIES_FOLDER)).map((name) => join(codexHome, COPIES_FOLDER, name));
  copies.filter(isOld).forEach(removeQuietly);
  const sweep = (folder: string): void => {
    const record = [OUTPUT_RECORD, PROGRAMS_RECORD].map((name) => join(folder, name)).find(existsSync);
    if (record) return isOld(record) ? removeQuietly(folder) : undefined;
    for (const entry of entriesAt(folder)) if (entry.isDirectory()) sweep(join(folder, entry.name));
    // Another project may be making its folder just now.
    if (isOld(folder)) attempt(() => rmdirSync(folder));
  };
  sweep(join(codexHome, KEPT_FOLDER));
}

function writeChanged(folder: string, files: Record<string, string | undefined>): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of Object.entries(files)) {
    if (text && textAt(join(folder, name), Infinity) !== text) writeAtomically(join(folder, name), text);
  }
}

function replacePlugins(folder: string, source: string): void {
  if (!existsSync(source)) return removeQuietly(folder);
  inStaging(folder, (staged) => {
    mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
    // Git leaves a plugin's npm packages where they are, so a link will do.
    const packages = namesIn(source).flatMap((name) =>
      needsPackages(join(source, name)) ? join(name, PACKAGES_FOLDER) : [],
    );
    const filter = (path: string): boolean => !packages.includes(relative(source, path));
    cpSync(source, staged, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
    for (const path of packages) symlinkSync(join(source, path), join(staged, path), 'junction');
    removeQuietly(folder);
    renameSync(staged, folder);
  });
}
