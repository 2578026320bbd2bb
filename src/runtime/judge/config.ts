// A nested Codex reads the config files anew, and inherits none of the conversation's flags. Its own settings reach it
// as a profile, since Codex has deprecated `-c` and could come to ignore a key there.
import { copyFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { namesIn, tomlAt, IS_WINDOWS } from '../../base/disk.ts';
import { objectAt, pairsOf, type JsonObject } from '../../base/json.ts';
import { foldersUp } from '../../base/paths.ts';
import { tomlPairs } from '../../base/toml-line.ts';
import { codexSystemFolder } from '../../model/places.ts';
import type { Invocation } from '../open/invocation.ts';
import { OWNER_ONLY } from '../open/state.ts';
import { modelProvider } from '../transcript/codex.ts';

const PROFILE_ENDING = '.config.toml';
/** Ours has the time at which it was made. */
const OWN_PROFILE = /^cc2codex-judge-(\d+)-/;
const ABANDONED_AFTER_MS = 3_600_000;
const SYSTEM_CONFIG = join(codexSystemFolder(process.platform, process.env), 'config.toml');
/** The keys that decide where a request goes, and what else is sent. */
const ROUTING_KEY = /^\s*(?:model_provider|model_catalog_json|(?:openai|chatgpt)_base_url|cli_auth|analytics)/;
const ROUTING_FLAGS = {
  config: { type: 'string', short: 'c', multiple: true },
  profile: { type: 'string', short: 'p' },
  'local-provider': { type: 'string' },
  oss: { type: 'boolean' },
} as const;

/**
 * What sends a request where the conversation's go, with `settings` over the person's, and with no MCP server and no
 * project config. It throws where that place is not known: another provider must not see the conversation.
 */
export function nestedConfig(
  invocation: Invocation,
  codexArgs: string[] | undefined,
  settings: JsonObject,
): { args: string[]; profile: JsonObject } {
  const { payload, codexHome, startDir } = invocation;
  const provider = modelProvider(payload);
  const { values } = parseArgs({ args: codexArgs ?? [], options: ROUTING_FLAGS, strict: false });
  const { config = [], profile: named, ...others } = values;
  const hasNewFlag = Object.keys(others).some((name) => name.includes('provider') && !(name in ROUTING_FLAGS));
  if (!provider && (!codexArgs || codexArgs.includes('app-server') || hasNewFlag))
    throw new Error('Codex does not save this conversation, so its model provider is not known');
  const home = tomlAt(join(codexHome, 'config.toml'));
  // That flag would switch our profile off too.
  if ('ignore-user-config' in others && Object.keys(home).some((key) => ROUTING_KEY.test(key)))
    throw new Error('with --ignore-user-config, a nested Codex might reach another model provider');

  const file = typeof named === 'string' ? named + PROFILE_ENDING : profileDefining(provider, home, codexHome);
  const { sandbox_mode: _sandbox, ...chosen } = file ? tomlAt(join(codexHome, file)) : {};
  const namesUnder = (key: string): string[] =>
    [tomlAt(SYSTEM_CONFIG), home].flatMap((layer) => Object.keys(objectAt(layer, key)));
  const each = (names: string[], value: JsonObject): JsonObject =>
    Object.fromEntries(names.map((name) => [name, value]));
  const isRouting = (pair: unknown): pair is string =>
    typeof pair === 'string' && ROUTING_KEY.test(pair) && !(provider && /^\s*model_provider\s*=/.test(pair));
  return {
    args: [
      ...Object.entries(others).flatMap(([name, value]) =>
        name in ROUTING_FLAGS ? [value === true ? `--${name}` : `--${name}=${String(value)}`] : [],
      ),
      // Whatever this Codex makes of these, it made of them for the conversation too.
      ...config.filter(isRouting).flatMap((pair) => ['-c', pair]),
      ...(typeof payload.model === 'string' ? [`--model=${payload.model}`] : []),
    ],
    profile: {
      ...chosen,
      ...settings,
      features: { ...objectAt(chosen, 'features'), ...objectAt(settings, 'features') },
      ...(provider && { model_provider: provider }),
      mcp_servers: each(namesUnder('mcp_servers'), { enabled: false }),
      // A trusted project's config would outrank the profile, and Codex may record trust in one that has no entry.
      projects: each([...namesUnder('projects'), ...foldersUp(startDir)], { trust_level: 'untrusted' }),
    },
  };
}

function profileDefining(provider: string | undefined, home: JsonObject, codexHome: string): string | undefined {
  const defines = (config: JsonObject): boolean => pairsOf(config.model_providers).some(([id]) => id === provider);
  if (defines(home)) return undefined;
  return namesIn(codexHome).find(
    (name) => name.endsWith(PROFILE_ENDING) && !OWN_PROFILE.test(name) && defines(tomlAt(join(codexHome, name))),
  );
}

/**
 * Gives `use` the name of a profile that lasts as long. Codex finds one only at the top of its home, which git may
 * see. So a link stands there, and the text, which may hold a provider's key, lies with the conversation's state.
 */
export async function withProfile<T>(
  { codexHome, state }: Invocation,
  profile: JsonObject,
  use: (name: string) => Promise<T>,
): Promise<T> {
  for (const file of namesIn(codexHome).filter(isAbandoned)) rmSync(join(codexHome, file), { force: true });
  const name = `cc2codex-judge-${Date.now()}-${Math.random().toString(36).slice(2)}`;
  const [saved, link] = [state.path(name), join(codexHome, name + PROFILE_ENDING)];
  try {
    state.save(name, tomlPairs(profile).join('\n'));
    (IS_WINDOWS ? copyFileSync : symlinkSync)(saved, link);
    return await use(name);
  } finally {
    for (const path of [link, saved]) rmSync(path, { force: true });
  }
}

/** On an interrupt Codex kills the runtime outright. */
function isAbandoned(file: string): boolean {
  return Date.now() - Number(OWN_PROFILE.exec(file)?.[1]) > ABANDONED_AFTER_MS;
}
