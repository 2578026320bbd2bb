import { objectAt, isJsonObject, type Json, type JsonObject } from '../../base/json.ts';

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
export function messagesOf(item: JsonObject, serverName: (codexName: string) => string): Message[] {
  const id = contentText(item.id);
  const hasFailed = item.status !== undefined && item.status !== 'completed';
  switch (item.type) {
    case 'UserMessage':
      return [userMessage(contentText(item.content))];
    case 'AgentMessage':
      return [assistantMessage(contentText(item.content))];
    case 'HookPrompt':
      return [stopFeedback(contentText(item.fragments))];
    case 'CommandExecution': {
      const output = contentText(item.aggregated_output).replace(/\n$/, '');
      const result = hasFailed ? `Exit code ${Number(item.exit_code ?? 1)}\n${output}` : output;
      return toolMessages(id, 'Bash', { command: recordedCommand(item.command) }, result, hasFailed);
    }
    case 'FileChange':
      return Object.entries(objectAt(item.changes)).flatMap(([path, change], index) => {
        const [name, input] = fileCall(path, objectAt(change));
        return toolMessages(
          `${id}_${index}`,
          name,
          input,
          contentText(hasFailed ? item.stderr : item.stdout),
          hasFailed,
        );
      });
    case 'McpToolCall': {
      const name = `mcp__${serverName(contentText(item.server))}__${contentText(item.tool)}`.replace(/[^\w-]/g, '_');
      const result = isJsonObject(item.result) ? item.result.content : isJsonObject(item.error) && item.error.message;
      return toolMessages(id, name, item.arguments ?? {}, contentText(result), hasFailed);
    }
    case 'WebSearch':
      return toolMessages(id, 'WebSearch', { query: contentText(item.query) }, '', false);
    default:
      return [];
  }
}

function fileCall(path: string, change: JsonObject): [string, JsonObject] {
  if (change.type === 'add') return ['Write', { file_path: path, content: contentText(change.content) }];
  const lines = contentText(change.unified_diff).split('\n');
  const side = (sign: string): string =>
    lines
      .filter((line) => line.startsWith(' ') || line.startsWith(sign))
      .map((line) => line.slice(1))
      .join('\n');
  const before = change.type === 'delete' ? contentText(change.content) : side('-');
  return ['Edit', { file_path: contentText(change.move_path) || path, old_string: before, new_string: side('+') }];
}

/** A string as it is, or the texts of a list of blocks. */
export function contentText(value: Json | undefined): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  return value.flatMap((part) => (isJsonObject(part) && typeof part.text === 'string' ? [part.text] : [])).join('\n');
}

/** Codex records `["/bin/bash", "-lc", command]`. */
function recordedCommand(argv: Json | undefined): string {
  return contentText(Array.isArray(argv) ? argv.at(-1) : argv);
}
