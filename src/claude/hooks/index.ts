import type { JsonObject } from '../../model/json.ts';
import { note } from '../../model/notes/index.ts';
import type { Hook } from '../../model/setup.ts';
import { entryOf, qualified, setupOf, unload } from '../source/entries.ts';
import { shown, type Found } from '../source/origin.ts';
import { OBJECT } from '../source/shapes.ts';
import { inventedVariables, scriptMentions } from './mentions.ts';
import { hookLabel, hookSlug } from './naming.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from './parse.ts';
import { locateScripts } from './scripts.ts';

/** The command, skill or agent that declares hooks. `folder` is absolute. */
type Owner = Omit<NonNullable<Hook['owner']>, 'folder'> & { folder?: string };

const REPLACED = note('source-not-loaded', "The marketplace's hooks for this event take its place.");

export function addHooks(file: Found, { hooks, rejected }: DeclaredHooks, owner?: Owner): void {
  const named = (slug: string): string => (owner ? `${owner.name}:${slug}` : qualified(file, slug));
  const winners = file.origin.reading.winners[file.scope];
  for (const { event, matcher, handler, unknownFields, line, isReplaced } of hooks) {
    const mentions = scriptMentions(handler);
    const script = mentions.findLast(({ path }) => !path.includes('node_modules/'));
    const slug = `${event}/${named(hookSlug(handler, script))}`;
    const subject = { kind: 'hook' as const, slug, label: hookLabel(handler), line };
    const identity = JSON.stringify([slug, matcher, handler, owner?.id]);
    if (isReplaced || winners.has(identity)) {
      unload(file, subject, isReplaced ? REPLACED : note('source-repeated'));
      continue;
    }
    winners.set(identity, shown(file));
    const { scripts, notes } = locateScripts(file, mentions, owner?.folder);
    const invented = inventedVariables(handler);
    if (invented.length > 0) notes.push(note('hook-unset-variable', invented.join(', ')));
    if (unknownFields.length > 0) notes.push(note('hook-unknown-field', unknownFields.join(', ')));
    const shownOwner = owner && { ...owner, folder: owner.folder && shown(file, owner.folder) };
    setupOf(file).hooks.push(entryOf(file, subject, { notes, event, matcher, handler, owner: shownOwner, scripts }));
  }
  for (const { event, cause, line } of rejected) {
    const subject = { kind: 'hook' as const, slug: `${event}/${named('invalid')}`, label: cause, line };
    unload(file, subject, note('source-invalid-entry', cause));
  }
}

/** A bad guard costs a command, skill or agent all its hooks. */
export function addFrontmatterHooks(file: Found, { hooks }: JsonObject, line: number | undefined, owner: Owner): void {
  if (hooks === undefined || hooks === null) return;
  const declared = parseHooks(hooks, () => line);
  const cause = OBJECT.fits(hooks) ? fatalProblem(declared)?.cause : '"hooks" must map events to matcher groups';
  if (cause === undefined) return addHooks(file, declared, owner);
  const subject = { kind: 'hook' as const, slug: `${owner.name}:invalid`, label: `the hooks of ${owner.name}`, line };
  unload(file, subject, note('source-invalid-entry', cause));
}
