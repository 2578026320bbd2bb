// Subagents become roles.
import { sortedBy } from '../../base/collections.ts';
import { hashSuffix } from '../../base/hash.ts';
import { BUILT_IN_ROLES, roleInstructions } from '../../codex/agents.ts';
import { isGenerated } from '../../codex/skills.ts';
import type { CodexAgent } from '../../model/converted.ts';
import { itemOf, type Item } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Agent, ScopeSetup } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { alongside, scopesAlongside, type Context, type Converted } from '../converter.ts';
import { modelHints, tiersNamedIn } from '../models.ts';
import { isProvidedEarlier } from '../plugins.ts';
import { forkedAgent } from './fork.ts';
import { builtInAgentsNamedIn } from './built-in.ts';
import { modelOf, depthKey, startsAgents } from './fields.ts';
import { agentEvents, hasLimits, roleFor } from './role.ts';

/** Codex forbids the model to spawn an agent unless its instructions ask for that. */
export const DELEGATION =
  'When a task fits the description of a custom agent, delegate it without being asked: call `spawn_agent` with that `agent_type` and a message that stands on its own, passing on no history (`fork_turns: "none"`, where offered).';

interface ConvertedAgent {
  item?: Item;
  value?: CodexAgent;
  row?: TableAgent;
}

type FreeFileName = (agent: Agent, role: string) => string;

export function convertAgents(setup: ScopeSetup, context: Context): Converted {
  const freeFileName = fileNamer(context);
  const own = sortedBy(setup.agents, ({ id }) => id).map((agent) => convertAgent(agent, freeFileName, setup, context));
  const builtIn = missingBuiltIns(setup, context).map((agent): ConvertedAgent => {
    const { value, row } = roleFor(agent, agent.name, setup, context);
    return { value: { ...value, origin: 'built-in', fileName: freeFileName(agent, agent.name) }, row };
  });
  const rows = [...own, ...builtIn].flatMap(({ row }) => row ?? []);
  const listed = [...hidingUsersAgents(context), ...rows];
  const isAlreadySaid =
    context.target.introduce !== undefined ||
    scopesAlongside(context).some(({ guidance }) => guidance.includes(DELEGATION));
  const forks = setup.skills.flatMap((skill) => forkedAgent(skill, skill.body, setup, context) ?? []);
  return {
    items: own.flatMap(({ item }) => item ?? []),
    agents: [...own, ...builtIn].flatMap(({ value }) => value ?? []),
    config: [...setup.agents, ...forks].some(startsAgents) ? depthKey(context) : [],
    table: listed.length > 0 ? { agents: listed } : {},
    events: rows.flatMap(agentEvents),
    hints: modelHints(
      [...[...setup.agents, ...forks].map(modelOf), ...setup.skills.flatMap(({ body }) => tiersNamedIn(body))],
      context,
    ),
    guidance: own.some(({ row }) => row) && !isAlreadySaid ? [DELEGATION] : [],
  };
}

/** A project that needs no runtime has no table, so the limits of the user's agent of that name would apply to its own. */
function hidingUsersAgents(context: Context): TableAgent[] {
  const { project, user } = alongside(context);
  const limited = new Set(user?.table.agents?.filter(hasLimits).map(({ name, role }) => role ?? name));
  return project?.table.agents?.filter((agent) => !hasLimits(agent) && limited.has(agent.role ?? agent.name)) ?? [];
}

/** Local roles share the project's folder, where Codex drops a twin, and would hide the user's. */
function missingBuiltIns(setup: ScopeSetup, context: Context): Agent[] {
  const present = [
    ...setup.agents,
    ...context.existing.agents.filter((file) => !isGenerated(file)),
    ...scopesAlongside(context).flatMap((scope) => [...(scope.table.agents ?? []), ...scope.existing.agents]),
  ];
  return builtInAgentsNamedIn(setup).filter(({ name }) => !present.some((other) => other.name === name));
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

function convertAgent(agent: Agent, freeFileName: FreeFileName, setup: ScopeSetup, context: Context): ConvertedAgent {
  if (isProvidedEarlier(agent, context)) {
    return { item: itemOf(agent, { outcome: 'skipped', notes: [note('agent-provided-by-other-scope')] }) };
  }
  // A project's agent hides the user's in both tools. Local ones share the project's folder, where a twin is dropped.
  const { project } = context.before;
  const isNamesake = ({ name }: { name?: string }): boolean => name === agent.name;
  const projectRoles = [...(project?.setup.agents ?? []), ...(project?.existing.agents ?? [])];
  const isBuiltInThere = !projectRoles.some(isNamesake) && project?.table.agents?.some(isNamesake) === true;
  const isTwin = !context.target.isEverywhere && (isBuiltInThere || projectRoles.some(isNamesake));
  const isRenamed = isTwin || BUILT_IN_ROLES.includes(agent.name);
  const name = isRenamed ? `${agent.scope}:${agent.name}` : agent.name;

  const theirs = context.existing.agents.find((file) => file.name === name && !isGenerated(file));
  if (theirs && roleInstructions(theirs.text)?.trim() !== agent.prompt.trim()) {
    return { item: itemOf(agent, { outcome: 'manual', notes: [note('agent-name-taken', theirs.path)] }) };
  }
  const { value, row, notes, promptNotes, needs } = roleFor(agent, name, setup, context);
  const item = itemOf(agent, {
    outcome: agentEvents(row).length > 0 ? 'wrapped' : 'native',
    targets: theirs ? [theirs.path] : [],
    notes: [
      ...(isRenamed ? [note('agent-renamed')] : []),
      ...(isBuiltInThere ? [note('agent-hidden-by-built-in')] : []),
      ...(theirs ? [note('agent-already-in-codex')] : promptNotes),
      ...notes,
    ],
    ...(isRenamed && { becomes: name }),
    ...(needs.length > 0 && { needs }),
  });
  return { item, row, value: theirs ? undefined : { ...value, origin: 'agent', fileName: freeFileName(agent, name) } };
}
