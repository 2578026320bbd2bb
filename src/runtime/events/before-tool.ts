// PreToolUse: first the hooks, then the rules on what will really run, then the person.
import { isRefused, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { notePickedSkills } from '../approvals/decision.ts';
import { refusal } from '../guards/refusal.ts';
import { watchCall } from '../hook-files/watch.ts';
import { claudeWrites, noteSkillFiles } from '../hook-files/writes.ts';
import { fireTaskEvents, fireBeforeCalls, type CallAnswers, collectMail } from '../hooks/fire.ts';
import { markSkillsLoaded } from '../hooks/select.ts';
import { type Invocation, withInput } from '../open/invocation.ts';
import { actionOf, rememberShellPatches, type Action } from '../tools/action.ts';
import { keepTaskAddition } from '../tools/agents.ts';
import { keepFiles } from './changes.ts';
import { rewriteOf } from '../tools/rewrite.ts';
import { recordCallStart } from '../transcript/claude.ts';
import { reasonToAsk, seekApproval, rememberAllowed, rememberPatchFolder } from './ask.ts';
import { earlierHalt, noteToolCall, withHalt } from './stop.ts';

const UNCHECKED_REWRITE =
  'A hook changed this call, and a damaged table keeps cc2codex from checking it against every deny rule. Run `cc2codex apply`.';
const RIVAL_REWRITE =
  'Hooks of two scopes changed this patch, and Codex would keep the changes of only one. Send each change as a patch of its own.';

export async function preToolUse(invocation: Invocation): Promise<Verdict> {
  const halt = earlierHalt(invocation);
  if (halt !== undefined) return verdictOf({ blocks: [halt] });
  noteToolCall(invocation);
  rememberPatchFolder(invocation);

  const action = actionOf(invocation);
  const { calls } = action;
  rememberShellPatches(invocation, action);
  recordCallStart(invocation, action);
  const answers = await fireBeforeCalls(invocation, 'PreToolUse', action);
  const { verdict, updates } = answers;
  const ruled = isRefused(verdict) ? verdict : await checkAgainstRules(invocation, action, answers);
  const checked = isRefused(ruled) ? ruled : mergeVerdicts([ruled, await fireTaskEvents(invocation, calls)]);
  if (!isRefused(checked)) {
    markSkillsLoaded(invocation, calls);
    notePickedSkills(invocation, calls);
    noteSkillFiles(
      invocation,
      calls.flatMap(({ file }) => file ?? []),
    );
  }
  for (const call of calls) keepTaskAddition(invocation, call, updates.get(call));
  return withHalt(invocation, { ...checked, contexts: [...checked.contexts, ...collectMail(invocation)] });
}

/**
 * The rules judge what will run, which is the rewritten call. Of two entries' rewrites Codex takes the later, as Claude
 * does of two hooks', so each entry checks its own against the rules of every scope.
 */
async function checkAgainstRules(
  original: Invocation,
  originalAction: Action,
  { verdict, updates, unallowed }: CallAnswers,
): Promise<Verdict> {
  const deny = (reason: string): Verdict => ({ ...verdict, blocks: [reason] });
  const rewrite = rewriteOf(original, originalAction.calls, updates);
  if (typeof rewrite === 'string') return deny(rewrite);
  if (rewrite && original.isIncomplete) return deny(UNCHECKED_REWRITE);
  const hasManyChanges = original.payload.tool_name === 'apply_patch' && originalAction.calls.length > 1;
  if (rewrite && hasManyChanges && !original.claimForEvent('rewrite')) return deny(RIVAL_REWRITE);

  const invocation = rewrite ? withInput(original, rewrite) : original;
  const action = rewrite ? actionOf(invocation) : originalAction;
  if (rewrite) rememberShellPatches(invocation, action);
  const reason = refusal(invocation, action);
  if (reason !== undefined) return deny(reason);
  const passed = { ...verdict, updatedInput: rewrite };
  const writes = claudeWrites(invocation, action);
  const question = reasonToAsk(invocation, action, passed, writes.question);
  rememberAllowed(invocation, action, question === undefined ? unallowed : originalAction.calls);
  const approval = question === undefined ? verdictOf() : await seekApproval(invocation, action, question);
  if (!isRefused(approval)) {
    keepFiles(invocation, action);
    await watchCall(invocation, action, writes.paths);
  }
  return mergeVerdicts([passed, approval]);
}
