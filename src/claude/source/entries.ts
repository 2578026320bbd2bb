import { groupBy } from '../../model/collections.ts';
import type { Entry, Kind } from '../../model/item.ts';
import { hashSuffix } from '../../model/layout.ts';
import { definitionOf, note, type Note, type NoteCode } from '../../model/notes/index.ts';
import { entriesOf, type Hook, type ScopeSetup } from '../../model/setup.ts';
import type { Problem } from './limits.ts';
import { shown, type Found } from './origin.ts';

const MAX_LABEL_LENGTH = 400;

/** What a source is, or would have been. */
export interface Subject<K extends Kind = Kind> {
  kind: K;
  /** The id after `kind/`. */
  slug: string;
  label: string;
  line?: number;
}

/** The source's entry with the fields of its kind. Assigning them is several times faster than spreading. */
export function entryOf<K extends Kind, Fields extends object>(
  file: Found,
  { kind, slug, label, line }: Subject<K>,
  fields: Fields,
): Entry & { kind: K } & Fields {
  const entry = {
    id: `${kind}/${oneLine(slug)}`,
    kind,
    scope: file.scope,
    source: { path: shown(file), line },
    plugin: file.origin.plugin?.name,
    label: oneLine(label),
    notes: [],
  };
  return Object.assign(entry, fields);
}

/** The lists that the file's entries go into. */
export function setupOf(file: Found): ScopeSetup {
  return file.origin.reading.setup[file.scope];
}

/** A name with the prefix of the plugin that brings the file, if one does. */
export function qualified(file: Found, name: string): string {
  return file.origin.plugin ? `${file.origin.plugin.name}:${name}` : name;
}

/** Records something that Claude does not load. The note's code gives the outcome. */
export function unload(file: Found, subject: Subject, why: Note, isWholeSource?: boolean): undefined {
  const claim = definitionOf(why.code).outcome;
  const outcome = claim === 'invalid' || claim === 'manual' ? claim : 'skipped';
  const notes = [{ ...why, detail: why.detail && oneLine(why.detail) }];
  setupOf(file).unloaded.push(entryOf(file, subject, { notes, outcome, isWholeSource }));
}

/** Records a file or folder that is lost with all that it holds. A reader returns the result to give up. */
export function refuse(file: Found, subject: Subject, problem: Problem, code: NoteCode = 'source-invalid'): undefined {
  const why = note(problem.isOverLimit ? 'source-over-limit' : code, problem.cause);
  unload(file, { ...subject, line: problem.line }, why, true);
}

/** Of several with one name in one scope, the first to ask wins. The others are recorded as shadowed. */
export function claimName(file: Found, subject: Subject, name: string = `${subject.kind}/${subject.slug}`): boolean {
  const winners = file.origin.reading.winners[file.scope];
  const winner = winners.get(name);
  if (winner === undefined) winners.set(name, shown(file));
  else unload(file, subject, note('source-shadowed', `Claude uses the one in ${winner}.`));
  return winner === undefined;
}

export function oneLine(text: string): string {
  const line = text.replace(/[\s\0-\x1f\x7f-\x9f]{2,}|[\0-\x1f\x7f-\x9f\u2028\u2029]/g, ' ').trim();
  if (line.length <= MAX_LABEL_LENGTH) return line;
  // Cut between words: half a token would no longer be recognised and masked.
  return `${line.slice(0, Math.max(line.lastIndexOf(' ', MAX_LABEL_LENGTH), 0))} …`.trim();
}

/**
 * Of entries that want one id, the first that Claude loads keeps it, since people add to the end of a list.
 * The others get a suffix made from their own content, so no neighbour can renumber them.
 */
export function separateIds(setup: ScopeSetup): void {
  const unloaded = new Set<Entry>(setup.unloaded);
  for (const [id, rivals] of groupBy(entriesOf(setup), (entry) => entry.id)) {
    if (rivals.length === 1) continue;
    const keeper = rivals.find((entry) => !unloaded.has(entry));
    for (const [suffix, twins] of groupBy(
      rivals.filter((entry) => entry !== keeper),
      contentSuffix,
    )) {
      twins.forEach((entry, index) => (entry.id = `${id}-${suffix}${index === 0 ? '' : `-${index + 1}`}`));
    }
  }
}

function contentSuffix(entry: Entry & Partial<Pick<Hook, 'matcher' | 'handler'>>): string {
  return hashSuffix([entry.source.path, entry.label, entry.matcher, entry.handler?.if].join('\0'));
}
