// The files of one converted skill.
import {
  hidesFromModel,
  isNestedSkillFile,
  isPluginManifest,
  manualOnlyPolicy,
  POLICY_FILE,
  SKILL_FILE,
  skillFile,
} from '../../codex/skills.ts';
import { scalarText } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { FileOutput } from '../../model/output.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { Context } from '../converter.ts';
import type { Fork } from './fork.ts';
import { linkedFiles, linkTo, readsAlike } from './links.ts';
import { ASIDE_SUFFIX, skillText } from './text.ts';
import type { AnalysedSkill } from './traits.ts';

export interface SkillFolder {
  outputs: FileOutput[];
  notes: Note[];
  /** `CLAUDE_SKILL_DIR`. */
  base?: string;
  openOptions: string[];
  isOffered: boolean;
  fork?: Fork;
}

const KEPT_KEYS = ['argument-hint', 'license', 'compatibility'];

export function skillFolder(
  analysed: AnalysedSkill,
  { name, declaredName, folder }: { name: string; declaredName: string; folder: string },
  setup: ScopeSetup,
  context: Context,
): SkillFolder {
  const { skill, offer } = analysed;
  const { text: body, holdsSavedValue, notes, ...rest } = skillText(analysed, { name, folder }, setup, context);
  const ownPolicy = skill.files.find(({ path }) => path === POLICY_FILE)?.bytes;
  const hidesItself = hidesFromModel(ownPolicy);
  const needsPolicy = !offer.isOffered && !hidesItself;
  const file = (path: string, content: string | Uint8Array, isExecutable: boolean = false): FileOutput => ({
    type: 'file',
    role: path === SKILL_FILE ? 'skill' : 'skillFile',
    path: `${folder}/${path}`,
    item: skill.id,
    content,
    isExecutable,
    isPrivate: path === SKILL_FILE && holdsSavedValue,
  });
  const converted = [
    file(SKILL_FILE, skillFile(frontmatterOf(skill, declaredName, offer.description), body)),
    ...(needsPolicy ? [file(POLICY_FILE, manualOnlyPolicy(ownPolicy))] : []),
  ];
  const isLeftOut = (path: string): boolean => isPluginManifest(path) || (needsPolicy && path === POLICY_FILE);
  const isInTheWay = (path: string): boolean =>
    isNestedSkillFile(path) || (needsPolicy && POLICY_FILE.startsWith(`${path}/`));
  const copies = skill.files
    .filter(({ path }) => !isLeftOut(path))
    .map(({ path, bytes, isExecutable }) => ({
      from: path,
      output: file(isInTheWay(path) ? movedAside(path, skill) : path, bytes, isExecutable),
    }));

  const linked = (): FileOutput[] => {
    const changed = [...skill.files.map(({ path }) => path), POLICY_FILE].filter(
      (path) => isLeftOut(path) || isInTheWay(path),
    );
    const isOneLink =
      changed.length === 0 && readsAlike(skill, { name: declaredName, description: offer.description, body });
    if (isOneLink) return [linkTo(skill, '', folder, setup, context)];
    return [...converted, ...linkedFiles(copies, { skill, folder, changed }, setup, context)];
  };
  const outputs = context.options.linkSkills ? linked() : [...converted, ...copies.map(({ output }) => output)];

  const nested = skill.files.map(({ path }) => path).filter(isNestedSkillFile);
  if (nested.length > 0) notes.push(note('skill-nested-file-renamed', nested.join(', ')));
  if (offer.isOffered && hidesItself) notes.push(note('skill-hidden-by-openai-yaml'));
  if (context.layout.isShared && outputs.some(({ role }) => role === 'link')) notes.push(note('skill-linked'));
  return { ...rest, outputs, notes, isOffered: offer.isOffered && !hidesItself };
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

/** Keeps git from seeing the personal files that have to sit in the repository. */
export function selfIgnoring(folder: string): FileOutput {
  return { type: 'file', role: 'gitignore', path: `${folder}/.gitignore`, content: '*\n' };
}
