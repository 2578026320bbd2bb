import { join } from 'node:path';
import { realDisk } from '../host/source-disk.ts';
import { UserError } from '../model/errors.ts';
import { definitionOf } from '../model/notes/index.ts';
import type { Places } from '../model/places.ts';
import { entriesOf, type ScopeSetup } from '../model/setup.ts';
import { placeOf } from '../report/terminal/screen.ts';

/** Guards must not vanish from Codex because a file has a typo or a folder is not mounted. */
export function refuseLostSources(setup: ScopeSetup, earlierSources: string[], places: Places): void {
  const broken = setup.unloaded.filter(
    ({ isWholeSource, outcome, source: { path } }) =>
      isWholeSource &&
      outcome !== 'skipped' &&
      earlierSources.some((earlier) => earlier === path || earlier.startsWith(`${path}/`)),
  );
  if (broken.length > 0) {
    const lines = broken.map(
      ({ source, notes: [cause] }) =>
        `${placeOf(source)}: ${cause ? (cause.detail ?? definitionOf(cause.code).message) : ''}`,
    );
    throw new UserError(
      lines.join('\n'),
      'The last apply converted this, and going on would remove its output. Mend it, or pass --force to go on without it.',
    );
  }
  if (earlierSources.length > 0 && isGone(setup, places)) {
    throw new UserError(
      `The Claude setup of ${setup.scope} scope is gone, and going on would remove all its Codex output.`,
      `Restore it. If that is what you want, run \`cc2codex undo${setup.scope === 'user' ? ' --scope user' : ''}\` or pass --force.`,
    );
  }
}

/** A setup whose folder is still there was emptied on purpose. */
function isGone(setup: ScopeSetup, { claudeHome, project }: Places): boolean {
  const inProject = project ? [join(project.root, '.claude')] : [];
  const folders = { project: inProject, user: [claudeHome], local: [...inProject, claudeHome] }[setup.scope];
  return entriesOf(setup).length === 0 && folders.every((folder) => realDisk.find(folder)?.type !== 'folder');
}
