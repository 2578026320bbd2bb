import { ignoredPaths } from '../base/git.ts';
import { unique } from '../base/collections.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import type { Problem } from '../model/verification.ts';
import { problem } from './problems.ts';

export function ignoredOutput({ project }: Places, paths: OutputPath[]): Problem | undefined {
  if (project?.gitRoot === undefined) return undefined;
  const ignored = [...ignoredPaths(project.root, unique(paths))].sort();
  if (ignored.length === 0) return undefined;
  const named =
    ignored.length > 3 ? `${ignored.slice(0, 2).join(', ')} and ${ignored.length - 2} more` : ignored.join(', ');
  return problem('output-ignored', `Git ignores ${named}, so teammates and new worktrees will not get that output.`);
}
