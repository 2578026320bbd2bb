// Tells which of Claude's files have changed since an earlier time. `apply` takes the stamps, and the runtime compares.
import { join } from 'node:path';
import { namesIn, stampOf, stampOfStats, statOf, textAt } from './disk.ts';
import { attempt } from './errors.ts';
import { shortHash } from './hash.ts';
import { parsedJson, objectAt, objectsIn, pairsOf, type JsonObject } from './json.ts';

/** What a file or folder was. The same `stat` means that it is unchanged, and the rest tells what another one means. */
export interface Stamp {
  stat: string;
  names?: string[];
  hash?: string;
  /** Of a settings file: the hash of its hooks and its deny and ask rules, which `hash` leaves out. */
  guards?: string;
}

/** By absolute path. After the path of `.claude.json` come `#` and the project whose servers are meant, if any. */
export type Stamps = Record<string, Stamp>;

/** What one scope's output on this machine was made from. */
export interface AppliedRecord {
  /** Of its sources, and of its lock. With another lock the output came by another road, such as a pull. */
  stamps?: Stamps;
  /**
   * For a table that was made from uncommitted settings: its `guardsKey`, and the commit that HEAD was at.
   * The table then stands until a commit changes those settings.
   */
  ahead?: { table: string; commit: string };
}

export interface ChangedFile {
  path: string;
  isNew: boolean;
}

/** The runtime looks at them all at each prompt. */
export const MAX_STAMPS = 5000;
export const ABSENT: Stamp = { stat: '-' };
/** Which plugins are synced from one claude.ai account. */
export const SYNCED_LIST = /[\\/]synced[\\/][^\\/]+[\\/]manifest\.json$/;

const MAX_HASHED_BYTES = 256 << 10;
const MAX_STATE_BYTES = 48 << 20;
const STATE_PART = /(?<=\.claude\.json)#(.*)$/s;
const SETTINGS_FILE = /[\\/](managed-|remote-)?settings(\.local)?\.json$|managed-settings\.d[\\/]/;
/** What editors and tools, `apply` among them, leave beside a source. */
const EDITOR_LITTER = /^\.|^(__pycache__|node_modules|venv|AGENTS\.md)$|(~|\.(pyc|log|swp|tmp|orig))$/;

/** It reads only the few files that Claude rewrites by itself. */
export function takeStamp(source: string): Stamp {
  const path = pathOf(source);
  const stats = statOf(path);
  const stat = stampOfStats(stats);
  if (stats?.isDirectory()) return { stat, names: namesIn(path).filter((name) => !EDITOR_LITTER.test(name)) };
  return { stat, ...meaningOf(source) };
}

/** Adds the hash of a file that is still as stamped, so that a checkout which puts the same text back is no change. */
export function withHash(source: string, stamp: Stamp): Stamp {
  if (stamp.hash !== undefined || stamp.names || stamp.stat === ABSENT.stat) return stamp;
  const hash = textHash(source);
  return stampOf([source]) === stamp.stat ? { ...stamp, hash } : stamp;
}

/** For a folder, what was added or removed. `ignoresGuards` is for settings whose guards are followed anyway. */
export function changesSince(source: string, stamp: Stamp, ignoresGuards: boolean = false): ChangedFile[] {
  const path = pathOf(source);
  if (stampOf([path]) === stamp.stat) return [];
  const now = takeStamp(source);
  if (now.names ?? stamp.names) {
    const [has, had] = [new Set(now.names), new Set(stamp.names)];
    const differing = [...has, ...had].filter((name) => has.has(name) !== had.has(name));
    return differing.map((name) => ({ path: join(path, name), isNew: has.has(name) }));
  }
  const hasSameText = stamp.hash !== undefined && stamp.hash === (now.hash ?? textHash(path));
  const isSame = hasSameText && (ignoresGuards || stamp.guards === now.guards);
  return isSame ? [] : [{ path, isNew: stamp.stat === ABSENT.stat }];
}

function pathOf(source: string): string {
  return source.replace(STATE_PART, '');
}

function textHash(path: string): string | undefined {
  const text = textAt(path, MAX_HASHED_BYTES);
  return text === undefined ? undefined : shortHash(text);
}

/** Claude writes these files as a person works, so only what `apply` takes from them counts. */
function meaningOf(source: string): Pick<Stamp, 'hash' | 'guards'> {
  const project = STATE_PART.exec(source)?.[1];
  if (project !== undefined) {
    const state = objectIn(pathOf(source));
    const { mcpServers, disabledMcpServers, disabledMcpjsonServers } = project
      ? objectAt(state, 'projects', project)
      : state;
    const lists = [mcpServers, disabledMcpServers, disabledMcpjsonServers];
    return { hash: meaningHash(lists.map((list) => Object.entries(list ?? {}))) };
  }
  if (SYNCED_LIST.test(source)) {
    const plugins = objectsIn(objectIn(source).plugins).map(({ name, generation }) => meaningHash([name, generation]));
    return { hash: meaningHash(plugins.sort()) };
  }
  if (!SETTINGS_FILE.test(source)) return {};
  // Neither an allow rule nor the model's name changes what Codex does.
  const { hooks, permissions, model: _model, ...rest } = objectIn(source);
  const { deny, ask } = objectAt(permissions);
  const others = pairsOf(permissions).filter(([key]) => !['allow', 'ask', 'deny'].includes(key));
  return { hash: meaningHash([rest, others]), guards: meaningHash([hooks, deny, ask]) };
}

/** An absent or broken file says as much as an empty one. */
function objectIn(path: string): JsonObject {
  return objectAt(parsedJson(textAt(path, MAX_STATE_BYTES)));
}

/** A value that nests thousands deep cannot be written out. The reader refuses it too. */
function meaningHash(value: unknown): string {
  return shortHash(attempt(() => JSON.stringify(value)) ?? '');
}
