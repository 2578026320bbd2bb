import { isGuardHook, isGuardRule } from '../model/guard.ts';
import type { Item } from '../model/item.ts';
import { isForeign, type ScopeSetup } from '../model/setup.ts';
import { toolLimits } from './agents/fields.ts';

/** Adds what the views must know of an item's source, whatever became of it. */
export function withTraits(items: Item[], setup: ScopeSetup): Item[] {
  const { hooks, permissions, agents } = setup;
  const limited = agents.filter((agent) => Object.keys(toolLimits(agent)).length > 0);
  const guards = [...hooks.filter(isGuardHook), ...permissions.filter(isGuardRule), ...limited];
  const guardIds = new Set(guards.map(({ id }) => id));
  return items.map((item) => ({
    ...item,
    isGuard: guardIds.has(item.id),
    isForeign: isForeign(item, setup),
  }));
}
