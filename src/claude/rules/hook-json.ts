import type { ClaudeEvent } from '../../model/hook-events.ts';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';

/** The JSON that a hook may print. */
export interface HookJson {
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

export type HookStdout = { json?: HookJson; text?: string; error?: string };

type Validator = (value: Json) => boolean;
type Shape = Record<string, Validator>;

const isText: Validator = (value) => typeof value === 'string';
const isFlag: Validator = (value) => typeof value === 'boolean';
const oneOf =
  (...allowed: Json[]): Validator =>
  (value) =>
    allowed.includes(value);

const COMMON: Shape = {
  continue: isFlag,
  suppressOutput: isFlag,
  stopReason: isText,
  systemMessage: isText,
  terminalSequence: isText,
  decision: oneOf('approve', 'block'),
  reason: isText,
  hookSpecificOutput: isJsonObject,
};
const CONTEXT: Shape = { additionalContext: isText };
const DECISION: Shape = { message: isText, interrupt: isFlag, updatedInput: isJsonObject };
const SPECIFIC: Partial<Record<ClaudeEvent, Shape>> = {
  PreToolUse: {
    ...CONTEXT,
    permissionDecision: oneOf('allow', 'deny', 'ask', 'defer'),
    permissionDecisionReason: isText,
    updatedInput: isJsonObject,
  },
  PermissionRequest: {
    decision: (value) =>
      isJsonObject(value) && oneOf('allow', 'deny')(value.behavior ?? null) && !invalidKey(value, DECISION),
  },
  PostToolUse: { ...CONTEXT, updatedToolOutput: () => true, updatedMCPToolOutput: () => true },
};

function invalidKey(object: JsonObject, shape: Shape): string | undefined {
  return Object.entries(shape).find(([key, isValid]) => object[key] !== undefined && !isValid(object[key]))?.[0];
}

function knownPart(object: JsonObject, shape: Shape): JsonObject {
  return Object.fromEntries(Object.keys(shape).map((key) => [key, object[key]]));
}

/** Claude stops waiting for a hook whose first line is `{"async":true}`. */
export function announcesAsync(line: string): boolean {
  try {
    return (JSON.parse(line) as JsonObject).async === true;
  } catch {
    return false;
  }
}

/** Claude ignores unknown keys, but one invalid known key voids the whole object. */
export function parseHookStdout(event: ClaudeEvent, stdout: string): HookStdout {
  const text = stdout.trim();
  if (!text.startsWith('{') || !text.endsWith('}')) return { text };
  let object: JsonObject;
  try {
    object = JSON.parse(text) as JsonObject;
  } catch {
    return { error: 'printed broken JSON' };
  }
  const specific = isJsonObject(object.hookSpecificOutput) ? object.hookSpecificOutput : undefined;
  const shape = SPECIFIC[event] ?? CONTEXT;
  const invalid =
    invalidKey(object, COMMON) ??
    (specific && (specific.hookEventName === event ? invalidKey(specific, shape) : 'hookEventName'));
  if (invalid) return { error: `printed JSON with an invalid "${invalid}", so its answer does not count` };
  const json: JsonObject = { ...knownPart(object, COMMON), hookSpecificOutput: specific && knownPart(specific, shape) };
  return { json };
}
