// The one translation of a Codex call into Claude's calls. docs/guards-and-trust.md has it as a table.
import { dirname, basename } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import { realPathOf } from '../../base/disk.ts';
import { shortHash } from '../../base/hash.ts';
import { textField } from '../../base/json.ts';
import { foldersUp, isWithin, pathWithin, slashed } from '../../base/paths.ts';
import type { Dialect } from '../../claude/rules/shell/dialects.ts';
import { filesNamedBy } from '../../claude/rules/shell/files.ts';
import { linesShown, type LineRange } from '../../claude/rules/shell/lines.ts';
import { showingLines } from '../../claude/rules/shell/looking.ts';
import { type ShellScript, pipelineFrom, type ShellCommand } from '../../claude/rules/shell/script.ts';
import { searchOf } from '../../claude/rules/shell/searches.ts';
import type { Invocation, ToolCall, CodexPayload } from '../open/invocation.ts';
import { declaredName, listingOfOriginal } from '../open/skills.ts';
import { wasFile } from './past.ts';
import { isPatchCall, patchCalls, patchChanges } from './patch-calls.ts';
import { splitLines } from './patch.ts';
import {
  patchesIn,
  shellRun,
  touchedFiles,
  type ShellRun,
  type TouchedFile,
  touchedText,
  filesOnDisk,
} from './shell.ts';
import { twinCalls } from './twins.ts';
import { type ShellWrites, writesOf } from './writes.ts';

/** A script can go on, and succeed, after its patch has failed. */
const PATCH_FAILURE =
  /^(Invalid patch|Failed to (find|read|write|delete))|apply_?patch: .*not found|not found: apply_?patch/m;

/** A glob can match thousands of files, and each call can start a hook. */
const MAX_LOOKS = 100;

/** All that one Codex call does, in Claude's terms. Hooks, rules, agent limits and instructions all go by it. */
export interface Action {
  /** The calls that Claude Code would have made for the same job. A shell call comes before its parts. */
  calls: ToolCall[];
  /** The command line, when Codex's call is one. */
  shell?: ShellRun;
  /** That, and the `rm` and `mv` commands that a patch stands for. */
  runs: ShellRun[];
  files: TouchedFile[];
  /** Further paths that an inline program names. Only a look afterwards tells whether it changes them. */
  mentioned?: string[];
  /** The action for each of the script's readings, where it has several. `calls` and `files` hold those of all. */
  readings?: Action[];
}

/** Whether the call is a command, a patch or one of an MCP server. Codex's other tools change no file. */
export function isWritingTool({ tool_name: tool = '' }: CodexPayload): boolean {
  return /^(?:Bash$|apply_patch$|mcp__)/.test(tool);
}

export function actionOf(invocation: Invocation, dialect?: Dialect): Action {
  const { payload, home } = invocation;
  if (payload.tool_name !== 'Bash') return actionFor(invocation, otherCalls(invocation));
  const shell = shellRun(textField(payload.tool_input ?? {}, 'command'), payload.cwd, home, dialect);
  const ofReading = (script: ShellScript): Action => {
    const run = { ...shell, script };
    const writes = writesOf(invocation, run, payload.hook_event_name === 'PostToolUse');
    const action = actionFor(invocation, shellCalls(invocation, run, shell.script, writes), run);
    return { ...action, files: [...action.files, ...writes.files], mentioned: writes.mentioned };
  };
  const readings = shell.script.readings?.map(ofReading);
  if (!readings) return ofReading(shell.script);

  const calls = readings
    .map((one) => one.calls)
    .reduce((known, more) => {
      const keys = new Set(known.map(callKey));
      return [...known, ...more.filter((call) => !keys.has(callKey(call)))];
    });
  const files = readings.flatMap((one) => one.files);
  const mentioned = readings.flatMap((one) => one.mentioned ?? []);
  return { calls, shell, runs: readings.flatMap((one) => one.runs), files, mentioned, readings };
}

/** It is more than a part or another view of the same action's other calls. */
export function isCallOfItsOwn({ isPartOfShell, isForHooksOnly, restates }: ToolCall): boolean {
  return !isPartOfShell && !isForHooksOnly && !restates;
}

/** Each call has an id of its own. Those that may differ before and after the action come last, and shift no other. */
export function callIds(
  { payload: { tool_use_id: id } }: Invocation,
  calls: ToolCall[],
): Map<ToolCall, string | undefined> {
  const ordered = [...calls.filter(isCallOfItsOwn), ...calls.filter((other) => !isCallOfItsOwn(other))];
  return new Map(ordered.map((call, index) => [call, id === undefined || index === 0 ? id : `${id}_${index}`]));
}

function callKey({ name, input }: ToolCall): string {
  return JSON.stringify([name, input]);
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
  const skills = new Set(calls.map(({ file }) => file));
  const isSkillLoad = ({ path, access }: TouchedFile): boolean => access === 'show' && skills.has(path);
  const ofCommands = runs.flatMap(touchedFiles);
  return { calls, shell, runs, files: [...ofTools, ...ofCommands.filter((file) => !isSkillLoad(file))] };
}

