// A scenario's steps, in the terms of each CLI's model.
import * as codex from '../support/codex-driver.mjs';

const CHILD_TASK = 'TASK_FOR_THE_SUBAGENT';

export function claudeScript(steps, box) {
  // Claude starts a forked skill's subagent by itself.
  return steps
    .flatMap((step) => [...(step.isForked ? [] : [step]), ...(step.steps ?? [])])
    .map((step) => claudeStep(step, box));
}

function claudeStep(step, box) {
  if (step.kind === 'raw') return step.claude;
  if (step.kind === 'say') return step.text;
  if (step.kind === 'bash' || step.kind === 'patch') return { tool: 'Bash', input: { command: step.command } };
  if (step.kind === 'read') return { tool: 'Read', input: { file_path: box.at(step.path) } };
  if (step.kind === 'mcp')
    return { tool: `mcp__${step.server}__${step.tool}`.replace(/[^\w-]/g, '_'), input: step.input };
  if (step.kind === 'delegate')
    return {
      tool: 'Agent',
      input: {
        subagent_type: step.agent,
        description: 'task',
        prompt: CHILD_TASK,
        run_in_background: false,
        ...step.choices,
      },
    };
  return step.files.map(({ path, content, from, to }) =>
    content === undefined
      ? { tool: 'Edit', input: { file_path: box.at(path), old_string: from, new_string: to } }
      : { tool: 'Write', input: { file_path: box.at(path), content } },
  );
}

export function codexScript(steps, codeMode) {
  const delegation = steps.find((step) => step.kind === 'delegate');
  return delegation ? delegationScript(delegation, codeMode) : steps.map((step) => codexStep(step, codeMode));
}

function codexStep(step, codeMode) {
  const inCode = (tool, input) => codex.code(`text(await tools.${tool}(${JSON.stringify(input)}))`);
  if (step.kind === 'raw') return typeof step.codex === 'function' ? step.codex(codeMode) : step.codex;
  if (step.kind === 'say') return codex.say(step.text);
  if (step.kind === 'mcp') {
    const [namespace, tool] = [`mcp__${step.server}`, step.tool].map((name) => name.replace(/\W/g, '_'));
    return codeMode ? inCode(`${namespace}__${tool}`, step.input) : codex.call(tool, step.input, namespace);
  }
  if (step.kind === 'bash' || step.kind === 'read') {
    const cmd = step.kind === 'read' ? `cat '${step.path}'` : step.command;
    return codeMode ? inCode('exec_command', { cmd }) : codex.shell(cmd);
  }
  const patch = codex.patch(step.body ?? step.files.map(patchSection).join('\n'));
  return codeMode ? inCode('apply_patch', patch.input) : patch;
}

function patchSection({ path, content, from, to }) {
  const lines = (sign, text) =>
    text
      .trimEnd()
      .split('\n')
      .map((line) => sign + line)
      .join('\n');
  return content === undefined
    ? `*** Update File: ${path}\n@@\n${lines('-', from)}\n${lines('+', to)}`
    : `*** Add File: ${path}\n${lines('+', content)}`;
}

/** Parent and child share one mock. The parent spawns the child, waits for it and ends. */
function delegationScript({ agent, steps, choices }, codeMode) {
  const child = steps.map((step) => codexStep(step, codeMode));
  const namespace = codeMode ? 'collaboration' : 'multi_agent_v1';
  let turn = 0;
  return (request) => {
    if (request.client_metadata['x-openai-subagent']) return child.shift();
    if (++turn === 1)
      return codex.call(
        'spawn_agent',
        {
          message: CHILD_TASK,
          agent_type: agent,
          ...choices,
          ...(codeMode && { task_name: 'task', fork_turns: 'none' }),
        },
        namespace,
      );
    const { output } = request.input.findLast((item) => item.type === 'function_call_output');
    if (turn > 2 || !output.startsWith('{')) return codex.say('done');
    return codex.call(
      'wait_agent',
      { timeout_ms: 30_000, ...(!codeMode && { targets: [JSON.parse(output).agent_id] }) },
      namespace,
    );
  };
}
