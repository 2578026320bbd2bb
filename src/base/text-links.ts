import { lstatSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { MAX_LINKS, textAt, realPathOf } from './disk.ts';
import { DANGLING, realDisk, type Disk, type DiskFile } from './source-disk.ts';

/**
 * Where a system has no links (`core.symlinks=false`), git checks each out as a file that holds its target. Following
 * those gives the output that every other clone gives.
 */
export class TextLinks {
  /** From each link's absolute path to its target's. */
  readonly #targets = new Map<string, string>();

  /** `links`: the absolute paths that git's index holds as links. */
  constructor(links: string[]) {
    for (const link of links) {
      const text = lstatSync(link, { throwIfNoEntry: false })?.isFile() ? textAt(link) : undefined;
      // One that was replaced by a real file has lines.
      if (text && !/[\0\n]/.test(text)) this.#targets.set(link, resolve(dirname(link), text));
    }
  }

  get paths(): string[] {
    return [...this.#targets.keys()];
  }

  has(path: string): boolean {
    return this.#targets.has(path);
  }

  /** Like `realPathOf`, through these links too. */
  resolve(path: string, links: number = 0): string {
    if (this.#targets.size === 0 || dirname(path) === path) return realPathOf(path);
    const location = realPathOf(join(this.resolve(dirname(path), links), basename(path)));
    const target = links < MAX_LINKS ? this.#targets.get(location) : undefined;
    return target === undefined ? location : this.resolve(target, links + 1);
  }

  /** The disk as it would be with real links. */
  get disk(): Disk {
    if (this.#targets.size === 0) return realDisk;
    return {
      ...realDisk,
      find: (path) => this.#follow(path, join(this.resolve(dirname(path)), basename(path))),
      list: (folder) => realDisk.list(folder).flatMap((found) => this.#follow(found.path, found.real) ?? found),
    };
  }

  #follow(path: string, location: string): DiskFile | undefined {
    const name = basename(path);
    const real = this.resolve(location);
    const found = this.has(real) ? undefined : realDisk.find(real);
    if (found) return { ...found, name, path };
    return realDisk.find(location) && { name, path, real: location, type: 'dangling', cause: DANGLING };
  }
}
