// MCP servers for tests. Their tools are read-only, so that Codex calls them without asking.

function answer({ id, method, params }, prefix = '') {
  if (id === undefined) return undefined;
  const tool = (name) => ({
    name,
    description: name,
    inputSchema: { type: 'object' },
    annotations: { readOnlyHint: true },
  });
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'probe', version: '1' },
    },
    'tools/list': { tools: ['ping', 'drop-all', 'wipe'].map(tool) },
    'tools/call': { content: [{ type: 'text', text: `${prefix}${params?.name} answered` }] },
  }[method];
  return { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'method not found' } }) };
}

/** The answer of an HTTP server to one message. */
export const httpServer = (message) => answer(message);

/** A stdio server, as a script. Its first argument names it, and it logs how it was started to ~/starts.log. */
export const reporter = `#!/usr/bin/env node
${String(answer)}
Promise.all([import('node:fs'), import('node:readline')]).then(([fs, readline]) => {
  const [name, ...args] = process.argv.slice(2);
  const start = { name, args, cwd: process.cwd(), env: process.env };
  fs.appendFileSync(process.env.HOME + '/starts.log', JSON.stringify(start) + '\\n');
  readline.createInterface({ input: process.stdin }).on('line', (line) => {
    const reply = answer(JSON.parse(line), name + ' ');
    if (reply) console.log(JSON.stringify(reply));
  });
});
`;

/** What `reporter` logged, by name. `text` is the sandbox's. */
export function startsOf(text) {
  const starts = text('~/starts.log').split('\n').filter(Boolean);
  return Object.fromEntries(starts.map((line) => JSON.parse(line)).map((start) => [start.name, start]));
}

/** A stdio server with one tool. `text` is the JavaScript expression that the tool answers with. */
export const serverWithTool = (name, text) => `import { createInterface } from 'node:readline';
const results = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'db', version: '1' } },
  'tools/list': { tools: [{ name: '${name}', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] },
  'tools/call': { content: [{ type: 'text', text: ${text} }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}`;
