// Reads the settings files, each into its settings, hooks and permission rules.
import { unique } from '../../base/collections.ts';
import { textsOf, type Json } from '../../base/json.ts';
import { SCOPES, type Scope } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import { fileMark } from '../rules/item-ids.ts';
import type { DeclaredRule } from '../rules/permissions/rule.ts';
import { parseSettings, type DeclaredSetting } from '../rules/settings/file.ts';
import { readJson } from '../source/files.ts';
import {
  recordIgnored,
  recordRejected,
  isRepeated,
  recordLost,
  recordUnloaded,
  setupOf,
  sourceItem,
} from '../source/items.ts';
import type { JsonFile } from '../source/json.ts';
import { LIMITS } from '../source/limits.ts';
import { repositoryRootOf } from '../source/locations.ts';
import { findPersonal, projectOrigin, type SourceFile, find, personalOrigin, type Reading } from '../source/reading.ts';
import { addHooks } from './hooks.ts';

/** A settings file that Claude accepts. */
export interface SettingsFile extends JsonFile {
  file: SourceFile;
  /** Without those that Claude drops. */
  settings: DeclaredSetting[];
}

/** The user's, the project's and the local ones, weakest first. */
export function readSettingsFiles(reading: Reading, project: Project | undefined): SettingsFile[] {
  const files = [find(personalOrigin(reading, 'user'), reading.places.claudeHome, 'settings.json')];
  if (project) {
    const origin = projectOrigin(reading, project);
    const roots = unique([project.root, repositoryRootOf(project)]);
    files.push(
      find(origin, project.root, '.claude/settings.json'),
      ...roots.map((root) => findPersonal(origin, root, '.claude/settings.local.json')),
    );
  }
  return files.flatMap((file) => (file && readSettings(file)) ?? []);
}

/** Adds the file's settings, hooks and permission rules. A file that Claude ignores adds one item that says why. */
export function readSettings(file: SourceFile): SettingsFile | undefined {
  const json = readJson(file, 'setting');
  if (!json) return undefined;
  const declared = parseSettings(json.value, { lineOf: json.lineOf, isManaged: file.origin.isManaged });
  if ('cause' in declared) return recordLost(file, 'setting', declared);
  addHooks(file, declared.hooks);
  for (const rule of declared.rules) addRule(file, rule);
  return { ...json, file, settings: declared.settings.filter((setting) => addSetting(file, setting)) };
}

/** The values that the files of some scopes give one key, weakest first. */
export function settingValues(files: SettingsFile[], name: string, scopes: readonly Scope[] = SCOPES): Json[] {
  return files
    .filter(({ file }) => scopes.includes(file.scope))
    .flatMap(({ settings }) => settings.filter(({ key }) => key.join('.') === name).map(({ value }) => value));
}

/** False when the setting is of no use. */
export function addSetting(file: SourceFile, { key, value, line, fault }: DeclaredSetting): boolean {
  const name = key.join('.');
  const isUsual = file.name === (file.scope === 'local' ? 'settings.local.json' : 'settings.json');
  const subject = { kind: 'setting' as const, slug: isUsual ? name : name + fileMark(file.name), label: name, line };
  if (fault) recordRejected(file, subject, fault);
  else if (name === 'claudeMdExcludes' && textsOf(value).some(isCostlyGlob)) {
    const cause = `a pattern has a range, over ${LIMITS.globLength} characters or over ${LIMITS.globWildcards} wildcards`;
    recordUnloaded(file, subject, note('source-over-limit', cause));
  } else if (name === 'mcpServers') {
    recordIgnored(file, subject, 'Claude takes servers from .mcp.json, not from settings.');
  } else {
    setupOf(file).settings.push(sourceItem(file, subject, { key, value }));
    return true;
  }
  return false;
}

function addRule(file: SourceFile, { list, rule, slug, line, fault }: DeclaredRule): void {
  const subject = { kind: 'permission' as const, slug, label: rule, line };
  if (fault) recordRejected(file, subject, fault);
  else if (isRepeated(file, [list, rule])) recordUnloaded(file, subject, note('source-repeated'));
  else setupOf(file).permissions.push(sourceItem(file, subject, { list, rule }));
}

/** Such a pattern can take the glob library minutes, or all memory. */
function isCostlyGlob(pattern: string): boolean {
  const wildcards = pattern.match(/\*+|\+\(/g)?.length ?? 0;
  return pattern.length > LIMITS.globLength || wildcards > LIMITS.globWildcards || /\{.*\.\./.test(pattern);
}
