// The instructions of a repository that was never converted, which the home's entry gives the model. The repository
// may be a stranger's, so they are text alone, and nothing is read from outside it.
import { join, resolve } from 'node:path';
import { gitRootUnlessHome } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { jsonAt, realPathOf, statOf, textAt } from '../../base/disk.ts';
import { guardedGit } from '../../base/git.ts';
import { objectAt, textsOf, type Json } from '../../base/json.ts';
import { foldersUp, isWithin, relativePath, slashed } from '../../base/paths.ts';
import { filesAt } from '../../base/source-disk.ts';
import { rulePaths, splitFrontmatter, writtenPaths } from '../../claude/rules/instruction-text.ts';
import { matchesPaths } from '../../claude/rules/permissions/paths.ts';
import type { TableInstruction } from '../../model/table/instructions.ts';
import type { Invocation } from '../open/invocation.ts';
import type { Following } from './scopes.ts';

const FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const RULES = '.claude/rules';
export const MAX_RULE_DEPTH = 8;
/** In a path that git lists, what follows the folder that has instructions. */
const AFTER_FOLDER = /(?:^|\/)(?:\.claude\/.*|CLAUDE\.md|CLAUDE\.local\.md)$/;

/** They are looked for when a conversation starts, as Claude does. Their text is read when it falls due. */
export function unconvertedInstructions(invocation: Invocation, scopes: Following[]): TableInstruction[] {
  const { state, payload, startDir, entry } = invocation;
  const project = scopes.find(({ reach, isPackage }) => reach === 'unconverted' && !isPackage);
  if (entry !== 'home' || !project) return [];
  const key = `unconverted:${startDir}`;
  const known = payload.hook_event_name === 'SessionStart' ? undefined : state.read(key);
  if (known) return known as unknown as TableInstruction[];

  const settings = scopes.flatMap(({ sources }) => sources.flatMap(({ files }) => files));
  const excludes = rulePaths(settings.flatMap((file) => textsOf(objectAt(jsonAt(file)).claudeMdExcludes)));
  const isExcluded = (file: string): boolean => matchesPaths(excludes ?? [], slashed(file).replace(/^\//, ''));
  const rows = rowsIn(invocation, project.root).filter(({ file = '' }) => !isExcluded(file));
  state.write(key, rows as unknown as Json);
  return rows;
}

function rowsIn({ checkout: around, home, startDir, projectDir }: Invocation, root: string): TableInstruction[] {
  const checkout = gitRootUnlessHome(around?.root, home) ? around : undefined;
  const within = checkout?.root ?? root;
  const patterns = ['*CLAUDE.md', '*CLAUDE.local.md', `*${RULES}/*`];
  const listed = checkout && guardedGit(checkout, ['ls-files', '-z', '--', ...patterns]);
  const nested = (listed?.split('\0') ?? [])
    .filter((path) => AFTER_FOLDER.test(path))
    .map((path) => resolve(within, path.replace(AFTER_FOLDER, '')))
    .filter((folder) => isWithin(folder, root));

  return unique([...foldersUp(startDir, root).reverse(), ...nested]).flatMap((folder) => {
    const rowOf = (file: string, paths?: string[]): TableInstruction => {
      const isAlways = !paths && isWithin(startDir, folder);
      const from = isAlways || folder === projectDir ? undefined : relativePath(projectDir, folder);
      return { file, folder: from, paths, live: 'new', within };
    };
    const rules = rulesIn(join(folder, RULES), within);
    return [
      ...FILES.map((name) => join(folder, name))
        .filter(statOf)
        .map((file) => rowOf(file)),
      ...rules.map((file) => rowOf(file, rulePaths(writtenPaths(splitFrontmatter(textAt(file) ?? '').block)))),
    ];
  });
}

function rulesIn(folder: string, within: string): string[] {
  const leadsOut = (path: string): boolean => !isWithin(realPathOf(join(folder, path)), within);
  const names = leadsOut('.') ? [] : filesAt(folder, MAX_RULE_DEPTH, leadsOut);
  return names.filter((name) => name.endsWith('.md')).map((name) => join(folder, name));
}
