// `eject` hands the output over: docs/eject.md says what becomes of each part.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, sortedBy, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import type { ScopeOutput } from '../../model/converted.ts';
import type { Ejection } from '../../model/ejection.ts';
import type { Source } from '../../model/item.ts';
import { layoutOf, type OutputPath } from '../../model/layout.ts';
import { isLeftBehind } from '../../model/outcome.ts';
import { absolutePathOf, shownPath, type Places } from '../../model/places.ts';
import { planFolder } from './folder.ts';
import type { EjectPlan } from './journal.ts';
import type { Folders } from './moves.ts';
import type { Leaving } from './scope.ts';

export { carryOut, unfinishedEject } from './journal.ts';
export { ejectedProjects } from './afterwards.ts';

/** One scope of one project, with current output. */
export interface Converted extends ScopeOutput {
  places: Places;
  report?: OutputPath;
  shape: Leaving['shape'];
}

/** It writes nothing. Paths are shown as seen from `places`. */
export function planEject(scopes: Converted[], places: Places): EjectPlan {
  const shown = (path: string): string => shownPath(path, places);
  const leaving = scopes.map(asLeaving);
  // A project's two scopes share its Claude folder.
  const parts = [...groupBy(leaving, ({ folders }) => folders.claude).values()].map(planFolder);
  const steps = parts.flatMap((part) => part.steps);
  const placed = <T extends Source>(lines: T[]): T[] =>
    sortedBy(
      lines.map((line) => ({ ...line, path: shown(line.path) })),
      ({ path }) => path,
    );
  const ejection: Ejection = {
    scopes: unique(leaving.map(({ setup }) => setup.scope)),
    tables: leaving
      .map((one) => absolutePathOf(one.layout.table, one.places))
      .filter(existsSync)
      .map(shown),
    copied: parts.flatMap(({ copies }) => copies).map(({ from, to }) => ({ from: shown(from), to: shown(to) })),
    repointed: placed(parts.flatMap(({ repointed }) => repointed)),
    mentions: placed(parts.flatMap(({ mentions }) => mentions)),
    deletable: unique(parts.flatMap(({ deletable }) => deletable))
      .map(shown)
      .sort(),
    stillNeeded: parts
      .flatMap(({ stillNeeded }) => stillNeeded)
      .map(shown)
      .sort(),
    granted: unique(leaving.flatMap(({ table }) => table.grants ?? []).flatMap(({ rules }) => rules)),
    lost: leaving.flatMap(({ items, places: own }) =>
      items
        .filter((item) => isLeftBehind(item) || item.isExcluded)
        .map(({ id, scope, source }) => ({
          id,
          scope,
          source: { ...source, path: shown(absolutePathOf(source.path, own)) },
        })),
    ),
  };
  const obstacles = parts.flatMap((part) => part.obstacles).map(shown);
  if (obstacles.length > 0) {
    throw new UserError(
      obstacles
        .map((path) => `${path} is in the way of a copy: it holds something else, or lies behind a link.`)
        .join('\n'),
      'Move it away and run `cc2codex eject` again. Nothing was written.',
    );
  }
  return { steps, ejection };
}

function asLeaving(converted: Converted): Leaving {
  const { setup, places } = converted;
  const { project, home, claudeHome, codexHome } = places;
  const layout = layoutOf(setup.scope, project?.root);
  const folders: Folders =
    setup.scope === 'user' || !project
      ? { claude: claudeHome, codex: codexHome, home, isHome: true }
      : { claude: join(project.root, '.claude'), codex: join(project.root, '.codex'), home, isHome: false };
  return { ...converted, layout, folders, report: converted.report ?? layout.report };
}
