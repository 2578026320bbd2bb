import type { Kind } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { readFolder } from './files.ts';
import { recordLost, recordUnloaded, type Subject } from './items.ts';
import { LIMITS, overLimit } from './limits.ts';
import { displayPath, type SourceFile } from './origin.ts';
import { LITTER, leadsBack } from './tree.ts';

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
