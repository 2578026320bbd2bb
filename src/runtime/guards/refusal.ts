// Whether a call may go ahead: under the deny rules, an agent's limits, and the protection of the hooks' own files.
import { dirname, join, resolve } from 'node:path';
import { inMainCheckout } from '../../base/checkout.ts';
import { realPathOf } from '../../base/disk.ts';
import { pathWithin, foldersUp } from '../../base/paths.ts';
import { isChanged } from '../../claude/rules/shell/files.ts';
import { readingsOf } from '../../claude/rules/shell/script.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { layoutOf, programsOf } from '../../model/layout.ts';
import { REMOTE_SETTINGS } from '../../model/managed.ts';
import { PROGRAM_FILE } from '../../model/table/guards.ts';
import type { Invocation } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import { mcpServerOf } from '../tools/twins.ts';
import { agentRefusal } from './agents.ts';
import { claudeHomeOf } from './paths.ts';
import { describeHit, hitsOf } from './rules.ts';

/** Why a call must not go ahead, for the model to read. One refused part stops the whole command or patch. */
export function refusal(invocation: Invocation, action: Action): string | undefined {
  return (
    denial(invocation, action) ??
    serverRefusal(invocation) ??
    readingsOf(action)
      .map((reading) => agentRefusal(invocation, reading))
      .find(Boolean) ??
    protectedRefusal(invocation, action)
  );
}

/** For where nobody is asked, so that an ask rule stops the action too. */
export function passesUnasked(invocation: Invocation, action: Action): boolean {
  return refusal(invocation, action) === undefined && hitsOf(invocation, 'ask', action).length === 0;
}

function denial(invocation: Invocation, action: Action): string | undefined {
  const [hit] = hitsOf(invocation, 'deny', action);
  return hit && `${describeHit(hit)} Do not try another way to do the same.`;
}

function serverRefusal(invocation: Invocation): string | undefined {
  const server = mcpServerOf(invocation);
  return server?.isOff ? `The Claude settings switch the MCP server ${server.name} off in this project.` : undefined;
}

/** Why the model may not make this change: hooks run outside the sandbox, and Claude asks before such an edit. */
function protectedRefusal(invocation: Invocation, { files }: Action): string | undefined {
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
  // A package runs the programs of the repository's root.
  const above = [...foldersUp(projectDir, checkout?.root), ...foldersUp(mainDir, checkout?.mainRoot)];
  const shared = above.flatMap((folder) => programsOf(layoutOf('project')).map((path) => join(folder, path)));
  const guarded = [...scripts, ...settings, ...ours, ...shared].flatMap(lowerCaseSpellings);
  const tops = claudeFolders.flatMap(lowerCaseSpellings);
  const scriptFolders = scripts.map((script) => dirname(script)).flatMap(lowerCaseSpellings);

  const isBesideScript = (path: string): boolean =>
    scriptFolders.some((folder) => (tops.includes(folder) ? dirname(path) === folder : pathWithin(folder, path)));
  const hit = changed.find(({ path, access }) =>
    lowerCaseSpellings(path).some(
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
function lowerCaseSpellings(path: string): string[] {
  return [path, realPathOf(path)].map((each) => each.toLowerCase());
}
