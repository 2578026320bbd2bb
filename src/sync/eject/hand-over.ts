// Makes a plan for the ejected target final: each unit gets a record in place of its lock, and edits are left alone.
import { existsSync } from 'node:fs';
import { join, isAbsolute } from 'node:path';
import { unique, sortedBy } from '../../base/collections.ts';
import { jsonAt, removeQuietly } from '../../base/disk.ts';
import { UserError } from '../../base/errors.ts';
import { objectAt, textsOf } from '../../base/json.ts';
import type { RenderedScope } from '../../model/converted.ts';
import { EJECTED_VERSION, ejectedRecordOf, type EjectedRecord, type Ejection } from '../../model/ejection.ts';
import { type Scope, layoutOf, programsOf } from '../../model/layout.ts';
import { isConverted, isLeftBehind } from '../../model/outcome.ts';
import { type FileOutput, isInHome } from '../../model/output.ts';
import { fromOutside } from '../../model/packages.ts';
import { absolutePathOf, type Places, shownPath } from '../../model/places.ts';
import type { Change, Wanted, Unit } from '../../model/plan.ts';
import { scopesIn, openDestination } from '../destination.ts';
import { ejectedFolders, ejectedAmong, readEjected } from '../ejected.ts';
import { planChanges, type Planned, type PlannedUnit } from '../plan/changes.ts';
import type { Destination } from '../plan/ledger.ts';
import { lockText } from '../plan/lock.ts';
import { writeChanges } from '../write.ts';
import { sortOut } from './deletable.ts';
import { heldSources } from './held.ts';

type AskedUnit = PlannedUnit<Wanted & { converted?: RenderedScope }>;
type HandOver = Planned<Wanted & { converted: RenderedScope }>;

/** The table says which of these there are now. */
const IN_THE_TABLE = ['hook', 'permission'];
/** In `CODEX_HOME`: release 0.2.0 kept the steps of an unfinished eject here. They are never carried out. */
const STEPS_FILE = 'cc2codex-unfinished-eject.json';

/** Whether an earlier run stopped midway, so that the output is neither what `apply` wrote nor yet the user's. */
export function isUnderWay(units: AskedUnit[], places: Places): boolean {
  const steps = stepsLeft(places);
  const isAmongSteps = (scope: Scope): boolean =>
    steps.scopes.includes(scope) && (scope === 'user' || steps.areOfProject);
  return units.some(({ ledger, scope }) => ledger.unfinished.length > 0 || isAmongSteps(scope));
}

function stepsLeft({ codexHome, project }: Places): { areOfProject: boolean; scopes: string[] } {
  const { root, ejection } = objectAt(jsonAt(join(codexHome, STEPS_FILE)));
  return { areOfProject: root === project?.root, scopes: textsOf(objectAt(ejection).scopes) };
}

/** `isResumed`: what was edited since the run that stopped stays as it is. Any other conflict is an error. */
export function planHandOver(
  destination: Destination,
  units: AskedUnit[],
  version: string,
  isResumed: boolean,
): HandOver {
  const packages = unique(units.map(({ folder }) => folder)).filter((folder) => folder !== '.');
  const wanted = units
    .filter(isLeaving)
    .map((unit) => ({ ...unit, outputs: [...unit.outputs, recordOf(unit, packages)] }));
  const planned = planChanges(destination, wanted, { version });
  const obstacles = planned.changes.filter(({ conflict }) => conflict && !(isResumed && conflict.canForce));
  if (obstacles.length > 0) {
    throw new UserError(
      obstacles.map(({ path, conflict }) => `${path} is in the way. ${conflict?.cause}`).join('\n'),
      'Move it away and run `cc2codex eject` again. Nothing was written.',
    );
  }
  return {
    ...planned,
    changes: planned.changes.map(unlessOwnTable),
    units: planned.units.map((unit) => ({ ...unit, changes: unit.changes.map(unlessOwnTable) })),
  };
}

