// Asks Codex what it has loaded in one folder.
import * as z from 'zod/mini';
import { $ZodError } from 'zod/v4/core';
import { messageOf } from '../base/errors.ts';
import { nonEmptyText, objectAt, type JsonObject } from '../base/json.ts';
import { type Check, type Problem, problem } from '../model/verification.ts';
import { quoted, type AppServer } from './codex-process.ts';

const optionalText = z.nullish(z.string());
const anyObject = z.custom<JsonObject>((value) => typeof value === 'object' && value !== null);
const fileErrors = z.prefault(z.array(z.object({ path: z.string(), message: z.string() })), []);

const HookAnswer = z.object({
  key: z.string(),
  eventName: z.string(),
  sourcePath: z.string(),
  command: optionalText,
  server: optionalText,
  tool: optionalText,
  enabled: z.boolean(),
  isManaged: z.optional(z.boolean()),
  trustStatus: z.string(),
});
const SkillAnswer = z.object({ name: z.string(), path: z.string(), enabled: z.boolean() });
const ServerAnswer = z.object({ name: z.string(), toolsError: optionalText });
const ModelAnswer = z.object({ model: z.string() });
const ConfigLayer = z.object({
  name: z.object({ type: z.string(), dotCodexFolder: optionalText }),
  disabledReason: optionalText,
  config: anyObject,
});
const ConfigAnswer = z.object({
  config: z.object({ mcp_servers: z.nullish(z.record(z.string(), anyObject)) }),
  layers: z.array(ConfigLayer),
});
const FolderHooks = z.object({
  hooks: z.array(HookAnswer),
  warnings: z.prefault(z.array(z.string()), []),
  errors: fileErrors,
});
const FolderSkills = z.object({ skills: z.array(SkillAnswer), errors: fileErrors });
const StartedThread = z.object({
  thread: z.object({ id: z.string() }),
  modelProvider: z.string(),
  instructionSources: z.array(z.string()),
});

export type ListedHook = z.infer<typeof HookAnswer>;
export type ListedSkill = z.infer<typeof SkillAnswer>;

/** What Codex says that it has loaded in one folder. */
export interface CodexListing {
  /** Why Codex cannot start there. All the lists are then empty. */
  failure?: Problem;
  hooks: ListedHook[];
  skills: ListedSkill[];
  layers: z.infer<typeof ConfigLayer>[];
  /** The merged `[mcp_servers]`. */
  servers: Map<string, JsonObject>;
  started: z.infer<typeof ServerAnswer>[];
  instructionSources: string[];
  /** Codex knows the models of OpenAI alone. */
  hasOtherProvider?: boolean;
  /** Asked only where `--model` names some. */
  models?: z.infer<typeof ModelAnswer>[];
  /** The outcome of each entry's drill, by Codex's key for the entry. */
  drills?: Map<string, Check>;
  /** Every warning, and every error about one file. */
  complaints: string[];
}

export function emptyListing(failure: Problem): CodexListing {
  const lists = { hooks: [], skills: [], layers: [], started: [], instructionSources: [], complaints: [] };
  return { failure, ...lists, servers: new Map() };
}

/** A config that Codex rejects is a finding. Any other failure of `probe` is thrown on. */
export function listingAfter(error: unknown, server: AppServer): CodexListing {
  if (error instanceof $ZodError)
    throw new Error('its answers have a form that cc2codex does not know', { cause: error });
  const invalid = warningsOf(server).find((warning) => warning.startsWith('Invalid configuration'));
  if (invalid === undefined && !/configuration/.test(messageOf(error))) throw error;
  const cause = quoted(invalid?.replace(/^.*?defaults\. /, '') ?? messageOf(error));
  return emptyListing(problem('config-invalid', `Codex rejects its configuration: ${cause}.`));
}

/** No hook runs and no model is asked. Of the MCP servers, only those in `toStart` start. */
export async function probe(
  server: AppServer,
  cwd: string,
  toStart: string[],
  asksModels: boolean,
): Promise<CodexListing> {
  const list = async <T>(method: string, params: JsonObject, entry: z.ZodMiniType<T>): Promise<T[]> => {
    const page = z.object({ data: z.array(entry), nextCursor: optionalText });
    const { data, nextCursor: cursor } = page.parse(await server.request(method, params));
    return cursor ? [...data, ...(await list(method, { ...params, cursor }, entry))] : data;
  };
  const { config, layers } = ConfigAnswer.parse(await server.request('config/read', { cwd, includeLayers: true }));
  const hooks = await list('hooks/list', { cwds: [cwd] }, FolderHooks);
  const skills = await list('skills/list', { cwds: [cwd], forceReload: true }, FolderSkills);
  const servers = new Map(Object.entries(config.mcp_servers ?? {}));
  const quiet = {
    features: { hooks: false, shell_snapshot: false, memories: false },
    ...withServersOff({ layers, servers }, toStart),
  };
  const { thread, instructionSources } = await startThread(server, { cwd, config: quiet });
  // This is asked even when nothing starts: the thread's warnings arrive before its answer.
  const states = await list('mcpServerStatus/list', { threadId: thread.id }, ServerAnswer);
  const errors = [...hooks, ...skills].flatMap((one) => one.errors).map(({ path, message }) => `${path}: ${message}`);
  // Our own flags name a provider too, so only the user's layers count.
  const own = layers.filter(({ name, disabledReason }) => name.type !== 'sessionFlags' && !disabledReason);
  const hasOtherProvider = own.some((layer) => (layer.config.model_provider ?? 'openai') !== 'openai');
  return {
    hooks: hooks.flatMap((one) => one.hooks),
    skills: skills.flatMap((one) => one.skills),
    layers,
    servers,
    started: states.filter(({ name }) => toStart.includes(name)),
    instructionSources,
    complaints: [...warningsOf(server), ...hooks.flatMap((one) => one.warnings), ...errors],
    hasOtherProvider,
    models:
      asksModels && !hasOtherProvider ? await list('model/list', { includeHidden: true }, ModelAnswer) : undefined,
  };
}

/** Starts a conversation of which Codex keeps no record. For one that may write, it would trust the project for good. */
export async function startThread(server: AppServer, params: JsonObject): Promise<z.infer<typeof StartedThread>> {
  const answer = await server.request('thread/start', { ...params, ephemeral: true, sandbox: 'read-only' });
  return StartedThread.parse(answer);
}

/** The config with which a conversation starts no MCP server but those in `kept`. */
export function withServersOff(
  { layers, servers }: Pick<CodexListing, 'layers' | 'servers'>,
  kept: string[],
): JsonObject {
  // From the layers too, because the parsed list could lose a server with an odd name.
  const named = layers.flatMap((layer) => (layer.disabledReason ? [] : Object.keys(layer.config.mcp_servers ?? {})));
  const off = [...servers.keys(), ...named].filter((name) => !kept.includes(name));
  return { mcp_servers: Object.fromEntries(off.map((name) => [name, { enabled: false }])) };
}

function warningsOf({ notifications }: AppServer): string[] {
  return notifications
    .filter(({ method }) => method === 'configWarning' || method === 'warning')
    .map(({ params }) => objectAt(params))
    .map(({ summary, details, message }) => [summary, details, message].map(nonEmptyText).filter(Boolean).join(' '));
}
