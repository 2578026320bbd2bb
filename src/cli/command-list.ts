// Each command with its flags and its help. The code of one is loaded when it runs.
import { KINDS, pluralOf } from '../model/item.ts';
import { type BundleFlags, type Command, FLAGS, OPTION_FLAGS, type PluginFlags, single } from './flags.ts';

const init: Command = {
  usage: 'init',
  summary: 'Set up Codex for your home and projects, with a few questions',
  options: {},
  examples: [['$0 init', 'Start here; nothing is written before the last answer']],
  run: async (flags) => (await import('./commands/init.ts')).init(flags),
};

const { directory: _directory, json: _json, ...options } = FLAGS;

const plan: Command = {
  usage: 'plan',
  summary: 'Show what apply would do; writes nothing',
  options,
  examples: [
    ['$0 plan --diff', 'Also show the file changes'],
    ['$0 plan --format markdown', 'Print the report'],
    ['$0 plan --scope project --json', 'Only what would be committed, as JSON'],
  ],
  run: async (flags) => (await import('./commands/plan.ts')).plan(flags),
};

const apply: Command = {
  usage: 'apply',
  summary: 'Write the Codex setup and its report',
  options: plan.options,
  examples: [
    ['$0 apply --trust', 'Write it, and switch it on in Codex'],
    ['$0 apply --all-projects --private --trust', 'Your home and every project that Claude trusts, for you alone'],
    ["$0 apply --exclude 'hook/Notification/*'", 'Leave some items out, now and later'],
  ],
  run: async (flags) => (await import('./commands/plan.ts')).apply(flags),
};

const check: Command<{ since?: string }> = {
  usage: 'check',
  summary: 'Exit 2 if the committed output is stale; for CI',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project' },
    'all-projects': FLAGS['all-projects'],
    verbose: FLAGS.verbose,
    diff: FLAGS.diff,
    strict: { ...FLAGS.strict, describe: 'Also exit 2 if an item is manual or invalid, or hooks are switched off' },
    since: { ...single, describe: 'Also list what changes for Codex since this git revision' },
    ...OPTION_FLAGS,
  },
  examples: [
    ['$0 check --diff', 'Show what is stale'],
    ['$0 check --since main', 'What this branch changes for Codex, guards first'],
    ['$0 check --scope all', 'Your personal output too'],
  ],
  run: async (flags) => (await import('./commands/check.ts')).check(flags),
};

const undo: Command = {
  usage: 'undo',
  summary: 'Remove what apply wrote, and nothing else',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project and local' },
    'all-projects': FLAGS['all-projects'],
    force: { ...FLAGS.force, describe: 'Also remove output that was edited' },
    verbose: FLAGS.verbose,
  },
  examples: [
    ['$0 undo', "Remove this project's output"],
    ['$0 undo --scope all', 'And that of your home setup'],
    ['$0 undo -C ~/old/shop', 'Your personal output for a project that was moved or deleted'],
  ],
  run: async (flags) => (await import('./commands/plan.ts')).undo(flags),
};

const verify: Command<{ startServers?: boolean }> = {
  usage: 'verify',
  summary: 'Ask the installed Codex whether each item is active',
  options: {
    scope: FLAGS.scope,
    'all-projects': FLAGS['all-projects'],
    verbose: FLAGS.verbose,
    'start-servers': { type: 'boolean', describe: 'Also start the converted MCP servers, which may use the network' },
  },
  examples: [
    ['$0 verify', 'Offline; runs none of your hooks and starts no server'],
    ['$0 verify --start-servers', 'Also see that each MCP server answers'],
  ],
  run: async (flags) => (await import('./commands/verify.ts')).verify(flags),
};

const inspect: Command<{ what?: string[] }> = {
  usage: 'inspect [what..]',
  summary: 'List what Claude Code loads, or show all about an item',
  options: {
    scope: FLAGS.scope,
    verbose: FLAGS.verbose,
    plugin: { ...FLAGS.plugin, describe: 'Also list this plugin, by name or folder' },
  },
  positionals: {
    what: { type: 'string', describe: `The ids of items, or a kind to list: ${KINDS.map(pluralOf).join(', ')}` },
  },
  examples: [
    ['$0 inspect hooks', 'Settings and plugin hooks in one table'],
    ['$0 inspect agent/reviewer', 'What it becomes in Codex, with every note and fix'],
    ['$0 inspect partial', 'The same for each item that differs'],
    ['$0 inspect --json', 'Everything, with the ids that --exclude takes'],
  ],
  run: async (flags) => (await import('./commands/inspect.ts')).inspect(flags),
};

