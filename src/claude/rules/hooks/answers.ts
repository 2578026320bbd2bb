// What a hook's answer means to Claude: the JSON that it may print, its exit code, and a judging model's reply.
import { parsedObject, isJsonObject, type Json, type JsonObject } from '../../../base/json.ts';
import { type ClaudeEvent, HOOK_EVENTS, type JudgedHandler } from '../../../model/hooks.ts';
import {
  ANYTHING,
  FLAG,
  OBJECT,
  TEXT,
  firstSchemaError,
  knownFields,
  objectWith,
  oneOf,
  type FieldShapes,
} from '../../../model/shape.ts';
import { verdictOf, type Verdict } from './verdict.ts';

/** The JSON that a hook may print. */
interface HookJson {
  continue?: boolean;
  stopReason?: string;
  systemMessage?: string;
  decision?: 'approve' | 'block';
  reason?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: 'allow' | 'deny' | 'ask' | 'defer';
    permissionDecisionReason?: string;
    updatedInput?: JsonObject;
    updatedToolOutput?: Json;
    updatedMCPToolOutput?: Json;
    decision?: { behavior: 'allow' | 'deny'; message?: string; interrupt?: boolean; updatedInput?: JsonObject };
  };
}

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

interface Answering {
  event: ClaudeEvent;
  /** The command or the address, as Claude names the hook in a reason. */
  label: string;
  blocksOnFailure?: boolean;
}

const ANSWER_FIELDS: FieldShapes = {
  continue: FLAG,
  suppressOutput: FLAG,
  stopReason: TEXT,
  systemMessage: TEXT,
  terminalSequence: TEXT,
  decision: oneOf('approve', 'block'),
  reason: TEXT,
  hookSpecificOutput: OBJECT,
};
const CONTEXT_FIELD: FieldShapes = { additionalContext: TEXT };
const SPECIFIC_FIELDS: Partial<Record<ClaudeEvent, FieldShapes>> = {
  PreToolUse: {
    ...CONTEXT_FIELD,
    permissionDecision: oneOf('allow', 'deny', 'ask', 'defer'),
    permissionDecisionReason: TEXT,
    updatedInput: OBJECT,
  },
  PermissionRequest: {
    decision: objectWith({ behavior: oneOf('allow', 'deny'), message: TEXT, interrupt: FLAG, updatedInput: OBJECT }, [
      'behavior',
    ]),
  },
  PostToolUse: { ...CONTEXT_FIELD, updatedToolOutput: ANYTHING, updatedMCPToolOutput: ANYTHING },
};

const DEFAULT_REASON = 'Blocked by hook';

/**
 * What `ok: false` does, besides blocking the event with its reason. An event that is not listed takes no verdict.
 * `endsTurn` gives way to `continueOnBlock`, which an `agent` hook always has.
 */
const ON_REJECTION: Partial<Record<ClaudeEvent, 'blocks' | 'endsTurn'>> = {
  UserPromptSubmit: 'blocks',
  UserPromptExpansion: 'blocks',
  PreToolUse: 'endsTurn',
  PostToolUse: 'endsTurn',
  PostToolUseFailure: 'blocks',
  PostToolBatch: 'endsTurn',
  TaskCreated: 'blocks',
  TaskCompleted: 'blocks',
  Stop: 'blocks',
  SubagentStop: 'blocks',
};

/** Claude stops waiting for a hook whose first line is `{"async":true}`. */
export function announcesAsync(line: string): boolean {
  return parsedObject(line)?.async === true;
}

/** Claude ignores unknown keys, but one invalid known key voids the whole object. */
function parseHookStdout(event: ClaudeEvent, stdout: string): { json?: HookJson; text?: string; error?: string } {
  const text = stdout.trim();
  if (!text.startsWith('{') || !text.endsWith('}')) return { text };
  const object = parsedObject(text);
  if (!object) return { error: 'printed broken JSON' };
  const specific = isJsonObject(object.hookSpecificOutput) ? object.hookSpecificOutput : undefined;
  const fields = SPECIFIC_FIELDS[event] ?? CONTEXT_FIELD;
  const invalid =
    firstSchemaError(object, ANSWER_FIELDS) ??
    (specific && firstSchemaError(specific, { hookEventName: oneOf(event), ...fields }, ['hookEventName']));
  if (invalid) return { error: `printed JSON with an invalid "${invalid.key}", so its answer does not count` };
  const json: JsonObject = { ...object, hookSpecificOutput: specific && knownFields(specific, fields) };
  return { json };
}

