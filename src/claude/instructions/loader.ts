import { basename, dirname, extname, join, resolve } from 'node:path';
import { isWithin, relativePath } from '../../base/paths.ts';
import { unique } from '../../base/collections.ts';
import { note } from '../../model/notes/index.ts';
import { SCOPES } from '../../model/scope.ts';
import type { Instruction } from '../../model/setup.ts';
import { parseInstructionText, withoutOurBlock } from '../rules/instruction-text.ts';
import { frontmatterNotes } from '../components/markdown.ts';
import type { SettingsFile } from '../settings.ts';
import { readMarkdown } from '../source/files.ts';
import { recordLost, recordUnloaded, setupOf, sourceItem, type Subject } from '../source/items.ts';
import { LIMITS, megabytes, overLimit } from '../source/limits.ts';
import { displayPath, find, personalOrigin, type SourceFile } from '../source/origin.ts';
import { perScope, type Reading } from '../source/reading.ts';
import { excludedBySettings } from './excludes.ts';
import { rulePaths } from './paths.ts';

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

/** When a file comes in, and through what. */
type Arrival = Pick<Instruction, 'kind' | 'folder' | 'importedBy'> & { hops?: number };

/** Adds instruction files with their imports, each file once. */
export class InstructionLoader {
  readonly #reading: Reading;
  readonly #mayImportFromOutside: boolean;
  /** The real path of the file that gets the user's block. */
  readonly #usersAgentsMd: string | undefined;
  readonly #isExcluded: (file: SourceFile) => boolean;
  /** Each file's real path, with the nested folder that brought it in. */
  readonly #visited = perScope(() => new Set<string>());

  constructor(reading: Reading, settings: SettingsFile[], mayImportFromOutside: boolean) {
    this.#reading = reading;
    this.#mayImportFromOutside = mayImportFromOutside;
    this.#usersAgentsMd = find(personalOrigin(reading, 'user'), reading.generated.usersBlockFile)?.real;
    this.#isExcluded = excludedBySettings(settings);
  }

  load(file: SourceFile, arrival: Arrival): void {
    const { kind, folder, importedBy, hops = 0 } = arrival;
    const subject = subjectOf(file, arrival);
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
      recordUnloaded(file, subjectOf(file, arrival), note('instruction-import-unapproved'));
    }
  }
}

function isImportable({ name, real, origin }: SourceFile): boolean {
  const extension = extname(name).slice(1).toLowerCase();
  return (extension === '' || IMPORTED_EXTENSIONS.has(extension)) && !origin.reading.generated.isOutput(real);
}

function subjectOf(file: SourceFile, { kind }: Arrival): Subject<Arrival['kind']> {
  const { claudeHome, managed } = file.origin.reading.places;
  const label = displayPath(file);
  const path = file.scope === 'user' && isWithin(file.path, claudeHome) ? relativePath(claudeHome, file.path) : label;
  if (file.origin.isManaged) return { kind, slug: `managed/${relativePath(managed, file.path)}`, label, line: 1 };
  const slug = kind === 'rule' ? path.replace(/^(?:\.claude\/)?rules\/(.+)\.md$/, '$1') : path;
  return { kind, slug, label, line: 1 };
}
