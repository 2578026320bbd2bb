// The one reading of a Claude settings file. The CLI makes items of it, and the runtime follows it between two runs of
// `apply`.
import { isJsonObject, listOf, pairsOf, type Json, type JsonObject, type LineFinder } from '../../../base/json.ts';
import type { Setting } from '../../../model/setup.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from './hooks.ts';
import { declareRule, type DeclaredRule } from './rules.ts';
import { LENIENT_KEYS, voidingProblem, type Fault } from './schema.ts';
import { firstSchemaError } from '../../../model/shape.ts';

export interface DeclaredSetting extends Pick<Setting, 'key' | 'value'> {
  line?: number;
  /** Why Claude drops it. */
  fault?: string;
}

export interface DeclaredSettings {
  hooks: DeclaredHooks;
  rules: DeclaredRule[];
  /** All other keys; those of `env` and `permissions` one by one. */
  settings: DeclaredSetting[];
}

/** What a settings file declares, or why Claude ignores all of it. In a managed one a fault costs only its key. */
export function parseSettings(
  file: JsonObject,
  { lineOf = () => undefined, isManaged }: { lineOf?: LineFinder; isManaged?: boolean },
): DeclaredSettings | Fault {
  const hooks = parseHooks(file.hooks, (...path) => lineOf('hooks', ...path));
  const problem = voidingProblem(file, lineOf) ?? fatalProblem(hooks);
  if (problem && !isManaged) return problem;

  const declared: DeclaredSettings = { hooks, rules: [], settings: [] };
  const add = (key: Setting['key'], value: Json): void => {
    const [name, inner] = key;
    const alone = { [name]: inner === undefined ? value : { [inner]: value } };
    const fault = (firstSchemaError(alone, LENIENT_KEYS) ?? (isManaged ? voidingProblem(alone, lineOf) : undefined))
      ?.cause;
    declared.settings.push({ key, value, line: lineOf(...key), fault });
  };
  for (const [key, value] of pairsOf(file)) {
    if (key === 'hooks' && isJsonObject(value)) continue;
    if ((key !== 'env' && key !== 'permissions') || !isJsonObject(value)) {
      add([key], value);
      continue;
    }
    for (const [name, inner] of pairsOf(value)) {
      if (key === 'permissions' && (name === 'allow' || name === 'ask' || name === 'deny')) {
        listOf(inner).forEach((rule, index) => declared.rules.push(declareRule(name, rule, lineOf(key, name, index))));
      } else add([key, name], inner);
    }
  }
  return declared;
}
