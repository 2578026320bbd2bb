// One turn in a real CLI, for tests that take several commands, people or checkouts.
import { runClaude } from './claude-driver.mjs';
import { runCodex, shell, startAppServer } from './codex-driver.mjs';

/** One `codex exec` in which the model takes `steps`; a string is a shell command. `seen` is all that reached the model. */
export async function codexTurn(box, steps, options) {
  const script = steps.map((step) => (typeof step === 'string' ? shell(step) : step));
  const run = await runCodex({ home: box.home, cwd: box.repo, script, ...options });
  if (run.requests.length === 0) throw new Error(`Codex made no model request: ${run.stderr}`);
  return { ...run, seen: JSON.stringify(run.requests) };
}

/** The same with `claude -p`. */
export async function claudeTurn(box, commands, options) {
  const script = commands.map((command) => ({ tool: 'Bash', input: { command } }));
  const args = ['--allowedTools', 'Bash'];
  const run = await runClaude({ home: box.home, cwd: box.repo, prompt: 'go', script, args, ...options });
  return { ...run, seen: JSON.stringify(run.requests) };
}

/** One turn with a person who answers every question the same way. Resolves to the questions. */
export async function turnWithPerson(box, agrees, steps, prompt = 'go', options = {}) {
  const questions = [];
  const choose = ({ enum: choices = [] }) => choices.find((choice) => /^(yes|allow|approve)/i.test(choice)) ?? true;
  const onRequest = ({ method, params }) => {
    questions.push(JSON.stringify(params));
    if (!method.includes('elicitation')) return { decision: agrees ? 'accept' : 'decline' };
    const fields = Object.entries(params.requestedSchema?.properties ?? {});
    const content = Object.fromEntries(fields.map(([name, field]) => [name, choose(field)]));
    return agrees ? { action: 'accept', content } : { action: 'decline' };
  };
  const args = ['-c', 'model="gpt-5.5"'];
  const server = await startAppServer({ home: box.home, cwd: box.repo, script: steps, args, onRequest, ...options });
  try {
    const { thread } = await server.request('thread/start', { cwd: box.repo, approvalPolicy: 'on-request' });
    await server.turn(thread.id, prompt);
  } finally {
    await server.close();
  }
  return questions;
}
