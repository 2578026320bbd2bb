// A skill's text as the model gets it: a note, then Claude's text with its variables filled in. The note lets the
// model do, with no hook, what Claude does before the model reads the text.
import { posix } from 'node:path';
import { applying } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { glossaryLines } from '../../claude/rules/claude-tools.ts';
import { isNestedSkillFile, SKILL_FILE } from '../../codex/skills.ts';
import type { Notes } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import { forkOf, type Fork } from '../agents/fork.ts';
import { mappedModel } from '../agents/role.ts';
import { type Context, listField } from '../converter.ts';
import { folderInPlace, pluginOf, resolveVariables, type Resolved } from '../variables.ts';
import { type AnalysedSkill, type Traits } from './traits.ts';

/** Added to the name of a file that is in Codex's way. */
export const ASIDE_SUFFIX = '.txt';

export interface SkillText extends Omit<Resolved, 'bindings'> {
  /** `CLAUDE_SKILL_DIR`. */
  base?: string;
  fork?: Fork;
  notes: Notes;
}

const SHELL_FORMS = 'A command in backticks after `!`, or in a code block marked `!`,';
const RUN_IT = 'with `CLAUDE_CODE_SESSION_ID=$CODEX_SESSION_ID` exported and each argument quoted. Stop if one fails.';
const SHELL_BINDINGS: Record<Traits['shellRunner'], string> = {
  runtime: `${SHELL_FORMS} stands for its output. If cc2codex gave the results, with this text or in this turn, use them and do not run it again. Otherwise run each first, ${RUN_IT}`,
  model: `${SHELL_FORMS} stands for its output. Run each first in PowerShell. Stop if one fails.`,
  nobody: `${SHELL_FORMS} is switched off here. Do not run it.`,
};

const GIT_BINDING =
  'Your sandbox may hold `.git` read-only. Ask to run a git command that changes it outside the sandbox.';

export function convertedText(analysed: AnalysedSkill, name: string, folder: string, context: Context): SkillText {
  const { setup, target } = context;
  const { skill, traits } = analysed;
  const savesAtSource = traits.savesInOwnFolder && isSourceWritable(skill, setup);
  const usesPluginData = skill.plugin !== undefined && skill.body.includes('${CLAUDE_PLUGIN_DATA}');
  const isStopped = (traits.savesInOwnFolder && !savesAtSource) || usesPluginData;
  // A plugin's scripts often reach for its other folders, so they run from where those are.
  const staysInPlace = skill.plugin !== undefined || traits.reachesOutside || savesAtSource;
  const base = skill.folder && (staysInPlace ? folderInPlace(skill, context) : target.skillFolder(folder));
  const { bindings: variables, ...resolved } = resolveVariables(skill.body, skill, context, base);
  const ownFolder = savesAtSource && base && target.forModel(base);
  const bindings = applying(
    ...templateBindings(traits),
    ...variables,
    ...pathBindings(analysed, base, context),
    ownFolder && `This skill's folder is \`${ownFolder}\`. Run its scripts and keep its files there.`,
    isStopped && "Your sandbox holds this skill's files read-only. Ask to leave it for a step that saves there.",
  );
  const tools = toolBindings(traits, context);
  const fork = forkOf(skill, name, folder, withPreface(resolved.text, [...bindings, ...tools]), context);
  if (fork && resolved.holdsSavedValue) fork.agent.isPrivate = true;
  return {
    ...resolved,
    text: fork?.stub ?? withPreface(resolved.text, [...bindings, ...frontmatterBindings(skill), ...tools]),
    base,
    fork,
    notes: [isStopped && note('skill-folder-read-only'), ...(fork?.notes ?? [])],
  };
}

/** The sandbox lets the model write in the project, but not in Codex's own folders there. */
function isSourceWritable(skill: Skill, setup: ScopeSetup): boolean {
  const isCopied = pluginOf(skill, setup)?.files !== undefined;
  return !isCopied && !/^(?:~|\/|\.\.\/|\w:|\.agents\/|\.codex\/)/.test(skill.folder?.realPath ?? '/');
}

function pathBindings({ skill, traits }: AnalysedSkill, base: string | undefined, { target }: Context): string[] {
  const needsRoot = traits.namesProjectFiles && !target.isEverywhere;
  const hasNested = skill.files.some(({ path }) => isNestedSkillFile(path));
  return applying(
    needsRoot && `Paths in the project start from \`${target.forModel('.')}\`, wherever you are.`,
    base && traits.reachesOutside && `\`../\` from this skill is \`${target.forModel(posix.dirname(base))}/\`.`,
    hasNested && `A \`${SKILL_FILE}\` in a subfolder here is stored as \`${SKILL_FILE}${ASIDE_SUFFIX}\`.`,
  );
}

function withPreface(text: string, bindings: string[]): string {
  if (bindings.length === 0) return text;
  const lines = bindings.map((binding) => `> - ${binding.replace(/[\r\n]+/g, ' ')}\n`);
  return `> The text after this note was written for Claude Code.\n${lines.join('')}\n${text}`;
}

function templateBindings(traits: Traits): string[] {
  return applying(
    ...argumentBindings(traits),
    traits.shell.length > 0 && SHELL_BINDINGS[traits.shellRunner],
    traits.namesCommands && 'A command `/name` is the skill `$name` here.',
    traits.fileMentions.length > 0 &&
      'Where `@path` names a file or folder, read it first, unless this turn already gives its contents.',
  );
}

function toolBindings({ claudeTools, tiers, gitWrites }: Traits, context: Context): string[] {
  const models = tiers.map((tier) => {
    const model = mappedModel(tier, context);
    return `Where it asks for a subagent on ${tier}, spawn one ${model ? `with \`model\` \`${model}\`` : 'and set no `model`'}.`;
  });
  return applying(...glossaryLines(claudeTools), ...models, gitWrites.length > 0 && GIT_BINDING);
}

/** For a skill that has no role of its own, which would settle both. */
function frontmatterBindings({ frontmatter }: Skill): string[] {
  const agent = scalarText(frontmatter.agent);
  const role = agent === undefined ? '' : ` (\`agent_type\` \`${agent}\`, if there is one)`;
  const disallowed = listField(frontmatter['disallowed-tools']).map((tool) => `\`${tool}\``);
  return applying(
    frontmatter.context === 'fork' &&
      `Unless you are a subagent, hand the whole text to a new one${role} with no history, and report its result.`,
    disallowed.length > 0 && `While you follow it, do nothing that would need ${disallowed.join(', ')}.`,
  );
}

function argumentBindings({ placeholders }: Traits): string[] {
  const whole = placeholders.some(({ index }) => index === undefined);
  const single = placeholders
    .flatMap(({ token, index }) => (index === undefined ? [] : { token, index }))
    .sort((a, b) => a.index - b.index);
  const words = single.map(({ token, index }) => `\`${token}\` is word ${index + 1}`);
  const missing = placeholders.some(({ isNamed }) => isNamed) ? 'a name is empty and a number' : 'it';
  return applying(
    whole &&
      "`$ARGUMENTS` stands for all that the user typed after this skill's name, which may be nothing. If you chose the skill yourself, it is what you chose it for.",
    words.length > 0 &&
      `Of the words typed after this skill's name, where quotes make one word, ${words.join(', ')}. Without that word, ${missing} stays as written; so do \`\\$\`, \`\${…}\`, amounts with decimals and the fields of a plain awk \`print\`.`,
  );
}
