import type { Hint } from '../../model/plan.ts';
import type { ConvertedScope } from '../converter.ts';

/** Offers `--renew-entries` where a scope has released hook entries, or says what renewing them costs. */
export function renewalHints(scopes: ConvertedScope[], isRenewing: boolean | undefined): Hint[] {
  const hasReleased = ({ existing, events }: ConvertedScope): boolean =>
    events.length > 0 && Boolean(existing.releasedEvents?.length);
  if (!scopes.some(hasReleased)) return [];
  if (isRenewing) {
    return [
      {
        message:
          'Renewed hook entries must be trusted again, by you and by each teammate. Until then Codex skips them.',
        fix: 'Each person runs `cc2codex apply --trust`, or accepts the prompt when `codex` starts.',
      },
    ];
  }
  return [
    {
      message:
        'The hook entries are those of cc2codex 0.1.0, kept so that they stay trusted. Newer ones find Node outside ' +
        "`PATH`, start it less often, and keep Stop hooks working when the shell's start-up file prints.",
      fix: 'Run `cc2codex apply --renew-entries --trust`. Each teammate must then trust them again.',
    },
  ];
}
