// How Claude offers a skill, and which of Claude's features its text uses.
import { pairsOf, scalarText } from '../../base/json.ts';
import { claudeToolsIn, type NamedTool } from '../../claude/rules/claude-tools.ts';
import {
  inlineShellCommands,
  fileMentionsIn,
  placeholderSpellings,
  type Spelling,
} from '../../claude/rules/template.ts';
import { type ScopeSetup, type Skill, valuesOfSetting } from '../../model/setup.ts';
import { PROGRAM_FILE } from '../../model/table/guards.ts';
import { type Context, flagOf, listField, setupsFor, skillWordsFor } from '../converter.ts';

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
  /** It has scripts or `../` paths, which a copy of its folder may not serve. */
  needsOriginal: boolean;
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

export function traitsOf(skill: Skill, context: Context): Traits {
  const { body, frontmatter, folder, files } = skill;
  const isShellDisabled = valuesOfSetting(setupsFor(context), 'disableSkillShellExecution').at(-1) === true;
  const argumentNames = listField(frontmatter.arguments);
  const isLikely = ({ isNamed, index = 0 }: Spelling): boolean => isNamed || index <= LAST_LIKELY_INDEX;
  const mentions = fileMentionsIn(body);
  const isNamedArgument = (mention: string): boolean => argumentNames.some((name) => mention === `$${name}`);
  const fileMentions = mentions.filter((mention) => FILE_LIKE.test(mention) || isNamedArgument(mention));
  const hasScripts = files.some(({ path, isExecutable }) => isExecutable || PROGRAM_FILE.test(path));
  return {
    argumentNames,
    placeholders: placeholderSpellings(body, argumentNames).filter(isLikely),
    shell: inlineShellCommands(body),
    shellRunner: isShellDisabled ? 'nobody' : frontmatter.shell === 'powershell' ? 'model' : 'runtime',
    fileMentions,
    mentions,
    // The steps that use an allowed tool may stand in another file.
    claudeTools: claudeToolsIn([body, ...listField(frontmatter['allowed-tools'])].join('\n'), skillWordsFor(context)),
    needsOriginal: folder !== undefined && (hasScripts || body.includes('../')),
  };
}
