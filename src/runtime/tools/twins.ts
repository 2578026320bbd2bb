// The table for the Codex tools that are neither the shell nor a patch.
import { isJsonObject, objectsIn, textField, type JsonObject } from '../../base/json.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { absolutePath } from './paths.ts';
import { agentCall } from './spawn.ts';
import { todoCalls } from './todos.ts';

/** Makes Claude's calls from the input of one Codex tool. */
type Twin = (input: JsonObject, invocation: Invocation) => ToolCall | ToolCall[];

const TWINS = new Map<string, Twin>(
  Object.entries({
    spawn_agent: agentCall,
    collaborationspawn_agent: agentCall,
    view_image: (input, { payload }) => ({
      name: 'Read',
      input: { file_path: absolutePath(payload.cwd, textField(input, 'path')) },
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
