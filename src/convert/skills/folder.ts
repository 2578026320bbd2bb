// The files of one converted skill.
import { scalarText } from '../../base/json.ts';
import {
  hidesFromModel,
  isNestedSkillFile,
  isPluginManifest,
  manualOnlyPolicy,
  POLICY_FILE,
} from '../../codex/skills.ts';
import type { SkillFolder } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { Context } from '../converter.ts';
import type { Fork } from './fork.ts';
import { hasLinks, linkedFiles, readsAlike } from './links.ts';
import { ASIDE_SUFFIX, skillText } from './text.ts';
import type { AnalysedSkill } from './traits.ts';
import { folderInPlace } from './variables.ts';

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

export function writtenSkill(
  analysed: AnalysedSkill,
  { name, declaredName, folder }: { name: string; declaredName: string; folder: string },
  setup: ScopeSetup,
  context: Context,
): WrittenSkill {
  const { skill, offer } = analysed;
  const { text: body, holdsSavedValue, notes, ...rest } = skillText(analysed, { name, folder }, setup, context);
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
    const source = folderInPlace(skill, setup, context) ?? '';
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
