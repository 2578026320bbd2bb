// Claude's three sizes of model, which `--model` maps to Codex's models.

export const TIERS = ['haiku', 'sonnet', 'opus'] as const;
export type Tier = (typeof TIERS)[number];
export type ModelMap = Partial<Record<Tier, string>>;

/** For an alias such as `opus[1m]`, or a full id such as `claude-haiku-4-5`. */
export function tierOf(model: string): Tier | undefined {
  return TIERS.find((tier) => model.toLowerCase().includes(tier));
}
