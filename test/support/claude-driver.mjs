/**
 * Offline driver for Claude Code. Dependency-free, Node 20+.
 *
 * It starts a scripted stand-in for the Anthropic Messages API on 127.0.0.1, runs one
 * `claude -p` against it with a throw-away home directory, and returns everything the CLI
 * sent and printed. No account and no network are needed.
 *
 *   import { runClaude, toolResults } from './claude-driver.mjs';
 *   const run = await runClaude({
 *     home, cwd, prompt: 'hello',
 *     args: ['--allowedTools', 'Bash'],
 *     script: [{ tool: 'Bash', input: { command: 'echo hi' } }, 'All done.'],
 *   });
 *   toolResults(run); // [{ id: 'toolu_mock_1', isError: false, text: 'hi' }]
 *
 * The child gets a minimal environment,
 * so the caller's own Claude configuration and credentials are never used. The driver does not
 * block network access itself, and machine-wide managed settings still apply to the child.
 * `home` and `cwd` should not lie below a directory that holds a CLAUDE.md or `.claude`,
 * because Claude Code searches parent directories.
 *
 * @typedef {{ tool: string, input?: object }} ToolCall
 * @typedef {string | ToolCall | Array<string | ToolCall> | { status: number, message?: string }} Reply
 *   A text answer, a tool call, several blocks in one message, or an HTTP error.
 * @typedef {Reply | ((body: object, index: number) => Reply)} Step
 */
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { CLAUDE_BIN } from './binaries.mjs';

/** Variables copied from the caller's environment; everything else is dropped. */
const INHERITED_ENV = ['PATH', 'LANG', 'TERM', 'SHELL', 'TMPDIR'];

/**
 * Start the mock API.
 *
 * Requests that offer tools are agent turns (main thread or subagent) and consume `script` in
 * order; once it runs out they get `fallback`. Requests without tools (prompt hooks, titles)
 * are side requests and get `side`.
 *
 * @param {{ script?: Step[], fallback?: Step, side?: Step }} [options]
 * @returns {Promise<{ url: string, requests: object[], sideRequests: object[], close(): Promise<void> }>}
 */
