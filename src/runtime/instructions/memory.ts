// Claude's notes for itself, read as they are now: the project's auto memory, and a subagent's own.
import { join, resolve } from 'node:path';
import { realPathOf, textAt } from '../../base/disk.ts';
import { loadedIndex, MEMORY_INDEX } from '../../claude/rules/instruction-text.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import { passesUnasked } from '../guards/refusal.ts';
import type { Invocation } from '../open/invocation.ts';
import { actionWith } from '../tools/action.ts';
import { agentWithRole } from '../tools/agents.ts';
import { heldByModel } from './context.ts';

/** Claude gives these two no memory. */
const WITHOUT_MEMORY = ['Explore', 'Plan'];
const IN_CLAUDE_HOME = '~/.claude/';

/** For SessionStart, which follows a compaction too, and for SubagentStart. */
export function memoryContext(invocation: Invocation): string[] {
  const sections = [...autoMemory(invocation), ...agentMemory(invocation)];
  if (sections.length === 0) return [];
  const { injected } = heldByModel(invocation.payload.transcript_path);
  return sections.filter((section) => !injected.includes(section));
}

function autoMemory(invocation: Invocation): string[] {
  const folder = invocation.own.findLast(({ memory }) => memory)?.memory?.folder;
  const { name } = agentWithRole(invocation, invocation.payload.agent_type ?? '');
  const index = folder && !WITHOUT_MEMORY.includes(name) && indexIn(folder);
  if (!index) return [];
  const lead = `Notes from earlier conversations about this project are in ${folder}. Read one when its line below bears on your task. Change them only when the user asks you to remember or forget something.`;
  return [`${lead}\n\n${index}`];
}

function agentMemory(invocation: Invocation): string[] {
  const agent = agentWithRole(invocation, invocation.payload.agent_type ?? '');
  if (!agent.memory || !invocation.own.some(({ agents }) => agents?.includes(agent))) return [];
  const folder = agent.memory.startsWith(IN_CLAUDE_HOME)
    ? join(claudeHomeOf(invocation), agent.memory.slice(IN_CLAUDE_HOME.length))
    : resolve(invocation.projectDir, agent.memory);
  // The model can write there, so the index may be a link to a file that it must not read.
  const read = { name: 'Read', input: { file_path: realPathOf(join(folder, MEMORY_INDEX)) } };
  const index = passesUnasked(invocation, actionWith([read])) ? indexIn(folder) : undefined;
  const lead = `You have a memory that lasts across conversations, in ${folder}. Save what will help you next time in a Markdown file there, and list each file on one short line of its ${MEMORY_INDEX}.`;
  return [`${lead}\n\n${index ?? 'It is empty so far.'}`];
}

function indexIn(folder: string): string | undefined {
  const file = join(folder, MEMORY_INDEX);
  const { text, isCut } = loadedIndex(textAt(file) ?? '');
  return text === '' ? undefined : `Contents of ${file}:\n\n${text}${isCut ? '\n\n[The file goes on.]' : ''}`;
}
