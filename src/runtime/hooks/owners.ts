import type { TableHook } from '../../model/table/hooks.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { agentWithRole } from '../tools/twins.ts';

/** From now on the hooks in this skill's frontmatter run, for the rest of the conversation. */
export function markSkillInvoked({ state }: Invocation, name: string): void {
  state.write(`skill:${name}`, true);
}

/** Codex has no Skill tool: the model takes up a skill by reading its `SKILL.md`. */
export function markSkillsRead(invocation: Invocation, calls: ToolCall[]): void {
  const read = calls.filter(({ name }) => name === 'Read').map(({ input }) => input.file_path);
  if (!read.some((path) => typeof path === 'string' && path.endsWith('/SKILL.md'))) return;
  for (const { name, file } of invocation.own.flatMap(({ skills = [] }) => skills)) {
    if (read.includes(invocation.resolve(file))) markSkillInvoked(invocation, name);
  }
}

/** Codex loads a skill for a `$name` anywhere in the prompt. */
export function markSkillsMentioned(invocation: Invocation, prompt: string): void {
  const words = new Set(prompt.match(/(?<=\$)[\w:-]*\w/g));
  for (const { name, codexName = name } of invocation.own.flatMap(({ skills = [] }) => skills)) {
    if (words.has(codexName)) markSkillInvoked(invocation, name);
  }
}

/** Claude's name for the subagent that this event comes from. */
export function agentName(invocation: Invocation): string | undefined {
  const { agent_type: role } = invocation.payload;
  return role === undefined ? undefined : agentWithRole(invocation, role).name;
}

export function isOwnerActive(invocation: Invocation, { owner }: TableHook): boolean {
  if (!owner) return true;
  if (owner.kind === 'agent') return agentName(invocation) === owner.name;
  return invocation.state.read(`skill:${owner.name}`) === true;
}
