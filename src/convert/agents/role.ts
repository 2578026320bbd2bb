// One of Claude's agents as a role of Codex: its prompt, its keys, and what the runtime does for it.
import { unique } from '../../base/collections.ts';
import { claudeToolsIn, glossaryOf, lackingCounterpart, unexplained } from '../../claude/rules/claude-tools.ts';
import type { CodexEvent } from '../../model/codex-events.ts';
import type { CodexAgent } from '../../model/converted.ts';
import { type Note, note } from '../../model/notes/index.ts';
import type { Agent, ScopeSetup, Skill } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import { type Context, setupsFor } from '../converter.ts';
import { flagOf, listField } from '../frontmatter.ts';
import { glossaryFor } from '../glossary.ts';
import { mappedModel } from '../models.ts';
import { folderInPlace, resolveVariables, type Resolved } from '../variables.ts';
import { effortOf, fieldNotes, memoryFolder, modelOf, toolLimits, turnLimit, nestingNotes } from './fields.ts';

export interface ConvertedRole {
  /** All but its file's name. */
  value: Omit<CodexAgent, 'origin' | 'fileName'>;
  row: TableAgent;
  /** About its frontmatter. They hold for a role file of the user's too. */
  notes: Note[];
  promptNotes: Note[];
  needs: string[];
}

export interface Prompt {
  text: string;
  notes: Note[];
  /** The folders of preloaded skills, which it reads in place. */
  needs: string[];
  holdsSavedValue: boolean;
}

export function roleFor(agent: Agent, role: string, setup: ScopeSetup, context: Context): ConvertedRole {
  const prompt = promptOf(agent, setup, context);
  const keys = {
    name: role,
    description: agent.description,
    instructions: prompt.text,
    model: mappedModel(modelOf(agent), context),
    effort: effortOf(agent),
  };
  const memory = memoryFolder(agent, setup, context);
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
export function promptOf(agent: Agent, setup: ScopeSetup, context: Context): Prompt {
  const named = (name: string): Skill | undefined =>
    setup.skills.find((skill) => skill.name === name) ?? setup.skills.find(({ aliases }) => aliases.includes(name));
  const wanted = listField(agent.frontmatter.skills).map((name) => ({
    name,
    skill: (agent.plugin === undefined ? undefined : named(`${agent.plugin}:${name}`)) ?? named(name),
  }));
  // Claude preloads no skill that only a person may start.
  const found = wanted.flatMap(({ skill }) =>
    skill && !flagOf(skill.frontmatter['disable-model-invocation']) ? skill : [],
  );
  const missing = wanted.flatMap(({ name, skill }) => (skill ? [] : name));
  const parts = [ownPrompt(agent, setup, context), ...found.map((skill) => preloaded(skill, setup, context))];
  const tools = claudeToolsIn(parts.map(({ text }) => text).join('\n'));
  const lacking = lackingCounterpart(tools);
  const paragraphs = [
    ...parts.map(({ text }) => text),
    ...(missing.length > 0
      ? [`Before you start, read these skills if you are offered them: ${missing.join(', ')}.`]
      : []),
    ...unique(parts.flatMap(({ bindings }) => bindings)),
    // An agent gets the instructions too, with their glossary.
    ...(tools.length > 0
      ? glossaryOf(unexplained(tools, `${glossaryFor(setupsFor(setup, context))}\n${agent.prompt}`))
      : []),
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
function ownPrompt(agent: Agent, setup: ScopeSetup, context: Context): Resolved {
  if (agent.plugin !== undefined) return resolveVariables(agent.prompt, { owner: agent }, setup, context);
  return { text: agent.prompt, bindings: [], openOptions: [], holdsSavedValue: false };
}

function preloaded(skill: Skill, setup: ScopeSetup, context: Context): Resolved {
  const skillFolder = folderInPlace(skill, setup, context);
  const files =
    skillFolder && skill.files.length > 0 ? ` Its files are in \`${context.target.forModel(skillFolder)}\`.` : '';
  const text = `The skill \`${skill.name}\` is already loaded for you.${files}\n\n${skill.body}`;
  return resolveVariables(text, { owner: skill, skillFolder }, setup, context);
}
