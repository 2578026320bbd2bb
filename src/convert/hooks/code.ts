// What a hook's command and scripts show of it. These are searches of text, so they can be wrong either way.
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { programOf, unwrapped } from '../../claude/rules/shell/words.ts';
import { isGuardHook } from '../../model/hooks.ts';
import type { ScopeSetup, Hook } from '../../model/setup.ts';
import type { TableParts } from '../../model/table/table.ts';

/** Programs that print nothing but what their input and arguments hold. */
const TRANSPARENT = new Set(
  `: [ [[ awk basename cat cd cut date dirname echo exit false git grep head jq mkdir printf read sed set sleep tail tee
  test touch tr true wc`.split(/\s+/),
);
const INLINE_PROGRAM = /^(?:(?:ba|z)?sh|node|python[\d.]*|ruby|perl) -\w*[ce] /;
/** A script that loads more code of its own, which was not read. */
const LOADS_CODE =
  /^\s*(?:source|\.|exec) +\S|\b(?:require|from|import)\W+\.\.?\/|^\s*from \.|\bsys\.path\b|require_relative/m;

const KEY_VARIABLE = 'ANTHROPIC_(?:API_KEY|AUTH_TOKEN)';

/** A call that counts on Claude Code's sign-in. A secret scanner names the variables too, but in quotes or in a pattern. */
export const CALLS_ANTHROPIC = new RegExp(
  [
    String.raw`(?:environ|[Ee]nv|ENV)[\w.]*[[(]\s*["']${KEY_VARIABLE}`,
    String.raw`(?:\$\{?|\benv\.|^[ \t]*)${KEY_VARIABLE}\b(?![|=])`,
    String.raw`api\.anthropic\.com/v1|claude[_-]agent[_-]sdk|@anthropic-ai/sdk|^[ \t]*(?:import|from) anthropic\b`,
    String.raw`(?:^|[|;&(] ?)[ \t]*claude (?:-p|--print)\b`,
  ].join('|'),
  'm',
);

/** Whether a scope's table holds a rule or a hook that can ask. */
export function needsAskRelay({ hooks }: ScopeSetup, table: TableParts): boolean {
  const running = new Set(table.hooks?.map(({ id }) => id));
  const hasAskRule = table.permissions?.some(({ list }) => list === 'ask') ?? false;
  return hasAskRule || hooks.some((hook) => running.has(hook.id) && mayAsk(hook));
}

/** Whether a hook's own code answers `ask`. */
export function saysAsk(hook: Hook): boolean {
  return canAsk(hook) && mentions(hook, /permissionDecision/) && mentions(hook, /\b(?:ask|defer)\b/);
}

function canAsk(hook: Hook): boolean {
  return hook.event === 'PreToolUse' && isGuardHook(hook);
}

/** Whether a hook may answer `ask`. One whose code cannot be seen may. */
export function mayAsk(hook: Hook): boolean {
  const { handler, scripts } = hook;
  if (!canAsk(hook)) return false;
  if (handler.type !== 'command') return handler.type === 'http';
  if (saysAsk(hook)) return true;
  if (scripts.length > 0)
    return (
      scripts.some(({ text }) => text !== undefined && LOADS_CODE.test(text)) ||
      scripts.every(({ text }) => text === undefined)
    );
  return parseShell([handler.command, ...(handler.args ?? [])].join(' ')).commands.some(({ words, isIndirect }) => {
    const own = unwrapped(words);
    const isInline = INLINE_PROGRAM.test(`${own.map(({ value }) => value).join(' ')} `);
    return own.length > 0 && !isIndirect && !isInline && !TRANSPARENT.has(programOf(own));
  });
}

/** Its command, and the scripts that the command names. */
export function hookTexts({ handler, scripts }: Hook): string[] {
  const own = handler.type === 'command' ? [handler.command, ...(handler.args ?? [])] : [];
  return [...own, ...scripts.map(({ text }) => text ?? '')];
}

export function mentions(hook: Hook, pattern: RegExp): boolean {
  return hookTexts(hook).some((text) => pattern.test(text));
}
