import { isGuardHook, isGuardRule } from '../model/guard.ts';
import { itemOf, type SourceItem, type Item } from '../model/item.ts';
import { note, type NoteCode } from '../model/notes/index.ts';
import { sourceItemsOf, filterSourceItems, type ScopeSetup } from '../model/setup.ts';
import { idMatcher } from '../semantics/item-ids.ts';

/** Takes out the items that match, with the parts of an excluded plugin and the hooks of an excluded skill or agent. */
export function exclude(whole: ScopeSetup, patterns: string[]): { setup: ScopeSetup; items: Item[] } {
  if (patterns.length === 0) return { setup: whole, items: [] };
  const matches = idMatcher(patterns);
  const plugins = whole.plugins.filter(({ id }) => matches(id)).map(({ name }) => name);
  const orphans = new Set<SourceItem>(whole.hooks.filter(({ owner }) => owner && matches(owner.id)));
  const isExcluded = (item: SourceItem): boolean =>
    matches(item.id) || orphans.has(item) || (item.plugin !== undefined && plugins.includes(item.plugin));
  const guards = new Set<SourceItem>([...whole.permissions.filter(isGuardRule), ...whole.hooks.filter(isGuardHook)]);
  const withSettings = new Set<SourceItem>(whole.packages.filter(({ hasSettings }) => hasSettings));
  const codeOf = (item: SourceItem): NoteCode => {
    if (withSettings.has(item)) return 'package-excluded';
    return guards.has(item) ? 'excluded-guard' : 'excluded';
  };
  return {
    setup: filterSourceItems(whole, (item) => !isExcluded(item)),
    items: sourceItemsOf(whole)
      .filter(isExcluded)
      .map((item) => itemOf({ ...item, notes: [note(codeOf(item))] }, { outcome: 'skipped', isExcluded: true })),
  };
}
