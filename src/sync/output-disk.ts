import { lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { unique } from '../base/collections.ts';
import { IS_WINDOWS, entriesAt, textAt, linkTarget, realPathOf } from '../base/disk.ts';
import { causeOf } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import { foldersAbove, isInHome, type OnDisk, type OutputDisk } from '../model/disk.ts';
import { CODEX_HOME, type OutputPath } from '../model/layout.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import type { Change } from '../model/plan.ts';

/** Far above any output, and low enough that a huge file in our way cannot exhaust the memory. */
const MAX_BYTES = 256 << 20;

/** Where an output path leads, and what is there. */
interface Location {
  /** Absolute, with links resolved as far as we follow them. */
  real: string;
  stats?: Stats;
  obstacle?: OnDisk;
}

interface LinkTests {
  /** Git holds it as a link, and checked it out as a file. */
  isTextLink: (real: string) => boolean;
  /** A lock says that we wrote this link in the home. */
  isOurLink: (path: OutputPath) => boolean;
}

/** The output locations of one run. In the project no link is followed; in the home, every link but ours. */
export class Outputs implements OutputDisk {
  readonly #places: Places;
  readonly #claudeFolders: string[];
  readonly #isTextLink: (real: string) => boolean;
  readonly #pending: Change[];
  readonly #isOurLink: (path: OutputPath) => boolean;
  readonly #locations = new Map<OutputPath, Location>();
  readonly #isEmpty = new Map<OutputPath, boolean>();

  /**
   * `claudeFolders`: real paths that Claude reads, where nothing may be written or removed.
   * `pending`: changes that are planned for other projects of this run. Those in the home are seen as made.
   */
  constructor(places: Places, claudeFolders: string[], { isTextLink, isOurLink }: LinkTests, pending: Change[]) {
    this.#isOurLink = isOurLink;
    this.#pending = pending.filter(({ path, action }) => isInHome(path) && action !== 'conflict');
    this.#isTextLink = isTextLink;
    this.#places = places;
    this.#claudeFolders = claudeFolders;
  }

  absolute(path: OutputPath): string {
    return absolutePathOf(path, this.#places);
  }

  real(path: OutputPath): string {
    return this.#locate(path).real;
  }

  isFolder(path: OutputPath): boolean {
    return this.#locate(path).stats?.isDirectory() ?? false;
  }

  isForeign(path: OutputPath): boolean {
    return this.#locate(path).obstacle?.kind === 'foreign';
  }

  read(path: OutputPath): OnDisk {
    const { real, stats, obstacle } = this.#locate(path);
    if (obstacle) return obstacle;
    const pending = this.#pending.findLast((change) => change.path === path);
    if (pending?.after !== undefined)
      return { kind: 'file', bytes: Buffer.from(pending.after), mode: pending.mode ?? 0o644 };
    if (pending || !stats) return { kind: 'absent' };
    try {
      if (stats.isDirectory()) return { kind: 'folder', files: filesBelow(real, path) };
      if (!stats.isFile()) return { kind: 'unreadable', cause: 'It is a pipe, socket or device.' };
      if (stats.size > MAX_BYTES) return { kind: 'unreadable', cause: 'It is too large to compare.' };
      return { kind: 'file', bytes: readFileSync(real), mode: stats.mode & 0o777, isModeFixed: IS_WINDOWS };
    } catch (error) {
      return unreadable(error);
    }
  }

  /** The text that Codex would read there, through any link. */
  text(path: OutputPath): string | undefined {
    const pending = this.#pending.findLast((change) => change.path === path);
    if (!pending) return textAt(this.absolute(path));
    return pending.after === undefined ? undefined : Buffer.from(pending.after).toString();
  }

  emptyFolderAbove(path: OutputPath): OutputPath | undefined {
    const folder = foldersAbove(path).find((above) => this.isFolder(above));
    if (folder === undefined) return undefined;
    if (!this.#isEmpty.has(folder)) this.#isEmpty.set(folder, this.namesIn(folder).length === 0);
    return this.#isEmpty.get(folder) ? folder : undefined;
  }

  /** The highest folder above `path` that was not there and is not among those `made` since, or else `path` itself. */
  topOfNew(path: OutputPath, made: Set<OutputPath>): OutputPath {
    const [above] = foldersAbove(path);
    return above === undefined || this.isFolder(above) || made.has(above) ? path : this.topOfNew(above, made);
  }

  namesIn(folder: OutputPath): string[] {
    const pending = this.#pending.flatMap(({ path }) =>
      path.startsWith(`${folder}/`) ? path.slice(folder.length + 1).split('/', 1) : [],
    );
    return unique([...entriesAt(this.absolute(folder)).map(({ name }) => name), ...pending]).sort();
  }

  #locate(path: OutputPath): Location {
    let location = this.#locations.get(path);
    if (location) return location;
    const [folder] = foldersAbove(path);
    location = folder === undefined ? this.#inspect(path, this.absolute(path)) : this.#locateBelow(folder, path);
    this.#locations.set(path, location);
    return location;
  }

  #locateBelow(folder: OutputPath, path: OutputPath): Location {
    const above = this.#locate(folder);
    const name = path.slice(folder.length + 1);
    const real = join(above.real, name);
    if (IS_WINDOWS && /[\\:]/.test(name)) return foreign(real, `Windows allows no file named ${name}.`);
    if (above.obstacle || !above.stats) return { real, obstacle: above.obstacle };
    return above.stats.isDirectory()
      ? this.#inspect(path, real)
      : { real, obstacle: { kind: 'below-file', file: folder } };
  }

  #inspect(path: OutputPath, location: string): Location {
    try {
      let real = location;
      let stats = lstatSync(location, { throwIfNoEntry: false });
      if (stats && !isInHome(path) && (stats.isSymbolicLink() || this.#isTextLink(location))) {
        return linkAt(path, location, `${path} is a link, and cc2codex writes through no link in a project.`);
      }
      if (stats?.isSymbolicLink() && this.#isOurLink(path))
        return linkAt(path, location, `${path} is a link to its source.`);
      if (stats?.isSymbolicLink() || path === CODEX_HOME) {
        real = realPathOf(location);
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

function filesBelow(real: string, path: OutputPath): OutputPath[] {
  return readdirSync(real, { withFileTypes: true }).flatMap((child) => {
    const below = `${path}/${child.name}`;
    return child.isDirectory() ? filesBelow(join(real, child.name), below) : [below];
  });
}

function foreign(real: string, cause: string): Location {
  return { real, obstacle: { kind: 'foreign', cause } };
}

function linkAt(path: OutputPath, location: string, cause: string): Location {
  const written = linkTarget(location);
  const target = (written ?? readFileSync(location, 'utf8')).replaceAll(sep, '/');
  return {
    real: location,
    obstacle: { kind: 'foreign', cause, link: { path, target, isText: written === undefined } },
  };
}

function unreadable(error: unknown): OnDisk {
  return { kind: 'unreadable', cause: `It cannot be read: ${causeOf(error)}.` };
}

/** The real places that Claude reads from, where links lead them among Codex's folders or elsewhere. */
export function claudeFoldersOf({ claudeHome, project, codexHome, home }: Places): string[] {
  const tops = [claudeHome, ...(project ? [join(project.root, '.claude')] : [])];
  const folders = tops.flatMap((top) => [
    top,
    ...['skills', 'commands', 'agents', 'rules'].flatMap((name) => [
      join(top, name),
      ...entriesAt(join(top, name))
        .filter((entry) => entry.isSymbolicLink())
        .map((entry) => join(top, name, entry.name)),
    ]),
  ]);
  // A link to a whole tree does not make Codex's own folder Claude's.
  const trees = [realPathOf(codexHome), home, project?.root ?? home].map((tree) => join(tree, '/'));
  return folders
    .map((folder) => realPathOf(folder))
    .filter((real) => !trees.some((tree) => tree.startsWith(join(real, '/'))));
}
