// A server's key under `[mcp_servers]`, where Codex would merge two tables of one name.
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../base/errors.ts';
import { pairsOf, isJsonObject, type JsonObject } from '../../base/json.ts';
import { variablesIn } from '../../claude/rules/variables.ts';
import { localFolderOf } from '../../codex/launcher.ts';
import type { ConvertedScope } from '../../model/converted.ts';
import type { Existing } from '../../model/existing.ts';
import { localFolderName } from '../../model/layout.ts';
import type { McpServer } from '../../model/setup.ts';
import { spelling } from '../../model/table/parts.ts';
import { type Context, alongside } from '../converter.ts';

/** The tables under `[mcp_servers]`, by name. */
type Servers = Map<string, JsonObject>;

const CREDENTIAL_KEYS = [
  'bearer_token_env_var',
  'http_headers',
  'env_http_headers',
  'http_headers_helper',
  'oauth',
  'env',
];

export function claudeName({ plugin, name }: McpServer): string {
  return plugin ? `plugin:${plugin}:${name}` : name;
}

/** As in Claude's tool names. Codex takes it as a server's name, so the tools keep theirs. */
export function plainName(server: McpServer): string {
  return claudeName(server).replace(/[^\w-]/g, '_') || '_';
}

/**
 * Codex merges a project's table into the home's of the same key, so the home's keys have characters that no name
 * from Claude has. This one gives the same tool names as `name` alone.
 */
export function homeKey(name: string): string {
  return `mcp::${name}`;
}

/** Two names with one spelling count as the same. */
export function freeName(wanted: string, taken: Set<string>): string {
  let candidate = wanted;
  for (let count = 2; taken.has(spelling(candidate)); count++) candidate = `${wanted}-${count}`;
  return candidate;
}

function existingServers({ config }: Existing): Servers {
  return new Map(pairsOf(config.mcp_servers).flatMap(([name, keys]) => (isJsonObject(keys) ? [[name, keys]] : [])));
}

/** All that a converted scope's config will hold. */
function serversOf(scope: ConvertedScope | undefined): Servers {
  const servers = scope ? existingServers(scope.existing) : new Map<string, JsonObject>();
  for (const { name, keys } of scope?.servers ?? []) servers.set(name, keys);
  return servers;
}

interface NamesAround {
  /** The tables in this scope's config that the user wrote. */
  theirs: Servers;
  /** For a personal scope: the project's tables, which Codex merges over the home's. */
  projects: Servers;
  /** The spellings that are spoken for in this scope's config. */
  reserved: Set<string>;
}

/** What this run writes again does not count by its old name, so that a second run changes nothing. */
export function namesAround(context: Context): NamesAround {
  const { existing, person, before, outer } = context;
  const generated = new Set(existing.sharedKeys?.map((key) => key.join('.')));
  const onDisk = [...existingServers(existing)];
  const theirs = new Map(onDisk.filter(([name]) => !generated.has(`mcp_servers.${name}`)));
  const ownFolder = localFolderName(person?.project?.root ?? '');
  const elsewhere = onDisk.filter(([, keys]) => (localFolderOf(keys) ?? ownFolder) !== ownFolder).map(([name]) => name);
  const users = alongside(context).user?.table.servers ?? [];
  const further = outer.flatMap(({ converted }) => converted?.table.servers ?? []);
  const spoken = [...theirs.keys(), ...elsewhere, ...[...users, ...further].map(({ codexName }) => codexName)];
  return { theirs, projects: serversOf(before.project), reserved: new Set(spoken.map(spelling)) };
}

/** Codex leaves a `${VAR}` unexpanded. */
export function copiesVariable(keys: JsonObject): boolean {
  return variablesIn(JSON.stringify(keys)).length > 0;
}

export function isSameServer({ transport }: McpServer, keys: JsonObject): boolean {
  if (copiesVariable(keys)) return false;
  if (transport.type !== 'stdio') return keys.url === transport.url;
  return keys.command === transport.command && isDeepStrictEqual(keys.args ?? [], transport.args);
}

/**
 * The project's names cannot depend on one person's home, and that person's own tables are not ours to rename.
 * So where the two would merge into something that Codex refuses, or that misdirects a token, nothing is written.
 */
export function refuseClashWithHome({ existing, person, before: { project } }: Context): void {
  const own = existingServers(existing);
  const projects = serversOf(project);
  for (const { name, codexName } of project?.table.servers ?? []) {
    const [home, theirs] = [own.get(codexName), projects.get(codexName)];
    const server = project?.setup.servers.find((one) => claudeName(one) === name);
    const harm = home && theirs && server && harmOfMerging(home, theirs, isSameServer(server, home));
    if (!harm) continue;
    const folder = localFolderOf(home);
    // This project's own local server gets another key when its scope is converted.
    if (folder === localFolderName(person?.project?.root ?? '')) continue;
    const fix = folder
      ? `Run \`cc2codex apply\` in the project ${folder.replace(/-\w+$/, '')} first, whose local server that is.`
      : `Rename [mcp_servers.${codexName}] in ${existing.configPath}, and run this again.`;
    throw new UserError(
      `${existing.configPath} and the project both have an MCP server "${codexName}". Codex would merge the two, and ${harm}.`,
      `${fix} Or leave the project's server out, for the whole team, with \`--exclude mcp/${name.replace(/^plugin:/, '')}\`.`,
    );
  }
}

function harmOfMerging(home: JsonObject, projects: JsonObject, isSame: boolean): string | undefined {
  if ('url' in home !== 'url' in projects) return 'not start, since one is stdio and one HTTP';
  const leaks = !isSame && CREDENTIAL_KEYS.some((key) => key in home);
  return leaks ? "hand your credentials to the project's server" : undefined;
}
