import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { foldersAbove, isInHome, type OnDisk, type OutputDisk } from '../model/disk.ts';
import { CODEX_HOME, type OutputPath } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import { causeOf } from './source-disk.ts';
import { childPath, isWithin } from './source-paths.ts';

/** Far above any output, and low enough that a huge file in our way cannot exhaust the memory. */
const MAX_BYTES = 256 << 20;
const MAX_LINKS = 40;

/** Where an output path leads, and what is there. */
interface Spot {
  /** Absolute, with links resolved as far as we follow them. */
  real: string;
  stats?: Stats;
  obstacle?: OnDisk;
}

/** The output locations of one run. In the project no link is followed; in the home, every link is. */
export class Outputs implements OutputDisk {
  readonly #places: Places;
  readonly #claudeFolders: string[];
  readonly #spots = new Map<OutputPath, Spot>();
  readonly #isEmpty = new Map<OutputPath, boolean>();

  /** `claudeFolders`: real paths that Claude reads, where nothing may be written or removed. */
  constructor(places: Places, claudeFolders: string[]) {
    this.#places = places;
    this.#claudeFolders = claudeFolders;
  }

  absolute(path: OutputPath): string {
    return absolutePathOf(path, this.#places);
  }

  real(path: OutputPath): string {
    return this.#spot(path).real;
  }

  isFolder(path: OutputPath): boolean {
    return this.#spot(path).stats?.isDirectory() ?? false;
  }

  isForeign(path: OutputPath): boolean {
    return this.#spot(path).obstacle?.kind === 'foreign';
  }

  read(path: OutputPath): OnDisk {
    const { real, stats, obstacle } = this.#spot(path);
    if (obstacle) return obstacle;
    if (!stats) return { kind: 'absent' };
    try {
      if (stats.isDirectory()) return { kind: 'folder', files: filesBelow(real, path) };
      if (!stats.isFile()) return { kind: 'unreadable', cause: 'It is a pipe, socket or device.' };
      if (stats.size > MAX_BYTES) return { kind: 'unreadable', cause: 'It is too large to compare.' };
      return { kind: 'file', bytes: readFileSync(real), mode: stats.mode & 0o777 };
    } catch (error) {
      return unreadable(error);
    }
  }

  emptyFolderAbove(path: OutputPath): OutputPath | undefined {
    const folder = foldersAbove(path).find((above) => this.isFolder(above));
    if (folder === undefined) return undefined;
    if (!this.#isEmpty.has(folder)) this.#isEmpty.set(folder, this.namesIn(folder).length === 0);
    return this.#isEmpty.get(folder) ? folder : undefined;
  }

  namesIn(folder: OutputPath): string[] {
    try {
      return readdirSync(this.absolute(folder)).sort();
    } catch {
      return [];
    }
  }

  #spot(path: OutputPath): Spot {
    let spot = this.#spots.get(path);
    if (!spot) this.#spots.set(path, (spot = this.#find(path)));
    return spot;
  }

  #find(path: OutputPath): Spot {
    const slash = path.lastIndexOf('/');
    const folder = path.slice(0, Math.max(slash, 0));
    if (folder === '' || folder === '~') return this.#inspect(path, this.absolute(path));
    const above = this.#spot(folder);
    const real = childPath(above.real, path.slice(slash + 1));
    if (above.obstacle || !above.stats) return { real, obstacle: above.obstacle };
    return above.stats.isDirectory()
      ? this.#inspect(path, real)
      : { real, obstacle: { kind: 'below-file', file: folder } };
  }

  #inspect(path: OutputPath, location: string): Spot {
    try {
      let real = location;
      let stats = lstatSync(location, { throwIfNoEntry: false });
      if (stats?.isSymbolicLink() && !isInHome(path)) {
        return foreign(real, `${path} is a link, and cc2codex writes through no link in a project.`);
      }
      if (stats?.isSymbolicLink() || path === CODEX_HOME) {
        real = resolved(location);
        stats = statSync(real, { throwIfNoEntry: false });
      }
      const isClaudes = this.#claudeFolders.some((folder) => isWithin(real, folder));
      return isClaudes
        ? foreign(real, `${path} is part of the Claude setup, which is never changed.`)
        : { real, stats };
    } catch (error) {
      return { real: location, obstacle: unreadable(error) };
    }
  }
}

/** As Codex spells it. */
export function absolutePathOf(path: OutputPath, { codexHome, home, project }: Places): string {
  if (`${path}/`.startsWith(`${CODEX_HOME}/`)) return join(codexHome, path.slice(CODEX_HOME.length));
  return isInHome(path) ? join(home, path.slice(2)) : join(project?.root ?? home, path);
}

/** Like `realpath`, also for a path or a link's target that does not exist yet. */
export function resolved(path: string, links: number = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const location = join(resolved(dirname(path), links), basename(path));
    const target = links < MAX_LINKS ? linkTarget(location) : undefined;
    return target === undefined ? location : resolved(resolve(dirname(location), target), links + 1);
  }
}

export function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

function filesBelow(real: string, path: OutputPath): OutputPath[] {
  return readdirSync(real, { withFileTypes: true }).flatMap((entry) => {
    const below = `${path}/${entry.name}`;
    return entry.isDirectory() ? filesBelow(childPath(real, entry.name), below) : [below];
  });
}

function foreign(real: string, cause: string): Spot {
  return { real, obstacle: { kind: 'foreign', cause } };
}

function unreadable(error: unknown): OnDisk {
  return { kind: 'unreadable', cause: `It cannot be read: ${causeOf(error)}.` };
}
