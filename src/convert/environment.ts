// How variables reach the model's shell: by a key of the config, or by a file that the runtime writes and bash reads.
import { unique } from '../base/collections.ts';
import { isJsonObject, type JsonObject, textsOf } from '../base/json.ts';
import { isSignInVariable, isClaudeOnlyVariable } from '../claude/rules/variables.ts';
import { valueAt } from '../codex/toml.ts';
import type { ConfigKey } from '../model/converted.ts';
import { note, type Note } from '../model/notes/index.ts';
import type { Hint } from '../model/plan.ts';
import { SESSIONS_FOLDER, SHELL_ENV_FILE } from '../model/protocol.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { mayBeCredential } from '../model/tokens.ts';
import { type Context, alongside } from './converter.ts';

/** Bash expands the variables in `BASH_ENV` itself, so one value serves every machine and conversation. */
const ENV_FILE = `\${CODEX_HOME:-$HOME/.codex}/${SESSIONS_FOLDER}/$CODEX_SESSION_ID/${SHELL_ENV_FILE}`;
const SOURCE_LINE = `[ ! -r "${ENV_FILE}" ] || . "${ENV_FILE}"`;

import picomatch from 'picomatch';

/** It keeps every other variable from the model's shell, even one that we set. */
const FILTER_KEY = ['shell_environment_policy', 'include_only'];

function alreadySet({ existing: { config } }: Context): JsonObject {
  const policy = config.shell_environment_policy;
  return isJsonObject(policy) && isJsonObject(policy.set) ? policy.set : {};
}

function isTaken(context: Context): boolean {
  return (alreadySet(context).BASH_ENV ?? ENV_FILE) !== ENV_FILE;
}

/** Whether a variable of `env` must stay out of `config.toml`, which a dotfiles repository would commit. */
export function isKeptFromConfig(name: string, value: string, { existing }: Context): boolean {
  return existing.isConfigInDotfiles === true && mayBeCredential(name, value);
}

/** The keys that make the model's bash read what the runtime wrote for this conversation. */
export function shellEnvKeys(context: Context): ConfigKey[] {
  if (isTaken(context)) return [];
  // In Codex's Linux sandbox a bash of level 1 takes itself for a remote shell, and skips BASH_ENV.
  return Object.entries({ BASH_ENV: ENV_FILE, SHLVL: '2' })
    .filter(([name, value]) => (alreadySet(context)[name] ?? value) === value)
    .map(([name, value]) => ({ key: ['shell_environment_policy', 'set', name], value }));
}

export function shellEnvNote(context: Context): Note {
  return note(isTaken(context) ? 'hook-env-file-taken' : 'hook-env-file', undefined, SOURCE_LINE);
}

/** `configs` come weakest first, and a later list replaces an earlier one. */
export function isFilteredOut(name: string, configs: JsonObject[]): boolean {
  const list = configs.map((config) => valueAt(config, FILTER_KEY)).findLast((value) => value !== undefined);
  const patterns = textsOf(list).filter(Boolean);
  return patterns.length > 0 && !picomatch.isMatch(name, patterns, { nocase: true });
}

/** One layer's filter stops the other's variables. Only local scope sees both, and neither's report may say it. */
export function filterHints(context: Context): Hint[] {
  const { existing } = context;
  const { project, user } = alongside(context);
  if (!project) return [];
  const names = [project, ...(user ? [user] : [])].flatMap(({ config, existing: own }) =>
    config
      .flatMap(({ key }) => (key.slice(0, 2).join() === `${FILTER_KEY[0]},set` ? key.slice(2) : []))
      .filter(
        (name) => isFilteredOut(name, [existing.config, project.existing.config]) && !isFilteredOut(name, [own.config]),
      ),
  );
  if (names.length === 0) return [];
  return [
    {
      message: `\`include_only\` in a \`config.toml\` keeps these variables of the setup from the model's shell: ${unique(names).join(', ')}.`,
      fix: 'Add them to `include_only` under `[shell_environment_policy]`.',
    },
  ];
}

/** The variables of `env` that are meant for the user's own programs. */
export function settingsEnvNames(setups: ScopeSetup[]): Set<string> {
  const names = setups.flatMap(({ settings }) => settings.flatMap(({ key }) => (key[0] === 'env' ? key.slice(1) : [])));
  return new Set(names.filter((name) => !isClaudeOnlyVariable(name) && !isSignInVariable(name)));
}
