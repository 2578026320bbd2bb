// A call that the runtime changes by itself. Of the entries' rewrites Codex takes the last, so they all translate alike,
// and give way to one whose hook changed the call.
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../base/json.ts';
import { isRefused, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { awaitReports, report, STARTED } from '../open/entries.ts';
import { type Invocation, withInput } from '../open/invocation.ts';
import { otherTablesWith } from '../prompt/shell.ts';

export type Handler = (invocation: Invocation) => Promise<Verdict>;

interface Translation {
  /** The input that hooks and rules see. */
  seen: JsonObject;
  /** The input that Codex runs, given what a hook made of the call. */
  run: (changed?: JsonObject) => JsonObject;
}

const CHANGED = 'changed';

/** For PreToolUse. */
export async function translated(
  invocation: Invocation,
  handle: Handler,
  { seen, run }: Translation,
): Promise<Verdict> {
  report(invocation, 'translation', STARTED);
  const verdict = await handle(withInput(invocation, seen));
  report(invocation, 'translation', verdict.updatedInput ? CHANGED : 'kept');
  if (isRefused(verdict)) return verdict;
  if (!verdict.updatedInput) {
    const reports = await awaitReports(invocation, 'translation', otherTablesWith(invocation, 'PreToolUse'));
    if (reports.includes(CHANGED)) return verdict;
  }
  const input = run(verdict.updatedInput);
  return { ...verdict, updatedInput: isDeepStrictEqual(input, invocation.payload.tool_input) ? undefined : input };
}
