import { isJsonObject, type Json } from '../../model/json.ts';
import { note } from '../../model/notes/index.ts';
import type { Setting } from '../../model/setup.ts';
import { addHooks } from '../hooks/index.ts';
import { fatalProblem, parseHooks } from '../hooks/parse.ts';
import { entryOf, refuse, setupOf, unload } from '../source/entries.ts';
import { readJson } from '../source/files.ts';
import type { JsonFile } from '../source/json.ts';
import { LIMITS } from '../source/limits.ts';
import type { Found } from '../source/origin.ts';
import { listOf, misfitOf, pairsOf, textsOf } from '../source/shapes.ts';
import { subjectByPath } from '../source/walk.ts';
import { addPermissionRule } from './permissions.ts';
import { LENIENT_SHAPES, voidingProblem } from './schema.ts';

/** A settings file that Claude accepts. */
export interface SettingsFile extends JsonFile {
  file: Found;
}

/** Adds the file's settings, hooks and permission rules. A file that Claude ignores adds one entry that says why. */
export function readSettings(file: Found): SettingsFile | undefined {
  const subject = subjectByPath('setting', file);
  const json = readJson(file, subject);
  if (!json) return undefined;
  const { value, lineOf } = json;
  const hooks = parseHooks(value.hooks, (...path) => lineOf('hooks', ...path));
  const problem = voidingProblem(json) ?? fatalProblem(hooks);
  if (problem) return refuse(file, subject, problem);

  addHooks(file, hooks);
  for (const [key, inner] of pairsOf(value)) {
    if (key === 'hooks' && isJsonObject(inner)) continue;
    if (key !== 'env' && key !== 'permissions') {
      addSetting(file, [key], inner, lineOf(key));
      continue;
    }
    for (const [name, setting] of pairsOf(inner)) {
      if (key === 'permissions' && (name === 'allow' || name === 'ask' || name === 'deny')) {
        listOf(setting).forEach((rule, index) => addPermissionRule(file, name, rule, lineOf(key, name, index)));
      } else addSetting(file, [key, name], setting, lineOf(key, name));
    }
  }
  return { ...json, file };
}

export function addSetting(file: Found, key: Setting['key'], value: Json, line: number | undefined): void {
  const name = key.join('.');
  const subject = { kind: 'setting' as const, slug: name + fileMark(file), label: name, line };
  const misfit = misfitOf({ [name]: value }, LENIENT_SHAPES);
  if (misfit) unload(file, subject, note('source-invalid-entry', misfit.cause));
  else if (name === 'claudeMdExcludes' && textsOf(value).some(isCostlyGlob)) {
    const cause = `a pattern has a range, over ${LIMITS.globLength} characters or over ${LIMITS.globWildcards} wildcards`;
    unload(file, subject, note('source-over-limit', cause));
  } else if (name === 'mcpServers') {
    unload(file, subject, note('source-not-loaded', 'Claude takes servers from .mcp.json, not from settings.'));
  } else setupOf(file).settings.push(entryOf(file, subject, { key, value }));
}

/** Such a pattern can take the glob library minutes, or all memory. */
function isCostlyGlob(pattern: string): boolean {
  const wildcards = pattern.match(/\*+|\+\(/g)?.length ?? 0;
  return pattern.length > LIMITS.globLength || wildcards > LIMITS.globWildcards || /\{.*\.\./.test(pattern);
}

/** Keeps a key's id the same whether or not the scope's usual file has that key too. */
function fileMark({ name, scope }: Found): string {
  if (name === (scope === 'local' ? 'settings.local.json' : 'settings.json')) return '';
  return `@${name.replace(/^\.|\.json$/g, '')}`;
}
