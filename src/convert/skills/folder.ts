// The files of one converted skill.
import { posix } from 'node:path';
import {
  hidesFromModel,
  isNestedSkillFile,
  isPluginManifest,
  manualOnlyPolicy,
  POLICY_FILE,
  SKILL_FILE,
  skillFile,
} from '../../codex/skills.ts';
import { scalarText } from '../../model/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { FileOutput } from '../../model/output.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { Context } from '../converter.ts';
import { pathForModel } from '../plugins/location.ts';
import { frontmatterBindings, templateBindings, toolBindings, withPreface } from './preface.ts';
import type { Studied } from './traits.ts';
import { folderInPlace, resolveVariables } from './variables.ts';

export interface SkillFolder {
  outputs: FileOutput[];
  notes: Note[];
  /** `CLAUDE_SKILL_DIR`. */
  base?: string;
  openOptions: string[];
  isOffered: boolean;
}

const KEPT_KEYS = ['argument-hint', 'license', 'compatibility'];
const NESTED_SUFFIX = '.txt';

export function skillFolder(
  studied: Studied,
  { declaredName, folder }: { declaredName: string; folder: string },
  setup: ScopeSetup,
  context: Context,
): SkillFolder {
  const { skill, offer, traits } = studied;
  // A plugin's scripts often reach for its other folders, so they run from where those are.
  const staysInPlace = skill.plugin !== undefined || traits.reachesOutside;
  const base = skill.folder && (staysInPlace ? folderInPlace(skill, setup, context) : folder);
  const resolved = resolveVariables(skill.body, { entry: skill, skillFolder: base }, setup, context);
  const nested = skill.files.map(({ path }) => path).filter(isNestedSkillFile);
  const bindings = templateBindings(traits).concat(
    resolved.bindings,
    pathBindings(studied, base, nested, context),
    frontmatterBindings(skill),
    toolBindings(traits.claudeTools),
  );
  const text = skillFile(frontmatterOf(skill, declaredName, offer.description), withPreface(resolved.text, bindings));

  const ownPolicy = skill.files.find(({ path }) => path === POLICY_FILE)?.bytes;
  const hidesItself = hidesFromModel(ownPolicy);
  const needsPolicy = !offer.isOffered && !hidesItself;
  const file = (path: string, content: string | Uint8Array, isExecutable: boolean = false): FileOutput => ({
    type: 'file',
    path: `${folder}/${path}`,
    item: skill.id,
    content,
    isExecutable,
    isPrivate: path === SKILL_FILE && resolved.holdsSavedValue,
  });
  // As bytes it lies outside the heap, which holds the source's text already.
  const outputs = [file(SKILL_FILE, Buffer.from(text))];
  if (needsPolicy) outputs.push(file(POLICY_FILE, manualOnlyPolicy(ownPolicy)));
  skill.files.forEach(({ path, bytes, isExecutable }) => {
    if (isPluginManifest(path) || (needsPolicy && path === POLICY_FILE)) return;
    const isInTheWay = isNestedSkillFile(path) || (needsPolicy && POLICY_FILE.startsWith(`${path}/`));
    outputs.push(file(isInTheWay ? movedAside(path, skill) : path, bytes, isExecutable));
  });

  const notes: Note[] = [];
  if (nested.length > 0) notes.push(note('skill-nested-file-renamed', nested.join(', ')));
  if (offer.isOffered && hidesItself) notes.push(note('skill-hidden-by-openai-yaml'));
  return { outputs, notes, base, openOptions: resolved.openOptions, isOffered: offer.isOffered && !hidesItself };
}

function pathBindings(
  { skill, traits }: Studied,
  base: string | undefined,
  nested: string[],
  context: Context,
): string[] {
  const bindings: string[] = [];
  if (traits.namesProjectFiles && skill.scope !== 'user') {
    bindings.push(`Paths in the project start from \`${pathForModel('.', context)}\`, wherever you are.`);
  }
  if (base && traits.reachesOutside) {
    bindings.push(`\`../\` from this skill is \`${pathForModel(posix.dirname(base), context)}/\`.`);
  }
  if (nested.length > 0) {
    bindings.push(`A \`${SKILL_FILE}\` in a subfolder here is stored as \`${SKILL_FILE}${NESTED_SUFFIX}\`.`);
  }
  return bindings;
}

function movedAside(path: string, skill: Skill): string {
  const moved = path + NESTED_SUFFIX;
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
  return { type: 'file', path: `${folder}/.gitignore`, content: '*\n' };
}