/** The calls for one reading of a command line. `script` has all its readings. */
function shellCalls(invocation: Invocation, run: ShellRun, script: ShellScript, writes: ShellWrites): ToolCall[] {
  const { hook_event_name: event, tool_input: input, tool_response: response, cwd } = invocation.payload;
  const command = script.source;
  const isApplied = event === 'PostToolUse';
  const patches = typeof response === 'string' && PATCH_FAILURE.test(response) ? [] : patchesIn(run);
  return [
    { name: 'Bash', input: { ...input, command }, script },
    ...(run.script.isPowerShell ? [{ name: 'PowerShell', input: { command }, script, isPartOfShell: true }] : []),
    ...shellParts(invocation, run, writes),
    ...patches.flatMap(({ text, folder }) => patchCalls(text, { folder, cwd, isApplied, past: invocation.past })),
  ];
}

function otherCalls(invocation: Invocation): ToolCall[] {
  const { tool_name: name, tool_input: input = {} } = invocation.payload;
  if (name === undefined) return [];
  return name === 'apply_patch'
    ? ownPatchCalls(invocation, textField(input, 'command'))
    : twinCalls(name, input, invocation);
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
  const calls = patchCalls(text, { folder: cwd, cwd, isApplied: event === 'PostToolUse', past: invocation.past });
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

/** The calls with which Claude would have done the parts of a shell command. */
function shellParts(invocation: Invocation, run: ShellRun, writes: ShellWrites): ToolCall[] {
  const looks = showingLines(run.script).flatMap((command) => [
    ...reads(invocation, command, run),
    ...searches(command, run),
  ]);
  const shown = writes.shown.filter((path) => wasFile(path, invocation.past));
  looks.push(...shown.map((path) => readCall(path, { first: 1, last: Infinity })));
  const parts = [...uniqueBy(looks, callKey).slice(0, MAX_LOOKS), ...uniqueBy(writes.calls, callKey)];
  return parts.map((call) => ({ ...call, isPartOfShell: true }));
}

function reads(invocation: Invocation, command: ShellCommand, run: ShellRun): ToolCall[] {
  const shown = filesNamedBy(command).filter(({ access }) => access === 'show');
  const paths = filesOnDisk(shown, command, run).map(({ path }) => path);
  return paths
    .filter((path) => wasFile(path, invocation.past))
    .slice(0, MAX_LOOKS)
    .flatMap((path) => {
      const ranges = linesShown(pipelineFrom(command), () => splitLines(touchedText(path, invocation.past) ?? ''));
      return skillCall(invocation, path) ?? ranges.map((range) => readCall(path, range));
    });
}

function readCall(path: string, { first, last }: LineRange): ToolCall {
  const limit = last === Infinity ? undefined : Math.max(last - first + 1, 1);
  return { name: 'Read', input: { file_path: path, offset: first > 1 || limit ? first : undefined, limit } };
}

function searches(command: ShellCommand, run: ShellRun): ToolCall[] {
  const search = searchOf(command);
  if (!search) return [];
  const named = search.places.length > 0 ? search.places : [{ value: '.', isPattern: false }];
  return named.flatMap(({ value, isPattern }) => {
    const found = filesOnDisk([{ path: value, isPattern, access: 'read' }], command, run);
    // After a pattern come the files that it matches.
    const places = isPattern && found.length > 1 ? found.slice(1) : found;
    return places.map(({ path }) => ({ name: search.tool, input: { ...search.input, path } }));
  });
}

/**
 * Codex has no Skill tool: the model takes up a skill by printing its `SKILL.md`. A plugin's hooks may send it to the
 * plugin's own. Undefined for any other file, such as the source of a project's skill.
 */
function skillCall(invocation: Invocation, file: string): ToolCall | undefined {
  if (basename(file) !== 'SKILL.md') return undefined;
  const real = realPathOf(file);
  const skills = invocation.all.flatMap((table) => table.skills ?? []);
  const listed = skills.findLast((skill) => realPathOf(invocation.resolve(skill.file)) === real);
  const ofPlugin = listed ? undefined : listingOfOriginal(invocation, real)?.skill;
  if (ofPlugin)
    return { name: 'Skill', input: { skill: ofPlugin.name }, file: invocation.resolve(ofPlugin.file), original: file };
  // A link of that name must not carry another file past the Read rules.
  if (!listed && !(isWhereCodexLooks(invocation, file) && /^skill\.md$/i.test(basename(real)))) return undefined;
  const skill = listed?.name ?? declaredName(touchedText(file) ?? '', file);
  return { name: 'Skill', input: { skill }, file };
}

function isWhereCodexLooks({ codexHome }: Invocation, file: string): boolean {
  const isInHome = /^(skills|plugins\/cache)\//.test(pathWithin(codexHome, file) ?? '');
  return isInHome || /\/\.(agents|codex)\/skills\//.test(slashed(file));
}
