import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../model/errors.ts';
import { OPTIONS_FILE, layoutOf } from '../model/layout.ts';
import type { Places, Project } from '../model/places.ts';
import { ancestorsOf, isWithin, relativePath } from './source-paths.ts';

// Our own files count too, so that `undo` still finds a project whose Claude files are gone.
const PROJECT_MARKS = ['.claude', 'CLAUDE.md', 'CLAUDE.local.md', '.mcp.json', OPTIONS_FILE, layoutOf('project').lock];

export function findPlaces(cwd: string, env: Record<string, string | undefined>): Places {
  const start = realFolder(cwd);
  const place = (value: string | undefined): string | undefined => (value ? resolve(start, value) : undefined);
  const home = realIfPresent(place(env.HOME) ?? homedir());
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
    codexHome,
    project: isPersonal ? undefined : findProject(start, home),
  };
}

export function findGitRoot(start: string): string | undefined {
  return ancestorsOf(start).find((folder) => existsSync(join(folder, '.git')));
}

function findProject(start: string, home: string): Project {
  const gitRoot = findGitRoot(start);
  const isPastHome = (folder: string): boolean => isWithin(start, home) && isWithin(home, folder);
  const candidates = ancestorsOf(start).filter(
    (folder) => !isPastHome(folder) && (gitRoot === undefined || isWithin(folder, gitRoot)),
  );
  const marked = candidates.find(
    (folder) => basename(folder) !== '.claude' && PROJECT_MARKS.some((mark) => existsSync(join(folder, mark))),
  );
  const root = marked ?? candidates.find((folder) => folder === gitRoot) ?? start;
  if (gitRoot === undefined) return { root, fromGitRoot: '.' };
  const fromGitRoot = relativePath(gitRoot, root);
  const mainRoot = mainCheckoutOf(gitRoot);
  return { root, gitRoot, fromGitRoot, mainCheckout: mainRoot && join(mainRoot, fromGitRoot) };
}

/** A linked worktree's `.git` is a file, and the folder that it names has a `commondir`. A submodule's has none. */
function mainCheckoutOf(gitRoot: string): string | undefined {
  const gitDir = smallText(join(gitRoot, '.git'))?.match(/^gitdir: (.+)/)?.[1];
  if (gitDir === undefined) return undefined;
  const common = smallText(resolve(gitRoot, gitDir, 'commondir'));
  if (common === undefined) return undefined;
  const commonDir = resolve(gitRoot, gitDir, common);
  return basename(commonDir) === '.git' ? realIfPresent(dirname(commonDir)) : undefined;
}

function smallText(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8').trim() : undefined;
  } catch {
    return undefined;
  }
}

function realFolder(path: string): string {
  const real = realIfPresent(resolve(path));
  if (existsSync(real) && statSync(real).isDirectory()) return real;
  throw new UserError(`${path} is not a folder.`, 'Give -C the folder of a project.');
}

function realIfPresent(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}
