// Spares work whose result follows from the disk alone. Each look at the disk is noted, and only the looks are repeated.

/** A look at a path, and what it saw. */
type Look = [look: (path: string) => unknown, path: string, seen: unknown];

let noted: Look[] | undefined;

/** `seen` gives the plain value that the caller goes by, and `look` gives the same for as long as nothing changes. */
export function noteLook(look: Look[0], path: string, seen: () => unknown = () => look(path)): void {
  if (!noted) return;
  const value = seen();
  if (!noted.some(([one, at, was]) => at === path && one === look && was === value)) noted.push([look, path, value]);
}

/**
 * Gives the last result again, if the key is the same and each look sees what it saw. So `make` must reach the disk
 * through disk.ts alone, and nobody may change its result.
 */
export function whileUnchanged<T>(): (key: string, make: () => T) => T {
  let last: { key: string; looks: Look[]; result: T } | undefined;
  return (key, make) => {
    if (last?.key === key && last.looks.every(([look, path, seen]) => look(path) === seen)) return last.result;
    const looks: Look[] = (noted = []);
    try {
      last = { key, looks, result: make() };
      return last.result;
    } finally {
      noted = undefined;
    }
  };
}
