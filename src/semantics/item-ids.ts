// Item ids. The runtime makes them too, so that `exclude` also holds for what a settings file has gained since `apply`.
import { groupBy } from '../model/collections.ts';
import type { Kind, SourceItem } from '../model/item.ts';
import { hashSuffix } from '../model/layout.ts';
import type { Hook } from '../model/setup.ts';
import { matchesWildcard } from './wildcards.ts';

const MAX_LABEL_LENGTH = 400;

export function itemId(kind: Kind, slug: string): string {
  return `${kind}/${oneLine(slug)}`;
}

/** Ends the id of a setting from any file but its scope's usual one, whether or not that has the key too. */
export function fileMark(name: string): string {
  return `@${name.replace(/^\.|\.json$/g, '')}`;
}

export function oneLine(text: string): string {
  const line = text.replace(/[\s\0-\x1f\x7f-\x9f]{2,}|[\0-\x1f\x7f-\x9f\u2028\u2029]/g, ' ').trim();
  if (line.length <= MAX_LABEL_LENGTH) return line;
  // Cut between words: half a token would no longer be recognised and masked.
  return `${line.slice(0, Math.max(line.lastIndexOf(' ', MAX_LABEL_LENGTH), 0))} …`.trim();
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
