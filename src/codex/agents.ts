// Codex's rules for agent files.
import { GENERATED_MARK } from './skills.ts';
import { parseToml, tomlFile, tomlLiteral, tomlPair } from './toml.ts';

/** A custom agent with one of these names would replace Codex's own role, and `default` every plain spawn. */
export const BUILT_IN_ROLES = ['default', 'explorer', 'worker'];

interface Role {
  name: string;
  description: string;
  instructions: string;
  effort?: string;
}

/** Codex drops a role with any key that it does not know, so nothing else goes in. */
export function roleFile({ name, description, instructions, effort }: Role): string {
  const keys = { name, description, ...(effort && { model_reasoning_effort: effort }) };
  const literal = tomlLiteral(instructions);
  if (!literal) return `${GENERATED_MARK}\n${tomlFile({ ...keys, developer_instructions: instructions })}`;
  const lines = Object.entries(keys).map(([key, value]) => `${tomlPair([key], value)}\n`);
  return `${GENERATED_MARK}\n${lines.join('')}developer_instructions = ${literal}\n`;
}

export function instructionsOf(roleText: string): string | undefined {
  try {
    const instructions = parseToml(roleText).developer_instructions;
    return typeof instructions === 'string' ? instructions : undefined;
  } catch {
    return undefined;
  }
}
