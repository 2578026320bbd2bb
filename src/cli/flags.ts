import type { Options, PositionalOptions } from 'yargs';
import { OPTION_ROWS, type OptionFlags } from '../model/options.ts';
import type { RunFlags } from '../model/request.ts';

const SCOPE_CHOICES = ['all', 'project', 'user'] as const;

/** The flags of a command line. Each command declares the ones that it takes. */
export interface Flags extends RunFlags {
  /** The command's own words. */
  _?: string[];
  directory?: string;
  scope?: (typeof SCOPE_CHOICES)[number];
  allProjects?: boolean;
  dryRun?: boolean;
  json?: boolean;
  verbose?: boolean;
  diff?: boolean;
  format?: 'text' | 'markdown' | 'json';
  strict?: boolean;
}

export interface BundleFlags {
  dir?: string;
  out?: string;
  check?: boolean;
}

export interface PluginFlags {
  source?: string;
  names?: string[];
  ref?: string;
  packages?: boolean;
}

/** The last of a repeated flag counts. */
export const single = {
  type: 'string',
  requiresArg: true,
  coerce: (value: string | string[]) => [value].flat().at(-1),
} as const;
const repeated = { type: 'string', array: true, nargs: 1 } as const;

const TAKING = { nothing: { type: 'boolean' }, value: single, values: repeated } as const;

/** The flags that `apply` remembers. */
export const OPTION_FLAGS = Object.fromEntries(
  OPTION_ROWS.flatMap(([, { flag }]) =>
    flag ? [[flag.name, { ...TAKING[flag.takes], describe: `${flag.describe} (remembered)` }]] : [],
  ),
) as Record<keyof OptionFlags, Options>;

export const FLAGS = {
  directory: { ...single, alias: 'C', describe: 'Run as if started in this folder' },
  scope: { ...single, choices: SCOPE_CHOICES, describe: 'Which setup to work on', defaultDescription: 'all' },
  'all-projects': { type: 'boolean', describe: 'Your home, and each project that Claude Code trusts; one line each' },
  json: { type: 'boolean', describe: 'Print JSON' },
  verbose: { type: 'boolean', alias: 'v', describe: 'List every item, note and file' },
  diff: { type: 'boolean', describe: 'Add a unified diff of the files' },
  format: { ...single, choices: ['text', 'markdown', 'json'], describe: 'markdown prints the report' },
  strict: { type: 'boolean', describe: 'Exit 2, writing nothing, if an item is manual or invalid' },
  force: { type: 'boolean', describe: 'Overwrite edited output; go on if a source is unreadable or gone' },
  trust: {
    type: 'boolean',
    describe: 'Also trust the project and its hooks in Codex; hooks can approve leaving the sandbox',
  },
  'renew-entries': {
    type: 'boolean',
    describe: "Give older hook entries today's text; everyone must trust them again",
  },
  ...OPTION_FLAGS,
} satisfies Record<Exclude<keyof Flags, '_' | 'allProjects' | 'dryRun'> | 'all-projects', Options>;

export interface Command<Own = object> {
  /** With its positional arguments, in yargs' syntax. */
  usage: string;
  summary: string;
  options: Record<string, Options>;
  positionals?: Record<string, PositionalOptions>;
  /** Pairs of a command line and what it does. */
  examples: [string, string][];
  /** Resolves to the exit code. */
  run(flags: Flags & Own): Promise<number>;
}
