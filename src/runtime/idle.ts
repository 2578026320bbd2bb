// Spares the start of Node for events with nothing to do. After each run the runtime leaves hook.sh a note for this
// conversation: which events are idle, and which files that rests on. hook.sh heeds it while their checksums stay.
import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { unique } from '../base/collections.ts';
import { writeAtomically, textAt } from '../base/disk.ts';
import { isToolEvent, matchesTool } from '../claude/rules/hooks/declared.ts';
import { CODEX_EVENTS, type CodexEvent, isGuardEvent, codexEventsOf } from '../model/hooks.ts';
import { DRILL_MODEL } from '../model/protocol.ts';
import { hasLimits, isGuardRule, type TableHook } from '../model/table/guards.ts';
import type { Table } from '../model/table/table.ts';
import { hasKeptFiles } from './events/changes.ts';
import { isCountingStops } from './events/stop.ts';
import { placesOf } from './hook-files/places.ts';
import { hasRolelessAgentRun } from './events/roleless-agents.ts';
import { isInBackground } from './hooks/select.ts';
import { isDebugging, takeVariable } from './open/environment.ts';
import type { Invocation } from './open/invocation.ts';
import { knownStartUpOutput } from './system/shells.ts';
import { isUnattended } from './transcript/turn.ts';

/** Where hook.sh looks for the note, and the checksums that it took before this run read any file. */
export interface IdleNote {
  path?: string;
  checksums?: string;
  /** The entry's own folder of output. A copy of its programs may be what runs. */
  folder: string;
}

const ALL_EVENTS = Object.keys(CODEX_EVENTS) as CodexEvent[];
/** A context begins or a prompt comes, so the sources are looked at again. Or a command asks to leave the sandbox. */
const NEVER_IDLE: CodexEvent[] = [
  'SessionStart',
  'UserPromptSubmit',
  'SubagentStart',
  'PostCompact',
  'PermissionRequest',
];
const BEFORE_CALL: CodexEvent[] = ['PreToolUse', 'PermissionRequest'];
const AFTER_WORK: CodexEvent[] = ['PostToolUse', 'Stop', 'SubagentStop'];
/** A call begins, or a turn's calls end. When a single call ended, the transcript tells. */
const AROUND_CALLS: CodexEvent[] = ['PreToolUse', 'Stop', 'SubagentStop', 'Interrupt'];
const COMPACTED_AGENT = 'compacted-agent';

/**
 * The further events on which each part of a table gives work. Hooks, instructions, skills and agents are judged
 * row by row. A part from a newer version keeps all events busy.
 */
const WORK: Record<keyof Table, CodexEvent[]> = {
  version: [],
  scope: [],
  isUnguarded: [],
  hasAskRelay: BEFORE_CALL,
  hooks: [],
  settings: [],
  shellEnv: [],
  sandboxOnDisk: [],
  additionalDirectories: [],
  instructionFiles: [],
  plugins: [],
  memory: [],
  pluginOptions: [],
  follows: [],
  waitingGuards: BEFORE_CALL,
  permissions: BEFORE_CALL,
  grants: BEFORE_CALL,
  agents: [],
  models: [],
  skills: [],
  servers: BEFORE_CALL,
  instructions: [],
  worktreeInstructions: [],
  packages: [],
  runsProjectTable: [],
  bundle: [],
};

export function takeIdleNote(folder: string): IdleNote {
  return { folder, path: takeVariable('CC2CODEX_NOTE'), checksums: takeVariable('CC2CODEX_CHECKSUMS') };
}

export function leaveIdleNote(invocation: Invocation, { path, checksums = '', folder }: IdleNote): void {
  const { payload, own, state, readFrom, watched = [] } = invocation;
  if (payload.hook_event_name === 'PreToolUse') {
    for (const key of own.map((table) => checkedKey(invocation, table))) if (!state.read(key)) state.write(key, true);
  }
  if (payload.hook_event_name === 'PostCompact' && payload.agent_id !== undefined) state.write(COMPACTED_AGENT, true);
  if (path === undefined) return;
  const busy = busyEvents(invocation);
  const idle = ALL_EVENTS.filter((event) => !busy.includes(event));
  // A bundle's table is found beside its runtime.
  const program = ['runtime.mjs', 'table.json', '../hooks.json'].map((name) => resolve(folder, name));
  const lines = [idle.join(' '), checksums, ...unique([...program, ...readFrom, ...watched])];
  const text = lines.some((line) => line.includes('\n')) ? '' : `${lines.join('\n')}\n`;
  if (textAt(path) === text) return;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, text);
  } catch {
    // Without a note that fits the files, every event starts Node.
  }
}

