// A repository's files as git would commit them, which decides what is shared and what is one person's.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cached, sortedBy } from './collections.ts';
import { textAt } from './disk.ts';
import { attempt } from './errors.ts';
import * as git from './git.ts';
import { walkWithoutGit, isIgnored, rulesOf } from './ignore-rules.ts';
import { foldersUp, isWithin, relativePath } from './paths.ts';
import { type Disk, TextLinks } from './source-disk.ts';

/** Whoever makes a repository of the folder later will ignore these, and not think of copies in our output. */
const NO_REPOSITORY_YET = '.env\n.env.local';
/** These filters store or tidy a file. Any other may keep its text from the commit, and its name is the user's choice. */
const OPEN_FILTER = /^(?:lfs|annex|fat|media|nbstripout|nbdev.*|jupyt.*|prettier|black|indent|tabs?|keywords?)$/;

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
  readonly notCheckedOut = new Map<string, 'sparse' | 'submodule'>();
  readonly #tracked: Map<string, git.TrackedFile>;
  readonly #untracked: Set<string>;
  readonly #folders = new Set(['.']);
  readonly #inner = new Map<string, Repository | undefined>();
  readonly #hiddenVersions = new Map<string, Buffer | undefined>();
  #filters?: Map<string, string>;
  #tracksModes?: boolean;

  constructor(top: string) {
    const hasGit = existsSync(join(top, '.git'));
    const fromGit = hasGit ? git.committableFiles(top) : undefined;
    const found = fromGit ?? walkWithoutGit(top, hasGit ? git.personalIgnoreRules(top) : [NO_REPOSITORY_YET]);
    this.isUnanswered = hasGit && !fromGit;
    this.top = top;
    this.files = [...found.tracked.keys(), ...found.untracked];
    this.ignored = () => (found.ignored ??= git.ignoredFiles(top));
    this.#tracked = found.tracked;
    this.#untracked = new Set(found.untracked);
    const links: string[] = [];
    found.tracked.forEach(({ tag, mode }, name) => {
      if (mode === '120000') links.push(join(top, name));
      if (mode === '160000' && !existsSync(join(top, name, '.git')))
        this.notCheckedOut.set(join(top, name), 'submodule');
      if ('Ss'.includes(tag) && !existsSync(join(top, name))) this.notCheckedOut.set(join(top, name), 'sparse');
    });
    this.textLinks = new TextLinks(links);
    if (!hasGit) this.#filters = new Map();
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
      const tracked = this.#tracked.get(this.#nameOf(file.real));
      const isExecutable = tracked ? tracked.mode === '100755' : hasShebang;
      return isExecutable === content.isExecutable || this.tracksModes() ? content : { ...content, isExecutable };
    };
    const list: Disk['list'] = (folder) => {
      const files = disk.list(folder).map((file) => {
        const name = basename(this.spelling(file.path));
        return name === file.name ? file : { ...file, name };
      });
      return sortedBy(files, ({ name }) => name);
    };
    return { ...disk, read, list };
  }

  /** The same, with git's version of each file whose changes git is told to overlook. */
  get committedDisk(): Disk {
    const { disk } = this;
    const read: Disk['read'] = (file, maxBytes) => {
      const content = disk.read(file, maxBytes);
      const bytes = content && this.hiddenVersion(file.real);
      return bytes ? { ...content, bytes } : content;
    };
    return { ...disk, read };
  }

  /** What git has for a file that is changed on disk under `skip-worktree` or `assume-unchanged`. */
  hiddenVersion(path: string): Uint8Array | undefined {
    const name = this.#nameOf(path);
    if (!this.#isFile(name)) return this.#repositoryWith(name)?.hiddenVersion(path);
    const tracked = this.#tracked.get(name);
    if (!tracked?.mode.startsWith('100') || !/[Sa-z]/.test(tracked.tag)) return undefined;
    return cached(this.#hiddenVersions, name, () => blobUnlessSame(this.top, tracked.blob, path));
  }

  /** It goes by the attribute alone, so a clone without the key gets the same answer. */
  isEncrypted(path: string): boolean {
    const name = this.#nameOf(path);
    if (!this.#isFile(name)) return this.#repositoryWith(name)?.isEncrypted(path) ?? false;
    this.#filters ??= this.#mayHaveFilters() ? git.filtersOf(this.top, this.files) : new Map();
    return !OPEN_FILTER.test(this.#filters.get(name) ?? 'lfs');
  }

  /** The path as other systems check it out. */
  spelling(path: string): string {
    return path === path.normalize() ? path : join(this.top, this.#nameOf(path));
  }

  /** Whether git would commit this file or link, or something in this folder. No folder in `path` may be a link. */
  has(path: string): boolean {
    if (!isWithin(path, this.top)) return false;
    const name = this.#nameOf(path);
    return this.#isFile(name) || this.#folders.has(name) || (this.#repositoryWith(name)?.has(path) ?? false);
  }

  isTracked(path: string): boolean {
    return this.#tracked.has(this.#nameOf(path));
  }

  /** The committed ignore files that have a say in `folder`, outermost first. */
  ignoreFilesOver(folder: string): { folder: string; text: string }[] {
    return foldersUp(folder)
      .filter((above) => this.has(join(above, '.gitignore')))
      .map((above) => ({ folder: above, text: textAt(join(above, '.gitignore')) ?? '' }))
      .reverse();
  }

  /** Tells which paths from `parent` those files ignore. A folder's ends in `/`. */
  ignoredIn(parent: string): (path: string) => boolean {
    const prefixOf = (folder: string): string => (folder === this.top ? '' : `${relativePath(this.top, folder)}/`);
    const ignoreFiles = this.ignoreFilesOver(parent).map(({ folder, text }) => ({
      prefix: prefixOf(folder),
      rules: rulesOf(text),
    }));
    return (path) => isIgnored(prefixOf(parent) + path, ignoreFiles);
  }

  /**
   * Tells which new folders in `parent` the committed ignore files hide for their names, so every clone gets the same
   * answer. Where every name is hidden, that is the project's choice, and another name would not help.
   */
  hiddenIn(parent: string): (name: string) => boolean {
    const isHidden = this.ignoredIn(parent);
    return (name) => isHidden(`${name}/`) && !isHidden(`${name}-other/`);
  }

  /** Whether the executable bit on disk is the one that git commits. */
  tracksModes(): boolean {
    return (this.#tracksModes ??= git.tracksModes(this.top));
  }

  #isFile(name: string): boolean {
    return this.#tracked.has(name) || this.#untracked.has(name);
  }

  /** As in `files`. On macOS git composes the accents that the disk may keep apart. */
  #nameOf(path: string): string {
    const name = relativePath(this.top, path);
    const composed = name.normalize();
    return composed !== name && (this.#isFile(composed) || this.#folders.has(composed)) ? composed : name;
  }

  /** Spares most repositories a git process. */
  #mayHaveFilters(): boolean {
    const own = this.files.filter((name) => name.endsWith('.gitattributes')).map((name) => join(this.top, name));
    return [...own, ...git.attributeSettings(this.top)].some((path) =>
      /filter=(?!lfs\s)|attributesfile/i.test(textAt(path) ?? ''),
    );
  }

  /** The repository within this one that holds the path. */
  #repositoryWith(name: string): Repository | undefined {
    for (let folder = parentOf(name); !this.#folders.has(folder); folder = parentOf(folder)) {
      if (!this.#isFile(folder)) continue;
      const top = join(this.top, folder);
      return cached(this.#inner, folder, () => (existsSync(join(top, '.git')) ? new Repository(top) : undefined));
    }
    return undefined;
  }
}

/** What is needed of a project to find its repository. */
type Located = { root: string; gitRoot?: string };

const repositories = new WeakMap<Located, Repository>();

/** Listed once for each `Project` value, so all who ask in one run share the git process. */
export function repositoryOf(project: Located): Repository {
  const repository = repositories.get(project) ?? new Repository(project.gitRoot ?? project.root);
  repositories.set(project, repository);
  return repository;
}

/** Returns `other`, another view of the same checkout, which then needs no git process of its own. */
export function sameRepository<T extends Located>(project: T, other: T): T {
  repositories.set(other, repositoryOf(project));
  return other;
}

/** Git itself would run the file's filters to compare, and we run nothing from a setup. */
function blobUnlessSame(top: string, id: string, path: string): Buffer | undefined {
  const bytes = attempt(() => readFileSync(path));
  // Whoever reads it reports the cause.
  if (!bytes) return undefined;
  const hash = createHash(id.length === 40 ? 'sha1' : 'sha256').update(`blob ${bytes.length}\0`);
  if (hash.update(bytes).digest('hex') === id) return undefined;
  const blob = git.blobOf(top, id) ?? Buffer.alloc(0);
  const [ours, theirs] = [bytes, blob].map((content) => content.toString('latin1').replaceAll('\r\n', '\n'));
  const isInLfs = theirs?.includes(`\noid sha256:${createHash('sha256').update(bytes).digest('hex')}\n`);
  return ours === theirs || isInLfs ? undefined : blob;
}

function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash < 0 ? '.' : path.slice(0, slash);
}
