// Reads a scope's table, and cuts it to what holds in the folder where Codex started.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { statOf, textAt } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import { foldersUp } from '../../base/paths.ts';
import { isEjected } from '../../model/ejection.ts';
import { layoutOf, inHome, type Scope } from '../../model/layout.ts';
import { type Table, parseTable, NewerTableError } from '../../model/table/table.ts';

type Homes = Parameters<typeof inHome>[1];

/** Errors name the file, and end with the `remedy`. */
export function readTable(path: string, scope: Scope, remedy: () => string): Table {
  // This look also tells a resident that the text has changed.
  if (!statOf(path)) throw new Error(`${path} is missing. ${remedy()}`);
  try {
    return parseTable(readFileSync(path, 'utf8'), scope);
  } catch (error) {
    const message =
      error instanceof NewerTableError
        ? 'is from a newer cc2codex than the runtime. Update cc2codex and run `cc2codex apply`.'
        : `is damaged (${messageOf(error)}). ${remedy()}`;
    throw new Error(`${path} ${message}`, { cause: error });
  }
}

export function tableRemedy(homes: Homes, scope: Scope, root: string): string {
  return isEjectedAt(homes, scope, root)
    ? 'Restore it from git or a backup, or mend it: the README.md beside it shows its rows.'
    : 'Run `cc2codex apply` to write it again.';
}

/** An ejected scope follows no settings, and no advice may name `apply`, which does nothing there. */
export function isEjectedAt(homes: Homes, scope: Scope, root: string): boolean {
  return isEjected(scope, root, (path) => textAt(outputAt(homes, root, path)));
}

/** Where an output path of the project in `root` lies. */
export function outputAt(homes: Homes, root: string, path: string): string {
  return resolve(root, path.startsWith('~/') ? inHome(path, homes) : path);
}

export function lockAt(homes: Homes, scope: Scope, root: string): string {
  return outputAt(homes, root, layoutOf(scope, root).lock);
}

/** The main checkout's local table, with what Codex finds there by itself and cannot find here. */
export function seenFromWorktree(table: Table | undefined): Table | undefined {
  return table && { ...table, instructions: [...(table.instructions ?? []), ...(table.worktreeInstructions ?? [])] };
}

/** What is left of a project's table when Codex starts in one of its packages, whose own entries run too. */
export function seenFromPackage(loadedIn: string, projectDir: string, table: Table): Table {
  const above = foldersUp(loadedIn, projectDir);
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
