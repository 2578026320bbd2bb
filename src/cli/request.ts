// Turns a command line into a request: the project and the homes that it is about, and their scopes.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve, basename, join } from 'node:path';
import { findGitRoot, checkoutAt } from '../base/checkout.ts';
import { statOf, realPathOf } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { foldersUp, relativePath, isWithin } from '../base/paths.ts';
import type { Disk } from '../base/source-disk.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { isReportPath, layoutOf, SCOPES, type Scope } from '../model/layout.ts';
import { givenOptions, REPORT_PATH_RULE } from '../model/options.ts';
import { managedFolder, type Places, homeVariable, type Project } from '../model/places.ts';
import type { RunRequest } from '../model/request.ts';
import { scopesIn } from '../sync/destination.ts';
import { movedProjects } from '../sync/hints.ts';
import { withRememberedShape } from '../sync/projects.ts';
import type { Flags } from './flags.ts';

/** What a command line asks for, and where. */
export interface Request extends RunRequest {
  flags: Flags;
  /** Shared by the plans of one command, so that they read the home's files once. */
  homeDisk?: Disk;
}

const SCOPES_OF: Record<NonNullable<Flags['scope']>, readonly Scope[]> = {
  all: SCOPES,
  project: ['project'],
  user: ['user'],
};

const { options, lock } = layoutOf('project');
const CLAUDE_MARKS = ['.claude', 'CLAUDE.md', 'CLAUDE.local.md', '.mcp.json'];
// Our own files count too, so that `undo` still finds a project whose Claude files are gone.
const PROJECT_MARKS = [...CLAUDE_MARKS, options, lock, ejectedRecordOf(layoutOf('project'))];

export function requestOf(flags: Flags, defaultScopes: readonly Scope[] = SCOPES): Request {
  const directory = resolve(flags.directory ?? '.');
  const { places, ...shape } = withRememberedShape(findPlaces(directory, process.env), flags);
  const asked = flags.scope ? SCOPES_OF[flags.scope] : defaultScopes;
  // A private project's output is local scope's.
  const addsLocal = asked.includes('project') && (shape.isPrivate || flags.private !== undefined);
  const scopes = scopesIn(places).filter((scope) => asked.includes(scope) || (scope === 'local' && addsLocal));
  if (scopes.length === 0) {
    throw new UserError(
      'There is no project here, only your home setup.',
      'Name a project with -C DIR, or use --scope user.',
    );
  }
  refuseMisplacedOptions(flags, scopes);
  const startDir = realPathOf(directory);
  // A plugin's name has no slash, so anything with one is a folder.
  const plugin = flags.plugin?.map((named) => {
    const folder = resolve(startDir, named);
    return /[\\/]|^\.\.?$/.test(named) || existsSync(resolve(folder, '.claude-plugin')) ? folder : named;
  });
  const reportPath = reportPathOf(flags, startDir, places);
  return { flags: { ...flags, plugin }, places, scopes, reportPath, projectAlias: aliasOf(flags, places), ...shape };
}

function refuseMisplacedOptions(flags: Flags, scopes: Scope[]): void {
  for (const { flag, scopes: own } of givenOptions(flags)) {
    if (own.some((scope) => scopes.includes(scope))) continue;
    throw own.includes('project')
      ? new UserError(`--${flag.name} writes into a project.`, 'Run it in a project, without --scope user.')
      : new UserError(
          `--${flag.name} is a personal choice.`,
          `Run it ${own.includes('user') ? '' : 'in a project, '}without --scope.`,
        );
  }
}

function reportPathOf({ report }: Flags, startDir: string, { project }: Places): string | undefined {
  if (report === undefined || !project) return undefined;
  const path = relativePath(project.root, resolve(startDir, report));
  if (isReportPath(path)) return path;
  throw new UserError(`--report ${report}: the report ${REPORT_PATH_RULE}.`, 'For example: --report docs/codex.md');
}

/** For `undo -C DIR` where that project is gone, and only its personal output in the home is left. */
export function requestForMovedProject(flags: Flags): Request | undefined {
  const root = realPathOf(resolve(flags.directory ?? '.'));
  if (existsSync(root)) return undefined;
  const places = findPlaces('.', process.env);
  if (!movedProjects(places).some((moved) => moved.root === root)) return undefined;
  return { flags, places: { ...places, project: { root, fromGitRoot: '.' } }, scopes: ['local'] };
}

function aliasOf({ directory = '.' }: Flags, { project }: Places): string | undefined {
  const typed = resolve(process.env.PWD ?? '.', directory);
  const alias = foldersUp(typed).find((folder) => realPathOf(folder) === project?.root);
  return alias === project?.root ? undefined : alias;
}

export function findPlaces(cwd: string, env: Record<string, string | undefined>): Places {
  const start = realFolder(cwd);
  const place = (value: string | undefined): string | undefined => (value ? resolve(start, value) : undefined);
  const spelledHome = env[homeVariable(process.platform)];
  const home = realPathOf(place(spelledHome) ?? homedir());
  const configDir = place(env.CLAUDE_CONFIG_DIR);
  const claudeHome = configDir ?? join(home, '.claude');
  const codexHome = place(env.CODEX_HOME) ?? join(home, '.codex');
  const isPersonal =
    start === home ||
    [claudeHome, codexHome].some((folder) => start === realPathOf(folder)) ||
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
  const candidates = foldersUp(start, gitRoot).filter((folder) => !isPastHome(folder));
  const marked = candidates.find(
    (folder) => basename(folder) !== '.claude' && PROJECT_MARKS.some((mark) => existsSync(join(folder, mark))),
  );
  const root = marked ?? candidates.find((folder) => folder === gitRoot) ?? start;
  if (gitRoot === undefined) return { root, fromGitRoot: '.' };
  const fromGitRoot = relativePath(gitRoot, root);
  const { mainRoot } = checkoutAt(gitRoot);
  const mainCheckout = mainRoot === gitRoot ? undefined : join(realPathOf(mainRoot), fromGitRoot);
  return { root, gitRoot, fromGitRoot, mainCheckout };
}

function realFolder(path: string): string {
  const real = realPathOf(resolve(path));
  if (statOf(real)?.isDirectory()) return real;
  throw new UserError(`${path} is not a folder.`, 'Give -C the folder of a project.');
}
