// One of Claude's agents as a role of Codex: its prompt, what each frontmatter field becomes, and its row.
import { applying, unique } from '../../base/collections.ts';
import { listOf, scalarText } from '../../base/json.ts';
import { OWN_WORKTREE } from '../../claude/rules/agents.ts';
import { claudeToolsIn, glossaryOf, lackingCounterpart, unexplained } from '../../claude/rules/claude-tools.ts';
import { isMemoryOff } from '../../claude/rules/instruction-text.ts';
import { DEPTH_KEY, HOSTED_SEARCH_MODELS, isOfferedToSpawns } from '../../codex/agents.ts';
import type { ConfigKey, CodexAgent } from '../../model/converted.ts';
import type { CodexEvent } from '../../model/hooks.ts';
import type { Notes } from '../../model/item.ts';
import { type Note, note } from '../../model/notes/index.ts';
import { type Agent, type Skill, valuesOfSetting } from '../../model/setup.ts';
import { hasLimits, type TableAgent } from '../../model/table/guards.ts';
import { tierOf } from '../../model/tiers.ts';
import {
  unlessChosen,
  listNote,
  type Context,
  oncePerContext,
  setupsFor,
  skillWordsFor,
  usersChoice,
  flagOf,
  listField,
} from '../converter.ts';
import { glossaryFor } from '../instructions.ts';
import { folderInPlace, resolveVariables, type Resolved } from '../variables.ts';
import { mappedModel, unmappedNote } from './models.ts';

interface ConvertedRole {
  /** All but its file's name. */
  value: Omit<CodexAgent, 'origin' | 'fileName'>;
  row: TableAgent;
  /** About its frontmatter. They hold for a role file of the user's too. */
  notes: Notes;
  promptNotes: Notes;
  /** The folders of preloaded skills, which it reads in place. */
  needs: string[];
}

/** Not every Codex model has `max`, and one that lacks it rejects the request. */
const EFFORTS = new Map(Object.entries({ low: 'low', medium: 'medium', high: 'high', xhigh: 'xhigh', max: 'xhigh' }));
const MEMORY_FOLDERS = new Map([
  ['project', '.claude/agent-memory'],
  ['local', '.claude/agent-memory-local'],
  ['user', '~/.claude/agent-memory'],
]);
/** Claude adds these to the `tools` of an agent that has a memory. */
const MEMORY_TOOLS = ['Read', 'Write', 'Edit'];
const NO_COUNTERPART = ['initialPrompt', 'omitClaudeMd', 'autoCompactWindow', 'observer'];
const KNOWN = [
  ['name', 'description', 'effort', 'tools', 'disallowedTools', 'skills', 'hooks', 'maxTurns', 'memory'],
  // These have notes of their own.
  ['model', 'mcpServers', 'permissionMode', 'isolation', ...NO_COUNTERPART],
  // These only tune an observer, or Claude's prompt cache.
  ['observerMessage', 'observeSubagents', 'observeToolResults', 'experimental'],
  // Every Codex agent runs in the background, and none has a colour.
  ['background', 'color'],
].flat();

const DEPTH_REASON = 'Lets an agent start agents of its own, as deep as in Claude Code.';
const CLAUDE_DEPTH = 3;

const knownGlossary = oncePerContext((context) => glossaryFor(setupsFor(context)));

/** A name outranks an alias, and the first with either outranks the later. */
const skillsByName = oncePerContext(({ setup: { skills } }) => {
  const named = skills.map((skill) => [skill.name, skill] as const);
  const aliased = skills.flatMap((skill) => skill.aliases.map((alias) => [alias, skill] as const));
  return new Map([...named, ...aliased].reverse());
});

export function roleFor(agent: Agent, name: string, context: Context): ConvertedRole {
  const { found, missing } = preloadedSkills(agent, context);
  const parts = [ownPrompt(agent, context), ...found.map((skill) => preloaded(skill, context))];
  const tools = claudeToolsIn(parts.map(({ text }) => text).join('\n'), skillWordsFor(context));
  const hasWorktree = agent.frontmatter.isolation === 'worktree';
  const mapped = mappedModel(modelOf(agent), context);
  const paragraphs = applying(
    ...parts.map(({ text }) => text.trim() && text),
    hasWorktree && OWN_WORKTREE,
    missing.length > 0 && `Before you start, read these skills if you are offered them: ${missing.join(', ')}.`,
    ...unique(parts.flatMap(({ bindings }) => bindings)),
    // An agent gets the instructions too, with their glossary.
    ...(tools.length > 0 ? glossaryOf(unexplained(tools, `${knownGlossary(context)}\n${agent.prompt}`)) : []),
  );
  const role = {
    name,
    description: agent.description,
    // Codex drops a role whose instructions are blank.
    instructions: paragraphs.join('\n\n') || agent.description,
    model: mapped !== undefined && !isOfferedToSpawns(mapped) ? mapped : undefined,
    effort: effortOf(agent),
  };
  const memory = memoryFolder(agent, context);
  const lacking = lackingCounterpart(listField(agent.frontmatter.tools));
  return {
    value: { item: agent.id, role, isPrivate: parts.some(({ holdsSavedValue }) => holdsSavedValue) },
    row: {
      name: agent.name,
      role: name === agent.name ? undefined : name,
      ...toolLimits(agent, memory !== undefined),
      maxTurns: turnLimit(agent),
      memory,
      model: role.model === undefined ? tierOf(modelOf(agent)) : undefined,
      hasWorktree: hasWorktree || undefined,
    },
    notes: fieldNotes(agent, memory, context),
    promptNotes: [listNote('agent-skill-missing', missing), listNote('agent-claude-tools', lacking)],
    needs: found.flatMap(({ folder, files, plugin }) => (folder && files.length > 0 && !plugin ? folder.path : [])),
  };
}

