import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { scalarText, nonEmptyText } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import { MANIFEST } from '../plugins/manifest.ts';
import { listingOf, readFolder, readMarkdown } from '../source/files.ts';
import { readTree, treeNotes, isClutter, markdownFiles, subjectByPath, type MarkdownFile } from '../source/folders.ts';
import type { Markdown } from '../source/frontmatter.ts';
import { claimName, qualified, recordLost, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { find, type Origin, type SourceFile, asLocal, displayPath } from '../source/reading.ts';
import { addFrontmatterHooks } from './hooks.ts';

/**
 * Reads the components of some `.claude` folders, strongest first. Returns the plugins that lie among the skills.
 * `standIn` supplies each kind that the last of them has no folder for, as the main checkout does for a worktree.
 */
export function readComponents(origin: Origin, claudeFolders: string[], standIn?: string): SourceFile[] {
  const folders = (name: string): SourceFile[] => {
    const isMissing = !origin.disk.find(join(claudeFolders.at(-1) ?? '', name));
    const searched = standIn !== undefined && isMissing ? [...claudeFolders, standIn] : claudeFolders;
    return searched.flatMap((folder) => find(origin, folder, name) ?? []);
  };
  const plugins = folders('skills').flatMap((folder) => readSkills(folder));
  folders('commands').forEach(readCommands);
  folders('agents').forEach(readAgents);
  folders('output-styles').forEach(readStyles);
  return plugins;
}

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

const IGNORED_IN_PLUGINS = ['hooks', 'mcpServers', 'permissionMode'];

export function readAgents(top: SourceFile): void {
  // Of two with one name, Claude keeps the later.
  for (const agent of markdownFiles(top, 'agent').reverse()) readAgent(agent);
}

export function readAgent({ file, names }: MarkdownFile): void {
  const byPath = subjectByPath('agent', file);
  const markdown = readMarkdown(file, byPath);
  if (!markdown) return;
  const { body, problem } = markdown;
  const { plugin } = file.origin;
  let { frontmatter } = markdown;
  let name = nonEmptyText(frontmatter.name);
  let description = nonEmptyText(frontmatter.description);
  if (plugin) {
    name = qualified(file, [...names.slice(0, -1), scalarText(frontmatter.name) ?? names.at(-1)].join(':'));
    description ??= `Agent from ${plugin.name} plugin`;
    frontmatter = Object.fromEntries(Object.entries(frontmatter).filter(([key]) => !IGNORED_IN_PLUGINS.includes(key)));
  } else if (problem) return recordLost(file, byPath, { ...problem, cause: `in its frontmatter: ${problem.cause}` });
  if (name === undefined) {
    if (description !== undefined)
      return recordLost(file, byPath, { cause: '"name" is missing, or is not text', line: 1 });
    return recordUnloaded(
      file,
      byPath,
      note('source-not-loaded', 'An agent needs a name and a description in its frontmatter.'),
    );
  }
  const subject = { kind: 'agent' as const, slug: name, label: name, line: problem?.line ?? 1 };
  if (description === undefined) return recordLost(file, subject, { cause: '"description" is missing', line: 1 });
  if (!plugin && /^-|:/.test(name)) {
    return recordLost(file, subject, { cause: 'its name has a colon or starts with a dash', line: 1 });
  }
  if (!claimName(file, subject)) return;

  const agent = sourceItem(file, subject, {
    notes: frontmatterNotes(markdown),
    name,
    description: description.replaceAll('\\n', '\n'),
    prompt: body.trim(),
    frontmatter,
  });
  setupOf(file).agents.push(agent);
  addFrontmatterHooks(file, frontmatter, markdown.hooksLine, { id: agent.id, kind: 'agent', name });
}

export function readStyles(top: SourceFile): void {
  for (const style of markdownFiles(top, 'setting')) readStyle(style);
}

export function readStyle({ file, names }: MarkdownFile): void {
  const markdown = readMarkdown(file, subjectByPath('setting', file));
  if (!markdown) return;
  const { frontmatter, body } = markdown;
  const name = qualified(file, scalarText(frontmatter.name) ?? names.at(-1) ?? file.name);
  const subject = { kind: 'setting' as const, slug: `output-style/${name}`, label: `output style ${name}`, line: 1 };
  if (!claimName(file, subject)) return;
  const notes = frontmatterNotes(markdown);
  setupOf(file).outputStyles.push(sourceItem(file, subject, { notes, name, frontmatter, body: body.trim() }));
}

const MAX_FALLBACK_LENGTH = 100;

export function descriptionOf({ frontmatter, body }: Markdown): string {
  const description = scalarText(frontmatter.description);
  if (description !== undefined) return description;
  const line = (/\S.*/.exec(body)?.[0] ?? '').replace(/^#+\s+/, '').trim();
  if (line.length <= MAX_FALLBACK_LENGTH) return line;
  return `${line.slice(0, MAX_FALLBACK_LENGTH - 3).replace(/[\ud800-\udbff]$/, '')}...`;
}

export function frontmatterNotes({ problem }: Markdown): Note[] {
  return problem ? [note('source-frontmatter-ignored', problem.cause)] : [];
}
