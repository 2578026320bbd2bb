// How Claude offers a skill, and what its text and scripts ask for.
import { unique } from '../../base/collections.ts';
import { pairsOf, scalarText } from '../../base/json.ts';
import { claudeToolsIn, type NamedTool } from '../../claude/rules/claude-tools.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import {
  inlineShellCommands,
  fileMentionsIn,
  placeholderSpellings,
  type Spelling,
} from '../../claude/rules/template.ts';
import type { Tier } from '../../model/options.ts';
import { type ScopeSetup, type Skill, type TreeFile, valuesOfSetting } from '../../model/setup.ts';
import { PROGRAM_FILE } from '../../model/table/guards.ts';
import { tiersNamedIn } from '../agents/role.ts';
import { flagOf, listField } from '../converter.ts';

/** How Claude offers a skill. */
interface Offer {
  isOffered: boolean;
  canBeTyped: boolean;
  description: string;
  /** When Claude starts to offer it, if not at once. */
  condition?: string;
}

/** What a skill's text asks of Claude. */
export interface Traits {
  argumentNames: string[];
  placeholders: Spelling[];
  shell: string[];
  /** Who runs that shell. */
  shellRunner: 'runtime' | 'model' | 'nobody';
  /** The mentions that look like files, as opposed to `@acme/ui` or `@reviewer`. */
  fileMentions: string[];
  mentions: string[];
  claudeTools: NamedTool[];
  tiers: Tier[];
  /** Codex's sandbox holds that folder read-only. This goes by the skill's text and scripts, so it can miss a write. */
  savesInOwnFolder: boolean;
  gitWrites: string[];
  /** Those of them that Claude runs without asking. */
  approvedGitWrites: string[];
  /** It refers to something beside its own folder. */
  reachesOutside: boolean;
  /** It has paths that hold only in the project's root, where Claude always starts. */
  namesProjectFiles: boolean;
  /** It names a command as `/name`. */
  namesCommands: boolean;
}

export interface AnalysedSkill {
  skill: Skill;
  offer: Offer;
  traits: Traits;
}

