import { sep } from 'node:path';
import type { JsonObject } from '../model/json.ts';
import type { Project } from '../model/places.ts';
import { mainRootOf } from './folders.ts';
import { addSetting } from './settings/index.ts';
import { refuse } from './source/entries.ts';
import { readText } from './source/files.ts';
import { parseJsonObject, type JsonFile } from './source/json.ts';
import { LIMITS } from './source/limits.ts';
import { asLocal, find, personalOrigin, type Found } from './source/origin.ts';
import type { Reading } from './source/reading.ts';
import { objectAt, textsOf } from './source/shapes.ts';
import { subjectByPath } from './source/walk.ts';

const SERVER_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'enabledMcpjsonServers'];

/** One scope's part of `.claude.json`. Only servers and their lists are taken from it; it also holds the sign-in. */
interface StatePart extends JsonFile {
  file: Found;
}

export function readState(reading: Reading): { user?: StatePart; local?: StatePart } {
  const { claudeState, project } = reading.places;
  const file = find(personalOrigin(reading, 'user'), claudeState);
  if (!file) return {};
  const subject = subjectByPath('mcp', file);
  const text = readText(file, subject, LIMITS.stateFileBytes);
  if (text === undefined) return {};
  const json = parseJsonObject(text, LIMITS.stateValues);
  if ('cause' in json) {
    refuse(file, subject, json);
    return {};
  }
  const user = { ...json, file };
  const key =
    project && reading.scopes.has('local') ? projectKey(project, objectAt(json.value, 'projects')) : undefined;
  if (key === undefined) return { user };
  const local: StatePart = {
    file: asLocal(file),
    value: objectAt(json.value, 'projects', key),
    lineOf: (...path) => json.lineOf('projects', key, ...path),
  };
  for (const list of SERVER_LISTS) {
    const names = textsOf(local.value[list]);
    if (names.length > 0) addSetting(local.file, [list], names, local.lineOf(list));
  }
  return { user, local };
}

/** Claude files a project under its git root, and a linked worktree under the main checkout's. */
function projectKey(project: Project, projects: JsonObject): string | undefined {
  return [mainRootOf(project), project.gitRoot, project.root]
    .map((path) => path?.replaceAll(sep, '/'))
    .find((path) => path !== undefined && Object.hasOwn(projects, path));
}
