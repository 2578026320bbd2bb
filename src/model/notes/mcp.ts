import type { NoteCatalog } from './definition.ts';

const SSE_WITH_SIGN_IN =
  'Use the server\'s `"type": "http"` address if it has one. Otherwise define it with the `mcp-remote` bridge, which works in both tools';

export const MCP_NOTES = {
  'mcp-environment': {
    isGeneral: true,
    fixEditsSource: true,
    message:
      'Claude hands a server its whole environment. Codex hands it only basics such as `PATH`, and the variables that its definition names.',
    fix: 'If it reads another one, add `"NAME": "${NAME}"` to its `env` and run `cc2codex apply`.',
  },
  'mcp-sign-in': {
    isGeneral: true,
    message: 'Codex keeps its own sign-ins.',
    fix: 'If the server asks for one, each person signs in once, with `codex mcp login`.',
  },
  'mcp-disabled': {
    outcome: 'skipped',
    message: 'The Claude settings switch this server off.',
  },
  'mcp-unapproved': {
    concern: 'person',
    message:
      '`enabledMcpjsonServers` leaves it out, so Claude asks each person first. Codex starts it once the project is trusted.',
    fix: 'To keep it off, add it to `disabledMcpjsonServers` and run `cc2codex apply`.',
  },
  'mcp-already-there': {
    message: 'The Codex config already has this server. That table is yours and stays as it is.',
  },
  'mcp-name-taken': {
    outcome: 'manual',
    message: 'The Codex config defines a server of this name in another way. That table is yours and stays.',
    fix: 'Rename or remove that table, then run `cc2codex apply`.',
  },
  'mcp-renamed': {
    outcome: 'partial',
    message:
      'Codex would merge it with another server of its name, here or in another project. So it and its tools have a new name.',
    fix: 'Use the new name in prompts. Hooks and permission rules follow it by themselves.',
  },
  'mcp-keys-dropped': {
    message: 'These keys of its definition have no counterpart in Codex.',
  },
  'mcp-bridged': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'Codex cannot expand a URL or tie a server to one project, so the launcher relays it. That leaves out OAuth sign-in.',
    fix: 'If it needs a sign-in, define it with a plain URL in user or project scope, and run `cc2codex apply`.',
  },
  'mcp-oauth-bridged': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Codex signs in only to a server that it reaches by itself, and this one needs the launcher.',
    fix: 'Define it in user or project scope, with no variable in its URL or headers, and run `cc2codex apply`.',
  },
  'mcp-sse': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Codex does not speak the older SSE transport, and the relay that does cannot sign in with OAuth.',
    fix: `${SSE_WITH_SIGN_IN}, and run \`cc2codex apply\`.`,
  },
  'mcp-sse-relayed': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'Codex does not speak the older SSE transport, so the launcher relays it. That leaves out OAuth sign-in.',
    fix: `Nothing, unless it needs a sign-in. ${SSE_WITH_SIGN_IN}.`,
  },
  'mcp-websocket': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Codex does not reach MCP servers over WebSocket.',
    fix: "Use the server's HTTP address or a stdio bridge, and run `cc2codex apply`.",
  },
} satisfies NoteCatalog;
