import { join } from 'node:path';
import { foldersUp } from '../base/paths.ts';
import type { Table } from '../model/table/table.ts';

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
