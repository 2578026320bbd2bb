import { unique } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import type { Markdown } from '../frontmatter.ts';
import { addFrontmatterHooks } from '../hooks/index.ts';
import { MANIFEST } from '../plugins/manifest.ts';
import { listingOf, readFolder, readMarkdown } from '../source/files.ts';
import { claimName, qualified, recordLost, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { asLocal, displayPath, find, type SourceFile } from '../source/origin.ts';
import { readTree, treeNotes } from '../source/tree.ts';
import { isClutter, markdownFiles, subjectByPath, type MarkdownFile } from '../source/walk.ts';
import { descriptionOf, frontmatterNotes } from './markdown.ts';

/** Where a skill or command was found, and under which name. */
interface SkillLocation {
  kind: Skill['kind'];
  name: string;
  file: SourceFile;
  folder?: SourceFile;
  /** The folder's files, where they have been listed already. */
  listing?: SourceFile[];
  nestedIn?: string;
}

/** Reads a folder of skills. Returns the folders in it that are plugins, which may be skills as well. */
export function readSkills(top: SourceFile, nestedIn?: string): SourceFile[] {
  return readFolder(top, subjectByPath('skill', top)).filter((folder) => {
    if (isClutter(folder)) return false;
    const subject = subjectByPath('skill', folder);
    if (folder.type === 'file') {
      recordUnloaded(folder, subject, note('source-not-loaded', 'A skill is a folder with a SKILL.md.'));
      return false;
    }
    const listing = readFolder(folder, subject);
    const isPlugin =
      !top.origin.plugin &&
      nestedIn === undefined &&
      listing.some(({ name }) => name === '.claude-plugin') &&
      find(top.origin, folder.path, MANIFEST)?.scope === folder.scope;
    if (!readSkill(folder, listing, nestedIn) && !isPlugin) reportNonSkill(folder, listing);
    return isPlugin;
  });
}

/** False when the folder has no `SKILL.md`. */
export function readSkill(folder: SourceFile, listing: SourceFile[], nestedIn?: string): boolean {
  const file = listing.find((child) => child.name === 'SKILL.md');
  if (!file) return false;
  const location = file.scope === folder.scope ? { folder, listing } : { folder: asLocal(folder) };
  read({ kind: 'skill', name: folder.name, file, nestedIn, ...location });
  return true;
}

export function readCommands(top: SourceFile): void {
  for (const command of markdownFiles(top, 'command')) readCommand(command);
}

export function readCommand({ file, names, folder }: MarkdownFile): void {
  read({ kind: 'command', name: names.join(':'), file, folder });
}

function read(location: SkillLocation): void {
  const { kind, file } = location;
  const name = qualified(file, location.name);
  const markdown = readMarkdown(file, { kind, slug: name, label: `/${name}` });
  if (!markdown) return;
  const { plugin } = file.origin;
  // A skill at the top of a plugin has no folder of its own to be named after.
  const isAtTop = plugin && location.folder?.path === plugin.root;
  addSkill(isAtTop ? { ...location, name: scalarText(markdown.frontmatter.name) ?? plugin.name } : location, markdown);
}

export function addSkill(location: SkillLocation, markdown: Markdown): void {
  const { kind, file, folder, listing, nestedIn } = location;
  const { frontmatter, body } = markdown;
  const name = qualified(file, location.name);
  const slug = nestedIn ? `${nestedIn}/${name}` : name;
  const subject = { kind, slug, label: `/${name}`, line: markdown.problem?.line ?? 1 };
  // Skills and commands share their names, and skills are read first.
  if (!claimName(file, subject, `/${slug}`)) return;
  const tree = folder && readTree(folder, (path) => path === file.name, listing);
  if (tree && 'cause' in tree) return recordLost(file, subject, tree);

  const personal = tree?.personal.filter((found) => !isClutter(found) && !/^\.?venv$|\.(pyc|log)$/.test(found.name));
  for (const found of personal ?? []) {
    recordUnloaded({ ...found, scope: 'local' }, subjectByPath(kind, found), note('skill-file-personal'));
  }
  const alias = kind === 'skill' ? scalarText(frontmatter.name) : undefined;
  const aliases = alias ? unique([qualified(file, alias), alias]).filter((other) => other !== name) : [];
  const skill = sourceItem(file, subject, {
    notes: [...frontmatterNotes(markdown), ...treeNotes(tree)],
    name,
    aliases,
    description: descriptionOf(markdown) || (kind === 'command' ? 'Custom command' : 'Skill'),
    frontmatter,
    body,
    folder: folder && { path: displayPath(folder), realPath: displayPath(folder, folder.real) },
    files: tree?.files ?? [],
    plainFile: folder && file.name === 'SKILL.md' && file.real === file.path ? markdown.fileText : undefined,
    nestedIn,
  });
  setupOf(file).skills.push(skill);
  addFrontmatterHooks(file, frontmatter, markdown.hooksLine, { id: skill.id, kind, name, folder: folder?.path });
}

function reportNonSkill(folder: SourceFile, listing: SourceFile[]): void {
  if (listing.every((child) => child.scope !== folder.scope || isClutter(child))) return;
  // The output may not depend on the system that `apply` runs on, so this is converted on none.
  const otherCase = listing.find(({ name, scope }) => /^skill\.md$/i.test(name) && scope === folder.scope);
  if (otherCase) return recordUnloaded(folder, subjectByPath('skill', folder), note('skill-file-case', otherCase.name));
  const tooDeep = listing.flatMap((inner) => {
    const children = inner.type === 'folder' ? listingOf(inner) : [];
    return 'cause' in children ? [] : children.filter(({ name }) => name === 'SKILL.md');
  });
  for (const file of tooDeep) {
    recordUnloaded(
      file,
      subjectByPath('skill', file),
      note('source-not-loaded', 'It lies one folder too deep to be a skill.'),
    );
  }
  if (tooDeep.some(({ scope }) => scope === folder.scope)) return;
  recordUnloaded(folder, subjectByPath('skill', folder), note('source-not-loaded', 'It has no SKILL.md.'));
}
