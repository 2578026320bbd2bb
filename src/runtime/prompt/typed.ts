// A skill that the person types: its hooks, its inline shell, and the files that it attaches.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { unique } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import {
  bindCommand,
  type BoundCommand,
  fillTemplate,
  type Bindings,
  fileMentionsIn,
} from '../../claude/rules/template.ts';
import { passesUnasked } from '../guards/refusal.ts';
import { fire } from '../hooks/fire.ts';
import { markSkillInvoked } from '../hooks/select.ts';
import { report, STARTED } from '../open/entries.ts';
import { workingDirectory } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { actionWith } from '../tools/action.ts';
import { agentWithRole } from '../tools/agents.ts';
import { bindingsOf, findCommand, typedCommand, type TypedSkill, type Listing } from './lookup.ts';
import { markTyped } from './picked.ts';
import {
  firstSkips,
  otherScreenings,
  otherTablesWith,
  STOPPED,
  type Screening,
  isShellOff,
  runInlineShell,
  screenShell,
} from './shell.ts';

interface Work {
  /** The name as it was typed. */
  word: string;
  needsText: boolean;
  bindings: Bindings;
  commands: BoundCommand[];
  skips: Screening['skips'];
}

const SCREENING_EVENTS = ['UserPromptSubmit', 'UserPromptExpansion', 'PreSkillShellCommand'] as const;

/** Claude's limits for one attachment. */
const MAX_ATTACHED_BYTES = 256 << 10;
const MAX_ATTACHED_LINES = 2000;
const MAX_ATTACHED_NAMES = 1000;

/**
 * Does for a prompt that starts with `$name` what Claude does for `/name`. All entries call it, each with the answer
 * of its own UserPromptSubmit hooks still to come, so that the others can wait for that too.
 */
export async function expandPrompt(invocation: Invocation, submitted: Promise<Verdict>): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  // A subagent's prompt is written by the model, which must not start anything outside the sandbox.
  const typed = agent === undefined ? typedCommand(prompt) : undefined;
  const command = typed && findCommand(invocation, typed.word);
  if (!typed || !command) return verdictOf();
  if ('refusal' in command) {
    return verdictOf({ blocks: invocation.claimForEvent('command') ? [command.refusal] : [] });
  }
  report(invocation, 'screening', STARTED);
  markTyped(invocation, command.name);
  if (isRefusedOrHalted(await submitted)) {
    report(invocation, 'screening', STOPPED);
    return verdictOf();
  }

  const own = command.listings.findLast(({ table }) => invocation.own.includes(table));
  const listing = own ?? command.listings.at(-1);
  const bindings = bindingsOf(invocation, listing, typed.args);
  const shell = isShellOff(invocation) ? [] : (listing?.skill.shell ?? []);
  const commands = shell.map((text) => bindCommand(text, bindings));
  const { verdict, screening } = await screen(invocation, command, typed.args, commands);
  report(invocation, 'screening', screening);
  if (screening.isStopped || !own) return verdict;

  // In Claude the user's skill wins over the project's, so the project's entry leaves it to the home's, if that runs.
  const stronger =
    own.table.scope === 'project' ? command.listings.filter(outranksProject).map(({ table }) => table) : [];
  const [outranked, screened] = await Promise.all([
    otherScreenings(invocation, stronger),
    otherScreenings(invocation, commands.length > 0 ? otherTablesWith(invocation, ...SCREENING_EVENTS) : []),
  ]);
  const others = [...outranked, ...screened];
  if (others.some(({ isStopped }) => isStopped)) return verdict;
  markSkillInvoked(invocation, command.name);
  if (outranked.length > 0 || !invocation.claimForEvent('command')) return verdict;

  const skips = firstSkips([screening, ...others]);
  const needsText = !command.isLoadedByCodex;
  return mergeVerdicts([
    verdict,
    await expand(invocation, own, { word: typed.word, needsText, bindings, commands, skips }),
  ]);
}

