// Reads skills, commands, agents and output styles, from a `.claude` folder or for a plugin.
import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { scalarText, nonEmptyText } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { CLAUDE_MANIFEST } from '../../model/bundle.ts';
import type { Kind } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import {
  readMarkdown,
  childrenOf,
  skillFileIn,
  readFolder,
  readTree,
  treeNotes,
  isClutter,
  markdownFiles,
  type MarkdownFile,
} from '../source/files.ts';
import { frontmatterNotes, type Markdown } from '../source/frontmatter.ts';
import {
  addItem,
  namedSubject,
  recordIgnored,
  claimName,
  qualified,
  recordLost,
  recordUnloaded,
} from '../source/items.ts';
import {
  foldersUpward,
  type ProjectOrigin,
  mainRootOf,
  type Reading,
  find,
  type Origin,
  type SourceFile,
  asLocal,
  displayPath,
} from '../source/reading.ts';
import { addFrontmatterHooks } from './hooks.ts';

const MAX_FALLBACK_LENGTH = 100;

/** Keys of an agent's frontmatter. */
const IGNORED_IN_PLUGINS = ['hooks', 'mcpServers', 'permissionMode'];

const HOOKS_BELONG = 'Claude takes hooks from settings.json and from plugins.';
const SERVERS_BELONG = 'Claude takes servers from the .mcp.json beside .claude, and from ~/.claude.json.';

/** Files in a `.claude` folder that look like part of a setup, although Claude never opens them. */
const STRAYS: [path: string, kind: Kind, why: string][] = [
  ['hooks.json', 'hook', HOOKS_BELONG],
  ['hooks/hooks.json', 'hook', HOOKS_BELONG],
  ['.mcp.json', 'mcp', SERVERS_BELONG],
  ['mcp.json', 'mcp', SERVERS_BELONG],
];

/** The parts that are one Markdown file each: their usual folder, and the key by which a plugin names others. */
const MARKDOWN_PARTS = [
  { kind: 'command', folder: 'commands', key: 'commands', read: readCommand },
  { kind: 'agent', folder: 'agents', key: 'agents', read: readAgent },
  { kind: 'setting', folder: 'output-styles', key: 'outputStyles', read: readStyle },
] as const;

/** Where a skill or command was found, and under which name. */
interface SkillLocation extends Pick<Skill, 'kind' | 'name' | 'nestedIn'> {
  file: SourceFile;
  folder?: SourceFile;
  /** The folder's files, where they have been listed already. */
  listing?: SourceFile[];
}

/** Reads the managed folder, the user's and the project's. Returns the plugins that lie among the skills. */
export function readComponents(reading: Reading, nested: string[]): SourceFile[] {
  const { places, managed, user, inProject } = reading;
  const plugins = [
    ...readClaudeFolders(managed, [join(places.managed, '.claude')]),
    ...readClaudeFolders(user, [places.claudeHome]),
  ];
  reportStrays(user, places.claudeHome);
  if (!inProject) return plugins;
  const claudeFolders = componentFolders(inProject).map((folder) => join(folder, '.claude'));
  const mainRoot = mainRootOf(inProject.project);
  plugins.push(...readClaudeFolders(inProject, claudeFolders, mainRoot && join(mainRoot, '.claude')));
  for (const folder of nested) {
    const skills = find(inProject, inProject.project.root, folder, '.claude/skills');
    if (skills) readSkills(skills, folder);
  }
  reportStrays(inProject, join(inProject.project.root, '.claude'));
  return plugins;
}

/**
 * The folders come strongest first. `standIn` supplies each kind that the last of them has no folder for, as the main
 * checkout does for a worktree.
 */
function readClaudeFolders(origin: Origin, claudeFolders: string[], standIn?: string): SourceFile[] {
  const folders = (name: string): SourceFile[] => {
    const isMissing = !origin.disk.find(join(claudeFolders.at(-1) ?? '', name));
    const searched = standIn !== undefined && isMissing ? [...claudeFolders, standIn] : claudeFolders;
    return searched.flatMap((folder) => find(origin, folder, name) ?? []);
  };
  const plugins = folders('skills').flatMap((folder) => readSkills(folder));
  readMarkdownParts(({ folder }) => folders(folder));
  return plugins;
}

