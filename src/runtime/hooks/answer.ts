// One hook's answer to an event. About a command it may be asked more than once: in two folders, and without the data
// in the command, which Claude's hook would never have seen.
import { unique } from '../../base/collections.ts';
import { objectAt } from '../../base/json.ts';
import { isRefusedOrHalted, mergeVerdicts, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { unmaskData } from '../../claude/rules/shell/data.ts';
import { parsePowerShell } from '../../claude/rules/shell/powershell.ts';
import { directCommands, type ShellScript } from '../../claude/rules/shell/script.ts';
import { isJudged } from '../../model/hooks.ts';
import { onlyWritesText, changesNothing } from '../guards/steering.ts';
import type { Invocation } from '../open/invocation.ts';
import { inItsFolders } from './folders.ts';
import { runHooks } from './run.ts';
import { isOnce, onceKey, type Firing, type Selected } from './select.ts';

type Masked = NonNullable<ShellScript['masked']>;

/** `isFailure`: the hook broke down or ran out of time, which says nothing about the command. */
type HookAnswer = Verdict & { isFailure: boolean };

/** How much of a piece of data a message quotes. */
const MAX_QUOTED = 500;
const SPOILS_TEXT =
  'A hook changes this command in a way that would spoil the text in it, so nothing ran. Write files with apply_patch, and run the rest as a command of its own.';

/**
 * The hook gets the real command first, so that a logger records it, once. Only if it reacts is it asked whether it
 * would do so without the data, and then that answer counts.
 */
export async function answerOf(
  invocation: Invocation,
  firing: Firing,
  selected: Selected,
  sift: (verdict: Verdict) => Verdict = (verdict) => verdict,
): Promise<Verdict> {
  const places = inItsFolders(invocation, firing, selected);
  const { fields, call: { script } = {} } = firing;
  const ask = (asked: Firing): Promise<HookAnswer> => answerInEach(invocation, asked, places, sift);
  if (!script?.masked) return ask(firing);

  const { masked, source } = script;
  const input = { ...objectAt(fields.tool_input), command: masked.script.source };
  const askMasked = (): Promise<HookAnswer> => ask({ ...firing, fields: { ...fields, tool_input: input } });
  // A model's judgement is slow, and it keeps no log.
  if (isJudged(selected.hook.handler)) return withDataBack(await askMasked(), masked);
  const real = await ask(firing);
  const reactions = reactionsIn(real);
  if (real.isFailure || (reactions.length === 0 && rewriteIn(real, source) === undefined)) return real;

  const bare = await askMasked();
  if (bare.isFailure) return real;
  // A guard that refuses or warns only the first time has not changed its mind because of the data.
  const dropped = reactions.filter((kind) => !reactionsIn(bare).includes(kind));
  const rewrite = rewriteIn(bare, masked.script.source);
  const fate = rewrite === undefined ? 'kept' : fateOfData(rewrite, masked.script, masked.data);
  const again = dropped.length > 0 || fate === 'requoted' ? await ask(firing) : real;
  if (dropped.some((kind) => !reactionsIn(again).includes(kind))) return real;

  const answer = { ...withDataBack(bare, masked), updatedOutput: real.updatedOutput };
  if (rewrite === undefined || fate === 'kept') return answer;
  const own = rewriteIn(again, source);
  if (fate === 'requoted' && (own === undefined || keepsLetters(own, rewrite, masked.data)))
    return { ...answer, updatedInput: again.updatedInput, isAllowed: again.isAllowed };
  // Claude would have run no command for this, so none would have been wrapped.
  const needsNoShell = changesNothing(script) || onlyWritesText(script);
  const blocks =
    needsNoShell && withoutQuoting(rewrite).includes(withoutQuoting(masked.script.source)) ? [] : [SPOILS_TEXT];
  return { ...answer, blocks: [...answer.blocks, ...blocks], updatedInput: undefined, isAllowed: false };
}

/** All must pass, and all must allow. Of two rewrites the later counts, which knows the command's own folder. */
async function answerInEach(
  invocation: Invocation,
  firing: Firing,
  places: Selected[],
  sift: (verdict: Verdict) => Verdict,
): Promise<HookAnswer> {
  const answers: HookAnswer[] = [];
  for (const place of places) {
    await runHooks(invocation, firing, [place], (verdict, _, { code, failure }) => {
      const hasAnswered = code === 2 || verdict.contexts.length > 0 || verdict.blocks.length > 0;
      answers.push({ ...sift(verdict), isFailure: failure !== undefined || (code !== 0 && !hasAnswered) });
    });
    if (answers.some(isRefusedOrHalted) || (isOnce(place.hook) && invocation.state.read(onceKey(place.hook)))) break;
  }
  // A hook that works in one folder has only missed its files in the other.
  const working = answers.filter((answer) => !answer.isFailure || isRefusedOrHalted(answer));
  const merged = mergeVerdicts(working.length > 0 ? working : answers.slice(0, 1));
  return {
    ...merged,
    contexts: unique(merged.contexts),
    messages: unique(merged.messages),
    isAllowed: answers.every(({ isAllowed }) => isAllowed),
    isFailure: answers.every(({ isFailure }) => isFailure),
  };
}

function reactionsIn({ blocks, contexts, messages, ask, halt }: Verdict): string[] {
  const said = Object.entries({ blocks: blocks[0], contexts: contexts[0], messages: messages[0], ask, halt });
  return said.flatMap(([kind, text]) => (text === undefined ? [] : kind));
}

function rewriteIn({ updatedInput }: Verdict, given: string): string | undefined {
  const command = updatedInput?.command;
  return typeof command === 'string' && command !== given ? command : undefined;
}

function withDataBack(verdict: Verdict, { data }: Masked): Verdict {
  const shortened = new Map([...data].map(([placeholder, text]) => [placeholder, text.slice(0, MAX_QUOTED)]));
  const told = (text: string): string => unmaskData(text, shortened);
  const { blocks, contexts, messages, ask, halt, updatedInput: input } = verdict;
  return {
    ...verdict,
    blocks: blocks.map(told),
    contexts: contexts.map(told),
    messages: messages.map(told),
    ask: ask && told(ask),
    halt: halt && told(halt),
    updatedInput: typeof input?.command === 'string' ? { ...input, command: unmaskData(input.command, data) } : input,
  };
}

/**
 * What a rewrite has done to the words and here-documents that hold data.
 * - `kept`: the data can go back in as it was written.
 * - `requoted`: they are in other quotes now, or encoded, or gone. Only the hook can do that to the real text.
 * - `unended`: something follows the last line of a here-document, which therefore never ends.
 */
function fateOfData(rewrite: string, masked: ShellScript, data: Masked['data']): 'kept' | 'requoted' | 'unended' {
  const holdsData = (text: string): boolean => unmaskData(text, data) !== text;
  const holdersIn = (script: ShellScript): string[] =>
    directCommands(script)
      .flatMap(({ words, inputText = '', outputText = '' }) => [
        ...words.map(({ text }) => text),
        inputText,
        outputText,
      ])
      .filter(holdsData);
  const parse = masked.isPowerShell ? parsePowerShell : parseShell;
  const [before, after] = [holdersIn(parse(masked.source)), holdersIn(parse(rewrite))];
  const known = new Set(before);
  const changed = after.filter((holder) => !known.has(holder));
  if (after.length > 0 && changed.length === 0) return 'kept';
  const runsOn = (holder: string): boolean => before.some((text) => text.endsWith('\n') && holder.startsWith(text));
  return changed.some(runsOn) ? 'unended' : 'requoted';
}

/** Whether the rewrite of the real command has changed no more of its data than quotes and escapes. */
function keepsLetters(ofReal: string, ofMasked: string, data: Masked['data']): boolean {
  const all = withoutQuoting(ofReal);
  return [...data].every(
    ([placeholder, text]) => !ofMasked.includes(placeholder) || all.includes(withoutQuoting(text)),
  );
}

function withoutQuoting(text: string): string {
  return text.replace(/\\[nrt]|[\s\\'"$`]/g, '');
}
