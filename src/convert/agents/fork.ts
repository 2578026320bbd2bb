// A skill with `context: fork`. Its text goes into a role, and its `SKILL.md` only asks for that role to be spawned.
import { applying } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { FORKS_FOLDER, type CodexAgent } from '../../model/converted.ts';
import type { Note } from '../../model/notes/index.ts';
import type { Agent, Skill } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { setupsFor, type Context, listField } from '../converter.ts';
import { builtInAgent, DEFAULT_AGENT } from './built-in.ts';
import { roleFor } from './role.ts';

export interface Fork {
  /** What stands in `SKILL.md` for the text. */
  stub: string;
  agent: CodexAgent;
  row: TableAgent;
  notes: Note[];
}

/** The agent that the skill names, with `task` to do and the skill's own choices. None where another scope has it. */
export function forkedAgent(skill: Skill, task: string, context: Context): Agent | undefined {
  const { context: kind, agent: named, model, effort, 'disallowed-tools': disallowed } = skill.frontmatter;
  if (kind !== 'fork') return undefined;
  const name = scalarText(named) ?? DEFAULT_AGENT;
  const agents = setupsFor(context).flatMap((scope) => scope.agents);
  const base =
    agents.findLast((agent) => agent.name === name) ??
    agents.findLast((agent) => agent.name === `${skill.plugin}:${name}`) ??
    builtInAgent(name, skill);
  if (!base) return undefined;
  const disallowedTools = [...listField(base.frontmatter.disallowedTools), ...listField(disallowed)];
  return {
    ...base,
    id: skill.id,
    prompt: `${base.prompt}\n\n${task}`,
    frontmatter: {
      ...base.frontmatter,
      ...(model !== undefined && model !== 'inherit' && { model }),
      ...(effort !== undefined && { effort }),
      disallowedTools,
    },
  };
}

/** `text` is the skill's, as the model gets it. */
export function forkOf(skill: Skill, name: string, folder: string, text: string, context: Context): Fork | undefined {
  const { target } = context;
  const files = skill.files.length > 0 ? ` Its files are in \`${target.forModel(target.skillFolder(folder))}\`.` : '';
  const task = `Your task is the skill \`${name}\`, below. The message that starts you holds what was typed after its name.${files}\n\n${text}`;
  const agent = forkedAgent(skill, task, context);
  if (!agent) return undefined;
  const role = `skill:${name}`;
  const fileName = `${FORKS_FOLDER}/${folder}`;
  const description = `Runs the skill \`${name}\`. Spawn it only when that skill's text tells you to.`;
  const { value, row, notes, promptNotes } = roleFor({ ...agent, description }, role, context);
  const stub = [
    `This skill runs in a subagent, which has its steps. Call \`spawn_agent\` with \`agent_type\` \`${role}\` and no history (\`fork_turns: "none"\`, where offered).`,
    "As the message, give exactly what the user typed after this skill's name, or what you chose the skill for. With neither, say that there are no arguments.",
    'Wait for the subagent, and report its result.',
    `Only if you cannot spawn that agent, follow \`developer_instructions\` in \`${target.forModel(target.agentFile(fileName))}\` yourself.`,
  ].join('\n');
  const differences = applying(...promptNotes, ...notes).filter(({ code }) => code !== 'agent-unknown-key');
  return {
    stub,
    agent: { ...value, origin: 'fork', fileName },
    row: { ...row, skill: skill.name },
    notes: differences,
  };
}
