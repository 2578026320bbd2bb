// The messages of a Claude transcript, from what happened in Codex.
import { objectAt, isJsonObject, listOf, type Json, type JsonObject } from '../../base/json.ts';

/** The part of a Claude transcript line that depends on what happened. */
export interface Message {
  role: 'user' | 'assistant';
  content: Json;
  extra?: JsonObject;
}

export function userMessage(text: string): Message {
  return { role: 'user', content: text };
}

export function stopFeedback(text: string): Message {
  return { role: 'user', content: text, extra: { isMeta: true } };
}

export function assistantMessage(text: string): Message {
  return { role: 'assistant', content: [{ type: 'text', text }] };
}

export function toolMessages(id: string, name: string, input: Json, result: string, isError: boolean): Message[] {
  const toolUseResult =
    name === 'Bash' ? { stdout: result, stderr: '', interrupted: false, isImage: false } : undefined;
  return [
    { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
    {
      role: 'user',
      content: [{ tool_use_id: id, type: 'tool_result', content: result, is_error: isError }],
      extra: { toolUseResult },
    },
  ];
}

/**
 * Claude's messages for one completed item of Codex's transcript. Items leave out injected context and include the
 * calls that code mode makes. The result depends on nothing but the arguments.
 */
export function messagesOf(
  item: JsonObject,
  serverNames: Map<string, string>,
  restoreTags: (reply: string) => string,
): Message[] {
  const id = contentText(item.id);
  const hasFailed = item.status !== undefined && item.status !== 'completed';
  switch (item.type) {
    case 'UserMessage':
      return [userMessage(contentText(item.content))];
    case 'AgentMessage':
      return [assistantMessage(restoreTags(contentText(item.content)))];
    case 'HookPrompt':
      return [stopFeedback(contentText(item.fragments))];
    case 'CommandExecution': {
      const output = contentText(item.aggregated_output).replace(/\n$/, '');
      const result = hasFailed ? `Exit code ${Number(item.exit_code ?? 1)}\n${output}` : output;
      // Codex records `["/bin/bash", "-lc", command]`.
      const command = contentText(listOf(item.command).at(-1));
      return toolMessages(id, 'Bash', { command }, result, hasFailed);
    }
    case 'FileChange':
      return Object.entries(objectAt(item.changes)).flatMap(([path, change], index) => {
        const result = contentText(hasFailed ? item.stderr : item.stdout);
        return toolMessages(`${id}_${index}`, ...fileCall(path, objectAt(change)), result, hasFailed);
      });
    case 'McpToolCall': {
      const server = contentText(item.server);
      const name = serverToolName(serverNames.get(server) ?? server, contentText(item.tool));
      const result = isJsonObject(item.result) ? item.result.content : objectAt(item.error).message;
      return toolMessages(id, name, item.arguments ?? {}, contentText(result), hasFailed);
    }
    case 'WebSearch':
      return toolMessages(id, 'WebSearch', { query: contentText(item.query) }, '', false);
    default:
      return [];
  }
}

export function serverToolName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`.replace(/[^\w-]/g, '_');
}

/** The old or the new lines of a diff, without their signs. */
export function sideOf(lines: string[], sign: '-' | '+'): string[] {
  return lines.filter((line) => line.startsWith(' ') || line.startsWith(sign)).map((line) => line.slice(1));
}

function fileCall(path: string, change: JsonObject): [string, JsonObject] {
  if (change.type === 'add') return ['Write', { file_path: path, content: contentText(change.content) }];
  const side = (sign: '-' | '+'): string => sideOf(contentText(change.unified_diff).split('\n'), sign).join('\n');
  const before = change.type === 'delete' ? contentText(change.content) : side('-');
  return ['Edit', { file_path: contentText(change.move_path) || path, old_string: before, new_string: side('+') }];
}

/** A string as it is, or the texts of a list of blocks. */
export function contentText(value: Json | undefined): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  return value.flatMap((part) => (isJsonObject(part) && typeof part.text === 'string' ? [part.text] : [])).join('\n');
}
