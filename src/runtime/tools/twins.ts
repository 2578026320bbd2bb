import { resolve } from 'node:path';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Invocation } from '../invocation.ts';

/** A Codex tool that does what one Claude tool does. */
interface Twin {
  /** Claude's name. */
  name: string;
  input(input: JsonObject, invocation: Invocation): JsonObject;
}

/** Codex's built-in roles, by the names of Claude's agents for the same work. */
const BUILT_IN_AGENTS: TableAgent[] = [
  { name: 'general-purpose', role: 'worker' },
  { name: 'general-purpose', role: 'default' },
  { name: 'Explore', role: 'explorer' },
];

/** Weakest first. */
export function knownAgents({ all }: Invocation): TableAgent[] {
  return [...BUILT_IN_AGENTS, ...all.flatMap((table) => table.agents ?? [])];
}

export function agentWithRole(invocation: Invocation, role: string): TableAgent {
  return knownAgents(invocation).findLast((agent) => (agent.role ?? agent.name) === role) ?? { name: role };
}

export function textField(input: JsonObject, key: string): string {
  const value = input[key];
  return typeof value === 'string' ? value : '';
}

export function objectsIn(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

const spawn: Twin = {
  name: 'Agent',
  input(input, invocation) {
    const items = objectsIn(input.items).map((item) => textField(item, 'text'));
    const prompt = textField(input, 'message') || items.join('\n');
    return {
      description: textField(input, 'task_name') || prompt.replace(/\n.*/s, '').slice(0, 60),
      prompt,
      subagent_type: agentWithRole(invocation, textField(input, 'agent_type').trim() || 'default').name,
      ...(input.model !== undefined && { model: input.model }),
    };
  },
};

const question: Twin = {
  name: 'AskUserQuestion',
  input: ({ questions }) => ({
    questions: objectsIn(questions).map((asked) => ({
      question: asked.question ?? asked.title,
      header: asked.header ?? '',
      options: (Array.isArray(asked.options) ? asked.options : []).map((option) =>
        isJsonObject(option) ? option : { label: option, description: '' },
      ),
      multiSelect: false,
    })),
  }),
};

const TWINS = new Map<string, Twin>(
  Object.entries({
    spawn_agent: spawn,
    collaborationspawn_agent: spawn,
    view_image: {
      name: 'Read',
      input: (input, { payload }) => ({ file_path: resolve(payload.cwd, textField(input, 'path')) }),
    },
    update_plan: {
      name: 'TodoWrite',
      input: ({ plan }) => ({
        todos: objectsIn(plan).map(({ step, status }) => ({ content: step, status, activeForm: step })),
      }),
    },
    request_user_input: question,
    request_user_input_async: question,
    list_mcp_resources: { name: 'ListMcpResourcesTool', input: (input) => input },
    read_mcp_resource: { name: 'ReadMcpResourceTool', input: (input) => input },
  } satisfies Record<string, Twin>),
);

export function twinOf(codexTool: string): Twin | undefined {
  return TWINS.get(codexTool);
}
