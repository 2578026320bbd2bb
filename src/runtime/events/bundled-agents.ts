// Codex loads no role from a plugin. A bundle's agent is a plain subagent, which is asked for by its task's name or
// first line, gets the agent's prompt as context, and is shown to hooks and rules under the agent's role.
import { parse } from 'smol-toml';
import { nonEmptyText, textField, type JsonObject } from '../../base/json.ts';
import { agentMark, type BundledAgent } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import { isRefused, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { textAt } from '../../base/disk.ts';
import type { CodexPayload, Invocation } from '../open/invocation.ts';
import { taskNameIn } from '../tools/agents.ts';

const TAKES_PROMPT = ['SubagentStart', 'UserPromptSubmit', 'PreToolUse'];
const LAST_SPAWNED = 'role-of-last-task';

function agentsIn(tables: Table[]): BundledAgent[] {
  return tables.flatMap(({ bundle }) => bundle?.agents ?? []);
}

function isSpawn({ tool_name: tool }: CodexPayload): boolean {
  return tool?.endsWith('spawn_agent') ?? false;
}

/** Runs `handle` as if Codex had the bundles' roles, and puts its verdict back into what Codex has. */
export async function withBundledAgents(
  invocation: Invocation,
  handle: (invocation: Invocation) => Promise<Verdict>,
): Promise<Verdict> {
  // Two bundles may bring the same built-in agent. Each entry then takes it for its own.
  const agents = agentsIn([...invocation.own, ...invocation.all]);
  if (agents.length === 0) return handle(invocation);
  const { payload } = invocation;
  const input = isSpawn(payload) ? payload.tool_input : undefined;
  const asked = input && askedFor(agents, input);
  const running = runningAgent(agents, invocation);
  const verdict = await handle({
    ...invocation,
    payload: {
      ...payload,
      ...(running && { agent_type: running.role }),
      ...(asked && { tool_input: { ...input, agent_type: asked.role } }),
    },
  });
  const contexts = [...(running ? promptFor(running, invocation) : []), ...verdict.contexts];
  if (!input || payload.hook_event_name !== 'PreToolUse' || isRefused(verdict)) return { ...verdict, contexts };
  return { ...verdict, contexts, updatedInput: plainSpawn(agents, invocation, input, verdict.updatedInput) };
}

function askedFor(agents: BundledAgent[], input: JsonObject): BundledAgent | undefined {
  const role = nonEmptyText(input.agent_type);
  if (role !== undefined && role !== 'default') return agents.find((agent) => agent.role === role);
  return byTaskName(agents, textField(input, 'task_name')) ?? byMark(agents, textField(input, 'message'));
}

function byTaskName(agents: BundledAgent[], name: string): BundledAgent | undefined {
  return agents
    .filter(({ taskName }) => `${name}_`.startsWith(`${taskName}_`))
    .sort((a, b) => b.taskName.length - a.taskName.length)[0];
}

function byMark(agents: BundledAgent[], message: string): BundledAgent | undefined {
  return agents.find(({ role }) => message.trimStart().startsWith(agentMark(role)));
}

/** Codex refuses a role that it lacks, so the spawn goes without, and the role is kept where the subagent finds it. */
function plainSpawn(
  agents: BundledAgent[],
  { own, state }: Invocation,
  original: JsonObject,
  updated: JsonObject | undefined,
): JsonObject | undefined {
  const { agent_type: role, ...input } = updated ?? original;
  const agent = askedFor(agents, updated ?? original);
  const task = nonEmptyText(input.task_name);
  if (task !== undefined) for (const key of [`role-of-task:${task}`, LAST_SPAWNED]) state.write(key, agent?.role ?? '');
  if (!agent || role === undefined || !(updated ?? agentsIn(own).includes(agent))) return updated;
  const message = textField(input, 'message');
  const needsMark = task === undefined && byMark(agents, message) !== agent;
  return needsMark ? { ...input, message: `${agentMark(agent.role)}\n${message}` } : input;
}

/** The agent that makes this event, if it is a bundle's. A subagent stays the agent that it was first found to be. */
function runningAgent(agents: BundledAgent[], { payload, state }: Invocation): BundledAgent | undefined {
  const { agent_id: id, agent_type: role, hook_event_name: event } = payload;
  if (id === undefined || role !== 'default') return undefined;
  const known = state.read(`role-of:${id}`);
  if (known !== undefined) return agents.find((agent) => agent.role === known);

  const task = event === 'SubagentStart' ? taskNameIn(payload.transcript_path) : undefined;
  // Only the transcript names a subagent's task. Without one, it is taken for the last that was spawned.
  const spawned = state.read(task === undefined ? LAST_SPAWNED : `role-of-task:${task}`);
  const isNamed = event === 'SubagentStart' && (task !== undefined || !payload.transcript_path);
  const agent = isNamed ? agents.find((one) => one.role === spawned) : byMark(agents, payload.prompt ?? '');
  if (agent) state.write(`role-of:${id}`, agent.role);
  return agent;
}

/** Once for each context: a compaction starts a new one. */
function promptFor(agent: BundledAgent, { own, payload, state }: Invocation): string[] {
  if (!agentsIn(own).includes(agent) || !TAKES_PROMPT.includes(payload.hook_event_name)) return [];
  const compactedAt = JSON.stringify(state.read(`instructions:${payload.agent_id}`));
  if (!state.claim(`prompt-of:${payload.agent_id}:${compactedAt}`)) return [];
  const prompt = parse(textAt(agent.file) ?? '').developer_instructions;
  return typeof prompt === 'string'
    ? [`You are the agent \`${agent.role}\`. These are your instructions:\n\n${prompt}`]
    : [];
}
