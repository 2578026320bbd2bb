// `update_plan` replaces a whole list, as TodoWrite does. Claude's task tools make the same change one task at a time.
import { objectsIn, textField, type JsonObject } from '../../base/json.ts';
import type { Invocation, ToolCall } from '../invocation.ts';

export interface Task extends JsonObject {
  id: string;
  subject: string;
  status: string;
}

/** A TaskCreate or TaskUpdate call, with the task as it was. */
export interface TaskCall extends ToolCall {
  task: Task;
}

export function isTaskCall(call: ToolCall): call is TaskCall {
  return 'task' in call;
}

function listKey({ entry, payload }: Invocation): string {
  return `tasks:${entry}:${payload.agent_id ?? 'main'}`;
}

/** Deleted tasks stay in the list, so that no id is used twice. */
function storedTasks(invocation: Invocation): Task[] {
  return objectsIn(invocation.state.read(listKey(invocation))) as Task[];
}

/** Steps have no id, so a step is the task that has its text. */
function tasksAfter(earlier: Task[], input: JsonObject): Task[] {
  const tasks = earlier.map((task) => ({ ...task, status: 'deleted' }));
  for (const step of objectsIn(input.plan)) {
    const [subject, status] = [textField(step, 'step'), textField(step, 'status')];
    const same = tasks.find(
      (task, index) => task.subject === subject && task.status === 'deleted' && earlier[index]?.status !== 'deleted',
    );
    if (same) same.status = status;
    else tasks.push({ id: String(tasks.length + 1), subject, status });
  }
  return tasks;
}

function todoOf(subject: string, status: string): JsonObject {
  return { content: subject, status, activeForm: subject };
}

export function earlierTodos(invocation: Invocation): JsonObject[] {
  const open = storedTasks(invocation).filter(({ status }) => status !== 'deleted');
  return open.map(({ subject, status }) => todoOf(subject, status));
}

export function todoCalls(input: JsonObject, invocation: Invocation): ToolCall[] {
  const todos = objectsIn(input.plan).map((step) => todoOf(textField(step, 'step'), textField(step, 'status')));
  const whole = { name: 'TodoWrite', input: { todos } };
  const earlier = storedTasks(invocation);
  const steps = tasksAfter(earlier, input).flatMap(({ id, subject, status }, index): TaskCall[] => {
    const task = earlier[index] ?? { id, subject, status: 'pending' };
    const created = { name: 'TaskCreate', input: { subject, description: subject }, task, restates: whole };
    const updated = { name: 'TaskUpdate', input: { taskId: id, status }, task, restates: whole };
    return [...(earlier[index] ? [] : [created]), ...(status === task.status ? [] : [updated])];
  });
  return [whole, ...steps];
}

/** After the call, since a refused plan has changed nothing. */
export function rememberTodos(invocation: Invocation): void {
  const { tool_name: tool, tool_input: input = {} } = invocation.payload;
  if (tool === 'update_plan') invocation.state.write(listKey(invocation), tasksAfter(storedTasks(invocation), input));
}
