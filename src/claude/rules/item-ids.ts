// Keeps item ids apart, and matches them. The runtime does so too, so that `exclude` also holds for what a settings
// file has gained since `apply`.
import { groupBy } from '../../base/collections.ts';
import { hashSuffix, shortHash } from '../../base/hash.ts';
import type { SourceItem } from '../../model/item.ts';
import type { Hook } from '../../model/setup.ts';
import { matchesWildcard } from './wildcards.ts';

/** Ends the id of a setting from any file but its scope's usual one, whether or not that has the key too. */
export function fileMark(name: string): string {
  return `@${name.replace(/^\.|\.json$/g, '')}`;
}

type Identified = Pick<SourceItem, 'id' | 'source' | 'label' | 'plugin'> &
  Partial<Pick<Hook, 'event' | 'matcher' | 'handler'>> & { owner?: { name: string } };

/** For the id of each excluded hook, the `hookMark` of the hook that was meant. */
export type ExcludedHooks = Record<string, string>;

/** Stays the same for as long as a hook runs the same thing for the same calls. Other items have none. */
export function hookMark({ event, matcher, handler, label, plugin, owner }: Identified): string | undefined {
  return handler && shortHash(JSON.stringify([event, matcher ?? '', handler.if, label, plugin, owner?.name]));
}

/**
 * An excluded hook keeps its id. Of other items that want one id, the first that Claude loads gets it. The rest get a
 * suffix made from their own content, so no neighbour can renumber them.
 */
export function separateIds<T extends Identified>(
  items: T[],
  excludedHooks: ExcludedHooks = {},
  isLoaded: (item: T) => boolean = () => true,
): void {
  const excluded = new Set<T>();
  for (const [id, mark] of Object.entries(excludedHooks)) {
    // Two that differ only in their file or options have one mark, and the later one has the suffix.
    const twins = items.filter((item) => isLoaded(item) && !excluded.has(item) && hookMark(item) === mark);
    const meant = twins.find((item) => item.id === id) ?? twins.at(-1);
    if (meant) excluded.add(Object.assign(meant, { id }));
  }
  for (const [id, rivals] of groupBy(items, (item) => item.id)) {
    if (rivals.length === 1) continue;
    const keeper = rivals.find((item) => excluded.has(item)) ?? rivals.find(isLoaded);
    const others = rivals.filter((item) => item !== keeper);
    for (const [suffix, twins] of groupBy(others, contentSuffix)) {
      twins.forEach((item, index) => (item.id = `${id}-${suffix}${index === 0 ? '' : `-${index + 1}`}`));
    }
  }
}

/** The excluded ids that another hook has by now. Their exclusion is over. */
export function takenIds(hooks: Identified[], excludedHooks: ExcludedHooks = {}): string[] {
  return hooks.flatMap((hook) =>
    Object.hasOwn(excludedHooks, hook.id) && excludedHooks[hook.id] !== hookMark(hook) ? hook.id : [],
  );
}

function contentSuffix({ source, label, matcher, handler }: Identified): string {
  return hashSuffix([source.path, label, matcher, handler?.if].join('\0'));
}

/** In an id pattern `*` stands for any text, slashes included, and `?` for one character. */
export function idMatcher(patterns: string[]): (id: string) => boolean {
  return (id) => patterns.some((pattern) => matchesWildcard(pattern, id, '?'));
}
