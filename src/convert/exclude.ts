// `--exclude`: the patterns that a scope remembers, and the items that they take out.
import { sortedBy, unique } from '../base/collections.ts';
import { hookMark, idMatcher, takenIds } from '../claude/rules/item-ids.ts';
import { isGuardHook } from '../model/hooks.ts';
import { itemOf, type SourceItem, type Item } from '../model/item.ts';
import { note, type NoteCode } from '../model/notes/index.ts';
import type { Exclusions } from '../model/options.ts';
import type { Hint } from '../model/plan.ts';
import { sourceItemsOf, filterSourceItems, type Hook, type ScopeSetup } from '../model/setup.ts';
import { isGuardRule } from '../model/table/guards.ts';

/**
 * The exclusions to keep: the remembered ones and the `given` patterns, with the hook that each plain id means. One
 * ends where its id has passed to another hook. `earlierIds` are the last run's, for an id whose hook was never noted.
 */
export function settleExclusions(
  hooks: Hook[],
  { exclude: remembered = [], excludedHooks: noted = {} }: Exclusions,
  given: string[],
  earlierIds: string[] = [],
): Exclusions & { exclude: string[]; hints: Hint[] } {
  const hasNewRival = (id: string): boolean =>
    earlierIds.includes(id) &&
    hooks.some((hook) => hook.id.replace(/-[\da-f]{6}$/, '') === id && !earlierIds.includes(hook.id));
  const taken = takenIds(hooks, noted);
  const ended = remembered.filter(
    (id) => !given.includes(id) && (Object.hasOwn(noted, id) ? taken.includes(id) : hasNewRival(id)),
  );
  const patterns = unique([...remembered.filter((id) => !ended.includes(id)), ...given]);
  const marks = sortedBy(patterns, String).flatMap((id): [string, string][] => {
    const hook = hooks.find((one) => one.id === id);
    const mark = hook ? hookMark(hook) : Object.hasOwn(noted, id) && noted[id];
    return mark ? [[id, mark]] : [];
  });
  return {
    exclude: patterns,
    excludedHooks: marks.length > 0 ? Object.fromEntries(marks) : undefined,
    hints: ended.map((id) => ({
      message: `${id} may no longer be the hook that you excluded, so it is converted.`,
      fix: 'To leave it out as it is now, give its id to `--exclude` again.',
    })),
  };
}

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
