// `--grant`: answers Codex's approval question where Claude's allow rules would cover the whole call.
import { textField } from '../../model/json.ts';
import {
  allowsPath,
  commandMatcher,
  coversTool,
  isAtOrWithin,
  pathWithin,
  unapprovedPart,
} from '../../semantics/permissions/index.ts';
import { realPathOf } from '../files.ts';
import { passesUnasked } from '../guards/index.ts';
import { anchorsOf, claudeHomeOf } from '../guards/places.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { isChanged, type Action } from '../tools/index.ts';
import type { ShellRun } from '../tools/shell.ts';
import { grantedRules, type ScopedRule } from './running.ts';

/** Claude asks before a change of its own, git's, an editor's or a shell's settings, whatever the rules allow. */
const SENSITIVE_PATH =
  /(?:^|[\\/])\.(?:git|claude|codex|agents|vscode|idea|husky|gitconfig|gitmodules|(?:ba|z)shrc|zshenv|(?:bash_|z)?profile|(?:mcp|claude)\.json)(?:[\\/]|$)/i;

export function isGranted(invocation: Invocation, action: Action): boolean {
  const rules = grantedRules(invocation);
  if (rules.length === 0 || invocation.isIncomplete) return false;
  if (!passesUnasked(invocation, action)) return false;
  const changed = action.files.filter(isChanged);
  if (changed.some(({ path }) => isSensitive(invocation, path))) return false;

  const { shell, removals } = action;
  if (shell) return coversCommand(invocation, rules, shell);
  // The `rm` or `mv` that a patch stands for is among its removals.
  const calls = action.calls.filter(({ name, isForHooksOnly }) => name !== 'Bash' && !isForHooksOnly);
  return (
    calls.length + removals.length > 0 &&
    calls.every((call) => rules.some((rule) => coversCall(invocation, rule, call))) &&
    removals.every((run) => coversCommand(invocation, rules, run))
  );
}

function isSensitive(invocation: Invocation, path: string): boolean {
  const { projectDir, codexHome } = invocation;
  return [path, realPathOf(path)].some((each) => {
    // A worktree may itself lie in such a folder.
    const inProject = pathWithin(projectDir, each);
    const homes = inProject === undefined ? [codexHome, claudeHomeOf(invocation)] : [];
    return SENSITIVE_PATH.test(inProject ?? each) || homes.some((home) => isAtOrWithin(realPathOf(home), each));
  });
}

function coversCommand(
  { home, projectDir }: Invocation,
  rules: ScopedRule[],
  { source, cwd, script }: ShellRun,
): boolean {
  // A PowerShell script is read only well enough to refuse it, and Claude asks before it works outside the project.
  const folder = realPathOf(cwd);
  if (script.isPowerShell || !isAtOrWithin(projectDir, folder)) return false;
  const own = rules.filter(({ tool }) => tool === 'Bash');
  const matches = commandMatcher(source, script);
  // A command that only reads passes the second test with no rule at all.
  return (
    own.some(({ specifier }) => specifier === undefined || matches(specifier)) &&
    unapprovedPart(source, { allowed: own.map(({ text }) => text), cwd: folder, home, projectDir }) === undefined
  );
}

function coversCall(invocation: Invocation, rule: ScopedRule, { name, input }: ToolCall): boolean {
  if (name.startsWith('mcp__')) return rule.tool.startsWith('mcp__') && coversTool(rule.tool, name);
  if ((name !== 'Edit' && name !== 'Write') || (rule.tool !== 'Edit' && rule.tool !== name)) return false;
  const path = textField(input, 'file_path');
  const anchors = anchorsOf(invocation, rule.scope);
  const real = { ...anchors, home: realPathOf(anchors.home) };
  return [anchors, real].some((each) => allowsPath(rule, realPathOf(path), each));
}
