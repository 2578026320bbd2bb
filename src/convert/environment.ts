// How variables reach the model's shell: by a key of the config, or by a file that the runtime writes and bash reads.
import picomatch from 'picomatch';
import { unique } from '../base/collections.ts';
import { type JsonObject, textsOf } from '../base/json.ts';
import { isSignInVariable, isClaudeOnlyVariable } from '../claude/rules/variables.ts';
import { keyId, valueAt } from '../codex/toml.ts';
import type { ConfigKey } from '../model/converted.ts';
import { note, type Note } from '../model/notes/index.ts';
import type { Hint } from '../model/plan.ts';
import { SESSIONS_FOLDER, SHELL_ENV_FILE } from '../model/protocol.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { mayBeCredential } from '../model/tokens.ts';
import { earlierScopes, type Context, alongside } from './converter.ts';

/** Bash expands the variables in `BASH_ENV` itself, so one value serves every machine and conversation. */
const ENV_FILE = `\${CODEX_HOME:-$HOME/.codex}/${SESSIONS_FOLDER}/$CODEX_SESSION_ID/${SHELL_ENV_FILE}`;
const SOURCE_LINE = `[ ! -r "${ENV_FILE}" ] || . "${ENV_FILE}"`;

/** It keeps every other variable from the model's shell, even one that we set. */
const FILTER_KEY = ['shell_environment_policy', 'include_only'];

export const SET_KEY = ['shell_environment_policy', 'set'];

/** Whether the user has left this variable to us. */
function isFree(name: string, value: string, { existing }: Context): boolean {
  return (valueAt(existing.config, [...SET_KEY, name]) ?? value) === value;
}

/** Whether a variable of `env` must stay out of `config.toml`, which a dotfiles repository would commit. */
export function isKeptFromConfig(name: string, value: string, { existing }: Context): boolean {
  return existing.isConfigInDotfiles === true && mayBeCredential(name, value);
}

/** The keys that make the model's bash read what the runtime wrote for this conversation. */
export function shellEnvKeys(context: Context): ConfigKey[] {
  if (!isFree('BASH_ENV', ENV_FILE, context)) return [];
  // In Codex's Linux sandbox a bash of level 1 takes itself for a remote shell, and skips BASH_ENV.
  return Object.entries({ BASH_ENV: ENV_FILE, SHLVL: '2' })
    .filter(([name, value]) => isFree(name, value, context))
    .map(([name, value]) => ({ key: [...SET_KEY, name], value }));
}

export function shellEnvNote(context: Context): Note {
  return note(isFree('BASH_ENV', ENV_FILE, context) ? 'hook-env-file' : 'hook-env-file-taken', undefined, SOURCE_LINE);
}

/** `configs` come weakest first, and a later list replaces an earlier one. */
export function isFilteredOut(name: string, configs: JsonObject[]): boolean {
  const list = configs.map((config) => valueAt(config, FILTER_KEY)).findLast((value) => value !== undefined);
  const patterns = textsOf(list).filter(Boolean);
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
  const message = `\`include_only\` in a \`config.toml\` keeps these variables of the setup from the model's shell: ${unique(names).join(', ')}.`;
  return names.length > 0 ? [{ message, fix: 'Add them to `include_only` under `[shell_environment_policy]`.' }] : [];
}

/** The variables of `env` that are meant for the user's own programs. */
export function settingsEnvNames(setups: ScopeSetup[]): Set<string> {
  const names = setups.flatMap(({ settings }) => settings.flatMap(({ key }) => (key[0] === 'env' ? key.slice(1) : [])));
  return new Set(names.filter((name) => !isClaudeOnlyVariable(name) && !isSignInVariable(name)));
}
