// Drives the real Codex CLI offline against a scripted mock of the OpenAI Responses API.
//
//   import { runCodex, say, shell, patch, code } from './codex-driver.mjs';
//   const run = await runCodex({ home, cwd, prompt: 'hi', script: [shell('echo hi'), say('done')] });
//   run.requests;                // every request body the model endpoint received
//   inputOf(run.requests[1]);    // compact view of what the model saw
//
// `home` becomes $HOME and `<home>/.codex` becomes $CODEX_HOME. Keep it outside the system
// temp directory (Codex will not install its helper binaries there). The driver never writes
// config.toml: the mock provider is passed with -c flags, so the config under test stays as is.
//
// A script has one step per model request. A step is an output item, an array of items,
// `{ httpStatus, body }` for an API error, or a (possibly async) function `(request, index)`
// returning one of those. The whole script may be such a function too. Once an array script
// runs out, the mock answers "done".
//
// gpt-5.5 (the default here) takes direct tool calls: shell(), patch(), call(). Code-mode
// models take code('text(await tools.exec_command({cmd: "ls"}))'). Pass `model: null` to let
// Codex or config.toml choose. `env: { CODEX_BIN }` runs another Codex.
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CODEX_BIN } from './binaries.mjs';

/** An assistant message. With no tool call beside it, it ends the turn. */
export const say = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
/** A function tool call. `namespace` is needed for namespaced tools such as `mcp__server`. */
export const call = (name, args = {}, namespace) => ({
  type: 'function_call',
  name,
  arguments: JSON.stringify(args),
  ...(namespace && { namespace }),
});
/** A shell command. `extra` holds other exec_command arguments, such as `workdir`. */
export const shell = (cmd, extra = {}) => call('exec_command', { cmd, ...extra });
/** An apply_patch call. `body` is the text between the Begin Patch and End Patch lines. */
export const patch = (body) => ({
  type: 'custom_tool_call',
  name: 'apply_patch',
  input: `*** Begin Patch\n${body}\n*** End Patch\n`,
});
/** A code-mode call: JavaScript that reaches the tools through `tools.<name>(...)`. */
export const code = (source) => ({ type: 'custom_tool_call', name: 'exec', input: source });

