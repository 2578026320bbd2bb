// One of Claude's agents as a role of Codex: its prompt, what each frontmatter field becomes, and its row.
import { unique } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { claudeToolsIn, glossaryOf, lackingCounterpart, unexplained } from '../../claude/rules/claude-tools.ts';
import { isMemoryOff } from '../../claude/rules/instruction-text.ts';
import { HOSTED_SEARCH_MODELS } from '../../codex/agents.ts';
import type { CodexEvent } from '../../model/hooks.ts';
import type { CodexAgent, ConfigKey } from '../../model/converted.ts';
import { type Note, note, type NoteCode } from '../../model/notes/index.ts';
import type { Hint } from '../../model/plan.ts';
import type { Agent, Skill } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { tierOf, TIERS, type Tier } from '../../model/options.ts';
import { type Context, setupsFor, unlessChosen, usersChoice } from '../converter.ts';
import { flagOf, listField } from '../frontmatter.ts';
import { glossaryFor } from '../instructions.ts';
import { folderInPlace, resolveVariables, type Resolved } from '../variables.ts';

interface ConvertedRole {
  /** All but its file's name. */
  value: Omit<CodexAgent, 'origin' | 'fileName'>;
  row: TableAgent;
  /** About its frontmatter. They hold for a role file of the user's too. */
  notes: Note[];
  promptNotes: Note[];
  needs: string[];
}

interface Prompt {
  text: string;
  notes: Note[];
  /** The folders of preloaded skills, which it reads in place. */
  needs: string[];
  holdsSavedValue: boolean;
}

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

/** What the report offers. They are never written unasked. */
const SUGGESTED: Record<Tier, string> = { haiku: 'gpt-6-luna', sonnet: 'gpt-6.2-sol', opus: 'gpt-6.3-astra' };

export function roleFor(agent: Agent, role: string, context: Context): ConvertedRole {
  const prompt = promptOf(agent, context);
  const keys = {
    name: role,
    description: agent.description,
    instructions: prompt.text,
    model: mappedModel(modelOf(agent), context),
    effort: effortOf(agent),
  };
  const memory = memoryFolder(agent, context);
  return {
    value: { item: agent.id, role: keys, isPrivate: prompt.holdsSavedValue },
    row: {
      name: agent.name,
      role: role === agent.name ? undefined : role,
      ...toolLimits(agent, memory !== undefined),
      maxTurns: turnLimit(agent),
      memory,
    },
    notes: [...fieldNotes(agent, memory, context), ...nestingNotes(agent, context)],
    promptNotes: prompt.notes,
    needs: prompt.needs,
  };
}

export function hasLimits({ tools, disallowedTools, maxTurns }: TableAgent): boolean {
  return (tools ?? disallowedTools ?? maxTurns) !== undefined;
}

/** Empty for an agent that Codex runs by itself. */
export function agentEvents(row: TableAgent): CodexEvent[] {
  return [...(hasLimits(row) ? ['PreToolUse' as const] : []), ...(row.memory ? ['SubagentStart' as const] : [])];
}

/** The agent's own prompt, then the skills that Claude would preload for it. */
function promptOf(agent: Agent, context: Context): Prompt {
  const named = (name: string): Skill | undefined =>
    context.setup.skills.find((skill) => skill.name === name) ??
    context.setup.skills.find(({ aliases }) => aliases.includes(name));
  const wanted = listField(agent.frontmatter.skills).map((name) => ({
    name,
    skill: (agent.plugin === undefined ? undefined : named(`${agent.plugin}:${name}`)) ?? named(name),
  }));
  // Claude preloads no skill that only a person may start.
  const found = wanted.flatMap(({ skill }) =>
    skill && !flagOf(skill.frontmatter['disable-model-invocation']) ? skill : [],
  );
  const missing = wanted.flatMap(({ name, skill }) => (skill ? [] : name));
  const parts = [ownPrompt(agent, context), ...found.map((skill) => preloaded(skill, context))];
  const tools = claudeToolsIn(parts.map(({ text }) => text).join('\n'));
  const lacking = lackingCounterpart(tools);
  const paragraphs = [
    ...parts.map(({ text }) => text),
    ...(missing.length > 0
      ? [`Before you start, read these skills if you are offered them: ${missing.join(', ')}.`]
      : []),
    ...unique(parts.flatMap(({ bindings }) => bindings)),
    // An agent gets the instructions too, with their glossary.
    ...(tools.length > 0 ? glossaryOf(unexplained(tools, `${glossaryFor(setupsFor(context))}\n${agent.prompt}`)) : []),
  ];
  return {
    // Codex drops a role whose instructions are blank.
    text: paragraphs.filter((text) => text.trim()).join('\n\n') || agent.description,
    notes: [
      ...(missing.length > 0 ? [note('agent-skill-missing', missing.join(', '))] : []),
      ...(lacking ? [note('agent-claude-tools', lacking)] : []),
    ],
    needs: found.flatMap(({ folder, files, plugin }) => (folder && files.length > 0 && !plugin ? folder.path : [])),
    holdsSavedValue: parts.some(({ holdsSavedValue }) => holdsSavedValue),
  };
}

