// Subagents become roles, and so do skills with `context: fork`.
import { sortedBy, applying, groupBy } from '../../base/collections.ts';
import { hashSuffix } from '../../base/hash.ts';
import { scalarText } from '../../base/json.ts';
import { BUILT_IN_AGENTS, DEFAULT_AGENT } from '../../claude/rules/agents.ts';
import { BUILT_IN_ROLES, roleInstructions } from '../../codex/agents.ts';
import { isGenerated } from '../../codex/skills.ts';
import { type CodexAgent, allValues, FORKS_FOLDER } from '../../model/converted.ts';
import { type Notes, itemOf } from '../../model/item.ts';
import { definitionOf, note } from '../../model/notes/index.ts';
import type { Agent, Skill } from '../../model/setup.ts';
import { hasLimits, type TableAgent } from '../../model/table/guards.ts';
import {
  unlessEmpty,
  alongside,
  scopesAlongside,
  type Context,
  type Converted,
  leftOut,
  oncePerContext,
  setupsFor,
  listField,
} from '../converter.ts';
import { isProvidedEarlier } from '../plugins.ts';
import { convertModelMap } from './models.ts';
import { depthKey, agentEvents, roleFor } from './role.ts';

/** Codex forbids the model to spawn an agent unless its instructions ask for that. */
const DELEGATION =
  'When a task fits the description of a custom agent, delegate it without being asked: call `spawn_agent` with that `agent_type` and a message that stands on its own, passing on no history (`fork_turns: "none"`, where offered).';

type FreeFileName = (agent: Agent, role: string) => string;

/** The text of a forked skill goes into a role, and its `SKILL.md` only asks for that role to be spawned. */
export interface Fork {
  /** What stands in `SKILL.md` for the text. */
  stub: string;
  agent: CodexAgent;
  row: TableAgent;
  notes: Notes;
}

const projectRoles = oncePerContext(
  ({ before: { project } }) =>
    new Set([...(project?.setup.agents ?? []), ...(project?.existing.agents ?? [])].map(({ name }) => name)),
);
const usersRoles = oncePerContext(({ existing }) =>
  groupBy(
    existing.agents.filter((file) => !isGenerated(file)),
    ({ name }) => name,
  ),
);

export function convertAgents(context: Context): Converted {
  const { setup, target } = context;
  const freeFileName = fileNamer(context);
  const own = sortedBy(setup.agents, ({ id }) => id).map((agent) => convertAgent(agent, freeFileName, context));
  const isAlreadySaid =
    target.introduce || scopesAlongside(context).some(({ guidance }) => guidance.includes(DELEGATION));
  const all = [...setup.agents, ...setup.skills.flatMap((skill) => forkedAgent(skill, skill.body, context) ?? [])];
  return {
    ...allValues([{ table: { agents: hidingUsersAgents(context) } }, ...own, convertModelMap(context)]),
    config: depthKey(all, context),
    guidance: own.some(({ table }) => table) && !isAlreadySaid ? [DELEGATION] : [],
  };
}

function convertAgent(agent: Agent, freeFileName: FreeFileName, context: Context): Converted {
  if (isProvidedEarlier(agent, context)) return leftOut(agent, note('agent-provided-by-other-scope'));
  // A project's agent hides the user's in both tools. Local ones share the project's folder, where a twin is dropped.
  const isTwin = !context.target.isEverywhere && projectRoles(context).has(agent.name);
  const isRenamed = isTwin || BUILT_IN_ROLES.includes(agent.name);
  const name = isRenamed ? `${agent.scope}:${agent.name}` : agent.name;

  const theirs = usersRoles(context).get(name)?.[0];
  // That is the owner's conversion. The runtime holds it to the limits of Claude's, whose other fields are not used.
  const isOwnVersion = theirs !== undefined && roleInstructions(theirs.text)?.trim() !== agent.prompt.trim();
  const { value, row, notes, promptNotes, needs } = roleFor(agent, name, context);
  const item = itemOf(agent, {
    outcome: agentEvents(row).length > 0 ? 'wrapped' : 'native',
    targets: theirs ? [theirs.path] : [],
    notes: [
      isRenamed && note('agent-renamed'),
      ...(theirs
        ? [isOwnVersion ? note('agent-own-version', theirs.path) : note('agent-already-in-codex')]
        : promptNotes),
      ...notes.filter((one) => !isOwnVersion || (one && definitionOf(one.code).concern === 'guard')),
    ],
    becomes: isRenamed ? name : undefined,
    needs: isOwnVersion ? undefined : unlessEmpty(needs),
  });
  const agents: CodexAgent[] = theirs ? [] : [{ ...value, origin: 'agent', fileName: freeFileName(agent, name) }];
  return { items: [item], agents, table: { agents: [row] }, events: agentEvents(row) };
}

/** A project that needs no runtime has no table, so the limits of the user's agent of that name would apply to its own. */
function hidingUsersAgents(context: Context): TableAgent[] {
  const { project, user } = alongside(context);
  const limited = new Set(user?.table.agents?.filter(hasLimits).map(({ name, role }) => role ?? name));
  return project?.table.agents?.filter((agent) => !hasLimits(agent) && limited.has(agent.role ?? agent.name)) ?? [];
}

function fileNamer({ existing, target }: Context): FreeFileName {
  const used = new Set(existing.agents.filter((file) => !isGenerated(file)).map(({ path }) => path.toLowerCase()));
  return (agent, role) => {
    const plain = role.replace(/[^\w-]+/g, '-').slice(0, 80);
    const name = used.has(target.agentFile(plain).toLowerCase()) ? `${plain}-${hashSuffix(agent.id)}` : plain;
    used.add(target.agentFile(name).toLowerCase());
    return name;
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
  const own = applying(...promptNotes, ...notes).filter(({ code }) => code !== 'agent-unknown-key');
  return { stub, agent: { ...value, origin: 'fork', fileName }, row: { ...row, skill: skill.name }, notes: own };
}

/** As if the skill had defined it. */
function builtInAgent(name: string, { id, scope, source }: Skill): Agent | undefined {
  const { prompt, tools } = BUILT_IN_AGENTS.find((agent) => agent.name === name) ?? {};
  if (prompt === undefined) return undefined;
  return {
    id,
    kind: 'agent',
    scope,
    source,
    label: name,
    notes: [],
    name,
    description: '',
    prompt,
    frontmatter: { tools },
  };
}

/** The agent that the skill names, with `task` to do and the skill's own choices. None where another scope has it. */
function forkedAgent(skill: Skill, task: string, context: Context): Agent | undefined {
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
