import { unique } from '../../base/collections.ts';
import type { ScopeOutput } from '../../model/converted.ts';
import type { Item } from '../../model/item.ts';
import { isConverted } from '../../model/outcome.ts';
import type { Wanted, Yielded } from '../../model/plan.ts';
import type { Scope } from '../../model/scope.ts';
import { itemRecords } from './item-records.ts';

/** `masked` are the scope's items without their secrets, which the lock must not hold either. */
export function wantedOf(converted: ScopeOutput, masked: Item[], yielded: Yielded[]): Wanted {
  return {
    scope: converted.setup.scope,
    outputs: converted.outputs,
    sources: sourcesOf(converted),
    yielded,
    excluded: converted.items.filter(({ isExcluded }) => isExcluded).map(({ id }) => id),
    records: itemRecords(masked, converted),
  };
}

export function nothingWanted(scope: Scope): Wanted {
  return { scope, outputs: [], sources: [], yielded: [] };
}

export function sourcesOf({ items }: { items: Item[] }): string[] {
  return unique(items.filter(({ outcome }) => isConverted(outcome)).map(({ source }) => source.path)).sort();
}
