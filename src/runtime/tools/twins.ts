// Claude's calls for the Codex tools that are neither the shell nor a patch.
import { isJsonObject, objectsIn, textField, type JsonObject } from '../../base/json.ts';
import { codexSpelling } from '../../claude/rules/permissions/rule.ts';
import { spelling, type TableServer } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { finishedCall } from '../open/codex-transcript.ts';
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
    collaborationsend_message: messageCall,
    collaborationfollowup_task: messageCall,
    multi_agent_v1send_input: messageCall,
    collaborationlist_agents: () => ({ name: 'ListAgents', input: {} }),
    collaborationinterrupt_agent: stopCall,
    multi_agent_v1close_agent: stopCall,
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
  if (tool.startsWith('mcp__')) return [{ name: mcpToolName(invocation), input }];
  return [TWINS.get(tool)?.(input, invocation) ?? { name: tool, input }].flat();
}

function messageCall({ target, message }: JsonObject): ToolCall {
  return { name: 'SendMessage', input: { to: target, message } };
}

function stopCall({ target }: JsonObject): ToolCall {
  return { name: 'TaskStop', input: { task_id: target } };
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

/** `update_plan` replaces a whole list, as TodoWrite does. Claude's task tools make that change one task at a time. */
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

/** How the name of the called tool starts, if it is this server's. Codex adds a hash where two are spelled alike. */
function prefixIn(called: string, { codexName }: TableServer): string {
  return new RegExp(`^mcp__${spelling(codexName)}(_[\\da-f]{12})?__`).exec(called)?.[0] ?? '';
}

/** The converted server whose tool is being called. Of two tables that list it, the stronger one's entry. */
export function mcpServerOf({ payload, all }: Invocation): TableServer | undefined {
  const servers = all.flatMap((table) => table.servers ?? []);
  const matched = (server: TableServer): number => prefixIn(payload.tool_name ?? '', server).length;
  const longest = Math.max(1, ...servers.map(matched));
  return servers.findLast((server) => matched(server) === longest);
}

/**
 * Claude's name for the MCP tool that is being called. Codex has turned its hyphens into `_`. The tables know the
 * server's spelling; the tool's is in the transcript afterwards, and until then is taken from whatever names it.
 */
function mcpToolName(invocation: Invocation): string {
  const called = invocation.payload.tool_name ?? '';
  const server = mcpServerOf(invocation);

  const finished = finishedCall(invocation);
  if (typeof finished?.server === 'string' && typeof finished.tool === 'string')
    return serverToolName(server?.name ?? finished.server, finished.tool);

  const tool = called.slice(server ? prefixIn(called, server).length : 'mcp__'.length);
  const name = server ? serverToolName(server.name, tool) : called;
  const mentions = invocation.all.flatMap(mcpNamesIn);
  const whole = mentions.find((mention) => codexSpelling(mention) === codexSpelling(name));
  if (whole !== undefined) return whole;

  const isAboutAnother = (mention: string): boolean =>
    /^mcp__[\w-]+__/.test(mention) && codexSpelling(mention).split('__')[1] !== codexSpelling(name).split('__')[1];
  const hyphenated = mentions
    .filter((mention) => !isAboutAnother(mention))
    .flatMap((mention) => mention.split('__'))
    .filter((part) => /\w-|-\w/.test(part));
  const kept = name.length - tool.length;
  const respelt = hyphenated.reduce((rest, part) => rest.replace(codexSpelling(part), part), name.slice(kept));
  return name.slice(0, kept) + respelt;
}

function serverToolName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`.replace(/[^\w-]/g, '_');
}

function mcpNamesIn({ hooks = [], permissions = [] }: Table): string[] {
  const texts = [
    ...hooks.flatMap(({ matcher, handler, toolNames = [] }) => [matcher, handler.if, ...toolNames]),
    ...permissions.map(({ rule }) => rule),
  ];
  return texts.flatMap((text) => (text?.includes('__') ? (text.match(/[\w-]+/g) ?? []) : []));
}
