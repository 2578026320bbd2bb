// The files of one converted skill. With `--link-skills`, a skill that needs no conversion is one link. Any other is a
// converted `SKILL.md` beside links to its files, since Codex skips a `SKILL.md` that is itself a link.
import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import {
  hidesFromModel,
  isNestedSkillFile,
  isPluginManifest,
  manualOnlyPolicy,
  POLICY_FILE,
  skillRejectionOf,
  declaredSkillName,
} from '../../codex/skills.ts';
import type { SkillFolder, CodexSkill, SkillFile, SkillLink } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Hint } from '../../model/plan.ts';
import type { Skill } from '../../model/setup.ts';
import type { Fork } from '../agents/fork.ts';
import type { Context } from '../converter.ts';
import { folderInPlace } from '../variables.ts';
import { ASIDE_SUFFIX, convertedText } from './text.ts';
import type { AnalysedSkill } from './traits.ts';

export interface WrittenSkill {
  /** Absent where Codex has the skill already. */
  folder?: SkillFolder;
  notes: Note[];
  /** `CLAUDE_SKILL_DIR`. */
  base?: string;
  openOptions: string[];
  isOffered: boolean;
  fork?: Fork;
}

const KEPT_KEYS = ['argument-hint', 'license', 'compatibility'];

/** From this many copied files on, they crowd a pull request. */
const MANY_COPIES = 20;
/** Git does not read these through a link. */
const GIT_FILE = /^\.git(?:ignore|attributes)$/;

/** One of a skill's files by its path there, and the copy that Codex would get. */
interface Copy {
  from: string;
  file: SkillFile;
}

export function writtenSkill(
  analysed: AnalysedSkill,
  { name, declaredName, folder }: { name: string; declaredName: string; folder: string },
  context: Context,
): WrittenSkill {
  const { skill, offer } = analysed;
  const { text: body, holdsSavedValue, notes, ...rest } = convertedText(analysed, { name, folder }, context);
  const ownPolicy = skill.files.find(({ path }) => path === POLICY_FILE)?.bytes;
  const hidesItself = hidesFromModel(ownPolicy);
  const needsPolicy = !offer.isOffered && !hidesItself;
  const page = {
    frontmatter: frontmatterOf(skill, declaredName, offer.description),
    text: body,
    isPrivate: holdsSavedValue,
  };
  const policy = needsPolicy ? [{ path: POLICY_FILE, bytes: manualOnlyPolicy(ownPolicy), isExecutable: false }] : [];
  const isLeftOut = (path: string): boolean => isPluginManifest(path) || (needsPolicy && path === POLICY_FILE);
  const isInTheWay = (path: string): boolean =>
    isNestedSkillFile(path) || (needsPolicy && POLICY_FILE.startsWith(`${path}/`));
  const copies = skill.files
    .filter(({ path }) => !isLeftOut(path))
    .map((file) => ({
      from: file.path,
      file: isInTheWay(file.path) ? { ...file, path: movedAside(file.path, skill) } : file,
    }));

  const linked = (): SkillFolder => {
    const source = folderInPlace(skill, context) ?? '';
    const changed = [...skill.files.map(({ path }) => path), POLICY_FILE].filter(
      (path) => isLeftOut(path) || isInTheWay(path),
    );
    const isOneLink =
      changed.length === 0 && readsAlike(skill, { name: declaredName, description: offer.description, body });
    if (isOneLink) return { name: folder, files: [{ path: '', leadsTo: source }] };
    return { name: folder, page, files: [...policy, ...linkedFiles(copies, changed, source)] };
  };
  const written = context.options.linkSkills
    ? linked()
    : { name: folder, page, files: [...policy, ...copies.map(({ file }) => file)] };

  const nested = skill.files.map(({ path }) => path).filter(isNestedSkillFile);
  if (nested.length > 0) notes.push(note('skill-nested-file-renamed', nested.join(', ')));
  if (offer.isOffered && hidesItself) notes.push(note('skill-hidden-by-openai-yaml'));
  if (context.target.isShared && hasLinks(written)) notes.push(note('skill-linked'));
  return { ...rest, folder: written, notes, isOffered: offer.isOffered && !hidesItself };
}

function movedAside(path: string, skill: Skill): string {
  const moved = path + ASIDE_SUFFIX;
  return skill.files.some((file) => file.path === moved) ? movedAside(moved, skill) : moved;
}

function frontmatterOf({ frontmatter }: Skill, name: string, description: string): Record<string, string> {
  const fields: Record<string, string> = { name, description };
  KEPT_KEYS.forEach((key) => {
    const value = frontmatter[key];
    // YAML reads the hint `[file]` as a list.
    const text = Array.isArray(value)
      ? `[${value.flatMap((part) => scalarText(part) ?? []).join(', ')}]`
      : scalarText(value);
    if (text !== undefined) fields[key] = text;
  });
  return fields;
}

/** Whether Codex makes of the original `SKILL.md` just what it would of ours. */
function readsAlike(skill: Skill, ours: { name: string; description: string; body: string }): boolean {
  const { plainFile, folder, plugin, frontmatter, body, files } = skill;
  // Codex would prefix the name of a skill that it finds inside a plugin.
  if (plainFile === undefined || !folder || plugin !== undefined || files.some(({ path }) => isPluginManifest(path))) {
    return false;
  }
  const folderName = posix.basename(folder.path);
  return (
    ours.body === body &&
    ours.name === (declaredSkillName(plainFile) ?? folderName) &&
    ours.description === scalarText(frontmatter.description)?.trim() &&
    skillRejectionOf(plainFile, folderName) === undefined
  );
}

/** One link for each file or folder at the top of `source`, or for each file of a folder in which something is changed. */
function linkedFiles(copies: Copy[], changed: string[], source: string): (SkillFile | SkillLink)[] {
  const topOf = (path: string): string => path.replace(/\/.*/s, '');
  const split = new Set(changed.map(topOf));
  return [...groupBy(copies, ({ from }) => topOf(from))].flatMap(([top, inside]): (SkillFile | SkillLink)[] => {
    if (!split.has(top) && !GIT_FILE.test(top)) return [{ path: top, leadsTo: posix.join(source, top) }];
    return inside.map(({ from, file }) =>
      GIT_FILE.test(posix.basename(from)) ? file : { path: file.path, leadsTo: posix.join(source, from) },
    );
  });
}

export function linkHints(skills: CodexSkill[], { target, options }: Context): Hint[] {
  const copies = skills.flatMap(({ folder }) => folder?.files ?? []).length;
  if (options.linkSkills || !target.isShared || copies < MANY_COPIES) return [];
  return [
    {
      message: `The skills bring ${copies} copied files into the repository.`,
      fix: '`--link-skills` keeps one copy of each. A Windows clone then needs Developer Mode and `core.symlinks=true`, or Codex misses what is linked.',
    },
  ];
}

export function hasLinks(folder: SkillFolder | undefined): boolean {
  return folder?.files.some((file) => 'leadsTo' in file) ?? false;
}
