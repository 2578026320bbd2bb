import { isJsonObject, type Json, type JsonObject } from '../model/json.ts';
import { note } from '../model/notes/index.ts';
import type { McpServer } from '../model/setup.ts';
import { claimName, entryOf, qualified, refuse, setupOf, unload } from './source/entries.ts';
import { readJson } from './source/files.ts';
import type { LineFinder } from './source/json.ts';
import { shown, type Found } from './source/origin.ts';
import { POSITIVE, TEXT, TEXT_LIST, TEXT_MAP, misfitOf, oneOf, pairsOf, textsOf } from './source/shapes.ts';
import { subjectByPath } from './source/walk.ts';

const COMMON = { timeout: POSITIVE };
const TYPE = { type: oneOf('stdio', 'http', 'streamable-http', 'sse', 'ws') };

/** Reads one `.mcp.json`. Call it for the nearest file first: that one wins a name. */
export function readServerFile(file: Found): void {
  const subject = subjectByPath('mcp', file);
  const json = readJson(file, subject);
  if (!json) return;
  const { value, lineOf } = json;
  if (isJsonObject(value.mcpServers)) addServers(file, value.mcpServers, (name) => lineOf('mcpServers', name));
  else if (file.origin.plugin) addServers(file, value, lineOf);
  else if (Object.keys(value).length > 0) {
    refuse(file, subject, { cause: 'its servers must stand in an "mcpServers" object', line: 1 });
  }
}

export function addServers(file: Found, servers: Json | undefined, lineOf: LineFinder): void {
  const { setup, winners } = file.origin.reading;
  const isShareable = file.name === '.mcp.json' && !file.origin.plugin;
  const turnedOff = setupOf(file)
    .settings.filter(({ key }) => isShareable && key[0] === 'disabledMcpjsonServers')
    .flatMap(({ value }) => textsOf(value));
  for (const [name, value] of pairsOf(servers)) {
    const server = parseServer(value);
    const slug = qualified(file, name);
    const subject = { kind: 'mcp' as const, slug, label: labelOf(server) ?? slug, line: lineOf(name) };
    // A personal file further up loses to the project's own, although local servers otherwise win.
    const nearer = isShareable && file.scope === 'local' ? winners.project.get(`mcp/${slug}`) : undefined;
    if (typeof server === 'string') unload(file, subject, note('source-invalid-entry', server));
    else if (turnedOff.includes(name)) unload(file, subject, note('source-turned-off', 'By disabledMcpjsonServers.'));
    else if (nearer && nearer !== shown(file)) {
      unload(file, subject, note('source-shadowed', `Claude uses the one in ${nearer}.`));
    } else if (claimName(file, subject)) setup[file.scope].servers.push(entryOf(file, subject, { name, ...server }));
  }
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
    const misfit = misfitOf(value, { ...COMMON, command: TEXT, args: TEXT_LIST, env: TEXT_MAP }, ['command']);
    if (misfit || value.command === '') return misfit?.cause ?? '"command" is empty';
    const { command, args = [], env = {}, ...rest } = fields as JsonObject & StdioFields;
    return { transport: { type, command, args, env }, rest };
  }
  const misfit = misfitOf(value, { ...TYPE, ...COMMON, url: TEXT, headers: TEXT_MAP }, ['url']);
  if (misfit) return misfit.cause;
  const { url, headers = {}, ...rest } = fields as JsonObject & RemoteFields;
  return { transport: { type: type === 'sse' || type === 'ws' ? type : 'http', url, headers }, rest };
}

type StdioFields = { command: string; args?: string[]; env?: Record<string, string> };
type RemoteFields = { url: string; headers?: Record<string, string> };
