// Guards must not vanish from Codex because a file has a typo or a folder is not mounted.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findGitRoot } from '../base/checkout.ts';
import { unique } from '../base/collections.ts';
import { realPathOf } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import { realDisk } from '../base/source-disk.ts';
import { Repository, repositoryOf } from '../base/repository.ts';
import type { PluginCollection } from '../model/bundle.ts';
import { layoutOf } from '../model/layout.ts';
import { foldersAbove } from '../model/output.ts';
import { definitionOf } from '../model/notes/index.ts';
import { absolutePathOf, shownPath, type Places } from '../model/places.ts';
import type { RunRequest } from '../model/request.ts';
import { sourceItemsOf, type ScopeSetup } from '../model/setup.ts';
import { moveOf } from './options.ts';

export function refuseLostSources(request: RunRequest, setup: ScopeSetup, earlierSources: string[] = []): void {
  const { places, flags } = request;
  if (flags.force || setup.scope === moveOf(request)?.from) return;
  refusePartialCheckout(setup, earlierSources, places);
  if (earlierSources.length === 0) return;
  const causes = [...brokenSources(setup, earlierSources), ...unseenSources(setup, earlierSources, places)];
  if (causes.length > 0) {
    throw new UserError(
      causes.join('\n'),
      'The last apply converted this, and going on would remove its output. Mend it, or run `cc2codex apply --force` to go on without it.',
    );
  }
  if (isGone(setup, earlierSources, places) || isEmptied(setup, earlierSources, places)) {
    throw new UserError(
      `The Claude setup of ${setup.scope} scope is gone or emptied, and going on would remove its Codex output, which may be the last copy.`,
      `Restore it. If that is what you want, run \`cc2codex undo${setup.scope === 'user' ? ' --scope user' : ''}\` or \`cc2codex apply --force\`.`,
    );
  }
}

/** For `bundle`: a typo must not take a published plugin, or a part of it, off the marketplace. */
export function refuseBrokenPlugins({ plugins }: PluginCollection, earlierSources: string[]): void {
  const isNoneLoaded = plugins.every(({ setup }) => setup.plugins.length === 0);
  const causes = plugins.flatMap(({ setup }) =>
    brokenSources(setup, isNoneLoaded ? setup.unloaded.map(({ source }) => source.path) : earlierSources),
  );
  if (causes.length === 0) return;
  const fix = 'The last run bundled this. Mend it, or add --force to go on without it.';
  throw new UserError(causes.join('\n'), isNoneLoaded ? 'Claude Code would not load this either. Mend it first.' : fix);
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
        `${source.path}${source.line ? `:${source.line}` : ''}: ${cause ? (cause.detail ?? definitionOf(cause.code).message) : ''}`,
    );
}

/** The reader takes for local whatever it cannot show to be committed, so the project's setup does not even list these. */
function unseenSources(setup: ScopeSetup, earlierSources: string[], places: Places): string[] {
  if (setup.scope !== 'project' || !places.project) return [];
  const repository = repositoryOf(places.project);
  const seen = new Set(sourceItemsOf(setup).map(({ source }) => source.path));
  const unseen = earlierSources.filter((path) => !seen.has(path));
  return unique(unseen.flatMap((path) => [path, ...foldersAbove(path)])).flatMap((path) => {
    const found = repository.disk.find(absolutePathOf(path, places));
    if (found?.type === 'dangling') return `${path}: ${found.cause}`;
    return found?.type === 'file' && repository.isUnanswered && !repository.has(found.real)
      ? `${path}: an ignore file names it, and git cannot say whether it is tracked (try \`git status\`)`
      : [];
  });
}

function isGone(setup: ScopeSetup, earlierSources: string[], places: Places): boolean {
  const { claudeHome, codexHome, project } = places;
  // A project's file or a plugin's copy that is still there has only stopped being personal, or been removed.
  const isKept = (path: string): boolean =>
    existsSync(path) && [project?.root ?? codexHome, codexHome].some((folder) => isWithin(path, folder));
  const copies = `${layoutOf(setup.scope, project?.root).plugins}/`;
  const mayGo = (path: string): boolean => setup.scope === 'local' || path.startsWith(copies);
  if (earlierSources.every((path) => mayGo(path) && isKept(absolutePathOf(path, places)))) return false;
  const inProject = project ? [join(project.root, '.claude')] : [];
  const folders = { project: inProject, user: [claudeHome], local: [...inProject, claudeHome] }[setup.scope];
  return sourceItemsOf(setup).length === 0 && folders.every((folder) => realDisk.find(folder)?.type !== 'folder');
}

/** The Claude folder's files are gone and it gives nothing any more, as after a reinstall that left only its logs. */
function isEmptied(setup: ScopeSetup, earlierSources: string[], places: Places): boolean {
  const folder = setup.scope === 'user' || !places.project ? places.claudeHome : join(places.project.root, '.claude');
  const inFolder = (paths: string[]): string[] =>
    paths.map((path) => absolutePathOf(path, places)).filter((path) => isWithin(path, folder));
  // Removing a plugin, or one's local settings, is an everyday step.
  const isEveryday = (path: string): boolean =>
    isWithin(path, places.claudePlugins) || path.endsWith('settings.local.json');
  return (
    inFolder(sourceItemsOf(setup).map(({ source }) => source.path)).length === 0 &&
    inFolder(earlierSources).some((path) => !isEveryday(path) && !existsSync(path))
  );
}

const NOT_CHECKED_OUT = {
  sparse: ['a sparse checkout leaves it out', 'Add it with `git sparse-checkout add`'],
  submodule: ['it is a submodule that is not initialised', 'Run `git submodule update --init`'],
};

/** Git still has what the disk lacks, so the setup that we can read is not the whole one. */
function refusePartialCheckout({ scope }: ScopeSetup, earlierSources: string[], places: Places): void {
  const { project } = places;
  const gone = earlierSources.map((path) => absolutePathOf(path, places)).filter((path) => !existsSync(path));
  const needed = gone.map((path) => realPathOf(path));
  const repository = scope !== 'user' && project ? repositoryOf(project) : repositoryAround(needed);
  // A first run has no earlier sources, and a skill's other files are none.
  const setupFolder = scope === 'project' && project ? join(project.root, '.claude') : undefined;
  for (const [path, reason] of repository?.notCheckedOut ?? []) {
    const isSetup = setupFolder !== undefined && reason === 'sparse' && isWithin(path, setupFolder);
    if (!isSetup && !needed.some((source) => isWithin(source, path))) continue;
    const [cause, fix] = NOT_CHECKED_OUT[reason];
    throw new UserError(
      `${shownPath(path, places)} is not checked out: ${cause}. Going on would remove its Codex output.`,
      `${fix}, or run \`cc2codex apply --force\` to go on without it.`,
    );
  }
}

/** A home setup may lie in a dotfiles repository. */
function repositoryAround([path]: string[]): Repository | undefined {
  const gitRoot = path && findGitRoot(path);
  return gitRoot ? new Repository(gitRoot) : undefined;
}
