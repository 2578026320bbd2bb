// Which `SKILL.md` files Codex loads. It is stricter than Claude, so a skill that both read can fail in Codex alone.
import { parseDocument } from 'yaml';
import { isJsonObject, scalarText, type JsonObject } from '../base/json.ts';
import { NAME_LIMIT } from './skills.ts';

const FRONTMATTER = /^---[ \t]*\r?\n([^]*?)\n---[ \t]*(?:\r?\n|$)/;
/** The plain values that Codex puts in quotes when the YAML does not parse: `a: b`, `[a] [b]`, a leading backtick. */
const REPAIRED_VALUE = /^([ ]*[\w-]+: +)((?:[[{@`]|(?!["'|>]).*?:\s).*?)\r?$/gm;

/** Why Codex rejects the file, if it does. */
export function rejectionOf(text: string, folderName: string): string | undefined {
  if (text.startsWith('\uFEFF')) return 'it starts with a byte order mark';
  if (text.includes('\uFFFD')) return 'it is not UTF-8';
  const yaml = FRONTMATTER.exec(text)?.[1];
  if (yaml === undefined) return 'it has no frontmatter';
  const fields =
    fieldsOf(yaml) ?? fieldsOf(yaml.replace(REPAIRED_VALUE, (_, key, value) => key + JSON.stringify(value)));
  if (!fields) return 'its frontmatter is not valid YAML';
  if (!scalarText(fields.description)?.trim()) return 'it has no description';
  if (!isJsonObject(fields.metadata ?? {})) return 'its metadata is no mapping';
  return (scalarText(fields.name) ?? folderName).length > NAME_LIMIT ? 'its name is too long' : undefined;
}

function fieldsOf(yaml: string): JsonObject | undefined {
  try {
    const document = parseDocument(`${yaml}\n`);
    const value: unknown = document.errors.length === 0 ? document.toJS() : undefined;
    return isJsonObject(value) ? value : undefined;
  } catch {
    // An alias with no anchor, such as `paths: **/*.ts`, fails only here.
    return undefined;
  }
}
