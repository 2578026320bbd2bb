import { sep } from 'node:path';
import { objectAt, textsOf, type JsonObject } from '../base/json.ts';
import type { Project } from '../model/places.ts';
import { stateFingerprint } from './rules/fingerprints.ts';
import { mainRootOf } from './folders.ts';
import { addSetting } from './settings.ts';
import { readText } from './source/files.ts';
import { noteFingerprint } from './source/fingerprints.ts';
import { recordLost } from './source/items.ts';
import { parseJsonObject, type JsonFile } from './source/json.ts';
import { LIMITS } from './source/limits.ts';
import { asLocal, find, personalOrigin, type SourceFile } from './source/origin.ts';
import type { Reading } from './source/reading.ts';
import { subjectByPath } from './source/walk.ts';

const SERVER_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'enabledMcpjsonServers'];

/** One scope's part of `.claude.json`. Only servers and their lists are taken from it; it also holds the sign-in. */
export interface StatePart extends JsonFile {
  file: SourceFile;
}

export type State = { user?: StatePart; local?: StatePart };

export function readState(reading: Reading): State {
  const { claudeState, project } = reading.places;
  const file = find(personalOrigin(reading, 'user'), claudeState);
  if (!file) return {};
  const subject = subjectByPath('mcp', file);
  const text = readText(file, subject, LIMITS.stateFileBytes);
  if (text === undefined) return {};
  const json = parseJsonObject(text, LIMITS.stateValues);
  if ('cause' in json) {
    recordLost(file, subject, json);
    return {};
  }
  const user = { ...json, file };
  noteServers(user, '');
  const key =
    project && reading.scopes.has('local') ? projectKey(project, objectAt(json.value, 'projects')) : undefined;
  if (key === undefined) return { user };
  const local: StatePart = {
    file: asLocal(file),
    value: objectAt(json.value, 'projects', key),
    lineOf: (...path) => json.lineOf('projects', key, ...path),
  };
  noteServers(local, key);
  for (const list of SERVER_LISTS) {
    const names = textsOf(local.value[list]);
    if (names.length > 0) addSetting(local.file, { key: [list], value: names, line: local.lineOf(list) });
  }
  return { user, local };
}

function noteServers({ file, value }: StatePart, key: string): void {
  noteFingerprint(file, `${file.path}#${key}`, () => stateFingerprint(value));
}

/** Claude files a project under its git root, and a linked worktree under the main checkout's. */
function projectKey(project: Project, projects: JsonObject): string | undefined {
  return [mainRootOf(project), project.gitRoot, project.root]
    .map((path) => path?.replaceAll(sep, '/'))
    .find((path) => path !== undefined && Object.hasOwn(projects, path));
}
