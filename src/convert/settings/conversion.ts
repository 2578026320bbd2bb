import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../codex/toml.ts';
import type { Result } from '../../model/item.ts';
import { note, type NoteCode } from '../../model/notes/index.ts';
import type { KeyOutput } from '../../model/output.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';
import { guidanceResult } from '../instructions/index.ts';

export type Conversion = Pick<Converted, 'outputs' | 'guidance'> & { result: Result };

export type Convert = (setting: Setting, setup: ScopeSetup, context: Context) => Conversion;

/** A conversion that writes nothing. The note decides the outcome. */
export function noteOnly(code: NoteCode, detail?: string, snippet?: string): Conversion {
  return { result: { outcome: 'native', notes: [note(code, detail, snippet)] } };
}

/** One key of `config.toml`, unless the user has set it. A local setting has no such file: the home's holds everywhere. */
export function asKey(
  setting: Setting,
  { scope }: ScopeSetup,
  { layout, existing }: Context,
  { key, value, isPrivate }: Pick<KeyOutput, 'key' | 'value' | 'isPrivate'>,
): Conversion {
  if (scope === 'local')
    return noteOnly(
      'setting-local-key',
      undefined,
      `codex -c ${key.join('.')}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    );
  const theirs = valueAt(existing.config, key);
  const result: Result = { outcome: 'native', targets: [layout.config] };
  if (theirs === undefined)
    return { result, outputs: [{ type: 'key', path: layout.config, key, value, isPrivate, item: setting.id }] };
  return isDeepStrictEqual(theirs, value) ? { result } : noteOnly('setting-key-taken', key.join('.'));
}

/** A setting whose few values a key of `config.toml` takes as they are. */
export function asSameValue(key: string, values: string[]): Convert {
  return (setting, setup, context) => {
    const value = values.find((one) => one === setting.value);
    return value ? asKey(setting, setup, context, { key: [key], value }) : noteOnly('setting-no-effect');
  };
}

/** A paragraph for the model, where Codex has no key. */
export function asGuidance(paragraph: string, setup: ScopeSetup, context: Context): Conversion {
  return { result: guidanceResult(setup, context), guidance: [paragraph] };
}

/** The model gets the paragraphs of every scope, so each says how far it reaches. */
export function withReach({ scope }: ScopeSetup, sentence: string): string {
  const lead = {
    user: 'Unless a project says otherwise',
    project: 'In this project',
    local: 'For me, in this project',
  };
  return `${lead[scope]}, ${sentence}`;
}