const FILE_LIKE =
  /^(?:\.|~\/|\/|\$(?:ARGUMENTS|\d|\{CLAUDE_))|\.[a-z]\w{0,7}(?:#.*)?$|\/$|^(?:[A-Z]\w+file|README|LICENSE)$/;
/** Beyond it a number is a price or the like: nobody types that many words for it. */
const LAST_LIKELY_INDEX = 9;

const OWN_PLACE = String.raw`\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\}|\b(?:this|the) skill(?:'s)? (?:own )?(?:folder|directory)|(?:beside|next to) (?:itself|this file)`;
const SAVES_THERE = new RegExp(
  String.raw`(?:\b(?:sav|writ|append|stor|record|log|cach|add)\w*\b[^.\n]{0,60}? (?:(?:to|in|into|under) )?|\bupdate |[^-=]>>? ?)[\x60"']?(?<!\b(?:from|see|read|run|with|at|using) .?)(?:${OWN_PLACE})`,
  'i',
);
/** How a script finds its own place. */
const SELF = String.raw`(?:dirname[ "-]*\$\{?0|BASH_SOURCE|\{0%/|__file__|__dirname|import\.meta)`;
const ASSIGNMENT = /^\s*(?:(?:const|let|var|export|local|readonly) )?(\w+)(?:: \w+)? ?= ?(.*)/;

/** A value that is read from a file there, or printed by a script there. */
const IS_CONTENT = /read|load|open\(|require|\$\((?:cat |"?\$)/i;

const GIT_VERBS =
  'add|commit|checkout|switch|merge|rebase|reset|restore|stash|tag|cherry-pick|revert|worktree|fetch|pull|push|rm|mv';
const GIT_COMMAND = new RegExp(
  String.raw`git (?<=(?:^[ \t]*(?:\$ )?|(?<!!)\x60|&& )git )(?:${GIT_VERBS})(?![\w-])(?! list)`,
  'gm',
);
const GIT_RULE = new RegExp(String.raw`^git (?:${GIT_VERBS})(?![\w-])(?! list)`);

/** `setups` are the scopes whose settings hold for it, weakest first. */
export function offerOf(skill: Skill, setups: ScopeSetup[]): Offer {
  const { frontmatter, nestedIn } = skill;
  const overrides = new Map(valuesOfSetting(setups, 'skillOverrides').flatMap(pairsOf));
  const override = skill.plugin === undefined ? overrides.get(skill.name) : undefined;
  // Claude ignores `paths` in commands and in plugins.
  const ownPaths = skill.kind === 'skill' && skill.plugin === undefined ? listField(frontmatter.paths) : [];
  const paths = [...ownPaths, ...(nestedIn === undefined ? [] : [`${nestedIn}/**`])];
  const condition = paths.length > 0 && paths.join() !== '**' ? paths.join(', ') : undefined;
  const purpose = [skill.description.trim(), scalarText(frontmatter.when_to_use)].filter(Boolean).join(' - ');
  // Codex rejects a skill with no description.
  const description = (override !== 'name-only' && purpose) || skill.name;
  // Claude offers a plugin's skill only when its frontmatter says what it is for.
  const isUndescribed =
    skill.plugin !== undefined && !scalarText(frontmatter.description) && !scalarText(frontmatter.when_to_use);
  const isManual =
    isUndescribed || override === 'user-invocable-only' || flagOf(frontmatter['disable-model-invocation']);
  return {
    isOffered: override !== 'off' && !isManual,
    canBeTyped: override !== 'off' && flagOf(frontmatter['user-invocable']) !== false,
    description: condition === undefined ? description : `Only for work on ${condition}. ${description}`,
    condition,
  };
}

export function traitsOf(skill: Skill, setups: ScopeSetup[], names: Set<string>): Traits {
  const { body, frontmatter, folder, files } = skill;
  const isShellDisabled = valuesOfSetting(setups, 'disableSkillShellExecution').at(-1) === true;
  const allowRules = setups.flatMap(({ permissions }) => permissions.filter(({ list }) => list === 'allow'));
  const allowedTools = listField(frontmatter['allowed-tools']);
  const approvals = [...allowedTools, ...allowRules.map(({ rule }) => rule)];
  const gitWrites = gitWritesOf(skill, allowedTools);
  const argumentNames = listField(frontmatter.arguments);
  const isLikely = ({ isNamed, index = 0 }: Spelling): boolean => isNamed || index <= LAST_LIKELY_INDEX;
  const mentions = fileMentionsIn(body);
  const isNamedArgument = (mention: string): boolean => argumentNames.some((name) => mention === `$${name}`);
  const fileMentions = mentions.filter((mention) => FILE_LIKE.test(mention) || isNamedArgument(mention));
  return {
    argumentNames,
    placeholders: placeholderSpellings(body, argumentNames).filter(isLikely),
    shell: inlineShellCommands(body),
    shellRunner: isShellDisabled ? 'nobody' : frontmatter.shell === 'powershell' ? 'model' : 'runtime',
    fileMentions,
    mentions,
    claudeTools: claudeToolsIn(body),
    tiers: tiersNamedIn(body),
    savesInOwnFolder: folder !== undefined && (SAVES_THERE.test(body) || files.some(savesBesideItself)),
    gitWrites,
    approvedGitWrites: gitWrites.filter((command) => isPreApproved(command, approvals)),
    reachesOutside: folder !== undefined && /\.\.\/(?<=(?:\]\(|[`\s]|\$\{CLAUDE_SKILL_DIR\}\/)...)/.test(body),
    namesProjectFiles: fileMentions.length > 0 || /\.claude\/(?<!\/\.claude\/)/.test(body),
    namesCommands: (body.match(/\/(?<=(?:^|[\s`(])\/)[\w:-]*\w/g) ?? []).some((word) => names.has(word.slice(1))),
  };
}

function savesBesideItself({ path, bytes, isExecutable }: TreeFile): boolean {
  if (!isExecutable && !PROGRAM_FILE.test(path)) return false;
  const text = new TextDecoder().decode(bytes);
  if (!new RegExp(SELF).test(text)) return false;
  // Minified code has no line that a person wrote.
  const lines = text.split('\n').filter((line) => line.length < 400);
  let place = new RegExp(SELF);
  for (const line of lines) {
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    const isPath = place.test(value) && !IS_CONTENT.test(value);
    if (name && isPath) place = new RegExp(`${place.source}|\\b${name}\\b`);
  }
  const there = `(?:${place.source})`;
  const writes = new RegExp(
    [
      String.raw`(?:[^-=]>>?|\b(?:tee|mkdir|touch)\b[^|;&]*?) ?["']?\$[{(]?${there}`,
      String.raw`\bopen\([^,]*${there}.*["'][wa]b?\+?["']`,
      String.raw`${there}[^=]*\.(?:write_text|write_bytes|mkdir|touch)\(`,
      String.raw`(?:writeFile|appendFile|mkdir|makedirs|createWriteStream)(?:Sync)?\([^,]*${there}`,
    ].join('|'),
  );
  return lines.some((line) => writes.test(line));
}

/** The git commands in its text or its `allowed-tools` that write to `.git`, such as `git commit`. */
function gitWritesOf({ body }: Skill, allowedTools: string[]): string[] {
  const allowed = allowedTools.flatMap((rule) => GIT_RULE.exec(parseRule(rule)?.specifier ?? '')?.[0] ?? []);
  return unique([...allowed, ...(body.match(GIT_COMMAND) ?? [])]);
}

/** Whether one of these allow rules lets Claude run that git command without a question. */
function isPreApproved(command: string, rules: string[]): boolean {
  return rules.some((text) => {
    const { tool, specifier = '*' } = parseRule(text) ?? {};
    return tool === 'Bash' && (specifier.startsWith(command) || /^(?:git[: ]?)?\*$/.test(specifier));
  });
}
