import { dirname, join } from 'node:path';
import { sortedBy } from '../../base/collections.ts';
import { isWithin } from '../../base/paths.ts';
import type { Disk, DiskFile } from '../../base/source-disk.ts';
import { oneLine } from '../../model/item-id.ts';
import type { Kind } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { TreeFile } from '../../model/setup.ts';
import { readFolder, contentOf, listingOf } from './files.ts';
import { recordLost, recordUnloaded, type Subject } from './items.ts';
import { LIMITS, overLimit, megabytes, type ReadProblem } from './limits.ts';
import { watchFile, displayPath, type SourceFile } from './reading.ts';

export interface MarkdownFile {
  file: SourceFile;
  /** Its folders below the top, then its name without `.md`. */
  names: string[];
  /** For a `SKILL.md` among commands, which stands for its folder and makes the files beside it its own. */
  folder?: SourceFile;
}

/** For what has no name of its own in Claude. */
export function subjectByPath<K extends Kind>(kind: K, found: SourceFile): Subject<K> {
  const path = displayPath(found);
  return { kind, slug: path, label: path };
}

/** Housekeeping files, which nobody meant as part of a setup. */
export function isClutter({ name, type }: SourceFile): boolean {
  return LITTER.includes(name) || name === 'node_modules' || (type === 'file' && /^\.(git\w+|keep)$/.test(name));
}

/** The Markdown files below a folder, through links. Whatever else is there is recorded as not loaded. */
export function markdownFiles(top: SourceFile, kind: Kind): MarkdownFile[] {
  const files: MarkdownFile[] = [];
  const others: [SourceFile, string][] = [];
  const counts = { project: 0, user: 0, local: 0 };
  let excess: string | undefined;

  const walk = (folder: SourceFile, names: string[], trail: string[]): void => {
    const children = readFolder(folder, subjectByPath(kind, folder)).filter((child) => !isClutter(child));
    const isSkillFile = ({ name, scope }: SourceFile): boolean => /^skill\.md$/i.test(name) && scope === folder.scope;
    const skill = kind === 'command' && names.length > 0 ? children.find(isSkillFile) : undefined;
    if (skill) files.push({ file: skill, names, folder });
    for (const child of children) {
      if (++counts[child.scope] > LIMITS.folderFiles) {
        if (child.scope === top.scope) excess = `it holds more than ${LIMITS.folderFiles} entries`;
      } else if (child.type === 'folder') {
        if (leadsBack(child, trail)) others.push([child, 'It links to a folder that holds it.']);
        else if (trail.length < LIMITS.folderDepth) walk(child, [...names, child.name], [...trail, child.real]);
        else recordLost(child, subjectByPath(kind, child), overLimit(`it lies ${LIMITS.folderDepth} folders deep`));
      } else if (skill) continue;
      else if (child.name.endsWith('.md')) files.push({ file: child, names: [...names, child.name.slice(0, -3)] });
      else others.push([child, child.cause ? `Not read: ${child.cause}.` : 'Claude reads only .md files here.']);
    }
  };

  walk(top, [], [top.real]);
  if (excess) {
    recordLost(top, subjectByPath(kind, top), overLimit(excess));
    return [];
  }
  for (const [found, why] of others) recordUnloaded(found, subjectByPath(kind, found), note('source-not-loaded', why));
  return files;
}

/** What tools leave behind: it differs from one machine and one day to the next. */
export const LITTER = ['.git', '.DS_Store', '__pycache__', '.pytest_cache', '.orphaned_at', '.in_use'];

interface Tree {
  files: TreeFile[];
  /** What git keeps out of a committed tree. Of a hidden file, `files` has git's version. */
  personal: SourceFile[];
  /** Paths in the tree, each with its cause. */
  unreadable: string[];
}

