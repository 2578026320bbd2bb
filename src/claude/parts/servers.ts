import { sep } from 'node:path';
import {
  objectAt,
  textsOf,
  type JsonObject,
  isJsonObject,
  pairsOf,
  type Json,
  type LineFinder,
} from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { McpServer } from '../../model/setup.ts';
import { POSITIVE, TEXT, TEXT_LIST, TEXT_MAP, firstSchemaError, oneOf } from '../../model/shape.ts';
import { readText, readJson } from '../source/files.ts';
import { subjectByPath } from '../source/folders.ts';
import { recordLost, claimName, qualified, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { parseJsonObject, type JsonFile } from '../source/json.ts';
import { LIMITS } from '../source/limits.ts';
import { mainRootOf } from '../source/project-folders.ts';
import {
  watchPath,
  asLocal,
  find,
  personalOrigin,
  type SourceFile,
  type Reading,
  displayPath,
} from '../source/reading.ts';
import { addSetting, valuesOf, type SettingsFile } from './settings.ts';

const SERVER_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'enabledMcpjsonServers'];

/** One scope's part of `.claude.json`. Only servers and their lists are taken from it; it also holds the sign-in. */
export interface StatePart extends JsonFile {
  file: SourceFile;
}

export type State = { user?: StatePart; local?: StatePart };

export function readState(reading: Reading): State {
  const { claudeState, project } = reading.places;
  const file = find(personalOrigin(reading, 'user'), claudeState);
  if (!file) return {};
  const subject = subjectByPath('mcp', file);
  const text = readText(file, subject, LIMITS.stateFileBytes);
  if (text === undefined) return {};
  const json = parseJsonObject(text, LIMITS.stateValues);
  if ('cause' in json) {
    recordLost(file, subject, json);
    return {};
  }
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
    .map((path) => path?.replaceAll(sep, '/'))
    .find((path) => path !== undefined && Object.hasOwn(projects, path));
}

const COMMON = { timeout: POSITIVE };
const TYPE = { type: oneOf('stdio', 'http', 'streamable-http', 'sse', 'ws') };

/** Why Claude passes over the server of this name. */
type Veto = (name: string) => Note | undefined;

/** Reads the servers of `.claude.json`, and of the `.mcp.json` files, which come nearest first. */
export function readServers(state: State, files: SourceFile[], settings: SettingsFile[]): void {
  for (const part of [state.user, state.local]) {
    if (part) addServers(part.file, part.value.mcpServers, (name) => part.lineOf('mcpServers', name));
  }
  const shared = new Map<string, string>();
  for (const file of files) {
    const inState = file.scope === 'local' ? state.local?.value.disabledMcpjsonServers : undefined;
    const turnedOff = [...valuesOf(settings, 'disabledMcpjsonServers', [file.scope]), inState].flatMap(textsOf);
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
  const subject = subjectByPath('mcp', file);
  const json = readJson(file, subject);
  if (!json) return [];
  const { value, lineOf } = json;
  if (isJsonObject(value.mcpServers)) {
    return addServers(file, value.mcpServers, (name) => lineOf('mcpServers', name), veto);
  }
  if (file.origin.plugin) return addServers(file, value, lineOf);
  if (Object.keys(value).length > 0) {
    recordLost(file, subject, { cause: 'its servers must stand in an "mcpServers" object', line: 1 });
  }
  return [];
}

export function addServers(file: SourceFile, servers: Json | undefined, lineOf: LineFinder, veto?: Veto): string[] {
  const added: string[] = [];
  for (const [name, value] of pairsOf(servers)) {
    const server = parseServer(value);
    const slug = qualified(file, name);
    const subject = { kind: 'mcp' as const, slug, label: labelOf(server) ?? slug, line: lineOf(name) };
    const vetoed = veto?.(name);
    if (typeof server === 'string') recordUnloaded(file, subject, note('source-invalid-entry', server));
    else if (vetoed) recordUnloaded(file, subject, vetoed);
    else if (claimName(file, subject)) {
      setupOf(file).servers.push(sourceItem(file, subject, { name, ...server }));
      added.push(name);
    }
  }
  return added;
}

type Server = Pick<McpServer, 'transport' | 'rest'>;

/** Without a URL's password and query, which often hold a secret. */
function labelOf(server: Server | string): string | undefined {
  if (typeof server === 'string') return undefined;
  const { transport } = server;
  if (transport.type !== 'stdio') return transport.url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
  return [transport.command, ...transport.args].join(' ');
}

function parseServer(value: Json): Server | string {
  if (!isJsonObject(value)) return 'a server must be an object';
  const { type = 'stdio', ...fields } = value;
  if (type === 'stdio') {
    if (value.command === undefined && value.url !== undefined) return 'a server with a "url" needs a "type"';
    const error = firstSchemaError(value, { ...COMMON, command: TEXT, args: TEXT_LIST, env: TEXT_MAP }, ['command']);
    if (error || value.command === '') return error?.cause ?? '"command" is empty';
    const { command, args = [], env = {}, ...rest } = fields as JsonObject & StdioFields;
    return { transport: { type, command, args, env }, rest };
  }
  const error = firstSchemaError(value, { ...TYPE, ...COMMON, url: TEXT, headers: TEXT_MAP }, ['url']);
  if (error) return error.cause;
  const { url, headers = {}, ...rest } = fields as JsonObject & RemoteFields;
  return { transport: { type: type === 'sse' || type === 'ws' ? type : 'http', url, headers }, rest };
}

type StdioFields = { command: string; args?: string[]; env?: Record<string, string> };
type RemoteFields = { url: string; headers?: Record<string, string> };
