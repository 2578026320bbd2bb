// The one translation of a Codex call into Claude's calls. docs/guards-and-trust.md has it as a table.
import { dirname } from 'node:path';
import { realPathOf } from '../../base/disk.ts';
import { shortHash } from '../../base/hash.ts';
import { textField } from '../../base/json.ts';
import { foldersUp, isWithin, pathWithin } from '../../base/paths.ts';
import type { Dialect } from '../../claude/rules/shell/dialects.ts';
import type { ShellScript } from '../../claude/rules/shell/script.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { mcpToolName } from './mcp.ts';
import { isPatchCall, patchCalls, patchChanges } from './patch-calls.ts';
import { shellParts } from './shell-calls.ts';
import { patchesIn, shellRun, touchedFiles, type ShellRun, type TouchedFile } from './shell.ts';
import { twinCalls } from './twins.ts';

/** A script can go on, and succeed, after its patch has failed. */
const PATCH_FAILURE =
  /^(Invalid patch|Failed to (find|read|write|delete))|apply_?patch: .*not found|not found: apply_?patch/m;

/** All that one Codex call does, in Claude's terms. Hooks, rules, agent limits and instructions all go by it. */
export interface Action {
  /** The calls that Claude Code would have made for the same job. A shell call comes before its parts. */
  calls: ToolCall[];
  /** The command line, when Codex's call is one. */
  shell?: ShellRun;
  /** That, and the `rm` and `mv` commands that a patch stands for. */
  runs: ShellRun[];
  files: TouchedFile[];
  /** The action for each of the script's readings, where it has several. `calls` and `files` hold those of all. */
  readings?: Action[];
}

export function actionOf(invocation: Invocation, dialect?: Dialect): Action {
  const { payload, home } = invocation;
  if (payload.tool_name !== 'Bash') return actionFor(invocation, otherCalls(invocation));
  const shell = shellRun(textField(payload.tool_input ?? {}, 'command'), payload.cwd, home, dialect);
  const ofReading = (script: ShellScript): Action => {
    const run = { ...shell, script };
    return actionFor(invocation, shellCalls(invocation, run, shell.script), run);
  };
  const readings = shell.script.readings?.map(ofReading);
  if (!readings) return ofReading(shell.script);
  const keyOf = ({ name, input }: ToolCall): string => JSON.stringify([name, input]);
  const calls = readings
    .map((one) => one.calls)
    .reduce((known, more) => {
      const keys = new Set(known.map(keyOf));
      return [...known, ...more.filter((call) => !keys.has(keyOf(call)))];
    });
  const files = readings.flatMap((one) => one.files);
  return { calls, shell, runs: readings.flatMap((one) => one.runs), files, readings };
}

function actionFor(invocation: Invocation, spelt: ToolCall[], shell?: ShellRun): Action {
  const { payload, home } = invocation;
  const removals: ShellRun[] = [];
  const calls = spelt.map((call) => {
    if (call.name !== 'Bash' || !isPatchCall(call)) return withRealProject(invocation, call);
    const run = shellRun(textField(call.input, 'command'), payload.cwd, home);
    removals.push(run);
    return { ...call, script: run.script };
  });
  return actionWith(calls, shell, removals);
}

/** The action of calls that are already in Claude's terms. */
export function actionWith(calls: ToolCall[], shell?: ShellRun, removals: ShellRun[] = []): Action {
  const runs = shell ? [shell, ...removals] : removals;
  const ofTools = calls.flatMap(({ name, input, isPartOfShell, isForHooksOnly }): TouchedFile[] => {
    const path = textField(input, 'file_path');
    // Claude's shell may add to a file that cannot be read, which its Edit tool may not.
    if (name === 'Write' || (name === 'Edit' && !isPartOfShell && !isForHooksOnly))
      return [{ path, access: 'write', isPatched: true }];
    return name === 'Read' && !isPartOfShell ? [{ path, access: 'show' }] : [];
  });
  const isSkillLoad = ({ path, access }: TouchedFile): boolean =>
    access === 'show' && calls.some(({ file }) => file === path);
  const ofCommands = runs.flatMap(touchedFiles);
  return { calls, shell, runs, files: [...ofTools, ...ofCommands.filter((file) => !isSkillLoad(file))] };
}

/** The calls for one reading of a command line. `script` has all its readings. */
function shellCalls(invocation: Invocation, run: ShellRun, script: ShellScript): ToolCall[] {
  const { hook_event_name: event, tool_input: input, tool_response: response, cwd } = invocation.payload;
  const command = script.source;
  const isApplied = event === 'PostToolUse';
  const patches = typeof response === 'string' && PATCH_FAILURE.test(response) ? [] : patchesIn(run);
  return [
    { name: 'Bash', input: { ...input, command }, script },
    ...(run.script.isPowerShell ? [{ name: 'PowerShell', input: { command }, script, isPartOfShell: true }] : []),
    ...shellParts(invocation, run, isApplied),
    ...patches.flatMap(({ text, folder }) => patchCalls(text, { folder, cwd, isApplied })),
  ];
}

function otherCalls(invocation: Invocation): ToolCall[] {
  const { tool_name: name, tool_input: input = {} } = invocation.payload;
  if (name === undefined) return [];
  if (name === 'apply_patch') return ownPatchCalls(invocation, textField(input, 'command'));
  return name.startsWith('mcp__') ? [{ name: mcpToolName(invocation), input }] : twinCalls(name, input, invocation);
}

/** After `codex -C LINK` paths lead through the link. Guards compare them with `CLAUDE_PROJECT_DIR`, which is real. */
function withRealProject({ payload, projectDir }: Invocation, call: ToolCall): ToolCall {
  const key = ['Grep', 'Glob'].includes(call.name) ? 'path' : 'file_path';
  const path = ['Read', 'Write', 'Edit', 'Grep', 'Glob'].includes(call.name) && textField(call.input, key);
  if (!path || pathWithin(projectDir, path) || realPathOf(payload.cwd) === payload.cwd) return call;
  const isInProject = (real: string): boolean => isWithin(real, projectDir);
  const link = foldersUp(key === 'path' ? path : dirname(path)).findLast((folder) => isInProject(realPathOf(folder)));
  return link ? { ...call, input: { ...call.input, [key]: realPathOf(link) + path.slice(link.length) } } : call;
}

/** Codex announces some shell patches a second time. That event is skipped only if the first showed the same changes. */
function ownPatchCalls(invocation: Invocation, text: string): ToolCall[] {
  const { hook_event_name: event, parent_tool_use_id: parent, cwd } = invocation.payload;
  const calls = patchCalls(text, { folder: cwd, cwd, isApplied: event === 'PostToolUse' });
  const isRepeat =
    event === 'PreToolUse' &&
    typeof parent === 'string' &&
    invocation.state.read(shellPatchKey(invocation, parent, calls));
  return isRepeat ? [] : calls;
}

export function rememberShellPatches(invocation: Invocation, { calls, shell }: Action): void {
  if (shell && calls.some(isPatchCall))
    invocation.state.write(shellPatchKey(invocation, invocation.payload.tool_use_id, calls), true);
}

function shellPatchKey({ own }: Invocation, shellCallId: string | undefined, calls: ToolCall[]): string {
  return `patch-${own[0]?.scope}-${shortHash(`${shellCallId} ${patchChanges(calls)}`)}`;
}
