// A hook cannot make Codex ask, but an MCP server can. So a small server, the ask relay, asks on the runtime's behalf.

/** The relay's name under `[mcp_servers]`. */
export const ASK_SERVER = 'cc2codex';
/** The launcher's first argument, in place of a scope, when it is to be the relay. */
export const ASK_MODE = 'ask';
/** The key under which a thread's state holds the address of its relay. */
export const ASK_ADDRESS_KEY = 'ask-relay';

/** What the runtime writes to the relay, as one line of JSON. */
export interface Question {
  /** Two hook entries that ask about one call share one prompt. */
  callId: string;
  asker: string;
  reason: string;
  /** The call, as the person is to see it. */
  call: string;
}

/** What the relay writes back. `unanswered`: the person closed the prompt, or Codex had nobody to show it to. */
export type Answer = 'yes' | 'no' | 'unanswered';
