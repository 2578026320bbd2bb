// The one decision whether Claude Code would run a call unasked, and the granted rules that hold for it now. Grants, a
// hook's `allow` and inline shell go by it.
import { resolve } from 'node:path';
import { realPathOf } from '../../base/disk.ts';
import { textField, isJsonObject } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { matchesAny, readsInBackground, uncoveredPart } from '../../claude/rules/permissions/allow.ts';
import { coversTool, scopedRules, type ScopedRule } from '../../claude/rules/permissions/rule.ts';
import { withStrongerSandbox } from '../../claude/rules/settings/values.ts';
import { syntaxCheckOf } from '../../claude/rules/shell/bash-checkable.ts';
import { readingsOf, directCommands } from '../../claude/rules/shell/script.ts';
import { fillVariables } from '../../claude/rules/template.ts';
import type { Scope } from '../../model/layout.ts';
import type { ClaudeSandbox, GrantedSkill, TableGrant } from '../../model/table/guards.ts';
import { mentionedNames } from '../../model/table/parts.ts';
import { passesUnasked } from '../guards/refusal.ts';
import { describeHit, hitsOf, trustedAllowRules, trustedTables } from '../guards/rules.ts';
import { pluginVariables } from '../open/environment.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { actionWith, type Action } from '../tools/action.ts';
import { shellRun, type ShellRun } from '../tools/shell.ts';
import { coversChange, whyChangeAsks, whyChangesAsk, whyFilesAsk } from './files.ts';

/** What speaks for a call. */
interface Allowance {
  rules: ScopedRule[];
  /** The real folders that Claude would work in: where it started, which may lie below the project, and any added. */
  folders: string[];
  /** A PreToolUse hook has answered `allow`. */
  isAllowedByHook?: boolean;
}

/**
 * - `open`: Claude would run it outside any sandbox.
 * - `leavable`: inside its own, which an allow rule or a PermissionRequest hook can lift, and a PreToolUse hook cannot.
 * - `closed`: inside its own, whatever they say.
 */
type Confinement = 'open' | 'leavable' | 'closed';

const PROMPT_KEY = 'latest-prompt';

/** Whether the runtime may say yes to Codex's question about this call, in the person's place. */
export function isApproved(invocation: Invocation, action: Action, hasHookAllowed: boolean = false): boolean {
  const rules = grantedRules(invocation);
  if ((rules.length === 0 && !hasHookAllowed) || invocation.isIncomplete || action.calls.length === 0) return false;
  const { shell, calls } = action;
  const confinement = shell ? confinementOf(invocation, shell) : 'open';
  const isAllowedByHook = hasHookAllowed && confinement === 'open';
  // Claude runs a command that only reads with no rule at all, which is no reason to let it out of the sandbox.
  if (confinement === 'closed' || (shell && !isAllowedByHook && !namesAnyPart(shell, rules))) return false;
  // A rule can name this input, with which Claude's model asks to leave the sandbox.
  const leaving = calls.map((call) => ({ ...call, input: { ...call.input, dangerouslyDisableSandbox: true } }));
  const allowance = { rules, folders: [realPathOf(invocation.startDir)], isAllowedByHook };
  if (!passesUnasked(invocation, confinement === 'open' ? action : { ...action, calls: leaving })) return false;
  return readingsOf(action).every(
    (reading) =>
      reading.runs.every((run) => whyCommandAsks(invocation, run, allowance) === undefined) &&
      reading.calls.every((call) => isCallAllowed(invocation, call, allowance)),
  );
}

