import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { findGitRoot, checkoutAt } from '../base/checkout.ts';
import { realPathOf } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { foldersUp, isWithin, relativePath } from '../base/paths.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { layoutOf } from '../model/layout.ts';
import { managedFolder } from '../model/managed.ts';
import { homeVariable, type Places, type Project } from '../model/places.ts';

const { options, lock } = layoutOf('project');
// Our own files count too, so that `undo` still finds a project whose Claude files are gone.
const PROJECT_MARKS = [
  '.claude',
  'CLAUDE.md',
  'CLAUDE.local.md',
  '.mcp.json',
  options,
  lock,
  ejectedRecordOf(layoutOf('project')),
];

export function findPlaces(cwd: string, env: Record<string, string | undefined>): Places {
  const start = realFolder(cwd);
  const place = (value: string | undefined): string | undefined => (value ? resolve(start, value) : undefined);
  const spelledHome = env[homeVariable(process.platform)];
  const home = realIfPresent(place(spelledHome) ?? homedir());
  const configDir = place(env.CLAUDE_CONFIG_DIR);
  const claudeHome = configDir ?? join(home, '.claude');
  const codexHome = place(env.CODEX_HOME) ?? join(home, '.codex');
  const isPersonal =
    start === home ||
    [claudeHome, codexHome].some((folder) => start === realIfPresent(folder)) ||
    (isWithin(start, claudeHome) && findGitRoot(start) !== start);
  return {
    home,
    claudeHome,
    claudeState: join(configDir ?? home, '.claude.json'),
    claudePlugins: place(env.CLAUDE_CODE_PLUGIN_CACHE_DIR) ?? join(claudeHome, 'plugins'),
    managed: resolve(start, managedFolder(process.platform, env)),
    codexHome,
    codexHomeAsSpelled: env.CODEX_HOME || !spelledHome ? realPathOf(codexHome) : join(spelledHome, '.codex'),
    project: isPersonal ? undefined : findProject(start, home),
  };
}

function findProject(start: string, home: string): Project {
  const gitRoot = findGitRoot(start);
  const isPastHome = (folder: string): boolean => isWithin(start, home) && isWithin(home, folder);
  const candidates = foldersUp(start).filter(
    (folder) => !isPastHome(folder) && (gitRoot === undefined || isWithin(folder, gitRoot)),
  );
  const marked = candidates.find(
    (folder) => basename(folder) !== '.claude' && PROJECT_MARKS.some((mark) => existsSync(join(folder, mark))),
  );
  const root = marked ?? candidates.find((folder) => folder === gitRoot) ?? start;
  if (gitRoot === undefined) return { root, fromGitRoot: '.' };
  const fromGitRoot = relativePath(gitRoot, root);
  const { mainRoot } = checkoutAt(gitRoot);
  return {
    root,
    gitRoot,
    fromGitRoot,
    mainCheckout: mainRoot === gitRoot ? undefined : join(realIfPresent(mainRoot), fromGitRoot),
  };
}

function realFolder(path: string): string {
  const real = realIfPresent(resolve(path));
  if (existsSync(real) && statSync(real).isDirectory()) return real;
  throw new UserError(`${path} is not a folder.`, 'Give -C the folder of a project.');
}

function realIfPresent(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}
