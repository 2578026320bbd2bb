import { existsSync, readFileSync, readdirSync, type Dirent } from 'node:fs';
import { basename, join } from 'node:path';
import type { Ignore } from 'ignore';
import { compareText } from '../model/collections.ts';
import type { Project } from '../model/places.ts';
import { committableFiles, ignoredFiles, personalIgnoreFiles, tracksModes } from './git.ts';
import { isIgnored, rulesOf, type IgnoreFile } from './ignore-rules.ts';
import { textAt } from './lenient-disk.ts';
import type { Disk } from './source-disk.ts';
import { ancestorsOf, isWithin, relativePath } from './source-paths.ts';
import { TextLinks } from './text-links.ts';

/** Bounds the search of a folder that is no repository, which may be a whole disk. */
const MAX_WALKED_PATHS = 200_000;
/** Whoever makes a repository of the folder later will ignore these, and not think of copies in our output. */
const NO_REPOSITORY_YET = '.env\n.env.local';

interface RepositoryFiles {
  tracked: string[];
  untracked: string[];
  ignored: () => string[];
}

/** What git would commit below one folder, from one git process. Without git, the ignore files decide. */
export class Repository {
  readonly top: string;
  /** From `top`, with `/`. A tracked file may be gone from the disk. */
  readonly files: string[];
  /** What git ignores, written like `files`. An ignored folder is one path that ends in `/`. */
  readonly ignored: () => string[];
  /** Git is missing or refuses this repository, so a tracked file that an ignore file names counts as ignored. */
  readonly isUnanswered: boolean;
  readonly textLinks: TextLinks;
  /** Absolute paths that git tracks and this checkout lacks, each with the reason. */
  readonly notCheckedOut: Map<string, 'sparse' | 'submodule'>;
  readonly #tracked: Set<string>;
  readonly #programs: Set<string>;
  readonly #files: Set<string>;
  readonly #folders = new Set(['.']);
  readonly #inner = new Map<string, Repository | undefined>();
  #tracksModes?: boolean;

