// A skill's text as the model gets it: the note, then Claude's text with its variables filled in.
import { posix } from 'node:path';
import { isNestedSkillFile, SKILL_FILE } from '../../codex/skills.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { Context } from '../converter.ts';
import { forkOf, type Fork } from './fork.ts';
import { frontmatterBindings, templateBindings, toolBindings, withPreface } from './preface.ts';
import type { AnalysedSkill } from './traits.ts';
import { folderInPlace, pluginOf, resolveVariables, type Resolved } from './variables.ts';
import { usesPluginData } from './writes.ts';

/** Added to the name of a file that is in Codex's way. */
export const ASIDE_SUFFIX = '.txt';

export interface SkillText extends Omit<Resolved, 'bindings'> {
  /** `CLAUDE_SKILL_DIR`. */
  base?: string;
  fork?: Fork;
  notes: Note[];
}

export function skillText(
  analysed: AnalysedSkill,
  { name, folder }: { name: string; folder: string },
  setup: ScopeSetup,
  context: Context,
): SkillText {
  const { skill, traits } = analysed;
  const savesAtSource = traits.savesInOwnFolder && isSourceWritable(skill, setup);
  const isStopped = (traits.savesInOwnFolder && !savesAtSource) || usesPluginData(skill);
  // A plugin's scripts often reach for its other folders, so they run from where those are.
  const staysInPlace = skill.plugin !== undefined || traits.reachesOutside || savesAtSource;
  const base =
    skill.folder && (staysInPlace ? folderInPlace(skill, setup, context) : context.target.skillFolder(folder));
  const { bindings: variables, ...resolved } = resolveVariables(
    skill.body,
    { owner: skill, skillFolder: base },
    setup,
    context,
  );
  const bindings = [
    ...templateBindings(traits),
    ...variables,
    ...pathBindings(analysed, base, context),
    ...(base && savesAtSource
      ? [`This skill's folder is \`${context.target.forModel(base)}\`. Run its scripts and keep its files there.`]
      : []),
    ...(isStopped
      ? ["Your sandbox holds this skill's files read-only. Ask to leave it for a step that saves there."]
      : []),
  ];
  const tools = toolBindings(traits, context);
  const fork = forkOf(
    skill,
    { name, folder, text: withPreface(resolved.text, [...bindings, ...tools]) },
    setup,
    context,
  );
  if (fork && resolved.holdsSavedValue) fork.agent.isPrivate = true;
  return {
    ...resolved,
    text: fork?.stub ?? withPreface(resolved.text, [...bindings, ...frontmatterBindings(skill), ...tools]),
    base,
    fork,
    notes: [...(isStopped ? [note('skill-folder-read-only')] : []), ...(fork?.notes ?? [])],
  };
}

/** The sandbox lets the model write in the project, but not in Codex's own folders there. */
function isSourceWritable(skill: Skill, setup: ScopeSetup): boolean {
  const isCopied = pluginOf(skill, setup)?.files !== undefined;
  return !isCopied && !/^(?:~|\/|\.\.\/|\w:|\.agents\/|\.codex\/)/.test(skill.folder?.realPath ?? '/');
}

function pathBindings({ skill, traits }: AnalysedSkill, base: string | undefined, context: Context): string[] {
  const bindings: string[] = [];
  if (traits.namesProjectFiles && !context.target.isEverywhere) {
    bindings.push(`Paths in the project start from \`${context.target.forModel('.')}\`, wherever you are.`);
  }
  if (base && traits.reachesOutside) {
    bindings.push(`\`../\` from this skill is \`${context.target.forModel(posix.dirname(base))}/\`.`);
  }
  if (skill.files.some(({ path }) => isNestedSkillFile(path))) {
    bindings.push(`A \`${SKILL_FILE}\` in a subfolder here is stored as \`${SKILL_FILE}${ASIDE_SUFFIX}\`.`);
  }
  return bindings;
}
