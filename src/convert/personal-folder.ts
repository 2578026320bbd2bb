import type { FileOutput } from '../model/output.ts';
import { PROJECT_FILE } from '../model/places.ts';
import type { Scope } from '../model/scope.ts';
import type { Context } from './converter.ts';
import { selfIgnoring } from './skills/folder.ts';

/**
 * Our folder in the home holds tokens and paths, so it hides itself from a dotfiles repository. A project's folder
 * there also names its project, so that it can be found and removed after the project has moved.
 */
export function personalFolderFiles(
  scope: Scope,
  { layout, personal }: Pick<Context, 'layout' | 'personal'>,
): FileOutput[] {
  if (layout.isShared || !personal) return [];
  const gitignore = selfIgnoring(layout.own);
  if (scope !== 'local' || !personal.project) return [gitignore];
  const content = `${personal.project.root}\n`;
  return [gitignore, { type: 'file', role: 'table', path: `${layout.own}/${PROJECT_FILE}`, content, isPrivate: true }];
}