/** A local scope of which nothing is converted stays, so that `apply` still takes the rules that are written there later. */
export function isLeaving<U extends AskedUnit>(unit: U): unit is U & { converted: RenderedScope } {
  const { converted, layout, places, scope } = unit;
  if (!converted || readEjected(layout, places)) return false;
  const standsForProject = scope !== 'local' || places.project?.isAllLocal === true;
  return converted.outputs.length > 0 || (standsForProject && converted.items.length > 0);
}

/** A generated table is always written again. One that follows no settings was handed over, and may hold an edit. */
function unlessOwnTable(change: Change): Change {
  const isOwn = change.role === 'table' && change.action === 'update' && change.path.endsWith('/table.json');
  if (!isOwn || Buffer.from(change.before ?? '').includes('"follows"')) return change;
  return { ...change, action: 'conflict', after: undefined };
}

function recordOf(
  { folder, scope, layout, places, ledger, items, outputs }: AskedUnit,
  packages: string[],
): FileOutput {
  const { lock } = ledger;
  const sharedPaths = [layout.hooks, layout.config, ...programsOf(layout)];
  const claims = lock?.claims.filter(({ path }) => sharedPaths.includes(path)) ?? [];
  const record: EjectedRecord = {
    version: EJECTED_VERSION,
    packages: folder === '.' && scope !== 'user' && packages.length > 0 ? packages : undefined,
    isPrivate: (scope === 'local' && places.project?.isAllLocal) || undefined,
    items: items
      .filter(({ kind, outcome }) => isConverted(outcome) && !IN_THE_TABLE.includes(kind))
      .map(({ id, kind, outcome, targets }) => ({ id, kind, outcome, targets })),
    outputs: outputs.flatMap((output): EjectedRecord['outputs'] => {
      if (output.type === 'key') return [{ type: 'key', path: output.path, key: output.key, item: output.item }];
      return output.type === 'hookEntry' ? [output] : [];
    }),
    shared:
      lock && !layout.isShared
        ? lockText({ ...lock, claims, found: [], sources: [], yielded: [], items: [] })
        : undefined,
  };
  const content = `${JSON.stringify(record, null, 2)}\n`;
  return { type: 'file', role: 'handOver', path: ejectedRecordOf(layout), content, isPrivate: !layout.isShared };
}

/** Removes the bookkeeping that a run has left which stopped after it wrote a scope's record. */
export function removeLeftovers(places: Places): void {
  const { project } = places;
  const scopes = scopesIn(places);
  const isThere = (path: string): boolean => existsSync(absolutePathOf(path, places));
  const changes = ejectedFolders(scopes, places).flatMap((folder) =>
    scopes.flatMap((scope) => {
      const layout = layoutOf(scope, project && join(project.root, folder));
      const at = (path: string): string => fromOutside(folder, path);
      const isLeft = isThere(at(ejectedRecordOf(layout))) && [layout.lock, layout.journal].map(at).some(isThere);
      const paths = isLeft ? [layout.options, layout.lock, layout.journal].map(at).filter(isThere) : [];
      return paths.map((path): Change => ({ path, scope, action: 'delete', items: [] }));
    }),
  );
  const destination = openDestination(places, []);
  writeChanges(destination, { units: [], changes: changes.filter(({ path }) => !destination.disk.isForeign(path)) });

  const steps = stepsLeft(places);
  const done: string[] = ejectedAmong(scopes, places);
  if (steps.areOfProject && steps.scopes.every((scope) => done.includes(scope)))
    removeQuietly(join(places.codexHome, STEPS_FILE));
}

/** What `eject` tells the person. `asked` also has the units of the run that have nothing to hand over. */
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
    // The lines that keep a file come first.
    mentions: sortedBy(mentions, ({ path, named }) => `${named.length > 0 ? 0 : 1}${shown(path)}`).map(
      ({ path, line, text }) => ({ path: shown(path), line, text }),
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
