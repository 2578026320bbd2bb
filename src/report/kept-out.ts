// What the gate kept from shared output. It concerns one person's files, so it is said to them and is in no report.
import { posix } from 'node:path';
import { inBrief } from '../base/collections.ts';

import { describeKeptOut, type KeptOut, type Withheld } from '../model/kept-out.ts';
import { isCommittable, type Hint, type Plan } from '../model/plan.ts';

const FILES_NAMED = 12;
export const WAS_SHARED =
  'Earlier output held this, and now no longer does. If that was committed, git still has it: replace each credential.';

const PERSONAL_COPY = {
  beside: 'You get a whole copy in your Codex folder, so it works for you as before.',
  only: 'Its hooks or its manifest need that, so the plugin is converted for you alone. To share it, have it read a variable instead, and name it again.',
  none: '',
};

export function namedKeptOut(files: KeptOut[]): string {
  // What git ignores is the least news.
  const sorted = files.toSorted((a, b) => Number(a.reason === 'ignored') - Number(b.reason === 'ignored'));
  return inBrief(sorted.map(describeKeptOut), FILES_NAMED);
}

export function withheldHints(
  { sources, plugins }: Withheld,
  { scopes, items, changes, changedItems }: Pick<Plan, 'scopes' | 'items' | 'changes' | 'changedItems'>,
  earlierSources: string[],
): Hint[] {
  const replaced = changes.filter((change) => isCommittable(change) && change.before !== undefined);
  const changed = new Set(
    changedItems.flatMap(({ id, scope, change }) => (scope === 'project' && change !== 'added' ? id : [])),
  );
  const wasShared = ({ path, reason }: KeptOut): boolean =>
    (reason === 'encrypted' && earlierSources.includes(path)) ||
    items.some(({ id, source }) => source.path === path && changed.has(id)) ||
    replaced.some((change) => posix.basename(change.path) === posix.basename(path));
  const yours = scopes.includes('local')
    ? 'What you have on disk is converted for you alone.'
    : 'Run it without `--scope` to have your own converted for you alone.';
  const ofSources = {
    message: `The project's output holds only what git would commit of ${namedKeptOut(sources)}. ${yours}`,
    fix: sources.some(wasShared) ? WAS_SHARED : undefined,
  };
  const wasInCopy = (name: string, { path }: KeptOut): boolean =>
    replaced.some((change) => `${change.path}/`.includes(`/plugins/${name}/${path}/`));
  return [
    ...(sources.length > 0 ? [ofSources] : []),
    ...plugins.map(({ name, files, personalCopy }) => ({
      message:
        `Kept out of the project, from the plugin ${name}: ${namedKeptOut(files)}. ${PERSONAL_COPY[personalCopy]}`.trim(),
      fix: files.some((file) => wasInCopy(name, file)) ? WAS_SHARED : undefined,
    })),
  ];
}