function busyEvents(invocation: Invocation): CodexEvent[] {
  const { own, all, payload, state, staysAwake, isIncomplete } = invocation;
  const isUnusual = isIncomplete || payload.model === DRILL_MODEL || isDebugging(invocation);
  if (staysAwake || isUnusual || knownStartUpOutput(state)) return ALL_EVENTS;
  const parts = own.flatMap((table) => Object.entries(table).filter(([, value]) => isFilled(value)));
  const hooks = own.flatMap((table) => table.hooks ?? []);
  const hookEvents = hooks.flatMap(eventsOfHook);
  const isUnchecked = (table: Table): boolean => hasSharedChecks(table) && !state.read(checkedKey(invocation, table));
  return [
    ...NEVER_IDLE,
    ...parts.flatMap(([name]) => WORK[name as keyof Table] ?? ALL_EVENTS),
    ...hookEvents,
    ...(own.some(({ hasAskRelay }) => hasAskRelay) && isUnattended(invocation) ? ['Stop' as const] : []),
    ...(hooks.some((hook) => placesOf(invocation, hook).length > 0) ? AROUND_CALLS : []),
    ...(own.some(limitsAgents) ? BEFORE_CALL : []),
    ...(own.some(({ skills }) => skills?.some(({ runsWhenPicked }) => runsWhenPicked)) ? BEFORE_CALL : []),
    ...(hasRolelessAgentRun(state) ? BEFORE_CALL : []),
    ...(all.some(isUnchecked) || isCountingStops(invocation) ? BEFORE_CALL : []),
    // An entry that puts a question to the person runs its own hooks for questions first.
    ...(all.some(({ hasAskRelay }) => hasAskRelay) && hookEvents.includes('PermissionRequest') ? BEFORE_CALL : []),
    ...(hasInstructionsForCalls(invocation) ? ['PostToolUse' as const] : []),
    ...(hasKeptFiles(state) ? ['SessionEnd' as const] : []),
    // The hooks' transcript takes in a subagent's end. With none from Codex, it is made from all these events.
    ...(hooks.length > 0 ? ['SubagentStop' as const] : []),
    ...(hooks.length > 0 && !payload.transcript_path ? ['PreToolUse' as const, ...AFTER_WORK] : []),
  ];
}

/** Those of a folder or a path, and all of them for a subagent whose context was compacted. */
function hasInstructionsForCalls({ own, state }: Invocation): boolean {
  const instructions = own.flatMap((table) => table.instructions ?? []);
  const isAllDue = instructions.length > 0 && state.read(COMPACTED_AGENT) === true;
  return isAllDue || instructions.some(({ folder, paths }) => (folder ?? paths) !== undefined);
}

function isFilled(part: unknown): boolean {
  return Array.isArray(part) ? part.length > 0 : part !== undefined;
}

/** The events that it runs on, and those that prepare or deliver its work. */
function eventsOfHook({ event, matcher, handler, owner }: TableHook): CodexEvent[] {
  const on = codexEventsOf(event);
  const sees = (...tools: string[]): boolean => isToolEvent(event) && tools.some((tool) => matchesTool(matcher, tool));
  const needsCall = owner !== undefined || on.includes('PostToolUse') || on.includes('SubagentStop');
  const needsTodos = event.startsWith('Task') || sees('TodoWrite', 'TaskCreate', 'TaskUpdate');
  const conditional: [boolean, CodexEvent[]][] = [
    [needsCall || isGuardEvent(event), BEFORE_CALL],
    [needsTodos, ['PostToolUse']],
    [sees('ExitPlanMode'), ['Stop']],
    [isInBackground(handler), [...BEFORE_CALL, ...AFTER_WORK]],
  ];
  return [...on, ...conditional.flatMap(([applies, events]) => (applies ? events : []))];
}

/** What each entry checks for the other too, since Codex may be skipping that one as untrusted. */
function hasSharedChecks(table: Table): boolean {
  const { permissions = [], servers, waitingGuards } = table;
  return permissions.some(isGuardRule) || limitsAgents(table) || [servers, waitingGuards].some(isFilled);
}

/** The other agents give work only at a spawn, for which hook.sh always starts Node. */
function limitsAgents({ agents = [] }: Table): boolean {
  return agents.some(hasLimits);
}

/** Set once a table's own entry has been seen to check the calls of this conversation. */
function checkedKey({ projectDir }: Invocation, { scope, bundle }: Table): string {
  return `checked:${scope}:${scope === 'user' ? (bundle?.name ?? '') : projectDir}`;
}
