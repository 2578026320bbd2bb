import { unique } from '../../model/collections.ts';
import { scalarText } from '../../model/json.ts';
import { note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import { addFrontmatterHooks } from '../hooks/index.ts';
import { MANIFEST } from '../plugins/manifest.ts';
import { claimName, entryOf, qualified, refuse, setupOf, unload } from '../source/entries.ts';
import { listingOf, readFolder, readMarkdown } from '../source/files.ts';
import { asLocal, find, shown, type Found } from '../source/origin.ts';
import { readTree, treeNotes } from '../source/tree.ts';
import { isClutter, markdownFiles, subjectByPath, type MarkdownFile } from '../source/walk.ts';
import type { Markdown } from '../frontmatter.ts';
import { descriptionOf, frontmatterNotes } from './markdown.ts';

/** Where a skill or command was found, and under which name. */
interface Placement {
  kind: Skill['kind'];
  name: string;
  file: Found;
  folder?: Found;
  /** The folder's entries, where they have been listed already. */
  listing?: Found[];
  nestedIn?: string;
}

/** Reads a folder of skills. Returns the folders in it that are plugins, which may be skills as well. */
export function readSkills(top: Found, nestedIn?: string): Found[] {
  return readFolder(top, subjectByPath('skill', top)).filter((folder) => {
    if (isClutter(folder)) return false;
    const subject = subjectByPath('skill', folder);
    if (folder.type === 'file') {
      unload(folder, subject, note('source-not-loaded', 'A skill is a folder with a SKILL.md.'));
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
export function readSkill(folder: Found, listing: Found[], nestedIn?: string): boolean {
  const file = listing.find((entry) => entry.name === 'SKILL.md');
  if (!file) return false;
  const placement = file.scope === folder.scope ? { folder, listing } : { folder: asLocal(folder) };
  read({ kind: 'skill', name: folder.name, file, nestedIn, ...placement });
  return true;
}

export function readCommands(top: Found): void {
  for (const command of markdownFiles(top, 'command')) readCommand(command);
}

export function readCommand({ file, names, folder }: MarkdownFile): void {
  read({ kind: 'command', name: names.join(':'), file, folder });
}

function read(placement: Placement): void {
  const { kind, file } = placement;
  const name = qualified(file, placement.name);
  const markdown = readMarkdown(file, { kind, slug: name, label: `/${name}` });
  if (!markdown) return;
  const { plugin } = file.origin;
  // A skill at the top of a plugin has no folder of its own to be named after.
  const isAtTop = plugin && placement.folder?.path === plugin.root;
  addSkill(
    isAtTop ? { ...placement, name: scalarText(markdown.frontmatter.name) ?? plugin.name } : placement,
    markdown,
  );
}

export function addSkill(placement: Placement, markdown: Markdown): void {
  const { kind, file, folder, listing, nestedIn } = placement;
  const { frontmatter, body } = markdown;
  const name = qualified(file, placement.name);
  const slug = nestedIn ? `${nestedIn}/${name}` : name;
  const subject = { kind, slug, label: `/${name}`, line: markdown.problem?.line ?? 1 };
  // Skills and commands share their names, and skills are read first.
  if (!claimName(file, subject, `/${slug}`)) return;
  const tree = folder && readTree(folder, (path) => path === file.name, listing);
  if (tree && 'cause' in tree) return refuse(file, subject, tree);

  const personal = tree?.personal.filter((found) => !isClutter(found) && !/^\.?venv$|\.(pyc|log)$/.test(found.name));
  for (const found of personal ?? []) unload(found, subjectByPath(kind, found), note('skill-file-personal'));
  const alias = kind === 'skill' ? scalarText(frontmatter.name) : undefined;
  const aliases = alias ? unique([qualified(file, alias), alias]).filter((other) => other !== name) : [];
  const skill = entryOf(file, subject, {
    notes: [...frontmatterNotes(markdown), ...treeNotes(tree)],
    name,
    aliases,
    description: descriptionOf(markdown) || (kind === 'command' ? 'Custom command' : 'Skill'),
    frontmatter,
    body,
    folder: folder && { path: shown(folder), realPath: shown(folder, folder.real) },
    files: tree?.files ?? [],
    nestedIn,
  });
  setupOf(file).skills.push(skill);
  addFrontmatterHooks(file, frontmatter, markdown.hooksLine, { id: skill.id, kind, name, folder: folder?.path });
}

function reportNonSkill(folder: Found, listing: Found[]): void {
  if (listing.every((entry) => entry.scope !== folder.scope || isClutter(entry))) return;
  const tooDeep = listing.flatMap((inner) => {
    const entries = inner.type === 'folder' ? listingOf(inner) : [];
    return 'cause' in entries ? [] : entries.filter(({ name }) => name === 'SKILL.md');
  });
  for (const file of tooDeep) {
    unload(file, subjectByPath('skill', file), note('source-not-loaded', 'It lies one folder too deep to be a skill.'));
  }
  if (tooDeep.some(({ scope }) => scope === folder.scope)) return;
  unload(folder, subjectByPath('skill', folder), note('source-not-loaded', 'It has no SKILL.md, in those capitals.'));
}
