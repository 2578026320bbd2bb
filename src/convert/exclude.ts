import { isGuardEvent } from '../model/hook-events.ts';
import { itemOf, type Entry, type Item } from '../model/item.ts';
import { note } from '../model/notes/index.ts';
import { entriesOf, filterEntries, type ScopeSetup } from '../model/setup.ts';

/** In an id pattern `*` stands for any text, slashes included, and `?` for one character. */
export function idMatcher(patterns: string[]): (id: string) => boolean {
  const expressions = patterns.map((pattern) => {
    const literal = pattern.replace(/[\\^$.+()[\]{}|]/g, '\\$&').replaceAll('?', '.');
    const [first, ...rest] = literal.split('*');
    const last = rest.length > 0 ? `.*${rest.pop()}` : '';
    // Each inner part takes its first match for good, or a pattern with many stars would take minutes to fail.
    const inner = rest.map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`);
    return new RegExp(`^${first}${inner.join('')}${last}$`, 's');
  });
  return (id) => expressions.some((expression) => expression.test(id));
}

/** Takes out the entries that match, with the parts of an excluded plugin and the hooks of an excluded skill or agent. */
export function exclude(whole: ScopeSetup, patterns: string[]): { setup: ScopeSetup; items: Item[] } {
  if (patterns.length === 0) return { setup: whole, items: [] };
  const matches = idMatcher(patterns);
  const plugins = whole.plugins.filter(({ id }) => matches(id)).map(({ name }) => name);
  const orphans = new Set<Entry>(whole.hooks.filter(({ owner }) => owner && matches(owner.id)));
  const isExcluded = (entry: Entry): boolean =>
    matches(entry.id) || orphans.has(entry) || (entry.plugin !== undefined && plugins.includes(entry.plugin));
  const guards = new Set<Entry>([
    ...whole.permissions.filter(({ list }) => list !== 'allow'),
    ...whole.hooks.filter(({ event }) => isGuardEvent(event)),
  ]);
  return {
    setup: filterEntries(whole, (entry) => !isExcluded(entry)),
    items: entriesOf(whole)
      .filter(isExcluded)
      .map((entry) =>
        itemOf({ ...entry, notes: [note(guards.has(entry) ? 'excluded-guard' : 'excluded')] }, { outcome: 'skipped' }),
      ),
  };
}
