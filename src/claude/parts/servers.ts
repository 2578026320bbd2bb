// Reads MCP servers: from `.claude.json`, from `.mcp.json` files, and for a plugin.
// What a person answered in Claude's approval dialog may not change the project's servers, whose output is committed.
import {
  objectAt,
  textsOf,
  type JsonObject,
  isJsonObject,
  pairsOf,
  type Json,
  type LineFinder,
} from '../../base/json.ts';
import { slashed } from '../../base/paths.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { McpServer } from '../../model/setup.ts';
import { POSITIVE, TEXT, TEXT_LIST, TEXT_MAP, firstSchemaError, oneOf } from '../../model/shape.ts';
import { readJson } from '../source/files.ts';
import {
  recordLost,
  claimName,
  qualified,
  recordUnloaded,
  setupOf,
  sourceItem,
  recordRejected,
} from '../source/items.ts';
import type { JsonFile } from '../source/json.ts';
import { LIMITS } from '../source/limits.ts';
import { mainRootOf, foldersUpward } from '../source/locations.ts';
import {
  watchPath,
  asLocal,
  find,
  personalOrigin,
  type SourceFile,
  type Reading,
  displayPath,
  projectOrigin,
} from '../source/reading.ts';
import { addSetting, settingValues, type SettingsFile } from './settings.ts';

const SERVER_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'enabledMcpjsonServers'];

const SERVER_TIMEOUT = { timeout: POSITIVE };

const SERVER_TYPE = { type: oneOf('stdio', 'http', 'streamable-http', 'sse', 'ws') };

type StdioFields = { command: string; args?: string[]; env?: Record<string, string> };

type RemoteFields = { url: string; headers?: Record<string, string> };

type ParsedServer = Pick<McpServer, 'transport' | 'rest'>;

/** Why Claude passes over the server of this name. */
type Veto = (name: string) => Note | undefined;

/** One scope's part of `.claude.json`. Only servers and their lists are taken from it; it also holds the sign-in. */
interface StatePart extends JsonFile {
  file: SourceFile;
}

export type State = { user?: StatePart; local?: StatePart };

export function readState(reading: Reading): State {
  const { claudeState, project } = reading.places;
  const file = find(personalOrigin(reading, 'user'), claudeState);
  const json = readJson(file, 'mcp', { maxBytes: LIMITS.stateFileBytes, maxValues: LIMITS.stateValues });
  if (!file || !json) return {};
  const user = { ...json, file };
  watchPath(user.file, `${user.file.path}#`);
  const key =
    project && reading.scopes.has('local') ? projectKey(project, objectAt(json.value, 'projects')) : undefined;
  if (key === undefined) return { user };
  const local: StatePart = {
    file: asLocal(file),
    value: objectAt(json.value, 'projects', key),
    lineOf: (...path) => json.lineOf('projects', key, ...path),
  };
  watchPath(local.file, `${local.file.path}#${key}`);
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

/** Reads the servers of `.claude.json`, and of the `.mcp.json` files from the project upwards. */
export function readServers(
  reading: Reading,
  project: Project | undefined,
  state: State,
  settings: SettingsFile[],
): void {
  const files = project
    ? foldersUpward(project).flatMap((folder) => find(projectOrigin(reading, project), folder, '.mcp.json') ?? [])
    : [];
  for (const part of [state.user, state.local]) {
    if (part) addServers(part.file, part.value.mcpServers, (name) => part.lineOf('mcpServers', name));
  }
  const shared = new Map<string, string>();
  for (const file of files) {
    const inState = file.scope === 'local' ? state.local?.value.disabledMcpjsonServers : undefined;
    const turnedOff = [...settingValues(settings, 'disabledMcpjsonServers', [file.scope]), inState].flatMap(textsOf);
    const added = readServerFile(file, (name) => {
      if (turnedOff.includes(name)) return note('source-turned-off', 'By disabledMcpjsonServers.');
      // A personal file further up loses to the project's own, although local servers otherwise win.
      const nearer = file.scope === 'local' ? shared.get(name) : undefined;
      return nearer === undefined ? undefined : note('source-shadowed', `Claude uses the one in ${nearer}.`);
    });
    if (file.scope === 'project') for (const name of added) shared.set(name, displayPath(file));
  }
}

/** Returns the names of the servers that Claude takes from it. */
export function readServerFile(file: SourceFile, veto?: Veto): string[] {
  const json = readJson(file, 'mcp');
  if (!json) return [];
  const { value, lineOf } = json;
  if (isJsonObject(value.mcpServers)) {
    return addServers(file, value.mcpServers, (name) => lineOf('mcpServers', name), veto);
  }
  if (file.origin.plugin) return addServers(file, value, lineOf);
  if (Object.keys(value).length > 0) {
    recordLost(file, 'mcp', { cause: 'its servers must stand in an "mcpServers" object', line: 1 });
  }
  return [];
}

export function addServers(file: SourceFile, servers: Json | undefined, lineOf: LineFinder, veto?: Veto): string[] {
  const added: string[] = [];
  for (const [name, value] of pairsOf(servers)) {
    const server = parseServer(value);
    const slug = qualified(file, name);
    const subject = { kind: 'mcp' as const, slug, label: serverLabel(server) ?? slug, line: lineOf(name) };
    const vetoed = veto?.(name);
    if (typeof server === 'string') recordRejected(file, subject, server);
    else if (vetoed) recordUnloaded(file, subject, vetoed);
    else if (claimName(file, subject)) {
      setupOf(file).servers.push(sourceItem(file, subject, { name, ...server }));
      added.push(name);
    }
  }
  return added;
}

/** Without a URL's password and query, which often hold a secret. */
function serverLabel(server: ParsedServer | string): string | undefined {
  if (typeof server === 'string') return undefined;
  const { transport } = server;
  if (transport.type !== 'stdio') return transport.url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
  return [transport.command, ...transport.args].join(' ');
}

function parseServer(value: Json): ParsedServer | string {
  if (!isJsonObject(value)) return 'a server must be an object';
  const { type = 'stdio', ...fields } = value;
  if (type === 'stdio') {
    if (value.command === undefined && value.url !== undefined) return 'a server with a "url" needs a "type"';
    const error = firstSchemaError(value, { ...SERVER_TIMEOUT, command: TEXT, args: TEXT_LIST, env: TEXT_MAP }, [
      'command',
    ]);
    if (error || value.command === '') return error?.cause ?? '"command" is empty';
    const { command, args = [], env = {}, ...rest } = fields as JsonObject & StdioFields;
    return { transport: { type, command, args, env }, rest };
  }
  const error = firstSchemaError(value, { ...SERVER_TYPE, ...SERVER_TIMEOUT, url: TEXT, headers: TEXT_MAP }, ['url']);
  if (error) return error.cause;
  const { url, headers = {}, ...rest } = fields as JsonObject & RemoteFields;
  return { transport: { type: type === 'sse' || type === 'ws' ? type : 'http', url, headers }, rest };
}
