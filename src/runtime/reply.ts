// A verdict as Codex's answer, and how that gets there. JSON on stdout can say the most, but Codex cannot read it behind a line that the
// shell's start-up file printed. An exit code always arrives, and on some events plain text does.
import { shortHash } from '../base/hash.ts';
import { type JsonObject, contentText } from '../base/json.ts';
import type { Verdict } from '../claude/rules/hooks/verdict.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { REFUSAL_CODE } from '../model/protocol.ts';
import type { Invocation } from './open/invocation.ts';
import { isPowerShell, knownStartUpOutput, probeStartUp } from './system/shells.ts';

/** Text for stdout, or the reason of a refusal that goes by exit code. */
export type Reply = { stdout: string } | { refusal: string };

/** The exit code, and what is said with it: on stdout with 0, and otherwise on stderr. */
export function exitOf(reply: Reply): { code: number; said: string } {
  return 'stdout' in reply ? { code: 0, said: reply.stdout } : { code: REFUSAL_CODE, said: `${reply.refusal}\n` };
}

/** The fields of `codexAnswer` that matter here. */
interface CodexAnswer {
  systemMessage?: string;
  stopReason?: string;
  reason?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecisionReason?: string;
    updatedInput?: JsonObject;
    decision?: { message?: string };
  };
}

const REFUSES_CALL: CodexEvent[] = ['PreToolUse', 'PermissionRequest'];
const TAKES_PLAIN_TEXT: CodexEvent[] = ['SessionStart', 'UserPromptSubmit', 'SubagentStart'];

/**
 * The verdict in the fields that Codex accepts on this event. Codex discards a whole answer, denial and all, for one
 * field too many or an empty reason. `updatedInput` must already be in Codex's terms.
 */
export function codexAnswer(event: CodexEvent, verdict: Verdict): JsonObject {
  const { halt, blocks, contexts, messages } = verdict;
  const additionalContext = answerText(contexts);
  const reason = answerText(blocks) ?? 'Blocked by hook';
  const systemMessage = answerText(messages);
  const specific = (fields: JsonObject): JsonObject =>
    Object.values(fields).some((value) => value !== undefined)
      ? { systemMessage, hookSpecificOutput: { hookEventName: event, ...fields } }
      : { systemMessage };
  const stop = (why: string): JsonObject => ({ systemMessage, continue: false, stopReason: answerText([why]) });
  const block = blocks.length > 0 ? { decision: 'block', reason } : undefined;

  switch (event) {
    case 'PreToolUse':
      return specific({ ...toolDecision(verdict, reason), additionalContext });
    case 'PermissionRequest':
      if (block) return specific({ decision: { behavior: 'deny', message: reason } });
      return specific({ decision: verdict.isAllowed ? { behavior: 'allow' } : undefined });
    case 'PostToolUse':
      return { ...specific({ additionalContext }), ...block };
    case 'UserPromptSubmit':
      if (halt !== undefined) return stop(halt);
      return block ? { systemMessage, ...block } : specific({ additionalContext });
    case 'SessionStart':
    case 'SubagentStart':
      return specific({ additionalContext });
    case 'Stop':
    case 'SubagentStop':
      return halt === undefined ? { systemMessage, ...block } : stop(halt);
    case 'PreCompact':
      return halt !== undefined || block ? stop(halt ?? reason) : { systemMessage };
    case 'PostCompact':
      return { systemMessage };
    default:
      return {};
  }
}

function toolDecision({ blocks, updatedInput }: Verdict, reason: string): JsonObject {
  if (blocks.length > 0) return { permissionDecision: 'deny', permissionDecisionReason: reason };
  // To Codex this `allow` only means "take the new input". It skips no approval.
  return updatedInput ? { permissionDecision: 'allow', updatedInput } : {};
}

/** Nothing when there is no text. Half a surrogate pair becomes U+FFFD, since Codex's JSON parser rejects it. */
function answerText(texts: string[]): string | undefined {
  const text = texts.filter((part) => /[^\s\u0085]/.test(part)).join('\n\n');
  return text ? Buffer.from(text).toString() : undefined;
}

/**
 * Only hook.sh is known to pass an exit code on as a refusal. Any other start gets JSON, unless Codex could not read
 * that: then a tool call can still be refused, since every entry holds a call when the runtime fails.
 */
