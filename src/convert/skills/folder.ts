// The files of one converted skill. With `--link-skills`, a skill that needs no conversion is one link. Any other is a
// converted `SKILL.md` beside links to its files, since Codex skips a `SKILL.md` that is itself a link.
import { posix } from 'node:path';
import { groupBy, applying } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { glossaryLines } from '../../claude/rules/claude-tools.ts';
import { variablePlaceholders } from '../../claude/rules/template.ts';
import {
  hidesFromModel,
  isNestedSkillFile,
  isPluginManifest,
  manualOnlyPolicy,
  POLICY_FILE,
  skillRejectionOf,
  declaredSkillName,
  SKILL_FILE,
} from '../../codex/skills.ts';
import type { SkillFolder, CodexSkill, SkillFile } from '../../model/converted.ts';
import type { Notes } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Hint } from '../../model/plan.ts';
import { WHOLE_OUTPUT_BYTES } from '../../model/protocol.ts';
import type { TreeFile, Skill } from '../../model/setup.ts';
import { forkOf, type Fork } from '../agents/index.ts';
import { listNote, type Context, listField } from '../converter.ts';
import { folderInPlace, resolveVariables, type Resolved } from '../variables.ts';
import type { SkillPlace } from './places.ts';
import type { AnalysedSkill, Traits } from './traits.ts';

export interface WrittenSkill extends Pick<Resolved, 'openOptions'> {
  /** Absent where Codex has the skill already. */
  folder?: SkillFolder;
  isOffered: boolean;
  /** Codex cuts its text when the model prints it. */
  isLong?: boolean;
  /** `CLAUDE_SKILL_DIR`. */
  base?: string;
  fork?: Fork;
  notes: Notes;
}

type SkillText = Omit<Resolved, 'bindings'> & Pick<WrittenSkill, 'base' | 'fork' | 'notes' | 'isLong'>;

const KEPT_KEYS = ['argument-hint', 'license', 'compatibility'];

/** From this many copied files on, they crowd a pull request. */
const MANY_COPIES = 20;
/** Git does not read these through a link. */
const GIT_FILE = /^\.git(?:ignore|attributes)$/;

/** Added to the name of a file that is in Codex's way. */
const ASIDE_SUFFIX = '.txt';

const LONG_BINDING =
  'It is longer than one command can show. Unless you were given it whole, read all of it, in parts of 30 KB.';
const SHELL_FORMS = 'A command in backticks after `!`, or in a code block marked `!`,';
const RUN_IT = 'with `CLAUDE_CODE_SESSION_ID=$CODEX_SESSION_ID` exported and each argument quoted. Stop if one fails.';
const SHELL_BINDINGS: Record<Traits['shellRunner'], string> = {
  runtime: `${SHELL_FORMS} stands for its output. If cc2codex gave the results, with this text or in this turn, use them and do not run it again. Otherwise run each first, ${RUN_IT}`,
  model: `${SHELL_FORMS} stands for its output. Run each first in PowerShell. Stop if one fails.`,
  nobody: `${SHELL_FORMS} is switched off here. Do not run it.`,
};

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
  return { folder, notes, isOffered: offer.isOffered && !hidesItself, ...rest };
}

/** A skill that Codex reads already, with no conversion. */
function readInPlace({ skill, offer, traits }: AnalysedSkill, needsPolicy: boolean, context: Context): WrittenSkill {
  const isAffected = needsPolicy || traits.placeholders.length > 0 || variablePlaceholders(skill.body).length > 0;
  const notes = [note(isAffected ? 'skill-read-unconverted' : 'skill-already-in-codex')];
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
      if (GIT_FILE.test(posix.basename(file.path))) return copyOf(file);
      return { path: copyOf(file).path, leadsTo: posix.join(source, file.path) };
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

/**
 * A skill's text as the model gets it: a note, then Claude's text with its variables filled in. The note lets the
 * model do, with no hook, what Claude does before the model reads the text.
 */
function convertedText(analysed: AnalysedSkill, name: string, folder: string, context: Context): SkillText {
  const { skill, traits } = analysed;
  // Not the copy: the sandbox holds that read-only, and it lacks the original's neighbours and ignored files.
  const base = folderInPlace(skill, context);
  const { bindings: variables, text, ...resolved } = resolveVariables(skill.body, skill, context, base);
  const bindings = [...templateBindings(traits), ...variables, ...pathBindings(analysed, base, context)];
  const tools = glossaryLines(traits.claudeTools);
  const fork = forkOf(skill, name, folder, withPreface(text, [...bindings, ...tools]), context);
  if (fork && resolved.holdsSavedValue) fork.agent.isPrivate = true;
  const preface = [...bindings, ...frontmatterBindings(skill), ...tools];
  const isLong = !fork && Buffer.byteLength(withPreface('', preface)) + Buffer.byteLength(text) > WHOLE_OUTPUT_BYTES;
  return {
    text: fork?.stub ?? withPreface(text, [...applying(isLong && LONG_BINDING), ...preface]),
    isLong,
    base,
    fork,
    notes: [...(fork?.notes ?? [])],
    ...resolved,
  };
}

function pathBindings({ skill, traits }: AnalysedSkill, base: string | undefined, context: Context): string[] {
  const { target, options } = context;
  const needsRoot = !target.isEverywhere && (traits.fileMentions.length > 0 || skill.body.includes('.claude/'));
  // A link leads to the original by itself, but `..` does not follow it.
  const needsBase = traits.needsOriginal && (!options.linkSkills || skill.body.includes('../'));
  const hasNested = skill.files.some(({ path }) => isNestedSkillFile(path));
  return applying(
    needsRoot && `Paths in the project start from \`${target.forModel('.')}\`, wherever you are.`,
    base && needsBase && `This skill's folder is \`${target.forModel(base)}\`. Use its scripts and paths from there.`,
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
    traits.fileMentions.length > 0 &&
      'Where `@path` names a file or folder, read it first, unless this turn already gives its contents.',
  );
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
