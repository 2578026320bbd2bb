import { fromOutside, isAtOrBelow, wayBetween } from '../model/packages.ts';
import type { RunProject } from '../model/request.ts';
import type { Neighbour, PersonalContext } from './converter.ts';
import type { OtherProjects } from './layouts/neighbours.ts';

/** Each project's scopes, converted before the packages below it were. */
export type Drafts = Map<RunProject, PersonalContext['before']>;

/** The other projects of a run, as one of them sees them. The outermost comes first in `all`. */
export function projectsAround(own: RunProject, all: RunProject[], drafts: Drafts): OtherProjects {
  const others = all.filter((other) => other !== own && other.readings);
  const committed = all[0]?.readings?.find(({ setup }) => setup.scope === 'project')?.packages ?? [];
  const neighbours = (some: RunProject[]): Neighbour[] =>
    some.flatMap((other) =>
      (['project', 'local'] as const).map((scope) => ({
        folder: wayBetween(own.folder, other.folder),
        scope,
        isCommitted: other.folder === '.' || committed.includes(other.folder),
        converted: drafts.get(other)?.[scope],
      })),
    );
  return {
    outer: neighbours(others.filter(({ folder }) => isAtOrBelow(own.folder, folder))),
    packages: neighbours(others.filter(({ folder }) => isAtOrBelow(folder, own.folder))),
    outputs: neighbours(others).flatMap(({ folder, converted }) =>
      (converted?.outputs ?? []).map((output) => ({ ...output, path: fromOutside(folder, output.path) })),
    ),
    yielded: new Map(
      others.map((other) => [other.request.places.project?.root ?? '', drafts.get(other)?.user?.yielded ?? []]),
    ),
  };
}
