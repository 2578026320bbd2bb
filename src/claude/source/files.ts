// Reads a file, or all below a folder, within the limits. A `read…` function that returns nothing has recorded why.
import { dirname, join } from 'node:path';
import { causeOf } from '../../base/errors.ts';
import { objectAt } from '../../base/json.ts';
import { hasOurPackages, PACKAGES_FOLDER } from '../../base/npm-packages.ts';
import { isWithin } from '../../base/paths.ts';
import type { FileContent } from '../../base/source-disk.ts';
import { oneLine } from '../../model/item-ids.ts';
import type { Kind } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { TreeFile } from '../../model/setup.ts';
import { parseFrontmatter, type Markdown } from './frontmatter.ts';
import { recordLost, type About, recordIgnored } from './items.ts';
import { type LocatedJson, parseJsonObject } from './json.ts';
import { LIMITS, megabytes, overLimit, type ReadProblem, TOO_MANY_ENTRIES } from './limits.ts';
import { NO_SOURCE_FOLDERS, watchFile, type SourceFile, listingOf, perScope } from './reading.ts';

/** A JSON file, or one object in it. */
export interface JsonSource extends LocatedJson {
  file: SourceFile;
}

/** What tools leave behind: it differs from one machine and one day to the next. */
export const LITTER = ['.git', '.DS_Store', '__pycache__', '.pytest_cache', '.orphaned_at', '.in_use'];

const LEADS_BACK: ReadProblem = { cause: 'it links to a folder that holds it' };
const LIES_TOO_DEEP = overLimit(`it lies ${LIMITS.folderDepth} folders deep`);

interface WalkStep {
  file: SourceFile;
  /** From the top, with `/`. */
  path: string;
  /** For a folder: what it holds, or why it is not entered. */
  listing?: SourceFile[] | ReadProblem;
}

export interface MarkdownFile {
  file: SourceFile;
  /** Its folders below the top, then its name without `.md`. */
  names: string[];
  /** For a `SKILL.md` among commands, which stands for its folder and makes the files beside it its own. */
  folder?: SourceFile;
}

interface Tree {
  files: TreeFile[];
  /** What git keeps out of a committed tree. Of a hidden file, `files` has git's version. */
  personal: SourceFile[];
  /** Paths in the tree, each with its cause. */
  unreadable: string[];
}

/** Nothing is recorded for a file that is not there. */
export function readJson(file: SourceFile | undefined, about: About, limits = LIMITS.json): JsonSource | undefined {
  const text = file && readSourceText(file, about, limits.bytes);
  if (!file || text === undefined) return undefined;
  const parsed = parseJsonObject(text, limits.values);
  return 'cause' in parsed ? recordLost(file, about, parsed) : { ...parsed, file };
}

/** The object at a path of keys, or an empty one. */
export function partOf({ file, value, lineOf }: JsonSource, ...keys: string[]): JsonSource {
  return { file, value: objectAt(value, ...keys), lineOf: (...path) => lineOf(...keys, ...path) };
}

export function readMarkdown(file: SourceFile, about: About): Markdown | undefined {
  const text = readSourceText(file, about);
  if (text === undefined) return undefined;
  const markdown = parseFrontmatter(text);
  return markdown.problem?.isOverLimit ? recordLost(file, about, markdown.problem) : { fileText: text, ...markdown };
}

/** The file as it would lie at `path` in a copy. Undefined for one that is missing or cannot be read. */
export function copyOf(file: SourceFile | undefined, path: string): TreeFile | undefined {
  const content = file && contentOf(file, LIMITS.treeBytes);
  return content && 'bytes' in content ? { path, ...content } : undefined;
}

