// A skill that the person types: its hooks, its inline shell, and the files that it attaches.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { unique, applying } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { bindCommand, fillTemplate, type Bindings, fileMentionsIn } from '../../claude/rules/template.ts';
import { passesUnasked } from '../guards/refusal.ts';
import { fire } from '../hooks/fire.ts';
import { markSkillInvoked } from '../hooks/select.ts';
import { report, STARTED } from '../open/entries.ts';
import type { Invocation } from '../open/invocation.ts';
import { actionWith } from '../tools/action.ts';
import { agentWithRole } from '../tools/agents.ts';
import { bindingsOf, type TypedSkill, type Listing, asTypedInClaude } from '../open/skills.ts';
import {
  markTyped,
  otherScreenings,
  otherTablesWith,
  STOPPED,
  isShellOff,
  runInlineShell,
  screenShell,
  withSkips,
  shellFolder,
  type ShellWork,
} from './shell.ts';

const SCREENING_EVENTS = ['UserPromptSubmit', 'UserPromptExpansion', 'PreSkillShellCommand'] as const;

/** Claude's limits for one attachment. */
const MAX_ATTACHED_BYTES = 256 << 10;
const MAX_ATTACHED_LINES = 2000;
const MAX_ATTACHED_NAMES = 1000;

/**
 * Does for a prompt that starts with `$name` or `/name` what Claude does for `/name`. All entries call it, each with
 * the answer of its own UserPromptSubmit hooks still to come, so that the others can wait for that too.
 */
export async function expandPrompt(
  invocation: Invocation,
  typed: TypedSkill | string | undefined,
  submitted: Promise<Verdict>,
): Promise<Verdict> {
  if (typed === undefined) return verdictOf();
  if (typeof typed === 'string') return verdictOf({ blocks: invocation.claimForEvent('command') ? [typed] : [] });
  const { name, args, listings } = typed;
  report(invocation, 'screening', STARTED);
  markTyped(invocation, name);
  const names = { command_name: name, command_source: typed.source };
  const fields = { expansion_type: 'slash_command', ...names, command_args: args, prompt: asTypedInClaude(typed) };
  const isRejected = isRefusedOrHalted(await submitted);
  const answer = isRejected ? verdictOf() : await fire(invocation, 'UserPromptExpansion', fields);
  if (isRejected || isRefusedOrHalted(answer)) {
    report(invocation, 'screening', STOPPED);
    return answer;
  }

  const own = listings.findLast(({ table }) => invocation.own.includes(table));
  const listing = own ?? listings.at(-1);
  const bindings = bindingsOf(invocation, listing, args);
  const shell = isShellOff(invocation) ? [] : (listing?.skill.shell ?? []);
  const commands = shell.map((text) => bindCommand(text, bindings));
  const { screening, told } = await screenShell(invocation, commands, { ...names, invoked_by: 'user' });
  const verdict = mergeVerdicts([answer, told]);
  const { unlistedFile } = typed;
  if (unlistedFile && !typed.isLoadedByCodex && invocation.claimForEvent('command'))
    return mergeVerdicts([verdict, verdictOf({ contexts: [`${leadOf(typed)}\n\n${skillToFollow(unlistedFile)}`] })]);
  if (!own) return verdict;

  // In Claude the user's skill wins over the project's, so the project's entry leaves it to the home's, if that runs.
  const stronger = own.table.scope === 'project' ? listings.filter(outranksProject).map(({ table }) => table) : [];
  const [outranked, screened] = await Promise.all([
    otherScreenings(invocation, stronger),
    otherScreenings(invocation, commands.length > 0 ? otherTablesWith(invocation, ...SCREENING_EVENTS) : []),
  ]);
  const screenings = [screening, ...outranked, ...screened];
  if (screenings.some(({ isStopped }) => isStopped)) return verdict;
  markSkillInvoked(invocation, name);
  if (outranked.length > 0 || !invocation.claimForEvent('command')) return verdict;
  const work = { listing: own, bindings, commands: withSkips(commands, screenings) };
  return mergeVerdicts([verdict, await expand(invocation, typed, work)]);
}