/** Why Claude would not run a command's inline shell. Nobody can be asked at that point, so an ask rule refuses too. */
export function inlineShellRefusal(
  invocation: Invocation,
  { command, cwd, allowedTools }: { command: string; cwd: string; allowedTools: string[] },
): string | undefined {
  const { home, projectDir } = invocation;
  const shell = shellRun(command, cwd, home, 'posix');
  const { script } = shell;
  // Bash runs it, so no other reading counts.
  const run = { ...shell, script: script.readings?.[0] ?? script };
  const action = actionWith([{ name: 'Bash', input: { command } }], run);
  const [hit] = [...hitsOf(invocation, 'deny', action), ...hitsOf(invocation, 'ask', action)];
  if (hit) return describeHit(hit);
  const rules = [...scopedRules(allowedTools, 'project'), ...trustedAllowRules(invocation)];
  const folders = trustedTables(invocation)
    .flatMap(({ additionalDirectories = [] }) => additionalDirectories)
    .map((path) => path.replace(/^~(?=\/|$)/, () => home))
    .map((path) => realPathOf(resolve(projectDir, path)));
  const reason = whyCommandAsks(invocation, run, { rules, folders: [realPathOf(cwd), ...folders] });
  return reason && `Claude Code would ask first: ${reason}.`;
}

function whyCommandAsks(invocation: Invocation, run: ShellRun, allowance: Allowance): string | undefined {
  const { rules, folders, isAllowedByHook } = allowance;
  const always = whyChangesAsk(invocation, run);
  if (always !== undefined) return always;
  if (readsInBackground(run.script)) return 'it runs in the background';
  if (isAllowedByHook) return undefined;
  // A PowerShell script is read only well enough to refuse it.
  if (run.script.isPowerShell) return 'no Bash rule covers PowerShell';
  if (!isWithin(realPathOf(run.cwd), invocation.projectDir)) return 'it starts outside the project';
  if (allowsEveryCommand(rules)) return undefined;
  const part = uncoveredPart(run.script, bashSpecifiers(rules));
  if (part === undefined) return whyFilesAsk(invocation, run, rules, folders);
  return `\`${part}\` is not plainly read-only, and neither allowed-tools nor an allow rule covers it`;
}

function isCallAllowed(invocation: Invocation, call: ToolCall, { rules, isAllowedByHook }: Allowance): boolean {
  const { name, input } = call;
  // Each Bash call is one of the runs, and is judged as that.
  if (name === 'Bash' || call.isPartOfShell || call.isForHooksOnly) return true;
  if (name.startsWith('mcp__'))
    return isAllowedByHook || rules.some(({ tool }) => tool.startsWith('mcp__') && coversTool(tool, name));
  // Codex also asks for wider permissions, which Claude has no way to give.
  if (name !== 'Edit' && name !== 'Write') return false;
  const path = textField(input, 'file_path');
  return !whyChangeAsks(invocation, path) && (isAllowedByHook || coversChange(invocation, rules, name, path));
}

function namesAnyPart({ script }: ShellRun, rules: ScopedRule[]): boolean {
  const specifiers = bashSpecifiers(rules);
  return (
    allowsEveryCommand(rules) ||
    specifiers.includes(script.source.trim()) ||
    script.commands.some((command) => matchesAny(command, specifiers))
  );
}

function allowsEveryCommand(rules: ScopedRule[]): boolean {
  return rules.some(({ tool, specifier }) => tool === 'Bash' && specifier === undefined);
}

function bashSpecifiers(rules: ScopedRule[]): string[] {
  return rules.flatMap(({ tool, specifier }) => (tool === 'Bash' ? (specifier ?? []) : []));
}

/** The model may have written what is on disk, so that can only tighten what the tables say. */
export function confinementOf({ all }: Invocation, run: ShellRun | undefined): Confinement {
  const both = [all.map(({ settings }) => settings?.sandbox), all.map(({ sandboxOnDisk }) => sandboxOnDisk)];
  const sandboxes = both
    .map((scopes) => scopes.reduce(withStrongerSandbox, undefined) ?? {})
    .filter((sandbox) => sandbox.enabled && !(run && isExcluded(run, sandbox)));
  if (sandboxes.length === 0) return 'open';
  return sandboxes.some(({ allowUnsandboxedCommands }) => allowUnsandboxedCommands === false) ? 'closed' : 'leavable';
}

