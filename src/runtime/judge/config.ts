// A nested Codex reads the config files anew, and inherits none of the conversation's flags.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'smol-toml';
import { pairsOf, type JsonObject } from '../../model/json.ts';
import { codexSystemFolder } from '../../model/managed.ts';
import { foldersUp } from '../checkout.ts';
import { textIfReadable } from '../files.ts';
import type { Invocation } from '../invocation.ts';
import { sessionSettings } from '../transcript/settings.ts';

const PROFILE_ENDING = '.config.toml';
const SYSTEM_CONFIG = join(codexSystemFolder(process.platform, process.env), 'config.toml');
/** The `-c` keys that decide where a request goes, and what else is sent. */
const ROUTING_KEY = /^\s*(?:model_provider|model_catalog_json|(?:openai|chatgpt)_base_url|cli_auth|analytics)/;
const ROUTING_FLAGS = {
  config: { type: 'string', short: 'c', multiple: true },
  profile: { type: 'string', short: 'p' },
  'local-provider': { type: 'string' },
  oss: { type: 'boolean' },
  'ignore-user-config': { type: 'boolean' },
} as const;

/** One `-c` flag. JSON's strings are TOML's too. */
export function override(key: string, value: JsonObject | string | number | boolean | []): string[] {
  return ['-c', `${key}=${inlineToml(value)}`];
}

function inlineToml(value: unknown): string {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`)
    .join(',')}}`;
}

/**
 * The flags that send a request where the conversation's go, with every MCP server off. It throws where that place is
 * not known: another provider must not see the conversation.
 */
export function sameProviderArgs(invocation: Invocation, codexArgs: string[] | undefined): string[] {
  const { payload, codexHome, startDir } = invocation;
  const { model_provider: provider } = sessionSettings(payload);
  if (typeof provider !== 'string' && (!codexArgs || codexArgs.includes('app-server')))
    throw new Error('Codex does not save this conversation, so its model provider is not known');

  const { values } = parseArgs({ args: codexArgs ?? [], options: ROUTING_FLAGS, strict: false });
  const { config = [], profile: named, ...others } = values;
  const profile = typeof named === 'string' ? named : profileDefining(provider, codexHome);
  const layers = [
    SYSTEM_CONFIG,
    join(codexHome, 'config.toml'),
    ...(profile ? [join(codexHome, profile + PROFILE_ENDING)] : []),
    ...foldersUp(startDir).map((folder) => join(folder, '.codex/config.toml')),
  ];
  return [
    ...(profile ? [`--profile=${profile}`] : []),
    ...Object.entries(others).flatMap(([name, value]) =>
      name in ROUTING_FLAGS ? [value === true ? `--${name}` : `--${name}=${String(value)}`] : [],
    ),
    ...config.flatMap((pair) => (typeof pair === 'string' && ROUTING_KEY.test(pair) ? ['-c', pair] : [])),
    ...(typeof provider === 'string' ? override('model_provider', provider) : []),
    ...(typeof payload.model === 'string' ? [`--model=${payload.model}`] : []),
    ...override('mcp_servers', serversOff(layers)),
  ];
}

function profileDefining(provider: unknown, codexHome: string): string | undefined {
  const defines = (name: string): boolean =>
    pairsOf(configAt(join(codexHome, name)).model_providers).some(([id]) => id === provider);
  if (defines('config.toml')) return undefined;
  const file = readdirSync(codexHome).find((name) => name.endsWith(PROFILE_ENDING) && defines(name));
  return file?.slice(0, -PROFILE_ENDING.length);
}

/** Each is switched off by name. It gets a transport too, or Codex would not start if it left that file unread. */
function serversOff(layers: string[]): JsonObject {
  const servers = layers.flatMap((path) => pairsOf(configAt(path).mcp_servers)).toReversed();
  return Object.fromEntries(
    servers.flatMap(([name, keys]) => {
      const transport = ['command', 'url'].find((key) => key in Object(keys));
      return transport ? [[name, { enabled: false, [transport]: 'off' }]] : [];
    }),
  );
}

function configAt(path: string): JsonObject {
  try {
    return parse(textIfReadable(path) ?? '', { integersAsBigInt: 'asNeeded' }) as JsonObject;
  } catch {
    // Codex says so itself, if it loads that file.
    return {};
  }
}
