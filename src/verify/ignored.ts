import { inBrief, unique } from '../base/collections.ts';
import { ignoredPaths } from '../base/git.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import { type Problem, problem } from '../model/verification.ts';

export function ignoredOutput({ project }: Places, paths: OutputPath[]): Problem | undefined {
  if (project?.gitRoot === undefined) return undefined;
  const ignored = [...ignoredPaths(project.root, unique(paths))].sort();
  if (ignored.length === 0) return undefined;
  const message = `Git ignores ${inBrief(ignored, 2)}, so teammates and new worktrees will not get that output.`;
  return problem('output-ignored', message);
}
