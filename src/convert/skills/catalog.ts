// The list of skills that Codex gives the model: whether it has descriptions, and what does not fit.
import { catalogBytes, catalogLineBytes, DESCRIPTION_LIMIT } from '../../codex/skills.ts';
import { keyId, valueAt } from '../../codex/toml.ts';
import { collect, sortedBy } from '../../model/collections.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { KeyOutput } from '../../model/output.ts';
import type { Context } from '../converter.ts';
import { offerOf, skillSettings } from './traits.ts';

export interface Listed {
  name: string;
  description: string;
}

const DESCRIPTIONS_KEY = ['features', 'omit_skill_descriptions'];

/** Claude's skills trigger on their descriptions, which Codex leaves out unless told. */
export function descriptionsSwitch(context: Context): KeyOutput[] {
  if (usersChoice(context) !== undefined) return [];
  return [{ type: 'key', path: context.layout.config, key: DESCRIPTIONS_KEY, value: false }];
}

/** The note for each of this scope's offered skills that the model will not see in full. */
export function catalogNotes(own: Listed[], context: Context): Map<string, Note> {
  const notes = new Map<string, Note>();
  if (own.length === 0) return notes;
  const listed = [...listedEarlier(context), ...sortedBy(own, ({ name }) => name)];
  let room = budgetOf(context);
  for (const { name } of listed) {
    room -= catalogLineBytes(name);
    if (room < 0) notes.set(name, note('skill-not-listed'));
  }
  const lengths = listed.map(({ description }) => Math.min(description.length, DESCRIPTION_LIMIT));
  const longest = evenShare(lengths, Math.max(room, 0));
  const areDescriptionsOff = usersChoice(context) === true;
  for (const { name, description } of own.filter((skill) => !notes.has(skill.name))) {
    if (areDescriptionsOff) notes.set(name, note('skill-descriptions-off'));
    else if (description.length > longest) notes.set(name, note('skill-description-cut'));
  }
  return notes;
}

/** Codex cuts the longest descriptions to one length, so that all fit. */
function evenShare(lengths: number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - index);
    if (length > share) return share;
    left -= length;
  }
  return DESCRIPTION_LIMIT;
}

function listedEarlier({ personal }: Context): Listed[] {
  return collect(Object.values(personal?.before ?? {}), ({ setup }) => {
    const settings = skillSettings(setup, {});
    return collect(setup.skills, (skill) => {
      const { isOffered, description } = offerOf(skill, settings);
      return isOffered ? { name: skill.name, description } : undefined;
    });
  });
}

function usersChoice({ existing: { config, sharedKeys = [] } }: Context): unknown {
  return sharedKeys.map(keyId).includes(keyId(DESCRIPTIONS_KEY)) ? undefined : valueAt(config, DESCRIPTIONS_KEY);
}

function budgetOf({ existing: { config } }: Context): number {
  const tokens = valueAt(config, ['skills', 'max_context_tokens']);
  return typeof tokens === 'number' ? catalogBytes(tokens) : catalogBytes();
}
