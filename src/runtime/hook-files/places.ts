// Where a hook keeps its files under `.claude/`, which to Codex's sandbox is a folder like any other.
import { basename, join, resolve } from 'node:path';
import { applying, unique, uniqueBy } from '../../base/collections.ts';
import { slashed } from '../../base/paths.ts';
import { isGuardHook } from '../../model/hooks.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { HookPlace, Invocation } from '../open/invocation.ts';

/** The last `.claude` in a path, and what follows it. A worktree in there is a project of its own. */
const IN_CLAUDE_FOLDER = /^(.*)\/\.claude(?:\/(?!worktrees(?:\/|$))(.*))?$/i;
/** Scripts load their neighbours' files, so `hooks/pre/a.sh` has all of `hooks`. */
const TOP_FOLDER = /^(?:(?:skills|plugins)\/)?[^/]+(?=\/)/;
/** As in `cd .claude/hooks && npm start`, but not after `>`. The look ahead spares most looks back. */
const NAMED_FOLDER =
  /(?=~\/|HOME|\.claude)(?<!>\s*[^\s>]*)(~\/|HOME\}?"?\/)?(\.claude\/(?:skills\/)?[\w-]+)(?![\w.-])/g;

/** `rest` is empty for the `.claude` itself. */
export function inClaudeFolder(path: string): { root: string; rest: string } | undefined {
  const [, root, rest = ''] = IN_CLAUDE_FOLDER.exec(slashed(path)) ?? [];
  return root === undefined ? undefined : { root: resolve(`${root}/`), rest };
}

/** A linked worktree may have a script of its own, or run the main checkout's. */
export function scriptsOf(invocation: Invocation, { scripts = [] }: Pick<TableHook, 'scripts'>): string[] {
  const inProject = scripts.flatMap((path) => (path.startsWith('~/') ? [] : resolve(invocation.projectDir, path)));
  return unique([...inProject, ...scripts.map((path) => invocation.resolve(path))]);
}

export function placesOf(invocation: Invocation, hook: TableHook): HookPlace[] {
  const { handler, plugin } = hook;
  if (handler.type !== 'command') return [];
  const { projectDir, home } = invocation;
  const ofScripts = scriptsOf(invocation, hook).flatMap(placeAround);
  const named =
    ofScripts.length > 0 ? [] : [...[handler.command, ...(handler.args ?? [])].join(' ').matchAll(NAMED_FOLDER)];
  return uniquePlaces([
    ...ofScripts,
    ...named.flatMap(([, isInHome, folder = '']) => placeAround(join(isInHome ? home : projectDir, folder, 'script'))),
    ...applying(
      plugin !== undefined && isGuardHook(hook) && { root: projectDir, folder: join(projectDir, '.claude'), plugin },
    ),
  ]);
}

function placeAround(script: string): HookPlace[] {
  const { root, rest = '' } = inClaudeFolder(script) ?? {};
  return root === undefined ? [] : [{ root, folder: join(root, '.claude', TOP_FOLDER.exec(rest)?.[0] ?? '') }];
}

export function placeKey({ folder, plugin = '' }: HookPlace): string {
  return `${plugin}:${folder}`;
}

export function uniquePlaces(places: HookPlace[]): HookPlace[] {
  return uniqueBy(places, placeKey);
}

export function isRuleFileOf(plugin: string, path: string): boolean {
  return basename(path).toLowerCase().startsWith(`${plugin.toLowerCase()}.`);
}
