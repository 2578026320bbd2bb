// Claude's calls for the Codex tools that are neither the shell, a patch nor a server's.
import { isJsonObject, objectsIn, textField, type JsonObject } from '../../base/json.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { agentCall } from './agents.ts';
import { resolveSpelt } from './shell.ts';

/** Makes Claude's calls from the input of one Codex tool. */
type Twin = (input: JsonObject, invocation: Invocation) => ToolCall | ToolCall[];

interface ClaudeTask extends JsonObject {
  id: string;
  subject: string;
  status: string;
}

/** A TaskCreate or TaskUpdate call, with the task as it was. */
export interface TaskCall extends ToolCall {
  task: ClaudeTask;
}

const TWINS = new Map<string, Twin>(
  Object.entries({
    spawn_agent: agentCall,
    collaborationspawn_agent: agentCall,
    view_image: (input, { payload }) => ({
      name: 'Read',
      input: { file_path: resolveSpelt(payload.cwd, textField(input, 'path')) },
    }),
    update_plan: todoCalls,
    request_user_input: questionCall,
    request_user_input_async: questionCall,
    webrun: webCalls,
    list_mcp_resources: (input) => ({ name: 'ListMcpResourcesTool', input }),
    read_mcp_resource: (input) => ({ name: 'ReadMcpResourceTool', input }),
  } satisfies Record<string, Twin>),
);

/** A tool that has no twin keeps its name and input. */
export function twinCalls(tool: string, input: JsonObject, invocation: Invocation): ToolCall[] {
  return [TWINS.get(tool)?.(input, invocation) ?? { name: tool, input }].flat();
}

function questionCall({ questions }: JsonObject): ToolCall {
  const asked = objectsIn(questions).map(({ question, title, header = '', options }) => ({
    question: question ?? title,
    header,
    options: (Array.isArray(options) ? options : []).map((option) =>
      isJsonObject(option) ? option : { label: option, description: '' },
    ),
    multiSelect: false,
  }));
  return { name: 'AskUserQuestion', input: { questions: asked } };
}

/** A page is named by its URL, or by the id of an earlier result. Any other use, such as the weather, is a search. */
function webCalls(input: JsonObject): ToolCall[] {
  const listed = (...keys: string[]): JsonObject[] => keys.flatMap((key) => objectsIn(input[key]));
  const calls = [
    ...listed('search_query', 'image_query').map(({ q, domains }) => ({
      name: 'WebSearch',
      input: { query: q, allowed_domains: domains },
    })),
    ...listed('open', 'click', 'find', 'screenshot').map(({ ref_id: url, pattern = '' }) => ({
      name: 'WebFetch',
      input: { url, prompt: pattern },
    })),
  ];
  return calls.length > 0 ? calls : [{ name: 'WebSearch', input: { query: JSON.stringify(input) } }];
}

export function isTaskCall(call: ToolCall): call is TaskCall {
  return 'task' in call;
}

function listKey({ entry, payload }: Invocation): string {
  return `tasks:${entry}:${payload.agent_id ?? 'main'}`;
}

/** Deleted tasks stay in the list, so that no id is used twice. */
function storedTasks(invocation: Invocation): ClaudeTask[] {
  return objectsIn(invocation.state.read(listKey(invocation))) as ClaudeTask[];
}

/** Steps have no id, so a step is the task that has its text. */
function tasksAfter(earlier: ClaudeTask[], input: JsonObject): ClaudeTask[] {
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

function todoCalls(input: JsonObject, invocation: Invocation): ToolCall[] {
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
