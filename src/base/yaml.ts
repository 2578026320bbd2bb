// YAML, as far as Claude and Codex read it alike. The one module that knows the library.
// That stays at version 4, which is still maintained: version 5 takes over three times as long for a short text.
import { CORE_SCHEMA, dump, loadAll, Type, types, YAMLException } from 'js-yaml';

declare module 'js-yaml' {
  export const types: { merge: Type };
}

/** A tag that nobody defined, as in `!note text`, is dropped. */
const UNKNOWN_TAGS = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true }));
const SCHEMA = CORE_SCHEMA.extend({ implicit: [types.merge], explicit: UNKNOWN_TAGS });

/** Far above real use. Without them, a short text could take minutes or all memory. */
const MOST_LOOSE_BRACKETS = 1000;
const MOST_ALIASED_CHARACTERS = 256 * 1024;

export const ALIASES_OVERFLOW = 'its aliases repeat too much';

export interface YamlFault {
  /** In the library's words, which may quote the text. */
  reason: string;
  line: number;
  /** That line's text, before the fault and from it on. */
  before: string;
  after: string;
}

/** Reads a text with one document. With `repeatsKeys`, the last of two equal keys counts. */
export function readYaml(text: string, { repeatsKeys = false } = {}): { value: unknown } | YamlFault {
  const faultAt = (reason: string, position: number): YamlFault => {
    const lines = text.slice(0, position).split('\n');
    const [after = ''] = text.slice(position).split('\n', 1);
    return { reason, line: lines.length, before: lines.at(-1) ?? '', after };
  };
  let looseBrackets = 0;
  const onWarning = (warning: YAMLException): void => {
    // People close a list in its key's column, as in JSON. Both tools accept that, though YAML does not.
    if (!/[\]}]/.test(text.charAt(warning.mark.position)) || ++looseBrackets > MOST_LOOSE_BRACKETS) throw warning;
  };
  try {
    const [value, ...others] = loadAll(text, null, { schema: SCHEMA, json: repeatsKeys, onWarning });
    if (others.length > 0) return faultAt('a second document', text.search(/^(?:---|\.{3})/m));
    const overflows = text.includes('*') && outgrows(value, text.length + MOST_ALIASED_CHARACTERS);
    return overflows ? faultAt(ALIASES_OVERFLOW, 0) : { value };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return faultAt(error.reason, error.mark.position);
  }
}

/** An alias repeats a value, which may hold further aliases, or itself. */
function outgrows(whole: unknown, room: number): boolean {
  const open = [whole];
  while (open.length > 0 && room >= 0) {
    const value = open.pop();
    if (typeof value === 'string') room -= value.length;
    if (typeof value !== 'object' || value === null) continue;
    for (const [key, inner] of Object.entries(value)) {
      room -= Array.isArray(value) ? 1 : key.length + 1;
      open.push(inner);
    }
  }
  return room < 0;
}

export function yamlText(value: object): string {
  return dump(value, { lineWidth: -1 });
}
