import { unique } from '../../model/collections.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../semantics/hook-verdict.ts';
import { fillTemplate, type Bindings } from '../../semantics/template-arguments.ts';
import { bindCommand, type BoundCommand } from '../../semantics/template-shell.ts';
import { mentionsIn } from '../../semantics/template.ts';
import { workingDirectory } from '../environment.ts';
import { textIfReadable } from '../files.ts';
import { fire } from '../hooks/fire.ts';
import { markSkillInvoked } from '../hooks/owners.ts';
import type { Invocation } from '../invocation.ts';
import { claimForEvent } from '../once.ts';
import { pluginVariables } from '../plugins/index.ts';
import { findCommand, typedCommand, type Command, type Listing } from './lookup.ts';
import { attachment } from './mentions.ts';
import { hearOtherEntry, othersMayScreen, tellOtherEntry, type Screening } from './other-entry.ts';
import { runInlineShell } from './shell.ts';

/**
 * Does for a prompt that starts with `$name` what Claude does for `/name`. Both entries call it, each after its own
 * UserPromptSubmit hooks have let the prompt through.
 */
export async function expandPrompt(invocation: Invocation): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  // A subagent's prompt is written by the model, which must not start anything outside the sandbox.
  const typed = agent === undefined ? typedCommand(prompt) : undefined;
  const command = typed && findCommand(invocation, typed.word);
  if (!typed || !command) return verdictOf();
  if ('refusal' in command) {
    return verdictOf({ blocks: claimForEvent(invocation, 'command') ? [command.refusal] : [] });
  }

  tellOtherEntry(invocation);
  const own = command.listings.findLast(({ table }) => invocation.own.includes(table));
  const listing = own ?? command.listings.at(-1);
  const bindings = bindingsOf(invocation, listing, typed.args);
  const isShellOff = invocation.all.map(({ settings }) => settings?.disableSkillShellExecution).findLast(isSet);
  const commands = (isShellOff ? [] : (listing?.skill.shell ?? [])).map((text) => bindCommand(text, bindings));
  const { verdict, screening } = await screen(invocation, command, typed.args, commands);
  tellOtherEntry(invocation, screening);
  if (screening.isStopped) return verdict;

  // In Claude the user's skill wins over the project's, so the project's entry lets the home's claim it first.
  const isOutranked = own?.table.scope === 'project' && command.listings.some(isUsersOwn);
  const other = isOutranked || othersMayScreen(invocation) ? await hearOtherEntry(invocation) : undefined;
  if (other?.isStopped) return verdict;
  markSkillInvoked(invocation, command.name);
  if (!own || (isOutranked && other) || !claimForEvent(invocation, 'command')) return verdict;

  const cwd = workingDirectory(invocation, own.table, own.skill.plugin);
  const skips = commands.map((_, index) => screening.skips[index] ?? other?.skips[index] ?? null);
  const { allowedTools = [], shell = [] } = own.skill;
  const results = await runInlineShell(invocation, {
    commands,
    skips,
    allowedTools,
    variables: bindings.variables,
    cwd,
  });
  if ('failure' in results) {
    return mergeVerdicts([verdict, verdictOf({ blocks: [`$${typed.word} stopped: ${results.failure}`] })]);
  }
  const parts = [
    ...(command.isLoadedByCodex ? [] : skillText(invocation, own)),
    ...(results.length > 0 ? ['cc2codex has dealt with its inline shell. Do not run it again.', ...results] : []),
    ...(isShellOff && shell.length > 0 ? ['Its inline shell is switched off here. Do not run it.'] : []),
    ...optionValues(own, bindings),
    ...attachments(invocation, own, bindings, cwd),
  ];
  const contexts = parts.length > 0 ? [[`The user started the skill $${typed.word}.`, ...parts].join('\n\n')] : [];
  return mergeVerdicts([verdict, verdictOf({ contexts })]);
}

function isSet(value: unknown): boolean {
  return value !== undefined;
}

function isUsersOwn({ skill, table }: Listing): boolean {
  return table.scope === 'user' && skill.plugin === undefined;
}

function bindingsOf(invocation: Invocation, listing: Listing | undefined, typed: string): Bindings {
  const { plugin, folder, arguments: argumentNames = [] } = listing?.skill ?? {};
  const variables = new Map([
    ...(listing && plugin !== undefined ? pluginVariables(invocation, listing.table, plugin).placeholders : []),
    ['CLAUDE_PROJECT_DIR', invocation.projectDir],
    ['CLAUDE_SESSION_ID', invocation.payload.session_id],
  ]);
  if (folder !== undefined) variables.set('CLAUDE_SKILL_DIR', invocation.resolve(folder));
  return { typed, argumentNames, variables };
}

/** Fires this entry's hooks for the command, and then for each piece of its inline shell. */
async function screen(
  invocation: Invocation,
  { name, source }: Command,
  args: string,
  commands: BoundCommand[],
): Promise<{ verdict: Verdict; screening: Screening }> {
  const names = { command_name: name, command_source: source };
  const prompt = `/${name} ${args}`.trimEnd();
  const fields = { expansion_type: 'slash_command', ...names, command_args: args, prompt };
  const verdict = await fire(invocation, 'UserPromptExpansion', fields);
  if (verdict.blocks.length > 0 || verdict.halt !== undefined) {
    return { verdict, screening: { isStopped: true, skips: [] } };
  }
  const answers = await Promise.all(
    commands.map(({ shown }, index) =>
      fire(invocation, 'PreSkillShellCommand', {
        tool_name: 'Bash',
        tool_input: { command: shown },
        tool_use_id: `${invocation.payload.turn_id}-${index}`,
        ...names,
        invoked_by: 'user',
      }),
    ),
  );
  const skips = answers.map(({ blocks, ask }) => (blocks.length > 0 ? blocks.join('\n') : (ask ?? null)));
  const messages = answers.flatMap((answer) => answer.messages);
  return { verdict: mergeVerdicts([verdict, verdictOf({ messages })]), screening: { isStopped: false, skips } };
}

function skillText(invocation: Invocation, { skill }: Listing): string[] {
  const file = invocation.resolve(skill.file);
  const text = textIfReadable(file);
  return [text === undefined ? `Its file ${file} is missing. Say so and stop.` : `Follow it, from ${file}:\n\n${text}`];
}

function optionValues({ skill }: Listing, { variables }: Bindings): string[] {
  return (skill.options ?? []).flatMap((key) => {
    const value = variables.get(`user_config.${key}`);
    return value === undefined ? [] : `\`\${user_config.${key}}\` is ${JSON.stringify(value)}.`;
  });
}

function attachments(invocation: Invocation, { skill }: Listing, bindings: Bindings, cwd: string): string[] {
  const mentions = (skill.mentions ?? []).map((mention) => fillTemplate(mention, bindings));
  return unique([...mentions, ...mentionsIn(bindings.typed)]).flatMap((one) => attachment(invocation, one, cwd) ?? []);
}
