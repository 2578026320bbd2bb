import { HOOK_EVENTS, type ClaudeEvent } from '../../model/hooks.ts';
import type { JsonObject } from '../../base/json.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { startInBackground } from './background.ts';
import { inCommandFolder } from './folder.ts';
import { runHooks } from './run.ts';
import { isInBackground, selectHooks, type Firing, type Selected } from './select.ts';

/** Runs this entry's hooks for one Claude event, all at once, and merges what they answer. */
export async function fire(
  invocation: Invocation,
  event: ClaudeEvent,
  fields: JsonObject,
  call: ToolCall | undefined = callIn(fields),
): Promise<Verdict> {
  const firing: Firing = { event, fields, call };
  const selected = selectHooks(invocation, firing).map((one) => (call ? inCommandFolder(invocation, one) : one));
  if (selected.length === 0) return verdictOf();

  const isDetached = ({ hook }: Selected): boolean => HOOK_EVENTS[event].isDetached ?? isInBackground(hook.handler);
  const detached = selected.filter(isDetached);
  const awaited = selected.filter((one) => !isDetached(one));
  const started = detached.length > 0 ? await startInBackground(invocation, firing, detached) : verdictOf();
  const verdicts = [started];
  await runHooks(invocation, firing, awaited, (verdict) => verdicts.push(verdict));
  return mergeVerdicts(verdicts);
}

function callIn({ tool_name: name, tool_input: input }: JsonObject): ToolCall | undefined {
  return typeof name === 'string' ? { name, input: input as JsonObject } : undefined;
}
