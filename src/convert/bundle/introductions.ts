// Codex lists a plugin's skills without their descriptions, and loads none of its agents. So the runtime tells the
// model of both as a conversation starts.
import { hashSuffix } from '../../base/hash.ts';
import { nonEmptyText, textField } from '../../base/json.ts';
import { DESCRIPTION_LIMIT } from '../../codex/skills.ts';
import { parseToml } from '../../codex/toml.ts';
import { withNotes, type Item } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { agentMark, type BundledAgent, type TableBundle } from '../../model/table/parts.ts';
import { DELEGATION } from '../agents/index.ts';
import type { Context, ConvertedScope } from '../converter.ts';
import { convertInstructions } from '../instructions/index.ts';
import { offerOf, skillSettings } from '../skills/traits.ts';

interface Role extends BundledAgent {
  item?: string;
  description: string;
  effort?: string;
}

const SKILLS_LEAD = 'What these skills of yours are for:';
const AGENTS_LEAD = [
  'When a task fits the description of an agent below, delegate it without being asked.',
  'Call `spawn_agent` with a message that stands on its own, and no history (`fork_turns: "none"`, where offered).',
  'Ask for the agent by its `task_name`, to which you may add `_2`, `_3` and so on.',
  `Where the tool has no \`task_name\`, start the message with the line \`${agentMark('NAME')}\`.`,
  'Do the same where a text names one of them as `agent_type` or `subagent_type`.',
].join(' ');

export function withIntroductions(scope: ConvertedScope, bundle: TableBundle, context: Context): ConvertedScope {
  const roles = rolesOf(scope, bundle);
  const skills = skillLines(scope, context);
  const guidance = [
    ...scope.guidance.filter((paragraph) => paragraph !== DELEGATION),
    ...(skills.length > 0 ? [[SKILLS_LEAD, ...skills].join('\n')] : []),
    ...(roles.length > 0 ? [[AGENTS_LEAD, ...roles.map(agentLine)].join('\n')] : []),
  ];
  const instructions = convertInstructions(scope.setup, context, guidance);
  const agents = roles.map(({ role, taskName, file }) => ({ role, taskName, file }));
  return {
    ...scope,
    items: scope.items.map((item) => asBundled(item, roles)),
    table: { ...scope.table, instructions: instructions.table?.instructions, bundle: { ...bundle, agents } },
    events: [
      ...scope.events,
      ...(instructions.events ?? []),
      // Typed skills need it for their short names, and where the plugin is converted a second time.
      ...(scope.table.skills?.length || roles.length > 0 ? ['UserPromptSubmit' as const] : []),
      ...(roles.length > 0 ? ['PreToolUse' as const] : []),
    ],
    guidance,
  };
}

function skillLines({ setup, items }: ConvertedScope, context: Context): string[] {
  const settings = skillSettings(setup, context);
  return setup.skills.flatMap((skill) => {
    const { isOffered, description } = offerOf(skill, settings);
    const typed = items.find(({ id }) => id === skill.id)?.becomes;
    return isOffered && typed ? `- \`${typed}\`: ${inOneLine(description)}` : [];
  });
}

/** Besides the plugin's agents, its forked skills and the built-in agents that it names have roles. */
function rolesOf({ outputs }: ConvertedScope, { name }: TableBundle): Role[] {
  const taken = new Set<string>();
  return outputs.flatMap((output) => {
    if (output.type !== 'file' || output.role !== 'agent' || typeof output.content !== 'string') return [];
    const keys = parseToml(output.content);
    const role = textField(keys, 'name');
    const plain = (role.includes(':') ? role : `${name}:${role}`).toLowerCase().replace(/[^a-z0-9]+/g, '_');
    const taskName = taken.has(plain) ? `${plain}_${hashSuffix(role)}` : plain;
    taken.add(taskName);
    const [description, effort] = [textField(keys, 'description'), nonEmptyText(keys.model_reasoning_effort)];
    return { role, taskName, file: output.path, item: output.item, description, effort };
  });
}

function agentLine({ role, taskName, description, effort }: Role): string {
  const more = effort ? `, \`reasoning_effort\` \`${effort}\`` : '';
  return `- \`${role}\` (\`task_name\` \`${taskName}\`${more}): ${inOneLine(description)}`;
}

function inOneLine(description: string): string {
  return description.replace(/\s+/g, ' ').trim().slice(0, DESCRIPTION_LIMIT);
}

function asBundled(item: Item, roles: Role[]): Item {
  const own = roles.filter((role) => role.item === item.id);
  if (own.length === 0) return item;
  const notes = [
    ...(own.some(({ effort }) => effort) ? [note('bundle-agent-effort')] : []),
    ...(item.kind === 'agent' ? [note('bundle-agent-on-legacy-model')] : []),
  ];
  return withNotes(item.outcome === 'native' ? { ...item, outcome: 'wrapped' } : item, notes);
}