export function replyWith(
  event: CodexEvent,
  json: JsonObject,
  isThroughScript: boolean,
  invocation?: Invocation,
): Reply {
  const answer = json as CodexAnswer;
  const text = JSON.stringify(json);
  const asJson = { stdout: text === '{}' ? '' : `${text}\n` };

  const { systemMessage: message, hookSpecificOutput: specific = {} } = answer;
  const reason = answer.reason ?? specific.permissionDecisionReason ?? specific.decision?.message;
  const isWholeAnswer = (message ?? specific.additionalContext) === undefined;
  const canRefuse = isThroughScript || event === 'PreToolUse';
  if (reason !== undefined && canRefuse && (isWholeAnswer || REFUSES_CALL.includes(event))) {
    // All that goes by exit code reaches the model, and a message is for the person alone.
    const prefersCode = isThroughScript && message === undefined;
    const isByCode = prefersCode ? !isPowerShell() : probeStartUp(invocation?.state) !== '';
    return isByCode ? { refusal: paragraphs(reason, specific.additionalContext, message) } : asJson;
  }

  // A block must not rest on what the shell did earlier.
  const known = event === 'SessionStart' || reason !== undefined ? undefined : knownStartUpOutput(invocation?.state);
  const printed = known ?? (text !== '{}' || event === 'SessionStart' ? probeStartUp(invocation?.state) : '');
  if (printed === '') return asJson;
  const blocking = reasonBehindNoise(event, answer, printed, invocation);
  if (blocking !== undefined && canRefuse) return { refusal: blocking };
  if (!TAKES_PLAIN_TEXT.includes(event)) return asJson;
  const isNews = event === 'SessionStart' && (invocation?.state.claim(`start-up-notice:${isThroughScript}`) ?? true);
  // What was printed may lack its line end.
  return {
    stdout: `\n${paragraphs(specific.additionalContext, isNews ? noiseNotice(printed, isThroughScript) : undefined)}`,
  };
}

/** The nearest that an exit code comes to the answer. */
function reasonBehindNoise(
  event: CodexEvent,
  { reason, stopReason, hookSpecificOutput: { additionalContext: context, updatedInput } = {} }: CodexAnswer,
  printed: string,
  invocation?: Invocation,
): string | undefined {
  if (event === 'UserPromptSubmit') return reason ?? stopReason;
  if (!invocation || !event.endsWith('ToolUse')) return reason;
  const { state, payload } = invocation;
  const waiting = `context:${invocation.entry}:${payload.tool_use_id}`;
  if (event === 'PostToolUse') {
    // A block replaces the tool's result, so that goes along.
    const contexts = paragraphs(contentText(state.read(waiting)), context);
    return contexts === '' ? reason : paragraphs(reason ?? toolResultText(invocation), contexts);
  }
  // Codex takes this for broken JSON, and refuses the call without saying why.
  if (/^[[{]/.test(printed)) return noiseNotice(printed, true);
  if (context !== undefined) state.write(waiting, context);
  return updatedInput && askForRewritten(invocation, updatedInput);
}

function toolResultText({ payload: { tool_response: response } }: Invocation): string {
  return contentText(response) || contentText((response as JsonObject | undefined)?.content);
}

/** The model must make the changed call itself. That one passes, even if the hook would change it once more. */
function askForRewritten({ state, payload }: Invocation, input: JsonObject): string | undefined {
  const keyOf = (one?: JsonObject): string => `rewritten:${shortHash(JSON.stringify(one?.command ?? one ?? null))}`;
  if (state.read(keyOf(payload.tool_input))) return undefined;
  state.write(keyOf(input), true);
  return `A hook changed this call. Make exactly this one in its place:\n${contentText(input.command) || JSON.stringify(input)}`;
}

function noiseNotice(printed: string, isThroughScript: boolean): string {
  const lost = isThroughScript ? "hooks' messages and approvals" : "Stop hooks, hooks' feedback and messages";
  return (
    `cc2codex: the shell's start-up file (~/.zshenv, or what BASH_ENV names) prints ${JSON.stringify(printed)} ` +
    `before each hook, so Codex misses ${lost}. Tell the user to send that output to stderr, with >&2.`
  );
}

function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
