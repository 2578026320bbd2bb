// The files of one converted skill. With `--link-skills`, a skill that needs no conversion is one link. Any other is a
// converted `SKILL.md` beside links to its files, since Codex skips a `SKILL.md` that is itself a link.
import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { variablePlaceholders } from '../../claude/rules/template.ts';
import {
  hidesFromModel,
  isNestedSkillFile,
  isPluginManifest,
  manualOnlyPolicy,
  POLICY_FILE,
  skillRejectionOf,
  declaredSkillName,
} from '../../codex/skills.ts';
import type { SkillFolder, CodexSkill, SkillFile } from '../../model/converted.ts';
import { note } from '../../model/notes/index.ts';
import type { Hint } from '../../model/plan.ts';
import type { TreeFile, Skill } from '../../model/setup.ts';
import { listNote, type Context } from '../converter.ts';
import { folderInPlace } from '../variables.ts';
import type { SkillPlace } from './places.ts';
import { type SkillText, ASIDE_SUFFIX, convertedText } from './text.ts';
import type { AnalysedSkill } from './traits.ts';

export interface WrittenSkill extends Pick<SkillText, 'base' | 'openOptions' | 'fork' | 'notes'> {
  /** Absent where Codex has the skill already. */
  folder?: SkillFolder;
  isOffered: boolean;
}

const KEPT_KEYS = ['argument-hint', 'license', 'compatibility'];

/** From this many copied files on, they crowd a pull request. */
const MANY_COPIES = 20;
/** Git does not read these through a link. */
const GIT_FILE = /^\.git(?:ignore|attributes)$/;

export function writtenSkill(analysed: AnalysedSkill, place: SkillPlace, context: Context): WrittenSkill {
  const { skill, offer } = analysed;
  const ownPolicy = skill.files.find(({ path }) => path === POLICY_FILE)?.bytes;
  const hidesItself = hidesFromModel(ownPolicy);
  const needsPolicy = !offer.isOffered && !hidesItself;
  if (!place.own) return readInPlace(analysed, needsPolicy, context);

  const { declaredName, folder: name } = place.own;
  const { text, holdsSavedValue: isPrivate, notes, ...rest } = convertedText(analysed, place.name, name, context);
  const page = { frontmatter: frontmatterOf(skill, declaredName, offer.description), text, isPrivate };
  const policy = needsPolicy ? [{ path: POLICY_FILE, bytes: manualOnlyPolicy(ownPolicy), isExecutable: false }] : [];
  const isLeftOut = (path: string): boolean => isPluginManifest(path) || (needsPolicy && path === POLICY_FILE);
  const isInTheWay = (path: string): boolean =>
    isNestedSkillFile(path) || (needsPolicy && POLICY_FILE.startsWith(`${path}/`));
  const copyOf = (file: TreeFile): SkillFile =>
    isInTheWay(file.path) ? { ...file, path: movedAside(file.path, skill) } : file;
  const kept = skill.files.filter(({ path }) => !isLeftOut(path));
  const paths = skill.files.map(({ path }) => path);

  const linked = (): SkillFolder => {
    const source = folderInPlace(skill, context) ?? '';
    const changed = [...paths, POLICY_FILE].filter((path) => isLeftOut(path) || isInTheWay(path));
    if (changed.length === 0 && readsAlike(skill, page)) return { name, files: [{ path: '', leadsTo: source }] };
    return { name, page, files: [...policy, ...linkedFiles(kept, copyOf, changed, source)] };
  };
  const folder = context.options.linkSkills ? linked() : { name, page, files: [...policy, ...kept.map(copyOf)] };
  notes.push(
    listNote('skill-nested-file-renamed', paths.filter(isNestedSkillFile)),
    offer.isOffered && hidesItself && note('skill-hidden-by-openai-yaml'),
    context.target.isShared && hasLinks(folder) && note('skill-linked'),
  );
  return { ...rest, folder, notes, isOffered: offer.isOffered && !hidesItself };
}

/** A skill that Codex reads already, with no conversion. */
function readInPlace({ skill, offer, traits }: AnalysedSkill, needsPolicy: boolean, context: Context): WrittenSkill {
  const isAffected = needsPolicy || traits.placeholders.length > 0 || variablePlaceholders(skill.body).length > 0;
  const notes = [
    note(isAffected ? 'skill-read-unconverted' : 'skill-already-in-codex'),
    traits.savesInOwnFolder && note('skill-folder-read-only'),
  ];
  return { notes, base: folderInPlace(skill, context), openOptions: [], isOffered: offer.isOffered };
}

function movedAside(path: string, skill: Skill): string {
  const moved = path + ASIDE_SUFFIX;
  return skill.files.some((file) => file.path === moved) ? movedAside(moved, skill) : moved;
}

function frontmatterOf({ frontmatter }: Skill, name: string, description: string): Record<string, string> {
  const fields: Record<string, string> = { name, description };
  for (const key of KEPT_KEYS) {
    const value = frontmatter[key];
    // YAML reads the hint `[file]` as a list.
    const text = Array.isArray(value)
      ? `[${value.flatMap((part) => scalarText(part) ?? []).join(', ')}]`
      : scalarText(value);
    if (text !== undefined) fields[key] = text;
  }
  return fields;
}

/** Whether Codex makes of the original `SKILL.md` just what it would of ours. */
function readsAlike(skill: Skill, ours: NonNullable<SkillFolder['page']>): boolean {
  const { plainFile, folder, plugin, frontmatter, body } = skill;
  // Codex would prefix the name of a skill that it finds inside a plugin.
  if (plainFile === undefined || !folder || plugin !== undefined) return false;
  const folderName = posix.basename(folder.path);
  return (
    ours.text === body &&
    ours.frontmatter.name === (declaredSkillName(plainFile) ?? folderName) &&
    ours.frontmatter.description === scalarText(frontmatter.description)?.trim() &&
    skillRejectionOf(plainFile, folderName) === undefined
  );
}

/** One link for each file or folder at the top of `source`, or for each file of a folder in which something is changed. */
function linkedFiles(
  files: TreeFile[],
  copyOf: (file: TreeFile) => SkillFile,
  changed: string[],
  source: string,
): SkillFolder['files'] {
  const topOf = (path: string): string => path.replace(/\/.*/s, '');
  const split = new Set(changed.map(topOf));
  return [...groupBy(files, ({ path }) => topOf(path))].flatMap(([top, inside]): SkillFolder['files'] => {
    if (!split.has(top) && !GIT_FILE.test(top)) return [{ path: top, leadsTo: posix.join(source, top) }];
    return inside.map((file) => {
      const copy = copyOf(file);
      return GIT_FILE.test(posix.basename(file.path))
        ? copy
        : { path: copy.path, leadsTo: posix.join(source, file.path) };
    });
  });
}

export function linkHints(skills: CodexSkill[], { target, options }: Context): Hint[] {
  const copies = skills.flatMap(({ folder }) => folder?.files ?? []).length;
  if (options.linkSkills || !target.isShared || copies < MANY_COPIES) return [];
  const fix =
    '`--link-skills` keeps one copy of each. A Windows clone then needs Developer Mode and `core.symlinks=true`, or Codex misses what is linked.';
  return [{ message: `The skills bring ${copies} copied files into the repository.`, fix }];
}

export function hasLinks(folder: SkillFolder | undefined): boolean {
  return folder?.files.some((file) => 'leadsTo' in file) ?? false;
}
