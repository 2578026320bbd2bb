import { PERMISSION_KEYS } from '../codex/trust-risks.ts';
import { CODEX_HOME, type Layout, LOCAL_OUTPUTS, OPTIONS_FILE, type OutputPath } from '../model/layout.ts';
import type { Scope } from '../model/scope.ts';
import type { Claim } from './claim.ts';

/** One scope and the places where it may write. A lock comes with a clone, so it is believed only about these. */
export interface Territory {
  scope: Scope;
  layout: Layout;
}

const UNSAFE_PATH = /(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i;
const UNSAFE_ON_WINDOWS = /[\\:]/;
/** A report there would be read as part of a setup, or lie among our other output. */
const SETUP_PATH =
  /(^|\/)(\.claude|\.agents|\.codex\/(agents|cc2codex|skills))\/|(^|\/)(CLAUDE|AGENTS|SKILL)(\.\w+)?\.md$/i;
const FORBIDDEN_KEYS = new Set([...PERMISSION_KEYS, 'projects', 'hooks', 'model', 'model_provider', 'model_providers']);

const OPTIONS_FILES: Partial<Record<Scope, OutputPath>> = { project: OPTIONS_FILE, user: `~/${OPTIONS_FILE}` };

export function skillRootsOf(scope: Scope): [usual: OutputPath, other: OutputPath] {
  return scope === 'user' ? ['~/.agents/skills', `${CODEX_HOME}/skills`] : ['.agents/skills', '.codex/skills'];
}

export function journalOf(layout: Layout): OutputPath {
  return `${layout.own}/unfinished-run.jsonl`;
}

function isSafePath(path: string): boolean {
  return !UNSAFE_PATH.test(path) && !(process.platform === 'win32' && UNSAFE_ON_WINDOWS.test(path));
}

/** A place where nobody else keeps files. */
export function isReserved({ layout }: Territory, path: OutputPath): boolean {
  if (path === layout.runtime || path === layout.mcpLauncher) return true;
  if (!path.startsWith(`${layout.own}/`) || path === layout.lock || path === journalOf(layout)) return false;
  return layout.own.startsWith(LOCAL_OUTPUTS) || !path.startsWith(`${LOCAL_OUTPUTS}/`);
}

/** Whether `--report` may name this path from the project's root. It must mean the same on every system. */
export function isReportPath(path: string): boolean {
  return path.endsWith('.md') && !/^~\/|[\\:\x00-\x1f]/.test(path) && isSafePath(path) && !SETUP_PATH.test(path);
}

/** A place that only `--report` can name. */
export function isChosenReport({ scope, layout }: Territory, path: OutputPath): boolean {
  return scope === 'project' && path !== layout.report && isReportPath(path);
}

function isUsualFile(territory: Territory, path: OutputPath): boolean {
  const { scope, layout } = territory;
  return (
    [...skillRootsOf(scope), layout.agents].some((folder) => path.startsWith(`${folder}/`)) ||
    [layout.report, layout.rules, OPTIONS_FILES[scope]].includes(path) ||
    isReserved(territory, path)
  );
}

export function mayClaim(territory: Territory, claim: Claim): boolean {
  const { layout } = territory;
  const { path } = claim;
  switch (claim.type) {
    case 'file':
      if (!isSafePath(path)) return false;
      if (claim.hash !== undefined) return isUsualFile(territory, path);
      return path === layout.report || isReserved(territory, path) || isChosenReport(territory, path);
    case 'block':
      return path === layout.agentsMd;
    case 'key':
      return path === layout.config && claim.key.length > 0 && !FORBIDDEN_KEYS.has(claim.key[0] ?? '');
    case 'hookEntry':
      return path === layout.hooks;
  }
}

/** Whether a scope may have changed `path`, and so have left a staged copy or an empty folder near it. */
export function mayTouch(territory: Territory, path: OutputPath): boolean {
  const { config, hooks, agentsMd, lock } = territory.layout;
  if ([config, hooks, agentsMd, lock].includes(path)) return true;
  return isSafePath(path) && (isUsualFile(territory, path) || isChosenReport(territory, path));
}
