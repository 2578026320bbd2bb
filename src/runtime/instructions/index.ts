import { join, resolve } from 'node:path';
import { shortHash } from '../../model/layout.ts';
import { holderOf, sectionOf, type TableInstruction } from '../../model/table/instructions.ts';
import { matchesPaths, pathWithin } from '../../semantics/permissions/paths.ts';
import { textIfReadable } from '../files.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { heldByModel } from './held.ts';

const FILE_TOOLS = ['Read', 'Write', 'Edit'];

/** The instructions that fall due with this event and that the model does not have yet. */
export function instructionContext(invocation: Invocation, calls: ToolCall[]): string[] {
  const { payload, state, projectDir } = invocation;
  const instructions = invocation.own.flatMap((table) => table.instructions ?? []);
  if (instructions.length === 0) return [];
  // Each agent has a context of its own, and a compaction starts that anew.
  const agent = `instructions:${payload.agent_id ?? 'main'}`;
  if (payload.hook_event_name === 'PostCompact') {
    state.write(agent, Date.now());
    return [];
  }

  const compactedAt = state.read(agent);
  // Codex has no start event for a subagent after its compaction, so its next tool call stands in.
  const isStart =
    payload.hook_event_name.endsWith('Start') || (payload.agent_id !== undefined && compactedAt !== undefined);
  const files = calls.flatMap(({ name, input: { file_path: path } }) =>
    FILE_TOOLS.includes(name) && typeof path === 'string' ? [path] : [],
  );
  const due = instructions
    .filter(
      (one) => (isStart && isDueAtStart(one, invocation)) || files.some((file) => isDueFor(one, file, projectDir)),
    )
    .map((one) => ({ instruction: one, text: textOf(one, invocation) }))
    .filter(({ instruction: { file }, text }) => {
      const place = file === undefined ? '' : resolve(projectDir, file);
      return text !== '' && state.claim(`${agent}:${JSON.stringify(compactedAt)}:${place}:${shortHash(text)}`);
    });
  if (due.length === 0) return [];

  const held = heldByModel(payload.transcript_path);
  const isInAgentsMd = holderOf(held.agentsMd);
  return due
    .filter(({ text }) => !isInAgentsMd(text))
    .map(({ instruction, text }) => sectionOf(instruction, text))
    .filter((section) => !held.injected.includes(section));
}

/** Claude loads the files of every folder down to the one where it starts. */
function isDueAtStart({ folder, paths }: TableInstruction, { projectDir, startDir }: Invocation): boolean {
  if (paths || folder === undefined) return !paths;
  const base = join(projectDir, folder);
  return base === startDir || pathWithin(base, startDir) !== undefined;
}

function isDueFor({ folder, paths }: TableInstruction, file: string, projectDir: string): boolean {
  if (folder === undefined && !paths) return false;
  const path = pathWithin(join(projectDir, folder ?? '.'), file);
  return path !== undefined && (!paths || matchesPaths(paths, path));
}

function textOf({ lines, file = '' }: TableInstruction, invocation: Invocation): string {
  return lines?.join('\n') ?? textIfReadable(invocation.resolve(file))?.trim() ?? '';
}
