// How a path is spelt for each of its readers.
import { posix } from 'node:path';
import { isInHome } from '../model/disk.ts';
import { CODEX_HOME, inHome } from '../model/layout.ts';
import type { Context, PersonalContext } from './converter.ts';

/** The absolute form of an output path or a source path. Only personal output may hold one. */
export function absolutePath(path: string, personal: PersonalContext): string {
  return isInHome(path) ? inHome(path, personal) : posix.resolve(personal.project?.root ?? personal.home, path);
}

/** A project's files hold no absolute path, so they leave it to the model's shell. Outside git, Codex starts in the root. */
export const REPOSITORY_ROOT = '$(git rev-parse --show-toplevel || pwd)';

/** An output path or a source path, spelt so that the model finds it from any folder. */
export function pathForModel(path: string, { personal, fromGitRoot }: Context): string {
  if (personal) return absolutePath(path, personal);
  if (path.startsWith(`${CODEX_HOME}/`)) return `\${CODEX_HOME:-$HOME/.codex}${path.slice(CODEX_HOME.length)}`;
  const inRepository = posix.join(fromGitRoot, path);
  return inRepository === '.' ? REPOSITORY_ROOT : `${REPOSITORY_ROOT}/${inRepository}`;
}

/** A source path as a table holds it: the home's entry runs in every project, so there it is absolute. */
export function pathForTable(path: string, { personal }: Context): string {
  return personal ? absolutePath(path, personal) : path;
}
