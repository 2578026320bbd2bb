// The changed files that a hook may load. What a script loads cannot be known, so these are all that lie beside it.
import { posix } from 'node:path';
import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { isGuardHook } from '../../model/hooks.ts';
import { fromOutside, idFromOutside } from '../../model/packages.ts';
import type { Detail, SinceRemark } from '../../model/since.ts';
import { PROGRAM_FILE, type TableHook } from '../../model/table/guards.ts';
import type { TableParts } from '../../model/table/table.ts';
import type { Comparison } from './base.ts';

/** Scripts load their neighbours' files, so `.claude/hooks/pre/a.sh` has all of `.claude/hooks`. */
const CLAUDE_FOLDER = /^.*\.claude\/(?:(?:skills|plugins)\/)?[^/]+(?=\/)/;
const NAMED_IN_COMMAND = /\.claude\/(?:skills\/)?[\w-]+(?![\w.-])/g;

/** Where a program lies that a command gives by name. */
const RUN_BY_NAME: [RegExp, (name: string) => string[]][] = [
  [/\b(?:python[\d.]*|uv run) -m (\w+)/, (name) => [name, `${name}.py`, `src/${name}`]],
  [/\b(?:npm|pnpm|yarn|bun run) /, () => ['package.json']],
  [/\bmake /, () => ['Makefile']],
  [/\bjust /, () => ['justfile']],
];

/** `told` are the files that need no second mention. */
export function filesBesideHooks(
  comparison: Comparison,
  tables: { folder: string; table: TableParts }[],
  told: Set<string>,
): SinceRemark[] {
  const found = tables.flatMap(({ folder, table }) =>
    (table.hooks ?? []).flatMap((hook) =>
      foldersOf(hook, table).flatMap((own) => {
        const path = fromOutside(folder, own);
        const files = neighboursIn(comparison, path, own, hook).filter(({ name }) => !told.has(name));
        return files.length > 0 ? { path, files, id: idFromOutside(folder, hook.id), isGuard: isGuardHook(hook) } : [];
      }),
    ),
  );
  return [...groupBy(found, ({ path }) => path)].map(([path, hooks]) => {
    const guards = hooks.filter(({ isGuard }) => isGuard);
    return {
      code: guards.length > 0 ? 'beside-guard' : 'beside-hook',
      path,
      details: uniqueBy(
        hooks.flatMap(({ files }) => files),
        ({ name, change }) => `${change} ${name}`,
      ),
      items: unique((guards.length > 0 ? guards : hooks).map(({ id }) => id)),
    };
  });
}

/** Any folder of the project may hold a script, so outside `.claude` only a guard's counts. */
function foldersOf(hook: TableHook, { plugins = [] }: TableParts): string[] {
  const { scripts = [], handler } = hook;
  if (handler.type !== 'command') return [];
  const plugin = plugins.find(({ name }) => name === hook.plugin);
  const ofScripts = scripts.flatMap(
    (path) => CLAUDE_FOLDER.exec(path)?.[0] ?? (isGuardHook(hook) ? posix.dirname(path) : []),
  );
  if (plugin) return [plugin.root, '.claude'];
  const command = [handler.command, ...(handler.args ?? [])].join(' ');
  const ofRunners = isGuardHook(hook)
    ? RUN_BY_NAME.flatMap(([pattern, paths]) => {
        const match = pattern.exec(command);
        return match ? paths(match[1] ?? '') : [];
      })
    : [];
  return unique([...ofScripts, ...(command.match(NAMED_IN_COMMAND) ?? []), ...ofRunners]);
}

function neighboursIn(comparison: Comparison, path: string, own: string, { plugin }: TableHook): Detail[] {
  // A plugin keeps its rules there, as in `.claude/hookify.no-rm.local.md`.
  if (plugin !== undefined && own === '.claude')
    return comparison.within(path).filter(({ name }) => name.startsWith(`${path}/${plugin}.`));
  // All of the project lies beside a script at its root.
  if (!/^\.\.?(?:\/\.\.)*$/.test(own)) return comparison.within(path);
  return comparison.files.filter(({ name }) => posix.dirname(name) === path && PROGRAM_FILE.test(name));
}
