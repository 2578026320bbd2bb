// Subagents become roles.
import { sortedBy } from '../../base/collections.ts';
import { hashSuffix } from '../../base/hash.ts';
import { BUILT_IN_ROLES, roleInstructions } from '../../codex/agents.ts';
import { isGenerated } from '../../codex/skills.ts';
import { type CodexAgent, allValues } from '../../model/converted.ts';
import { itemOf } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Agent } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import {
  unlessChosen,
  unlessEmpty,
  alongside,
  scopesAlongside,
  type Context,
  type Converted,
  leftOut,
} from '../converter.ts';
import { isProvidedEarlier } from '../plugins.ts';
import { builtInAgentsNamedIn } from './built-in.ts';
import { forkedAgent } from './fork.ts';
import {
  DEPTH_KEY,
  CLAUDE_DEPTH,
  modelHints,
  tiersNamedIn,
  modelOf,
  startsAgents,
  agentEvents,
  hasLimits,
  roleFor,
} from './role.ts';

/** Codex forbids the model to spawn an agent unless its instructions ask for that. */
const DELEGATION =
  'When a task fits the description of a custom agent, delegate it without being asked: call `spawn_agent` with that `agent_type` and a message that stands on its own, passing on no history (`fork_turns: "none"`, where offered).';

type FreeFileName = (agent: Agent, role: string) => string;

export function convertAgents(context: Context): Converted {
  const { setup, target } = context;
  const freeFileName = fileNamer(context);
  const own = sortedBy(setup.agents, ({ id }) => id).map((agent) => convertAgent(agent, freeFileName, context));
  const builtIn = missingBuiltIns(context).map((agent): Converted => {
    const { value, row } = roleFor(agent, agent.name, context);
    const fileName = freeFileName(agent, agent.name);
    return { agents: [{ ...value, origin: 'built-in', fileName }], table: { agents: [row] }, events: agentEvents(row) };
  });
  const isAlreadySaid =
    target.introduce || scopesAlongside(context).some(({ guidance }) => guidance.includes(DELEGATION));
  const all = [...setup.agents, ...setup.skills.flatMap((skill) => forkedAgent(skill, skill.body, context) ?? [])];
  return {
    ...allValues([{ table: { agents: hidingUsersAgents(context) } }, ...own, ...builtIn]),
    config: all.some(startsAgents) ? unlessChosen(DEPTH_KEY, CLAUDE_DEPTH, context) : [],
    hints: modelHints([...all.map(modelOf), ...setup.skills.flatMap(({ body }) => tiersNamedIn(body))], context),
    guidance: own.some(({ table }) => table) && !isAlreadySaid ? [DELEGATION] : [],
  };
}

/** A project that needs no runtime has no table, so the limits of the user's agent of that name would apply to its own. */
function hidingUsersAgents(context: Context): TableAgent[] {
  const { project, user } = alongside(context);
  const limited = new Set(user?.table.agents?.filter(hasLimits).map(({ name, role }) => role ?? name));
  return project?.table.agents?.filter((agent) => !hasLimits(agent) && limited.has(agent.role ?? agent.name)) ?? [];
}

/** Local roles share the project's folder, where Codex drops a twin, and would hide the user's. */
function missingBuiltIns(context: Context): Agent[] {
  const present = [
    ...context.setup.agents,
    ...context.existing.agents.filter((file) => !isGenerated(file)),
    ...scopesAlongside(context).flatMap((scope) => [...(scope.table.agents ?? []), ...scope.existing.agents]),
  ];
  return builtInAgentsNamedIn(context.setup).filter(({ name }) => !present.some((other) => other.name === name));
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

function convertAgent(agent: Agent, freeFileName: FreeFileName, context: Context): Converted {
  if (isProvidedEarlier(agent, context)) return leftOut(agent, note('agent-provided-by-other-scope'));
  // A project's agent hides the user's in both tools. Local ones share the project's folder, where a twin is dropped.
  const { project } = context.before;
  const isNamesake = ({ name }: { name?: string }): boolean => name === agent.name;
  const projectRoles = [...(project?.setup.agents ?? []), ...(project?.existing.agents ?? [])];
  const isBuiltInThere = !projectRoles.some(isNamesake) && project?.table.agents?.some(isNamesake) === true;
  const isTwin = !context.target.isEverywhere && (isBuiltInThere || projectRoles.some(isNamesake));
  const isRenamed = isTwin || BUILT_IN_ROLES.includes(agent.name);
  const name = isRenamed ? `${agent.scope}:${agent.name}` : agent.name;

  const theirs = context.existing.agents.find((file) => file.name === name && !isGenerated(file));
  if (theirs && roleInstructions(theirs.text)?.trim() !== agent.prompt.trim())
    return leftOut(agent, note('agent-name-taken', theirs.path));
  const { value, row, notes, promptNotes, needs } = roleFor(agent, name, context);
  const item = itemOf(agent, {
    outcome: agentEvents(row).length > 0 ? 'wrapped' : 'native',
    targets: theirs ? [theirs.path] : [],
    notes: [
      isRenamed && note('agent-renamed'),
      isBuiltInThere && note('agent-hidden-by-built-in'),
      ...(theirs ? [note('agent-already-in-codex')] : promptNotes),
      ...notes,
    ],
    becomes: isRenamed ? name : undefined,
    needs: unlessEmpty(needs),
  });
  const agents: CodexAgent[] = theirs ? [] : [{ ...value, origin: 'agent', fileName: freeFileName(agent, name) }];
  return { items: [item], agents, table: { agents: [row] }, events: agentEvents(row) };
}
