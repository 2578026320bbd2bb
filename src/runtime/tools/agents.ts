// A spawn is an Agent call. Codex's default model encrypts the task, so nothing can read or change it.
import { applying } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { objectsIn, textField, type JsonObject } from '../../base/json.ts';
import { BUILT_IN_AGENTS, DEFAULT_AGENT, isClaudeModel, OWN_WORKTREE } from '../../claude/rules/agents.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { tierOf, TIERS } from '../../model/tiers.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';

/** Codex's built-in roles, by the names of Claude's agents for the same work. */
const CODEX_ROLES: TableAgent[] = [
  { name: DEFAULT_AGENT, role: 'worker' },
  { name: DEFAULT_AGENT, role: 'default' },
  { name: 'Explore', role: 'explorer' },
];

/** The choices that come with a task, each with its name in a spawn. */
const SPAWN_FIELDS = { model: 'model', effort: 'reasoning_effort', isolation: 'isolation' };

const CIPHERTEXT = /^(gAAAA\S*|[\w+/=-]{80,})$/;
/** What hooks get instead, since a scanner would take the ciphertext for a leaked key. */
export const HIDDEN_TASK = '[Codex has encrypted this task.]';

/** Weakest first. */
function knownAgents({ all }: Invocation): TableAgent[] {
  return [...CODEX_ROLES, ...BUILT_IN_AGENTS, ...all.flatMap((table) => table.agents ?? [])];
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
      ...filled({
        model: claudeModel(textField(input, 'model'), invocation),
        effort: input.reasoning_effort,
        isolation: input.isolation,
      }),
    },
  };
}

/** A Codex model that stands for a tier goes by the tier's name. */
function claudeModel(model: string, { all }: Invocation): string | undefined {
  if (isClaudeModel(model)) return model === 'inherit' ? undefined : (tierOf(model) ?? model);
  return TIERS.find((tier) => all.some(({ models }) => models?.[tier] === model)) ?? model;
}

function filled(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}

export function rewrittenSpawn(invocation: Invocation, call: ToolCall, updated: JsonObject): JsonObject {
  const original = invocation.payload.tool_input ?? {};
  const { items: _items, ...withoutItems } = original;
  const name = textField(updated, 'subagent_type') || DEFAULT_AGENT;
  const role = knownAgents(invocation).findLast((agent) => agent.name === name && !agent.skill)?.role ?? name;
  const changed = Object.entries(SPAWN_FIELDS).filter(([field]) => updated[field] !== call.input[field]);
  return filled({
    ...(call.input.prompt === HIDDEN_TASK
      ? original
      : { ...withoutItems, message: updated.prompt ?? call.input.prompt }),
    ...(name !== call.input.subagent_type && { agent_type: role }),
    ...Object.fromEntries(changed.map(([field, inCodex]) => [inCodex, updated[field]])),
  });
}

/** Keeps what hooks add to an encrypted task, and the wish for a worktree, until the subagent starts. */
export function keepTaskAddition(invocation: Invocation, call: ToolCall, updated?: JsonObject): void {
  if (call.name !== 'Agent') return;
  const { payload, state, entry } = invocation;
  const input = payload.tool_input ?? {};
  const prompt = call.input.prompt === HIDDEN_TASK && updated ? textField(updated, 'prompt') : '';
  const ofHooks = prompt.replaceAll(HIDDEN_TASK, '').trim();
  const isToldAlready = agentWithRole(invocation, textField(input, 'agent_type')).hasWorktree;
  const wantsWorktree = (updated ?? call.input).isolation === 'worktree' && !isToldAlready;
  const addition = applying(
    ofHooks && `A hook adds this to your task:\n${ofHooks}`,
    wantsWorktree && invocation.claimForEvent('worktree') && OWN_WORKTREE,
  ).join('\n\n');
  for (const key of [`task:${entry}:${textField(input, 'task_name')}`, `last-task:${entry}`]) {
    if (addition || state.read(key)) state.write(key, addition);
  }
}

/** For SubagentStart. Only the transcript names a subagent's task; without one, it is taken for the last spawned. */
export function taskAdditions({ payload, state, entry }: Invocation): string[] {
  if (state.read(`last-task:${entry}`) === undefined) return [];
  const name = taskNameIn(payload.transcript_path);
  const addition = state.read(name === undefined ? `last-task:${entry}` : `task:${entry}:${name}`);
  return typeof addition === 'string' && addition !== '' ? [addition] : [];
}

export function taskNameIn(transcript: string | null | undefined): string | undefined {
  return /"agent_path":"(?:[^"]*\/)?([^"/]+)"/.exec(textAt(transcript ?? '', Infinity) ?? '')?.[1];
}
