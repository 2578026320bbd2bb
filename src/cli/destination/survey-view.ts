import { ignoredPaths } from '../../host/git.ts';
import { linkTarget, resolved } from '../../host/output-disk.ts';
import { textAt } from '../../host/output-survey.ts';
import { isWithin, relativePath } from '../../host/source-paths.ts';
import { repositoryOf } from '../../host/source-repository.ts';
import { foldersAbove, isInHome } from '../../model/disk.ts';
import type { JsonObject } from '../../model/json.ts';
import { layoutOf, type OutputPath } from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import { hasMergeMarkers, mergeSides } from '../../plan/merge-markers.ts';
import type { Site } from './site.ts';

export interface Survey extends Site {
  scope: Scope;
  /** The files that any of our scopes wrote. */
  ours: Set<OutputPath>;
  /** Whether something at that path is this scope's to see: git's in project scope, the rest in local scope. */
  counts: (path: OutputPath) => boolean;
}

export function counter({ places: { project }, outputs }: Site, scope: Scope): Survey['counts'] {
  if (!project || scope === 'user') return () => true;
  const repository = repositoryOf(project);
  const { lock, own } = layoutOf('project');
  let isAllIgnored: boolean | undefined;
  const isCommitted = (path: OutputPath): boolean => {
    const link = [path, ...foldersAbove(path)].findLast((one) => linkTarget(outputs.absolute(one)) !== undefined);
    const real = resolved(outputs.absolute(path));
    if (repository.has(outputs.absolute(link ?? path)) && (link === undefined || repository.has(real))) return true;
    // Where git ignores our lock too, no output is committed, and a person's own files there must still be seen.
    isAllIgnored ??= !repository.has(outputs.absolute(own)) && ignoredPaths(project.root, [lock]).has(lock);
    return isAllIgnored;
  };
  return (path) => isInHome(path) || isCommitted(path) === (scope === 'project');
}

export function textIn(view: Survey, path: OutputPath): string | undefined {
  const text = textAt(view.outputs.absolute(path));
  return text !== undefined && view.counts(path) ? text : undefined;
}

export function parsed(view: Survey, path: OutputPath, parse: (text: string) => JsonObject): JsonObject {
  return parsedText(textIn(view, path), parse);
}

export function parsedText(text: string | undefined, parse: (text: string) => JsonObject): JsonObject {
  try {
    return text === undefined ? {} : parse(text);
  } catch {
    return text !== undefined && hasMergeMarkers(text) ? parsedText(mergeSides(text)[0], parse) : {};
  }
}

export function asSourcePath({ places: { project, home } }: Survey, real: string): string {
  if (project && isWithin(real, project.gitRoot ?? project.root)) return relativePath(project.root, real);
  return isWithin(real, home) ? `~/${relativePath(home, real)}` : real;
}