const bundle: Command<BundleFlags> = {
  usage: 'bundle [dir]',
  summary: 'Make a Claude plugin or marketplace installable with `codex plugin`',
  positionals: { dir: { type: 'string', describe: 'The plugin or marketplace; by default this folder' } },
  options: {
    out: { ...single, describe: 'Write a self-contained marketplace into this folder instead' },
    check: { type: 'boolean', describe: 'Write nothing, and exit 2 if the bundle is stale' },
    'dry-run': { type: 'boolean', describe: 'Show what would be written' },
    force: { ...FLAGS.force, describe: 'Overwrite edited or hand-made files; go on without a broken plugin' },
    exclude: FLAGS.exclude,
    verbose: FLAGS.verbose,
  },
  examples: [
    ['$0 bundle', 'In a plugin or marketplace: add what Codex needs'],
    ['$0 bundle path/to/plugin --out ~/plugin-for-codex', 'Leave the plugin untouched'],
    ['$0 bundle --check', 'In CI'],
  ],
  run: async (flags) => (await import('./commands/bundle.ts')).bundle(flags),
};

const eject: Command = {
  usage: 'eject',
  summary: 'Hand the output over, so that the Claude files can be deleted',
  options: {
    scope: { ...FLAGS.scope, defaultDescription: 'project and local' },
    'dry-run': { type: 'boolean', describe: 'Show what would happen; writes nothing' },
    verbose: FLAGS.verbose,
  },
  examples: [
    ['$0 eject --dry-run', 'See what could then be deleted'],
    ['$0 eject --scope all', 'This project and your home setup'],
  ],
  run: async (flags) => (await import('./commands/eject.ts')).eject(flags),
};

const scope = { ...FLAGS.scope, choices: ['user', 'project'], describe: 'project shares it with the team' };
const inEither = { ...scope, describe: 'Whose plugins', defaultDescription: 'user, or else project' };
const writing = {
  'dry-run': { type: 'boolean', describe: 'Show what would change; writes nothing' },
  force: { ...FLAGS.force, describe: 'Overwrite edited output; go on without npm packages' },
  diff: FLAGS.diff,
  verbose: FLAGS.verbose,
} as const;
const names = { type: 'string', array: true, describe: 'The plugins' } as const;

const add: Command<PluginFlags> = {
  usage: 'add <source> [names..]',
  summary: 'Add a plugin from git or a folder',
  positionals: {
    source: { type: 'string', describe: 'owner/repo, a git URL or a folder, with a plugin or a marketplace' },
    names: { ...names, describe: 'The plugins to take from a marketplace' },
  },
  options: {
    scope: { ...scope, defaultDescription: 'user' },
    ref: { ...single, describe: 'The branch, tag or commit to take, now and on each update' },
    trust: FLAGS.trust,
    ...writing,
  },
  examples: [
    ['$0 plugin add anthropics/claude-plugins-official ralph-loop --trust', 'For you, in every project'],
    ['$0 plugin add obra/superpowers --scope project', 'For the team, in this project'],
  ],
  run: async (flags) => (await import('./commands/plugin.ts')).add(flags),
};

const list: Command = {
  usage: 'list',
  summary: 'List the added plugins, with source and commit',
  options: { scope: { ...inEither, defaultDescription: 'both' } },
  examples: [['$0 plugin list', 'Yours, and those of this project']],
  run: async (flags) => (await import('./commands/plugin.ts')).list(flags),
};

const update: Command<PluginFlags> = {
  usage: 'update [names..]',
  summary: 'Fetch the newest version, and show what changes',
  positionals: { names: { ...names, describe: 'The plugins; by default all' } },
  options: {
    scope: inEither,
    packages: { type: 'boolean', describe: 'Keep each version, and only install its npm packages' },
    trust: FLAGS.trust,
    ...writing,
  },
  examples: [
    ['$0 plugin update --dry-run', 'See what would change, guards first'],
    ['$0 plugin update --packages --scope project', 'After a clone'],
  ],
  run: async (flags) => (await import('./commands/plugin.ts')).update(flags),
};

const remove: Command<PluginFlags> = {
  usage: 'remove <names..>',
  summary: 'Remove a plugin and its output; its data folder stays',
  positionals: { names },
  options: { scope: inEither, ...writing, force: { ...FLAGS.force, describe: 'Also remove output that was edited' } },
  examples: [['$0 plugin remove ralph-loop', 'Its data folder stays']],
  run: async (flags) => (await import('./commands/plugin.ts')).remove(flags),
};

export const COMMANDS: Command[] = [init, plan, apply, check, undo, verify, inspect, bundle, eject];
export const PLUGIN_COMMANDS: Command[] = [add, list, update, remove];
