// Keeps item ids apart, and matches them. The runtime does so too, so that `exclude` also holds for what a settings
// file has gained since `apply`.
import { groupBy } from '../model/collections.ts';
import type { SourceItem } from '../model/item.ts';
import { hashSuffix } from '../model/layout.ts';
import type { Hook } from '../model/setup.ts';
import { matchesWildcard } from './wildcards.ts';

/** Ends the id of a setting from any file but its scope's usual one, whether or not that has the key too. */
export function fileMark(name: string): string {
  return `@${name.replace(/^\.|\.json$/g, '')}`;
}

type Identified = Pick<SourceItem, 'id' | 'source' | 'label'> & Partial<Pick<Hook, 'matcher' | 'handler'>>;

/**
 * Of items that want one id, the first that Claude loads keeps it, since people add to the end of a list.
 * The others get a suffix made from their own content, so no neighbour can renumber them.
 */
export function separateIds<T extends Identified>(items: T[], isLoaded: (item: T) => boolean = () => true): void {
  for (const [id, rivals] of groupBy(items, (item) => item.id)) {
    if (rivals.length === 1) continue;
    const keeper = rivals.find(isLoaded);
    const others = rivals.filter((item) => item !== keeper);
    for (const [suffix, twins] of groupBy(others, contentSuffix)) {
      twins.forEach((item, index) => (item.id = `${id}-${suffix}${index === 0 ? '' : `-${index + 1}`}`));
    }
  }
}

function contentSuffix({ source, label, matcher, handler }: Identified): string {
  return hashSuffix([source.path, label, matcher, handler?.if].join('\0'));
}

/** In an id pattern `*` stands for any text, slashes included, and `?` for one character. */
export function idMatcher(patterns: string[]): (id: string) => boolean {
  return (id) => patterns.some((pattern) => matchesWildcard(pattern, id, '?'));
}
