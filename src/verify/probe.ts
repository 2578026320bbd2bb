// Asks Codex what it has loaded in one folder.
import * as z from 'zod/mini';
import { $ZodError } from 'zod/v4/core';
import { messageOf } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { type Problem, problem } from '../model/verification.ts';
import { quoted, type AppServer } from './codex-process.ts';

const optionalText = z.nullish(z.string());
const anyObject = z.custom<JsonObject>((value) => typeof value === 'object' && value !== null);
const fileErrorList = z.prefault(z.array(z.object({ path: z.string(), message: z.string() })), []);
const forOneFolder = <T extends z.ZodMiniType>(entry: T): z.ZodMiniObject<{ data: z.ZodMiniTuple<[T], null> }> =>
  z.object({ data: z.tuple([entry]) });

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
const ConfigLayer = z.object({
  name: z.object({ type: z.string(), dotCodexFolder: optionalText }),
  disabledReason: optionalText,
  config: anyObject,
});
const ServerAnswer = z.object({ name: z.string(), tools: z.nullish(anyObject), toolsError: optionalText });
const CodexWarning = z.object({ summary: optionalText, details: optionalText, message: optionalText });

const HookList = forOneFolder(
  z.object({ hooks: z.array(HookAnswer), warnings: z.prefault(z.array(z.string()), []), errors: fileErrorList }),
);
const SkillList = forOneFolder(z.object({ skills: z.array(SkillAnswer), errors: fileErrorList }));
const ConfigAnswer = z.object({
  config: z.object({ mcp_servers: z.nullish(z.record(z.string(), anyObject)) }),
  layers: z.array(ConfigLayer),
});
const StartedThread = z.object({
  thread: z.object({ id: z.string() }),
  modelProvider: z.string(),
  instructionSources: z.array(z.string()),
});
const ServerList = z.object({ data: z.array(ServerAnswer), nextCursor: optionalText });
const ModelList = z.object({ data: z.array(z.object({ model: z.string() })), nextCursor: z.nullish(z.string()) });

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
  models?: string[];
  /** Every warning, and every error about one file. */
  complaints: string[];
}

export function emptyListing(failure: Problem): CodexListing {
  const lists = { hooks: [], skills: [], layers: [], started: [], instructionSources: [], complaints: [] };
  return { failure, ...lists, servers: new Map() };
}

/** No hook runs and no model is asked. Of the MCP servers, only those in `toStart` start. */
export async function probe(
  server: AppServer,
  cwd: string,
  toStart: string[],
  asksModels: boolean,
): Promise<CodexListing> {
  try {
    return await askForListing(server, cwd, toStart, asksModels);
  } catch (error) {
    if (error instanceof $ZodError)
      throw new Error('its answers have a form that cc2codex does not know', { cause: error });
    const invalid = warningsOf(server).find((warning) => warning.startsWith('Invalid configuration'));
    if (invalid === undefined && !/configuration/.test(messageOf(error))) throw error;
    const cause = quoted(invalid?.replace(/^.*?defaults\. /, '') ?? messageOf(error));
    return emptyListing(problem('config-invalid', `Codex rejects its configuration: ${cause}.`));
  }
}

async function askForListing(
  server: AppServer,
  cwd: string,
  toStart: string[],
  asksModels: boolean,
): Promise<CodexListing> {
  const { config, layers } = ConfigAnswer.parse(await server.request('config/read', { cwd, includeLayers: true }));
  const [hooks] = HookList.parse(await server.request('hooks/list', { cwds: [cwd] })).data;
  const [skills] = SkillList.parse(await server.request('skills/list', { cwds: [cwd], forceReload: true })).data;
  const servers = new Map(Object.entries(config.mcp_servers ?? {}));
  const quiet = {
    features: { hooks: false, shell_snapshot: false, memories: false },
    ...withServersOff({ layers, servers }, toStart),
  };
  const { thread, instructionSources } = await startThread(server, { cwd, config: quiet });
  // This is asked even when nothing starts: the thread's warnings arrive before its answer.
  const started = (await serverStates(server, thread.id)).filter(({ name }) => toStart.includes(name));
  const fileErrors = [...hooks.errors, ...skills.errors].map(({ path, message }) => `${path}: ${message}`);
  const complaints = [...warningsOf(server), ...hooks.warnings, ...fileErrors];
  // Our own flags name a provider too, so only the user's layers count.
  const hasOtherProvider = layers.some(
    (layer) =>
      layer.name.type !== 'sessionFlags' &&
      !layer.disabledReason &&
      (layer.config.model_provider ?? 'openai') !== 'openai',
  );
  return {
    hooks: hooks.hooks,
    skills: skills.skills,
    layers,
    servers,
    started,
    instructionSources,
    complaints,
    hasOtherProvider,
    models: asksModels && !hasOtherProvider ? await listModels(server) : undefined,
  };
}

/** Starts a conversation of which Codex keeps no record. For one that may write, it would trust the project for good. */
export async function startThread(server: AppServer, params: JsonObject): Promise<z.infer<typeof StartedThread>> {
  return StartedThread.parse(
    await server.request('thread/start', { ...params, ephemeral: true, sandbox: 'read-only' }),
  );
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

async function serverStates(server: AppServer, threadId: string, cursor?: string): Promise<CodexListing['started']> {
  const { data, nextCursor } = ServerList.parse(await server.request('mcpServerStatus/list', { threadId, cursor }));
  return nextCursor ? [...data, ...(await serverStates(server, threadId, nextCursor))] : data;
}

function warningsOf({ notifications }: AppServer): string[] {
  return notifications
    .filter(({ method }) => method === 'configWarning' || method === 'warning')
    .map(({ params }) => CodexWarning.safeParse(params).data ?? {})
    .map(({ summary, details, message }) => [summary, details, message].filter(Boolean).join(' '));
}

async function listModels(server: AppServer, cursor?: string): Promise<string[]> {
  const { data, nextCursor } = ModelList.parse(await server.request('model/list', { includeHidden: true, cursor }));
  return [...data.map(({ model }) => model), ...(nextCursor ? await listModels(server, nextCursor) : [])];
}
