import { sortedBy } from '../../base/collections.ts';
import { hashSuffix } from '../../base/hash.ts';
import { BUILT_IN_ROLES, instructionsOf } from '../../codex/agents.ts';
import { isGenerated } from '../../codex/skills.ts';
import { itemOf, type Item } from '../../model/item.ts';
import type { OutputPath } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { FileOutput } from '../../model/output.ts';
import type { Agent, ScopeSetup } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Context, Converted } from '../converter.ts';
import { isProvidedEarlier } from '../plugins/elsewhere.ts';
import { selfIgnoring } from '../skills/folder.ts';
import { forkedAgent } from '../skills/fork.ts';
import { builtInAgentsNamedIn } from './built-in.ts';
import { modelOf } from './fields.ts';
import { modelHints, tiersNamedIn } from './models.ts';
import { depthKey, startsAgents } from './nesting.ts';
import { eventsOf, hasLimits, roleFor } from './role.ts';

/** Codex forbids the model to spawn an agent unless its instructions ask for that. */
export const DELEGATION =
  'When a task fits the description of a custom agent, delegate it without being asked: call `spawn_agent` with that `agent_type` and a message that stands on its own, passing on no history (`fork_turns: "none"`, where offered).';

interface ConvertedAgent {
  item?: Item;
  output?: FileOutput;
  row?: TableAgent;
}

type FreePath = (agent: Agent, role: string) => OutputPath;

export function convertAgents(setup: ScopeSetup, context: Context): Converted {
  const freePath = pathFinder(context);
  const own = sortedBy(setup.agents, ({ id }) => id).map((agent) => convertAgent(agent, freePath, setup, context));
  const builtIn = missingBuiltIns(setup, context).map((agent): ConvertedAgent =>
    roleFor(agent, agent.name, freePath(agent, agent.name), setup, context),
  );
  const files = [...own, ...builtIn].flatMap(({ output }) => output ?? []);
  const rows = [...own, ...builtIn].flatMap(({ row }) => row ?? []);
  const listed = [...(setup.scope === 'local' ? hidingUsersAgents(context) : []), ...rows];
  const earlier = Object.values(context.personal?.before ?? {});
  const isAlreadySaid = setup.scope === 'local' && earlier.some(({ guidance }) => guidance.includes(DELEGATION));
  const forks = setup.skills.flatMap((skill) => forkedAgent(skill, skill.body, setup, context) ?? []);
  return {
    items: own.flatMap(({ item }) => item ?? []),
    outputs: [
      ...(context.layout.hidesFromGit && files.length > 0 ? [selfIgnoring(context.layout.agents)] : []),
      ...files,
      ...([...setup.agents, ...forks].some(startsAgents) ? depthKey(context) : []),
    ],
    table: listed.length > 0 ? { agents: listed } : {},
    events: rows.flatMap(eventsOf),
    hints: modelHints(
      [...[...setup.agents, ...forks].map(modelOf), ...setup.skills.flatMap(({ body }) => tiersNamedIn(body))],
      context,
    ),
    guidance: own.some(({ row }) => row) && !isAlreadySaid ? [DELEGATION] : [],
  };
}

/** A project that needs no runtime has no table, so the limits of the user's agent of that name would apply to its own. */
function hidingUsersAgents({ personal }: Context): TableAgent[] {
  const { project, user } = personal?.before ?? {};
  const limited = new Set(user?.table.agents?.filter(hasLimits).map(({ name, role }) => role ?? name));
  return project?.table.agents?.filter((agent) => !hasLimits(agent) && limited.has(agent.role ?? agent.name)) ?? [];
}

/** Local roles share the project's folder, where Codex drops a twin, and would hide the user's. */
function missingBuiltIns(setup: ScopeSetup, { existing, personal }: Context): Agent[] {
  const earlier = setup.scope === 'local' ? Object.values(personal?.before ?? {}) : [];
  const present = [
    ...setup.agents,
    ...existing.agents.filter((file) => !isGenerated(file)),
    ...earlier.flatMap((scope) => [...(scope.table.agents ?? []), ...scope.existing.agents]),
  ];
  return builtInAgentsNamedIn(setup).filter(({ name }) => !present.some((other) => other.name === name));
}

function pathFinder({ existing, layout }: Context): FreePath {
  const used = new Set(existing.agents.filter((file) => !isGenerated(file)).map(({ path }) => path.toLowerCase()));
  return (agent, role) => {
    const stem = `${layout.agents}/${role.replace(/[^\w-]+/g, '-').slice(0, 80)}`;
    const path = used.has(`${stem}.toml`.toLowerCase()) ? `${stem}-${hashSuffix(agent.id)}.toml` : `${stem}.toml`;
    used.add(path.toLowerCase());
    return path;
  };
}

function convertAgent(agent: Agent, freePath: FreePath, setup: ScopeSetup, context: Context): ConvertedAgent {
  if (isProvidedEarlier(agent, context)) {
    return { item: itemOf(agent, { outcome: 'skipped', notes: [note('agent-provided-by-other-scope')] }) };
  }
  // A project's agent hides the user's in both tools. Local ones share the project's folder, where a twin is dropped.
  const project = context.personal?.before.project;
  const isNamesake = ({ name }: { name?: string }): boolean => name === agent.name;
  const projectRoles = [...(project?.setup.agents ?? []), ...(project?.existing.agents ?? [])];
  const isBuiltInThere = !projectRoles.some(isNamesake) && project?.table.agents?.some(isNamesake) === true;
  const isTwin = setup.scope === 'local' && (isBuiltInThere || projectRoles.some(isNamesake));
  const isRenamed = isTwin || BUILT_IN_ROLES.includes(agent.name);
  const name = isRenamed ? `${agent.scope}:${agent.name}` : agent.name;

  const theirs = context.existing.agents.find((file) => file.name === name && !isGenerated(file));
  if (theirs && instructionsOf(theirs.text)?.trim() !== agent.prompt.trim()) {
    return { item: itemOf(agent, { outcome: 'manual', notes: [note('agent-name-taken', theirs.path)] }) };
  }
  const { output, row, notes, promptNotes, needs } = roleFor(
    agent,
    name,
    theirs?.path ?? freePath(agent, name),
    setup,
    context,
  );
  const item = itemOf(agent, {
    outcome: eventsOf(row).length > 0 ? 'wrapped' : 'native',
    targets: [output.path],
    notes: [
      ...(isRenamed ? [note('agent-renamed')] : []),
      ...(isBuiltInThere ? [note('agent-hidden-by-built-in')] : []),
      ...(theirs ? [note('agent-already-in-codex')] : promptNotes),
      ...notes,
    ],
    ...(isRenamed && { becomes: name }),
    ...(needs.length > 0 && { needs }),
  });
  return { item, row, output: theirs ? undefined : output };
}
