// Codex tells no hook which instructions it loads, so the event fires when Claude would have loaded each file.
import { join } from 'node:path';
import { statOf } from '../../base/disk.ts';
import { mergeVerdicts, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Scope } from '../../model/layout.ts';
import type { InstructionFile } from '../../model/table/instructions.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import { fire } from '../hooks/fire.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { filesUsedBy, isDueAtStart, isDueFor } from './context.ts';

/** At SessionStart, or after these calls. */
export async function fireInstructionsLoaded(invocation: Invocation, calls: ToolCall[] = []): Promise<Verdict> {
  const { payload, state, entry, projectDir } = invocation;
  const isStart = payload.hook_event_name === 'SessionStart';
  const verdicts: Verdict[] = [];
  for (const [scope, one] of hasHooksFor(invocation, 'InstructionsLoaded') ? knownFiles(invocation) : []) {
    const path = invocation.resolve(one.file);
    const trigger = filesUsedBy(calls).find((file) => isDueFor(one, file, projectDir));
    const isDue = isStart ? isDueAtStart(one, invocation) : trigger !== undefined;
    if (!isDue || !statOf(path)) continue;
    const isNew = state.claim(`loaded:${entry}:${payload.agent_id ?? 'main'}:${path}`);
    if (!isNew && !isStart) continue;
    const fields = {
      file_path: path,
      memory_type: scope === 'user' ? 'User' : one.file.endsWith('CLAUDE.local.md') ? 'Local' : 'Project',
      load_reason: reasonFor(one, invocation),
      globs: one.paths,
      trigger_file_path: trigger,
      parent_file_path: one.importedBy && invocation.resolve(one.importedBy),
    };
    verdicts.push(await fire(invocation, 'InstructionsLoaded', fields));
  }
  return mergeVerdicts(verdicts);
}

function reasonFor({ importedBy, paths }: InstructionFile, { payload }: Invocation): string {
  if (importedBy !== undefined) return 'include';
  if (payload.hook_event_name === 'SessionStart') return payload.source === 'compact' ? 'compact' : 'session_start';
  return paths ? 'path_glob_match' : 'nested_traversal';
}

/** A scope without such a hook lists no files, so it stands for the usual ones and those that the runtime injects. */
function knownFiles(invocation: Invocation): [Scope, InstructionFile][] {
  const usual = {
    user: [join(claudeHomeOf(invocation), 'CLAUDE.md')],
    project: ['CLAUDE.md', '.claude/CLAUDE.md'],
    local: ['CLAUDE.local.md'],
  };
  const distinct = new Map<string, [Scope, InstructionFile]>();
  for (const scope of ['user', 'project', 'local'] as const) {
    const listed = invocation.all
      .filter((table) => table.scope === scope)
      .flatMap((table): Partial<InstructionFile>[] => table.instructionFiles ?? table.instructions ?? []);
    for (const { file, ...rest } of [...usual[scope].map((one) => ({ file: one })), ...listed])
      if (file !== undefined) distinct.set(invocation.resolve(file), [scope, { ...rest, file }]);
  }
  return [...distinct.values()];
}
