import { existsSync, readFileSync, appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import { slashed, foldersUp } from '../../base/paths.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { EJECTED_FILE } from '../../model/ejection.ts';
import type { Scope } from '../../model/scope.ts';
import { type Table, parseTable, NewerTableError } from '../../model/table/table.ts';
import type { SessionState } from './invocation.ts';
import { OWNER_ONLY } from './state.ts';

export const RESTORE = 'Run `cc2codex apply` to write it again.';

/** Reads one scope's table. Its absence is a fault only when `isExpected` says so. Errors name the file and the fix. */
export function readTable(path: string, scope: Scope, isExpected: () => boolean): Table | undefined {
  if (!existsSync(path)) {
    if (isExpected())
      throw new Error(`${path} is missing. ${isEjected(path) ? 'Restore it from git or a backup.' : RESTORE}`);
    return undefined;
  }
  try {
    return parseTable(readFileSync(path, 'utf8'), scope);
  } catch (error) {
    const message =
      error instanceof NewerTableError
        ? 'is from a newer cc2codex than the runtime. Update cc2codex and run `cc2codex apply`.'
        : `is damaged (${messageOf(error)}). ${fixFor(path)}`;
    throw new Error(`${path} ${message}`, { cause: error });
  }
}

function fixFor(path: string): string {
  return isEjected(path) ? 'Mend it: the README.md beside it shows its rows.' : RESTORE;
}

/** Then no advice may name `apply`, which does nothing there. */
export function isEjected(tablePath: string): boolean {
  return existsSync(join(dirname(tablePath), EJECTED_FILE));
}

// The tables of bundles. Each announces its own as a conversation starts, so that every entry knows the others.

const ANNOUNCED = 'bundles';

/** The table of the bundle that is installed in `root`, with absolute paths. */
export function readBundleTable(root: string): Table {
  try {
    const table = readTable(join(root, bundleLayout('.').table), 'user', () => true);
    const inJson = (path: string): string => JSON.stringify(`${path}/`).slice(0, -1);
    const [expected, real] = [inJson(table?.bundle?.root ?? root), inJson(slashed(root))];
    const placed = JSON.parse(JSON.stringify(table).replaceAll(expected, () => real)) as Table;
    return { ...placed, bundle: placed.bundle && { ...placed.bundle, installedIn: root } };
  } catch (error) {
    throw new Error(messageOf(error).replace(RESTORE, 'Install the plugin again.'), { cause: error });
  }
}

/** The bundles whose entries run in this conversation, without the one in `own`, which is announced to them. */
export function otherBundles(state: SessionState, own: string | undefined): Table[] {
  const roots = unique(textAt(join(state.folder, ANNOUNCED))?.split('\n').filter(Boolean) ?? []);
  if (own !== undefined && !roots.includes(own)) announce(state, own);
  return roots.flatMap((root) => {
    try {
      return root === own ? [] : readBundleTable(root);
    } catch {
      // It was updated or removed since. A damaged one is reported by its own entry.
      return [];
    }
  });
}

function announce(state: SessionState, root: string): void {
  try {
    appendFileSync(state.path(ANNOUNCED), `${root}\n`, OWNER_ONLY);
  } catch {
    // The bundle works alone too.
  }
}

/** What is left of a project's table when Codex starts in one of its packages, whose own entries run too. */
export function asSeenFrom(startDir: string, projectDir: string, table: Table): Table {
  const above = foldersUp(startDir, projectDir);
  const around = (table.packages ?? []).filter(({ folder }) => above.includes(join(projectDir, folder)));
  if (around.length === 0) return table;
  const replaced = {
    skill: around.flatMap(({ skills }) => skills ?? []),
    agent: around.flatMap(({ agents }) => agents ?? []),
  };
  const seen: Table = {
    ...table,
    hooks: table.hooks?.filter(({ owner }) => !owner || !replaced[owner.kind].includes(owner.name)),
    skills: table.skills?.filter((row) => row.package === undefined && !replaced.skill.includes(row.name)),
    agents: table.agents?.filter(({ name }) => !replaced.agent.includes(name)),
    instructions: table.instructions?.filter((row) => row.package === undefined),
  };
  if (!around.some(({ hasSettings }) => hasSettings)) return seen;
  const follows = { ...table.follows, settings: [] };
  return {
    ...seen,
    follows,
    hooks: seen.hooks?.filter(({ owner }) => owner),
    permissions: undefined,
    settings: undefined,
  };
}