function isExcluded({ script }: ShellRun, { excludedCommands = [] }: ClaudeSandbox): boolean {
  const commands = directCommands(script);
  return (
    commands.length > 0 &&
    commands.every((command) => matchesAny(command, excludedCommands) && command.outputFiles.length === 0) &&
    syntaxCheckOf(script).unchecked === undefined
  );
}

/** Whoever can commit to a project, or publish a plugin, writes the other tables. */
function grantsOf({ all }: Invocation): (TableGrant & { scope: Scope })[] {
  const personal = all.filter(({ scope, bundle }) => scope !== 'project' && bundle === undefined);
  return personal.flatMap(({ scope, grants = [] }) => grants.map((grant) => ({ ...grant, scope })));
}

/**
 * As in Claude, a skill's `allowed-tools` last until the person's next message. A subagent has turns of its own, and
 * works within the person's latest.
 */
function runningKey({ payload, state }: Invocation, { name }: GrantedSkill): string {
  const latest = state.read(PROMPT_KEY);
  const turn = payload.agent_id !== undefined && isJsonObject(latest) ? textField(latest, 'turn') : payload.turn_id;
  return `running:${turn}:${name}`;
}

/** `commandName` looks up the command with which the prompt starts, if any. */
export function noteTypedSkills(invocation: Invocation, prompt: string, commandName: () => string | undefined): void {
  const skills = grantsOf(invocation).flatMap(({ skill }) => skill ?? []);
  if (skills.length === 0) return;
  const { state, payload } = invocation;
  state.write(PROMPT_KEY, { turn: payload.turn_id });
  const command = commandName();
  const words = mentionedNames(prompt);
  for (const skill of skills) {
    const isTyped = command === skill.name || words.has(skill.codexName ?? skill.name);
    if (isTyped) state.write(runningKey(invocation, skill), true);
  }
}

/** An answer to the model's question is no new message, so the skills that ran go on, even in a later turn. */
export function keepSkillsRunning(invocation: Invocation): void {
  const { state, payload } = invocation;
  const latest = state.read(PROMPT_KEY);
  if (!isJsonObject(latest)) return;
  const before = { ...invocation, payload: { ...payload, turn_id: textField(latest, 'turn') } };
  for (const { skill } of grantsOf(invocation)) {
    if (skill && state.read(runningKey(before, skill)) === true) state.write(runningKey(invocation, skill), true);
  }
  state.write(PROMPT_KEY, { turn: payload.turn_id });
}

export function notePickedSkills(invocation: Invocation, calls: ToolCall[]): void {
  const picked = calls.filter(({ name }) => name === 'Skill').map(({ input }) => textField(input, 'skill'));
  for (const { skill } of picked.length > 0 ? grantsOf(invocation) : []) {
    const isPicked = skill?.isOffered && [skill.name, skill.codexName].some((name) => name && picked.includes(name));
    if (isPicked) invocation.state.write(runningKey(invocation, skill), true);
  }
}

function grantedRules(invocation: Invocation): ScopedRule[] {
  return grantsOf(invocation).flatMap(({ rules, skill, scope }) => {
    if (skill && invocation.state.read(runningKey(invocation, skill)) !== true) return [];
    const variables = skill && variablesOf(invocation, skill);
    const texts = rules.map((text) => fillVariables(text, (name) => variables?.get(name)));
    return scopedRules(texts, scope);
  });
}

function variablesOf(invocation: Invocation, { plugin, folder }: GrantedSkill): Map<string, string> {
  const table = invocation.all.findLast(({ plugins }) => plugins?.some(({ name }) => name === plugin));
  return new Map([
    ...(table && plugin !== undefined ? pluginVariables(invocation, table, plugin).placeholders : []),
    ['CLAUDE_PROJECT_DIR', invocation.projectDir],
    ['CLAUDE_SKILL_DIR', invocation.resolve(folder)],
  ]);
}
