// Joins the plans of a project and its packages. Each was made as if those before it were written already.
import { unique } from '../../base/collections.ts';
import { itemKey, type ChangedItem } from '../../model/changed-item.ts';
import type { Item } from '../../model/item.ts';
import { fromOutside, idFromOutside } from '../../model/packages.ts';
import type { Change, Plan, Trust } from '../../model/plan.ts';

/** `folder` is the way to each project from the first. */
export function joinPlans([first, ...others]: [{ plan: Plan }, ...{ folder: string; plan: Plan }[]]): Plan {
  return others.reduce((all, { folder, plan }): Plan => {
    // A package's local scope repeats personal files from further out.
    const known = new Set(all.items.map(originOf));
    const items = plan.items.map((item) => itemFromOutside(folder, item));
    const repeated = new Set(items.filter((item) => known.has(originOf(item))).map(itemKey));
    const changed = plan.changedItems.map((item) => changedItemFromOutside(folder, item));
    return {
      ...all,
      items: [...all.items, ...items.filter((item) => !repeated.has(itemKey(item)))],
      changes: inTurn([...all.changes, ...plan.changes.map((change) => changeFromOutside(folder, change))]),
      changedItems: [...all.changedItems, ...changed.filter((item) => !repeated.has(itemKey(item)))],
      hints: [...new Map([...all.hints, ...plan.hints].map((hint) => [hint.message, hint])).values()],
      trust: joinTrust(all.trust, plan.trust),
      reports: [
        ...all.reports,
        ...plan.reports.map((report) => ({ ...report, path: fromOutside(folder, report.path) })),
      ],
      secrets: unique([...all.secrets, ...plan.secrets]),
    };
  }, first.plan);
}

export function changedItemFromOutside(folder: string, item: ChangedItem): ChangedItem {
  const { id, source } = item;
  return {
    ...item,
    id: idFromOutside(folder, id),
    source: source && { ...source, path: fromOutside(folder, source.path) },
  };
}

export function changeFromOutside(folder: string, change: Change): Change {
  return {
    ...change,
    path: fromOutside(folder, change.path),
    items: change.items.map((id) => idFromOutside(folder, id)),
  };
}

/** Changes to one file, such as the home's config, become one, in the place of the last. */
export function inTurn(changes: Change[]): Change[] {
  const byPath = new Map<string, Change>();
  for (const change of changes.filter(({ action }) => action !== 'conflict')) {
    const earlier = byPath.get(change.path);
    byPath.delete(change.path);
    const both = earlier ? followedBy(earlier, change) : change;
    if (both) byPath.set(change.path, both);
  }
  return [...byPath.values(), ...changes.filter(({ action }) => action === 'conflict')];
}

function followedBy(first: Change, second: Change): Change | undefined {
  const both = {
    ...second,
    scope: first.scope,
    before: first.before,
    items: unique([...first.items, ...second.items]),
  };
  if (first.action === 'create') return second.action === 'delete' ? undefined : { ...both, action: 'create' };
  return second.action === 'delete' ? both : { ...both, action: 'update' };
}

function itemFromOutside(folder: string, item: Item): Item {
  const moved = (path: string): string => fromOutside(folder, path);
  return {
    ...item,
    id: idFromOutside(folder, item.id),
    source: { ...item.source, path: moved(item.source.path) },
    targets: item.targets.map(moved),
    needs: item.needs?.map(moved),
  };
}

function originOf({ scope, kind, source, label }: Item): string {
  return [scope, kind, source.path, source.line, kind === 'package' ? '' : label].join('\0');
}

function joinTrust(one: Trust, other: Trust): Trust {
  const levels = [one.project, other.project];
  return {
    project: (['untrusted', 'trusted'] as const).find((level) => levels.includes(level)) ?? 'needless',
    untrustedHooks: unique([...one.untrustedHooks, ...other.untrustedHooks]),
    granted: {
      project: one.granted.project || other.granted.project,
      folder: one.granted.folder ?? other.granted.folder,
      hooks: unique([...one.granted.hooks, ...other.granted.hooks]),
      keptEntries: other.granted.keptEntries
        ? [...(one.granted.keptEntries ?? []), ...other.granted.keptEntries]
        : one.granted.keptEntries,
    },
    // The same causes, with paths from another folder.
    withheld: one.withheld.length > 0 ? one.withheld : other.withheld,
    obstacles: [...new Map([...one.obstacles, ...other.obstacles].map((found) => [found.cause, found])).values()],
  };
}