/** Reads commands, agents and output styles. A plugin's place may be a single file. */
export function readMarkdownParts(placesOf: (part: (typeof MARKDOWN_PARTS)[number]) => SourceFile[]): void {
  for (const part of MARKDOWN_PARTS) {
    for (const place of placesOf(part)) {
      const isSingle = place.origin.plugin && place.type !== 'folder';
      const files = isSingle
        ? [{ file: place, names: [place.name.replace(/\.md$/, '')] }]
        : markdownFiles(place, part.kind);
      // Of two agents with one name, Claude keeps the later.
      for (const file of part.kind === 'agent' ? files.reverse() : files) part.read(file);
    }
  }
}

function reportStrays(origin: Origin, claudeFolder: string): void {
  for (const [path, kind, why] of STRAYS) {
    const file = find(origin, claudeFolder, path);
    if (file) recordIgnored(file, kind, why);
  }
  for (const file of childrenOf(find(origin, claudeFolder, 'workflows'))) {
    if (file.name.endsWith('.js')) recordUnloaded(file, 'command', note('command-workflow'));
  }
}

/** Reads a folder of skills. Returns the folders in it that are plugins, which may be skills as well. */
export function readSkills(top: SourceFile, nestedIn?: string): SourceFile[] {
  return readFolder(top, 'skill').filter((folder) => {
    if (isClutter(folder)) return false;
    if (folder.type === 'file') return recordIgnored(folder, 'skill', 'A skill is a folder with a SKILL.md.');
    const listing = readFolder(folder, 'skill');
    const isPlugin =
      !top.origin.plugin &&
      nestedIn === undefined &&
      listing.some(({ name }) => name === '.claude-plugin') &&
      find(top.origin, folder.path, CLAUDE_MANIFEST)?.scope === folder.scope;
    if (!readSkill(folder, listing, nestedIn) && !isPlugin) reportNonSkill(folder, listing);
    return isPlugin;
  });
}

/** False when the folder has no `SKILL.md`. */
export function readSkill(folder: SourceFile, listing: SourceFile[], nestedIn?: string): boolean {
  const file = listing.find((child) => child.name === 'SKILL.md');
  if (!file) return false;
  const location = file.scope === folder.scope ? { folder, listing } : { folder: asLocal(folder) };
  readSkillFile({ kind: 'skill', name: folder.name, file, nestedIn, ...location });
  return true;
}

function readCommand({ file, names, folder }: MarkdownFile): void {
  readSkillFile({ kind: 'command', name: names.join(':'), file, folder });
}

function readSkillFile(location: SkillLocation): void {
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
  const { body } = markdown;
  // Claude takes this one key in an agent's spelling too.
  const { disallowedTools, ...frontmatter } = markdown.frontmatter;
  if (disallowedTools !== undefined) frontmatter['disallowed-tools'] ??= disallowedTools;
  const name = qualified(file, location.name);
  const slug = nestedIn ? `${nestedIn}/${name}` : name;
  const subject = { kind, slug, label: `/${name}`, line: markdown.problem?.line ?? 1 };
  // Skills and commands share their names, and skills are read first.
  if (!claimName(file, subject, `/${slug}`)) return;
  const tree = folder && readTree(folder, (path) => path === file.name, listing);
  if (tree && 'cause' in tree) return recordLost(file, subject, tree);

  const personal = tree?.personal.filter((found) => !isClutter(found) && !/^\.?venv$|\.(pyc|log)$/.test(found.name));
  for (const found of personal ?? []) recordUnloaded({ ...found, scope: 'local' }, kind, note('skill-file-personal'));
  const alias = kind === 'skill' ? scalarText(frontmatter.name) : undefined;
  const aliases = alias ? unique([qualified(file, alias), alias]).filter((other) => other !== name) : [];
  const skill = addItem(file, 'skills', subject, {
    notes: [...frontmatterNotes(markdown), ...treeNotes(tree)],
    name,
    aliases,
    description: skillDescription(markdown) || (kind === 'command' ? 'Custom command' : 'Skill'),
    frontmatter,
    body,
    folder: folder && { path: displayPath(folder), realPath: displayPath(folder, folder.real) },
    files: tree?.files ?? [],
    plainFile: folder && file.name === 'SKILL.md' && file.real === file.path ? markdown.fileText : undefined,
    nestedIn,
  });

  addFrontmatterHooks(file, markdown, { id: skill.id, kind, name, folder: folder?.path });
}

