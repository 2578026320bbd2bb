import { fromHome, isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/source-repository.ts';
import type { Generated } from '../../model/generated.ts';
import type { Withheld } from '../../model/kept-out.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Places } from '../../model/places.ts';
import type { Scope } from '../../model/scope.ts';
import { emptyScopeSetup, type Setup } from '../../model/setup.ts';

/** One reading of a setup: what it may look at, and what it has found so far. */
export interface Reading {
  places: Places;
  generated: Generated;
  scopes: ReadonlySet<Scope>;
  /** Readers only add to it. What one needs from another is handed to it. */
  setup: Setup;
  fingerprints: Record<Scope, Map<string, string>>;
  /** Counted for each scope, so that personal files cannot push a project's past a limit. */
  used: Record<Scope, { text: number; files: number; instructions: number; trees: number }>;
  /** The text of each hook script, by scope and real path: many hooks may run one. */
  scripts: Map<string, Script>;
  /** For `claimName` and `isRepeated`: in each scope, the source path of the first with a name. */
  winners: Record<Scope, Map<string, string>>;
  /** The project's files that git commits otherwise than this person has them, by absolute path. */
  ownVersions: Map<string, 'hidden' | 'encrypted'>;
  /** It reads this person's versions of those as the project's. None of its project scope may then be committed. */
  isAsOnDisk?: boolean;
  withheldPlugins: Withheld['plugins'];
}

export interface Script {
  text?: string;
  isExecutable?: boolean;
}

export function startReading(
  { places, generated }: Pick<Reading, 'places' | 'generated'>,
  scopes: Iterable<Scope>,
): Reading {
  return {
    places,
    generated,
    scopes: new Set(scopes),
    setup: perScope(emptyScopeSetup),
    fingerprints: perScope(() => new Map()),
    used: perScope(() => ({ text: 0, files: 0, instructions: 0, trees: 0 })),
    scripts: new Map(),
    winners: perScope(() => new Map()),
    ownVersions: new Map(),
    withheldPlugins: [],
  };
}

export function perScope<T>(valueFor: (scope: Scope) => T): Record<Scope, T> {
  return { project: valueFor('project'), user: valueFor('user'), local: valueFor('local') };
}

/** How items write a path. The user's never depend on the project, and the project's never on the home. */
export function sourcePath({ places: { home, project }, generated }: Reading, path: string, scope: Scope): string {
  // A copy is output too, whose paths say `~/.codex` wherever CODEX_HOME is.
  if (scope === 'user' && isWithin(path, generated.usersPluginCopies)) {
    return `${layoutOf('user').plugins}/${relativePath(generated.usersPluginCopies, path)}`;
  }
  if (project && scope !== 'user') {
    const { top } = repositoryOf(project);
    // The home may be a repository itself, and then personal files lie in it too.
    const near = scope === 'local' && isWithin(home, top) ? project.root : top;
    if (isWithin(path, near)) return relativePath(project.root, path);
  }
  return fromHome(path, home);
}