/** Reads all below a folder, through links. `skips` gets each path from the top of the tree. */
export function readTree(
  top: SourceFile,
  skips: (path: string) => boolean,
  listing?: SourceFile[],
): Tree | ReadProblem {
  const tree: Tree = { files: [], personal: [], unreadable: [] };
  const used = top.origin.reading.used[top.scope];
  let count = 0;
  let bytes = 0;

  const addFile = (file: SourceFile, path: string): ReadProblem | undefined => {
    const content = contentOf(file, LIMITS.treeBytes - bytes);
    if ('cause' in content && !content.isOverLimit) return void tree.unreadable.push(`${path} (${content.cause})`);
    if ('cause' in content) return overLimit(`it holds more than ${megabytes(LIMITS.treeBytes)}`);
    bytes += content.bytes.length;
    watchFile(file);
    tree.files.push({ path, ...content });
    if (used.trees + bytes <= LIMITS.treeBytesPerScope) return undefined;
    return overLimit(`the skills and plugins of its scope hold more than ${megabytes(LIMITS.treeBytesPerScope)}`);
  };

  const addFolder = (
    children: SourceFile[] | ReadProblem,
    prefix: string,
    trail: string[],
  ): ReadProblem | undefined => {
    if (trail.length > LIMITS.folderDepth) return overLimit(`it nests more than ${LIMITS.folderDepth} folders`);
    if ('cause' in children) {
      return children.isOverLimit ? children : void tree.unreadable.push(`${prefix || '.'} (${children.cause})`);
    }
    for (const child of children) {
      const path = prefix + child.name;
      if (LITTER.includes(child.name) || skips(path) || isNeverSource(child)) continue;
      let problem: ReadProblem | undefined;
      if (child.scope !== top.scope || (child.objection && top.scope === 'project')) tree.personal.push(child);
      if (child.scope !== top.scope) continue;
      if (++count > LIMITS.treeFiles) problem = overLimit(`it holds more than ${LIMITS.treeFiles} files`);
      else if (child.type !== 'folder') problem = addFile(child, path);
      else if (leadsBack(child, trail)) tree.unreadable.push(`${path} (it links to a folder that holds it)`);
      else problem = addFolder(listingOf(child), `${path}/`, [...trail, child.real]);
      if (problem) return problem;
    }
    return undefined;
  };

  const problem = addFolder(listing ?? listingOf(top), '', [top.real]);
  if (!problem) used.trees += bytes;
  return problem ?? tree;
}

/** A skill or plugin can be the whole project, and then its tree would take in our output and other checkouts. */
function isNeverSource({ real, origin }: SourceFile): boolean {
  const { places, generated } = origin.reading;
  const root = places.project?.root;
  const paths = [...generated.folders, 'AGENTS.md', '.claude/worktrees'];
  return root !== undefined && paths.some((path) => real === join(root, path));
}

export function treeNotes(tree: Tree | undefined): Note[] {
  return tree?.unreadable.length ? [note('source-files-unreadable', oneLine(tree.unreadable.join(', ')))] : [];
}

/** Whether entering the folder would come to one of the folders on the way to it again. */
export function leadsBack(folder: SourceFile, trail: string[]): boolean {
  return trail.some((real) => isWithin(real, folder.real));
}

/** Shows files as if they lay in `root`, so that a plugin reads the same before and after it is copied there. */
export function memoryDisk(root: string, files: TreeFile[]): Disk {
  const contents = new Map(files.map((file) => [join(root, file.path), file]));
  const known = new Map<string, DiskFile>();
  const children = new Map<string, DiskFile[]>();
  const add = (path: string, type: 'file' | 'folder'): void => {
    if (known.has(path)) return;
    const parent = dirname(path);
    const file = { name: path.slice(parent.length + 1), path, real: path, type };
    known.set(path, file);
    if (type === 'folder') children.set(path, []);
    if (path === root) return;
    add(parent, 'folder');
    children.get(parent)?.push(file);
  };
  add(root, 'folder');
  for (const path of contents.keys()) add(path, 'file');
  return {
    find: (path) => known.get(path),
    list: (folder) => sortedBy(children.get(folder.path) ?? [], ({ name }) => name),
    read(file, maxBytes) {
      const { bytes, isExecutable = false } = contents.get(file.path) ?? {};
      return bytes && bytes.length <= maxBytes ? { bytes, isExecutable } : undefined;
    },
  };
}
