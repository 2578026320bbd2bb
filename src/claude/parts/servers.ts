// Reads MCP servers: from `.claude.json`, from `.mcp.json` files, an administrator's, and a plugin's.
// What a person answered in Claude's approval dialog may not change the project's servers, whose output is committed.
import { applying } from '../../base/collections.ts';
import { objectAt, textsOf, type JsonObject, isJsonObject, pairsOf, type Json } from '../../base/json.ts';
import { slashed } from '../../base/paths.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { MANAGED_SERVERS, type Project } from '../../model/places.ts';
import type { McpServer } from '../../model/setup.ts';
import { POSITIVE, TEXT, TEXT_LIST, TEXT_MAP, firstSchemaError, oneOf } from '../../model/shape.ts';
import { readJson, type JsonSource, partOf } from '../source/files.ts';
import { recordLost, claimName, qualified, recordUnloaded, recordRejected, addItem } from '../source/items.ts';
import { LIMITS } from '../source/limits.ts';
import {
  mainRootOf,
  foldersUpward,
  watchPath,
  asLocal,
  find,
  type SourceFile,
  type Reading,
} from '../source/reading.ts';
import { addSetting, valuesInFiles, type SettingsFile } from './settings.ts';

const SERVER_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'enabledMcpjsonServers'];

const STDIO_SHAPES = { timeout: POSITIVE, command: TEXT, args: TEXT_LIST, env: TEXT_MAP };

const SERVER_TYPE = oneOf('stdio', 'http', 'streamable-http', 'sse', 'ws');
const REMOTE_SHAPES = { type: SERVER_TYPE, timeout: POSITIVE, url: TEXT, headers: TEXT_MAP };

type StdioFields = { command: string; args?: string[]; env?: Record<string, string> };

type RemoteFields = { url: string; headers?: Record<string, string> };

type ParsedServer = Pick<McpServer, 'transport' | 'rest'>;

/** Why Claude passes over the server of this name. */
type Veto = (name: string) => Note | undefined;

/** Each scope's part of `.claude.json`. Only servers and their lists become items; it also holds the sign-in. */
export type State = { user?: JsonSource; local?: JsonSource };

export function readState(reading: Reading): State {
  const { claudeState, project } = reading.places;
  const user = readJson(find(reading.user, claudeState), 'mcp', LIMITS.state);
  if (!user) return {};
  watchPath(user.file, `${user.file.path}#`);
  const key = project && projectKey(project, objectAt(user.value, 'projects'));
  if (key === undefined || !reading.scopes.has('local')) return { user };
  const local = partOf({ ...user, file: asLocal(user.file) }, 'projects', key);
  watchPath(local.file, `${user.file.path}#${key}`);
  for (const list of SERVER_LISTS) {
    const names = textsOf(local.value[list]);
    if (names.length > 0) addSetting(local.file, { key: [list], value: names, line: local.lineOf(list) });
  }
  return { user, local };
}

/** Claude files a project under its git root, and a linked worktree under the main checkout's. */
function projectKey(project: Project, projects: JsonObject): string | undefined {
  return [mainRootOf(project), project.gitRoot, project.root]
    .map((path) => path && slashed(path))
    .find((path) => path !== undefined && Object.hasOwn(projects, path));
}

/** Reads the administrator's servers, those of `.claude.json`, and the `.mcp.json` files from the project upwards. */
export function readServers({ places, managed, inProject }: Reading, state: State, settings: SettingsFile[]): void {
  const exclusive = find(managed, places.managed, MANAGED_SERVERS);
  if (exclusive) {
    readServerFile(exclusive);
    const subject = { kind: 'setting' as const, slug: MANAGED_SERVERS, label: 'no other MCP servers' };
    addItem(exclusive, 'settings', subject, { key: [MANAGED_SERVERS], value: true });
  }
  for (const part of applying(state.user, state.local)) addServers(partOf(part, 'mcpServers'));
  if (!inProject) return;
  for (const folder of foldersUpward(inProject.project)) {
    const file = find(inProject, folder, '.mcp.json');
    if (file) readServerFile(file, vetoFor(file, state, settings));
  }
}

function vetoFor({ scope, origin }: SourceFile, state: State, settings: SettingsFile[]): Veto {
  const inState = scope === 'local' ? state.local?.value.disabledMcpjsonServers : undefined;
  const turnedOff = [...valuesInFiles(settings, 'disabledMcpjsonServers', [scope]), inState].flatMap(textsOf);
  // A personal file further up loses to the project's own, although local servers otherwise win.
  const stronger = scope === 'local' ? origin.reading.setup.project.servers : [];
  return (name) => {
    if (turnedOff.includes(name)) return note('source-turned-off', 'By disabledMcpjsonServers.');
    const nearer = stronger.find((server) => server.name === name);
    return nearer && note('source-shadowed', `Claude uses the one in ${nearer.source.path}.`);
  };
}

export function readServerFile(file: SourceFile, veto?: Veto): void {
  const json = readJson(file, 'mcp');
  if (!json) return;
  if (isJsonObject(json.value.mcpServers)) addServers(partOf(json, 'mcpServers'), veto);
  else if (file.origin.plugin) addServers(json);
  else if (Object.keys(json.value).length > 0) {
    recordLost(file, 'mcp', { cause: 'its servers must stand in an "mcpServers" object', line: 1 });
  }
}

export function addServers({ file, value: servers, lineOf }: JsonSource, veto?: Veto): void {
  for (const [name, value] of pairsOf(servers)) {
    const server = parseServer(value);
    const slug = qualified(file, name);
    const label = typeof server === 'string' ? slug : serverLabel(server);
    const subject = { kind: 'mcp' as const, slug, label, line: lineOf(name) };
    const vetoed = veto?.(name);
    if (typeof server === 'string') recordRejected(file, subject, server);
    else if (vetoed) recordUnloaded(file, subject, vetoed);
    else if (claimName(file, subject)) addItem(file, 'servers', subject, { name, ...server });
  }
}

/** Without a URL's password and query, which often hold a secret. */
function serverLabel({ transport }: ParsedServer): string {
  if (transport.type !== 'stdio') return transport.url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
  return [transport.command, ...transport.args].join(' ');
}

function parseServer(value: Json): ParsedServer | string {
  if (!isJsonObject(value)) return 'a server must be an object';
  const { type = 'stdio', ...fields } = value;
  if (type === 'stdio') {
    if (value.command === undefined && value.url !== undefined) return 'a server with a "url" needs a "type"';
    const error = firstSchemaError(value, STDIO_SHAPES, ['command']);
    if (error || value.command === '') return error?.cause ?? '"command" is empty';
    const { command, args = [], env = {}, ...rest } = fields as JsonObject & StdioFields;
    return { transport: { type, command, args, env }, rest };
  }
  const error = firstSchemaError(value, REMOTE_SHAPES, ['url']);
  if (error) return error.cause;
  const { url, headers = {}, ...rest } = fields as JsonObject & RemoteFields;
  return { transport: { type: type === 'sse' || type === 'ws' ? type : 'http', url, headers }, rest };
}
