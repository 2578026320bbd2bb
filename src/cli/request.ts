import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { findPlaces } from '../host/places.ts';
import { ancestorsOf } from '../host/source-paths.ts';
import { UserError } from '../model/errors.ts';
import type { Places } from '../model/places.ts';
import { SCOPES, type Scope } from '../model/scope.ts';
import { openDestination, type Destination } from './destination/index.ts';
import type { Flags } from './flags.ts';
import { VERSION } from './version.ts';

/** What a command line asks for, and where. */
export interface Request {
  flags: Flags;
  places: Places;
  startDir: string;
  /** The project's folder as the user reached it through a link. Codex trusts each spelling apart. */
  projectAlias?: string;
  scopes: Scope[];
}

const SCOPES_OF: Record<NonNullable<Flags['scope']>, readonly Scope[]> = {
  all: SCOPES,
  project: ['project'],
  user: ['user'],
};

export function requestOf(flags: Flags, defaultScopes: readonly Scope[] = SCOPES): Request {
  const directory = resolve(flags.directory ?? '.');
  const places = findPlaces(directory, process.env);
  const asked = flags.scope ? SCOPES_OF[flags.scope] : defaultScopes;
  const scopes = asked.filter((scope) => scope === 'user' || places.project);
  if (scopes.length === 0) {
    throw new UserError(
      'There is no project here, only your home setup.',
      'Name a project with -C DIR, or use --scope user.',
    );
  }
  const projectFlag = (['plugin', 'report'] as const).find((flag) => flags[flag] !== undefined);
  if (projectFlag && !scopes.includes('project')) {
    throw new UserError(`--${projectFlag} writes into a project.`, 'Run it in a project, without --scope user.');
  }
  const startDir = realpathSync(directory);
  // A plugin's name has no slash, so anything with one is a folder.
  const plugin = flags.plugin?.map((named) => {
    const folder = resolve(startDir, named);
    return /[\\/]|^\.\.?$/.test(named) || existsSync(resolve(folder, '.claude-plugin')) ? folder : named;
  });
  return { flags: { ...flags, plugin }, places, startDir, scopes, projectAlias: aliasOf(flags, places) };
}

export function destinationOf({ places, projectAlias }: Request): Destination {
  return openDestination(places, VERSION, projectAlias);
}

function aliasOf({ directory = '.' }: Flags, { project }: Places): string | undefined {
  const typed = resolve(process.env.PWD ?? '.', directory);
  const alias = ancestorsOf(typed).find((folder) => existsSync(folder) && realpathSync(folder) === project?.root);
  return alias === project?.root ? undefined : alias;
}
