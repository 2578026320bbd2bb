// Hook scripts run in place, outside the sandbox. The guard on their files sees only what a command line names, so a
// program can still rewrite one. A script that changes while the model works does not run until a person takes it in.
import { dirname, join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { textAt, namesIn } from '../../base/disk.ts';
import { committedText } from '../../base/git.ts';
import { shortHash } from '../../base/hash.ts';
import { objectAt, textsOf, type JsonObject } from '../../base/json.ts';
import { pathWithin } from '../../base/paths.ts';
import { isGuardHook } from '../../model/hooks.ts';
import type { Scope } from '../../model/layout.ts';
import { followedFolder } from '../../model/protocol.ts';
import { PROGRAM_FILE, type TableHook } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import { areHooksDisabled, takesEvent } from '../hooks/select.ts';
import type { Invocation } from '../open/invocation.ts';
import { openState } from '../open/state.ts';
import { isEjectedAt } from '../open/tables.ts';
import { actionOf } from '../tools/action.ts';

/** The tables without the hooks that must wait. */
interface Waiting {
  tables: Table[];
  /** The folders whose scripts the model can reach. */
  folders: string[];
  /** Those of their scripts that it may have written. */
  rewritten: string[];
}

export function withWaitingHooks(
  invocation: Invocation,
  tables: Table[],
  isEjected: (table: Table) => boolean,
): Waiting {
  // The sandbox allows no write under `.codex`, where an ejected setup may keep its scripts.
  const guarded = tables.flatMap((table) =>
    (table.protectedFiles ?? []).filter((path) => !(isEjected(table) && /^(~\/)?\.codex\//.test(path))),
  );
  const scripts = exposedScripts(invocation, guarded);
  const rewritten = rewrittenScripts(invocation, scripts);
  return {
    tables: tables.map((table) => withoutScripts(invocation, table, rewritten)),
    folders: scripts.map((path) => dirname(path)),
    rewritten,
  };
}

/** The protected scripts that the model can reach, and the programs beside them, which they may load. */
function exposedScripts(invocation: Invocation, guarded: string[]): string[] {
  const { checkout, projectDir, startDir } = invocation;
  const scripts = guarded
    .map((path) => invocation.resolve(path))
    .filter((path) => pathWithin(checkout?.root ?? projectDir, path) ?? pathWithin(startDir, path));
  const beside = unique(scripts.map((path) => dirname(path))).flatMap((folder) =>
    namesIn(folder).flatMap((name) => (PROGRAM_FILE.test(name) ? join(folder, name) : [])),
  );
  return unique([...scripts, ...beside]);
}

/** Those of `scripts` whose present text was written during a turn, and is not what HEAD holds. */
function rewrittenScripts(invocation: Invocation, scripts: string[]): string[] {
  if (scripts.length === 0) return [];
  const { payload, state, checkout, codexHome, projectDir } = invocation;
  const now = Object.fromEntries(scripts.map((path) => [path, hashOf(textAt(path))]));
  const memory = openState(`${codexHome}/${followedFolder('project', projectDir)}`);
  // `apply` clears that folder, which takes in what has changed so far in a turn too.
  if (memory.read('since') === undefined) memory.write('since', Date.now());
  const id = payload.turn_id && JSON.stringify([payload.turn_id, memory.read('since')]);
  const turnKey = `scripts:${payload.agent_id}`;
  const turn = objectAt(state.read(turnKey));
  const earlier = id && turn.id === id ? objectAt(turn.hashes) : now;

  // For each such script: the hash that it had before, and the one that it was given.
  const known = objectAt(memory.read('scripts'));
  const rewritten: JsonObject = {};
  for (const [path, hash] of Object.entries(now)) {
    const [before = textsOf(earlier[path])[0] ?? '', given] = textsOf(known[path]);
    const isSuspect = hash !== '' && hash !== before && (hash === given || hash !== earlier[path]);
    if (isSuspect && !(checkout && hashOf(committedText(checkout, path)) === hash)) rewritten[path] = [before, hash];
  }
  if (JSON.stringify(rewritten) !== JSON.stringify(known)) memory.write('scripts', rewritten);
  const seen = { id, hashes: now };
  if (id && JSON.stringify(seen) !== JSON.stringify(turn)) state.write(turnKey, seen);
  return Object.keys(rewritten);
}

/** The hooks that could run one of those scripts wait, as a new hook does. */
function withoutScripts(invocation: Invocation, table: Table, rewritten: string[]): Table {
  const folders = rewritten.map((path) => dirname(path));
  const waits = ({ scripts = [] }: TableHook): boolean =>
    scripts.some((path) => folders.includes(dirname(invocation.resolve(path))));
  const waiting = (table.hooks ?? []).filter(waits);
  if (waiting.length === 0) return table;
  const waitingGuards = [...(table.waitingGuards ?? []), ...waiting.filter(isGuardHook)];
  return { ...table, hooks: table.hooks?.filter((hook) => !waits(hook)), waitingGuards };
}

function hashOf(text: string | undefined): string {
  return text === undefined ? '' : shortHash(text.replaceAll('\r\n', '\n'));
}

/** A guard hook that may not run yet cannot judge the call, so the call does not go ahead. */
export function waitingRefusal(invocation: Invocation): string | undefined {
  const event = invocation.payload.hook_event_name;
  const guards = invocation.all.flatMap(({ scope, waitingGuards = [] }) =>
    waitingGuards.filter((hook) => hook.event === event).map((hook) => ({ ...hook, scope })),
  );
  if (guards.length === 0 || areHooksDisabled(invocation)) return undefined;
  const { calls } = actionOf(invocation);
  const guard = guards.find((hook) =>
    calls.some((call) => takesEvent(invocation, hook, { tool_name: call.name }, call)),
  );
  return (
    guard &&
    `The ${guard.scope} Claude settings have a guard for this call, ${guard.id}, that is new or whose script has changed. It may not run until a person has taken it in. ` +
      `Ask the user to look at it and to ${wayToAccept(invocation, guard.scope)}. Do not try another way to do the same.`
  );
}

function wayToAccept(invocation: Invocation, scope: Scope): string {
  const { checkout, projectDir } = invocation;
  if (isEjectedAt(invocation, scope, projectDir)) return 'commit, edit or restore it';
  // A linked worktree runs the main checkout's table, which an `apply` here does not change.
  const isInWorktree = checkout?.root !== checkout?.mainRoot && scope === 'project';
  return isInWorktree ? 'commit it' : 'run `cc2codex apply` in their own terminal';
}
