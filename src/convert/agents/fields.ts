// What each frontmatter field of a subagent becomes.
import { scalarText } from '../../base/json.ts';
import { isMemoryOff } from '../../claude/rules/instruction-text.ts';
import { HOSTED_SEARCH_MODELS } from '../../codex/agents.ts';
import type { ConfigKey } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Agent, ScopeSetup } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { setupsFor, type Context, unlessChosen, usersChoice } from '../converter.ts';
import { flagOf, listField } from '../frontmatter.ts';
import { mappedModel, unmappedNotes } from '../models.ts';

/** Not every Codex model has `max`, and one that lacks it rejects the request. */
const EFFORTS = new Map([
  ['low', 'low'],
  ['medium', 'medium'],
  ['high', 'high'],
  ['xhigh', 'xhigh'],
  ['max', 'xhigh'],
]);
const MEMORY_FOLDERS = new Map([
  ['project', '.claude/agent-memory'],
  ['local', '.claude/agent-memory-local'],
  ['user', '~/.claude/agent-memory'],
]);
/** Claude adds these to the `tools` of an agent that has a memory. */
const MEMORY_TOOLS = ['Read', 'Write', 'Edit'];
const CONVERTED = [
  'name',
  'description',
  'effort',
  'tools',
  'disallowedTools',
  'skills',
  'hooks',
  'maxTurns',
  'memory',
];
const WITH_OWN_NOTE = ['model', 'mcpServers', 'permissionMode', 'isolation', 'initialPrompt'];
/** Every Codex agent runs in the background, and none has a colour. */
const NEEDLESS = ['background', 'color'];
const KNOWN = new Set([...CONVERTED, ...WITH_OWN_NOTE, ...NEEDLESS]);

/** Claude lets an agent start agents, three deep. Codex's older models let it start none unless told. */
const DEPTH_KEY = ['agents', 'max_depth'];
const CLAUDE_DEPTH = 3;
const DELEGATES =
  /\b(?:Task|Agent)\W{0,2} tool|sub-?agent|\b(?:spawn|delegat|dispatch|launch)\w*\b[^.\n]{0,60}\bagent/i;

export function effortOf({ frontmatter }: Agent): string | undefined {
  return EFFORTS.get(scalarText(frontmatter.effort)?.toLowerCase() ?? '');
}

export function modelOf({ frontmatter }: Agent): string {
  return scalarText(frontmatter.model) ?? 'inherit';
}

export function turnLimit({ frontmatter }: Agent): number | undefined {
  const turns = Number(scalarText(frontmatter.maxTurns));
  return Number.isSafeInteger(turns) && turns > 0 ? turns : undefined;
}

export function memoryFolder({ name, frontmatter }: Agent, setup: ScopeSetup, context: Context): string | undefined {
  const top = MEMORY_FOLDERS.get(scalarText(frontmatter.memory) ?? '');
  const settings = setupsFor(setup, context).flatMap((scope) => scope.settings);
  const isOff = isMemoryOff((dotted) => scalarText(settings.findLast(({ key }) => key.join('.') === dotted)?.value));
  return top && !isOff ? `${top}/${name.replace(/[:/\\]|^\./g, '-')}` : undefined;
}

export function toolLimits(
  { frontmatter }: Agent,
  hasMemory: boolean = false,
): Pick<TableAgent, 'tools' | 'disallowedTools'> {
  const listed = listField(frontmatter.tools);
  const tools = hasMemory ? [...listed, ...MEMORY_TOOLS.filter((tool) => !listed.includes(tool))] : listed;
  const disallowedTools = listField(frontmatter.disallowedTools);
  const isLimited = frontmatter.tools !== undefined && !tools.includes('*');
  return { ...(isLimited && { tools }), ...(disallowedTools.length > 0 && { disallowedTools }) };
}

export function fieldNotes(agent: Agent, memory: string | undefined, context: Context): Note[] {
  const fields = agent.frontmatter;
  const ignored = Object.keys(fields).filter((key) => !KNOWN.has(key));
  const mode = scalarText(fields.permissionMode) ?? 'default';
  const lost = [
    ...['isolation', 'initialPrompt'].filter((key) => fields[key] !== undefined && flagOf(fields[key]) !== false),
    ...(fields.effort !== undefined && effortOf(agent) === undefined ? ['effort'] : []),
  ];
  // A plain name refers to a server of the conversation, which a Codex agent has anyway.
  const hasOwnServers = [fields.mcpServers ?? []].flat().some((server) => typeof server === 'object');
  const notes = [
    mode === 'plan' && note('agent-plan-mode'),
    mode !== 'plan' && mode !== 'default' && note('agent-permission-mode', mode),
    searchNote(agent, context),
    hasOwnServers && note('agent-servers'),
    memory?.startsWith('~') === true && note('agent-memory-in-home', memory),
    lost.length > 0 && note('agent-field-not-converted', lost.join(', ')),
    ignored.length > 0 && note('agent-unknown-key', ignored.join(', ')),
  ];
  return [...unmappedNotes('agent-model', [modelOf(agent)], context), ...notes.filter((found) => found !== false)];
}

/** The runtime refuses a search, unless the model has the kind that fires no hook. */
function searchNote(agent: Agent, context: Context): Note | false {
  const { tools, disallowedTools = [] } = toolLimits(agent);
  const { config } = context.existing;
  const maySearch = (tools?.includes('WebSearch') ?? true) && !disallowedTools.includes('WebSearch');
  if (maySearch || config.web_search === 'disabled') return false;
  const mapped = mappedModel(modelOf(agent), context);
  if (HOSTED_SEARCH_MODELS.includes(mapped ?? scalarText(config.model) ?? '')) return note('agent-web-search');
  return mapped === undefined && note('agent-search-on-legacy-model');
}

export function startsAgents(agent: Agent): boolean {
  const { tools, disallowedTools = [] } = toolLimits(agent);
  if (disallowedTools.some((tool) => tool === 'Agent' || tool === 'Task')) return false;
  return tools?.some((tool) => /^(?:Agent|Task)\b/.test(tool)) ?? DELEGATES.test(agent.prompt);
}

export function depthKey(context: Context): ConfigKey[] {
  return unlessChosen(DEPTH_KEY, CLAUDE_DEPTH, context);
}

export function nestingNotes(agent: Agent, context: Context): Note[] {
  const depth = usersChoice(DEPTH_KEY, context);
  return typeof depth === 'number' && depth < 2 && startsAgents(agent) ? [note('agent-cannot-spawn')] : [];
}
