/** Orders by code unit, so that output does not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function sortedBy<T>(values: Iterable<T>, keyOf: (value: T) => string): T[] {
  return [...values]
    .map((value) => ({ value, key: keyOf(value) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ value }) => value);
}

export function groupBy<T, Key>(values: Iterable<T>, keyOf: (value: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export function unique<T>(values: Iterable<T>): T[] {
  return [...new Set(values)];
}

/** The first `limit` names, and a count of the others. One more is as short to name as to count. */
export function inBrief(names: string[], limit: number): string {
  if (names.length <= limit + 1) return names.join(', ');
  return `${names.slice(0, limit).join(', ')} and ${names.length - limit} more`;
}

/** The first of those with one key. */
export function uniqueBy<T>(values: Iterable<T>, keyOf: (value: T) => unknown): T[] {
  return [...groupBy(values, keyOf).values()].map(([first]) => first);
}

/** The entries of a list that apply, each written as `condition && value`. */
export function applying<T>(...values: (T | false | undefined | '')[]): T[] {
  return values.filter((value): value is T => value !== false && value !== undefined && value !== '');
}

/** What `cache` holds for `key`, made on the first call. */
export function cached<Key, T>(
  cache: Pick<Map<Key, T>, 'has' | 'get'> & { set(key: Key, value: T): void },
  key: Key,
  make: () => T,
): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as T;
}

/**
 * Keeps the answers for the last `count` texts, or for what `keyOf` makes of the arguments. They are shared, so nobody
 * may change one.
 */
export function remembering<T, More extends unknown[] = []>(
  count: number,
  read: (text: string, ...more: More) => T,
  keyOf: NoInfer<(text: string, ...more: More) => string> = (...[text]) => text,
): (text: string, ...more: More) => T {
  const answers = new Map<string, T>();
  return (text, ...more) => {
    const answer = cached(answers, keyOf(text, ...more), () => read(text, ...more));
    if (answers.size > count) answers.delete(answers.keys().next().value as string);
    return answer;
  };
}

/** Makes the value on the first call. */
export function once<T extends object | string>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}
