// How variables reach the model's shell: by a key of the config, or by a file that the runtime writes and bash reads.
import { applying, unique } from '../base/collections.ts';
import { objectAt, type Json, type JsonObject, textsOf } from '../base/json.ts';
import { isSignInVariable, isClaudeOnlyVariable } from '../claude/rules/variables.ts';
import { keyId, valueAt } from '../codex/toml.ts';
import type { ConfigKey } from '../model/converted.ts';
import type { Note } from '../model/notes/index.ts';
import type { Hint } from '../model/plan.ts';
import { OUR_BASH_ENV } from '../model/protocol.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { mayBeCredential } from '../model/tokens.ts';
import { listNote, earlierScopes, type Context, alongside } from './converter.ts';
import picomatch from 'picomatch';

const POLICY_KEY = 'shell_environment_policy';
/** What bash needs in order to read the runtime's file. */
const CARRIERS = ['BASH_ENV', 'SHLVL', 'HOME'];

const SHELL_VARIABLES = [
  {
    name: 'BASH_ENV',
    value: OUR_BASH_ENV,
    reason:
      "Gives the model's shell the variables that hooks write to `CLAUDE_ENV_FILE`, and those of personal settings.",
  },
  { name: 'SHLVL', value: '2', reason: "In Codex's Linux sandbox, a bash of level 1 skips `BASH_ENV`." },
];

export const SET_KEY: string[] = [POLICY_KEY, 'set'];

/** Whether the user has left this variable to us. */
function isFree(name: string, value: string, { existing, setup, target }: Context): boolean {
  const isInSettings = target.hasOwnConfig && settingsEnvNames([setup]).has(name);
  return !isInSettings && (valueAt(existing.config, [...SET_KEY, name]) ?? value) === value;
}

/** Whether a variable of `env` must stay out of `config.toml`, which a dotfiles repository would commit. */
export function isKeptFromConfig(name: string, value: string, { existing }: Context): boolean {
  return existing.isConfigInDotfiles === true && mayBeCredential(name, value);
}

/** The keys that make the model's bash read what the runtime wrote for this conversation. */
export function shellEnvKeys(context: Context): ConfigKey[] {
  if (!isFree('BASH_ENV', OUR_BASH_ENV, context)) return [];
  return SHELL_VARIABLES.filter(({ name, value }) => isFree(name, value, context)).map(({ name, ...rest }) => ({
    key: [...SET_KEY, name],
    ...rest,
  }));
}

/** The note for a variable that goes by a key of the config or, without a name, by the runtime's file. */
export function filterNote(context: Context, name?: string): Note | false {
  const configs = applying(context.existing.config, alongside(context).project?.existing.config);
  const stopped = (name === undefined ? CARRIERS : [name]).filter((one) => isFilteredOut(one, configs));
  return listNote('setting-env-filtered', stopped);
}

/**
 * A list of what to include stops every other variable, even one that we set. `configs` come weakest first. Tables of
 * `filters` add up, while `include_only` replaces all before it.
 */
function isFilteredOut(name: string, configs: JsonObject[]): boolean {
  let list: Json | undefined;
  let filters: JsonObject = {};
  for (const policy of configs.map((config) => objectAt(config, POLICY_KEY))) {
    if (policy.filters) [list, filters] = [undefined, { ...filters, ...objectAt(policy.filters) }];
    else if (policy.include_only) [list, filters] = [policy.include_only, {}];
  }
  const included = Object.keys(filters).filter((pattern) => filters[pattern] === 'include');
  const patterns = [...textsOf(list), ...included].filter(Boolean);
  return patterns.length > 0 && !picomatch.isMatch(name, patterns, { nocase: true });
}

/** One layer's filter stops the other's variables. Only local scope sees both, and neither's report may say it. */
export function filterHints(context: Context): Hint[] {
  const { project } = alongside(context);
  if (!project) return [];
  const layers = [context.existing.config, project.existing.config];
  const names = earlierScopes(context).flatMap(({ config, existing }) =>
    config
      .flatMap(({ key }) => (keyId(key.slice(0, 2)) === keyId(SET_KEY) ? key.slice(2) : []))
      .filter((name) => isFilteredOut(name, layers) && !isFilteredOut(name, [existing.config])),
  );
  const message = `\`include_only\` or \`filters\` in a \`config.toml\` keeps these variables of the setup from the model's shell: ${unique(names).join(', ')}.`;
  return names.length > 0 ? [{ message, fix: 'Include them under `[shell_environment_policy]`.' }] : [];
}

/** The variables of `env` that are meant for the user's own programs. */
export function settingsEnvNames(setups: ScopeSetup[]): Set<string> {
  const names = setups.flatMap(({ settings }) => settings.flatMap(({ key }) => (key[0] === 'env' ? key.slice(1) : [])));
  return new Set(names.filter((name) => !isClaudeOnlyVariable(name) && !isSignInVariable(name)));
}
