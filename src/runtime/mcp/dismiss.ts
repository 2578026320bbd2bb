// Ends the ask relay when `codex exec` has no more calls to make. Codex would end it too, but then waits two seconds
// for a process that it has not reaped. One that goes earlier it reaps after half a second. It must not go before the
// last call, since its hook entry would fail on each later one.
import { setTimeout as pause } from 'node:timers/promises';
import { namesIn } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { isRefused, isRefusedOrHalted, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { ASK_MODE, entryMark, ENTRY_ROOTS, ONE_TURN_COMMANDS } from '../../model/protocol.ts';
import type { Table } from '../../model/table/table.ts';
import { isInBackground } from '../hooks/select.ts';
import { entryOf } from '../open/entries.ts';
import type { Invocation } from '../open/invocation.ts';
import { codexOptions, findCodex } from '../system/codex.ts';
import { familyOf, type ListedProcess } from '../system/family.ts';
import { isUnattended } from '../transcript/turn.ts';

const POLLS = 200;
const POLL_MS = 5;

/** Takes the verdict on a prompt. */
export async function dismissingAtPrompt(invocation: Invocation, verdict: Verdict): Promise<Verdict> {
  const isOver = isRefusedOrHalted(verdict) && invocation.payload.agent_id === undefined;
  if (isOver && isScripted(invocation)) await endRelays();
  return verdict;
}

/** Takes the verdict on Stop. */
export async function dismissingAtStop(invocation: Invocation, verdict: Verdict): Promise<Verdict> {
  if (isScripted(invocation) && haveAllLetGo(invocation, !isRefused(verdict))) await endRelays();
  return verdict;
}

/** With neither a transcript nor Codex's options, it is not sure that nobody is there. */
function isScripted(invocation: Invocation): boolean {
  return isUnattended(invocation) && Boolean(invocation.payload.transcript_path ?? codexOptions());
}

/** Each entry notes its answer before it reads the others', so the last one sees them all. Stop may come again. */
function haveAllLetGo(invocation: Invocation, letsGo: boolean): boolean {
  const { state, entry, payload } = invocation;
  const own = entry.startsWith('project:') ? entryMark(entry.slice('project:'.length)) : entry;
  const answersOf = (name: string): string => `stop-answers:${name}:${payload.turn_id}`;
  const earlier = state.read(answersOf(own));
  const answers = [...(Array.isArray(earlier) ? earlier : []), letsGo];
  state.write(answersOf(own), answers);
  return [own, ...prolongingEntries(invocation)].every((name) => {
    const given = state.read(answersOf(name));
    return Array.isArray(given) && given[answers.length - 1] === true;
  });
}

/** Those that may refuse to stop. A project's goes by its mark, which is there only if Codex runs it. */
function prolongingEntries({ all, state }: Invocation): string[] {
  const mayProlong = ({ hooks = [] }: Table): boolean =>
    hooks.some(({ event, handler }) => event === 'Stop' || isInBackground(handler));
  const entries = all.filter(mayProlong).map(entryOf);
  const marks = namesIn(`${state.folder}/${ENTRY_ROOTS}`);
  // Of several projects an entry has one table.
  const projects = marks.length > 1 || entries.includes('project') ? marks : [];
  return [...entries.filter((entry) => entry !== 'project'), ...projects];
}

/** Each subagent has a relay too, and each relay leads a process group. */
async function endRelays(): Promise<void> {
  const codex = findCodex();
  const family = codex ? await familyOf(codex.pid) : [];
  // Any other Codex may have a person in another conversation.
  if (!family.some(({ pid, args }) => pid === codex?.pid && args.some((word) => ONE_TURN_COMMANDS.includes(word))))
    return;
  const signal = (pid: number, name: 'SIGTERM' | 0): boolean => attempt(() => process.kill(-pid, name)) === true;
  const relays = family.filter(isRelay).filter(({ pid }) => signal(pid, 'SIGTERM'));
  for (let poll = 0; poll < POLLS && relays.some(({ pid }) => signal(pid, 0)); poll++) await pause(POLL_MS);
}

function isRelay({ args }: ListedProcess): boolean {
  return args.at(-1) === ASK_MODE && args.at(-3) === '--' && args.some((word) => word.includes('mcp-launcher.mjs'));
}
