import { gitOutput } from './git.ts';

/** The folder in which git keeps this checkout's own state. */
export function gitFolderOf(folder: string): string | undefined {
  return gitOutput(folder, ['rev-parse', '--absolute-git-dir'])?.replace(/\n$/, '');
}

/** HEAD's commit, if it holds one of the files and the working tree may have them otherwise. */
export function headIfChanged(folder: string, paths: string[]): string | undefined {
  const names = paths.map((path) => `:(literal)${path}`);
  const edited = gitOutput(folder, ['diff-index', '--name-only', '--diff-filter=a', 'HEAD', '--', ...names]);
  return edited ? gitOutput(folder, ['rev-parse', 'HEAD'])?.trim() : undefined;
}
