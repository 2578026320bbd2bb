import { parseShell } from '../../claude/rules/shell/bash.ts';
import { programOf, unwrapped } from '../../claude/rules/shell/words.ts';
import { isGuardHook } from '../../model/guard.ts';
import type { Hook } from '../../model/setup.ts';
import { mentions } from '../hooks/texts.ts';

/** Programs that print nothing but what their input and arguments hold. */
const TRANSPARENT = new Set(
  `: [ [[ awk basename cat cd cut date dirname echo exit false git grep head jq mkdir printf read sed set sleep tail tee
  test touch tr true wc`.split(/\s+/),
);
const INLINE_PROGRAM = /^(?:(?:ba|z)?sh|node|python[\d.]*|ruby|perl) -\w*[ce] /;
/** A script that loads more code of its own, which was not read. */
const LOADS_CODE =
  /^\s*(?:source|\.|exec) +\S|\b(?:require|from|import)\W+\.\.?\/|^\s*from \.|\bsys\.path\b|require_relative/m;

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