async function expand(invocation: Invocation, listing: Listing, work: Work): Promise<Verdict> {
  const { word, needsText, bindings, commands, skips } = work;
  const { name, plugin, allowedTools = [], shell, isForked } = listing.skill;
  const cwd = workingDirectory(invocation, listing.table, plugin);
  const { variables } = bindings;
  const results = await runInlineShell(invocation, { commands, skips, allowedTools, variables, cwd });
  if ('failure' in results) return verdictOf({ blocks: [`$${word} stopped: ${results.failure}`] });
  const expansions = [
    ...(results.length > 0 ? ['cc2codex has dealt with its inline shell. Do not run it again.', ...results] : []),
    ...(shell && isShellOff(invocation) ? ['Its inline shell is switched off here. Do not run it.'] : []),
    ...optionSentences(listing, bindings),
    ...attachments(invocation, listing, bindings, cwd),
  ];
  const lead = `The user started the skill $${word}.`;
  if (isForked)
    keepForFork(invocation, name, [lead, `Its arguments, exactly as typed: ${bindings.typed}`, ...expansions]);
  const parts = [...(needsText ? skillToFollow(invocation, listing) : []), ...(isForked ? [] : expansions)];
  return verdictOf({ contexts: parts.length > 0 ? [[lead, ...parts].join('\n\n')] : [] });
}

function outranksProject({ skill, table }: Listing): boolean {
  return table.scope === 'user' && skill.plugin === undefined;
}

/** Fires this entry's hooks for the command, and then for each piece of its inline shell. */
async function screen(
  invocation: Invocation,
  { name, source }: TypedSkill,
  args: string,
  commands: BoundCommand[],
): Promise<{ verdict: Verdict; screening: Screening }> {
  const names = { command_name: name, command_source: source };
  const prompt = `/${name} ${args}`.trimEnd();
  const fields = { expansion_type: 'slash_command', ...names, command_args: args, prompt };
  const verdict = await fire(invocation, 'UserPromptExpansion', fields);
  if (isRefusedOrHalted(verdict)) return { verdict, screening: STOPPED };
  const { skips, messages } = await screenShell(invocation, commands, { ...names, invoked_by: 'user' });
  return { verdict: mergeVerdicts([verdict, verdictOf({ messages })]), screening: { isStopped: false, skips } };
}

function skillToFollow(invocation: Invocation, { skill }: Listing): string[] {
  const file = invocation.resolve(skill.file);
  const text = textAt(file);
  return [text === undefined ? `Its file ${file} is missing. Say so and stop.` : `Follow it, from ${file}:\n\n${text}`];
}

function optionSentences({ skill }: Listing, { variables }: Bindings): string[] {
  return (skill.options ?? []).flatMap((key) => {
    const value = variables.get(`user_config.${key}`);
    return value === undefined ? [] : `\`\${user_config.${key}}\` is ${JSON.stringify(value)}.`;
  });
}

function attachments(invocation: Invocation, { skill }: Listing, bindings: Bindings, cwd: string): string[] {
  const mentions = (skill.mentions ?? []).map((mention) => fillTemplate(mention, bindings));
  return unique([...mentions, ...fileMentionsIn(bindings.typed)]).flatMap(
    (one) => attachment(invocation, one, cwd) ?? [],
  );
}

/** The text for one `@path`. Nothing for a mention that names no readable text, or that a Read rule covers. */
function attachment(invocation: Invocation, mention: string, cwd: string): string | undefined {
  const [, name = '', first, last = first] = /^([^#]*)(?:#L(\d+)(?:-L?(\d+))?)?/.exec(mention) ?? [];
  if (name === '') return undefined;
  const path = resolve(cwd, name.startsWith('~/') ? invocation.home + name.slice(1) : name);
  try {
    const reads = [path, realpathSync(path)].map((file) => ({ name: 'Read', input: { file_path: file } }));
    if (!passesUnasked(invocation, actionWith(reads))) return undefined;
    const stats = statSync(path);
    if (stats.isDirectory()) return `@${mention} holds:\n${readdirSync(path).slice(0, MAX_ATTACHED_NAMES).join('\n')}`;
    if (!stats.isFile() || stats.size > MAX_ATTACHED_BYTES) return undefined;
    const text = readFileSync(path, 'utf8');
    if (text.includes('\0')) return undefined;
    const lines = text.split('\n').slice(Math.max(Number(first ?? 1) - 1, 0), last ? Number(last) : undefined);
    const rest = lines.length > MAX_ATTACHED_LINES ? '\n[The file goes on. Read the rest if you need it.]' : '';
    return `The contents of @${mention}:\n${lines.slice(0, MAX_ATTACHED_LINES).join('\n')}${rest}`;
  } catch {
    return undefined;
  }
}

/** What the runtime adds to a skill with `context: fork` is for its subagent, which has not started yet. */
function keepForFork({ state, entry }: Invocation, skill: string, paragraphs: string[]): void {
  state.write(`fork:${entry}:${skill}`, paragraphs.join('\n\n'));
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