async function expand(invocation: Invocation, typed: TypedSkill, work: ShellWork): Promise<Verdict> {
  const { listing, bindings } = work;
  const { name, file, shell, isForked, mentions = [] } = listing.skill;
  const results = await runInlineShell(invocation, work);
  if (typeof results === 'string') return verdictOf({ blocks: [`$${typed.word} stopped: ${results}`] });
  const mentioned = [...mentions.map((mention) => fillTemplate(mention, bindings)), ...fileMentionsIn(typed.args)];
  const expansions = applying(
    results.length > 0 && 'cc2codex has dealt with its inline shell. Do not run it again.',
    ...results,
    shell && isShellOff(invocation) && 'Its inline shell is switched off here. Do not run it.',
    ...optionSentences(listing, bindings),
    ...unique(mentioned).map((one) => attempt(() => attachment(invocation, one, shellFolder(invocation, listing)))),
  );
  const lead = leadOf(typed);
  // With `context: fork` all this is for the subagent, which has not started yet.
  const forFork = [lead, `Its arguments, exactly as typed: ${typed.args}`, ...expansions].join('\n\n');
  if (isForked) invocation.state.write(`fork:${invocation.entry}:${name}`, forFork);
  const parts = applying(
    !typed.isLoadedByCodex && skillToFollow(invocation.resolve(file)),
    ...(isForked ? [] : expansions),
  );
  return verdictOf({ contexts: parts.length > 0 ? [[lead, ...parts].join('\n\n')] : [] });
}

function outranksProject({ skill, table }: Listing): boolean {
  return table.scope === 'user' && skill.plugin === undefined;
}

function leadOf({ word }: TypedSkill): string {
  return `The user started the skill $${word}.`;
}

function skillToFollow(file: string): string {
  const text = textAt(file);
  return text === undefined ? `Its file ${file} is missing. Say so and stop.` : `Follow it, from ${file}:\n\n${text}`;
}

function optionSentences({ skill }: Listing, { variables }: Bindings): string[] {
  return (skill.options ?? []).flatMap((key) => {
    const value = variables.get(`user_config.${key}`);
    return value === undefined ? [] : `\`\${user_config.${key}}\` is ${JSON.stringify(value)}.`;
  });
}

/** The text for one `@path`. Nothing for what is no text, or what a Read rule covers. It throws where nothing is. */
function attachment(invocation: Invocation, mention: string, cwd: string): string | undefined {
  const [, name = '', first, last = first] = /^([^#]*)(?:#L(\d+)(?:-L?(\d+))?)?/.exec(mention) ?? [];
  if (name === '') return undefined;
  const path = resolve(cwd, name.startsWith('~/') ? invocation.home + name.slice(1) : name);
  const reads = [path, realpathSync(path)].map((file) => ({ name: 'Read', input: { file_path: file } }));
  if (!passesUnasked(invocation, actionWith(reads))) return undefined;
  if (statSync(path).isDirectory())
    return `@${mention} holds:\n${readdirSync(path).slice(0, MAX_ATTACHED_NAMES).join('\n')}`;
  const text = textAt(path, MAX_ATTACHED_BYTES);
  if (text === undefined || text.includes('\0')) return undefined;
  const lines = text.split('\n').slice(Math.max(Number(first ?? 1) - 1, 0), last ? Number(last) : undefined);
  const rest = lines.length > MAX_ATTACHED_LINES ? '\n[The file goes on. Read the rest if you need it.]' : '';
  return `The contents of @${mention}:\n${lines.slice(0, MAX_ATTACHED_LINES).join('\n')}${rest}`;
}

/** For SubagentStart. It is handed over once, since the model may later pick the skill for something else. */
export function takeForFork(invocation: Invocation): string[] {
  const { state, entry, payload } = invocation;
  const { skill } = agentWithRole(invocation, payload.agent_type ?? '');
  const kept = skill && state.read(`fork:${entry}:${skill}`);
  if (!kept || typeof kept !== 'string') return [];
  state.write(`fork:${entry}:${skill}`, '');
  return [kept];
}
