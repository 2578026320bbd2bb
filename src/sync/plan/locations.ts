import { PERMISSION_KEYS } from '../../codex/trust-risks.ts';
import {
  isReportPath,
  programsOf,
  isSafePath,
  type Layout,
  LOCAL_OUTPUTS,
  type OutputPath,
} from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import { TOOL_FILES } from '../../model/tool-configs.ts';
import type { Claim } from './claim.ts';

/** One scope and the places where it may write. A lock comes with a clone, so it is believed only about these. */
export interface ScopeLayout {
  scope: Scope;
  layout: Layout;
}

const FORBIDDEN_KEYS = new Set([...PERMISSION_KEYS, 'projects', 'hooks', 'model', 'model_provider', 'model_providers']);

/** A place where nobody else keeps files. */
export function isReserved({ scope, layout }: ScopeLayout, path: OutputPath): boolean {
  if (scope === 'project' && TOOL_FILES.configs.includes(path)) return true;
  if (programsOf(layout).includes(path)) return true;
  if (!path.startsWith(`${layout.own}/`) || path === layout.lock || path === layout.journal) return false;
  return layout.own.startsWith(LOCAL_OUTPUTS) || !path.startsWith(`${LOCAL_OUTPUTS}/`);
}

/** A place that only `--report` can name. */
export function isChosenReport({ scope, layout }: ScopeLayout, path: OutputPath): boolean {
  return scope === 'project' && path !== layout.report && isReportPath(path);
}

function isToolList({ scope }: ScopeLayout, path: OutputPath): boolean {
  return scope === 'project' && TOOL_FILES.lists.includes(path);
}

function isUsualFile(owner: ScopeLayout, path: OutputPath): boolean {
  const { layout } = owner;
  return (
    [...layout.skillRoots, layout.agents].some((folder) => path.startsWith(`${folder}/`)) ||
    [layout.report, layout.rules, layout.options].includes(path) ||
    isReserved(owner, path)
  );
}

export function mayClaim(owner: ScopeLayout, claim: Claim): boolean {
  const { layout } = owner;
  const { path } = claim;
  switch (claim.type) {
    case 'file':
      if (!isSafePath(path)) return false;
      if (claim.hash !== undefined) return isUsualFile(owner, path);
      return path === layout.report || isReserved(owner, path) || isChosenReport(owner, path);
    case 'block':
      return path === layout.agentsMd || isToolList(owner, path);
    case 'key':
      return path === layout.config && claim.key.length > 0 && !FORBIDDEN_KEYS.has(claim.key[0] ?? '');
    case 'hookEntry':
      return path === layout.hooks;
  }
}

/** Whether a scope may have changed `path`, and so have left a staged copy or an empty folder near it. */
export function mayTouch(owner: ScopeLayout, path: OutputPath): boolean {
  const { config, hooks, agentsMd, lock } = owner.layout;
  if ([config, hooks, agentsMd, lock].includes(path) || isToolList(owner, path)) return true;
  return isSafePath(path) && (isUsualFile(owner, path) || isChosenReport(owner, path));
}
