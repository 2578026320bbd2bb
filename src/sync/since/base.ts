// The two sides of a comparison, a commit and the working tree, and how their values differ.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { checkoutAt } from '../../base/checkout.ts';
import { cached, unique } from '../../base/collections.ts';
import { realPathOf, textAt } from '../../base/disk.ts';
import { UserError } from '../../base/errors.ts';
import { commitOf, committedText, filesChangedSince, forkPoint, type ChangedFile } from '../../base/git.ts';
import { type Json, type JsonObject, textOrJson } from '../../base/json.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { leavesOf } from '../../codex/toml.ts';
import type { Project } from '../../model/places.ts';
import type { Detail } from '../../model/since.ts';

/** All paths are from the project's root. */
export interface Comparison {
  /** Of the whole repository. */
  files: Detail[];
  before: (path: string) => string | undefined;
  now: (path: string) => string | undefined;
  /** The changed files at or below a path, also where that is a link. */
  within: (path: string) => Detail[];
}

/** From where the revision and HEAD parted. */
export function comparisonWith(revision: string, { root, gitRoot = root }: Project): Comparison {
  const named = commitOf(root, revision);
  if (named === undefined) {
    throw new UserError(`Git knows no commit ${revision} here.`, 'Fetch it, or give --since another one.');
  }
  const commit = forkPoint(root, named) ?? named;
  const changed = filesChangedSince(gitRoot, commit);
  if (!changed) throw new UserError(`Git could not compare the files with ${revision}.`, 'See what `git diff` says.');
  const files = changed.flatMap((file) => fileDetails(file, (path) => relativePath(root, join(gitRoot, path))));
  const [texts, found] = [new Map<string, string | undefined>(), new Map<string, Detail[]>()];
  const filesIn = (path: string): Detail[] => {
    const places = unique([path, relativePath(root, realPathOf(join(root, path)))]);
    const isThere = (name?: string): boolean => places.some((place) => `${name}/`.startsWith(`${place}/`));
    // A submodule changes as a whole.
    return files.filter(({ name, before }) => isThere(name) || isThere(before) || path.startsWith(`${name}/`));
  };
  return {
    files,
    before: (path) => cached(texts, path, () => committedText(checkoutAt(gitRoot), join(root, path), commit)),
    now: (path) => (isWithin(realPathOf(join(root, path)), gitRoot) ? textAt(join(root, path), Infinity) : undefined),
    within: (path) => cached(found, path, () => filesIn(path)),
  };
}

function fileDetails(file: ChangedFile, spell: (path: string) => string): Detail[] {
  const { path, from, status, modes, isEdited } = file;
  const name = spell(path);
  if (status === 'A' || status === 'D') return [{ name, change: status === 'A' ? 'added' : 'removed' }];
  const [was, is] = modes.map((mode) => mode === '100755');
  const details: Detail[] = from === undefined ? [] : [{ name, change: 'renamed', before: spell(from) }];
  if (was !== is) details.push({ name, change: is ? 'made executable' : 'no longer executable' });
  return isEdited ? [...details, { name, change: 'changed' }] : details;
}

/** One for each value that differs, by its dotted name. */
export function detailsBetween(before: JsonObject, after: JsonObject): Detail[] {
  const byName = (facts: JsonObject): Map<string, Json> =>
    new Map(leavesOf<Json>(facts).map(({ key, value }) => [key.join('.'), value]));
  const [olds, news] = [byName(before), byName(after)];
  return unique([...olds.keys(), ...news.keys()]).flatMap((name): Detail[] => {
    const [old, now] = [olds.get(name), news.get(name)];
    if (isDeepStrictEqual(old, now)) return [];
    if (Array.isArray(old) && Array.isArray(now)) {
      const [had, has] = [old.map(factText), now.map(factText)];
      const [gained, lost] = [has.filter((one) => !had.includes(one)), had.filter((one) => !has.includes(one))];
      if (gained.length + lost.length > 0) return [{ name, change: 'changed', gained, lost }];
    }
    const change = old === undefined ? 'added' : now === undefined ? 'removed' : 'changed';
    const [was, is] = [old, now].map((value) => (value === undefined ? undefined : factText(value)));
    return [{ name, change, before: was, after: is }];
  });
}

function factText(value: Json): string {
  if (Array.isArray(value) && value.length > 0) return value.map(factText).join(', ');
  return textOrJson(value);
}
