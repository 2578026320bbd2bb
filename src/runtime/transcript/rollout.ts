// Adds to a transcript what is new in Codex's own, its rollout. That has the conversation, and also the calls for
// which the runtime was not started.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { forEachLine, statOf } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import {
  type JsonObject,
  listOf,
  nonEmptyText,
  objectAt,
  parsedObject,
  textField,
  textsOf,
  contentText,
} from '../../base/json.ts';
import type { Invocation } from '../open/invocation.ts';
import { typedSkill } from '../open/skills.ts';
import { HIDDEN_TASK } from '../tools/agents.ts';
import { endTurn, announceCall, openCall, openCallWith, settleCall, translate, type TranslatedCall } from './calls.ts';
import { tagRestorer } from './escaping.ts';
import { addMessages, continueReply, takeOver, type Transcript, usageOf, writeFullBatch } from './file.ts';
import { endedCall, endsInItem, requestedCall } from './items.ts';
import {
  agentReport,
  assistantMessage,
  compaction,
  interruption,
  type Message,
  skillText,
  stopFeedback,
  thinkingMessage,
  toolUse,
  typedCommand,
  userMessage,
  looksLikeAnswer,
} from './messages.ts';

interface Conversion extends Transcript {
  /** The call whose PostToolUse event this process has. */
  ended?: TranslatedCall;
  restoreTags: (reply: string) => string;
}

type RecordTaker = (conversion: Conversion, record: JsonObject) => void;

/** By the kind of line. */
const RECORD_TAKERS = new Map<string, RecordTaker>(
  Object.entries({
    session_meta: takeStart,
    turn_context: ({ progress }, { model, turn_id: turn }) => {
      progress.model = contentText(model);
      progress.turnId = nonEmptyText(turn);
    },
    token_usage_record: ({ progress }, { usage }) => {
      if (!progress.reply.isOver) Object.assign(progress.reply, { usage: usageOf(objectAt(usage)), isOver: true });
    },
    item_completed: (conversion, { item }) => takeItem(conversion, objectAt(item)),
    function_call: takeRequest,
    custom_tool_call: takeRequest,
    function_call_output: takeOutput,
    custom_tool_call_output: takeOutput,
    message: takeInjected,
    agent_message: takeAgentMessage,
    compacted: (conversion, { message }) => addMessages(conversion, compaction(contentText(message))),
    task_complete: endTurn,
    turn_aborted: (conversion) => {
      endTurn(conversion);
      addMessages(conversion, [interruption()]);
    },
  } satisfies Record<string, RecordTaker>),
);

/** A line's kind stands near its start, so the other lines are passed over without being decoded. */
const KIND_BYTES = 200;
const WANTED_LINE = new RegExp(`"type":"(?:${[...RECORD_TAKERS.keys()].join('|')})"`);

const COMMAND_OUTPUT = /^(Chunk ID|Wall time):/;
const REFUSED_CALL = /^(\w+ ){1,2}blocked by PreToolUse hook|^failed to parse function arguments|^unsupported call/;
const FAILED_PATCH = /(?<=Script error:\n)(apply_patch verification failed|patch rejected)[^]*/;

export function convertNewLines(transcript: Transcript, ended?: TranslatedCall): void {
  const { invocation, progress } = transcript;
  if (progress.source === undefined || (statOf(progress.source)?.size ?? 0) <= progress.read) return;
  const conversion = { ...transcript, ended, restoreTags: tagRestorer(invocation) };
  progress.read = convertLines(conversion, progress.source, progress.read, Infinity);
}

function convertLines(conversion: Conversion, path: string, start: number, end: number): number {
  let position = start;
  return forEachLine(path, start, (line) => {
    const isFirst = position === 0;
    position += line.length + 1;
    if (position > end || !WANTED_LINE.test(line.toString('latin1', 0, KIND_BYTES))) return;
    // A Codex that was killed leaves half a line.
    const { type, payload, ordinal, timestamp } = parsedObject(line.toString()) ?? {};
    if (Number(ordinal) < (conversion.progress.firstOrdinal ?? 0)) return;
    const record = objectAt(payload);
    if (isFirst && conversion.agentId === undefined) convertHistory(conversion, path, objectAt(record.history_base));
    conversion.time = nonEmptyText(timestamp) ?? conversion.time;
    // One record of an unknown shape must not hold up all that follow.
    attempt(() => RECORD_TAKERS.get(contentText(record.type ?? type))?.(conversion, record));
    writeFullBatch(conversion);
  });
}

/** A fork's rollout only names the part of another that it continues. */
function convertHistory(conversion: Conversion, fork: string, base: JsonObject): void {
  const [id, end] = [textField(base, 'thread_id'), Number(base.end_byte_offset)];
  const path = id === '' ? undefined : rolloutOf(conversion.invocation, id);
  if (path !== undefined && path !== fork) convertLines(conversion, path, takeOver(conversion, id, path, end), end);
}

export function rolloutOf({ codexHome }: Invocation, threadId: string): string | undefined {
  for (const folder of ['sessions', 'archived_sessions'].map((name) => join(codexHome, name))) {
    const names = attempt(() => readdirSync(folder, { recursive: true, encoding: 'utf8' }));
    const found = names?.find((name) => name.endsWith(`${threadId}.jsonl`));
    if (found !== undefined) return join(folder, found);
  }
  return undefined;
}

function takeStart({ progress }: Conversion, start: JsonObject): void {
  progress.gitBranch = nonEmptyText(objectAt(start.git).branch);
  progress.spawnDepth = Number(objectAt(start, 'source', 'subagent', 'thread_spawn').depth ?? 0);
  progress.firstOrdinal = Number(start.subagent_history_start_ordinal ?? 0);
}

