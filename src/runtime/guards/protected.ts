import { dirname, join, resolve } from 'node:path';
import { inMainCheckout } from '../../base/checkout.ts';
import { realPathOf } from '../../base/disk.ts';
import { pathWithin } from '../../claude/rules/permissions/index.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { layoutOf, programsOf } from '../../model/layout.ts';
import { REMOTE_SETTINGS } from '../../model/managed.ts';
import { PROGRAM_FILE } from '../../model/table/guards.ts';
import type { Invocation } from '../invocation.ts';
import { isChanged, type Action } from '../tools/action.ts';
import { claudeHomeOf } from './places.ts';

/** Why the model may not make this change: hooks run outside the sandbox, and Claude asks before such an edit. */
export function protectedRefusal(invocation: Invocation, { files }: Action): string | undefined {
  const changed = files.filter(isChanged);
  if (changed.length === 0) return undefined;

  const { projectDir, checkout, all } = invocation;
  const claudeFolders = [join(projectDir, '.claude'), claudeHomeOf(invocation)];
  const scripts = all.flatMap((table) => table.protectedFiles ?? []).map((path) => invocation.resolve(path));
  const settings = claudeFolders.flatMap((folder) =>
    ['settings.json', 'settings.local.json', REMOTE_SETTINGS].map((name) => join(folder, name)),
  );
  const layouts = all.map(({ scope, bundle }) =>
    bundle?.installedIn ? bundleLayout(bundle.installedIn) : layoutOf(scope, projectDir),
  );
  // A worktree runs the main checkout's table.
  const mainDir = inMainCheckout(projectDir, checkout);
  const ours = layouts
    .flatMap((layout) => [...programsOf(layout), layout.table])
    .flatMap((path) => [invocation.resolve(path), ...(path.startsWith('~/') ? [] : [resolve(mainDir, path)])]);
  const guarded = [...scripts, ...settings, ...ours].flatMap(spellingsOf);
  const tops = claudeFolders.flatMap(spellingsOf);
  const scriptFolders = scripts.map((script) => dirname(script)).flatMap(spellingsOf);

  const isBesideScript = (path: string): boolean =>
    scriptFolders.some((folder) => (tops.includes(folder) ? dirname(path) === folder : pathWithin(folder, path)));
  const hit = changed.find(({ path, access }) =>
    spellingsOf(path).some(
      (each) =>
        guarded.some((file) => file === each || (access === 'remove' && pathWithin(each, file))) ||
        (PROGRAM_FILE.test(each) && isBesideScript(each)),
    ),
  );
  return (
    hit &&
    `Changing ${hit.path} is refused: hooks run outside the sandbox, so their scripts and the settings that name them are for a person to change. Show the user the change instead.`
  );
}

/** In lower case, since on macOS any case names the same file. */
function spellingsOf(path: string): string[] {
  return [path, realPathOf(path)].map((each) => each.toLowerCase());
}
