/** In the order of precedence: an item takes the last one that its conversion or any of its notes names. */
export const OUTCOMES = ['native', 'wrapped', 'partial', 'manual', 'skipped', 'invalid'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const OUTCOME_MEANINGS: Record<Outcome, string> = {
  native: 'Codex does it by itself',
  wrapped: 'Same behaviour, through the runtime',
  partial: 'Works, with a stated difference',
  manual: 'Not converted; the note says what to do',
  skipped: 'Nothing lost: off in Claude too, excluded, or without meaning in Codex',
  invalid: 'Claude cannot read it either',
};

export function isConverted(outcome: Outcome): boolean {
  return outcome === 'native' || outcome === 'wrapped' || outcome === 'partial';
}

/** It needs a person, and `--strict` fails on it. */
export function isLeftBehind({ outcome }: { outcome: Outcome }): boolean {
  return outcome === 'manual' || outcome === 'invalid';
}
