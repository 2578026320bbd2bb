// Plays one scenario in the real Claude Code, or in the real Codex after a conversion. README.md has the format.
import { createServer } from 'node:http';
import { runClaude, toolResults } from '../support/claude-driver.mjs';
import { inputOf, runCodex } from '../support/codex-driver.mjs';
import { makeSandbox } from '../support/sandbox.mjs';
import { CONVERSIONS } from './conversions.mjs';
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

async function inCodex(scenario, box, codeMode, conversion) {
  const { prompt = 'go', steps = [], env, codexStartsIn = '.', codexArgs = [] } = scenario;
  const { plan, plugins, flags = [], nameOf = (name) => name } = CONVERSIONS[conversion](box, scenario);
  scenario.afterApply?.(box);
  const run = await runCodex({
    home: box.home,
    cwd: box.at(codexStartsIn),
    prompt: promptText(prompt.name ? { ...prompt, name: nameOf(prompt.name) } : prompt, '$'),
    script: codexScript(steps, codeMode),
    env,
    args: [...flags, ...codexArgs],
    plugins,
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

const clipped = (text) => (text.length > 600 ? `${text.slice(0, 300)} … ${text.slice(-300)}` : text);

/** What a person needs to see when a fact does not hold. */
function account(box, via, run) {
  const last = run.requests.at(-1);
  const conversation =
    via === 'claude'
      ? toolResults(run).map((result) => JSON.stringify(result))
      : (last ? inputOf(last) : []).map(({ kind, text }) => `${kind}: ${text}`);
  return [
    `${run.requests.length} model requests. The model was shown:`,
    ...conversation.map(clipped),
    `Changed files:\n${box.git('status', '--short').stdout}`,
    `Standard error:\n${run.stderr.slice(-1500)}`,
  ].join('\n');
}

/** Resolves to the scenario's facts and an account of the run. `via` is `claude`, `codex` or `code-mode`. */
export async function play(scenario, via, conversion = 'apply') {
  const box = makeSandbox(scenario.repoName);
  const endpoint = await startEndpoint(scenario.reply);
  try {
    const files = typeof scenario.files === 'function' ? scenario.files({ ...box, url: endpoint.url }) : scenario.files;
    box.write({ '~/.claude.json': { projects: { [box.repo]: { hasTrustDialogAccepted: true } } }, ...files });
    box.commit();
    const run = await (via === 'claude'
      ? inClaude(scenario, box)
      : inCodex(scenario, box, via === 'code-mode', conversion));
    const { requests, stderr, plan } = run;
    if (process.env.KEEP) box.write({ '~/requests.json': requests, '~/stderr.txt': stderr });
    if (requests.length === 0 && !scenario.mayMakeNoRequest) throw new Error(`no model request: ${stderr}`);
    const shown = requests.map((request) => JSON.stringify(request));
    const facts = await scenario.expect({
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
    return { facts, happened: account(box, via, run) };
  } finally {
    endpoint.close();
    if (process.env.KEEP) console.log(`kept ${box.home}`);
    else box.remove();
  }
}
