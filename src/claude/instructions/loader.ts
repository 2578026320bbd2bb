import { dirname, join, resolve } from 'node:path';
import { isWithin, relativePath } from '../../host/source-paths.ts';
import { note } from '../../model/notes/index.ts';
import type { Instruction } from '../../model/setup.ts';
import { frontmatterNotes } from '../components/markdown.ts';
import { entryOf, refuse, setupOf, unload, type Subject } from '../source/entries.ts';
import { readMarkdown } from '../source/files.ts';
import { asLocal, find, personalOrigin, shown, type Found } from '../source/origin.ts';
import { perScope, type Reading } from '../source/reading.ts';
import { excludedBySettings } from './excludes.ts';
import { rulePaths } from './paths.ts';
import { parseInstructionText, withoutOurBlock } from './text.ts';

const MAX_HOPS = 4;
const NOT_TEXT = /\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|tar|mp[34]|mov|woff2?|docx?|xlsx?|pptx?|sqlite|db|exe)$/i;

/** When a file comes in, and through what. */
type Arrival = Pick<Instruction, 'kind' | 'folder' | 'paths' | 'importedBy'> & { hops?: number };

/** Adds instruction files with their imports, each file once. */
export class InstructionLoader {
  readonly #reading: Reading;
  readonly #mayImportFromOutside: boolean;
  readonly #isExcluded: (file: Found) => boolean;
  /** Each file's real path, with the conditions under which it was added. */
  readonly #loaded = perScope(() => new Set<string>());

  constructor(reading: Reading, mayImportFromOutside: boolean) {
    this.#reading = reading;
    this.#mayImportFromOutside = mayImportFromOutside;
    this.#isExcluded = excludedBySettings(reading);
  }

  load(file: Found, arrival: Arrival): void {
    const { hops = 0, ...conditions } = arrival;
    const subject = subjectOf(file, arrival);
    if (this.#isLoaded(file, arrival)) return;
    if (this.#isExcluded(file)) return unload(file, subject, note('source-turned-off', 'By claudeMdExcludes.'));
    const markdown = readMarkdown(file, subject);
    if (!markdown) return;
    const ownPaths = arrival.kind === 'rule' && hops === 0 ? rulePaths(markdown.frontmatter.paths) : undefined;
    if (ownPaths && 'cause' in ownPaths) return refuse(file, subject, ownPaths);
    const { text, imports } = parseInstructionText(withoutOurBlock(markdown.body));
    if (text === '' && file.name === 'AGENTS.md') return;

    const instruction: Instruction = {
      ...entryOf(file, subject),
      ...conditions,
      notes: frontmatterNotes(markdown),
      paths: ownPaths ?? arrival.paths,
      text,
      realPath: shown(file, file.real),
    };
    const { kind, id, folder, paths } = instruction;
    this.#loaded[file.scope].add(keyOf(file, instruction));
    setupOf(file).instructions.push(instruction);
    if (hops === MAX_HOPS) return;
    for (const path of new Set(imports))
      this.#import(file, path, { kind, folder, paths, importedBy: id, hops: hops + 1 });
  }

  #isLoaded(file: Found, arrival: Arrival): boolean {
    const scopes = file.scope === 'local' ? (['project', 'user', 'local'] as const) : [file.scope];
    const keys = [keyOf(file, {}), keyOf(file, arrival)];
    return scopes.some((scope) => keys.some((key) => this.#loaded[scope].has(key)));
  }

  #import(importer: Found, written: string, arrival: Arrival): void {
    const { home, project } = this.#reading.places;
    const isAnchored = /^~?\//.test(written);
    // A path from the home or the disk's root means something else on each machine.
    const isPersonal = importer.scope === 'local' || (importer.scope === 'project' && isAnchored);
    const origin = isPersonal ? personalOrigin(this.#reading, 'local') : importer.origin;
    const file = [written, written.replace(/[*_]{1,3}[.,:;!?]?$|\]\(.*|[.,:;!?)]{1,5}$/, '')]
      .map((path) => (path.startsWith('~/') ? join(home, path.slice(2)) : resolve(dirname(importer.real), path)))
      .map((path) => find(origin, path))
      .find((found) => found?.type === 'file' && !NOT_TEXT.test(found.name) && !isOurOutput(found));
    if (!file) return;
    const isOutside = project && file.scope === 'local' && !isWithin(file.path, project.gitRoot ?? project.root);
    if (!isOutside || this.#mayImportFromOutside) this.load(isPersonal ? asLocal(file) : file, arrival);
    else if (!this.#isLoaded(file, arrival))
      unload(file, subjectOf(file, arrival), note('instruction-import-unapproved'));
  }
}

function keyOf({ real }: Found, { folder, paths }: Partial<Arrival>): string {
  return [real, folder ?? '', ...(paths ?? [])].join('\0');
}

function isOurOutput({ real }: Found): boolean {
  return /[\\/]\.codex[\\/](?:cc2codex[\\/]|MIGRATION\.md$)/.test(real);
}

function subjectOf(file: Found, { kind }: Arrival): Subject<Arrival['kind']> {
  const { claudeHome } = file.origin.reading.places;
  const label = shown(file);
  const path = file.scope === 'user' && isWithin(file.path, claudeHome) ? relativePath(claudeHome, file.path) : label;
  const slug = kind === 'rule' ? path.replace(/^(?:\.claude\/)?rules\/(.+)\.md$/, '$1') : path;
  return { kind, slug, label, line: 1 };
}
