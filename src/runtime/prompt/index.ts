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

interface Work {
  /** The name as it was typed. */
  word: string;
  needsText: boolean;
  bindings: Bindings;
  commands: BoundCommand[];
  skips: Screening['skips'];
}

const STOPPED: Screening = { isStopped: true, skips: [] };

/**
 * Does for a prompt that starts with `$name` what Claude does for `/name`. Both entries call it, each with the answer
 * of its own UserPromptSubmit hooks still to come, so that the other can wait for that too.
 */
export async function expandPrompt(invocation: Invocation, submitted: Promise<Verdict>): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  // A subagent's prompt is written by the model, which must not start anything outside the sandbox.
  const typed = agent === undefined ? typedCommand(prompt) : undefined;
  const command = typed && findCommand(invocation, typed.word);
  if (!typed || !command) return verdictOf();
  if ('refusal' in command) {
    return verdictOf({ blocks: claimForEvent(invocation, 'command') ? [command.refusal] : [] });
  }
  tellOtherEntry(invocation);
  if (stopsPrompt(await submitted)) {
    tellOtherEntry(invocation, STOPPED);
    return verdictOf();
  }

  const own = command.listings.findLast(({ table }) => invocation.own.includes(table));
  const listing = own ?? command.listings.at(-1);
  const bindings = bindingsOf(invocation, listing, typed.args);
  const shell = isShellOff(invocation) ? [] : (listing?.skill.shell ?? []);
  const commands = shell.map((text) => bindCommand(text, bindings));
  const { verdict, screening } = await screen(invocation, command, typed.args, commands);
  tellOtherEntry(invocation, screening);
  if (screening.isStopped || !own) return verdict;

  // In Claude the user's skill wins over the project's, so the project's entry leaves it to the home's, if that runs.
  const isOutranked = own.table.scope === 'project' && command.listings.some(isUsersOwn);
  const mustWait = isOutranked || (commands.length > 0 && othersMayScreen(invocation));
  const other = mustWait ? await hearOtherEntry(invocation) : undefined;
  if (other?.isStopped) return verdict;
  markSkillInvoked(invocation, command.name);
  if ((isOutranked && other) || !claimForEvent(invocation, 'command')) return verdict;

  const skips = commands.map((_, index) => screening.skips[index] ?? other?.skips[index] ?? null);
  const needsText = !command.isLoadedByCodex;
  return mergeVerdicts([
    verdict,
    await expand(invocation, own, { word: typed.word, needsText, bindings, commands, skips }),
  ]);
}

async function expand(invocation: Invocation, listing: Listing, work: Work): Promise<Verdict> {
  const { word, needsText, bindings, commands, skips } = work;
  const { plugin, allowedTools = [], shell } = listing.skill;
  const cwd = workingDirectory(invocation, listing.table, plugin);
  const { variables } = bindings;
  const results = await runInlineShell(invocation, { commands, skips, allowedTools, variables, cwd });
  if ('failure' in results) return verdictOf({ blocks: [`$${word} stopped: ${results.failure}`] });
  const parts = [
    ...(needsText ? skillText(invocation, listing) : []),
    ...(results.length > 0 ? ['cc2codex has dealt with its inline shell. Do not run it again.', ...results] : []),
    ...(shell && isShellOff(invocation) ? ['Its inline shell is switched off here. Do not run it.'] : []),
    ...optionValues(listing, bindings),
    ...attachments(invocation, listing, bindings, cwd),
  ];
  const context = [`The user started the skill $${word}.`, ...parts].join('\n\n');
  return verdictOf({ contexts: parts.length > 0 ? [context] : [] });
}

function stopsPrompt({ blocks, halt }: Verdict): boolean {
  return blocks.length > 0 || halt !== undefined;
}

function isShellOff({ all }: Invocation): boolean {
  return all.flatMap(({ settings }) => settings?.disableSkillShellExecution ?? []).at(-1) === true;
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
  if (stopsPrompt(verdict)) return { verdict, screening: STOPPED };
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
