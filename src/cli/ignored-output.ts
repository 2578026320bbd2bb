import { ignoredPaths } from '../host/git.ts';
import { unique } from '../model/collections.ts';
import { layoutOf, type OutputPath } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import type { Change } from '../model/plan.ts';
import type { Problem } from '../model/verification.ts';
import { warn } from './console.ts';
import { problem } from './verify/problems.ts';

export function ignoredOutput({ project }: Places, paths: OutputPath[]): Problem | undefined {
  if (project?.gitRoot === undefined) return undefined;
  const ignored = [...ignoredPaths(project.root, unique(paths))].sort();
  if (ignored.length === 0) return undefined;
  const named =
    ignored.length > 3 ? `${ignored.slice(0, 2).join(', ')} and ${ignored.length - 2} more` : ignored.join(', ');
  return problem('output-ignored', `Git ignores ${named}, so teammates and new worktrees will not get that output.`);
}

/** Of the files that a run creates. `isQuick` asks only on a first run, and about one file of each kind. */
export function warnOfIgnoredOutput(places: Places, changes: Change[], { isQuick }: { isQuick: boolean }): void {
  const created = changes
    .filter(({ scope, action }) => scope === 'project' && action === 'create')
    .map(({ path }) => path);
  if (isQuick && !created.includes(layoutOf('project').lock)) return;
  const samples = new Map(created.map((path) => [isQuick ? path.split('/', 2).join('/') : path, path]));
  const found = ignoredOutput(places, [...samples.values()]);
  if (found) warn(`${found.message} ${found.fix}`);
}
