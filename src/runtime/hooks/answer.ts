// One hook's answer to an event. About a command it may be asked more than once: in two folders, and without the data
// in the command, which Claude's hook would never have seen.
import { unique } from '../../base/collections.ts';
import { objectAt } from '../../base/json.ts';
import { isRefusedOrHalted, mergeVerdicts, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { fateOfData, keepsLetters, onlyWraps, unmaskData } from '../../claude/rules/masking.ts';
import type { MaskedScript } from '../../claude/rules/shell/script.ts';
import { isJudged } from '../../model/hooks.ts';
import { onlyWritesText, changesNothing } from '../guards/steering.ts';
import type { Invocation } from '../open/invocation.ts';
import { inItsFolders } from './folders.ts';
import { runHooks } from './run.ts';
import { isOnce, onceKey, type Firing, type Selected } from './select.ts';

interface HookAnswer extends Verdict {
  /** It ended with an error, which may be a crash or a warning. */
  isFailure: boolean;
  /** It ran out of time, or failed without a word, which says nothing about the command. */
  isMute: boolean;
}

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
  const ask = (command?: string): Promise<HookAnswer> => {
    const given =
      command === undefined ? fields : { ...fields, tool_input: { ...objectAt(fields.tool_input), command } };
    return answerInEach(invocation, { ...firing, fields: given }, places, sift);
  };
  // A model's judgement is slow, and it keeps no log.
  const forJudge = isJudged(selected.hook.handler) && script?.masked?.();
  if (forJudge) return withDataBack(await ask(forJudge.script.source), forJudge);

  const real = await ask();
  const reactions = reactionsIn(real);
  const isRewritten = rewriteIn(real, script?.source) !== undefined;
  // A `once` hook that has had its turn is run again only where its answer would stand in the way.
  const matters = isSpent(invocation, selected) ? isRefusedOrHalted(real) : reactions.length > 0;
  const masked = !real.isMute && (matters || isRewritten) && script?.masked?.();
  if (!script || !masked) return real;

  const bare = await ask(masked.script.source);
  if (bare.isFailure) return real;
  const rewrite = rewriteIn(bare, masked.script.source);
  const fate = rewrite === undefined ? 'kept' : fateOfData(rewrite, masked);
  // A guard that refuses or warns only the first time has not changed its mind because of the data.
  const dropped = reactions.filter((kind) => !reactionsIn(bare).includes(kind));
  const again = dropped.length > 0 || fate === 'requoted' ? await ask() : real;
  if (dropped.some((kind) => !reactionsIn(again).includes(kind))) return real;

  const answer = { ...withDataBack(bare, masked), updatedOutput: real.updatedOutput };
  if (rewrite === undefined || fate === 'kept') return answer;
  const own = rewriteIn(again, script.source);
  if (fate === 'requoted' && own !== undefined && keepsLetters(own, rewrite, masked))
    return { ...answer, updatedInput: again.updatedInput };
  // Claude would have run no command for this, so none would have been wrapped.
  const needsNoShell = changesNothing(script) || onlyWritesText(script);
  const blocks = needsNoShell && onlyWraps(rewrite, masked) ? [] : [SPOILS_TEXT];
  return { ...answer, blocks: [...answer.blocks, ...blocks], updatedInput: undefined, isAllowed: false };
}

function isSpent({ state }: Invocation, { hook }: Selected): boolean {
  return isOnce(hook) && state.read(onceKey(hook)) === true;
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
    await runHooks(invocation, firing, [place], (verdict, _, { code, failure, stderr }) => {
      const isFailure =
        failure !== undefined || (code !== 0 && reactionsIn(verdict).every((kind) => kind === 'messages'));
      answers.push({
        ...sift(verdict),
        isFailure,
        isMute: isFailure && (failure !== undefined || stderr.trim() === ''),
      });
    });
    if (answers.some(isRefusedOrHalted) || isSpent(invocation, place)) break;
  }
  // Away from its usual folder a hook may fail only for lack of its files.
  const counted = answers.filter((answer, index) => index === 0 || !answer.isFailure || isRefusedOrHalted(answer));
  const merged = mergeVerdicts(counted);
  return {
    ...merged,
    contexts: unique(merged.contexts),
    messages: unique(merged.messages),
    isAllowed: answers.every(({ isAllowed }) => isAllowed),
    isFailure: counted.some(({ isFailure }) => isFailure),
    isMute: counted.every(({ isMute }) => isMute),
  };
}

function reactionsIn({ blocks, contexts, messages, ask, halt }: Verdict): string[] {
  const said = Object.entries({ blocks: blocks[0], contexts: contexts[0], messages: messages[0], ask, halt });
  return said.flatMap(([kind, text]) => (text === undefined ? [] : kind));
}

function rewriteIn({ updatedInput }: Verdict, given: string | undefined): string | undefined {
  const command = updatedInput?.command;
  return typeof command === 'string' && command !== given ? command : undefined;
}

function withDataBack(verdict: Verdict, { data }: MaskedScript): Verdict {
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
