// Keys of `config.toml` that we set only where the user has not.
import { keyId, valueAt } from '../codex/toml.ts';
import type { Json } from '../base/json.ts';
import type { KeyOutput, TomlValue } from '../model/output.ts';
import type { Context } from './converter.ts';

/** A value that we wrote for another scope is not the user's. */
export function usersChoice(key: string[], { existing: { config, sharedKeys = [] } }: Context): Json | undefined {
  return sharedKeys.map(keyId).includes(keyId(key)) ? undefined : valueAt(config, key);
}

export function unlessChosen(key: string[], value: TomlValue, context: Context): KeyOutput[] {
  return usersChoice(key, context) === undefined ? [{ type: 'key', path: context.layout.config, key, value }] : [];
}
