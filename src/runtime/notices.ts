import { unique } from '../base/collections.ts';
import { shortHash } from '../base/hash.ts';
import { isJsonObject } from '../base/json.ts';
import { STATE_FOLDER } from '../model/protocol.ts';
import type { Table } from '../model/table/table.ts';
import type { Invocation, SessionState } from './invocation.ts';
import { openState } from './state.ts';

const MOST_NAMED = 5;

/** What the user should know as a conversation starts. */
export function sessionNotices(invocation: Invocation): string[] {
  // A changed bundle needs new trust, so Codex itself tells of that.
  if (invocation.payload.source === 'compact' || invocation.own.some(({ bundle }) => bundle)) return [];
  return invocation.own.flatMap((table) => changeNotice(invocation, table));
}

/** Codex asks for no new trust when a table changes, so the user hears of it once. */
function changeNotice(invocation: Invocation, table: Table): string[] {
  const { hooks = [], permissions, agents, plugins, settings, skills, scope } = table;
  const parts = { 'permission rules': permissions, agents, plugins, settings, commands: skills };
  const now = new Map(
    [...hooks.map((hook) => [hook.id, hook] as const), ...Object.entries(parts)]
      .filter(([, value]) => Object.keys(value ?? {}).length > 0)
      .map(([name, value]) => [name, shortHash(JSON.stringify(value))]),
  );
  const known = noticeState(invocation);
  const key = scope === 'user' ? scope : `${scope}:${invocation.projectDir}`;
  const saved = known.read(key);
  const before = isJsonObject(saved) ? new Map(Object.entries(saved)) : undefined;
  const changed = unique([...now.keys(), ...(before?.keys() ?? [])]).filter(
    (name) => now.get(name) !== before?.get(name),
  );
  if (changed.length > 0) known.write(key, Object.fromEntries(now));
  if (!before || changed.length === 0) return [];
  return [
    `cc2codex: the ${scope} setup has changed since your last session: ${listed(changed)}. See its Claude settings and its MIGRATION.md.`,
  ];
}

function noticeState({ codexHome }: Invocation): SessionState {
  return openState(`${codexHome}/${STATE_FOLDER}/notices`);
}

export function listed(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
