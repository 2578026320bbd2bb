// A guard is whatever can refuse a tool call: a deny or ask rule, an agent's limit on tools, or a hook that Claude
// waits for before the call.
import { HOOK_EVENTS, isClaudeEvent } from './hooks.ts';
import type { TableParts } from './table/table.ts';

export function isGuardEvent(event: unknown): boolean {
  return isClaudeEvent(event) && HOOK_EVENTS[event].canRefuseCall === true;
}

export function isGuardHook({
  event,
  handler,
}: {
  event: unknown;
  handler: { async?: unknown; asyncRewake?: unknown };
}): boolean {
  return isGuardEvent(event) && !handler.async && !handler.asyncRewake;
}

export function isGuardRule({ list }: { list: string }): boolean {
  return list === 'deny' || list === 'ask';
}

export function hasGuard({ hooks = [], permissions = [], agents = [] }: TableParts): boolean {
  return (
    hooks.some(isGuardHook) ||
    permissions.some(isGuardRule) ||
    agents.some(({ tools, disallowedTools }) => (tools ?? disallowedTools) !== undefined)
  );
}
