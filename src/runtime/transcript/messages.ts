// The kinds of message in a Claude transcript, in the words that Claude writes, since hooks search for those.
import { dirname } from 'node:path';
import { isJsonObject, type Json, type JsonObject, objectAt, textField, textsOf } from '../../base/json.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { ClaudeEvent } from '../../model/hooks.ts';
import type { ToolCall } from '../open/invocation.ts';

/** The part of a line that depends on what happened. */
export interface Message {
  type: 'user' | 'assistant' | 'system' | 'attachment';
  /** The content of the line's `message`, which only the user's and the assistant's lines have. */
  content?: Json;
  extra?: JsonObject;
}

/** Claude too leaves a larger `originalFile` out, so that edits do not each add a copy of their file. */
const MAX_ORIGINAL_FILE = 10_000;

/** The text of each tool's result, from its `toolUseResult`. */
const RESULT_TEXTS = new Map<string, (result: JsonObject) => Json>(
  Object.entries({
    Bash: ({ stdout }) => stdout || '(Bash completed with no output)',
    PowerShell: ({ stdout }) => stdout ?? '',
    Read: (result) =>
      result.type === 'text' ? numberedLines(objectAt(result.file)) : imageBlocks(objectAt(result.file)),
    Grep: ({ content, filenames }) => content || textsOf(filenames).join('\n') || 'No matches found',
    Glob: ({ filenames }) => textsOf(filenames).join('\n') || 'No files found',
    Write: fileChanged,
    Edit: fileChanged,
    Skill: (result) => `Launching skill: ${textField(result, 'commandName')}`,
    Agent: (result) => textBlocks(`Async agent launched successfully.\nagentId: ${textField(result, 'agentId')}`),
    TodoWrite: () => 'Todos have been modified successfully.',
    TaskCreate: ({ task }) =>
      `Task #${textField(objectAt(task), 'id')} created successfully: ${textField(objectAt(task), 'subject')}`,
    TaskUpdate: (result) => `Updated task #${textField(result, 'taskId')} status`,
  } satisfies Record<string, (result: JsonObject) => Json>),
);

export function userMessage(text: string): Message {
  return { type: 'user', content: text };
}

export function typedCommand(name: string, args: string): Message {
  const command = `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>`;
  return userMessage(args === '' ? command : `${command}\n<command-args>${args}</command-args>`);
}

/** What follows a typed command or a Skill call. `text` is the whole of its `SKILL.md`. */
export function skillText(file: string, text: string, sourceToolUseID?: string): Message {
  const body = text.replace(/^\uFEFF?---\r?\n[^]*?\n---\s*\n/, '');
  const content = textBlocks(`Base directory for this skill: ${dirname(file)}\n\n${body}`);
  return { type: 'user', content, extra: { isMeta: true, sourceToolUseID } };
}

export function stopFeedback(text: string): Message {
  return { type: 'user', content: text, extra: { isMeta: true } };
}

export function interruption(): Message {
  return { type: 'user', content: textBlocks('[Request interrupted by user]') };
}

export function assistantMessage(text: string): Message {
  return { type: 'assistant', content: textBlocks(text) };
}

export function thinkingMessage(thinking: string): Message {
  return { type: 'assistant', content: [{ type: 'thinking', thinking, signature: '' }] };
}

export function compaction(summary: string): Message[] {
  const lead = 'This session is being continued from a previous conversation that ran out of context.';
  return [
    { type: 'system', extra: { subtype: 'compact_boundary', content: 'Conversation compacted', level: 'info' } },
    { ...userMessage(`${lead}\n\n${summary}`), extra: { isVisibleInTranscriptOnly: true, isCompactSummary: true } },
  ];
}

/** A subagent's answer. It is no message of the user's, so it cannot pass for their consent. */
export function agentReport(agentId: string, toolUseId: string, result: string): Message {
  const fields = { 'task-id': agentId, 'tool-use-id': toolUseId, status: 'completed', result };
  const elements = Object.entries(fields).map(([name, text]) => `<${name}>${text}</${name}>\n`);
  const prompt = `<task-notification>\n${elements.join('')}</task-notification>`;
  const attachment = { type: 'queued_command', prompt, commandMode: 'task-notification' };
  return { type: 'attachment', extra: { attachment } };
}

/** What an event's hooks told the model, where no other line has it. Some hooks look for it, to speak only once. */
export function hookRemarks(hookEvent: ClaudeEvent, fields: JsonObject, { contexts, blocks }: Verdict): Message[] {
  const { tool_name: tool, tool_use_id: toolUseID = hookEvent } = fields;
  const hookName = typeof tool === 'string' ? `${hookEvent}:${tool}` : hookEvent;
  const errors = hookEvent.startsWith('PostToolUse') ? blocks : [];
  return [
    ...(contexts.length > 0 ? [{ type: 'hook_additional_context', content: contexts }] : []),
    ...errors.map((blockingError) => ({ type: 'hook_blocking_error', blockingError: { blockingError } })),
  ].map((remark) => ({ type: 'attachment', extra: { attachment: { ...remark, hookName, toolUseID, hookEvent } } }));
}

export function toolUse(id: string, { name, input }: ToolCall): Message {
  return { type: 'assistant', content: [{ type: 'tool_use', id, name, input }] };
}

/** `response` is what a PostToolUse hook gets. */
export function toolResult(id: string, { name }: ToolCall, response: Json): Message {
  const plain = isJsonObject(response) ? JSON.stringify(response) : (response ?? '');
  const content = RESULT_TEXTS.get(name)?.(objectAt(response)) ?? plain;
  const isLarge = textField(objectAt(response), 'originalFile').length > MAX_ORIGINAL_FILE;
  return {
    type: 'user',
    content: [{ tool_use_id: id, type: 'tool_result', content, is_error: name === 'Bash' ? false : undefined }],
    extra: { toolUseResult: isLarge ? { ...objectAt(response), originalFile: null } : response },
  };
}

export function toolError(id: string, text: string): Message {
  const content = [{ type: 'tool_result', content: text, is_error: true, tool_use_id: id }];
  return { type: 'user', content, extra: { toolUseResult: `Error: ${text}` } };
}

function textBlocks(text: string): JsonObject[] {
  return [{ type: 'text', text }];
}

function imageBlocks({ base64: data, type }: JsonObject): JsonObject[] {
  return data === undefined ? [] : [{ type: 'image', source: { type: 'base64', data, media_type: type } }];
}

function numberedLines(file: JsonObject): string {
  const lines = textField(file, 'content').split('\n');
  return lines.map((line, index) => `${Number(file.startLine) + index}\t${line}`).join('\n');
}

function fileChanged(result: JsonObject): string {
  const path = textField(result, 'filePath');
  return result.type === 'create'
    ? `File created successfully at: ${path}`
    : `The file ${path} has been updated successfully.`;
}

/** How Codex's clients send the answer to a question of the model's. An editor puts its own context first. */
const ANSWER =
  /(?:^|\n## My request for Codex:\n)\s*<send_user_message_question_reply>[^]*<\/send_user_message_question_reply>\s*$/;

export function looksLikeAnswer(prompt: string): boolean {
  return ANSWER.test(prompt);
}
