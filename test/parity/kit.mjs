// Building blocks for scenarios: model steps that mean the same in both tools, and setup files.

export const bash = (command) => ({ kind: 'bash', command });
export const read = (path) => ({ kind: 'read', path });
export const say = (text) => ({ kind: 'say', text });
/** File changes made together: parallel calls in Claude Code, one patch in Codex. */
export const change = (...files) => ({ kind: 'change', files });
export const create = (path, content) => ({ path, content });
export const replace = (path, from, to) => ({ path, from, to });
/** A call to an MCP tool, by the names that Claude Code uses. */
export const mcp = (server, tool, input = {}) => ({ kind: 'mcp', server, tool, input });
/** A shell command in Claude Code, which has no tool to move or delete a file, and these patch lines in Codex. */
export const patchOr = (body, command) => ({ kind: 'patch', body, command });
/** A step in each driver's own terms. `codex` may be a function of whether the model is in code mode. */
export const raw = ({ claude, codex }) => ({ kind: 'raw', claude, codex });
/** Starts a subagent, which takes `steps`. */
export const delegate = (agent, steps) => ({ kind: 'delegate', agent, steps });

/** A typed command: `/name args` in Claude Code, `$name args` in Codex. */
export const typed = (name, args = '') => ({ name, args });

export const hooks = (events) => ({ '.claude/settings.json': { hooks: events } });
export const permissions = (rules) => ({ '.claude/settings.json': { permissions: rules } });
export const times = (text, part) => text.split(part).length - 1;
/** Shell text that reads one field of a hook's input. */
export const FILE = `$(jq -r '.tool_input.file_path // ""')`;
export const COMMAND = `$(jq -r '.tool_input.command // ""')`;

/** One hook group. A string handler is a shell command. */
export const on = (matcher, ...handlers) => ({
  ...(matcher && { matcher }),
  hooks: handlers.map((handler) => ({
    type: 'command',
    ...(typeof handler === 'string' ? { command: handler } : handler),
  })),
});
export const script = (body) => `#!/bin/bash\n${body}\n`;
export const markdown = (frontmatter, body) => `---\n${frontmatter}\n---\n${body}\n`;
export const echoJson = (value) => `echo '${JSON.stringify(value)}'`;
export const preToolUse = (fields) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } });

/** The files that `claude plugin install` leaves for user-scope plugins of a directory marketplace. */
export function installed(home, plugins, { enabled = Object.keys(plugins), settings = {} } = {}) {
  const names = Object.keys(plugins);
  const source = { source: 'directory', path: `${home}/market` };
  const cache = (name) => `.claude/plugins/cache/demo/${name}/1.0.0`;
  const stamp = '2026-01-01T00:00:00.000Z';
  const files = {
    '~/market/.claude-plugin/marketplace.json': {
      name: 'demo',
      owner: { name: 'demo' },
      plugins: names.map((name) => ({ name, source: `./plugins/${name}` })),
    },
    '~/.claude/plugins/known_marketplaces.json': { demo: { source, installLocation: source.path, lastUpdated: stamp } },
    '~/.claude/plugins/installed_plugins.json': {
      version: 2,
      plugins: Object.fromEntries(
        names.map((name) => [
          `${name}@demo`,
          [
            {
              scope: 'user',
              installPath: `${home}/${cache(name)}`,
              version: '1.0.0',
              installedAt: stamp,
              lastUpdated: stamp,
            },
          ],
        ]),
      ),
    },
    '~/.claude/settings.json': {
      extraKnownMarketplaces: { demo: { source } },
      enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@demo`, enabled.includes(name)])),
      ...settings,
    },
  };
  for (const name of names) {
    const content = { '.claude-plugin/plugin.json': { name, version: '1.0.0' }, ...plugins[name] };
    for (const [path, body] of Object.entries(content))
      files[`~/market/plugins/${name}/${path}`] = files[`~/${cache(name)}/${path}`] = body;
  }
  return files;
}

/** A stdio MCP server that appends its arguments and $PROBE to ~/mcp.log when it is asked for its tools. */
export const mcpServer = `
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  let reply = { error: { code: -32601, message: 'method not found' } };
  if (method === 'initialize') reply = { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'probe', version: '1' } } };
  if (method === 'tools/list') {
    appendFileSync(process.env.HOME + '/mcp.log', [...process.argv.slice(2), process.env.PROBE].join(' ') + '\\n');
    reply = { result: { tools: [{ name: 'ping', description: 'ping', inputSchema: { type: 'object' } }] } };
  }
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
`;

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, body]) => [`${folder}/${path}`, body]));
