import type { JsonObject } from '../base/json.ts';

/** A Claude hook handler, in Claude's own field names. */
export type HookHandler = HandlerOptions &
  (
    | { type: 'command'; command: string; args?: string[]; shell?: 'bash' | 'powershell' }
    | { type: 'http'; url: string; headers?: Record<string, string>; allowedEnvVars?: string[] }
    | { type: 'mcp_tool'; server: string; tool: string; input?: JsonObject }
    | { type: 'prompt' | 'agent'; prompt: string; continueOnBlock?: boolean }
  );

/** A hook in which a model gives the answer. */
export type JudgedHandler = Extract<HookHandler, { prompt: string }>;

export function isJudged(handler: HookHandler): handler is JudgedHandler {
  return handler.type === 'prompt' || handler.type === 'agent';
}

interface HandlerOptions {
  if?: string;
  /** Seconds. */
  timeout?: number;
  onFailure?: 'continue' | 'block';
  async?: boolean;
  asyncRewake?: boolean;
  once?: boolean;
  statusMessage?: string;
}
