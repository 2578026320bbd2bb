// The list of skills that Codex gives the model: whether it has descriptions, what does not fit, and what one scope's
// settings would hide of another's.
import { applying, sortedBy } from '../../base/collections.ts';
import { pairsOf } from '../../base/json.ts';
import { isSwitchedOn } from '../../claude/rules/settings/values.ts';
import {
  DESCRIPTIONS_KEY,
  catalogBytes,
  catalogLineBytes,
  DESCRIPTION_LIMIT,
  MOST_CATALOG_TOKENS,
} from '../../codex/skills.ts';
import { keyId, valueAt } from '../../codex/toml.ts';
import type { CodexSkill, ConfigKey } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Setting } from '../../model/setup.ts';
import { listNote, earlierScopes, seesAll, unlessChosen, usersChoice, type Context } from '../converter.ts';
import { offerOf } from './traits.ts';

interface Listed {
  id: string;
  name: string;
  description: string;
}

const BUDGET_KEY = ['skills', 'max_context_tokens'];
const BUDGET_REASON = "Makes room for the skills' descriptions, which Codex would cut.";
const DESCRIPTIONS_REASON = 'The model picks a skill by its description, and would see only the names.';

/**
 * Claude's skills trigger on their descriptions, which Codex leaves out unless told, and cuts where room is short.
 * `notes` has one, by its id, for each offered skill that the model will not see in full.
 */
export function catalogOf(skills: CodexSkill[], context: Context): { config: ConfigKey[]; notes: Map<string, Note> } {
  const own = listedOf(skills);
  const notes = new Map<string, Note>();
  if (own.length === 0) return { config: [], notes };
  const earlier = earlierScopes(context);
  const listed = [...listedOf(earlier.flatMap((scope) => scope.skills)), ...sortedBy(own, ({ name }) => name)];
  // The project and the home cannot see each other. While each takes under half of the room, both fit.
  const isShort = seesAll(context) ? bytesOf(listed) > catalogBytes() : bytesOf(own) > catalogBytes() / 2;
  const budget = isShort ? unlessChosen(BUDGET_KEY, MOST_CATALOG_TOKENS, BUDGET_REASON, context) : [];

  const keys = [...budget, ...earlier.flatMap(({ config }) => config)];
  const isRaised = keys.some(({ key }) => keyId(key) === keyId(BUDGET_KEY));
  const tokens = isRaised ? MOST_CATALOG_TOKENS : valueAt(context.existing.config, BUDGET_KEY);
  let room = typeof tokens === 'number' ? catalogBytes(tokens) : catalogBytes();
  const unlisted = new Set<Listed>();
  for (const skill of listed) {
    room -= catalogLineBytes(skill.name);
    if (room < 0) unlisted.add(skill);
  }
  const longest = evenShare(listed.map(lengthOf), Math.max(room, 0));
  const areDescriptionsOff = usersChoice(DESCRIPTIONS_KEY, context) === true;
  for (const skill of own) {
    const isCut = skill.description.length > DESCRIPTION_LIMIT || lengthOf(skill) > longest;
    if (unlisted.has(skill)) notes.set(skill.id, note('skill-not-listed'));
    else if (areDescriptionsOff) notes.set(skill.id, note('skill-descriptions-off'));
    else if (isCut) notes.set(skill.id, note('skill-description-cut'));
  }
  return { config: [...unlessChosen(DESCRIPTIONS_KEY, false, DESCRIPTIONS_REASON, context), ...budget], notes };
}

function listedOf(skills: CodexSkill[]): Listed[] {
  return skills.flatMap(({ source: { id }, name, description }) => (description ? { id, name, description } : []));
}

function bytesOf(listed: Listed[]): number {
  return listed.reduce((sum, skill) => sum + catalogLineBytes(skill.name) + lengthOf(skill), 0);
}

function lengthOf({ description }: Listed): number {
  return Buffer.byteLength(description.slice(0, DESCRIPTION_LIMIT));
}

/** Codex cuts the longest descriptions to one length, so that all fit. */
function evenShare(lengths: number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - index);
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

/** For the item of a `skillOverrides` or `enabledPlugins` setting. */
export function switchNote(setting: Setting, context: Context): Note | false {
  const met = seesAll(context) ? new Set(stillOffered(context)) : undefined;
  const own = new Set(context.setup.skills.map(({ name }) => name));
  const isOfOtherScope = (name: string): boolean =>
    met?.has(name) ?? (setting.key[0] === 'skillOverrides' ? !own.has(name) : !context.target.isEverywhere);
  return listNote('skill-switch-of-other-scope', skillsSwitchedOff([setting]).filter(isOfOtherScope));
}

export function switchGuidance(context: Context): string[] {
  const names = seesAll(context) ? stillOffered(context) : [];
  if (names.length === 0) return [];
  return [`Do not pick these skills or agents yourself, even if they are offered: ${names.join(', ')}.`];
}

/** What Claude hides from the model in this project, and the user's or the project's output offers. */
function stillOffered({ setup: local, before }: Context): string[] {
  const [user, project] = [before.user?.setup, before.project?.setup];
  // A plugin that the project has outranks the home's choice.
  const fromHome = user?.settings.filter(({ key }) => key[0] !== 'enabledPlugins') ?? [];
  const off = skillsSwitchedOff([...fromHome, ...(project?.settings ?? []), ...local.settings]);
  const offered = applying(user, project).flatMap((setup) => {
    const parts = [...setup.skills.filter((skill) => offerOf(skill, [setup]).isOffered), ...setup.agents];
    return parts.flatMap(({ kind, name, plugin }) => (plugin ? `${plugin}:*` : kind === 'agent' ? [] : name));
  });
  return off.filter((name) => offered.includes(name));
}

/** Skills by name, and plugins as `name:*`. Later settings win. */
function skillsSwitchedOff(settings: Setting[]): string[] {
  const choices = settings.flatMap(({ key: [key], value }) =>
    pairsOf(value).flatMap(([name, choice]): [string, boolean][] => {
      if (key === 'skillOverrides') return [[name, choice === 'off' || choice === 'user-invocable-only']];
      const isPlugin = key === 'enabledPlugins' && !name.endsWith('@builtin');
      return isPlugin ? [[`${name.replace(/@[^@]*$/, '')}:*`, !isSwitchedOn(name, choice)]] : [];
    }),
  );
  return [...new Map(choices)].flatMap(([name, isOff]) => (isOff ? name : []));
}
