// Lists folders, and reads all below one: its Markdown files, or its whole tree.
import { join } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { oneLine } from '../../model/item-ids.ts';
import type { Kind } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { TreeFile } from '../../model/setup.ts';
import { contentOf } from './files.ts';
import { recordLost, recordIgnored } from './items.ts';
import { TOO_MANY_ENTRIES, LIMITS, overLimit, megabytes, type ReadProblem } from './limits.ts';
import { NO_SOURCE_FOLDERS } from './locations.ts';
import { listingOf, watchFile, type SourceFile, perScope } from './reading.ts';

/** What tools leave behind: it differs from one machine and one day to the next. */
export const LITTER = ['.git', '.DS_Store', '__pycache__', '.pytest_cache', '.orphaned_at', '.in_use'];

const LEADS_BACK: ReadProblem = { cause: 'it links to a folder that holds it' };
const LIES_TOO_DEEP = overLimit(`it lies ${LIMITS.folderDepth} folders deep`);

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

interface WalkStep {
  file: SourceFile;
  /** From the top, with `/`. */
  path: string;
  /** For a folder: what it holds, or why it is not entered. */
  listing?: SourceFile[] | ReadProblem;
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

export interface MarkdownFile {
  file: SourceFile;
  /** Its folders below the top, then its name without `.md`. */
  names: string[];
  /** For a `SKILL.md` among commands, which stands for its folder and makes the files beside it its own. */
  folder?: SourceFile;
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

interface Tree {
  files: TreeFile[];
  /** What git keeps out of a committed tree. Of a hidden file, `files` has git's version. */
  personal: SourceFile[];
  /** Paths in the tree, each with its cause. */
  unreadable: string[];
}

/** Reads all below a folder. `skips` gets each path from the top of the tree. */
export function readTree(top: SourceFile, skips?: (path: string) => boolean): Tree | ReadProblem {
  const children = listingOf(top);
  const tree: Tree = { files: [], personal: [], unreadable: [] };
  if ('cause' in children) return children.isOverLimit ? children : { ...tree, unreadable: [`. (${children.cause})`] };
  const { places, used } = top.origin.reading;
  const { project } = places;
  // A skill or plugin can be the whole project, and then its tree would take in our output and other checkouts.
  const neverSources = project ? [...NO_SOURCE_FOLDERS, 'AGENTS.md'].map((path) => join(project.root, path)) : [];
  const isWanted = (file: SourceFile, path: string): boolean => {
    if (LITTER.includes(file.name) || skips?.(path) || neverSources.includes(file.real)) return false;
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