/** Items leave out the context that Codex injects. */
function takeItem(conversion: Conversion, item: JsonObject): void {
  const said = saidIn(conversion, item);
  if (said === undefined) return takeEndedCall(conversion, item);
  if (said.some(({ type }) => type === 'assistant')) continueReply(conversion);
  return addMessages(conversion, said);
}

function saidIn({ invocation, agentId, restoreTags }: Conversion, item: JsonObject): Message[] | undefined {
  switch (item.type) {
    case 'UserMessage':
      return [promptMessage(invocation, contentText(item.content), agentId)];
    case 'AgentMessage':
      return [assistantMessage(restoreTags(contentText(item.content)))];
    case 'Reasoning':
      return textsOf(item.summary_text).map(thinkingMessage);
    case 'HookPrompt':
      return [stopFeedback(contentText(item.fragments))];
    case 'Plan':
      return [toolUse(textField(item, 'id'), { name: 'ExitPlanMode', input: { plan: item.text } })];
    default:
      // The person has run it, with `!`.
      if (item.source !== 'user_shell') return undefined;
      return [
        userMessage(`<bash-input>${contentText(listOf(item.command).at(-1))}</bash-input>`),
        userMessage(`<bash-stdout>${contentText(item.aggregated_output)}</bash-stdout><bash-stderr></bash-stderr>`),
      ];
  }
}

/** A subagent's task is written by the model, so it starts no command. */
export function promptMessage(invocation: Invocation, prompt: string, agentId?: string): Message {
  if (looksLikeAnswer(prompt)) return { ...userMessage(prompt), extra: { isMeta: true } };
  const typed = agentId === undefined ? typedSkill(invocation, prompt) : undefined;
  return typeof typed === 'object' ? typedCommand(typed.name, typed.args) : userMessage(prompt);
}

function takeEndedCall(conversion: Conversion, item: JsonObject): void {
  const { invocation, progress, ended } = conversion;
  const id = textField(item, 'id');
  const recorded = progress.settled.includes(id) ? undefined : endedCall(item, invocation.startDir);
  if (!recorded) return;
  const open = openCallWith(conversion, id) ?? openCall(conversion, id, recorded.call);
  const { tool_use_id: endedId, turn_id: turn } = ended?.invocation.payload ?? {};
  // Some models use the same ids in every turn.
  const isOwnEvent = ended && endedId === id && turn === (progress.turnId ?? turn);
  const translated = isOwnEvent ? ended : translate(conversion, open, recorded.response, item);
  settleCall(conversion, open, translated, recorded.error);
}

function takeRequest(conversion: Conversion, request: JsonObject): void {
  continueReply(conversion, 'tool_use');
  conversion.progress.askedAt = Date.parse(conversion.time) || 0;
  const id = textField(request, 'call_id');
  const call = requestedCall(request, conversion.invocation.startDir);
  if (call && !openCallWith(conversion, id)?.uses.length) openCall(conversion, id, call);
}

/** It ends the calls that have no item. In code mode it is a whole script's, which a patch that fails ends. */
function takeOutput(conversion: Conversion, { call_id: id, output = '' }: JsonObject): void {
  const text = contentText(output);
  const open = openCallWith(conversion, contentText(id));
  if (!open) {
    const patch = conversion.progress.open.find(({ call }) => contentText(call.tool_input.command).includes('*** '));
    const [error] = FAILED_PATCH.exec(text) ?? [];
    if (patch && error) settleCall(conversion, patch, translate(conversion, patch), error);
  } else if (open.call.tool_name === 'Bash' && COMMAND_OUTPUT.test(text)) {
    announceCall(conversion, open, translate(conversion, open));
  } else if (endsInItem(open.call) || REFUSED_CALL.test(text)) {
    settleCall(conversion, open, translate(conversion, open), text);
  } else {
    settleCall(conversion, open, translate(conversion, open, output));
  }
}

/** Of what Codex injects, Claude's transcript has a skill's text and a subagent's answer. */
function takeInjected(conversion: Conversion, { role, content }: JsonObject): void {
  const text = role === 'user' ? contentText(content) : '';
  const [, file, skill] = /^<skill>\n<name>.*\n<path>(.*)<\/path>\n([^]*)\n<\/skill>$/.exec(text) ?? [];
  if (file !== undefined) addMessages(conversion, [skillText(file, skill ?? '')]);
  const [, notice = ''] = /^<subagent_notification>([^]*)<\/subagent_notification>$/.exec(text) ?? [];
  const { agent_path: agent, status } = (notice && parsedObject(notice)) || {};
  if (agent) addReport(conversion, contentText(agent), textField(objectAt(status), 'completed'));
}

/** Between the agents of Codex's default model, which encrypts all but a final answer. */
function takeAgentMessage(conversion: Conversion, { author, content }: JsonObject): void {
  const [, kind, text] = /^Message Type: (\w+)[^]*?\nPayload:\n([^]*)/.exec(contentText(content)) ?? [];
  if (kind === 'NEW_TASK') addMessages(conversion, [userMessage(text || HIDDEN_TASK)]);
  if (kind === 'FINAL_ANSWER') addReport(conversion, contentText(author), text ?? '');
}

function addReport(conversion: Conversion, agent: string, result: string): void {
  const spawn = conversion.progress.spawned.findLast(({ agentId, agentPath }) => [agentId, agentPath].includes(agent));
  if (spawn) addMessages(conversion, [agentReport(spawn.agentId, spawn.toolUseId, result)]);
}
