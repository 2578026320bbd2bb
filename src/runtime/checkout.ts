import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { textIfReadable } from './files.ts';

/** The git checkout around a folder, found without starting git. */
export interface Checkout {
  root: string;
  /** The main checkout: `root` itself, unless that is a linked worktree. */
  mainRoot: string;
}

/** `folder` and each folder above it, nearest first, up to `top`. */
export function foldersUp(folder: string, top?: string): string[] {
  const parent = dirname(folder);
  return folder === top || parent === folder ? [folder] : [folder, ...foldersUp(parent, top)];
}

export function findCheckout(startDir: string): Checkout | undefined {
  const root = foldersUp(startDir).find((folder) => existsSync(`${folder}/.git`));
  if (root === undefined) return undefined;
  const link = statSync(`${root}/.git`).isFile() ? textIfReadable(`${root}/.git`) : undefined;
  const gitDir = link && resolve(root, link.replace(/^gitdir:/, '').trim());
  const common = gitDir && textIfReadable(`${gitDir}/commondir`);
  const commonDir = gitDir && common ? resolve(gitDir, common.trim()) : '';
  return { root, mainRoot: commonDir.endsWith('/.git') ? dirname(commonDir) : root };
}

/** The same folder in the main checkout. */
export function inMainCheckout(folder: string, checkout: Checkout | undefined): string {
  return checkout ? join(checkout.mainRoot, relative(checkout.root, folder)) : folder;
}

/** Whether the user's `config.toml` trusts the first of these folders that it names. A TOML parser would cost too much. */
export function isTrusted(codexHome: string, folders: string[]): boolean {
  const config = (textIfReadable(`${codexHome}/config.toml`) ?? '').replace(/^\s*#.*/gm, '');
  // After the folder's key: the rest of a table's header and its lines, an inline table, or a dotted key.
  const level = /^[ \t]*(?:\][^[]*?|=[ \t]*\{[^}]*?|\.[ \t]*)\btrust_level\s*=\s*["'](\w+)/;
  const levels = folders
    .flatMap((folder) => [JSON.stringify(folder), `'${folder}'`])
    .flatMap((key) => config.split(key).slice(1))
    .flatMap((rest) => level.exec(rest)?.[1] ?? []);
  return levels[0] === 'trusted';
}
