// A skill's inline shell: the hooks and rules that screen it, and its run. For a skill that the person types, the
// runtime runs it. But the runtime is outside the sandbox, where the model must start nothing. So for a skill that the
// model picks, the commands are added to the call that prints the `SKILL.md`, and Codex runs them inside.
import { delimiter } from 'node:path';
import { IS_WINDOWS, realPathOf } from '../../base/disk.ts';
import { isJsonObject, textField } from '../../base/json.ts';
import { type Verdict, verdictOf, isRefused, mergeVerdicts } from '../../claude/rules/hooks/verdict.ts';
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { isExit1AnAnswer } from '../../claude/rules/shell/looking.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import {
  type BoundCommand,
  fillVariables,
  type Bindings,
  bindCommand,
  placeholderSpellings,
} from '../../claude/rules/template.ts';
import type { ClaudeEvent } from '../../model/hooks.ts';
import type { Table } from '../../model/table/table.ts';
import { inlineShellRefusal, confinementOf } from '../approvals/decision.ts';
import { fire } from '../hooks/fire.ts';
import { sessionEnvironment } from '../hooks/variables.ts';
import { awaitReports, report, STARTED } from '../open/entries.ts';
import { isPluginEnabled, workingDirectory } from '../open/environment.ts';
import { type Invocation, withInput } from '../open/invocation.ts';
import { inSandbox } from '../sandbox/command.ts';
import { runProcess } from '../system/process.ts';
import { bash, type ShellProgram } from '../system/shells.ts';
import { actionOf } from '../tools/action.ts';
import { shellRun } from '../tools/shell.ts';
import { type Listing, bindingsOf, commandSource, listingsIn } from '../open/skills.ts';

/** What one entry's hooks decided about a skill. One entry runs its inline shell, but any may have hooks that stop it. */
type Screening = { isStopped: boolean; skips: (string | null)[] };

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
function shellRefusal(invocation: Invocation, { listing, bindings, commands }: ShellWork): string | undefined {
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

function skippedText(shown: string, reason: string): string {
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
    const started = isConfined ? inCodexSandbox(program) : program;
    const { code, stdout, stderr, failure } = await runProcess({
      ...started,
      cwd,
      timeoutMs: TIMEOUT_MS,
      abandoned: invocation.abandoned,
    });
    const output = cutOutput((stdout + stderr).trim());
    if (code !== 0 && !(code === 1 && isExit1AnAnswer(parseShell(shown))))
      return `\`${shown}\` ${failure ?? `exited with ${code}`}.\n${output}`.trim();
    results.push(output === '' ? `\`${shown}\` printed nothing.` : `\`${shown}\` printed:\n${output}`);
  }
  return results;
}

function inCodexSandbox({ file, args, env }: ShellProgram): ShellProgram {
  return { ...inSandbox([file, ...args]), env };
}

