import type { TableAgent } from '../../model/table/guards.ts';
import type { Invocation } from '../invocation.ts';

/** Codex's built-in roles, by the names of Claude's agents for the same work. */
const BUILT_IN_AGENTS: TableAgent[] = [
  { name: 'general-purpose', role: 'worker' },
  { name: 'general-purpose', role: 'default' },
  { name: 'Explore', role: 'explorer' },
];

/** Weakest first. */
export function knownAgents({ all }: Invocation): TableAgent[] {
  return [...BUILT_IN_AGENTS, ...all.flatMap((table) => table.agents ?? [])];
}

export function agentWithRole(invocation: Invocation, role: string): TableAgent {
  return knownAgents(invocation).findLast((agent) => (agent.role ?? agent.name) === role) ?? { name: role };
}