/** Claude fills in variables only for a plugin's agent. */
function ownPrompt(agent: Agent, context: Context): Resolved {
  if (agent.plugin !== undefined) return resolveVariables(agent.prompt, { owner: agent }, context);
  return { text: agent.prompt, bindings: [], openOptions: [], holdsSavedValue: false };
}

function preloaded(skill: Skill, context: Context): Resolved {
  const skillFolder = folderInPlace(skill, context);
  const files =
    skillFolder && skill.files.length > 0 ? ` Its files are in \`${context.target.forModel(skillFolder)}\`.` : '';
  const text = `The skill \`${skill.name}\` is already loaded for you.${files}\n\n${skill.body}`;
  return resolveVariables(text, { owner: skill, skillFolder }, context);
}

function effortOf({ frontmatter }: Agent): string | undefined {
  return EFFORTS.get(scalarText(frontmatter.effort)?.toLowerCase() ?? '');
}

export function modelOf({ frontmatter }: Agent): string {
  return scalarText(frontmatter.model) ?? 'inherit';
}

function turnLimit({ frontmatter }: Agent): number | undefined {
  const turns = Number(scalarText(frontmatter.maxTurns));
  return Number.isSafeInteger(turns) && turns > 0 ? turns : undefined;
}

function memoryFolder({ name, frontmatter }: Agent, context: Context): string | undefined {
  const top = MEMORY_FOLDERS.get(scalarText(frontmatter.memory) ?? '');
  const settings = setupsFor(context).flatMap((scope) => scope.settings);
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

function fieldNotes(agent: Agent, memory: string | undefined, context: Context): Note[] {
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

function nestingNotes(agent: Agent, context: Context): Note[] {
  const depth = usersChoice(DEPTH_KEY, context);
  return typeof depth === 'number' && depth < 2 && startsAgents(agent) ? [note('agent-cannot-spawn')] : [];
}

/** Only `--model` says which Codex model stands for one of Claude's, since a name that Codex lacks breaks the agent. */
export function mappedModel(claudeModel: string | undefined, { options }: Context): string | undefined {
  const tier = tierOf(claudeModel ?? '');
  return tier && options.models?.[tier];
}

/** The note for those of Claude's models that are not mapped, with the command that would map them. */
export function unmappedNotes(code: NoteCode, claudeModels: string[], context: Context): Note[] {
  const unmapped = claudeModels.filter((model) => model !== 'inherit' && !mappedModel(model, context));
  return unmapped.length > 0 ? [note(code, unmapped.join(', '), commandFor(unmapped, context))] : [];
}

/** One command for all the models that a scope asks for. */
export function modelHints(claudeModels: string[], context: Context): Hint[] {
  const snippet = commandFor(claudeModels, context);
  const message = "Agents that ask for one of Claude's models run on their parent's.";
  return snippet ? [{ message, fix: 'To give each tier a Codex model of your choice:', snippet }] : [];
}

function commandFor(claudeModels: string[], context: Context): string | undefined {
  const tiers = TIERS.filter(
    (tier) => claudeModels.some((model) => tierOf(model) === tier) && !mappedModel(tier, context),
  );
  return tiers.length > 0
    ? `cc2codex apply ${tiers.map((tier) => `--model ${tier}=${SUGGESTED[tier]}`).join(' ')}`
    : undefined;
}

/** The models that a text chooses for subagents, as in "use a Haiku agent". */
export function tiersNamedIn(text: string): Tier[] {
  return TIERS.filter((tier) => new RegExp(`\\b${tier} (?:sub-?)?agents?\\b`, 'i').test(text));
}
