import { unique } from '../../../base/collections.ts';
import type { Json, JsonObject } from '../../../base/json.ts';

/** What one hook answered, or several together, in terms of what must happen. */
export interface Verdict {
  /** The reasons for denying the call, rejecting the prompt or going on after Stop. */
  blocks: string[];
  /** Text for the model. */
  contexts: string[];
  /** Text for the user. */
  messages: string[];
  /** Why a person must approve the call. */
  ask?: string;
  /** The call needs no permission prompt, unless it is blocked or asked for too. */
  isAllowed?: boolean;
  /** `continue: false`, with its reason. */
  halt?: string;
  updatedInput?: JsonObject;
  updatedOutput?: Json;
}

export function verdictOf(fields: Partial<Verdict> = {}): Verdict {
  return { blocks: [], contexts: [], messages: [], ...fields };
}

/** Every reason and context is kept. Of two rewrites the later one wins, so pass them in the order that they came. */
export function mergeVerdicts(verdicts: Verdict[]): Verdict {
  const last = <Key extends keyof Verdict>(key: Key): Verdict[Key] | undefined =>
    verdicts.findLast((verdict) => verdict[key] !== undefined)?.[key];
  return {
    blocks: verdicts.flatMap(({ blocks }) => blocks),
    contexts: verdicts.flatMap(({ contexts }) => contexts),
    messages: verdicts.flatMap(({ messages }) => messages),
    ask: last('ask') === undefined ? undefined : unique(verdicts.flatMap(({ ask }) => ask || [])).join('\n'),
    isAllowed: verdicts.some(({ isAllowed }) => isAllowed),
    halt: last('halt'),
    updatedInput: last('updatedInput'),
    updatedOutput: last('updatedOutput'),
  };
}

export function isRefused({ blocks }: Verdict): boolean {
  return blocks.length > 0;
}

export function isRefusedOrHalted(verdict: Verdict): boolean {
  return isRefused(verdict) || verdict.halt !== undefined;
}