  constructor(top: string) {
    const hasGit = existsSync(join(top, '.git'));
    const fromGit = hasGit ? committableFiles(top) : undefined;
    const listing = fromGit
      ? { ...fromGit, ignored: () => ignoredFiles(top) }
      : walk(top, hasGit ? personalIgnoreFiles(top).map((path) => textAt(path) ?? '') : [NO_REPOSITORY_YET]);
    this.isUnanswered = hasGit && !fromGit;
    this.top = top;
    const absolute = (paths: string[] = []): string[] => paths.map((path) => join(top, path));
    this.textLinks = new TextLinks(absolute(fromGit?.links));
    const sparse = absolute(fromGit?.sparse).filter((path) => !existsSync(path));
    const submodules = absolute(fromGit?.submodules).filter((path) => !existsSync(join(path, '.git')));
    this.notCheckedOut = new Map([
      ...submodules.map((path) => [path, 'submodule'] as const),
      ...sparse.map((path) => [path, 'sparse'] as const),
    ]);
    this.files = [...listing.tracked, ...listing.untracked];
    this.ignored = listing.ignored;
    this.#tracked = new Set(listing.tracked);
    this.#programs = new Set(absolute(fromGit?.programs));
    this.#files = new Set(this.files);
    for (const file of this.files) {
      for (let folder = parentOf(file); !this.#folders.has(folder); folder = parentOf(folder))
        this.#folders.add(folder);
    }
  }

  /** The checkout as a system with links and run bits has it, so that every system reads the same setup. */
  get disk(): Disk {
    const { disk } = this.textLinks;
    const read: Disk['read'] = (file, maxBytes) => {
      const content = disk.read(file, maxBytes);
      if (!content) return undefined;
      const hasShebang = Buffer.from(content.bytes.subarray(0, 2)).toString() === '#!';
      const isProgram = this.isTracked(file.real) ? this.#programs.has(this.spelling(file.real)) : hasShebang;
      return isProgram === content.isExecutable || this.tracksModes()
        ? content
        : { ...content, isExecutable: isProgram };
    };
    const list: Disk['list'] = (folder) =>
      disk
        .list(folder)
        .map((file) => ({ ...file, name: basename(this.spelling(file.path)) }))
        .sort((a, b) => compareText(a.name, b.name));
    return { ...disk, read, list };
  }

  /** On macOS git composes the accents that the disk may keep apart, and other systems check out git's spelling. */
  spelling(path: string): string {
    const name = relativePath(this.top, path);
    const composed = name.normalize();
    return composed !== name && (this.#files.has(composed) || this.#folders.has(composed))
      ? join(this.top, composed)
      : path;
  }

  /** Whether git would commit this file or link, or something in this folder. No folder in `path` may be a link. */
  has(path: string): boolean {
    if (!isWithin(path, this.top)) return false;
    const name = relativePath(this.top, this.spelling(path));
    if (this.#files.has(name) || this.#folders.has(name)) return true;
    for (let folder = parentOf(name); !this.#folders.has(folder); folder = parentOf(folder)) {
      if (this.#files.has(folder)) return this.#innerRepository(folder)?.has(path) ?? false;
    }
    return false;
  }

  isTracked(path: string): boolean {
    return this.#tracked.has(relativePath(this.top, this.spelling(path)));
  }

  /**
   * Tells which new folders in `parent` the committed ignore files hide for their names, so every clone gets the same
   * answer. Where every name is hidden, that is the project's choice, and another name would not help.
   */
  hiddenIn(parent: string): (name: string) => boolean {
    const prefixOf = (folder: string): string => (folder === this.top ? '' : `${relativePath(this.top, folder)}/`);
    const ignoreFiles = ancestorsOf(parent)
      .filter((folder) => this.has(join(folder, '.gitignore')))
      .map((folder) => ({ prefix: prefixOf(folder), rules: rulesOf(textAt(join(folder, '.gitignore')) ?? '') }))
      .reverse();
    const isHidden = (name: string): boolean => isIgnored(`${prefixOf(parent)}${name}/`, ignoreFiles);
    return (name) => isHidden(name) && !isHidden(`${name}-other`);
  }

  /** Whether the executable bit on disk is the one that git commits. */
  tracksModes(): boolean {
    return (this.#tracksModes ??= tracksModes(this.top));
  }

  #innerRepository(folder: string): Repository | undefined {
    if (!this.#inner.has(folder)) {
      const top = join(this.top, folder);
      this.#inner.set(folder, existsSync(join(top, '.git')) ? new Repository(top) : undefined);
    }
    return this.#inner.get(folder);
  }
}

const repositories = new WeakMap<Project, Repository>();

/** Listed once for each `Project` value, so all who ask in one run share the git process. */
export function repositoryOf(project: Project): Repository {
  const repository = repositories.get(project) ?? new Repository(project.gitRoot ?? project.root);
  repositories.set(project, repository);
  return repository;
}

/** Returns `other`, another view of the same checkout, which then needs no git process of its own. */
export function sameRepository(project: Project, other: Project): Project {
  repositories.set(other, repositoryOf(project));
  return other;
}

function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash < 0 ? '.' : path.slice(0, slash);
}

function walk(top: string, morePatterns: string[]): RepositoryFiles {
  const personal = morePatterns.map((patterns) => ({ prefix: '', rules: rulesOf(patterns) }));
  const untracked: string[] = [];
  const ignored: string[] = [];
  const queue: { prefix: string; inherited: IgnoreFile[] }[] = [{ prefix: '', inherited: personal }];
  for (const { prefix, inherited } of queue) {
    if (queue.length + untracked.length > MAX_WALKED_PATHS) break;
    const { children, rules } = readFolder(join(top, prefix));
    const ignoreFiles = rules ? [...inherited, { prefix, rules }] : inherited;
    for (const child of children) {
      if (child.name === '.git') continue;
      const path = prefix + child.name + (child.isDirectory() ? '/' : '');
      if (child.name === 'node_modules' || isIgnored(path, ignoreFiles)) ignored.push(path);
      else if (child.isDirectory()) queue.push({ prefix: path, inherited: ignoreFiles });
      else untracked.push(path);
    }
  }
  return { tracked: [], untracked, ignored: () => ignored };
}

function readFolder(folder: string): { children: Dirent[]; rules?: Ignore } {
  try {
    const children = readdirSync(folder, { withFileTypes: true });
    if (!children.some((child) => child.name === '.gitignore' && child.isFile())) return { children };
    return { children, rules: rulesOf(readFileSync(join(folder, '.gitignore'), 'utf8')) };
  } catch {
    // Nothing in a folder whose rules cannot be read counts as committable.
    return { children: [] };
  }
}
