// A spawn is an Agent call. Codex's default model encrypts the task, so nothing can read or change it.
import { textAt } from '../../base/disk.ts';
import { objectsIn, textField, type JsonObject } from '../../base/json.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';

/** Codex's built-in roles, by the names of Claude's agents for the same work. */
const BUILT_IN_AGENTS: TableAgent[] = [
  { name: 'general-purpose', role: 'worker' },
  { name: 'general-purpose', role: 'default' },
  { name: 'Explore', role: 'explorer' },
];

const CIPHERTEXT = /^(gAAAA\S*|[\w+/=-]{80,})$/;
/** What hooks get instead, since a scanner would take the ciphertext for a leaked key. */
export const HIDDEN_TASK = '[Codex has encrypted this task.]';

/** Weakest first. */
function knownAgents({ all }: Invocation): TableAgent[] {
  return [...BUILT_IN_AGENTS, ...all.flatMap((table) => table.agents ?? [])];
}

export function agentWithRole(invocation: Invocation, role: string): TableAgent {
  return knownAgents(invocation).findLast((agent) => (agent.role ?? agent.name) === role) ?? { name: role };
}

export function agentCall(input: JsonObject, invocation: Invocation): ToolCall {
  const items = objectsIn(input.items).map((item) => textField(item, 'text'));
  const task = textField(input, 'message') || items.join('\n');
  const role = textField(input, 'agent_type').trim() || 'default';
  const prompt = CIPHERTEXT.test(task) ? HIDDEN_TASK : task;
  return {
    name: 'Agent',
    input: {
      description: textField(input, 'task_name') || prompt.replace(/\n.*/s, '').slice(0, 60),
      prompt,
      subagent_type: agentWithRole(invocation, role).name,
      ...(input.model !== undefined && { model: input.model }),
    },
  };
}

export function rewrittenSpawn(invocation: Invocation, call: ToolCall, updated: JsonObject): JsonObject {
  const original = invocation.payload.tool_input ?? {};
  const { items: _items, ...withoutItems } = original;
  const name = textField(updated, 'subagent_type') || 'general-purpose';
  const role = knownAgents(invocation).findLast((agent) => agent.name === name && !agent.skill)?.role ?? name;
  return {
    ...(call.input.prompt === HIDDEN_TASK
      ? original
      : { ...withoutItems, message: updated.prompt ?? call.input.prompt }),
    ...(name !== call.input.subagent_type && { agent_type: role }),
  };
}

/** Keeps what hooks add to an encrypted task until its subagent starts. */
export function keepTaskAddition({ payload, state, entry }: Invocation, call: ToolCall, updated?: JsonObject): void {
  if (call.name !== 'Agent') return;
  const input = payload.tool_input ?? {};
  const prompt = call.input.prompt === HIDDEN_TASK && updated ? textField(updated, 'prompt') : '';
  const addition = prompt.replaceAll(HIDDEN_TASK, '').trim();
  for (const key of [`task:${entry}:${textField(input, 'task_name')}`, `last-task:${entry}`]) {
    if (addition || state.read(key)) state.write(key, addition);
  }
}

/** For SubagentStart. Only the transcript names a subagent's task; without one, it is taken for the last spawned. */
export function taskAdditions({ payload, state, entry }: Invocation): string[] {
  if (state.read(`last-task:${entry}`) === undefined) return [];
  const name = taskNameIn(payload.transcript_path);
  const addition = state.read(name === undefined ? `last-task:${entry}` : `task:${entry}:${name}`);
  return typeof addition === 'string' && addition !== '' ? [`A hook adds this to your task:\n${addition}`] : [];
}

export function taskNameIn(transcript: string | null | undefined): string | undefined {
  return /"agent_path":"(?:[^"]*\/)?([^"/]+)"/.exec(textAt(transcript ?? '', Infinity) ?? '')?.[1];
}
