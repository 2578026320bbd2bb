import { existsSync, readFileSync, readdirSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import type { Ignore } from 'ignore';
import type { Project } from '../model/places.ts';
import { committableFiles, ignoredFiles, personalIgnoreFiles, tracksModes } from './git.ts';
import { cluesIn, isIgnored, rulesOf, type IgnoreFile } from './ignore-rules.ts';
import { textAt } from './output-survey.ts';
import { ancestorsOf, isWithin, relativePath } from './source-paths.ts';

/** Bounds the search of a folder that is no repository, which may be a whole disk. */
const MAX_WALKED_ENTRIES = 200_000;
/** Whoever makes a repository of the folder later will ignore these, and not think of copies in our output. */
const NO_REPOSITORY_YET = '.env\n.env.local';

interface Listing {
  tracked: string[];
  untracked: string[];
  ignored: (folders: string[]) => string[];
}

/** What git would commit below one folder, from one git process. Without git, the ignore files decide. */
export class Repository {
  readonly top: string;
  /** From `top`, with `/`. A tracked file may be gone from the disk. */
  readonly files: string[];
  /** Like `files`, for at least these folders of `top`. An ignored folder is one entry that ends in `/`. */
  readonly ignored: (folders: string[]) => string[];
  /** Git is missing or refuses this repository, so a tracked file that an ignore file names counts as ignored. */
  readonly isUnanswered: boolean;
  readonly #tracked: string[];
  readonly #files: Set<string>;
  readonly #folders = new Set(['.']);
  readonly #inner = new Map<string, Repository | undefined>();
  #tracksModes?: boolean;

  constructor(top: string) {
    const hasGit = existsSync(join(top, '.git'));
    const fromGit = hasGit ? committableFiles(top) : undefined;
    const listing = fromGit
      ? { ...fromGit, ignored: (folders: string[]) => ignoredFiles(top, folders) }
      : walk(top, hasGit ? personalIgnoreFiles(top).map((path) => textAt(path) ?? '') : [NO_REPOSITORY_YET]);
    this.isUnanswered = hasGit && !fromGit;
    this.top = top;
    this.files = [...listing.tracked, ...listing.untracked];
    this.ignored = listing.ignored;
    this.#tracked = listing.tracked;
    this.#files = new Set(this.files);
    for (const file of this.files) {
      for (let folder = parentOf(file); !this.#folders.has(folder); folder = parentOf(folder))
        this.#folders.add(folder);
    }
  }

  /** Whether git would commit this file or link, or something in this folder. No folder in `path` may be a link. */
  has(path: string): boolean {
    if (!isWithin(path, this.top)) return false;
    const name = relativePath(this.top, path);
    if (this.#files.has(name) || this.#folders.has(name)) return true;
    // On macOS git composes the accents that the disk may keep apart.
    if (this.#files.has(name.normalize()) || this.#folders.has(name.normalize())) return true;
    for (let folder = parentOf(name); !this.#folders.has(folder); folder = parentOf(folder)) {
      if (this.#files.has(folder)) return this.#innerRepository(folder)?.has(path) ?? false;
    }
    return false;
  }

  isTracked(path: string): boolean {
    return this.#tracked.includes(relativePath(this.top, path));
  }

  /**
   * Tells which new folders in `parent` the committed ignore files hide for their names, so every clone gets the same
   * answer. Where every name is hidden, that is the project's choice, and another name would not help.
   */
  hiddenIn(parent: string): (name: string) => boolean {
    const prefixOf = (folder: string): string => (folder === this.top ? '' : `${relativePath(this.top, folder)}/`);
    const texts = ancestorsOf(parent)
      .filter((folder) => this.has(join(folder, '.gitignore')))
      .map((folder) => ({ folder, patterns: textAt(join(folder, '.gitignore')) ?? '' }))
      .reverse();
    const ignoreFiles = texts.map(({ folder, patterns }) => ({ prefix: prefixOf(folder), rules: rulesOf(patterns) }));
    const clues = texts.flatMap(({ patterns }) => cluesIn(patterns));
    const isHidden = (name: string): boolean => isIgnored(`${prefixOf(parent)}${name}/`, ignoreFiles);
    return (name) => clues.some((clue) => name.includes(clue)) && isHidden(name) && !isHidden(`${name}-other`);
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

function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash < 0 ? '.' : path.slice(0, slash);
}

function walk(top: string, morePatterns: string[]): Listing {
  const personal = morePatterns.map((patterns) => ({ prefix: '', rules: rulesOf(patterns) }));
  const untracked: string[] = [];
  const ignored: string[] = [];
  const queue: { prefix: string; inherited: IgnoreFile[] }[] = [{ prefix: '', inherited: personal }];
  for (const { prefix, inherited } of queue) {
    if (queue.length + untracked.length > MAX_WALKED_ENTRIES) break;
    const { entries, rules } = readFolder(join(top, prefix));
    const ignoreFiles = rules ? [...inherited, { prefix, rules }] : inherited;
    for (const entry of entries) {
      if (entry.name === '.git') continue;
      const path = prefix + entry.name + (entry.isDirectory() ? '/' : '');
      if (entry.name === 'node_modules' || isIgnored(path, ignoreFiles)) ignored.push(path);
      else if (entry.isDirectory()) queue.push({ prefix: path, inherited: ignoreFiles });
      else untracked.push(path);
    }
  }
  return { tracked: [], untracked, ignored: () => ignored };
}

function readFolder(folder: string): { entries: Dirent[]; rules?: Ignore } {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    if (!entries.some((entry) => entry.name === '.gitignore' && entry.isFile())) return { entries };
    return { entries, rules: rulesOf(readFileSync(join(folder, '.gitignore'), 'utf8')) };
  } catch {
    // Nothing in a folder whose rules cannot be read counts as committable.
    return { entries: [] };
  }
}
