import { mergeVerdicts, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { fire } from '../hooks/fire.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { isTaskCall } from '../tools/twins.ts';

/** TaskCreated and TaskCompleted, before Codex takes the new list, so that a hook can still keep the old one. */
export async function fireTaskEvents(invocation: Invocation, calls: ToolCall[]): Promise<Verdict> {
  const verdicts: Verdict[] = [];
  for (const { name, input, task } of calls.filter(isTaskCall)) {
    const event = name === 'TaskCreate' ? 'TaskCreated' : input.status === 'completed' && 'TaskCompleted';
    if (!event) continue;
    const fields = { task_id: task.id, task_subject: task.subject, task_description: task.subject };
    const verdict = await fire(invocation, event, fields);
    const blocks = verdict.blocks.map((reason) => `${event} hook feedback on "${task.subject}":\n${reason}`);
    verdicts.push({ ...verdict, blocks });
  }
  return mergeVerdicts(verdicts);
}
