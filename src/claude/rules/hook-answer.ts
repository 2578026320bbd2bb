import { HOOK_EVENTS, type ClaudeEvent } from '../../model/hook-events.ts';
import { parseHookStdout, type HookJson } from './hook-json.ts';
import { verdictOf, type Verdict } from './hook-verdict.ts';

/** How a hook ended. */
export interface HookResult {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Why it gave no exit code: `timed out after 5 s`. */
  failure?: string;
  /** The shell that it could not be started without, and how to get it. */
  missingShell?: string;
}

export interface Answering {
  event: ClaudeEvent;
  /** The command or the address, as Claude names the hook in a reason. */
  label: string;
  blocksOnFailure?: boolean;
}

const DEFAULT_REASON = 'Blocked by hook';

/** Claude's output contract: what one hook's exit code, stdout and stderr mean on its event. */
export function readAnswer(hook: Answering, result: HookResult): Verdict {
  if (result.failure !== undefined) return failed(hook, result.failure);
  const { event, label } = hook;
  const { json, text, error } = parseHookStdout(event, result.stdout);
  const stderr = result.stderr.trim();
  const verdict = json ? readJson(event, json) : verdictOf();

  if (result.code === 2) {
    const reason = `[${label}]: ${stderr || 'No stderr output'}`;
    if (!HOOK_EVENTS[event].canBlock) verdict.messages.push(`${event} hook ${reason}`);
    else if (verdict.blocks.every((block) => block === DEFAULT_REASON)) verdict.blocks = [reason];
    return verdict;
  }
  if (error) return failed(hook, error);
  if (result.code !== 0 && (!json || (hook.blocksOnFailure && verdict.blocks.length === 0))) {
    return failed(hook, `exited with ${result.code}${stderr && `: ${stderr}`}`);
  }
  if (text && HOOK_EVENTS[event].textIsContext) verdict.contexts.push(text);
  return verdict;
}

/** A failure never blocks these: it would only come again after each further turn. */
export function isStopEvent(event: ClaudeEvent): boolean {
  return event === 'Stop' || event === 'SubagentStop';
}

function failed({ event, label, blocksOnFailure }: Answering, cause: string): Verdict {
  const sentence = `${event} hook [${label}] ${cause}`;
  const { canBlock, canRefuseCall } = HOOK_EVENTS[event];
  const blocks = blocksOnFailure && !isStopEvent(event) && (canBlock ?? canRefuseCall);
  return verdictOf(blocks ? { blocks: [sentence] } : { messages: [sentence] });
}

function readJson(event: ClaudeEvent, json: HookJson): Verdict {
  const specific = json.hookSpecificOutput ?? {};
  const { permissionDecision, permissionDecisionReason, decision } = specific;
  const verdict = verdictOf({
    contexts: filled(specific.additionalContext),
    messages: filled(json.systemMessage),
    updatedInput: specific.updatedInput ?? decision?.updatedInput,
    updatedOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
    isAllowed:
      permissionDecision === 'allow' ||
      decision?.behavior === 'allow' ||
      (event === 'PreToolUse' && json.decision === 'approve'),
  });
  const reason = (...texts: (string | undefined)[]): string => filled(...texts)[0] ?? DEFAULT_REASON;

  if (permissionDecision === 'deny') verdict.blocks.push(reason(permissionDecisionReason, json.reason));
  else if (decision?.behavior === 'deny') verdict.blocks.push(reason(decision.message));
  else if (json.decision === 'block' && HOOK_EVENTS[event].canBlock) verdict.blocks.push(reason(json.reason));

  if (permissionDecision === 'ask' || permissionDecision === 'defer') verdict.ask = permissionDecisionReason ?? '';
  if (decision?.behavior === 'deny' && decision.interrupt) verdict.halt = reason(decision.message);
  if (json.continue === false && event !== 'SessionStart') {
    verdict.halt = filled(json.stopReason)[0] ?? `Stopped by a ${event} hook`;
  }
  return verdict;
}

function filled(...texts: (string | undefined)[]): string[] {
  return texts.filter((text): text is string => Boolean(text?.trim()));
}
