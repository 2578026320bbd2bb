// Reads CLAUDE.md files and rules with their imports, in the order in which Claude loads them.
import { isAbsolute, join, basename, dirname, extname, resolve } from 'node:path';
import { unique } from '../../base/collections.ts';
import { scalarText, textsOf, type Json } from '../../base/json.ts';
import { isWithin, relativePath, slashed } from '../../base/paths.ts';
import { SCOPES, type Scope } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { Instruction } from '../../model/setup.ts';
import { isMemoryOff, MEMORY_INDEX, parseInstructionText, withoutOurBlock } from '../rules/instruction-text.ts';
import { expandBraces } from '../rules/wildcards.ts';
import { readMarkdown } from '../source/files.ts';
import { markdownFiles } from '../source/folders.ts';
import { frontmatterNotes } from '../source/frontmatter.ts';
import { recordLost, recordUnloaded, setupOf, sourceItem, type Subject } from '../source/items.ts';
import { LIMITS, megabytes, overLimit, type ReadProblem } from '../source/limits.ts';
import { repositoryRootOf, foldersUpward } from '../source/locations.ts';
import {
  projectOrigin,
  managedOrigin,
  find,
  findPersonal,
  type Origin,
  type SourceFile,
  displayPath,
  personalOrigin,
  perScope,
  type Reading,
} from '../source/reading.ts';
import type { State } from './servers.ts';
import { type SettingsFile, settingValues } from './settings.ts';

/** `nested`: the folders below the project that may have some. */
export function readInstructions(
  reading: Reading,
  project: Project | undefined,
  { settings, state, nested }: { settings: SettingsFile[]; state: State; nested: string[] },
): void {
  const { managed, claudeHome } = reading.places;
  const mayImportFromOutside = state.local?.value.hasClaudeMdExternalIncludesApproved === true;
  const loader = new InstructionLoader(reading, settings, mayImportFromOutside);
  const loadHome = (origin: Origin, folder: string, rules: string): void => {
    const file = find(origin, folder, 'CLAUDE.md');
    if (file) loader.load(file, { kind: 'instruction' });
    loadRules(loader, find(origin, folder, rules));
  };
  loadHome(managedOrigin(reading), managed, '.claude/rules');
  loadHome(personalOrigin(reading, 'user'), claudeHome, 'rules');
  if (project) readProjectInstructions(loader, projectOrigin(reading, project), project, nested);
}

/** From the outermost folder down to the project, then the nested ones. */
function readProjectInstructions(loader: InstructionLoader, origin: Origin, project: Project, nested: string[]): void {
  const { home } = origin.reading.places;
  const upward = foldersUpward(project).reverse();
  // The home's `.claude` is the user's, or with `CLAUDE_CONFIG_DIR` nobody's.
  const inClaude = (folder: string, name: string): SourceFile | undefined =>
    folder === home ? undefined : find(origin, folder, '.claude', name);
  const named = (folder: string, name: string): SourceFile[] =>
    [find(origin, folder, name), inClaude(folder, name)].filter((file) => file !== undefined);
  const localOf = (folder: string): SourceFile | undefined => findPersonal(origin, folder, 'CLAUDE.local.md');

  // Claude falls back on AGENTS.md only without any CLAUDE.md. A personal one cannot change the project's items.
  const ownFiles = upward.flatMap((folder) => [...named(folder, 'CLAUDE.md'), ...[localOf(folder) ?? []].flat()]);
  const readsAgentsMd = (file: SourceFile): boolean =>
    !ownFiles.some(({ scope }) => scope === 'project' || file.scope === 'local');

  const loadFolder = (path: string, folder?: string): void => {
    for (const file of [...named(path, 'CLAUDE.md'), ...named(path, 'AGENTS.md').filter(readsAgentsMd)]) {
      loader.load(file, { kind: 'instruction', folder });
    }
    loadRules(loader, inClaude(path, 'rules'), folder);
    const local = localOf(path);
    if (local) loader.load(local, { kind: 'instruction', folder });
  };
  for (const path of upward) loadFolder(path);
  for (const folder of nested) loadFolder(join(project.root, folder), folder);
}

function loadRules(loader: InstructionLoader, rules: SourceFile | undefined, folder?: string): void {
  for (const { file } of rules ? markdownFiles(rules, 'rule') : []) loader.load(file, { kind: 'rule', folder });
}

/** Adds instruction files with their imports, each file once. */
class InstructionLoader {
  readonly #reading: Reading;
  readonly #mayImportFromOutside: boolean;
  /** The real path of the file that gets the user's block, which may be a link to a source of another name. */
  readonly #usersAgentsMd: string | undefined;
  readonly #isExcluded: (file: SourceFile) => boolean;
  /** Each file's real path, with the nested folder that brought it in. */
  readonly #visited = perScope(() => new Set<string>());

  constructor(reading: Reading, settings: SettingsFile[], mayImportFromOutside: boolean) {
    this.#reading = reading;
    this.#mayImportFromOutside = mayImportFromOutside;
    this.#usersAgentsMd = find(personalOrigin(reading, 'user'), reading.places.codexHome, 'AGENTS.md')?.real;
    this.#isExcluded = excludedBySettings(settings);
  }

