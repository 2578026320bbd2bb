// Codex started in a package loads the output of each project from the git root down, so each thing is written once.
import type { Neighbour } from '../../model/converted.ts';
import type { Item, SourceItem } from '../../model/item.ts';
import { fromOutside } from '../../model/packages.ts';
import { filterSourceItems, type ScopeSetup } from '../../model/setup.ts';
import type { Context } from '../converter.ts';

/** Codex finds these in the outer project's output by itself. */
const INHERITED_KINDS = ['skill', 'command', 'agent', 'mcp'];

/** The setup without what its packages, or the projects around it, convert. */
export function ownPart(setup: ScopeSetup, { outer, packages, target }: Context): ScopeSetup {
  if (outer.length + packages.length === 0) return setup;
  const folders = new Set(packages.map(({ folder }) => folder));
  const theirs = itemsAround(outer);
  const unloaded = new Set<SourceItem>(setup.unloaded);
  const nested = new Set<SourceItem>(setup.skills.filter(({ nestedIn }) => folders.has(nestedIn ?? '')));

  const isTheirs = (item: SourceItem): boolean => {
    if (nested.has(item)) return true;
    if (outer.length === 0) return false;
    if (item.kind === 'package') return !folders.has(item.source.path);
    if (unloaded.has(item) && item.source.path.startsWith('../')) return true;
    // Only one local table is in force, so that one repeats the outer instructions. Every project's entries run.
    if (target.hasOwnConfig && (item.kind === 'instruction' || item.kind === 'rule')) return true;
    const same = theirs.get(identityOf(item, '.'));
    if (same === undefined) return false;
    // What only the outer settings switch off is on in the package.
    const isInherited = INHERITED_KINDS.includes(item.kind) && same.outcome !== 'skipped';
    return isInherited || unloaded.has(item) || same.isExcluded === true;
  };
  const own = filterSourceItems(setup, (item) => !isTheirs(item));
  if (outer.length === 0 || !target.hasOwnConfig) return own;
  const owners = new Set([...own.skills, ...own.agents].map(({ id }) => id));
  return { ...own, hooks: own.hooks.filter(({ owner }) => !owner || owners.has(owner.id)) };
}

function itemsAround(outer: Neighbour[]): Map<string, Item> {
  return new Map(
    outer.flatMap(({ folder, converted }) => converted?.items.map((item) => [identityOf(item, folder), item]) ?? []),
  );
}

/** The same from every project that reads the item. Each has its own copy of a plugin. */
function identityOf({ id, kind, source, label, plugin }: SourceItem, folder: string): string {
  return plugin === undefined ? [kind, fromOutside(folder, source.path), source.line, label].join('\0') : id;
}
