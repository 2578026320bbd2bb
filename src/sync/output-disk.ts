import { type Change } from '../model/plan.ts';
import { asText } from './plan/content.ts';
import { lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../base/collections.ts';
import { namesIn, textAt, IS_WINDOWS, entriesAt, linkTarget, realPathOf } from '../base/disk.ts';
import { causeOf } from '../base/errors.ts';
import { slashed, foldersUp } from '../base/paths.ts';
import { pulse } from '../base/pulse.ts';
import { repositoryOf } from '../base/repository.ts';
import { CODEX_HOME, type OutputPath } from '../model/layout.ts';
import { folderAbove, isInHome, type OnDisk, type OutputDisk } from '../model/output.ts';
import { absolutePathOf, type Places } from '../model/places.ts';

/** Far above any output, and low enough that a huge file in our way cannot exhaust the memory. */
const MAX_BYTES = 256 << 20;

/** Where an output path leads, and what is there. */
interface Location {
  /** Absolute, with links resolved as far as we follow them. */
  real: string;
  stats?: Stats;
  obstacle?: OnDisk;
}

/** The output locations of one run. In the project no link is followed; in the home, every link but ours. */
export class DestinationDisk implements OutputDisk {
  readonly #places: Places;
  readonly #claudeFolders: Set<string>;
  readonly #isOurLink: (path: OutputPath) => boolean;
  readonly #locations = new Map<OutputPath, Location>();

  /**
   * `projects`: all whose output lies here, the first being the one from which paths start.
   * `isOurLink`: a lock says that we wrote this link in the home.
   */
  constructor(projects: [Places, ...Places[]], isOurLink: (path: OutputPath) => boolean = () => false) {
    this.#places = projects[0];
    this.#claudeFolders = new Set(unique(projects).flatMap(claudeFoldersOf));
    this.#isOurLink = isOurLink;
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
    pulse();
    const { real, stats, obstacle } = this.#locate(path);
    if (obstacle) return obstacle;
    if (!stats) return { kind: 'absent' };
    try {
      if (stats.isDirectory()) return { kind: 'folder', files: outputPathsBelow(real, path) };
      if (!stats.isFile()) return { kind: 'unreadable', cause: 'It is a pipe, socket or device.' };
      if (stats.size > MAX_BYTES) return { kind: 'unreadable', cause: 'It is too large to compare.' };
      return { kind: 'file', bytes: readFileSync(real), mode: stats.mode & 0o777, isModeFixed: IS_WINDOWS };
    } catch (error) {
      return unreadable(error);
    }
  }

  /** What a file will say once the changes are written. */
  textAfter(path: OutputPath, changes: Change[]): string | undefined {
    const change = changes.find((one) => one.path === path && one.action !== 'conflict');
    return change ? change.after && asText(change.after) : textAt(this.absolute(path));
  }

  namesIn(folder: OutputPath): string[] {
    return namesIn(this.absolute(folder));
  }

  #locate(path: OutputPath): Location {
    let location = this.#locations.get(path);
    if (location) return location;
    const folder = folderAbove(path);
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
      const { project } = this.#places;
      const isTextLink = (): boolean => project !== undefined && repositoryOf(project).textLinks.has(location);
      if (stats && !isInHome(path) && (stats.isSymbolicLink() || isTextLink())) {
        return linkAt(path, location, `${path} is a link, and cc2codex writes through no link in a project.`);
      }
      if (stats?.isSymbolicLink() && this.#isOurLink(path))
        return linkAt(path, location, `${path} is a link to its source.`);
      if (stats?.isSymbolicLink() || path === CODEX_HOME) {
        real = realPathOf(location);
        stats = statSync(real, { throwIfNoEntry: false });
      }
      const isClaudes = foldersUp(real).some((folder) => this.#claudeFolders.has(folder));
      return isClaudes
        ? foreign(real, `${path} is part of the Claude setup, which is never changed.`)
        : { real, stats };
    } catch (error) {
      return { real: location, obstacle: unreadable(error) };
    }
  }
}

function outputPathsBelow(real: string, path: OutputPath): OutputPath[] {
  return readdirSync(real, { withFileTypes: true }).flatMap((child) => {
    const below = `${path}/${child.name}`;
    return child.isDirectory() ? outputPathsBelow(join(real, child.name), below) : [below];
  });
}

function foreign(real: string, cause: string): Location {
  return { real, obstacle: { kind: 'foreign', cause } };
}

function linkAt(path: OutputPath, location: string, cause: string): Location {
  const written = linkTarget(location);
  const target = slashed(written ?? readFileSync(location, 'utf8'));
  return {
    real: location,
    obstacle: { kind: 'foreign', cause, link: { path, target, isText: written === undefined } },
  };
}

function unreadable(error: unknown): OnDisk {
  return { kind: 'unreadable', cause: `It cannot be read: ${causeOf(error)}.` };
}

/** The real places that Claude reads from, where links lead them among Codex's folders or elsewhere. */
function claudeFoldersOf({ claudeHome, project, codexHome, home }: Places): string[] {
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
