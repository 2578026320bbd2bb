import yargs, { type Argv } from 'yargs';
import { messageOf, UserError } from '../base/errors.ts';
import { maskTokens } from '../model/tokens.ts';
import { jsonDocument } from '../report/json.ts';
import { visible } from '../report/text.ts';
import { bundle } from './commands/bundle.ts';
import { eject } from './commands/eject.ts';
import { inspect } from './commands/inspect.ts';
import { check, apply, plan, undo } from './commands/plan.ts';
import { verify } from './commands/verify.ts';
import { EXIT, print, screenFor, warn } from './console.ts';
import { type Command, FLAGS, type Flags } from './flags.ts';
import { VERSION } from './installed.ts';

const COMMANDS: Command[] = [plan, apply, check, undo, verify, inspect, bundle, eject];

function register(parser: Argv, command: Command): Argv {
  const declare = (own: Argv): Argv => {
    for (const [name, positional] of Object.entries(command.positionals ?? {})) own.positional(name, positional);
    return own.options(command.options).example(command.examples);
  };
  return parser.command(command.usage, command.summary, declare, async (flags) => {
    const code = await command.run(flags as Flags);
    process.exitCode ??= code;
  });
}

function commandLine(args: string[]): Argv {
  return COMMANDS.reduce(register, yargs(args))
    .scriptName('cc2codex')
    .usage('Make a Claude Code setup behave the same under the Codex CLI.\n\nUsage: $0 <command> [options]')
    .options({ directory: FLAGS.directory, json: FLAGS.json })
    .completion('completion', 'Print a completion script for bash or zsh')
    .example([
      ['$0 plan', 'See what would change; nothing is written'],
      ['$0 apply --trust', 'Write it, and switch it on in Codex'],
      ['$0 apply --plugin ralph-loop', 'Ship a plugin to the whole team'],
      ['$0 inspect hooks', "List every hook, plugins' included"],
    ])
    .epilogue('Exit codes: 0 done; 1 failed; 2 drift, something inactive, or --strict.')
    .demandCommand(1, 'Name a command, such as plan.')
    .recommendCommands()
    .strict()
    .locale('en')
    .version(VERSION)
    .alias('help', 'h')
    .wrap(screenFor().width)
    .exitProcess(false)
    .fail((message, error) => {
      throw message
        ? new UserError(message.replace(/\s*\n\s*/g, ' '), 'Run `cc2codex --help` for the commands and their flags.')
        : error;
    });
}

function fail(error: unknown, args: string[]): number {
  const message = maskTokens(messageOf(error));
  const fix = error instanceof UserError ? error.fix : 'Run it again with CC2CODEX_DEBUG=1 to see where it failed.';
  warn([...message.split('\n'), ...(fix ? [fix] : [])].map(visible).join('\n'));
  if (process.env.CC2CODEX_DEBUG && error instanceof Error) warn(error.stack ?? '');
  if (/(?:^| )--(?:json|format[ =]json)(?: |$)/.test(args.join(' '))) print(jsonDocument({ error: { message, fix } }));
  return EXIT.failed;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exitCode = EXIT.failed;
});

const args = process.argv.slice(2);
try {
  await commandLine(args).parseAsync();
} catch (error) {
  process.exitCode = fail(error, args);
}
