import type { Options, PositionalOptions } from 'yargs';
import type { Flags } from './flags.ts';

export interface Command<Own = object> {
  /** With its positional arguments, in yargs' syntax. */
  usage: string;
  summary: string;
  options: Record<string, Options>;
  positionals?: Record<string, PositionalOptions>;
  /** Pairs of a command line and what it does. */
  examples: [string, string][];
  /** Resolves to the exit code. */
  run(flags: Flags & Own): number | Promise<number>;
}
