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

/** Whether the user's `config.toml` trusts one of these folders, in the form that Codex and `apply --trust` write. */
export function isTrusted(codexHome: string, folders: string[]): boolean {
  const sections = (textIfReadable(`${codexHome}/config.toml`) ?? '').split(/^[ \t]*\[/m);
  const headers = folders.flatMap((folder) => [`projects.${JSON.stringify(folder)}]`, `projects.'${folder}']`]);
  return sections.some(
    (section) =>
      headers.some((header) => section.startsWith(header)) && /^\s*trust_level\s*=\s*["']trusted["']/m.test(section),
  );
}
