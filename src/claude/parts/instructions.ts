// Reads CLAUDE.md files and rules with their imports, in the order in which Claude loads them.
import { isAbsolute, join, basename, dirname, extname, resolve } from 'node:path';
import { applying, unique } from '../../base/collections.ts';
import { scalarText, textsOf } from '../../base/json.ts';
import { isWithin, relativePath, slashed } from '../../base/paths.ts';
import { SCOPES, type Scope } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { Instruction } from '../../model/setup.ts';
import {
  isMemoryOff,
  MAX_PATTERNS,
  MEMORY_INDEX,
  parseInstructionText,
  rulePaths,
  withoutOurBlock,
} from '../rules/instruction-text.ts';
import { readMarkdown, markdownFiles } from '../source/files.ts';
import { frontmatterNotes } from '../source/frontmatter.ts';
import { addItem, recordLost, recordUnloaded, type Subject } from '../source/items.ts';
import { LIMITS, megabytes, overLimit } from '../source/limits.ts';
import {
  repositoryRootOf,
  foldersUpward,
  type ProjectOrigin,
  find,
  findPersonal,
  type SourceFile,
  displayPath,
  perScope,
  type Reading,
} from '../source/reading.ts';
import type { State } from './servers.ts';
import { type SettingsFile, valuesInFiles } from './settings.ts';
import picomatch from 'picomatch';

const MAX_HOPS = 4;

const FOREIGN_SCOPING_KEYS = ['globs', 'applyTo', 'path'];

/** Claude imports these, and files with no extension. */
const IMPORTED_EXTENSIONS = new Set(
  `md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs mts cts py pyi pyw rb erb
  rake go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift sh bash zsh fish ps1 bat cmd env ini cfg conf config
  properties sql graphql gql proto vue svelte astro ejs hbs pug jade php pl pm lua r dart ex exs erl hrl clj cljs cljc
  edn hs lhs elm ml mli f f90 f95 for cmake make makefile gradle sbt rst adoc asciidoc org tex latex lock log diff
  patch`.split(/\s+/),
);

const OUR_OUTPUT = /[\\/]\.codex[\\/](?:cc2codex[\\/]|MIGRATION\.md$)/;

/** Whose `claudeMdExcludes` may decide a scope's output. */
const DECIDING: Record<Scope, Scope[]> = { project: ['project'], user: ['user'], local: ['project', 'user', 'local'] };

/** When a file comes in, and through what. */
type Arrival = Pick<Instruction, 'kind' | 'folder' | 'importedBy'> & { hops?: number };

/** What holds for all files of one reading. */
interface Loading {
  mayImportFromOutside: boolean;
  /** The real path of the file that gets the user's block, which may be a link to a source of another name. */
  usersAgentsMd: string | undefined;
  isExcluded: (file: SourceFile) => boolean;
  /** Each file's real path, with the nested folder that brought it in. */
  visited: Record<Scope, Set<string>>;
}

/** `nested`: the folders below the project that may have some. */
export function readInstructions(reading: Reading, settings: SettingsFile[], state: State, nested: string[]): void {
  const { places, managed, user, inProject } = reading;
  const loading: Loading = {
    mayImportFromOutside: state.local?.value.hasClaudeMdExternalIncludesApproved === true,
    usersAgentsMd: find(user, places.codexHome, 'AGENTS.md')?.real,
    isExcluded: excludedBySettings(settings),
    visited: perScope(() => new Set()),
  };
  loadInstruction(loading, find(managed, places.managed, 'CLAUDE.md'), { kind: 'instruction' });
  loadRules(loading, find(managed, places.managed, '.claude/rules'));
  loadInstruction(loading, find(user, places.claudeHome, 'CLAUDE.md'), { kind: 'instruction' });
  loadRules(loading, find(user, places.claudeHome, 'rules'));
  if (inProject) readProjectInstructions(loading, inProject, nested);
}

