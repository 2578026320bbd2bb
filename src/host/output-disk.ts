import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInHome, type OnDisk, type OutputDisk } from '../model/disk.ts';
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

/** A spot with the folder that holds it. */
interface Step {
  path: OutputPath;
  spot: Spot;
  above?: Step;
}

/** The output locations of one run. In the project no link is followed; in the home, every link is. */
export class Outputs implements OutputDisk {
  readonly #places: Places;
  readonly #claudeFolders: string[];
  readonly #steps = new Map<OutputPath, Step>();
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
    let { above } = this.#step(path);
    while (above && !above.spot.stats?.isDirectory()) above = above.above;
    if (!above) return undefined;
    const folder = above.path;
    if (!this.#isEmpty.has(folder)) this.#isEmpty.set(folder, this.namesIn(folder).length === 0);
    return this.#isEmpty.get(folder) ? folder : undefined;
  }

  /** The highest folder above `path` that was not there and is not among those `made` since, or else `path` itself. */
  topOfNew(path: OutputPath, made: Set<OutputPath>): OutputPath {
    let top = this.#step(path);
    while (top.above && !top.above.spot.stats?.isDirectory() && !made.has(top.above.path)) top = top.above;
    return top.path;
  }

  namesIn(folder: OutputPath): string[] {
    try {
      return readdirSync(this.absolute(folder)).sort();
    } catch {
      return [];
    }
  }

  #spot(path: OutputPath): Spot {
    return this.#step(path).spot;
  }

  #step(path: OutputPath): Step {
    let step = this.#steps.get(path);
    if (step) return step;
    const folder = path.slice(0, Math.max(path.lastIndexOf('/'), 0));
    const above = folder === '' || folder === '~' ? undefined : this.#step(folder);
    step = { path, spot: above ? this.#findBelow(above, path) : this.#inspect(path, this.absolute(path)), above };
    this.#steps.set(path, step);
    return step;
  }

  #findBelow({ path: folder, spot: above }: Step, path: OutputPath): Spot {
    const real = childPath(above.real, path.slice(folder.length + 1));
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
