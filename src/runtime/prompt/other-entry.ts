// One entry runs a command's inline shell, but the hooks that may stop it can belong to either.
import { isJsonObject } from '../../model/json.ts';
import { shortHash } from '../../model/layout.ts';
import type { Invocation } from '../invocation.ts';

/** What one entry's hooks decided about a typed command. */
export type Screening = { isStopped: boolean; skips: (string | null)[] };

const SCREENING_EVENTS = ['UserPromptSubmit', 'UserPromptExpansion', 'PreSkillShellCommand'];
/** An entry that has not shown up by then is one that Codex skips as untrusted. */
const START_MS = 2000;
const FINISH_MS = 120_000;
const POLL_MS = 10;

function keyOf({ payload }: Invocation, isHome: boolean): string {
  return `screening:${isHome ? 'home' : 'project'}:${payload.turn_id}:${shortHash(payload.prompt ?? '')}`;
}

/** Without a screening, it says that this entry has started. */
export function tellOtherEntry(invocation: Invocation, screening?: Screening): void {
  invocation.state.write(keyOf(invocation, invocation.entry === 'home'), screening ?? 'started');
}

export function othersMayScreen({ all, own }: Invocation): boolean {
  return all.some(
    (table) => !own.includes(table) && table.hooks?.some(({ event }) => SCREENING_EVENTS.includes(event)),
  );
}

/** Nothing when the other entry does not run. */
export async function hearOtherEntry(invocation: Invocation): Promise<Screening | undefined> {
  const key = keyOf(invocation, invocation.entry !== 'home');
  for (const start = Date.now(); ; await new Promise((resume) => setTimeout(resume, POLL_MS))) {
    const said = invocation.state.read(key);
    if (isJsonObject(said)) return said as Screening;
    if (Date.now() - start > (said === undefined ? START_MS : FINISH_MS)) return undefined;
  }
}
