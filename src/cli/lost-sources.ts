import { join } from 'node:path';
import { absolutePathOf } from '../host/output-disk.ts';
import { realDisk } from '../host/source-disk.ts';
import { repositoryOf } from '../host/source-repository.ts';
import { unique } from '../model/collections.ts';
import { foldersAbove } from '../model/disk.ts';
import { UserError } from '../model/errors.ts';
import { definitionOf } from '../model/notes/index.ts';
import type { Places } from '../model/places.ts';
import { entriesOf, type ScopeSetup } from '../model/setup.ts';
import { placeOf } from '../report/terminal/screen.ts';

/** Guards must not vanish from Codex because a file has a typo or a folder is not mounted. */
export function refuseLostSources(setup: ScopeSetup, earlierSources: string[], places: Places): void {
  if (earlierSources.length === 0) return;
  const causes = [...brokenSources(setup, earlierSources), ...unseenSources(setup, earlierSources, places)];
  if (causes.length > 0) {
    throw new UserError(
      causes.join('\n'),
      'The last apply converted this, and going on would remove its output. Mend it, or run `cc2codex apply --force` to go on without it.',
    );
  }
  if (isGone(setup, places)) {
    throw new UserError(
      `The Claude setup of ${setup.scope} scope is gone, and going on would remove all its Codex output.`,
      `Restore it. If that is what you want, run \`cc2codex undo${setup.scope === 'user' ? ' --scope user' : ''}\` or \`cc2codex apply --force\`.`,
    );
  }
}

function brokenSources({ unloaded }: ScopeSetup, earlierSources: string[]): string[] {
  return unloaded
    .filter(
      ({ isWholeSource, outcome, source: { path } }) =>
        isWholeSource &&
        outcome !== 'skipped' &&
        earlierSources.some((earlier) => earlier === path || earlier.startsWith(`${path}/`)),
    )
    .map(
      ({ source, notes: [cause] }) =>
        `${placeOf(source)}: ${cause ? (cause.detail ?? definitionOf(cause.code).message) : ''}`,
    );
}

/** The reader takes for local whatever it cannot show to be committed, so the project's setup does not even list these. */
function unseenSources(setup: ScopeSetup, earlierSources: string[], places: Places): string[] {
  if (setup.scope !== 'project' || !places.project) return [];
  const repository = repositoryOf(places.project);
  const seen = new Set(entriesOf(setup).map(({ source }) => source.path));
  const unseen = earlierSources.filter((path) => !seen.has(path));
  return unique(unseen.flatMap((path) => [path, ...foldersAbove(path)])).flatMap((path) => {
    const entry = realDisk.find(absolutePathOf(path, places));
    if (entry?.type === 'dangling') return `${path}: ${entry.cause}`;
    return entry?.type === 'file' && repository.isUnanswered && !repository.has(entry.real)
      ? `${path}: an ignore file names it, and git cannot say whether it is tracked (try \`git status\`)`
      : [];
  });
}

/** A setup whose folder is still there was emptied on purpose. */
function isGone(setup: ScopeSetup, { claudeHome, project }: Places): boolean {
  const inProject = project ? [join(project.root, '.claude')] : [];
  const folders = { project: inProject, user: [claudeHome], local: [...inProject, claudeHome] }[setup.scope];
  return entriesOf(setup).length === 0 && folders.every((folder) => realDisk.find(folder)?.type !== 'folder');
}
