// Plays one scenario in the real Claude Code, or in the real Codex after `apply --trust`.
//
// A scenario has `files` (or a function of the sandbox), `prompt`, `steps` and `expect`, which returns named facts that
// must all hold. `first`, `last` and `all` are the requests that the model received, as text; `plan` is the JSON of
// `apply`. Optional: `env`, `repoName`, `reply` (answers of the loopback endpoint at `url`), `claudeArgs`, `codexArgs`,
// `applyArgs`, `codexStartsIn`, `afterApply(box)`, `mayMakeNoRequest`, `skip` and `codexOnly` (both give the reason).
import { createServer } from 'node:http';
import { runClaude } from '../support/claude-driver.mjs';
import { runCodex } from '../support/codex-driver.mjs';
import { makeSandbox } from '../support/sandbox.mjs';
import { claudeScript, codexScript } from './steps.mjs';

const promptText = (prompt, sigil) => (prompt.name ? `${sigil}${prompt.name} ${prompt.args}`.trim() : prompt);

function inClaude({ prompt = 'go', steps = [], env, claudeArgs = [] }, box) {
  const args = ['--allowedTools', 'Bash', '--permission-mode', 'acceptEdits', ...claudeArgs];
  return runClaude({
    home: box.home,
    cwd: box.repo,
    prompt: promptText(prompt, '/'),
    script: claudeScript(steps, box),
    env,
    args,
  });
}

async function inCodex(scenario, box, codeMode) {
  const { prompt = 'go', steps = [], env, codexStartsIn = '.', codexArgs = [], applyArgs = [] } = scenario;
  const plan = box.json('apply', '--trust', ...applyArgs);
  if (plan.status !== 0) throw new Error(`apply --trust exited ${plan.status}: ${JSON.stringify(plan)}`);
  scenario.afterApply?.(box);
  const run = await runCodex({
    home: box.home,
    cwd: box.at(codexStartsIn),
    prompt: promptText(prompt, '$'),
    script: codexScript(steps, codeMode),
    env,
    args: codexArgs,
    model: codeMode ? null : 'gpt-5.5',
  });
  return { ...run, plan };
}

/** A loopback endpoint that records requests, for HTTP hooks and HTTP MCP servers. */
async function startEndpoint(reply = () => ({})) {
  const received = [];
  const server = createServer(async (request, response) => {
    let text = '';
    for await (const chunk of request) text += chunk;
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const body = JSON.parse(text);
    received.push({ url: request.url, headers: request.headers, body });
    const answer = reply(body);
    response
      .writeHead(answer ? 200 : 202, { 'content-type': 'application/json' })
      .end(answer && JSON.stringify(answer));
  });
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    received,
    close: () => server.close().closeAllConnections(),
  };
}

/** Resolves to the scenario's facts. `via` is `claude`, `codex` or `code-mode`. KEEP=1 leaves the scratch home. */
export async function play(scenario, via) {
  const box = makeSandbox(scenario.repoName);
  const endpoint = await startEndpoint(scenario.reply);
  try {
    const files = typeof scenario.files === 'function' ? scenario.files({ ...box, url: endpoint.url }) : scenario.files;
    box.write({ '~/.claude.json': { projects: { [box.repo]: { hasTrustDialogAccepted: true } } }, ...files });
    box.commit();
    const { requests, stderr, plan } = await (via === 'claude'
      ? inClaude(scenario, box)
      : inCodex(scenario, box, via === 'code-mode'));
    if (process.env.KEEP) box.write({ '~/requests.json': requests, '~/stderr.txt': stderr });
    if (requests.length === 0 && !scenario.mayMakeNoRequest) throw new Error(`no model request: ${stderr}`);
    const shown = requests.map((request) => JSON.stringify(request));
    return scenario.expect({
      ...box,
      via,
      plan,
      stderr,
      shown,
      first: shown[0],
      last: shown.at(-1),
      all: shown.join('\n'),
      received: endpoint.received,
    });
  } finally {
    endpoint.close();
    if (process.env.KEEP) console.log(`kept ${box.home}`);
    else box.remove();
  }
}
