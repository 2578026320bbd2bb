import { sep } from 'node:path';
import picomatch from 'picomatch';
import { relativePath } from '../../host/source-paths.ts';
import type { Scope } from '../../model/scope.ts';
import type { Found } from '../source/origin.ts';
import { perScope, type Reading } from '../source/reading.ts';
import { textsOf } from '../source/shapes.ts';

/** Whose `claudeMdExcludes` may decide a scope's output. */
const DECIDING: Record<Scope, Scope[]> = { project: ['project'], user: ['user'], local: ['project', 'user', 'local'] };

/** Call it once the settings have been read. */
export function excludedBySettings({ setup }: Reading): (file: Found) => boolean {
  const matchers = perScope((scope) =>
    DECIDING[scope]
      .flatMap((deciding) => setup[deciding].settings)
      .flatMap(({ key, value }) => (key[0] === 'claudeMdExcludes' ? textsOf(value) : []))
      .filter((pattern) => pattern !== '')
      .map((pattern) => picomatch(pattern, { dot: true })),
  );
  return (file) => matchers[file.scope].some((matches) => matches(pathToMatch(file)));
}

/** Claude matches absolute paths. For a committed file, where this checkout lies must not count. */
function pathToMatch({ path, scope, origin: { repository } }: Found): string {
  if (scope === 'project' && repository) return `/checkout/${relativePath(repository.top, path)}`;
  return path.replaceAll(sep, '/');
}
