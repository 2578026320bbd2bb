// Which granted rules hold now. As in Claude, a skill's `allowed-tools` last until the person's next message.
import { isJsonObject, textField } from '../../base/json.ts';
import { type ScopedRule, scopedRules } from '../../claude/rules/permissions/rule.ts';
import { fillVariables } from '../../claude/rules/template.ts';
import type { Scope } from '../../model/layout.ts';
import type { GrantedSkill, TableGrant } from '../../model/table/guards.ts';
import { pluginVariables } from '../open/environment.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';

const PROMPT_KEY = 'latest-prompt';

/** Whoever can commit to a project, or publish a plugin, writes the other tables. */
function grantsOf({ all }: Invocation): (TableGrant & { scope: Scope })[] {
  const personal = all.filter(({ scope, bundle }) => scope !== 'project' && bundle === undefined);
  return personal.flatMap(({ scope, grants = [] }) => grants.map((grant) => ({ ...grant, scope })));
}

/** A subagent has turns of its own, and works within the person's latest. */
function runningKey({ payload, state }: Invocation, { name }: GrantedSkill): string {
  const latest = state.read(PROMPT_KEY);
  const turn = payload.agent_id !== undefined && isJsonObject(latest) ? textField(latest, 'turn') : payload.turn_id;
  return `running:${turn}:${name}`;
}

/** `commandName` looks up the command with which the prompt starts, if any. */
export function noteTypedSkills(invocation: Invocation, prompt: string, commandName: () => string | undefined): void {
  const skills = grantsOf(invocation).flatMap(({ skill }) => skill ?? []);
  if (skills.length === 0) return;
  const { state, payload } = invocation;
  state.write(PROMPT_KEY, { turn: payload.turn_id });
  const command = commandName();
  const words = new Set(prompt.match(/(?<=\$)[\w:-]*\w/g));
  for (const skill of skills) {
    const isTyped = command === skill.name || words.has(skill.codexName ?? skill.name);
    if (isTyped) state.write(runningKey(invocation, skill), true);
  }
}

export function notePickedSkills(invocation: Invocation, calls: ToolCall[]): void {
  const picked = calls.filter(({ name }) => name === 'Skill').map(({ input }) => textField(input, 'skill'));
  for (const { skill } of picked.length > 0 ? grantsOf(invocation) : []) {
    const isPicked = skill?.isOffered && [skill.name, skill.codexName].some((name) => name && picked.includes(name));
    if (isPicked) invocation.state.write(runningKey(invocation, skill), true);
  }
}

export function grantedRules(invocation: Invocation): ScopedRule[] {
  return grantsOf(invocation).flatMap(({ rules, skill, scope }) => {
    if (skill && invocation.state.read(runningKey(invocation, skill)) !== true) return [];
    const variables = skill && variablesOf(invocation, skill);
    const texts = rules.map((text) => fillVariables(text, (name) => variables?.get(name)));
    return scopedRules(texts, scope);
  });
}

function variablesOf(invocation: Invocation, { plugin, folder }: GrantedSkill): Map<string, string> {
  const table = invocation.all.findLast(({ plugins }) => plugins?.some(({ name }) => name === plugin));
  return new Map([
    ...(table && plugin !== undefined ? pluginVariables(invocation, table, plugin).placeholders : []),
    ['CLAUDE_PROJECT_DIR', invocation.projectDir],
    ['CLAUDE_SKILL_DIR', invocation.resolve(folder)],
  ]);
}
