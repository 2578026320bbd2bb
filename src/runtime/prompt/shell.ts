// A skill's inline shell: the hooks and rules that screen it, and its run.
import { delimiter } from 'node:path';
import { type Verdict, verdictOf } from '../../claude/rules/hooks/verdict.ts';
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { isExit1AnAnswer } from '../../claude/rules/shell/looking.ts';
import { type BoundCommand, fillVariables, type Bindings } from '../../claude/rules/template.ts';
import type { ClaudeEvent } from '../../model/hooks.ts';
import type { Table } from '../../model/table/table.ts';
import { inlineShellRefusal, confinementOf } from '../approvals/decision.ts';
import { fire } from '../hooks/fire.ts';
import { awaitReports, report } from '../open/entries.ts';
import { sessionEnvironment, isPluginEnabled, workingDirectory } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { runningCodex } from '../system/codex.ts';
import { runProcess } from '../system/process.ts';
import { bash, type ShellProgram } from '../system/shells.ts';
import { shellRun } from '../tools/shell.ts';
import type { Listing } from './lookup.ts';

/** What one entry's hooks decided about a skill. One entry runs its inline shell, but any may have hooks that stop it. */
export type Screening = { isStopped: boolean; skips: (string | null)[] };

export interface ShellWork {
  listing: Listing;
  bindings: Bindings;
  /** `skip` is why a hook holds the command back. */
  commands: (BoundCommand & { skip?: string })[];
}

export const STOPPED: Screening = { isStopped: true, skips: [] };

const TIMEOUT_MS = 120_000;
const MAX_INLINE_OUTPUT = 30_000;

export function isShellOff({ all }: Invocation): boolean {
  return all.flatMap(({ settings }) => settings?.disableSkillShellExecution ?? []).at(-1) === true;
}

/** Fires this entry's hooks for each command, and tells the other entries. A skip is the reason of a hook. */
export async function screenShell(
  invocation: Invocation,
  commands: BoundCommand[],
  fields: { command_name: string; command_source: string; invoked_by: 'user' | 'claude' },
): Promise<{ screening: Screening; told: Verdict }> {
  const { tool_use_id: call, turn_id: turn } = invocation.payload;
  const answers = await Promise.all(
    commands.map(({ shown }, index) => {
      const asCall = { tool_name: 'Bash', tool_input: { command: shown }, tool_use_id: `${call ?? turn}-${index}` };
      return fire(invocation, 'PreSkillShellCommand', { ...asCall, ...fields });
    }),
  );
  const skips = answers.map(({ blocks, ask }) => (blocks.length > 0 ? blocks.join('\n') : (ask ?? null)));
  const screening = { isStopped: false, skips };
  report(invocation, 'screening', screening);
  return { screening, told: verdictOf({ messages: answers.flatMap(({ messages }) => messages) }) };
}

export async function otherScreenings(invocation: Invocation, tables: Table[]): Promise<Screening[]> {
  return (await awaitReports(invocation, 'screening', tables)) as Screening[];
}

export function otherTablesWith({ all, own }: Invocation, ...events: ClaudeEvent[]): Table[] {
  return all.filter((table) => !own.includes(table) && table.hooks?.some(({ event }) => events.includes(event)));
}

/** Each command with the reason of the first entry whose hook skips it. */
export function withSkips(commands: BoundCommand[], screenings: Screening[]): ShellWork['commands'] {
  return commands.map((one, index) => ({ ...one, skip: screenings.flatMap(({ skips }) => skips[index] || [])[0] }));
}

export function shellFolder(invocation: Invocation, { skill, table }: Listing): string {
  return workingDirectory(invocation, table, skill.plugin);
}

/** Claude checks every command before the first runs, and gives up the skill if one fails the check. */
export function shellRefusal(invocation: Invocation, { listing, bindings, commands }: ShellWork): string | undefined {
  const { allowedTools: written = [] } = listing.skill;
  const allowedTools = written.map((rule) => fillVariables(rule, (name) => bindings.variables.get(name)));
  for (const { shown, checked, wouldEvaluateArguments } of commands.filter(({ skip }) => !skip)) {
    const cause = wouldEvaluateArguments
      ? 'It would read your arguments as code. Use only letters, digits and simple punctuation in them.'
      : inlineShellRefusal(invocation, { command: checked, cwd: shellFolder(invocation, listing), allowedTools });
    if (cause !== undefined) return `\`${shown}\` was not run. ${cause}`;
  }
  return undefined;
}

export function skippedText(shown: string, reason: string): string {
  return `A hook skipped \`${shown}\`, so do not run it: ${reason}`;
}

/** One text for each command, or why the whole prompt is dropped. */
export async function runInlineShell(invocation: Invocation, work: ShellWork): Promise<string[] | string> {
  const refusal = shellRefusal(invocation, work);
  if (refusal !== undefined) return refusal;

  const cwd = shellFolder(invocation, work.listing);
  const env = sessionEnvironment(invocation);
  env.PATH = [env.PATH, ...pluginPrograms(invocation)].join(delimiter);
  const results: string[] = [];
  for (const { script, parameters, shown, skip } of work.commands) {
    if (skip) {
      results.push(skippedText(shown, skip));
      continue;
    }
    const program = bash(['-c', `exec 2>&1; ${script}`, 'bash', ...parameters], env);
    if (typeof program === 'string') return `\`${shown}\` was not run. ${program}`;
    const isConfined = confinementOf(invocation, shellRun(shown, cwd, invocation.home, 'posix')) === 'closed';
    const started = isConfined ? await inCodexSandbox(program) : program;
    const { code, stdout, stderr, failure } = await runProcess({ ...started, cwd, timeoutMs: TIMEOUT_MS });
    const output = cutOutput((stdout + stderr).trim());
    if (code !== 0 && !(code === 1 && isExit1AnAnswer(parseShell(shown))))
      return `\`${shown}\` ${failure ?? `exited with ${code}`}.\n${output}`.trim();
    results.push(output === '' ? `\`${shown}\` printed nothing.` : `\`${shown}\` printed:\n${output}`);
  }
  return results;
}

/** It may write in the folder where it starts, and has no network. */
async function inCodexSandbox({ file, args, env }: ShellProgram): Promise<ShellProgram> {
  const [codex, ...first] = (await runningCodex()).command;
  return { file: codex, args: [...first, 'sandbox', '-P', ':workspace', '--', file, ...args], env };
}

/** The folders that Claude adds to `PATH`. */
export function pluginPrograms(invocation: Invocation): string[] {
  return invocation.own.flatMap((table) =>
    (table.plugins ?? [])
      .filter(({ name }) => isPluginEnabled(invocation, table, name))
      .map(({ root }) => `${invocation.resolve(root)}/bin`),
  );
}

function cutOutput(output: string): string {
  return output.length <= MAX_INLINE_OUTPUT
    ? output
    : `${output.slice(0, MAX_INLINE_OUTPUT)}\n[The rest of the output is left out.]`;
}
