// What `eject` tells the person about the units that it hands over.
import { sortedBy, unique } from '../../base/collections.ts';
import type { Ejection } from '../../model/ejection.ts';
import { isLeftBehind } from '../../model/outcome.ts';
import { absolutePathOf, shownPath, type Places } from '../../model/places.ts';
import type { Wanted } from '../../model/plan.ts';
import type { Destination } from '../plan/ledger.ts';
import { sortOut } from './deletable.ts';
import type { HandOver } from './hand-over.ts';
import { heldSources } from './held.ts';

/** `asked` also has the units of the run that have nothing to hand over. */
export function ejectionOf(
  planned: HandOver['units'],
  asked: Wanted[],
  { ledgers }: Destination,
  places: Places,
): Ejection {
  const units = planned.map((unit) => ({ ...unit, setup: unit.converted.setup, table: unit.converted.table }));
  const shown = (path: string): string => shownPath(path, places);
  const { held, lacking } = heldSources(units);
  // Another project's personal output, such as a worktree's, may be made from these files. It names them from the home.
  const own = new Set(units.map(({ layout }) => layout.lock));
  const inUse = [...ledgers.values()]
    .flatMap(({ layout, lock }) => (layout.isShared || own.has(layout.lock) ? [] : (lock?.sources ?? [])))
    .filter((path) => /^(?:[~/]|\w:)/.test(path))
    .map((path) => absolutePathOf(path, places));
  const { deletable, mentions, stillNeeded } = sortOut(held, units, inUse, places);
  return {
    scopes: unique(units.map(({ scope }) => scope)),
    tables: units.flatMap((unit) =>
      unit.outputs.some(({ path }) => path === unit.layout.table)
        ? shown(absolutePathOf(unit.layout.table, unit.places))
        : [],
    ),
    copied: units.flatMap((unit) =>
      unit.converted.plugins.flatMap(({ id, folder }) => {
        const [copy] = unit.items.find((item) => item.id === id)?.targets ?? [];
        const isNew = unit.changes.some(({ action, items }) => action === 'create' && items.includes(id));
        const at = (path: string): string => shown(absolutePathOf(path, unit.places));
        return isNew && copy ? { from: at(folder), to: at(copy) } : [];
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
        .map(({ id, scope, source }) => ({
          id,
          scope,
          source: { ...source, path: shown(absolutePathOf(source.path, unit.places)) },
        })),
    ),
  };
}
