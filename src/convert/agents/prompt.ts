import { unique } from '../../base/collections.ts';
import { claudeToolsIn, glossaryOf, lackingCounterpart, unexplained } from '../../claude/rules/claude-tools.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Agent, ScopeSetup, Skill } from '../../model/setup.ts';
import { setupsFor, type Context } from '../converter.ts';
import { glossaryFor } from '../instructions/glossary.ts';
import { flagOf, listField } from '../skills/fields.ts';
import { folderInPlace, resolveVariables, type Resolved } from '../skills/variables.ts';

export interface Prompt {
  text: string;
  notes: Note[];
  /** The folders of preloaded skills, which it reads in place. */
  needs: string[];
  holdsSavedValue: boolean;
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
