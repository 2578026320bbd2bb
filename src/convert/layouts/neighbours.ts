import type { Neighbour } from '../../model/converted.ts';
import type { Output } from '../../model/output.ts';
import type { Yielded } from '../../model/plan.ts';
import type { Scope } from '../../model/scope.ts';

/** The other projects of a monorepo. */
export interface OtherProjects {
  /** Outermost first. */
  outer: Neighbour[];
  packages: Neighbour[];
  /** Of all of them, with paths from this project. */
  outputs: Output[];
  /** By each one's root, the ids of the user items that give up their name to it. */
  yielded: Map<string, string[]>;
}

export const NO_OTHER_PROJECTS: OtherProjects = { outer: [], packages: [], outputs: [], yielded: new Map() };

/** What one scope's converters are told of them. The home knows no packages, and nothing personal shapes a project. */
export function neighboursOf(others: OtherProjects, scope: Scope): Pick<OtherProjects, 'outer' | 'packages'> {
  const isSeen = (other: Neighbour): boolean =>
    scope === 'local' || (scope === 'project' && other.scope === 'project' && other.isCommitted);
  return { outer: others.outer.filter(isSeen), packages: others.packages.filter(isSeen) };
}

/** The names that user scope gives up to any project but this one. For those of this run, the lock's word is outdated. */
export function yieldedToOthers(earlier: Yielded[], root: string | undefined, { yielded }: OtherProjects): Yielded[] {
  return [
    ...earlier.filter(({ project }) => project !== root && !yielded.has(project)),
    ...[...yielded].flatMap(([project, ids]) => ids.map((id) => ({ id, project }))),
  ];
}
