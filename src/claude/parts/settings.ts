import { isAbsolute, join } from 'node:path';
import { textsOf, type Json, scalarText } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import { SCOPES, type Scope } from '../../model/scope.ts';
import { fileMark } from '../rules/item-ids.ts';
import { isMemoryOff, MEMORY_INDEX } from '../rules/instruction-text.ts';
import { parseSettings, type DeclaredSetting } from '../rules/settings/file.ts';
import type { DeclaredRule } from '../rules/permissions/rule.ts';
import { readJson } from '../source/files.ts';
import { subjectByPath } from '../source/folders.ts';
import { isRepeated, recordLost, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import type { JsonFile } from '../source/json.ts';
import { LIMITS } from '../source/limits.ts';
import { mainRootOf } from '../source/project-folders.ts';
import { type SourceFile, find, personalOrigin, type Reading } from '../source/reading.ts';
import { addHooks } from './hooks.ts';

/** A settings file that Claude accepts. */
export interface SettingsFile extends JsonFile {
  file: SourceFile;
  /** Without those that Claude drops. */
  settings: DeclaredSetting[];
}

/** Adds the file's settings, hooks and permission rules. A file that Claude ignores adds one item that says why. */
export function readSettings(file: SourceFile): SettingsFile | undefined {
  const subject = subjectByPath('setting', file);
  const json = readJson(file, subject);
  if (!json) return undefined;
  const declared = parseSettings(json.value, { lineOf: json.lineOf, isManaged: file.origin.isManaged });
  if ('cause' in declared) return recordLost(file, subject, declared);
  addHooks(file, declared.hooks);
  for (const rule of declared.rules) addRule(file, rule);
  return { ...json, file, settings: declared.settings.filter((setting) => addSetting(file, setting)) };
}

/** The values that the files of some scopes give one key, weakest first. */
export function valuesOf(files: SettingsFile[], name: string, scopes: readonly Scope[] = SCOPES): Json[] {
  return files
    .filter(({ file }) => scopes.includes(file.scope))
    .flatMap(({ settings }) => settings.filter(({ key }) => key.join('.') === name).map(({ value }) => value));
}

/** False when the setting is of no use. */
export function addSetting(file: SourceFile, { key, value, line, fault }: DeclaredSetting): boolean {
  const name = key.join('.');
  const isUsual = file.name === (file.scope === 'local' ? 'settings.local.json' : 'settings.json');
  const subject = { kind: 'setting' as const, slug: isUsual ? name : name + fileMark(file.name), label: name, line };
  if (fault) recordUnloaded(file, subject, note('source-invalid-entry', fault));
  else if (name === 'claudeMdExcludes' && textsOf(value).some(isCostlyGlob)) {
    const cause = `a pattern has a range, over ${LIMITS.globLength} characters or over ${LIMITS.globWildcards} wildcards`;
    recordUnloaded(file, subject, note('source-over-limit', cause));
  } else if (name === 'mcpServers') {
    recordUnloaded(file, subject, note('source-not-loaded', 'Claude takes servers from .mcp.json, not from settings.'));
  } else {
    setupOf(file).settings.push(sourceItem(file, subject, { key, value }));
    return true;
  }
  return false;
}

function addRule(file: SourceFile, { list, rule, slug, line, fault }: DeclaredRule): void {
  const subject = { kind: 'permission' as const, slug, label: rule, line };
  if (fault) recordUnloaded(file, subject, note('source-invalid-entry', fault));
  else if (isRepeated(file, [list, rule])) recordUnloaded(file, subject, note('source-repeated'));
  else setupOf(file).permissions.push(sourceItem(file, subject, { list, rule }));
}

/** Such a pattern can take the glob library minutes, or all memory. */
function isCostlyGlob(pattern: string): boolean {
  const wildcards = pattern.match(/\*+|\+\(/g)?.length ?? 0;
  return pattern.length > LIMITS.globLength || wildcards > LIMITS.globWildcards || /\{.*\.\./.test(pattern);
}

/** Finds the index of the project's auto memory. Every folder and worktree of a repository shares one. */
export function findAutoMemory(reading: Reading, project: Project, settings: SettingsFile[]): void {
  const strongest = (key: string): string | undefined => scalarText(valuesOf(settings, key).at(-1));
  if (isMemoryOff(strongest)) return;
  const { home, claudeHome } = reading.places;
  const chosen = strongest('autoMemoryDirectory')?.replace(/^~(?=\/)/, () => home);
  const slug = (mainRootOf(project) ?? project.gitRoot ?? project.root).replace(/[^A-Za-z0-9]/g, '-');
  const folder = chosen && isAbsolute(chosen) ? chosen : join(claudeHome, 'projects', slug, 'memory');
  const file = find(personalOrigin(reading, 'local'), folder, MEMORY_INDEX);
  if (file?.type !== 'file') return;
  setupOf(file).memories.push(sourceItem(file, { kind: 'instruction', slug: 'auto-memory', label: 'auto memory' }, {}));
}
