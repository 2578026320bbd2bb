import { scalarText } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import { lackingCounterpart } from '../../claude/rules/claude-tools.ts';
import { unmappedNotes } from '../agents/role.ts';
import type { Context } from '../converter.ts';
import { listField } from '../frontmatter.ts';
import type { AnalysedSkill } from './traits.ts';

const ACTIVE_KEYS = [
  'name',
  'description',
  'when_to_use',
  'argument-hint',
  'arguments',
  'disable-model-invocation',
  'user-invocable',
  'allowed-tools',
  'disallowed-tools',
  'model',
  'effort',
  'context',
  'agent',
  'background',
  'hooks',
  'paths',
  'shell',
];
/** They describe the skill to people and change nothing in either tool. */
const KEYS_FOR_PEOPLE = ['metadata', 'license', 'compatibility', 'version', 'author', 'tags'];
const SKILL_KEYS = new Set([...ACTIVE_KEYS, ...KEYS_FOR_PEOPLE]);
const BY_LETTERS = new Map([...ACTIVE_KEYS.map((key) => [letters(key), key] as const), ['tools', 'allowed-tools']]);

/** Where the converted skill differs from Claude's. */
export function differenceNotes(analysed: AnalysedSkill, hasRole: boolean, context: Context): Note[] {
  const { skill, offer, traits } = analysed;
  const notes = [
    !offer.canBeTyped && note('skill-can-be-typed'),
    offer.isOffered && offer.condition !== undefined && note('skill-always-offered', offer.condition),
    listField(skill.frontmatter['allowed-tools']).length > 0 && note('skill-allowed-tools'),
    ...(hasRole ? [] : rolelessNotes(analysed)),
    traits.shell.length > 0 && traits.shellRunner === 'model' && note('skill-powershell'),
    traits.approvedGitWrites.length > 0 && note('skill-writes-git', traits.approvedGitWrites.join(', ')),
    ...unmappedNotes('skill-subagent-model', traits.tiers, context),
  ];
  return notes.filter((found) => found !== false).concat(keyNotes(skill));
}

/** What the role of a skill with `context: fork` would settle, or have its own notes for. */
function rolelessNotes({ skill: { frontmatter }, traits }: AnalysedSkill): (Note | false)[] {
  const chosen = ['model', 'effort'].flatMap((key) => {
    const value = scalarText(frontmatter[key]);
    return value === undefined || value === 'inherit' ? [] : `${key}: ${value}`;
  });
  const disallowed = listField(frontmatter['disallowed-tools']);
  const lacking = lackingCounterpart(traits.claudeTools);
  return [
    frontmatter.context === 'fork' && note('skill-fork', scalarText(frontmatter.agent)),
    chosen.length > 0 && note('skill-model', chosen.join(', ')),
    disallowed.length > 0 && note('skill-disallowed-tools', disallowed.join(', ')),
    lacking !== '' && note('skill-claude-tools', lacking),
  ];
}

function keyNotes({ frontmatter }: Skill): Note[] {
  const strange = Object.keys(frontmatter).filter((key) => !SKILL_KEYS.has(key));
  if (strange.length === 0) return [];
  const misspelt = strange.flatMap((key) => {
    const meant = BY_LETTERS.get(letters(key));
    return meant === undefined ? [] : `${key} for ${meant}`;
  });
  const unknown = strange.filter((key) => !BY_LETTERS.has(letters(key)));
  return [
    ...(misspelt.length > 0 ? [note('skill-misspelt-key', misspelt.join(', '))] : []),
    ...(unknown.length > 0 ? [note('skill-unknown-key', unknown.join(', '))] : []),
  ];
}

function letters(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}
