// What Claude's `sandbox` setting says about a command that is to leave Codex's sandbox.
import { matchesAny } from '../../claude/rules/permissions/index.ts';
import { withStrongerSandbox } from '../../claude/rules/settings/runtime-settings.ts';
import { syntaxCheckOf } from '../../claude/rules/shell/bash.ts';
import { directCommands } from '../../claude/rules/shell/script.ts';
import type { ClaudeSandbox } from '../../model/table/hooks.ts';
import type { Invocation } from '../invocation.ts';
import type { ShellRun } from '../tools/shell.ts';

/**
 * - `open`: Claude would run it outside any sandbox.
 * - `leavable`: inside its own, which an allow rule or a PermissionRequest hook can lift, and a PreToolUse hook cannot.
 * - `closed`: inside its own, whatever they say.
 */
export type Confinement = 'open' | 'leavable' | 'closed';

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
