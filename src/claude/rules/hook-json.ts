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
} from '../../model/shape.ts';
import type { ClaudeEvent } from '../../model/hook-events.ts';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';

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
  const fields = SPECIFIC_FIELDS[event] ?? CONTEXT_FIELD;
  const invalid =
    firstSchemaError(object, ANSWER_FIELDS) ??
    (specific && firstSchemaError(specific, { hookEventName: oneOf(event), ...fields }, ['hookEventName']));
  if (invalid) return { error: `printed JSON with an invalid "${invalid.key}", so its answer does not count` };
  const json: JsonObject = { ...object, hookSpecificOutput: specific && knownFields(specific, fields) };
  return { json };
}
