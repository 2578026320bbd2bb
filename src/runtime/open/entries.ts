// Which entry acts. For one event Codex starts the home's entry, the project's and each bundle's, all at once, and
// silently skips any that is not trusted. So each runs only its own tables, and none can count on another:
//   - work that must be done once goes to the first entry that claims it;
//   - an entry whose work depends on another's hooks reads that one's report on the event;
//   - a bundle's entry signs in, since nothing else tells the others of its table.
// All of this passes through the conversation's state.
import { unique } from '../../base/collections.ts';
import { shortHash } from '../../base/hash.ts';
import type { Json } from '../../base/json.ts';
import { verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Table } from '../../model/table/table.ts';
import type { CodexPayload, Invocation } from './invocation.ts';
import type { SessionState } from './state.ts';

/**
 * `screening`: what its hooks decided about a skill. `no-yes`: it has no approval for Codex's question.
 * `translation`: whether its hooks changed a call that the runtime translates.
 */
type ReportTopic = 'screening' | 'no-yes' | 'translation';

/** The report of an entry that is still at work. */
export const STARTED = 'started';

/** An entry that has not shown up by then is one that Codex skips. */
const START_MS = 2000;
const FINISH_MS = 120_000;
const POLL_MS = 10;
const BUNDLES = 'bundles';

/** The entry that answers for a table, unless the home's stands in for the project's. */
export function entryOf({ bundle, scope }: Table): string {
  if (bundle) return `bundle:${bundle.name}`;
  return scope === 'project' ? 'project' : 'home';
}

/** The tables that an entry runs. `runsProject` is true for the project's own entry, and for one that stands in. */
export function tablesRunBy(entry: string, tables: Table[], runsProject: boolean): Table[] {
  return tables.filter((table) => (entryOf(table) === 'project' ? runsProject : entryOf(table) === entry));
}

/** Makes `Invocation.claimForEvent` for one event. */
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

/** Each entry checks the rules of every scope. Codex would show both refusals, and one is enough to stop the call. */
export function refusedOnce(invocation: Invocation, verdict: Verdict): Verdict {
  const { all, own, payload } = invocation;
  if (all.length === own.length) return verdict;
  const isRefused = verdict.blocks.length > 0;
  // A call that passes is claimed too, so that the entries count alike when a model reuses its ids.
  // Only the same reason counts: the entry that gave another may be killed, and then decide otherwise.
  const isFirst = invocation.claimForEvent(
    isRefused ? shortHash(JSON.stringify([payload.tool_input, verdict.blocks])) : 'passed',
  );
  return isRefused && !isFirst ? verdictOf({ contexts: verdict.contexts, messages: verdict.messages }) : verdict;
}

/** Tells the other entries what this one has found, on behalf of all its tables. */
export function report(invocation: Invocation, topic: ReportTopic, finding: Json): void {
  for (const key of reportKeys(invocation, topic, invocation.own)) invocation.state.write(key, finding);
}

/** Whether the entries of all these tables have reported by now. */
export function haveReported(invocation: Invocation, topic: ReportTopic, tables: Table[]): boolean {
  return reportKeys(invocation, topic, tables).every((key) => invocation.state.read(key) !== undefined);
}

/** Waits for the findings of these tables' entries. One that does not run is left out. */
export async function awaitReports(invocation: Invocation, topic: ReportTopic, tables: Table[]): Promise<Json[]> {
  const awaitOne = async (key: string): Promise<Json[]> => {
    for (const start = Date.now(); ; await new Promise((resume) => setTimeout(resume, POLL_MS))) {
      const finding = invocation.state.read(key);
      if (finding !== undefined && finding !== STARTED) return [finding];
      if (Date.now() - start > (finding === undefined ? START_MS : FINISH_MS)) return [];
    }
  };
  return (await Promise.all(reportKeys(invocation, topic, tables).map(awaitOne))).flat();
}

/** Neither a prompt nor a question of Codex's has an id. */
function reportKeys({ payload }: Invocation, topic: ReportTopic, tables: Table[]): string[] {
  const { turn_id: turn, tool_use_id: call, prompt, tool_name: tool, tool_input: input } = payload;
  const subject = call ?? shortHash(prompt ?? JSON.stringify([tool, input]));
  return unique(tables.map(entryOf)).map((entry) => `${topic}:${entry}:${turn}:${subject}`);
}

/** The folders of the other bundles whose entries run in this conversation. The one in `own` signs in. */
export function otherBundleRoots(state: SessionState, own: string | undefined): string[] {
  if (own !== undefined) state.addLine(BUNDLES, own);
  return state.lines(BUNDLES).filter((root) => root !== own);
}
