// Claude lets an agent start agents, three deep. Codex's older models let it start none unless told.
import type { ConfigKey } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Agent } from '../../model/setup.ts';
import { unlessChosen, usersChoice, type Context } from '../converter.ts';
import { toolLimits } from './fields.ts';

const DEPTH_KEY = ['agents', 'max_depth'];
const CLAUDE_DEPTH = 3;
const DELEGATES =
  /\b(?:Task|Agent)\W{0,2} tool|sub-?agent|\b(?:spawn|delegat|dispatch|launch)\w*\b[^.\n]{0,60}\bagent/i;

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
