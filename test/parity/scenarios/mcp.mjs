import { bash, installed, mcpServer } from '../kit.mjs';

export default {
  'mcp/stdio-variables': {
    files: {
      '.claude/settings.json': { enableAllProjectMcpServers: true },
      'tools/server.mjs': mcpServer,
      'src/a.ts': '',
      '.mcp.json': {
        mcpServers: {
          db: { command: 'node', args: ['tools/server.mjs', '${MODE:-fallback}'], env: { PROBE: '${DB_URL}' } },
        },
      },
    },
    env: { DB_URL: 'from-env' },
    codexStartsIn: 'src',
    steps: [bash('sleep 1')],
    expect: ({ text }) => ({ 'the server started with both values': text('~/mcp.log').includes('fallback from-env') }),
  },
  'mcp/http-token': {
    files: ({ url }) => ({
      '.claude/settings.json': { enableAllProjectMcpServers: true },
      '.mcp.json': {
        mcpServers: { tracker: { type: 'http', url: `${url}/mcp`, headers: { Authorization: 'Bearer ${TOKEN}' } } },
      },
    }),
    env: { TOKEN: 'from-env' },
    reply: ({ id, method, params }) =>
      (id !== undefined && {
        jsonrpc: '2.0',
        id,
        ...({
          initialize: {
            result: {
              protocolVersion: params?.protocolVersion,
              capabilities: { tools: {} },
              serverInfo: { name: 't', version: '1' },
            },
          },
          'tools/list': { result: { tools: [] } },
        }[method] ?? { error: { code: -32601, message: 'method not found' } }),
      }) ||
      undefined,
    steps: [bash('sleep 1')],
    expect: ({ received }) => ({
      'the token sent': received.some(({ headers }) => headers.authorization === 'Bearer from-env'),
    }),
  },
  'mcp/from-a-plugin': {
    files: ({ home }) =>
      installed(home, {
        tools: {
          'server.mjs': mcpServer,
          '.mcp.json': { probe: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs', 'plugin'] } },
        },
      }),
    steps: [bash('sleep 1')],
    expect: ({ text }) => ({ 'the server started': text('~/mcp.log').includes('plugin') }),
  },
};
