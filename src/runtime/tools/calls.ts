import { dirname } from 'node:path';
import { unique } from '../../model/collections.ts';
import { shortHash } from '../../model/layout.ts';
import { pathWithin } from '../../semantics/permissions/index.ts';
import { foldersUp } from '../checkout.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { realPathOf, statOf } from './disk.ts';
import { mcpToolName } from './mcp.ts';
import { patchCalls, type PatchCall } from './patch-calls.ts';
import { keepOverwritten } from './responses.ts';
import { askedCommand, patchesIn, shellRun, touchedFiles, type ShellRun } from './shell.ts';
import { textField, twinOf } from './twins.ts';

/** A glob can match thousands of files, and each Read call can start a hook. */
const MAX_READ_CALLS = 100;
/** A script can go on, and succeed, after its patch has failed. */
const PATCH_FAILURE =
  /^(Invalid patch|Failed to (find|read|write|delete))|apply_?patch: .*not found|not found: apply_?patch/m;

/** The calls that Claude Code would have made to do what this Codex call does. A shell call comes before its parts. */
export function toolCalls(invocation: Invocation): ToolCall[] {
  const calls = callsAsSpelt(invocation).map((call) => withRealProject(invocation, call));
  keepOverwritten(invocation, calls);
  return calls;
}

/** After `codex -C LINK` paths lead through the link. Guards compare them with `CLAUDE_PROJECT_DIR`, which is real. */
function withRealProject({ payload, projectDir }: Invocation, call: ToolCall): ToolCall {
  const path = ['Read', 'Write', 'Edit'].includes(call.name) && textField(call.input, 'file_path');
  if (!path || pathWithin(projectDir, path) || realPathOf(payload.cwd) === payload.cwd) return call;
  const isInProject = (real: string): boolean => real === projectDir || pathWithin(projectDir, real) !== undefined;
  const link = foldersUp(dirname(path)).findLast((folder) => isInProject(realPathOf(folder)));
  return link ? { ...call, input: { ...call.input, file_path: realPathOf(link) + path.slice(link.length) } } : call;
}

function callsAsSpelt(invocation: Invocation): ToolCall[] {
  const { tool_name: name, tool_input: input = {} } = invocation.payload;
  if (name === undefined) return [];
  if (name === 'Bash') return shellCalls(invocation, textField(input, 'command'));
  if (name === 'apply_patch') return ownPatchCalls(invocation, textField(input, 'command'));
  if (name.startsWith('mcp__')) return [{ name: mcpToolName(invocation), input }];
  const twin = twinOf(name);
  return [twin ? { name: twin.name, input: twin.input(input, invocation) } : { name, input }];
}

function shellCalls(invocation: Invocation, source: string): ToolCall[] {
  const { payload, home, state } = invocation;
  const command = askedCommand(source) ?? source;
  const run = shellRun(command, payload.cwd, home);
  const isDone = payload.hook_event_name === 'PostToolUse';
  const changes = patchesIn(run).flatMap(({ text, folder }) => patchCalls(text, folder, isDone));
  if (changes.length > 0 && payload.hook_event_name === 'PreToolUse')
    state.write(patchKey(invocation, payload.tool_use_id, changes), true);
  const wasApplied = typeof payload.tool_response !== 'string' || !PATCH_FAILURE.test(payload.tool_response);
  return [
    { name: 'Bash', input: { ...payload.tool_input, command } },
    ...readCalls(run),
    ...(wasApplied ? changes : []),
  ];
}

function readCalls(run: ShellRun): ToolCall[] {
  const shown = touchedFiles(run).filter(({ access }) => access === 'show');
  return unique(shown.map(({ path }) => path))
    .filter((path) => statOf(path)?.isFile())
    .slice(0, MAX_READ_CALLS)
    .map((path) => ({ name: 'Read', input: { file_path: path }, isPartOfShell: true }));
}

/** Codex announces some shell patches a second time. That event is skipped only if the first showed the same changes. */
function ownPatchCalls(invocation: Invocation, text: string): ToolCall[] {
  const { hook_event_name: event, parent_tool_use_id: parent, cwd } = invocation.payload;
  const calls = patchCalls(text, cwd, event === 'PostToolUse');
  const isRepeat =
    event === 'PreToolUse' && typeof parent === 'string' && invocation.state.read(patchKey(invocation, parent, calls));
  return isRepeat ? [] : calls;
}

function patchKey({ own }: Invocation, shellCallId: string | undefined, calls: PatchCall[]): string {
  const changes = JSON.stringify(calls.map(({ input, section }) => [input.file_path, section.lines]));
  return `patch-${own[0]?.scope}-${shortHash(`${shellCallId} ${changes}`)}`;
}
