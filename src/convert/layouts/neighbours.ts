import type { Layout } from '../../model/layout.ts';
import type { Output } from '../../model/output.ts';
import type { Yielded } from '../../model/plan.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context, Neighbour } from '../converter.ts';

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
export function placeAmong(
  others: OtherProjects,
  setup: ScopeSetup,
  layout: Layout,
): Pick<Context, 'layout' | 'outer' | 'packages'> {
  const isSeen = ({ scope, isCommitted }: Neighbour): boolean =>
    setup.scope === 'local' || (setup.scope === 'project' && scope === 'project' && isCommitted);
  const packages = others.packages.filter(isSeen);
  const folders = new Set(packages.map(({ folder }) => folder));
  // Codex would apply a rules file in the packages too, where Claude has other rules.
  const hasOtherRules = setup.packages.some(({ hasSettings, folder }) => hasSettings && folders.has(folder));
  return {
    layout: hasOtherRules ? { ...layout, rules: undefined } : layout,
    outer: others.outer.filter(isSeen),
    packages,
  };
}

/** The names that user scope gives up to any project but this one. For those of this run, the lock's word is outdated. */
export function yieldedToOthers(earlier: Yielded[], root: string | undefined, { yielded }: OtherProjects): Yielded[] {
  return [
    ...earlier.filter(({ project }) => project !== root && !yielded.has(project)),
    ...[...yielded].flatMap(([project, ids]) => ids.map((id) => ({ id, project }))),
  ];
}
