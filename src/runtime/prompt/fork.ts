// What the runtime adds to a typed skill with `context: fork` is for its subagent, which has not started yet.
import type { Invocation } from '../invocation.ts';
import { agentWithRole } from '../tools/agents.ts';

export function keepForFork({ state, entry }: Invocation, skill: string, paragraphs: string[]): void {
  state.write(`fork:${entry}:${skill}`, paragraphs.join('\n\n'));
}

/** For SubagentStart. It is handed over once, since the model may later pick the skill for something else. */
export function takeForFork(invocation: Invocation): string[] {
  const { state, entry, payload } = invocation;
  const { skill } = agentWithRole(invocation, payload.agent_type ?? '');
  const kept = skill && state.read(`fork:${entry}:${skill}`);
  if (!kept || typeof kept !== 'string') return [];
  state.write(`fork:${entry}:${skill}`, '');
  return [kept];
}
