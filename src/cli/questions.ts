// Every question that the CLI asks. Cancelling one ends the command, and comes before anything is written.
import * as prompts from '@clack/prompts';
import { messageOf, UserError } from '../base/errors.ts';
import { withModelFlags } from '../model/options.ts';
import type { ModelMap } from '../model/tiers.ts';
import { fitted, wrapped, type Screen } from '../report/terminal/screen.ts';
import { visible } from '../report/text.ts';
import { screenFor } from './console.ts';
import { endProgress } from './progress.ts';

interface Choice {
  name: string;
  description?: string;
}

/** A yes or no, with the lines that a yes would switch on. */
interface ListedQuestion {
  lead: string;
  lines: string[];
  question: string;
  labels: [yes: string, no: string];
  /** What Enter answers. */
  isYes: boolean;
}

const CHOICES_SHOWN = 10;
const LINES_SHOWN = 6;
/** What the prompts draw before a line. */
const GUTTER = 3;
const CHOICE_GUTTER = 8;

async function answerTo<T>(question: () => Promise<T | typeof prompts.CANCEL_SYMBOL>): Promise<T> {
  endProgress();
  const answer = await question();
  // The person's time does not count as the run's.
  endProgress();
  if (answer === prompts.CANCEL_SYMBOL) throw new UserError('Cancelled. Nothing was written.');
  return answer;
}

/** What is left beside the gutter. */
export function innerScreen(): Screen {
  const screen = screenFor();
  return { ...screen, width: screen.width - GUTTER };
}

function inGutter(text: string): string[] {
  return wrapped(innerScreen(), text);
}

export function begin(title: string): void {
  prompts.intro(title);
}

/** Prose is wrapped, and `lines` are kept as they are. */
export function say(prose: string, lines: string[] = []): void {
  endProgress();
  prompts.log.message([...inGutter(prose), ...lines]);
}

/** One more line of the last `say`. */
export function sayMore(line: string): void {
  endProgress();
  prompts.log.message(line, { spacing: 0 });
}

export function end(sentence: string): void {
  endProgress();
  prompts.outro(inGutter(sentence).join('\n   '));
}

function optionsOf(choices: Choice[]): prompts.Option<string>[] {
  return choices.map(({ name, description }) => ({
    value: name,
    label: visible(name),
    hint: description && fitted(screenFor(), description, name.length + CHOICE_GUTTER),
  }));
}

export function pickPlugins(plugins: Choice[]): Promise<string[]> {
  const message = 'Which plugins? Type to search, Tab to choose, Enter to add.';
  return answerTo(() =>
    prompts.autocompleteMultiselect({ message, options: optionsOf(plugins), maxItems: CHOICES_SHOWN, required: true }),
  );
}

export function pickProjects(projects: Choice[], initialValues: string[]): Promise<string[]> {
  const message = 'Which projects shall work in Codex too?';
  return answerTo(() =>
    prompts.multiselect({
      message,
      options: optionsOf(projects),
      initialValues,
      maxItems: CHOICES_SHOWN,
      required: false,
    }),
  );
}

export function askPrivate(project: string, initialValue: boolean): Promise<boolean> {
  const options = [
    { value: false, label: 'The whole team', hint: 'you commit .codex/, .agents/ and AGENTS.md' },
    { value: true, label: 'Only me', hint: 'git status stays clean' },
  ];
  return answerTo(() =>
    prompts.select({ message: `Who gets the Codex setup of ${visible(project)}?`, options, initialValue }),
  );
}

/** A long listing is cut short, and one of the answers shows all of it. */
export async function askAbout({ lead, lines, question: message, labels, isYes }: ListedQuestion): Promise<boolean> {
  const short = lines.slice(0, LINES_SHOWN).map((line) => fitted(screenFor(), line, GUTTER));
  const whole = lines.map(visible);
  const hidden = whole.length - short.length;
  say(lead, hidden > 0 ? [...short, `… and ${hidden} more`] : short);
  const answers = labels.map((label, index) => ({ value: index === 0 ? 'yes' : 'no', label }));
  const ask = (options: typeof answers): Promise<string> =>
    answerTo(() => prompts.select({ message, options, initialValue: isYes ? 'yes' : 'no' }));
  const isCut = short.join() !== whole.join();
  const answer = await ask(isCut ? [...answers, { value: 'list', label: 'Show the whole list first' }] : answers);
  if (answer !== 'list') return answer === 'yes';
  say('', whole);
  return (await ask(answers)) === 'yes';
}

/** Resolves to the values of `--model`. */
export async function askModels(suggested: ModelMap, names: string[]): Promise<string[]> {
  const wordsOf = (text: string = ''): string[] => text.split(/[\s,]+/).filter(Boolean);
  const validate = (text?: string): string | undefined => {
    try {
      const unknown = Object.values(withModelFlags(wordsOf(text)) ?? {}).find((name) => !names.includes(name));
      return unknown && `Codex has no model ${unknown}.`;
    } catch (error) {
      return messageOf(error).replace(/^--model /, '');
    }
  };
  say(
    `Your agents may ask for haiku, sonnet or opus. With an empty answer they run on the conversation's model. Codex has ${names.join(', ')}.`,
  );
  const initialValue = Object.entries(suggested)
    .map((pair) => pair.join('='))
    .join(' ');
  return wordsOf(
    await answerTo(() => prompts.text({ message: 'Which Codex model stands for each?', initialValue, validate })),
  );
}
