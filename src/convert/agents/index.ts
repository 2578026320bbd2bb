import { BUILT_IN_ROLES, instructionsOf, roleFile } from '../../codex/agents.ts';
import { isGenerated } from '../../codex/skills.ts';
import { collect, sortedBy } from '../../model/collections.ts';
import { itemOf, type Item } from '../../model/item.ts';
import { hashSuffix } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { FileOutput } from '../../model/output.ts';
import type { Agent, ScopeSetup, Skill } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Context, Converted } from '../converter.ts';
import { isProvidedEarlier } from '../plugins/location.ts';
import { selfIgnoring } from '../skills/folder.ts';
import { effortOf, fieldNotes, toolLimits } from './fields.ts';
import { promptOf } from './prompt.ts';

/** Codex forbids the model to spawn an agent unless its instructions ask for that. */
const DELEGATION =
  'When a task fits the description of a custom agent, delegate it without being asked: call `spawn_agent` with that `agent_type` and a message that stands on its own, passing on no history (`fork_turns: "none"`, where offered).';

interface ConvertedAgent {
  item: Item;
  output?: FileOutput;
  entry?: TableAgent;
}

export function convertAgents(setup: ScopeSetup, context: Context): Converted {
  const sorted = sortedBy(setup.agents, ({ id }) => id);
  const converted = sorted.length > 0 ? sorted.map(agentConverter(setup, context)) : [];
  const files = collect(converted, ({ output }) => output);
  const agents = collect(converted, ({ entry }) => entry);
  const listed = [...(setup.scope === 'local' ? hidingUsersAgents(context) : []), ...agents];
  const earlier = Object.values(context.personal?.before ?? {});
  const isAlreadySaid = setup.scope === 'local' && earlier.some(({ guidance }) => guidance.includes(DELEGATION));
  return {
    items: converted.map(({ item }) => item),
    outputs: setup.scope === 'local' && files.length > 0 ? [selfIgnoring(context.layout.agents), ...files] : files,
    table: listed.length > 0 ? { agents: listed } : {},
    events: agents.some(hasLimits) ? ['PreToolUse'] : [],
    guidance: agents.length > 0 && !isAlreadySaid ? [DELEGATION] : [],
  };
}

/** A project that needs no runtime has no table, so the limits of the user's agent of that name would apply to its own. */
function hidingUsersAgents({ personal }: Context): TableAgent[] {
  const { project, user } = personal?.before ?? {};
  const limited = new Set(user?.table.agents?.filter(hasLimits).map(({ name, role }) => role ?? name));
  return project?.table.agents?.filter((agent) => !hasLimits(agent) && limited.has(agent.role ?? agent.name)) ?? [];
}

function hasLimits({ tools, disallowedTools }: TableAgent): boolean {
  return tools !== undefined || disallowedTools !== undefined;
}

function agentConverter(setup: ScopeSetup, context: Context): (agent: Agent) => ConvertedAgent {
  const foreign = context.existing.agents.filter((file) => !isGenerated(file));
  const foreignByName = new Map(foreign.map((file) => [file.name, file]));
  const usedPaths = new Set(foreign.map(({ path }) => path.toLowerCase()));
  // A project's agent hides the user's in both tools. Local ones share the project's folder, where a twin is dropped.
  const project = setup.scope === 'local' ? context.personal?.before.project : undefined;
  const neighbours = [...(project?.setup.agents ?? []), ...(project?.existing.agents ?? [])];
  const reserved = new Set([...BUILT_IN_ROLES, ...neighbours.map(({ name }) => name)]);
  const skills = new Map<string, Skill>();
  setup.skills.forEach((skill) => skill.aliases.forEach((alias) => skills.set(alias, skill)));
  setup.skills.forEach((skill) => skills.set(skill.name, skill));

  const freePath = (agent: Agent, role: string): string => {
    const stem = `${context.layout.agents}/${role.replace(/[^\w-]+/g, '-').slice(0, 80)}`;
    const path = usedPaths.has(`${stem}.toml`.toLowerCase()) ? `${stem}-${hashSuffix(agent.id)}.toml` : `${stem}.toml`;
    usedPaths.add(path.toLowerCase());
    return path;
  };

  return (agent) => {
    if (isProvidedEarlier(agent, context)) {
      return { item: itemOf(agent, { outcome: 'skipped', notes: [note('agent-provided-by-other-scope')] }) };
    }
    const role = reserved.has(agent.name) ? `${agent.scope}:${agent.name}` : agent.name;
    const namesake = foreignByName.get(role);
    if (namesake && instructionsOf(namesake.text)?.trim() !== agent.prompt.trim()) {
      return { item: itemOf(agent, { outcome: 'manual', notes: [note('agent-name-taken', namesake.path)] }) };
    }
    const isRenamed = role !== agent.name;
    const entry = { name: agent.name, ...(isRenamed && { role }), ...toolLimits(agent) };
    const prompt = promptOf(agent, skills, setup, context);
    const path = namesake?.path ?? freePath(agent, role);
    const item = itemOf(agent, {
      outcome: hasLimits(entry) ? 'wrapped' : 'native',
      targets: [path],
      notes: [
        ...(isRenamed ? [note('agent-renamed')] : []),
        ...(namesake ? [note('agent-already-in-codex')] : prompt.notes),
        ...fieldNotes(agent),
      ],
      ...(isRenamed && { becomes: role }),
      ...(prompt.needs.length > 0 && { needs: prompt.needs }),
    });
    if (namesake) return { item, entry };
    const { description, id } = agent;
    const content = Buffer.from(
      roleFile({ name: role, description, instructions: prompt.text, effort: effortOf(agent) }),
    );
    return { item, entry, output: { type: 'file', path, item: id, content, isPrivate: prompt.holdsSavedValue } };
  };
}
