// Which Codex model stands for one of Claude's. Only `--model` says, since a name that Codex lacks breaks the agent.
import { note, type Note, type NoteCode } from '../model/notes/index.ts';
import type { Hint } from '../model/plan.ts';
import { tierOf, TIERS, type Tier } from '../model/tiers.ts';
import type { Context } from './converter.ts';

/** What the report offers. They are never written unasked. */
const SUGGESTED: Record<Tier, string> = { haiku: 'gpt-6-luna', sonnet: 'gpt-6.2-sol', opus: 'gpt-6.3-astra' };

export function mappedModel(claudeModel: string | undefined, { options }: Context): string | undefined {
  const tier = tierOf(claudeModel ?? '');
  return tier && options.models?.[tier];
}

/** The note for those of Claude's models that are not mapped, with the command that would map them. */
export function unmappedNotes(code: NoteCode, claudeModels: string[], context: Context): Note[] {
  const unmapped = claudeModels.filter((model) => model !== 'inherit' && !mappedModel(model, context));
  return unmapped.length > 0 ? [note(code, unmapped.join(', '), commandFor(unmapped, context))] : [];
}

/** One command for all the models that a scope asks for. */
export function modelHints(claudeModels: string[], context: Context): Hint[] {
  const snippet = commandFor(claudeModels, context);
  const message = "Agents that ask for one of Claude's models run on their parent's.";
  return snippet ? [{ message, fix: 'To give each tier a Codex model of your choice:', snippet }] : [];
}

function commandFor(claudeModels: string[], context: Context): string | undefined {
  const tiers = TIERS.filter(
    (tier) => claudeModels.some((model) => tierOf(model) === tier) && !mappedModel(tier, context),
  );
  return tiers.length > 0
    ? `cc2codex apply ${tiers.map((tier) => `--model ${tier}=${SUGGESTED[tier]}`).join(' ')}`
    : undefined;
}

/** The models that a text chooses for subagents, as in "use a Haiku agent". */
export function tiersNamedIn(text: string): Tier[] {
  return TIERS.filter((tier) => new RegExp(`\\b${tier} (?:sub-?)?agents?\\b`, 'i').test(text));
}