/** Claude's output contract: what one hook's exit code, stdout and stderr mean on its event. */
export function readAnswer(hook: Answering, result: HookResult): Verdict {
  if (result.failure !== undefined) return failureVerdict(hook, result.failure);
  const { event, label } = hook;
  const { json, text, error } = parseHookStdout(event, result.stdout);
  const stderr = result.stderr.trim();
  const verdict = json ? verdictFromJson(event, json) : verdictOf();

  if (result.code === 2) {
    const reason = `[${label}]: ${stderr || 'No stderr output'}`;
    if (!HOOK_EVENTS[event].canBlock) verdict.messages.push(`${event} hook ${reason}`);
    else if (verdict.blocks.every((block) => block === DEFAULT_REASON)) verdict.blocks = [reason];
    return verdict;
  }
  if (error) return failureVerdict(hook, error);
  if (result.code !== 0 && (!json || (hook.blocksOnFailure && verdict.blocks.length === 0))) {
    return failureVerdict(hook, `exited with ${result.code}${stderr && `: ${stderr}`}`);
  }
  if (text && HOOK_EVENTS[event].textIsContext) verdict.contexts.push(text);
  return verdict;
}

/** A failure never blocks these: it would only come again after each further turn. */
export function isStopEvent(event: ClaudeEvent): boolean {
  return event === 'Stop' || event === 'SubagentStop';
}

function failureVerdict({ event, label, blocksOnFailure }: Answering, cause: string): Verdict {
  const sentence = `${event} hook [${label}] ${cause}`;
  const { canBlock, canRefuseCall } = HOOK_EVENTS[event];
  const blocks = blocksOnFailure && !isStopEvent(event) && (canBlock ?? canRefuseCall);
  return verdictOf(blocks ? { blocks: [sentence] } : { messages: [sentence] });
}

function verdictFromJson(event: ClaudeEvent, json: HookJson): Verdict {
  const specific = json.hookSpecificOutput ?? {};
  const { permissionDecision, permissionDecisionReason, decision } = specific;
  const verdict = verdictOf({
    contexts: nonBlank(specific.additionalContext),
    messages: nonBlank(json.systemMessage),
    updatedInput: specific.updatedInput ?? decision?.updatedInput,
    updatedOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
    isAllowed:
      permissionDecision === 'allow' ||
      decision?.behavior === 'allow' ||
      (event === 'PreToolUse' && json.decision === 'approve'),
  });
  const reason = (...texts: (string | undefined)[]): string => nonBlank(...texts)[0] ?? DEFAULT_REASON;

  if (permissionDecision === 'deny') verdict.blocks.push(reason(permissionDecisionReason, json.reason));
  else if (decision?.behavior === 'deny') verdict.blocks.push(reason(decision.message));
  else if (json.decision === 'block' && HOOK_EVENTS[event].canBlock) verdict.blocks.push(reason(json.reason));

  if (permissionDecision === 'ask' || permissionDecision === 'defer') verdict.ask = permissionDecisionReason ?? '';
  if (decision?.behavior === 'deny' && decision.interrupt) verdict.halt = reason(decision.message);
  if (json.continue === false && event !== 'SessionStart') {
    verdict.halt = nonBlank(json.stopReason)[0] ?? `Stopped by a ${event} hook`;
  }
  return verdict;
}

function nonBlank(...texts: (string | undefined)[]): string[] {
  return texts.filter((text): text is string => Boolean(text?.trim()));
}

export function takesVerdict(event: ClaudeEvent): boolean {
  return event in ON_REJECTION;
}

export function rejectionEndsTurn(event: ClaudeEvent, { type, continueOnBlock }: JudgedHandler): boolean {
  return ON_REJECTION[event] === 'endsTurn' && type === 'prompt' && !continueOnBlock;
}

/** The hook's input stands for `$ARGUMENTS`, or else follows the prompt. */
export function promptWithInput({ prompt }: JudgedHandler, input: string): string {
  return prompt.includes('$ARGUMENTS')
    ? prompt.replaceAll('$ARGUMENTS', () => input)
    : `${prompt}\n\nARGUMENTS: ${input}`;
}

/** The JSON with which a command hook would say the same as the model's `reply`. Nothing, if that is no verdict. */
export function answerFor(event: ClaudeEvent, handler: JudgedHandler, reply: string): JsonObject | undefined {
  // A provider that ignores the schema may put the object in a code fence.
  const verdict = parsedObject(reply.trim().replace(/^```\w*|```$/g, ''));
  if (typeof verdict?.ok !== 'boolean') return undefined;
  if (verdict.ok) return {};
  const reason = `[${handler.prompt}]: ${typeof verdict.reason === 'string' ? verdict.reason : ''}`;
  if (verdict.impossible === true && isStopEvent(event)) return { systemMessage: `A ${event} hook gave up: ${reason}` };
  return {
    decision: 'block',
    reason,
    ...(rejectionEndsTurn(event, handler) && { continue: false, stopReason: reason }),
  };
}