/** From the outermost folder down to the project, then the nested ones. */
function readProjectInstructions(loading: Loading, origin: ProjectOrigin, nested: string[]): void {
  const upward = foldersUpward(origin.project).reverse();
  // The home's `.claude` is the user's, or with `CLAUDE_CONFIG_DIR` nobody's.
  const inClaude = (folder: string, name: string): SourceFile | undefined =>
    folder === origin.reading.places.home ? undefined : find(origin, folder, '.claude', name);
  const named = (folder: string, name: string): SourceFile[] =>
    applying(find(origin, folder, name), inClaude(folder, name));
  const localOf = (folder: string): SourceFile | undefined => findPersonal(origin, folder, 'CLAUDE.local.md');

  // Claude falls back on AGENTS.md only without any CLAUDE.md. A personal one cannot change the project's items.
  const ownFiles = upward.flatMap((folder) => applying(...named(folder, 'CLAUDE.md'), localOf(folder)));
  const readsAgentsMd = (file: SourceFile): boolean =>
    !ownFiles.some(({ scope }) => scope === 'project' || file.scope === 'local');

  const loadFolder = (path: string, folder?: string): void => {
    const files = [...named(path, 'CLAUDE.md'), ...named(path, 'AGENTS.md').filter(readsAgentsMd)];
    for (const file of files) loadInstruction(loading, file, { kind: 'instruction', folder });
    loadRules(loading, inClaude(path, 'rules'), folder);
    loadInstruction(loading, localOf(path), { kind: 'instruction', folder });
  };
  for (const path of upward) loadFolder(path);
  for (const folder of nested) loadFolder(join(origin.project.root, folder), folder);
}

function loadRules(loading: Loading, rules: SourceFile | undefined, folder?: string): void {
  const files = rules ? markdownFiles(rules, 'rule') : [];
  for (const { file } of files) loadInstruction(loading, file, { kind: 'rule', folder });
}

/** Adds a file with its imports, each once. */
function loadInstruction(loading: Loading, file: SourceFile | undefined, arrival: Arrival): void {
  const { kind, folder, importedBy, hops = 0 } = arrival;
  if (!file || !isFirstVisit(loading, file, folder)) return;
  const { used, places } = file.origin.reading;
  const subject = instructionSubject(file, arrival);
  const isOutside = places.project && file.scope === 'local' && !isWithin(file.path, places.project.root);
  if (importedBy && isOutside && !loading.mayImportFromOutside) {
    return recordUnloaded(file, subject, note('instruction-import-unapproved'));
  }
  if (loading.isExcluded(file)) return recordUnloaded(file, subject, note('source-turned-off', 'By claudeMdExcludes.'));
  const markdown = readMarkdown(file, subject);
  if (!markdown) return;
  const { frontmatter, body } = markdown;
  if (used[file.scope].instructions + body.length > LIMITS.instructionLengthPerScope) {
    const most = megabytes(LIMITS.instructionLengthPerScope);
    return recordLost(file, subject, overLimit(`its scope holds more than ${most} of instructions`));
  }
  used[file.scope].instructions += body.length;
  const paths = kind === 'rule' ? rulePaths(frontmatter.paths) : undefined;
  if (paths?.length === 0)
    return recordLost(file, subject, overLimit(`its paths make more than ${MAX_PATTERNS} patterns`));
  const isAgentsMd = basename(file.real) === 'AGENTS.md' || file.real === loading.usersAgentsMd;
  const { text, imports } = parseInstructionText(isAgentsMd ? withoutOurBlock(body) : body);
  if (text === '' && file.name === 'AGENTS.md') return;

  const notes = frontmatterNotes(markdown);
  const foreignKey = FOREIGN_SCOPING_KEYS.find((key) => frontmatter[key]);
  if (kind === 'rule' && !paths && foreignKey) notes.push(note('rule-scoping-ignored', foreignKey));
  const realPath = displayPath(file, file.real);
  const { id } = addItem(file, 'instructions', subject, { folder, importedBy, notes, paths, text, realPath });
  if (hops === MAX_HOPS) return;
  const next = { kind, folder, importedBy: id, hops: hops + 1 };
  for (const path of new Set(imports)) loadInstruction(loading, findImport(file, path), next);
}

