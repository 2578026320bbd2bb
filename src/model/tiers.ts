// Claude's three sizes of model, which `--model` maps to Codex's models.
import { UserError } from '../base/errors.ts';

export const TIERS = ['haiku', 'sonnet', 'opus'] as const;
export type Tier = (typeof TIERS)[number];
export type ModelMap = Partial<Record<Tier, string>>;

/** No space or quote, so a name is safe in a sentence for the model and in a command to paste. */
export const MODEL_NAME = /^\w[\w.:/@+-]*$/;

/** For an alias such as `opus[1m]`, or a full id such as `claude-haiku-4-5`. */
export function tierOf(model: string): Tier | undefined {
  return TIERS.find((tier) => model.toLowerCase().includes(tier));
}

/** Applies each `TIER=NAME`. With no name, the tier is forgotten. */
export function withModelFlags(flags: string[], stored: ModelMap = {}): ModelMap | undefined {
  const given = new Map(flags.map(parseModelFlag));
  const pairs = TIERS.map((tier) => [tier, given.get(tier) ?? stored[tier]]).filter(([, name]) => name);
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

function parseModelFlag(flag: string): [Tier, string] {
  const [, word, name = ''] = /^(\w+)=(.*)$/s.exec(flag) ?? [];
  const tier = TIERS.find((one) => one === word?.toLowerCase());
  if (tier && (name === '' || MODEL_NAME.test(name))) return [tier, name];
  throw new UserError(
    `--model ${flag}: give haiku, sonnet or opus, then "=", then the name of a Codex model.`,
    'For example: --model haiku=gpt-6-luna. `codex debug models` lists the names.',
  );
}