/** The folders that Claude adds to `PATH`. */
function pluginPrograms(invocation: Invocation): string[] {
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

/** A model often prints a skill that the person has just typed, and its commands have run by then. */
export function markTyped({ state, payload }: Invocation, name: string): void {
  state.write(`typed:${name}`, payload.turn_id ?? '');
}

/** For PreToolUse, given the verdict of hooks and rules on the call as the model made it. */
export async function withInlineShell(invocation: Invocation, verdict: Verdict): Promise<Verdict> {
  const listing = pickedSkill(invocation);
  if (!listing) return verdict;
  const { skill, table } = listing;
  const { payload, state } = invocation;
  // A long skill is printed in several parts.
  const doneKey = `picked:${payload.agent_id}:${skill.name}`;
  if (isRefused(verdict) || state.read(doneKey) === payload.turn_id) {
    report(invocation, 'screening', STOPPED);
    return verdict;
  }

  report(invocation, 'screening', STARTED);
  const bindings = bindingsOf(invocation, listing, '');
  const { shell = [] } = skill;
  const left = shell.filter((text) => isLeftToModel(text, listing));
  const commands = shell.filter((text) => !left.includes(text)).map((text) => bindCommand(text, bindings));
  const fields = { command_name: skill.name, command_source: commandSource(listing), invoked_by: 'claude' } as const;
  const screened = await screenShell(invocation, commands, fields);
  const told = mergeVerdicts([verdict, screened.told]);
  if (!invocation.own.includes(table)) return told;
  const others = await otherScreenings(invocation, otherTablesWith(invocation, 'PreSkillShellCommand'));
  if (others.some(({ isStopped }) => isStopped)) return told;

  const work = { listing, bindings, commands: withSkips(commands, [screened.screening, ...others]) };
  const refusal = shellRefusal(invocation, work);
  if (refusal !== undefined) return { ...told, blocks: [`The skill ${skill.name} cannot be used: ${refusal}`] };
  const input = verdict.updatedInput ?? payload.tool_input ?? {};
  const made = textField(input, 'command');
  const command = `${made}\n${scriptFor(invocation, work, left)}`;
  state.write(doneKey, payload.turn_id ?? '');
  state.write(`inline-shell:${payload.tool_use_id}`, { made, command });
  return { ...told, updatedInput: { ...input, command } };
}

/** For PostToolUse: Claude calls no tool hook for inline shell. */
export function withoutInlineShell(invocation: Invocation): Invocation {
  const { payload, state } = invocation;
  const command = textField(payload.tool_input ?? {}, 'command');
  const added = command.includes('SKILL.md') && state.read(`inline-shell:${payload.tool_use_id}`);
  if (!isJsonObject(added) || added.command !== command) return invocation;
  return withInput(invocation, { ...payload.tool_input, command: added.made });
}

/** Where one call prints several such skills, the note in the others asks the model to run theirs. */
function pickedSkill(invocation: Invocation): Listing | undefined {
  const { payload, state } = invocation;
  if (payload.tool_name !== 'Bash') return undefined;
  const candidates = listingsIn(invocation).filter(({ skill }) => skill.runsWhenPicked);
  // On Windows the model's shell is PowerShell.
  if (candidates.length === 0 || IS_WINDOWS || isShellOff(invocation)) return undefined;
  const loaded = actionOf(invocation).calls.flatMap(({ name, file }) =>
    name === 'Skill' && file ? realPathOf(file) : [],
  );
  return candidates.find(
    ({ skill, table }) =>
      loaded.includes(realPathOf(invocation.resolve(skill.file))) &&
      state.read(`typed:${skill.name}`) !== payload.turn_id &&
      isPluginEnabled(invocation, table, skill.plugin),
  );
}

/** Only the model knows what it picked the skill for, and an option's value may be a secret. */
function isLeftToModel(command: string, { skill }: Listing): boolean {
  return placeholderSpellings(command, skill.arguments ?? []).length > 0 || command.includes('${user_config.');
}

/** It reads the same in bash and zsh. */
function scriptFor(invocation: Invocation, { listing, commands }: ShellWork, left: string[]): string {
  const programs = pluginPrograms(invocation).map((folder) => `:${quoteForShell(folder)}`);
  return [
    '(',
    `cd ${quoteForShell(shellFolder(invocation, listing))} || exit`,
    `export CLAUDE_PROJECT_DIR=${quoteForShell(invocation.projectDir)}`,
    `export CLAUDE_CODE_SESSION_ID=${quoteForShell(invocation.payload.session_id)} PATH="$PATH"${programs.join('')}`,
    printStep("cc2codex has dealt with this skill's inline shell. Do not run again what is shown here."),
    ...commands.map((one) => (one.skip ? printStep(skippedText(one.shown, one.skip)) : commandStep(one))),
    ...left.map((text) => printStep(`\`${text}\` needs a value from you, so it has not run. Run it now.`)),
    ')',
  ].join('\n');
}

function commandStep({ script, parameters, shown }: BoundCommand): string {
  const run = ['bash', '-c', script, 'bash', ...parameters].map(quoteForShell).join(' ');
  const isAnswer = isExit1AnAnswer(parseShell(shown)) ? ' || [ $? = 1 ]' : '';
  const stop = printStep('That command failed. Do not follow the skill; tell the user.');
  return `${printStep(`\`${shown}\` printed:`)}\n${run} 2>&1 </dev/null${isAnswer} || { ${stop}; exit 1; }`;
}

function printStep(text: string): string {
  return `printf '\\n%s\\n' ${quoteForShell(text)}`;
}
