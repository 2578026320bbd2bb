import { isJsonObject, type JsonObject } from '../../base/json.ts';
import type { ConfigKey } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { SESSIONS_FOLDER, SHELL_ENV_FILE } from '../../model/protocol.ts';
import { mayBeCredential } from '../../model/tokens.ts';
import type { Context } from '../converter.ts';

/** Bash expands the variables in `BASH_ENV` itself, so one value serves every machine and conversation. */
const ENV_FILE = `\${CODEX_HOME:-$HOME/.codex}/${SESSIONS_FOLDER}/$CODEX_SESSION_ID/${SHELL_ENV_FILE}`;
const SOURCE_LINE = `[ ! -r "${ENV_FILE}" ] || . "${ENV_FILE}"`;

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
