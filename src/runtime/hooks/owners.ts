import { shortHash } from '../../base/hash.ts';
import { textField } from '../../base/json.ts';
import { isGuardHook } from '../../model/guard.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { SessionState, Invocation, ToolCall } from '../invocation.ts';
import { openState } from '../state.ts';
import { agentWithRole } from '../tools/agents.ts';

/** From now on the hooks in this skill's frontmatter run, for the rest of the conversation. */
export function markSkillInvoked(invocation: Invocation, name: string): void {
  const key = `skill:${name}`;
  if (!invocation.state.write(key, true)) spareState(invocation).write(key, true);
}

/** For when `CODEX_HOME` is full. The model can write here, so it holds nothing but which skills were invoked. */
function spareState({ payload, codexHome }: Invocation): SessionState {
  const temporary = process.env.TMPDIR ?? process.env.TEMP ?? '/tmp';
  return openState(`${temporary}/cc2codex-${shortHash(codexHome + payload.session_id)}`);
}

export function markSkillsLoaded(invocation: Invocation, calls: ToolCall[]): void {
  for (const { name, input } of calls) if (name === 'Skill') markSkillInvoked(invocation, textField(input, 'skill'));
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

export function isOwnerActive(invocation: Invocation, hook: TableHook): boolean {
  const { owner } = hook;
  if (!owner) return true;
  if (owner.kind === 'agent') return agentName(invocation) === owner.name;
  const states = [invocation.state, spareState(invocation)];
  if (states.some((state) => state.read(`skill:${owner.name}`) === true)) return true;
  // Where nothing can be remembered, the skill may well have been invoked.
  return isGuardHook(hook) && !states.some((state) => state.write('writable', true));
}
