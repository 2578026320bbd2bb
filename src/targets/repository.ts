// The repository: `.codex/`, `.agents/` and `AGENTS.md` of a project, which the team commits.
import { posix } from 'node:path';
import { launcherLine } from '../codex/launcher.ts';
import type { Existing } from '../model/existing.ts';
import { REPOSITORY_ROOT, CODEX_HOME, layoutOf, LOCAL_FOLDER } from '../model/layout.ts';
import type { TableParts } from '../model/table/table.ts';
import type { Target } from '../model/target.ts';
import { traitsOfLayout, type Place } from './files.ts';
import { type Surroundings, withMarks } from './marks.ts';
import { renderScope, startsOrStops, type Site } from './runtime.ts';

export function repositoryTarget(site: Site & Surroundings, existing: Existing): Target {
  const { fromGitRoot } = site;
  const layout = layoutOf('project');
  const place: Place = {
    ...traitsOfLayout(layout, existing.skillsRoot),
    isEverywhere: false,
    hasOwnConfig: true,
    skillPrefix: existing.skillPrefix,
    takenSkillFolders: [...existing.takenSkillFolders, LOCAL_FOLDER],
    forModel: (path) => throughShell(path, fromGitRoot),
    launcherArguments: (server) => launcherLine('project', fromGitRoot, server, ['project', server]),
  };
  return {
    ...place,
    render: (converted) => renderScope(converted, place, site, bindsOtherScopes(converted.table)),
    finish: (converted, outputs) => withMarks(outputs, converted, layout, site),
  };
}

/** Shared output holds no absolute path, so it leaves that to the model's shell. */
export function throughShell(path: string, fromGitRoot: string): string {
  if (path.startsWith(`${CODEX_HOME}/`)) return `\${CODEX_HOME:-$HOME/.codex}${path.slice(CODEX_HOME.length)}`;
  const inRepository = posix.join(fromGitRoot, path);
  return inRepository === '.' ? REPOSITORY_ROOT : `${REPOSITORY_ROOT}/${inRepository}`;
}

/** A project can switch a person's hooks off, and limit what their grants let out of the sandbox. */
function bindsOtherScopes(table: TableParts): boolean {
  const { disableAllHooks, sandbox } = table.settings ?? {};
  return startsOrStops(table) || disableAllHooks === true || (sandbox !== undefined && sandbox.enabled !== false);
}
