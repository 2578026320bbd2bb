import yargs, { type Argv } from 'yargs';
import { UserError } from '../base/errors.ts';
import { jsonDocument } from '../report/json.ts';
import { visible } from '../report/text.ts';
import { COMMANDS, PLUGIN_COMMANDS } from './command-list.ts';
import { EXIT, failureOf, hasTerminal, print, screenFor, warn } from './console.ts';
import { type Command, FLAGS, type Flags } from './flags.ts';
import { habitAdvice } from './habits.ts';
import { VERSION } from './installed.ts';
import { endProgress } from './progress.ts';

/** Thrown to leave the parser. Once a handler returns, yargs lays out the command's help, which nobody would see. */
class Chosen extends Error {
  readonly run: () => Promise<number>;

  constructor(command: Command, flags: Flags) {
    super();
    this.run = async () => command.run(flags);
  }
}

function register(parser: Argv, command: Command): Argv {
  const declare = (own: Argv): Argv => {
    for (const [name, positional] of Object.entries(command.positionals ?? {})) own.positional(name, positional);
    return own.options(command.options).example(command.examples);
  };
  return parser.command(command.usage, command.summary, declare, (flags) => {
    throw new Chosen(command, flags as Flags);
  });
}

function commandLine(args: string[]): Argv {
  return COMMANDS.reduce(register, yargs(args))
    .command('plugin', 'Add, list, update or remove plugins from git or a folder', (own) =>
      PLUGIN_COMMANDS.reduce(register, own).demandCommand(1, 'Name a command: plugin add, list, update or remove.'),
    )
    .scriptName('cc2codex')
    .usage('Make a Claude Code setup behave the same under the Codex CLI.\n\nUsage: $0 <command> [options]')
    .options({ directory: FLAGS.directory, json: FLAGS.json })
    .completion('completion', 'Print a completion script for bash or zsh')
    .example([
      ['$0 init', 'Start here: a few questions, and Codex is set up'],
      ['$0 plan', 'See what would change; nothing is written'],
      ['$0 apply --trust', 'Write it, and switch it on in Codex'],
      ['$0 plugin add obra/superpowers --trust', 'Use a Claude plugin, with no Claude Code'],
      ['$0 inspect hooks', "List every hook, plugins' included"],
    ])
    .epilogue('Exit codes: 0 done; 1 failed; 2 drift, something inactive, or --strict.')
    .demandCommand(1, 'Name a command, such as init or plan.')
    .recommendCommands()
    .strict()
    .strictCommands()
    .locale('en')
    .version(VERSION)
    .alias('help', 'h')
    .wrap(screenFor().width)
    .exitProcess(false)
    .fail((message, error) => {
      if (!message) throw error;
      const advice = habitAdvice(args);
      // The parser's own guess goes by the spelling alone.
      const cause = advice && message.startsWith('Did you mean') ? 'There is no such command.' : message;
      throw new UserError(
        // It names a flag in camel case too.
        cause.replace(/\s*\n\s*/g, ' ').replace(/(?<=^Unknown.*-\w+), [a-z]+[A-Z]\w*/g, ''),
        advice ?? 'Run `cc2codex --help` for the commands and their flags.',
      );
    });
}

/** Nothing where the parser has answered by itself, as with `--help`. */
async function chosenBy(args: string[]): Promise<Chosen | undefined> {
  try {
    await commandLine(args).parseAsync();
    return undefined;
  } catch (error) {
    if (error instanceof Chosen) return error;
    throw error;
  }
}

function fail(error: unknown, args: string[]): number {
  const { message, fix } = failureOf(error);
  warn([...message.split('\n'), ...(fix ? [fix] : [])].map(visible).join('\n'));
  if (/(?:^| )--(?:json|format[ =]json)(?: |$)/.test(args.join(' '))) print(jsonDocument({ error: { message, fix } }));
  return EXIT.failed;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exitCode = EXIT.failed;
});

async function main(args: string[]): Promise<void> {
  try {
    const isBare = args.length === 0 && hasTerminal();
    const isFirstRun = isBare && (await import('./commands/init.ts')).isFirstRun();
    const code = await (await chosenBy(isBare ? [isFirstRun ? 'init' : '--help'] : args))?.run();
    process.exitCode ??= code;
  } catch (error) {
    process.exitCode = fail(error, args);
  }
  endProgress();
}

void main(process.argv.slice(2));