/** Starts the mock on a free loopback port. `args` are the flags that point Codex at it. */
export async function startMock(script = [], { plugins = false } = {}) {
  const requests = [];
  const server = createServer(async (req, res) => {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    if (req.method !== 'POST' || !req.url.endsWith('/responses')) return void res.writeHead(404).end();
    const request = JSON.parse(Buffer.concat(chunks).toString());
    const index = requests.push(request) - 1;
    let step = typeof script === 'function' ? script : script[index];
    if (typeof step === 'function') step = await step(request, index);
    step ??= say('done');
    if (step.httpStatus) {
      res.writeHead(step.httpStatus, { 'content-type': 'application/json' });
      return void res.end(JSON.stringify(step.body ?? {}));
    }
    res.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    const id = `resp_${index}`;
    send('response.created', { response: { id } });
    [step].flat().forEach((item, n) => {
      const ids = item.type === 'message' ? { id: `msg_${index}_${n}` } : { call_id: `call_${index}_${n}` };
      send('response.output_item.done', { output_index: n, item: { ...ids, ...item } });
    });
    send('response.completed', { response: { id, usage: { input_tokens: 10, output_tokens: 10, total_tokens: 20 } } });
    res.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const provider = `{name="mock",base_url="${url}",wire_api="responses",request_max_retries=0,stream_max_retries=0}`;
  return {
    url,
    requests,
    // With analytics on and no network, Codex waits five seconds before it exits.
    // With plugins on, it tries to sync them from the network.
    args: [
      '-c',
      'model_provider="mock"',
      '-c',
      `model_providers.mock=${provider}`,
      '-c',
      'analytics.enabled=false',
      ...(plugins ? [] : ['--disable', 'plugins']),
    ],
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function spawnCodex(args, { home, cwd, env }) {
  const codexHome = join(home, '.codex');
  mkdirSync(codexHome, { recursive: true });
  return spawn(env?.CODEX_BIN ?? CODEX_BIN, args, {
    cwd,
    env: {
      PATH: process.env.PATH,
      SHELL: process.env.SHELL,
      LANG: 'C.UTF-8',
      HOME: home,
      CODEX_HOME: codexHome,
      ...env,
    },
  });
}

/** Runs any Codex subcommand to its end. Resolves to `{ status, stdout, stderr, timedOut }`. */
export function codexCommand(args, { home, cwd = home, env, timeoutMs = 60_000 }) {
  return new Promise((resolve, reject) => {
    const child = spawnCodex(args, { home, cwd, env });
    const result = { status: null, stdout: '', stderr: '', timedOut: false };
    const timer = setTimeout(() => {
      result.timedOut = true;
      child.kill('SIGKILL');
    }, timeoutMs);
    child.stdin.end();
    child.stdout.setEncoding('utf8').on('data', (text) => (result.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (result.stderr += text));
    child.on('error', (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on('close', (status) => {
      clearTimeout(timer);
      resolve({ ...result, status });
    });
  });
}

/**
 * Runs one `codex exec` against the mock. `args` go just before the prompt, for example
 * `['--json']`, `['-s', 'workspace-write']` or `['resume', '--last']`.
 * Resolves to `{ requests, status, stdout, stderr, timedOut }`.
 */
export async function runCodex({
  home,
  cwd = home,
  prompt = 'go',
  script,
  args = [],
  model = 'gpt-5.5',
  env,
  timeoutMs,
  plugins,
}) {
  const mock = await startMock(script, { plugins });
  try {
    const argv = ['exec', '--skip-git-repo-check', ...mock.args, ...(model ? ['-m', model] : []), ...args, prompt];
    return { requests: mock.requests, ...(await codexCommand(argv, { home, cwd, env, timeoutMs })) };
  } finally {
    mock.close();
  }
}

/**
 * Starts `codex app-server` (JSON-RPC on stdio) wired to the mock. Use it for listings
 * (`hooks/list`, `skills/list`, `config/read`) and for notifications such as `hook/completed`.
 * `onRequest(message)` answers server requests; the default declines approvals.
 */
export async function startAppServer({
  home,
  cwd = home,
  script,
  args = [],
  env,
  onRequest = async () => ({ decision: 'decline' }),
  plugins,
}) {
  const mock = await startMock(script, { plugins });
  const child = spawnCodex(['app-server', ...mock.args, ...args], { home, cwd, env });
  const exited = new Promise((resolve) => child.on('close', resolve));
  const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const messages = [];
  const waiters = new Set();
  let stderr = '';
  let nextId = 0;
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  createInterface({ input: child.stdout }).on('line', async (line) => {
    const message = JSON.parse(line);
    messages.push(message);
    for (const waiter of waiters) waiter(message);
    if (message.method && 'id' in message) write({ id: message.id, result: await onRequest(message) });
  });
  /** Resolves with the next message that satisfies `test`. */
  const waitFor = (test, timeoutMs = 60_000) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`app-server timed out\n${stderr}`)), timeoutMs).unref();
      waiters.add(function waiter(message) {
        if (!test(message)) return;
        clearTimeout(timer);
        waiters.delete(waiter);
        resolve(message);
      });
    });
  const request = async (method, params = {}) => {
    const id = ++nextId;
    const reply = waitFor((message) => message.id === id && !message.method);
    write({ id, method, params });
    const { result, error } = await reply;
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
  await request('initialize', {
    clientInfo: { name: 'codex-driver', version: '0' },
    capabilities: { experimentalApi: true },
  });
  write({ method: 'initialized' });
  return {
    pid: child.pid,
    requests: mock.requests,
    messages,
    request,
    waitFor,
    /** Sends one user message to a thread (from `thread/start`) and waits for the turn to end. */
    async turn(threadId, text) {
      const done = waitFor((m) => m.method === 'turn/completed' && m.params.threadId === threadId);
      await request('turn/start', { threadId, input: [{ type: 'text', text }] });
      return (await done).params.turn;
    },
    async close() {
      child.stdin.end();
      const timer = setTimeout(() => child.kill('SIGKILL'), 8_000);
      await exited;
      clearTimeout(timer);
      mock.close();
    },
  };
}

/** Flattens a recorded request to `{ kind, text }` rows; `kind` is a message role or an item type. */
export function inputOf(request) {
  const flat = (value) =>
    Array.isArray(value) ? value.map((part) => part.text ?? `[${part.type}]`).join('\n') : value;
  return request.input.map((item) => ({
    kind: item.type === 'message' ? item.role : item.type,
    text: flat(item.content ?? item.output ?? item.arguments ?? item.input ?? ''),
  }));
}

export const isChild = (request) => request.client_metadata['x-openai-subagent'] !== undefined;
export const isJudge = (request) => request.text?.format?.type === 'json_schema';
