import { unique } from '../../base/collections.ts';
import { shortHash } from '../../base/hash.ts';
import { isJsonObject } from '../../base/json.ts';
import type { Table } from '../../model/table/table.ts';
import type { CodexPayload, Invocation, SessionState } from './invocation.ts';

/** Makes `Invocation.claimForEvent` for one start of the runtime. */
export function eventClaims(payload: CodexPayload, entry: string, state: SessionState): Invocation['claimForEvent'] {
  const answers = new Map<string, boolean>();
  let occurrence: string | undefined;
  return (key) => {
    occurrence ??= countOccurrence(payload, entry, state);
    const isOurs = answers.get(key) ?? state.claim(`once:${occurrence}:${key}`);
    answers.set(key, isOurs);
    return isOurs;
  };
}

/** Counts this Codex event, and names it in the same way in every entry that sees it. */
function countOccurrence(payload: CodexPayload, entry: string, state: SessionState): string {
  const { hook_event_name: event, turn_id: turn, agent_id: agent, tool_use_id: call, tool_name: tool } = payload;
  const subject = event === 'PermissionRequest' ? shortHash(JSON.stringify(payload.tool_input ?? null)) : call;
  const kind = JSON.stringify([event, turn, agent, tool, subject, payload.source]);
  // The same input can come again: Stop in a loop, or a call from a model that reuses ids. Each entry counts the times.
  const count = Number(state.read(`seen:${entry}:${kind}`) ?? 0) + 1;
  state.write(`seen:${entry}:${kind}`, count);
  return kind + count;
}

// One entry runs a command's inline shell, but the hooks that may stop it can belong to any.

/** What one entry's hooks decided about a skill that was typed or picked. */
export type Screening = { isStopped: boolean; skips: (string | null)[] };

export const STOPPED: Screening = { isStopped: true, skips: [] };

const SCREENING_EVENTS = ['UserPromptSubmit', 'UserPromptExpansion', 'PreSkillShellCommand'];
/** An entry that has not shown up by then is one that Codex skips as untrusted. */
const START_MS = 2000;
const FINISH_MS = 120_000;
const POLL_MS = 10;

/** Of the entry that answers for this table. */
function keyOf({ payload }: Invocation, table: Table | undefined): string {
  const entry = table?.bundle ? `bundle:${table.bundle.name}` : table?.scope === 'project' ? 'project' : 'home';
  return `screening:${entry}:${payload.turn_id}:${payload.tool_use_id ?? shortHash(payload.prompt ?? '')}`;
}

/** Without a screening, it says that this entry has started. */
export function tellOtherEntries(invocation: Invocation, screening?: Screening): void {
  invocation.state.write(keyOf(invocation, invocation.own[0]), screening ?? 'started');
}

/** The other entries' tables that have hooks which may stop a command. */
export function screeningTables({ all, own }: Invocation, events: string[] = SCREENING_EVENTS): Table[] {
  return all.filter((table) => !own.includes(table) && table.hooks?.some(({ event }) => events.includes(event)));
}

/** What the entries of these tables decided. One that does not run is left out. */
export async function hearEntriesOf(invocation: Invocation, tables: Table[]): Promise<Screening[]> {
  const keys = unique(tables.map((table) => keyOf(invocation, table)));
  const heard = await Promise.all(keys.map((key) => hear(invocation, key)));
  return heard.filter((screening) => screening !== undefined);
}

/** For each command, the reason of the first entry whose hook skips it. */
export function firstSkips(screenings: Pick<Screening, 'skips'>[]): Screening['skips'] {
  const skips = screenings[0]?.skips ?? [];
  return skips.map((_, index) => screenings.find((one) => one.skips[index])?.skips[index] ?? null);
}

async function hear({ state }: Invocation, key: string): Promise<Screening | undefined> {
  for (const start = Date.now(); ; await new Promise((resume) => setTimeout(resume, POLL_MS))) {
    const said = state.read(key);
    if (isJsonObject(said)) return said as Screening;
    if (Date.now() - start > (said === undefined ? START_MS : FINISH_MS)) return undefined;
  }
}
