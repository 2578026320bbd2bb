// How `apply` notes what a source was, so that the runtime can tell when Codex has an older copy of it.
import { shortHash } from '../../base/hash.ts';
import { objectAt, objectsIn, pairsOf, type Json, type JsonObject } from '../../base/json.ts';

export const ABSENT = '';
/** After the path of `.claude.json`: `#`, and the project whose servers are meant. For the user's there is none. */
export const STATE_PART = /(?<=\.claude\.json)#(.*)$/s;

/** What editors and tools, `apply` among them, leave beside a source. */
const LITTER = /^\.|^(__pycache__|node_modules|venv|AGENTS\.md)$|(~|\.(pyc|log|swp|tmp|orig))$/;
/** Which plugins are synced from one claude.ai account. */
export const SYNCED_LIST = /[\\/]synced[\\/][^\\/]+[\\/]manifest\.json$/;
const RULE_LISTS = ['allow', 'ask', 'deny'];

export function isLitter(name: string): boolean {
  return LITTER.test(name);
}

/** The names themselves, so that a new one can be told. No hash starts with a slash. */
export function folderFingerprint(names: string[]): string {
  return `/${names
    .filter((name) => !isLitter(name))
    .sort()
    .join('/')}`;
}

export function namesOf(fingerprint: string): string[] | undefined {
  return fingerprint.startsWith('/') ? fingerprint.split('/').filter(Boolean) : undefined;
}

/**
 * A settings file gets two hashes: of its guards, which the runtime may follow by itself, and of the rest. Claude writes
 * allow rules and the model's name as a person works, and neither changes what Codex does.
 */
export function fileFingerprint(path: string, text: string): string {
  const part = STATE_PART.exec(path)?.[1];
  if (part !== undefined) {
    const state = parsed(text);
    return stateFingerprint(part === '' ? state : objectAt(state, 'projects', part));
  }
  // Claude writes the time of each start into it.
  if (SYNCED_LIST.test(path)) return syncedFolders(parsed(text)).sort().join('/');
  if (!/(^|[\\/])(managed-|remote-)?settings(\.local)?\.json$|managed-settings\.d[\\/]/.test(path))
    return shortHash(text);
  const { hooks, permissions, model: _model, ...rest } = parsed(text);
  const { deny, ask } = objectAt(permissions);
  const otherPermissions = pairsOf(permissions).filter(([key]) => !RULE_LISTS.includes(key));
  return `${hashOf([rest, otherPermissions])}:${hashOf([hooks, deny, ask])}`;
}

/** The folders in use, by the `manifest.json` of an account's synced plugins. An update gets a folder of its own. */
export function syncedFolders({ plugins }: JsonObject): string[] {
  return objectsIn(plugins).flatMap(({ name, generation }) => {
    if (typeof name !== 'string' || !/^(?!\.+$)[^/\\]+$/.test(name)) return [];
    return typeof generation === 'number' && generation > 1 ? `${name}~g${generation}` : name;
  });
}

/** Claude rewrites the rest of `.claude.json` all the time. */
export function stateFingerprint({ mcpServers, disabledMcpServers, disabledMcpjsonServers }: JsonObject): string {
  return hashOf([mcpServers, disabledMcpServers, disabledMcpjsonServers].map((value) => Object.entries(value ?? {})));
}

/** Without the guards of a settings file. An absent one has the same rest as an empty one. */
export function withoutGuards(fingerprint: string): string {
  return fingerprint === ABSENT ? hashOf([{}, []]) : fingerprint.replace(/:.*/, '');
}

function hashOf(value: unknown): string {
  try {
    return shortHash(JSON.stringify(value));
  } catch {
    // It nests thousands deep, which the reader refuses.
    return shortHash('');
  }
}

function parsed(text: string): JsonObject {
  try {
    return objectAt(JSON.parse(text.trim()) as Json);
  } catch {
    return {};
  }
}
