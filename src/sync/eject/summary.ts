// What `eject` tells the person about the units that it hands over.
import { isAbsolute } from 'node:path';
import { sortedBy, unique } from '../../base/collections.ts';
import type { Ejection } from '../../model/ejection.ts';
import { layoutOf } from '../../model/layout.ts';
import { isLeftBehind } from '../../model/outcome.ts';
import { isInHome } from '../../model/output.ts';
import { absolutePathOf, shownPath, type Places } from '../../model/places.ts';
import type { Unit, Wanted } from '../../model/plan.ts';
import type { Destination } from '../plan/ledger.ts';
import { sortOut } from './deletable.ts';
import type { HandOver } from './hand-over.ts';
import { heldSources } from './held.ts';

/** `asked` also has the units of the run that have nothing to hand over. */
export function ejectionOf(
  planned: HandOver['units'],
  asked: Wanted[],
  destination: Destination,
  places: Places,
): Ejection {
  const units = planned.map((unit) => ({ ...unit, setup: unit.converted.setup, table: unit.converted.table }));
  const shown = (path: string): string => shownPath(path, places);
  const shownIn = (unit: Unit, path: string): string => shown(absolutePathOf(path, unit.places));
  const { held, lacking } = heldSources(units);
  const { deletable, mentions, stillNeeded } = sortOut(held, units, sourcesOfOthers(destination, units), places);
  return {
    scopes: unique(units.map(({ scope }) => scope)),
    tables: units
      .filter(({ outputs, layout }) => outputs.some(({ path }) => path === layout.table))
      .map((unit) => shownIn(unit, unit.layout.table)),
    copied: units.flatMap((unit) =>
      unit.converted.plugins.flatMap(({ id, folder }) => {
        const [copy] = unit.items.find((item) => item.id === id)?.targets ?? [];
        const isNew = unit.changes.some(({ action, items }) => action === 'create' && items.includes(id));
        return isNew && copy ? { from: shownIn(unit, folder), to: shownIn(unit, copy) } : [];
      }),
    ),
    repointed: [],
    mentions: sortedBy(
      mentions.map(({ path, line, text }) => ({ path: shown(path), line, text })),
      ({ path }) => path,
    ),
    deletable: deletable.map(shown).sort(),
    stillNeeded: stillNeeded.map(shown).sort(),
    granted: unique(units.flatMap(({ table }) => table.grants ?? []).flatMap(({ rules }) => rules)),
    lost: asked.flatMap((unit) =>
      unit.items
        .filter((item) => isLeftBehind(item) || item.isExcluded || lacking.has(item))
        .map(({ id, scope, source }) => ({ id, scope, source: { ...source, path: shownIn(unit, source.path) } })),
    ),
  };
}

/** What personal output that is not ejected now is made from: this project's, or another's, such as a worktree's. */
function sourcesOfOthers({ ledgers }: Destination, units: Unit[]): string[] {
  return [...ledgers.values()].flatMap(({ scope, layout, lock, places }) => {
    if (layout.isShared || units.some((unit) => unit.layout.lock === layout.lock)) return [];
    // Another project's own files are none of ours.
    const isElsewhere = layout.own !== layoutOf(scope, places.project?.root).own;
    const sources = lock?.sources.filter((path) => !isElsewhere || isInHome(path) || isAbsolute(path)) ?? [];
    return sources.map((path) => absolutePathOf(path, places));
  });
}
