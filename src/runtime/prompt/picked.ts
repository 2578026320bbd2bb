// The inline shell of a skill that the model picks. The runtime runs outside the sandbox, where the model must start
// nothing. So the commands are added to the call that prints the `SKILL.md`, and Codex runs them inside.
import { IS_WINDOWS, realPathOf } from '../../base/disk.ts';
import { isJsonObject, textField } from '../../base/json.ts';
import { isRefused, mergeVerdicts, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { isExit1AnAnswer } from '../../claude/rules/shell/looking.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { bindCommand, type BoundCommand, placeholderSpellings } from '../../claude/rules/template.ts';
import { report, STARTED } from '../open/entries.ts';
import { isPluginEnabled } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { actionOf } from '../tools/action.ts';
import { bindingsOf, commandSource, listingsIn, type Listing } from './lookup.ts';
import {
  otherScreenings,
  otherTablesWith,
  STOPPED,
  isShellOff,
  pluginPrograms,
  screenShell,
  shellRefusal,
  skippedText,
  type ShellWork,
  withSkips,
  shellFolder,
} from './shell.ts';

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
  return { ...invocation, payload: { ...payload, tool_input: { ...payload.tool_input, command: added.made } } };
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