/** A nested folder brings a file in again, unless every session has it anyway. */
function isFirstVisit({ visited }: Loading, { real, scope }: SourceFile, folder: string = ''): boolean {
  const keys = [`${real}\0`, `${real}\0${folder}`] as const;
  const scopes = scope === 'local' ? SCOPES : [scope];
  const isKnown = scopes.some((other) => keys.some((key) => visited[other].has(key)));
  visited[scope].add(keys[1]);
  return !isKnown;
}

function findImport({ origin, scope, real }: SourceFile, written: string): SourceFile | undefined {
  const { places, local } = origin.reading;
  // A path from the home or the disk's root means something else on each machine.
  const isPersonal = scope === 'local' || (scope === 'project' && /^~?\//.test(written));
  return unique([written, written.replace(/[*_]{1,3}[.,:;!?]?$|\]\(.*|[.,:;!?)]{1,5}$/, '')])
    .map((path) => (path.startsWith('~/') ? join(places.home, path.slice(2)) : resolve(dirname(real), path)))
    .map((path) => find(isPersonal ? local : origin, path))
    .find((found) => found?.type === 'file' && isImportable(found));
}

function isImportable({ name, real }: SourceFile): boolean {
  const extension = extname(name).slice(1).toLowerCase();
  return (extension === '' || IMPORTED_EXTENSIONS.has(extension)) && !OUR_OUTPUT.test(real);
}

function instructionSubject(file: SourceFile, { kind }: Arrival): Subject<Arrival['kind']> {
  const { claudeHome, managed } = file.origin.reading.places;
  const label = displayPath(file);
  const path = file.scope === 'user' && isWithin(file.path, claudeHome) ? relativePath(claudeHome, file.path) : label;
  if (file.origin.isManaged) return { kind, slug: `managed/${relativePath(managed, file.path)}`, label, line: 1 };
  const slug = kind === 'rule' ? path.replace(/^(?:\.claude\/)?rules\/(.+)\.md$/, '$1') : path;
  return { kind, slug, label, line: 1 };
}

function excludedBySettings(settings: SettingsFile[]): (file: SourceFile) => boolean {
  const matchers = perScope((scope) =>
    valuesInFiles(settings, 'claudeMdExcludes', DECIDING[scope])
      .flatMap(textsOf)
      .filter((pattern) => pattern !== '')
      .map((pattern) => picomatch(pattern, { dot: true })),
  );
  return (file) => !file.origin.isManaged && matchers[file.scope].some((matches) => matches(pathToMatch(file)));
}

/** Claude matches absolute paths. For a committed file, where this checkout lies must not count. */
function pathToMatch({ path, scope, origin: { repository } }: SourceFile): string {
  if (scope === 'project' && repository) return `/checkout/${relativePath(repository.top, path)}`;
  return slashed(path);
}

const LONGEST_SLUG = 200;

/** Finds the index of the project's auto memory. Every folder and worktree of a repository shares one. */
export function findAutoMemory({ reading, project }: ProjectOrigin, settings: SettingsFile[]): void {
  const strongest = (key: string): string | undefined => scalarText(valuesInFiles(settings, key).at(-1));
  if (isMemoryOff(strongest)) return;
  const { home, claudeHome } = reading.places;
  const chosen = strongest('autoMemoryDirectory')?.replace(/^~(?=\/)/, () => home);
  const slug = projectSlug(repositoryRootOf(project));
  const folder = chosen && isAbsolute(chosen) ? chosen : join(claudeHome, 'projects', slug, 'memory');
  const file = find(reading.local, folder, MEMORY_INDEX);
  if (file?.type !== 'file') return;
  addItem(file, 'memories', { kind: 'instruction', slug: 'auto-memory', label: 'auto memory' }, {});
}

/** Claude's name for a project's folder in `projects/`. It counts and hashes UTF-16 units, and cuts a long name. */
function projectSlug(path: string): string {
  const slug = path.replace(/[^A-Za-z0-9]/g, '-');
  if (slug.length <= LONGEST_SLUG) return slug;
  const hash = path.split('').reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${slug.slice(0, LONGEST_SLUG)}-${Math.abs(hash).toString(36)}`;
}