/** Empty for an agent that Codex runs by itself. */
export function agentEvents(row: TableAgent): CodexEvent[] {
  const isChecked = hasLimits(row) || row.model !== undefined;
  return applying<CodexEvent>(isChecked && 'PreToolUse', row.memory !== undefined && 'SubagentStart');
}

/** The skills whose text Claude puts after the agent's own prompt, and the names that this scope lacks. */
function preloadedSkills({ frontmatter, plugin }: Agent, context: Context): { found: Skill[]; missing: string[] } {
  const named = (name: string): Skill | undefined => skillsByName(context).get(name);
  const meant = (name: string): Skill | undefined => (plugin && named(`${plugin}:${name}`)) || named(name);
  const names = listField(frontmatter.skills);
  // Claude preloads no skill that only a person may start.
  const found = applying(...names.map(meant)).filter((skill) => !flagOf(skill.frontmatter['disable-model-invocation']));
  return { found, missing: names.filter((name) => !meant(name)) };
}

/** Claude fills in variables only for a plugin's agent. */
function ownPrompt(agent: Agent, context: Context): Resolved {
  if (agent.plugin !== undefined) return resolveVariables(agent.prompt, agent, context);
  return { text: agent.prompt, bindings: [], openOptions: [], holdsSavedValue: false };
}

function preloaded(skill: Skill, context: Context): Resolved {
  const skillFolder = folderInPlace(skill, context);
  const files =
    skillFolder && skill.files.length > 0 ? ` Its files are in \`${context.target.forModel(skillFolder)}\`.` : '';
  const text = `The skill \`${skill.name}\` is already loaded for you.${files}\n\n${skill.body}`;
  return resolveVariables(text, skill, context, skillFolder);
}

function effortOf({ frontmatter }: Agent): string | undefined {
  return EFFORTS.get(scalarText(frontmatter.effort)?.toLowerCase() ?? '');
}

function modelOf({ frontmatter }: Agent): string {
  return scalarText(frontmatter.model) ?? 'inherit';
}

function turnLimit({ frontmatter }: Agent): number | undefined {
  const turns = Number(scalarText(frontmatter.maxTurns));
  return Number.isSafeInteger(turns) && turns > 0 ? turns : undefined;
}

function memoryFolder({ name, frontmatter }: Agent, context: Context): string | undefined {
  const top = MEMORY_FOLDERS.get(scalarText(frontmatter.memory) ?? '');
  const isOff = isMemoryOff((dotted) => scalarText(valuesOfSetting(setupsFor(context), ...dotted.split('.')).at(-1)));
  return top && !isOff ? `${top}/${name.replace(/[:/\\]|^\./g, '-')}` : undefined;
}

export function toolLimits({ frontmatter }: Agent, hasMemory?: boolean): Pick<TableAgent, 'tools' | 'disallowedTools'> {
  const listed = listField(frontmatter.tools);
  const tools = hasMemory ? [...listed, ...MEMORY_TOOLS.filter((tool) => !listed.includes(tool))] : listed;
  const disallowedTools = listField(frontmatter.disallowedTools);
  const isLimited = frontmatter.tools !== undefined && !tools.includes('*');
  return { ...(isLimited && { tools }), ...(disallowedTools.length > 0 && { disallowedTools }) };
}

function fieldNotes(agent: Agent, memory: string | undefined, context: Context): Notes {
  const fields = agent.frontmatter;
  const ignored = Object.keys(fields).filter((key) => !KNOWN.includes(key));
  const mode = scalarText(fields.permissionMode) ?? 'default';
  const lost = applying(
    ...NO_COUNTERPART.filter((key) => fields[key] !== undefined && flagOf(fields[key]) !== false),
    fields.isolation === 'remote' && 'isolation',
    fields.effort !== undefined && effortOf(agent) === undefined && 'effort',
  );
  const depth = usersChoice(DEPTH_KEY, context);
  return [
    unmappedNote(modelOf(agent), context),
    fields.isolation === 'worktree' && note('agent-worktree'),
    mode === 'plan' && note('agent-plan-mode'),
    // Codex edits unasked, as `acceptEdits` wants.
    !['plan', 'default', 'acceptEdits'].includes(mode) && note('agent-permission-mode', mode),
    searchNote(agent, context),
    // A plain name refers to a server of the conversation, which a Codex agent has anyway.
    listOf(fields.mcpServers).some((server) => typeof server === 'object') && note('agent-servers'),
    memory?.startsWith('~') && note('agent-memory-in-home', memory),
    listNote('agent-field-not-converted', lost),
    listNote('agent-unknown-key', ignored),
    typeof depth === 'number' && depth < 2 && mayStartAgents(agent) && note('agent-cannot-spawn'),
  ];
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

function mayStartAgents(agent: Agent): boolean {
  const { tools, disallowedTools = [] } = toolLimits(agent);
  if (disallowedTools.some((tool) => tool === 'Agent' || tool === 'Task')) return false;
  return tools?.some((tool) => /^(?:Agent|Task)\b/.test(tool)) ?? true;
}

export function depthKey(agents: Agent[], context: Context): ConfigKey[] {
  // A skill may start Claude's own general-purpose agent, which has every tool.
  const hasSkills = context.setup.skills.length > 0 && !context.target.introduce;
  return hasSkills || agents.some(mayStartAgents) ? unlessChosen(DEPTH_KEY, CLAUDE_DEPTH, DEPTH_REASON, context) : [];
}