export function contentOf(file: SourceFile, maxBytes: number): FileContent | ReadProblem {
  if (file.type !== 'file') return { cause: file.cause ?? 'it is a folder' };
  try {
    const content = file.origin.disk.read(file, maxBytes);
    return content ?? overLimit(`it is larger than ${megabytes(maxBytes)}`);
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

function readSourceText(file: SourceFile, about: About, maxBytes: number = LIMITS.textFileBytes): string | undefined {
  const content = contentOf(file, maxBytes);
  if ('cause' in content) return recordLost(file, about, content, 'source-unreadable');
  const text = keptText(file, content.bytes);
  if (typeof text !== 'string') return recordLost(file, about, text);
  watchFile(file);
  return text;
}

/** Decodes text and counts it towards its scope's limits, unless it would pass one. */
export function keptText({ origin, scope }: SourceFile, bytes: Uint8Array): string | ReadProblem {
  const hasWideMark = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  const isWide = hasWideMark || (bytes[0] === 0 && bytes[2] === 0) || (bytes[1] === 0 && bytes[3] === 0);
  if (isWide) return { cause: 'it is UTF-16 or binary; Claude reads UTF-8', line: 1 };
  // Bytes that are not UTF-8 become U+FFFD, as in Claude.
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  const used = origin.reading.used[scope];
  // One sign outside ASCII can double a text's size in memory. `.claude.json` may be larger, but is not kept.
  const size = Math.min(text.length === bytes.length ? text.length : 2 * text.length, 2 * LIMITS.textFileBytes);
  if (used.files >= LIMITS.textFilesPerScope) return overLimit(`its scope holds more than ${used.files} files`);
  if (used.text + size > LIMITS.textBytesPerScope) {
    return overLimit(`its scope holds more than ${megabytes(LIMITS.textBytesPerScope)} of text`);
  }
  used.files++;
  used.text += size;
  return text;
}

/** Housekeeping files, which nobody meant as part of a setup. */
export function isClutter({ name, type }: SourceFile): boolean {
  return LITTER.includes(name) || name === 'node_modules' || (type === 'file' && /^\.(git\w+|keep)$/.test(name));
}

/** Records why, when the folder cannot be listed. */
export function readFolder(folder: SourceFile, kind: Kind): SourceFile[] {
  if (folder.type === 'file') return recordIgnored(folder, kind, 'Claude expects a folder here.') ?? [];
  const listing = listingOf(folder);
  return 'cause' in listing ? (recordLost(folder, kind, listing, 'source-unreadable') ?? []) : listing;
}

/** For a look that records nothing: what cannot be listed is empty. */
export function childrenOf(folder: SourceFile | undefined): SourceFile[] {
  const listing = folder ? listingOf(folder) : [];
  return 'cause' in listing ? [] : listing;
}

/** Goes through links, depth first. It leaves out what `isWanted` refuses, with all below that. */
function* walk(
  listing: SourceFile[],
  isWanted: (file: SourceFile, path: string) => boolean,
  trail: string[],
  prefix: string = '',
): Generator<WalkStep> {
  for (const file of listing) {
    const path = prefix + file.name;
    if (!isWanted(file, path)) continue;
    if (file.type !== 'folder') yield { file, path };
    else if (trail.some((real) => isWithin(real, file.real))) yield { file, path, listing: LEADS_BACK };
    else {
      const inner = trail.length < LIMITS.folderDepth ? listingOf(file) : LIES_TOO_DEEP;
      yield { file, path, listing: inner };
      if (!('cause' in inner)) yield* walk(inner, isWanted, [...trail, file.real], `${path}/`);
    }
  }
}

/** The Markdown files below a folder. Whatever else is there is recorded as not loaded. */
export function markdownFiles(top: SourceFile, kind: Kind): MarkdownFile[] {
  const files: MarkdownFile[] = [];
  const others: [SourceFile, string][] = [];
  const ofSkills = new Set<SourceFile>();
  const counts = perScope(() => 0);
  const isWanted = (file: SourceFile): boolean => !isClutter(file) && ++counts[file.scope] <= LIMITS.folderFiles;
  for (const { file, path, listing } of walk(readFolder(top, kind), isWanted, [top.real])) {
    if (listing === LEADS_BACK) others.push([file, 'It links to a folder that holds it.']);
    else if (listing && 'cause' in listing) recordLost(file, kind, listing, 'source-unreadable');
    else if (listing) {
      const skill = kind === 'command' ? skillFileIn(file, listing) : undefined;
      if (!skill) continue;
      files.push({ file: skill, names: path.split('/'), folder: file });
      for (const child of listing) ofSkills.add(child);
    } else if (ofSkills.has(file)) continue;
    else if (path.endsWith('.md')) files.push({ file, names: path.slice(0, -3).split('/') });
    else others.push([file, file.cause ? `Not read: ${file.cause}.` : 'Claude reads only .md files here.']);
  }
  if (counts[top.scope] > LIMITS.folderFiles) return recordLost(top, kind, TOO_MANY_ENTRIES) ?? [];
  for (const [file, why] of others) recordIgnored(file, kind, why);
  return files;
}

/** The folder's `SKILL.md`, in any case. */
export function skillFileIn(folder: SourceFile, listing: SourceFile[]): SourceFile | undefined {
  return listing.find(({ name, scope }) => /^skill\.md$/i.test(name) && scope === folder.scope);
}

/** Reads all below a folder. `skips` gets each path from the top. A caller that has its `listed` files hands them on. */
export function readTree(
  top: SourceFile,
  skips?: (path: string) => boolean,
  listed?: SourceFile[],
): Tree | ReadProblem {
  const children = listed ?? listingOf(top);
  const tree: Tree = { files: [], personal: [], unreadable: [] };
  if ('cause' in children) return children.isOverLimit ? children : { ...tree, unreadable: [`. (${children.cause})`] };
  const { places, used } = top.origin.reading;
  const { project } = places;
  // A skill or plugin can be the whole project, and then its tree would take in our output and other checkouts.
  const neverSources = project ? [...NO_SOURCE_FOLDERS, 'AGENTS.md'].map((path) => join(project.root, path)) : [];
  const isWanted = (file: SourceFile, path: string): boolean => {
    if (LITTER.includes(file.name) || skips?.(path) || neverSources.includes(file.real)) return false;
    if (file.name === PACKAGES_FOLDER && hasOurPackages(dirname(file.path))) return false;
    if (file.scope !== top.scope || (file.objection && top.scope === 'project')) tree.personal.push(file);
    return file.scope === top.scope;
  };
  let count = 0;
  let bytes = 0;
  for (const { file, path, listing } of walk(children, isWanted, [top.real])) {
    if (++count > LIMITS.treeFiles) return overLimit(`it holds more than ${LIMITS.treeFiles} files`);
    if (listing === LIES_TOO_DEEP) return overLimit(`it nests more than ${LIMITS.folderDepth} folders`);
    const content = listing ?? contentOf(file, LIMITS.treeBytes - bytes);
    if ('cause' in content) {
      if (content.isOverLimit)
        return listing ? content : overLimit(`it holds more than ${megabytes(LIMITS.treeBytes)}`);
      tree.unreadable.push(`${path}${listing && listing !== LEADS_BACK ? '/' : ''} (${content.cause})`);
    } else if ('bytes' in content) {
      bytes += content.bytes.length;
      watchFile(file);
      tree.files.push({ path, ...content });
    }
    if (used[top.scope].trees + bytes > LIMITS.treeBytesPerScope) {
      return overLimit(`the skills and plugins of its scope hold more than ${megabytes(LIMITS.treeBytesPerScope)}`);
    }
  }
  used[top.scope].trees += bytes;
  return tree;
}

export function treeNotes(tree: Tree | undefined): Note[] {
  return tree?.unreadable.length ? [note('source-files-unreadable', oneLine(tree.unreadable.join(', ')))] : [];
}
