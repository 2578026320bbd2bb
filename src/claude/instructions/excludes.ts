import { textsOf } from '../../base/json.ts';
import { slashed, relativePath } from '../../base/paths.ts';
import type { Scope } from '../../model/scope.ts';
import { valuesOf, type SettingsFile } from '../settings.ts';
import type { SourceFile } from '../source/origin.ts';
import { perScope } from '../source/reading.ts';
import picomatch from 'picomatch';

/** Whose `claudeMdExcludes` may decide a scope's output. */
const DECIDING: Record<Scope, Scope[]> = { project: ['project'], user: ['user'], local: ['project', 'user', 'local'] };

export function excludedBySettings(settings: SettingsFile[]): (file: SourceFile) => boolean {
  const matchers = perScope((scope) =>
    valuesOf(settings, 'claudeMdExcludes', DECIDING[scope])
      .flatMap(textsOf)
      .filter((pattern) => pattern !== '')
      .map((pattern) => picomatch(pattern, { dot: true })),
  );
  return (file) => !file.origin.isManaged && matchers[file.scope].some((matches) => matches(pathToMatch(file)));
}

/** Claude matches absolute paths. For a committed file, where this checkout lies must not count. */
function pathToMatch({ path, scope, origin: { repository } }: SourceFile): string {
  if (scope === 'project' && repository) return `/checkout/${relativePath(repository.top, path)}`;
  return slashed(path);
}
