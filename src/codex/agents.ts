// Codex's rules for agent files.
import { attempt } from '../base/errors.ts';
import type { AgentRole } from '../model/converted.ts';
import { parseToml, tomlFile } from './toml.ts';

/** A custom agent with one of these names would replace Codex's own role, and `default` every plain spawn. */
export const BUILT_IN_ROLES = ['default', 'explorer', 'worker'];

/** Codex's older models let an agent start no agents unless this says so. */
export const DEPTH_KEY = ['agents', 'max_depth'];

/** Their web search runs at the provider and fires no hook. Every later model searches with a tool that does. */
export const HOSTED_SEARCH_MODELS = ['gpt-5.5'];

/** A spawn may name only a model of Codex's own list. A role may name any, such as another provider's. */
export function isOfferedToSpawns(model: string): boolean {
  return /^gpt-\d/.test(model);
}

/** Codex drops a role with any key that it does not know, so nothing else goes in. */
export function roleFile({ name, description, instructions, model, effort }: AgentRole, comments: string[]): string {
  const chosen = { ...(model && { model }), ...(effort && { model_reasoning_effort: effort }) };
  return [...comments, tomlFile({ name, description, ...chosen, developer_instructions: instructions })].join('\n');
}

export function roleInstructions(roleText: string): string | undefined {
  const instructions = attempt(() => parseToml(roleText))?.developer_instructions;
  return typeof instructions === 'string' ? instructions : undefined;
}
