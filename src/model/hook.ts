import type { JsonObject } from './json.ts';

/** A Claude hook handler, in Claude's own field names. */
export type HookHandler = HandlerOptions &
  (
    | { type: 'command'; command: string; args?: string[]; shell?: 'bash' | 'powershell' }
    | { type: 'http'; url: string; headers?: Record<string, string>; allowedEnvVars?: string[] }
    | { type: 'mcp_tool'; server: string; tool: string; input?: JsonObject }
    | { type: 'prompt' | 'agent'; prompt: string }
  );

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