function skillDescription({ frontmatter, body }: Markdown): string {
  const description = scalarText(frontmatter.description);
  if (description !== undefined) return description;
  const line = (/\S.*/.exec(body)?.[0] ?? '').replace(/^#+\s+/, '').trim();
  if (line.length <= MAX_FALLBACK_LENGTH) return line;
  return `${line.slice(0, MAX_FALLBACK_LENGTH - 3).replace(/[\ud800-\udbff]$/, '')}...`;
}

function reportNonSkill(folder: SourceFile, listing: SourceFile[]): void {
  if (listing.every((child) => child.scope !== folder.scope || isClutter(child))) return;
  // The output may not depend on the system that `apply` runs on, so this is converted on none.
  const otherCase = skillFileIn(folder, listing);
  if (otherCase) return recordUnloaded(folder, 'skill', note('skill-file-case', otherCase.name));
  const tooDeep = listing.flatMap(childrenOf).filter(({ name }) => name === 'SKILL.md');
  for (const file of tooDeep) recordIgnored(file, 'skill', 'It lies one folder too deep to be a skill.');
  if (tooDeep.some(({ scope }) => scope === folder.scope)) return;
  recordIgnored(folder, 'skill', 'It has no SKILL.md.');
}

function readAgent({ file, names }: MarkdownFile): void {
  const markdown = readMarkdown(file, 'agent');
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
  } else if (problem) return recordLost(file, 'agent', { ...problem, cause: `in its frontmatter: ${problem.cause}` });
  if (name === undefined) {
    if (description !== undefined)
      return recordLost(file, 'agent', { cause: '"name" is missing, or is not text', line: 1 });
    return recordIgnored(file, 'agent', 'An agent needs a name and a description in its frontmatter.');
  }
  const subject = namedSubject('agent', name, problem?.line ?? 1);
  if (description === undefined) return recordLost(file, subject, { cause: '"description" is missing', line: 1 });
  if (!plugin && /^-|:/.test(name)) {
    return recordLost(file, subject, { cause: 'its name has a colon or starts with a dash', line: 1 });
  }
  if (!claimName(file, subject)) return;

  const agent = addItem(file, 'agents', subject, {
    notes: frontmatterNotes(markdown),
    name,
    description: description.replaceAll('\\n', '\n'),
    prompt: body.trim(),
    frontmatter,
  });

  addFrontmatterHooks(file, { ...markdown, frontmatter }, { id: agent.id, kind: 'agent', name });
}

function readStyle({ file, names }: MarkdownFile): void {
  const markdown = readMarkdown(file, 'setting');
  if (!markdown) return;
  const { frontmatter, body } = markdown;
  const name = qualified(file, scalarText(frontmatter.name) ?? names.at(-1) ?? file.name);
  const subject = { kind: 'setting' as const, slug: `output-style/${name}`, label: `output style ${name}`, line: 1 };
  if (!claimName(file, subject)) return;
  addItem(file, 'outputStyles', subject, { notes: frontmatterNotes(markdown), name, frontmatter, body: body.trim() });
}

/** Where Claude looks for commands, skills and agents: from the project up to the git root, and never in the home. */
function componentFolders({ reading: { places }, project }: ProjectOrigin): string[] {
  const folders = foldersUpward(project).filter((folder) => !project.gitRoot || isWithin(folder, project.gitRoot));
  return folders.includes(places.home) ? folders.slice(0, folders.indexOf(places.home)) : folders;
}