  load(file: SourceFile, arrival: Arrival): void {
    const { kind, folder, importedBy, hops = 0 } = arrival;
    const subject = instructionSubject(file, arrival);
    if (!this.#isFirstVisit(file, folder)) return;
    if (this.#isExcluded(file)) return recordUnloaded(file, subject, note('source-turned-off', 'By claudeMdExcludes.'));
    const markdown = readMarkdown(file, subject);
    if (!markdown) return;
    const used = this.#reading.used[file.scope];
    if (used.instructions + markdown.body.length > LIMITS.instructionLengthPerScope) {
      const most = megabytes(LIMITS.instructionLengthPerScope);
      return recordLost(file, subject, overLimit(`its scope holds more than ${most} of instructions`));
    }
    used.instructions += markdown.body.length;
    const paths = kind === 'rule' ? rulePaths(markdown.frontmatter.paths) : undefined;
    if (paths && 'cause' in paths) return recordLost(file, subject, paths);
    const isAgentsMd = basename(file.real) === 'AGENTS.md' || file.real === this.#usersAgentsMd;
    const { text, imports } = parseInstructionText(isAgentsMd ? withoutOurBlock(markdown.body) : markdown.body);
    if (text === '' && file.name === 'AGENTS.md') return;

    const notes = frontmatterNotes(markdown);
    const foreignKey = FOREIGN_SCOPING_KEYS.find((key) => markdown.frontmatter[key]);
    if (kind === 'rule' && !paths && foreignKey) notes.push(note('rule-scoping-ignored', foreignKey));
    const instruction: Instruction = sourceItem(file, subject, {
      folder,
      importedBy,
      notes,
      paths,
      text,
      realPath: displayPath(file, file.real),
    });
    setupOf(file).instructions.push(instruction);
    if (hops === MAX_HOPS) return;
    const next = { kind, folder, importedBy: instruction.id, hops: hops + 1 };
    for (const path of new Set(imports)) this.#import(file, path, next);
  }

  /** A nested folder brings a file in again, unless every session has it anyway. */
  #isFirstVisit({ real, scope }: SourceFile, folder: string = ''): boolean {
    const keys = [`${real}\0`, `${real}\0${folder}`] as const;
    const scopes = scope === 'local' ? SCOPES : [scope];
    const isKnown = scopes.some((other) => keys.some((key) => this.#visited[other].has(key)));
    this.#visited[scope].add(keys[1]);
    return !isKnown;
  }

  #import(importer: SourceFile, written: string, arrival: Arrival): void {
    const { home, project } = this.#reading.places;
    const isAnchored = /^~?\//.test(written);
    // A path from the home or the disk's root means something else on each machine.
    const isPersonal = importer.scope === 'local' || (importer.scope === 'project' && isAnchored);
    const origin = isPersonal ? personalOrigin(this.#reading, 'local') : importer.origin;
    const file = unique([written, written.replace(/[*_]{1,3}[.,:;!?]?$|\]\(.*|[.,:;!?)]{1,5}$/, '')])
      .map((path) => (path.startsWith('~/') ? join(home, path.slice(2)) : resolve(dirname(importer.real), path)))
      .map((path) => find(origin, path))
      .find((found) => found?.type === 'file' && isImportable(found));
    if (!file) return;
    const isOutside = project && file.scope === 'local' && !isWithin(file.path, project.root);
    if (!isOutside || this.#mayImportFromOutside) this.load(file, arrival);
    else if (this.#isFirstVisit(file, arrival.folder)) {
      recordUnloaded(file, instructionSubject(file, arrival), note('instruction-import-unapproved'));
    }
  }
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

function excludedBySettings(settings: SettingsFile[]): (file: SourceFile) => boolean {
  const matchers = perScope((scope) =>
    settingValues(settings, 'claudeMdExcludes', DECIDING[scope])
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

/** A rule's `paths` as plain patterns. Undefined when the rule applies everywhere. */
export function rulePaths(value: Json | undefined): string[] | ReadProblem | undefined {
  const patterns = expandBraces(textsOf(value).flatMap(splitPatterns), LIMITS.pathPatterns);
  if (!patterns) return { cause: `its paths make more than ${LIMITS.pathPatterns} patterns`, isOverLimit: true };
  const named = unique(patterns).filter((pattern) => pattern !== '');
  return named.every((pattern) => pattern === '**' || pattern === '**/**') ? undefined : named;
}

function splitPatterns(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((part) => part.trim());
}

/** Finds the index of the project's auto memory. Every folder and worktree of a repository shares one. */
export function findAutoMemory(reading: Reading, project: Project, settings: SettingsFile[]): void {
  const strongest = (key: string): string | undefined => scalarText(settingValues(settings, key).at(-1));
  if (isMemoryOff(strongest)) return;
  const { home, claudeHome } = reading.places;
  const chosen = strongest('autoMemoryDirectory')?.replace(/^~(?=\/)/, () => home);
  const slug = repositoryRootOf(project).replace(/[^A-Za-z0-9]/g, '-');
  const folder = chosen && isAbsolute(chosen) ? chosen : join(claudeHome, 'projects', slug, 'memory');
  const file = find(personalOrigin(reading, 'local'), folder, MEMORY_INDEX);
  if (file?.type !== 'file') return;
  setupOf(file).memories.push(sourceItem(file, { kind: 'instruction', slug: 'auto-memory', label: 'auto memory' }, {}));
}
