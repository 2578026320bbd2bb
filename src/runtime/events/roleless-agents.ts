// Codex has no role for Claude's built-in agents, and loads none from a plugin. Such an agent is a plain subagent, which
// gets the agent's prompt as context, and is shown to hooks and rules under the agent's role. A bundle's is also asked
// for by its task's name or first line.
import { namesIn, textAt, tomlAt } from '../../base/disk.ts';
import { nonEmptyText, textField, type JsonObject } from '../../base/json.ts';
import { BUILT_IN_AGENTS, DEFAULT_AGENT } from '../../claude/rules/agents.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { layoutOf } from '../../model/layout.ts';
import { agentMark, type BundledAgent } from '../../model/table/parts.ts';
import type { Invocation } from '../open/invocation.ts';
import { taskNameIn } from '../tools/agents.ts';

type RolelessAgent = Pick<BundledAgent, 'role'> & Partial<BundledAgent> & { prompt?: string };

const TAKES_PROMPT = ['SubagentStart', 'UserPromptSubmit', 'PreToolUse'];
const LAST_SPAWNED = 'role-of-last-task';

/** A plain subagent is Claude's default one already. */
const NEED_A_ROLE = BUILT_IN_AGENTS.flatMap(({ name, prompt }) =>
  name === DEFAULT_AGENT ? [] : { role: name, prompt },
);

function rolelessAgents({ all }: Invocation): RolelessAgent[] {
  return [...NEED_A_ROLE, ...all.flatMap(({ bundle }) => bundle?.agents ?? [])];
}

/** Runs `handle` as if Codex had the role of the agent that makes this event. */
export async function withRunningAgent(
  invocation: Invocation,
  handle: (invocation: Invocation) => Promise<Verdict>,
): Promise<Verdict> {
  const agent = runningAgent(invocation);
  if (!agent) return handle(invocation);
  const verdict = await handle({ ...invocation, payload: { ...invocation.payload, agent_type: agent.role } });
  return { ...verdict, contexts: [...promptFor(agent, invocation), ...verdict.contexts] };
}

export function withAskedRole(invocation: Invocation, input: JsonObject): JsonObject {
  const agent = askedFor(invocation, input);
  return agent ? { ...input, agent_type: agent.role } : input;
}

function askedFor(invocation: Invocation, input: JsonObject): RolelessAgent | undefined {
  const agents = rolelessAgents(invocation);
  const role = nonEmptyText(input.agent_type) ?? 'default';
  if (role !== 'default') return agents.find((agent) => agent.role === role && !isTrueRole(invocation, role));
  return byTaskName(agents, textField(input, 'task_name')) ?? byMark(agents, textField(input, 'message'));
}

/** The person or the project has an agent of that name, in Claude's form or in Codex's. */
function isTrueRole({ all, resolve }: Invocation, role: string): boolean {
  if (role.includes(':')) return false;
  const rows = all.flatMap(({ agents = [], bundle }) => (bundle ? [] : agents));
  const folders = [layoutOf('project'), layoutOf('user')].map(({ agents }) => resolve(agents));
  const defines = (file: string): boolean => !!textAt(file)?.includes(role) && tomlAt(file).name === role;
  return (
    rows.some((row) => (row.role ?? row.name) === role) ||
    folders.some((folder) => namesIn(folder).some((name) => defines(`${folder}/${name}`)))
  );
}

function byTaskName(agents: RolelessAgent[], name: string): RolelessAgent | undefined {
  return agents
    .filter(({ taskName }) => taskName !== undefined && `${name}_`.startsWith(`${taskName}_`))
    .sort((a, b) => Number(b.taskName?.length) - Number(a.taskName?.length))[0];
}

function byMark(agents: RolelessAgent[], message: string): RolelessAgent | undefined {
  return agents.find(({ role }) => message.trimStart().startsWith(agentMark(role)));
}

/** Codex refuses a role that it lacks, so the spawn goes without, and the role is kept where the subagent finds it. */
export function plainSpawn(invocation: Invocation, asked: JsonObject): JsonObject {
  const { agent_type: role, ...input } = asked;
  const agent = askedFor(invocation, asked);
  const task = nonEmptyText(input.task_name);
  if (task !== undefined)
    for (const key of [`role-of-task:${task}`, LAST_SPAWNED]) invocation.state.write(key, agent?.role ?? '');
  if (!agent) return role === DEFAULT_AGENT && !isTrueRole(invocation, role) ? input : asked;
  const message = textField(input, 'message');
  if (task !== undefined || byMark([agent], message)) return input;
  const mark = agentMark(agent.role);
  return Array.isArray(input.items)
    ? { ...input, items: [{ type: 'text', text: mark }, ...input.items] }
    : { ...input, message: `${mark}\n${message}` };
}

/** A subagent stays the agent that it was first found to be. */
function runningAgent(invocation: Invocation): RolelessAgent | undefined {
  const { payload, state } = invocation;
  const { agent_id: id, agent_type: role, hook_event_name: event } = payload;
  if (id === undefined || role !== 'default') return undefined;
  const agents = rolelessAgents(invocation);
  const known = state.read(`role-of:${id}`);
  if (known !== undefined) return agents.find((agent) => agent.role === known);

  const task = event === 'SubagentStart' ? taskNameIn(payload.transcript_path) : undefined;
  // Only the transcript names a subagent's task. Without one, it is taken for the last that was spawned.
  const isNamed = event === 'SubagentStart' && (task !== undefined || !payload.transcript_path);
  const spawned = isNamed && state.read(task === undefined ? LAST_SPAWNED : `role-of-task:${task}`);
  const agent = isNamed ? agents.find((one) => one.role === spawned) : byMark(agents, payload.prompt ?? '');
  if (!agent) return undefined;
  state.write(`role-of:${id}`, agent.role);
  return agent;
}

/** Once for each context: a compaction starts a new one. */
function promptFor({ role, file, prompt }: RolelessAgent, { payload, state }: Invocation): string[] {
  if (!TAKES_PROMPT.includes(payload.hook_event_name)) return [];
  const compactedAt = JSON.stringify(state.read(`instructions:${payload.agent_id}`));
  if (!state.claim(`prompt-of:${payload.agent_id}:${compactedAt}`)) return [];
  const text = file === undefined ? prompt : tomlAt(file).developer_instructions;
  return typeof text === 'string' ? [`You are the agent \`${role}\`. These are your instructions:\n\n${text}`] : [];
}
