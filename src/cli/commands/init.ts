// The guided first run. It asks, and then runs `apply` and `verify` with the flags that the answers stand for.
import { resolve } from 'node:path';
import { applying } from '../../base/collections.ts';
import { attempt, UserError } from '../../base/errors.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import type { Places } from '../../model/places.ts';
import { isCommittable } from '../../model/plan.ts';
import { typingAdvice } from '../../report/terminal/items.ts';
import { placeLiner } from '../../report/terminal/summary.ts';
import { scopesIn } from '../../sync/destination.ts';
import { ejectedAmong } from '../../sync/ejected.ts';
import { installedVersion } from '../../verify/codex-process.ts';
import { planAnswer } from '../answers.ts';
import { EXIT, hasTerminal } from '../console.ts';
import type { Flags } from '../flags.ts';
import { findSetups, interview, type Found } from '../interview.ts';
import { colourOf, hasOutput, HOME, outcomesIn, plannedStep, worstCode } from '../each-place.ts';
import type { StepOutcome, Place, Step } from '../each-place.ts';
import * as questions from '../questions.ts';
import { findPlaces, requestOf } from '../request.ts';
import { flagsToRepeat } from '../show.ts';
import { verifiedStep } from '../verify-answer.ts';

export function init(flags: Flags): Promise<number> {
  if (hasTerminal() && !flags.json) return guide(findPlaces(resolve(flags.directory ?? '.'), process.env), flags);
  throw new UserError(
    '`init` asks questions, so it needs a terminal and has no --json. Nothing was written.',
    'Run `cc2codex apply --trust` for your home and this project, or `cc2codex apply --all-projects --private --trust` for all your projects.',
  );
}

/** Whether nothing is converted yet, in the home or here. */
export function isFirstRun(): boolean {
  const places = findPlaces('.', process.env);
  const scopes = scopesIn(places);
  return !hasOutput({ places, scopes }) && ejectedAmong(scopes, places).length === 0;
}

async function guide(places: Places, { directory }: Flags): Promise<number> {
  questions.begin('cc2codex: your Claude Code setup, in Codex');
  const found = await findSetups(places);
  if (found.every(({ items, outcome }) => items.length === 0 && outcome.code === EXIT.done)) {
    questions.end(
      'No Claude Code setup was found. To take a plugin from git, run `cc2codex plugin add SOURCE --trust`.',
    );
    return EXIT.done;
  }
  const lineOf = placeLiner(
    questions.innerScreen(),
    found.map(({ name }) => name),
  );
  const show = (name: string, outcome: StepOutcome): void =>
    questions.sayMore(lineOf(name, outcome.summary, colourOf(outcome)));
  questions.say('What converts, in your home (~) and your projects:');
  for (const { name, outcome } of found) show(name, outcome);
  questions.sayMore('None of your scripts was run. `cc2codex plan -C DIR` has the details.');

  const chosen = await interview(places, found);
  const runIn = async (title: string, some: Place[], step: Step): Promise<StepOutcome[]> => {
    questions.say(title);
    const outcomes: StepOutcome[] = [];
    for await (const [place, outcome] of outcomesIn(places, some, step)) {
      show(place.name, outcome);
      outcomes.push(outcome);
    }
    return outcomes;
  };
  let hasCommittable = false;
  const applyStep = plannedStep((request, planned) => {
    const answer = planAnswer('apply', request, planned);
    hasCommittable ||= answer.run.isWritten && !request.isPrivate && planned.plan.changes.some(isCommittable);
    return answer;
  });
  const applied = await runIn('Writing:', chosen, applyStep);
  const isTrusted = chosen.some(({ flags }) => flags.trust);
  const hasCodex = attempt(() => installedVersion(places.home)) !== undefined;
  const written = chosen
    .filter((_, index) => applied[index]?.code !== EXIT.failed)
    .map(({ name, flags }) => ({ name, flags: { directory: flags.directory, scope: flags.scope } }));
  const verified = isTrusted && hasCodex ? await runIn('Asking Codex what it loads:', written, verifiedStep()) : [];

  const status = worstCode([...applied, ...verified]);
  questions.say(
    'The same, with no questions:',
    plainCommands(chosen, chosen.length === found.length, directory === undefined),
  );
  const nearby = chosen.filter(({ name, isHere }) => isHere || name === HOME).flatMap(({ items }) => items);
  const steps = applying(
    status !== EXIT.done && 'Some need a look: `cc2codex plan -C DIR` and `cc2codex verify -C DIR` say why.',
    hasCommittable && 'Commit the new files that the team shares.',
    hasCodex ? 'Start `codex`.' : 'Install the Codex CLI, and run `cc2codex verify`.',
    !isTrusted && 'What you have not trusted there is off, guards included.',
    typingAdvice(nearby) || 'In Codex, type `$name` where you typed `/name`.',
  );
  questions.end(steps.join(' '));
  return status;
}

/** `--all-projects` stands for the other projects where all were chosen, and all are private. */
function plainCommands(chosen: Found[], isWhole: boolean, isStartedHere: boolean): string[] {
  const quoted = (name: string): string => name.replace(/(?<=^~\/).*|^[^~].*/s, (path) => quoteForShell(path));
  const commandOf = (where: string, flags: Flags): string =>
    `cc2codex apply${where}${flagsToRepeat({ ...flags, directory: undefined }, true)}${flags.trust ? ' --trust' : ''}`;
  const commandIn = ({ name, isHere, flags }: Found): string =>
    commandOf(name === HOME || (isHere && isStartedHere) ? '' : ` -C ${quoted(name)}`, flags);
  const others = chosen.filter(({ name, isHere }) => name !== HOME && !isHere);
  if (!isWhole || others.length < 2 || !others.every(({ flags }) => flags.private)) return chosen.map(commandIn);

  const grant = chosen.some(({ flags }) => flags.grant) || undefined;
  // That makes this project private too, so its own command must say which it is.
  const own = chosen
    .filter(({ isHere, flags }) => isHere || flags.model)
    .map((one) => (one.isHere ? { ...one, flags: { ...one.flags, private: requestOf(one.flags).isPrivate } } : one));
  return [commandOf(' --all-projects', { ...others[0]?.flags, grant }), ...own.map(commandIn)];
}
