// One of Claude's agents as a role of Codex: its keys, and what the runtime does for it.
import type { CodexEvent } from '../../model/codex-events.ts';
import type { CodexAgent } from '../../model/converted.ts';
import type { Note } from '../../model/notes/index.ts';
import type { Agent, ScopeSetup } from '../../model/setup.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Context } from '../converter.ts';
import { effortOf, fieldNotes, memoryFolder, modelOf, toolLimits, turnLimit } from './fields.ts';
import { mappedModel } from './models.ts';
import { nestingNotes } from './nesting.ts';
import { promptOf } from './prompt.ts';

export interface ConvertedRole {
  /** All but its file's name. */
  value: Omit<CodexAgent, 'origin' | 'fileName'>;
  row: TableAgent;
  /** About its frontmatter. They hold for a role file of the user's too. */
  notes: Note[];
  promptNotes: Note[];
  needs: string[];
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
export function eventsOf(row: TableAgent): CodexEvent[] {
  return [...(hasLimits(row) ? ['PreToolUse' as const] : []), ...(row.memory ? ['SubagentStart' as const] : [])];
}
