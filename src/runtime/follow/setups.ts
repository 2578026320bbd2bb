// Finds Claude setups that no table stands for.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { inMainCheckout } from '../../base/checkout.ts';
import { namesIn } from '../../base/disk.ts';
import { foldersUp } from '../../base/paths.ts';
import { followedFolder } from '../../model/applied.ts';
import { layoutOf } from '../../model/layout.ts';
import { LOCAL_SETTINGS, SHARED_SETTINGS } from '../../model/table/follows.ts';
import type { Table } from '../../model/table/table.ts';
import { claudeHomeOf } from '../guards/paths.ts';
import type { Invocation } from '../invocation.ts';
import { sourceText } from './disk.ts';

const BESIDE_CLAUDE_FOLDER = ['CLAUDE.md', 'CLAUDE.local.md', '.mcp.json'];
/** Claude makes these by itself in any folder where it has been used. */
const NO_SETUP = /^(settings\.local\.json|worktrees|\..*)$/;

export function hasSetup(folder: string): boolean {
  return (
    BESIDE_CLAUDE_FOLDER.some((name) => existsSync(join(folder, name))) ||
    namesIn(join(folder, '.claude')).some((name) => !NO_SETUP.test(name)) ||
    sourceText(join(folder, LOCAL_SETTINGS))?.includes('"hooks"') === true
  );
}

/**
 * The root of a project that was never converted. It is the outermost folder with a setup, since the model could hide
 * that one behind a nearer one. Settings may come with the next pull, so a checkout without any has a root too.
 */
export function unconvertedRoot(invocation: Invocation): string | undefined {
  const { startDir, checkout, home } = invocation;
  const folders = projectFolders(invocation, checkout?.root ?? home);
  return (
    folders.findLast((folder) => hasSetup(folder) || existsSync(join(folder, LOCAL_SETTINGS))) ??
    folders.find((folder) => folder === (checkout?.root ?? startDir))
  );
}

/** The folders on the way from `root` to where Codex started that have settings, or had some, and no table. */
export function untabledPackages(invocation: Invocation, root: string): string[] {
  const { checkout, codexHome } = invocation;
  const hasTable = (folder: string): boolean =>
    existsSync(join(folder, layoutOf('project').table)) ||
    existsSync(invocation.resolve(layoutOf('local', folder).table));
  return projectFolders(invocation, root)
    .filter((folder) => folder.startsWith(root + sep))
    .filter((folder) =>
      [join(folder, SHARED_SETTINGS), join(codexHome, followedFolder('project', folder))].some(existsSync),
    )
    .filter((folder) => !hasTable(folder) && !hasTable(inMainCheckout(folder, checkout)));
}

/** A package's `Read(/x)` starts from the package, and the tables' rules from the project. */
export function anchoredAt(folder: string, table: Table): Table {
  const anchor = `/${folder
    .replace(/^(\w):/, '/$1')
    .replaceAll(sep, '/')
    .replace(/[*?[]/g, '\\$&')}/`;
  const permissions = table.permissions?.map((row) => ({
    ...row,
    rule: row.rule.replace(/(?<=^(?:Read|Edit)\()\/(?!\/)/, () => anchor),
  }));
  return { ...table, permissions };
}

/** Nearest first. The home's `.claude` is the user's. */
function projectFolders(invocation: Invocation, top: string): string[] {
  const claudeHome = claudeHomeOf(invocation);
  return foldersUp(invocation.startDir, top).filter(
    (folder) => folder !== invocation.home && folder !== claudeHome && join(folder, '.claude') !== claudeHome,
  );
}
