import { resolve } from 'node:path';
import { idMatcher } from '../../convert/exclude.ts';
import { relativePath } from '../../host/source-paths.ts';
import { UserError } from '../../model/errors.ts';
import type { Project } from '../../model/places.ts';
import { entriesOf, type ScopeSetup } from '../../model/setup.ts';
import { isReportPath } from '../../plan/locations.ts';
import { REPORT_PATH_RULE } from './format.ts';

/** A pattern is remembered only by the scopes where it names something, so a personal id stays out of the project. */
export function patternsFor(setup: ScopeSetup, patterns: string[]): string[] {
  return patterns.filter((pattern) => {
    const matches = idMatcher([pattern]);
    return entriesOf(setup).some(({ id }) => matches(id));
  });
}

export function reportPathOf(flag: string, startDir: string, project: Project): string {
  const path = relativePath(project.root, resolve(startDir, flag));
  if (isReportPath(path)) return path;
  throw new UserError(`--report ${flag}: the report ${REPORT_PATH_RULE}.`, 'For example: --report docs/codex.md');
}