export async function startMock({ script = [], fallback = 'done', side = '{"ok":true}' } = {}) {
  const requests = [];
  const sideRequests = [];
  let messageCount = 0;
  let toolCount = 0;

  const toBlock = (item) =>
    typeof item === 'string'
      ? { type: 'text', text: item }
      : { type: 'tool_use', id: `toolu_mock_${++toolCount}`, name: item.tool, input: item.input ?? {} };

  async function handle(req, res) {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    const path = req.url.split('?')[0];
    if (path === '/v1/messages/count_tokens') return sendJson(res, 200, { input_tokens: 1 });
    if (req.method !== 'POST' || path !== '/v1/messages') return sendError(res, 404, 'not mocked');

    const body = JSON.parse(Buffer.concat(chunks).toString('utf8'));
    const isTurn = body.tools?.length > 0;
    const index = (isTurn ? requests : sideRequests).push(body) - 1;
    const step = isTurn ? (script[index] ?? fallback) : side;
    const reply = typeof step === 'function' ? step(body, index) : step;
    if (reply.status) return sendError(res, reply.status, reply.message ?? 'scripted error');

    const content = [reply].flat().map(toBlock);
    const message = {
      id: `msg_mock_${++messageCount}`,
      type: 'message',
      role: 'assistant',
      model: body.model,
      content,
      stop_reason: content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: { input_tokens: 1, output_tokens: 1 },
    };
    return body.stream ? sendStream(res, message) : sendJson(res, 200, message);
  }

  const server = createServer((req, res) => {
    handle(req, res).catch((error) => sendError(res, 400, `mock failed: ${error.message}`));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    sideRequests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function sendJson(res, status, value) {
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function sendError(res, status, message) {
  sendJson(res, status, { type: 'error', error: { type: 'invalid_request_error', message } });
}

/** Write one finished message as server-sent events. */
function sendStream(res, message) {
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  const emit = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  emit('message_start', { message: { ...message, content: [], stop_reason: null } });
  message.content.forEach((block, index) => {
    const isText = block.type === 'text';
    emit('content_block_start', { index, content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) } });
    emit('content_block_delta', {
      index,
      delta: isText
        ? { type: 'text_delta', text: block.text }
        : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
    });
    emit('content_block_stop', { index });
  });
  emit('message_delta', { delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage });
  emit('message_stop', {});
  res.end();
}

/**
 * Run any `claude` command line (for example `plugin install`) with `home` as its home directory.
 *
 * @param {{ home: string, cwd?: string, args: string[], stdin?: string, env?: object, timeoutMs?: number }} options
 * @returns {Promise<{ code: number | null, timedOut: boolean, stdout: string, stderr: string }>}
 */
function claudeCli({ home, cwd = home, args, stdin = '', env = {}, timeoutMs = 60_000 }) {
  mkdirSync(home, { recursive: true });
  const inherited = Object.fromEntries(INHERITED_ENV.filter((k) => process.env[k]).map((k) => [k, process.env[k]]));
  const child = spawn(CLAUDE_BIN, args, {
    cwd,
    env: {
      ...inherited,
      HOME: home,
      DISABLE_AUTOUPDATER: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_TELEMETRY: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...env,
    },
  });
  return new Promise((resolve, reject) => {
    const result = { code: null, timedOut: false, stdout: '', stderr: '' };
    const timer = setTimeout(() => {
      result.timedOut = true;
      child.kill('SIGKILL');
      // A surviving hook process may still hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    }, timeoutMs);
    child.stdout.setEncoding('utf8').on('data', (text) => (result.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (result.stderr += text));
    child.stdin.on('error', () => {}); // The CLI may exit without reading its input.
    child.stdin.end(stdin);
    child.on('error', (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on('close', (code) => {
      clearTimeout(timer);
      resolve({ ...result, code });
    });
  });
}

/**
 * Run one non-interactive Claude Code session against the mock.
 *
 * Tools that need approval are denied unless `args` allows them (`--allowedTools`,
 * `--permission-mode acceptEdits`). The permission mode is not set here.
 *
 * The prompt is a command-line argument, as in `claude -p "..."`. With `pipePrompt` it is sent on
 * stdin instead; Claude Code then treats slash-command arguments as untrusted and does not run
 * embedded shell commands that use them.
 *
 * @param {{ home: string, cwd: string, prompt: string, script?: Step[], fallback?: Step, side?: Step,
 *           args?: string[], env?: object, timeoutMs?: number, pipePrompt?: boolean }} options
 * @returns {Promise<object>} The fields of `claudeCli`, plus `requests` and `sideRequests` (API
 *   request bodies in order), `events` (parsed stream-json lines), `init` (the event that lists
 *   loaded tools, commands, plugins and MCP servers) and `result` (the final event).
 */
export async function runClaude(options) {
  const { home, cwd, prompt, script, fallback, side, args = [], env = {}, timeoutMs, pipePrompt = false } = options;
  const mock = await startMock({ script, fallback, side });
  try {
    const run = await claudeCli({
      home,
      cwd,
      timeoutMs,
      stdin: pipePrompt ? prompt : '',
      args: ['-p', '--output-format', 'stream-json', '--verbose', ...args, ...(pipePrompt ? [] : ['--', prompt])],
      env: { ANTHROPIC_BASE_URL: mock.url, ANTHROPIC_API_KEY: 'made-up-key-for-the-mock', ...env },
    });
    const events = run.stdout.split('\n').flatMap((line) => {
      try {
        return [JSON.parse(line)];
      } catch {
        return [];
      }
    });
    return {
      ...run,
      requests: mock.requests,
      sideRequests: mock.sideRequests,
      events,
      init: events.find((event) => event.type === 'system' && event.subtype === 'init'),
      result: events.findLast((event) => event.type === 'result'),
    };
  } finally {
    await mock.close();
  }
}

/** The text of a message or tool result, whose content is a string or a list of blocks. */
export function textOf(content) {
  if (typeof content === 'string') return content;
  return (content ?? []).flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** Every tool result the model had been shown by the last request of a run. */
export function toolResults(run) {
  return (run.requests.at(-1)?.messages ?? [])
    .flatMap((message) => (Array.isArray(message.content) ? message.content : []))
    .filter((block) => block.type === 'tool_result')
    .map((block) => ({ id: block.tool_use_id, isError: Boolean(block.is_error), text: textOf(block.content) }));
}
