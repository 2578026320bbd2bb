import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../codex/toml.ts';
import type { ConfigKey } from '../../model/converted.ts';
import type { Result } from '../../model/item.ts';
import { note, type NoteCode } from '../../model/notes/index.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';
import { guidanceResult } from '../instructions/index.ts';

export type ConvertedSetting = Pick<Converted, 'config' | 'guidance'> & { result: Result };

export type SettingConverter = (setting: Setting, setup: ScopeSetup, context: Context) => ConvertedSetting;

/** A conversion that writes nothing. The note decides the outcome. */
export function noteOnly(code: NoteCode, detail?: string, snippet?: string): ConvertedSetting {
  return { result: { outcome: 'native', notes: [note(code, detail, snippet)] } };
}

/** One key of `config.toml`, unless the user has set it. A borrowed config would set it in every project. */
export function asKey(
  setting: Setting,
  { target, existing }: Context,
  { key, value, isPrivate }: ConfigKey,
): ConvertedSetting {
  if (!target.hasOwnConfig)
    return noteOnly(
      'setting-local-key',
      undefined,
      `codex -c ${key.join('.')}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    );
  const theirs = valueAt(existing.config, key);
  const result: Result = { outcome: 'native', into: ['config'] };
  if (theirs === undefined) return { result, config: [{ key, value, isPrivate, item: setting.id }] };
  return isDeepStrictEqual(theirs, value) ? { result } : noteOnly('setting-key-taken', key.join('.'));
}

/** A setting whose few values a key of `config.toml` takes as they are. */
export function asSameValue(key: string, values: string[]): SettingConverter {
  return (setting, _setup, context) => {
    const value = values.find((one) => one === setting.value);
    return value ? asKey(setting, context, { key: [key], value }) : noteOnly('setting-no-effect');
  };
}

/** A paragraph for the model, where Codex has no key. */
export function asGuidance(paragraph: string, setup: ScopeSetup, context: Context): ConvertedSetting {
  return { result: guidanceResult(setup, context), guidance: [paragraph] };
}

/** The model gets the paragraphs of every scope, so each says how far it reaches. */
export function withReach({ target }: Context, sentence: string): string {
  if (target.isEverywhere) return `Unless a project says otherwise, ${sentence}`;
  return `${target.isShared ? 'In this project' : 'For me, in this project'}, ${sentence}`;
}
