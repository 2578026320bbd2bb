// Every source becomes an item: one that Claude loads, or one that says why it does not.
import { itemId, oneLine } from '../../model/item-ids.ts';
import type { Kind, SourceItem } from '../../model/item.ts';
import { definitionOf, note, type Note, type NoteCode } from '../../model/notes/index.ts';
import { sourceItemsOf, type ScopeSetup } from '../../model/setup.ts';
import { separateIds, type ExcludedHooks } from '../rules/item-ids.ts';
import type { ReadProblem } from './limits.ts';
import { displayPath, type SourceFile } from './reading.ts';

/** What a source is, or would have been. */
export interface Subject<K extends Kind = Kind> {
  kind: K;
  /** The id after `kind/`. */
  slug: string;
  label: string;
  line?: number;
}

/** A kind alone stands for a source that has no name of its own in Claude, and so goes by its path. */
export type About = Subject | Kind;

export function namedSubject<K extends Kind>(kind: K, name: string, line?: number): Subject<K> {
  return { kind, slug: name, label: name, line };
}

type ItemIn<List extends keyof ScopeSetup> = Extract<ScopeSetup[List], SourceItem[]>[number];

/** Adds the item for something that `file` declares to one of its scope's lists, with the fields of its kind. */
export function addItem<List extends Exclude<keyof ScopeSetup, 'scope'>>(
  file: SourceFile,
  list: List,
  { kind, slug, label, line }: Subject<ItemIn<List>['kind']>,
  fields: Omit<ItemIn<List>, keyof SourceItem> & Partial<SourceItem>,
): ItemIn<List> {
  const item: SourceItem = {
    id: itemId(kind, slug),
    kind,
    scope: file.scope,
    source: { path: displayPath(file), line },
    plugin: file.origin.plugin?.name,
    isManaged: file.origin.isManaged,
    label: oneLine(label),
    notes: [],
    ...fields,
  };
  (setupOf(file)[list] as SourceItem[]).push(item);
  return item as ItemIn<List>;
}

function subjectFor(file: SourceFile, about: About): Subject {
  return typeof about === 'string' ? namedSubject(about, displayPath(file)) : about;
}

/** The lists that the file's items go into. */
export function setupOf(file: SourceFile): ScopeSetup {
  return file.origin.reading.setup[file.scope];
}

/** A name with the prefix of the plugin that brings the file, if one does. */
export function qualified(file: SourceFile, name: string): string {
  return file.origin.plugin ? `${file.origin.plugin.name}:${name}` : name;
}

/** Records something that Claude does not load. The note's code gives the outcome. */
export function recordUnloaded(file: SourceFile, about: About, why: Note, isWholeSource?: boolean): undefined {
  const claim = definitionOf(why.code).outcome;
  const outcome = claim === 'invalid' || claim === 'manual' ? claim : 'skipped';
  const notes = [{ ...why, detail: why.detail && oneLine(why.detail) }];
  addItem(file, 'unloaded', subjectFor(file, about), { notes, outcome, isWholeSource });
}

/** Records something that Claude never opens. `why` is a sentence. */
export function recordIgnored(file: SourceFile, about: About, why: string): undefined {
  recordUnloaded(file, about, note('source-not-loaded', why));
}

/** Records one entry that Claude rejects, in a file that it otherwise takes. */
export function recordRejected(file: SourceFile, about: About, cause: string): undefined {
  recordUnloaded(file, about, note('source-invalid-entry', cause));
}

/** Records a file or folder that is lost with all that it holds. A reader returns the result to give up. */
export function recordLost(
  file: SourceFile,
  about: About,
  problem: ReadProblem,
  code: NoteCode = 'source-invalid',
): undefined {
  const why = note(problem.isOverLimit ? 'source-over-limit' : code, problem.cause);
  recordUnloaded(file, { ...subjectFor(file, about), line: problem.line }, why, true);
}

/**
 * Of several with one name in one scope, the first in its list wins, so each list is given strongest first.
 * The others are recorded as shadowed.
 */
export function claimName(file: SourceFile, subject: Subject, name?: string): boolean {
  const key = name ?? `${subject.kind}/${subject.slug}`;
  const winners = file.origin.reading.winners[file.scope];
  const winner = winners.get(key);
  if (winner === undefined) winners.set(key, displayPath(file));
  else recordUnloaded(file, subject, note('source-shadowed', `Claude uses the one in ${winner}.`));
  return winner === undefined;
}

/** Whether the file's scope has declared the very same before. */
export function isRepeated(file: SourceFile, declaration: unknown[]): boolean {
  const winners = file.origin.reading.winners[file.scope];
  const key = JSON.stringify([declaration, file.origin.isManaged]);
  if (winners.has(key)) return true;
  winners.set(key, displayPath(file));
  return false;
}

/** Once all is read: where two items have one id, the one that Claude loads keeps it. */
export function makeIdsUnique(setup: ScopeSetup, excludedHooks: ExcludedHooks | undefined): void {
  const unloaded = new Set<SourceItem>(setup.unloaded);
  separateIds(sourceItemsOf(setup), excludedHooks, (item) => !unloaded.has(item));
}
