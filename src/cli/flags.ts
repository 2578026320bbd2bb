import type { Options } from 'yargs';

const SCOPE_CHOICES = ['all', 'project', 'user'] as const;

/** The flags of a command line. Each command declares the ones that it takes. */
export interface Flags {
  directory?: string;
  scope?: (typeof SCOPE_CHOICES)[number];
  json?: boolean;
  verbose?: boolean;
  diff?: boolean;
  format?: 'text' | 'markdown' | 'json';
  strict?: boolean;
  force?: boolean;
  trust?: boolean;
  exclude?: string[];
  plugin?: string[];
  report?: string;
}

/** The last of a repeated flag counts. */
const single = {
  type: 'string',
  requiresArg: true,
  coerce: (value: string | string[]) => [value].flat().at(-1),
} as const;
const repeated = { type: 'string', array: true, nargs: 1 } as const;

export const FLAGS = {
  directory: { ...single, alias: 'C', describe: 'Run as if started in this folder' },
  scope: { ...single, choices: SCOPE_CHOICES, describe: 'Which setup to work on', defaultDescription: 'all' },
  json: { type: 'boolean', describe: 'Print JSON' },
  verbose: { type: 'boolean', alias: 'v', describe: 'List every item, note and file' },
  diff: { type: 'boolean', describe: 'Add a unified diff of the files' },
  format: { ...single, choices: ['text', 'markdown', 'json'], describe: 'markdown prints the report' },
  strict: { type: 'boolean', describe: 'Exit 2, writing nothing, if an item is manual or invalid' },
  force: { type: 'boolean', describe: 'Overwrite edited output; go on if a source is unreadable or gone' },
  trust: { type: 'boolean', describe: 'Also trust the project and the generated hook entries in Codex' },
  exclude: { ...repeated, describe: 'Leave out the items whose id matches this glob (remembered)' },
  plugin: { ...repeated, describe: 'Copy this plugin, by name or folder, into the project (remembered)' },
  report: { ...single, describe: 'Write the project report to this Markdown file (remembered)' },
} satisfies Record<keyof Flags, Options>;
