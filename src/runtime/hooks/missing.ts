// What to say, and whether to refuse, when a hook could not run at all.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type HookResult, isStopEvent } from '../../claude/rules/hooks/answers.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation } from '../open/invocation.ts';
import { isEjectedAt } from '../open/tables.ts';
import type { Selected } from './select.ts';

/** Python and dash exit with 2, which means "block", when the script itself is not there. Node exits with 1. */
const SCRIPT_NOT_FOUND =
  /^\S+: (?:can't open file |0: (?:cannot|Can't) open )|^Error: Cannot find module '(?:\/|\w:\\)/m;

/** The verdict of a hook that could not run at all, with the fix. Any other stays as it is. */
export function withMissingScript(
  invocation: Invocation,
  { hook: { id, event, scripts = [] }, table }: Selected,
  { label, code, stderr, missingShell }: HookResult & { label: string },
  verdict: Verdict,
): Verdict {
  const didNotStart = missingShell !== undefined || code === 126 || code === 127;
  // A command that first tests for its script, and says nothing, means it to be optional.
  const gone = scripts.find(
    (script) => (didNotStart || stderr.includes(basename(script))) && !existsSync(invocation.resolve(script)),
  );
  if (gone === undefined && !didNotStart && (code === 0 || !SCRIPT_NOT_FOUND.test(stderr))) return verdict;

  const complaint = stderr.split('\n').find((line) => SCRIPT_NOT_FOUND.test(line)) ?? stderr.trim().split('\n').at(-1);
  const sentence =
    missingShell === undefined
      ? `cc2codex: the ${event} hook [${label}] could not run (${gone === undefined ? complaint : `${gone} is gone`}). ` +
        `Restore its script or program, or ${wayToRemove(invocation, table)}.`
      : `cc2codex: the ${event} hook [${label}] could not run. ${missingShell}`;
  const told = { ...verdict, messages: [sentence] };
  // No further turn can bring the script back.
  if (isStopEvent(event)) return { ...told, blocks: [] };
  // `codex exec` prints no hook's message, so the model is told as well.
  const forModel = `${sentence} Tell the user.`;
  if (event === 'PreToolUse' && ((gone ?? missingShell) !== undefined || verdict.blocks.length > 0))
    return { ...verdict, messages: [], blocks: [forModel] };
  const isNews = (event === 'PreToolUse' || gone !== undefined) && invocation.state.claim(`gone:${id}`);
  return isNews ? { ...told, contexts: [...verdict.contexts, forModel] } : told;
}

function wayToRemove(invocation: Invocation, { scope, bundle }: Table): string {
  if (bundle) return `install the plugin ${bundle.name} again`;
  const { projectDir } = invocation;
  const path = invocation.resolve(layoutOf(scope, projectDir).table);
  return isEjectedAt(invocation, scope, projectDir)
    ? `remove the hook from ${path}`
    : 'remove the hook from the Claude setup and run `cc2codex apply`';
}
