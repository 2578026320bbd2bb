import { isJsonObject, type JsonObject } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import type { Hook } from '../../model/setup.ts';
import { hookLabel, hookSlug } from '../rules/settings/hook-names.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from '../rules/settings/hooks.ts';
import { inventedVariables, scriptMentions } from '../rules/settings/script-mentions.ts';
import { isRepeated, qualified, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { displayPath, type SourceFile } from '../source/origin.ts';
import { locateScripts } from './scripts.ts';

/** The command, skill or agent that declares hooks. `folder` is absolute. */
type Owner = Omit<NonNullable<Hook['owner']>, 'folder'> & { folder?: string };

const REPLACED = note('source-not-loaded', "The marketplace's hooks for this event take its place.");

export function addHooks(file: SourceFile, { hooks, rejected }: DeclaredHooks, owner?: Owner): void {
  const named = (slug: string): string => (owner ? `${owner.name}:${slug}` : qualified(file, slug));
  for (const { event, matcher, handler, unknownFields, line, isReplaced } of hooks) {
    const mentions = scriptMentions(handler);
    const slug = `${event}/${named(hookSlug(handler, mentions))}`;
    const subject = { kind: 'hook' as const, slug, label: hookLabel(handler), line };
    if (isReplaced || isRepeated(file, [slug, matcher, handler, owner?.id])) {
      recordUnloaded(file, subject, isReplaced ? REPLACED : note('source-repeated'));
      continue;
    }
    const { scripts, notes } = locateScripts(file, mentions, owner?.folder);
    const invented = inventedVariables(handler);
    if (invented.length > 0) notes.push(note('hook-unset-variable', invented.join(', ')));
    if (unknownFields.length > 0) notes.push(note('hook-unknown-field', unknownFields.join(', ')));
    const placedOwner = owner && { ...owner, folder: owner.folder && displayPath(file, owner.folder) };
    setupOf(file).hooks.push(
      sourceItem(file, subject, { notes, event, matcher, handler, owner: placedOwner, scripts }),
    );
  }
  for (const { event, cause, line } of rejected) {
    const subject = { kind: 'hook' as const, slug: `${event}/${named('invalid')}`, label: cause, line };
    recordUnloaded(file, subject, note('source-invalid-entry', cause));
  }
}

/** A bad guard costs a command, skill or agent all its hooks. */
export function addFrontmatterHooks(
  file: SourceFile,
  { hooks }: JsonObject,
  line: number | undefined,
  owner: Owner,
): void {
  if (hooks === undefined || hooks === null) return;
  const declared = parseHooks(hooks, () => line);
  const cause = isJsonObject(hooks) ? fatalProblem(declared)?.cause : '"hooks" must map events to matcher groups';
  if (cause === undefined) return addHooks(file, declared, owner);
  const subject = { kind: 'hook' as const, slug: `${owner.name}:invalid`, label: `the hooks of ${owner.name}`, line };
  recordUnloaded(file, subject, note('source-invalid-entry', cause));
}
