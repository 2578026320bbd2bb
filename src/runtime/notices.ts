import { unique } from '../model/collections.ts';
import { STATE_FOLDER } from '../model/hook-state.ts';
import { isJsonObject } from '../model/json.ts';
import { shortHash } from '../model/layout.ts';
import type { Table } from '../model/table/index.ts';
import { textIfReadable } from './files.ts';
import type { Invocation, SessionState } from './invocation.ts';
import { openState } from './state.ts';

const MOST_NAMED = 5;

/** What the user should know as a conversation starts. */
export function sessionNotices(invocation: Invocation): string[] {
  if (invocation.payload.source === 'compact') return [];
  return [...invocation.own.flatMap((table) => changeNotice(invocation, table)), ...staleNotice(invocation)];
}

/** Codex asks for no new trust when a table changes, so the user hears of it once. */
function changeNotice(invocation: Invocation, table: Table): string[] {
  const { hooks = [], permissions, agents, plugins, settings, skills, scope } = table;
  const parts = { 'permission rules': permissions, agents, plugins, settings, commands: skills };
  const now = new Map(
    [...hooks.map((hook) => [hook.id, hook] as const), ...Object.entries(parts)]
      .filter(([, value]) => value !== undefined)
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
    `cc2codex: the ${scope} setup has changed since your last session: ${listed(changed)}. See its MIGRATION.md.`,
  ];
}

/** No `check` in CI watches over personal output. The same news is given once a day at most. */
function staleNotice(invocation: Invocation): string[] {
  const stale = invocation.own
    .flatMap(({ sources = {} }) => Object.entries(sources))
    .map(([path, converted]) => ({ path, converted, now: shortHash(textIfReadable(path) ?? '') }))
    .filter(({ converted, now }) => converted !== now);
  if (stale.length === 0) return [];
  const news = shortHash(JSON.stringify([new Date().toDateString(), stale]));
  const told = noticeState(invocation);
  if (told.read(`stale:${invocation.projectDir}`) === news) return [];
  told.write(`stale:${invocation.projectDir}`, news);
  const paths = listed(unique(stale.map(({ path }) => path)));
  return [`cc2codex: Codex has an older copy of ${paths}. Run \`cc2codex apply\` to update it.`];
}

function noticeState({ codexHome }: Invocation): SessionState {
  return openState(`${codexHome}/${STATE_FOLDER}/notices`);
}

function listed(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
