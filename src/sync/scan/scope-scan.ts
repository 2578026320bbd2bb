import { textAt, linkTarget } from '../../base/disk.ts';
import { ignoredPaths } from '../../base/git.ts';
import type { JsonObject } from '../../base/json.ts';
import { fromHome, isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/source-repository.ts';
import { foldersAbove, isInHome } from '../../model/disk.ts';
import { type Layout, layoutOf, type OutputPath } from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import { hasMergeMarkers, mergeSides } from '../plan/merge-markers.ts';
import type { OutputState } from '../state.ts';

export interface ScopeScan extends OutputState {
  scope: Scope;
  layout: Layout;
  /** The files that any of our scopes wrote. */
  ours: Set<OutputPath>;
  /** Whether something at that path is this scope's to see: git's in project scope, the rest in local scope. */
  isVisible: (path: OutputPath) => boolean;
}

export function visibleTo(
  { places: { project }, outputs, textLinks }: OutputState,
  scope: Scope,
): ScopeScan['isVisible'] {
  if (!project || scope === 'user') return () => true;
  const repository = repositoryOf(project);
  const { lock, own } = layoutOf('project');
  let isAllIgnored: boolean | undefined;
  const isCommitted = (path: OutputPath): boolean => {
    const isLink = (one: string): boolean => linkTarget(one) !== undefined || textLinks.has(one);
    const link = [path, ...foldersAbove(path)].findLast((one) => isLink(outputs.absolute(one)));
    const real = textLinks.resolve(outputs.absolute(path));
    if (repository.has(outputs.absolute(link ?? path)) && (link === undefined || repository.has(real))) return true;
    // Where git ignores our lock too, no output is committed, and a person's own files there must still be seen.
    isAllIgnored ??= !repository.has(outputs.absolute(own)) && ignoredPaths(project.root, [lock]).has(lock);
    return isAllIgnored;
  };
  return (path) => isInHome(path) || isCommitted(path) === (scope === 'project');
}

export function textIn(scan: ScopeScan, path: OutputPath): string | undefined {
  const text = isInHome(path) ? scan.outputs.text(path) : textAt(scan.textLinks.resolve(scan.outputs.absolute(path)));
  return text !== undefined && scan.isVisible(path) ? text : undefined;
}

export function parsed(scan: ScopeScan, path: OutputPath, parse: (text: string) => JsonObject): JsonObject {
  return parsedText(textIn(scan, path), parse);
}

export function parsedText(text: string | undefined, parse: (text: string) => JsonObject): JsonObject {
  try {
    return text === undefined ? {} : parse(text);
  } catch {
    return text !== undefined && hasMergeMarkers(text) ? parsedText(mergeSides(text)[0], parse) : {};
  }
}

export function asSourcePath({ places: { project, home } }: ScopeScan, real: string): string {
  if (project && isWithin(real, project.gitRoot ?? project.root)) return relativePath(project.root, real);
  return fromHome(real, home);
}
