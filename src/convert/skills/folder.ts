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
import { collect } from '../../model/collections.ts';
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
  { skill, offer, traits }: Studied,
  { declaredName, folder }: { declaredName: string; folder: string },
  setup: ScopeSetup,
  context: Context,
): SkillFolder {
  // A plugin's scripts often reach for its other folders, so they run from where those are.
  const staysInPlace = skill.plugin !== undefined || traits.reachesOutside;
  const base = skill.folder && (staysInPlace ? folderInPlace(skill, setup, context) : folder);
  const resolved = resolveVariables(skill.body, { entry: skill, skillFolder: base }, setup, context);
  const nested = skill.files.map(({ path }) => path).filter(isNestedSkillFile);
  const text = withPreface(resolved.text, [
    ...templateBindings(traits),
    ...resolved.bindings,
    ...(traits.namesProjectFiles && skill.scope !== 'user'
      ? [`Paths in the project start from \`${pathForModel('.', context)}\`, wherever you are.`]
      : []),
    ...(base && traits.reachesOutside
      ? [`\`../\` from this skill is \`${pathForModel(posix.dirname(base), context)}/\`.`]
      : []),
    ...(nested.length > 0
      ? [`A \`${SKILL_FILE}\` in a subfolder here is stored as \`${SKILL_FILE}${NESTED_SUFFIX}\`.`]
      : []),
    ...frontmatterBindings(skill),
    ...toolBindings(traits.claudeTools),
  ]);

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
  const isInTheWay = (path: string): boolean =>
    isNestedSkillFile(path) || (needsPolicy && POLICY_FILE.startsWith(`${path}/`));
  const frontmatter = frontmatterOf(skill, declaredName, offer.description);
  return {
    outputs: [
      // As bytes it lies outside the heap, which holds the source's text already.
      file(SKILL_FILE, Buffer.from(skillFile(frontmatter, text))),
      ...(needsPolicy ? [file(POLICY_FILE, manualOnlyPolicy(ownPolicy))] : []),
      ...skill.files
        .filter(({ path }) => !isPluginManifest(path) && !(needsPolicy && path === POLICY_FILE))
        .map(({ path, bytes, isExecutable }) =>
          file(isInTheWay(path) ? movedAside(path, skill) : path, bytes, isExecutable),
        ),
    ],
    notes: [
      ...(nested.length > 0 ? [note('skill-nested-file-renamed', nested.join(', '))] : []),
      ...(offer.isOffered && hidesItself ? [note('skill-hidden-by-openai-yaml')] : []),
    ],
    base,
    openOptions: resolved.openOptions,
    isOffered: offer.isOffered && !hidesItself,
  };
}

function movedAside(path: string, skill: Skill): string {
  const moved = path + NESTED_SUFFIX;
  return skill.files.some((file) => file.path === moved) ? movedAside(moved, skill) : moved;
}

function frontmatterOf({ frontmatter }: Skill, name: string, description: string): [string, string][] {
  const kept = collect(KEPT_KEYS, (key): [string, string][] | undefined => {
    const value = frontmatter[key];
    // YAML reads the hint `[file]` as a list.
    const text = Array.isArray(value)
      ? `[${value.flatMap((part) => scalarText(part) ?? []).join(', ')}]`
      : scalarText(value);
    return text === undefined ? undefined : [[key, text]];
  });
  return [['name', name], ['description', description], ...kept];
}

/** Keeps git from seeing the personal files that have to sit in the repository. */
export function selfIgnoring(folder: string): FileOutput {
  return { type: 'file', path: `${folder}/.gitignore`, content: '*\n' };
}
