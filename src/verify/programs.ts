// Whether the scripts and programs of hooks and servers are there. Nothing is run.
import { existsSync, accessSync, constants, statSync } from 'node:fs';
import { basename, isAbsolute, resolve, delimiter, join } from 'node:path';
import { remembering, unique } from '../base/collections.ts';
import { textAt } from '../base/disk.ts';
import { literalCommands, literalWords, parseShell } from '../claude/rules/shell/bash.ts';
import { splitArguments, unwrapped } from '../claude/rules/shell/words.ts';
import type { Item } from '../model/item.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import { isConverted } from '../model/outcome.ts';
import type { FileOutput } from '../model/output.ts';
import type { TableHook } from '../model/table/guards.ts';
import { type Check, problem } from '../model/verification.ts';
import type { ScopeOutput } from '../model/converted.ts';

const BUILT_INS = new Set(
  `: . [ [[ alias bg break builtin caller cd command compgen continue declare dirs disown echo enable eval exec exit export
  false fg getopts hash help history jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly
  return set shift shopt source test times trap true type typeset ulimit umask unalias unset wait`.split(/\s+/),
);
/** Programs that ask whether another is there. */
const LOOK_UPS = ['command', 'which', 'type', 'hash'];
/** Programs whose first argument is a script. */
const INTERPRETER = /^(?:(?:ba|z|da)?sh|node|python[\d.]*|ruby|perl|php|bun|deno|tsx|pwsh|source|\.)$/;
const SCRIPT_NAME = /^[^-].*\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1)$/;
const SHELL = /^(?:ba|z|da)?sh$/;
/** What scripts often need and systems often lack. A script's other words may be its own functions. */
const OPTIONAL_TOOL = /^(?:jq|yq|perl|python3?|node|npx|uvx?|ruby|bun|deno)$/;

/** Where a command's files are looked for. */
interface Site {
  /** Without it, a relative path is left unchecked. */
  cwd?: string;
  /** The plugins' files that this run writes, by their absolute paths. */
  planned: Map<string, FileOutput>;
}

/** The converted guards that cannot start here, each with what it lacks. A plugin's copy may not be written yet. */
export function stalledGuards(output: ScopeOutput, places: Places): { id: string; cause: string }[] {
  const { outputs, table, items } = output;
  const rows = new Map(table.hooks?.map((row) => [row.id, row]));
  const copies = outputs.flatMap((one) => (one.type === 'file' && one.role === 'pluginFile' ? one : []));
  const planned = new Map(copies.map((copy) => [absolutePathOf(copy.path, places), copy]));
  return items.flatMap((item) => {
    if (item.kind !== 'hook' || !item.isGuard || !isConverted(item.outcome)) return [];
    const checks = programChecks(item, rows.get(item.id), output, places, planned);
    const cause = checks.find((check) => check.problem)?.problem?.message;
    return cause === undefined ? [] : { id: item.id, cause };
  });
}

/** The checks of what an item starts. `hook` is its row in the table. */
export function programChecks(
  item: Item,
  hook: TableHook | undefined,
  { setup, table }: ScopeOutput,
  places: Places,
  planned: Site['planned'] = new Map(),
): Check[] {
  // Outside a project, nothing is known of the folder in which a hook of the home will run.
  const cwd = places.project?.root;
  const site = { cwd, planned };
  const variablesOf = (plugin: string | undefined): Record<string, string> => {
    const root = table.plugins?.find(({ name }) => name === plugin)?.root;
    return {
      HOME: places.home,
      ...(cwd && { CLAUDE_PROJECT_DIR: cwd, PWD: cwd }),
      ...(root && { CLAUDE_PLUGIN_ROOT: absolutePathOf(root, places) }),
    };
  };
  if (hook?.handler.type === 'command') {
    const { command, args } = hook.handler;
    const variables = variablesOf(hook.plugin);
    return args ? execChecks([command, ...args], site, variables) : shellChecks(command, site, variables);
  }
  if (item.kind !== 'mcp') return [];
  const server = setup.servers.find(({ id }) => id === item.id);
  const launcher = item.outcome === 'wrapped' ? [programCheck('node')] : [];
  if (server?.transport.type !== 'stdio') return launcher;
  const { command, args } = server.transport;
  return [...launcher, ...execChecks([command, ...args], site, variablesOf(server.plugin))];
}

/** Words with no shell around them. Those from the first unknown variable on are left unchecked. */
function execChecks(words: string[], site: Site, variables: Record<string, string>): Check[] {
  const known = new Map(Object.entries(variables));
  const expanded = words.map((word) => word.replace(/\$\{(\w+)\}/g, (whole, name: string) => known.get(name) ?? whole));
  const unknown = expanded.findIndex((word) => word.includes('${'));
  return argvChecks(unknown < 0 ? expanded : expanded.slice(0, unknown), site);
}

function shellChecks(source: string, { cwd, planned }: Site, variables: Record<string, string>): Check[] {
  const { commands } = parseShell(source, variables);
  const isProvidedFor = providedIn(source);
  const testsFiles =
    commands.some(
      ({ words: [program, ...args] }) =>
        /^(?:\[|test)$/.test(program?.value ?? '') && args.some(({ value }) => /^-[efrsx]$/.test(value)),
    ) || /\[\[ !? ?-[efrsx] /.test(source);
  // Each list holds the checks of commands that stand in for one another, as in `python3 a.py || python a.py`.
  const choices: Check[][][] = [];
  let mayFindMore = false;
  for (const { words: all, assignments, folder } of commands) {
    const words = literalWords(all);
    mayFindMore ||= [...assignments, ...all].some(({ value }) => value.startsWith('PATH='));
    const from =
      /[$`]/.test(folder) || (cwd === undefined && !isAbsolute(folder)) ? undefined : resolve(cwd ?? '', folder);
    const mayBeMissing = ({ name }: Check): boolean =>
      words.some(isProvidedFor) || (name === 'script' ? testsFiles : mayFindMore || testsFiles);
    const checks = argvChecks(words, { cwd: from, planned }).filter((check) => !(check.problem && mayBeMissing(check)));
    const isFallback =
      source
        .slice(0, all[0]?.start ?? 0)
        .trimEnd()
        .endsWith('||') && !BUILT_INS.has(words[0] ?? '');
    if (isFallback) choices.at(-1)?.push(checks);
    else choices.push([checks]);
    // A sourced file may define any function, and set PATH.
    mayFindMore ||= words[0] === 'source' || words[0] === '.' || words[0] === 'eval';
  }
  return choices.flatMap((choice) => choice.find((checks) => !checks.some((check) => check.problem)) ?? choice.flat());
}

function argvChecks([program, ...args]: string[], { cwd, planned }: Site): Check[] {
  if (!program) return [];
  const at = (path: string, checksOf: (path: string) => Check[]): Check[] =>
    cwd === undefined && !isAbsolute(path) ? [] : checksOf(resolve(cwd ?? '', path));
  const name = basename(program);
  if (program.includes('/') && !INTERPRETER.test(name))
    return at(program, (path) => scriptChecks(path, planned.get(path)));
  const onPath = BUILT_INS.has(program) ? [] : [program];
  const runner = program.includes('/') ? at(program, (path) => [programCheck(path)]) : onPath.map(programCheck);
  const script = scriptArgument(name, args);
  return script === undefined
    ? runner
    : [...runner, ...at(script, (path) => scriptChecks(path, planned.get(path), name))];
}

export function programCheck(program: string): Check {
  const isThere = program.includes('/') ? isExecutable(program) : isOnPath(program);
  const message = `\`${program}\` is not ${program.includes('/') ? 'installed' : 'on PATH'}.`;
  return { name: 'interpreter', problem: isThere ? undefined : problem('interpreter-missing', message) };
}

function scriptArgument(program: string, args: string[]): string | undefined {
  const isRunner = INTERPRETER.test(program) || (program === 'uv' && args[0] === 'run');
  const isShell = SHELL.test(program);
  const inlineCode = isShell ? /^-\w*[cs]\w*$/ : /^-\w*[cemp]$/;
  const index = args.findIndex((arg) => SCRIPT_NAME.test(arg) || (isShell && /^[^-].*\//.test(arg)));
  // What follows the script is the script's own.
  return isRunner && !args.slice(0, index).some((arg) => inlineCode.test(arg)) ? args[index] : undefined;
}

/** Without an `interpreter`, the script itself is started, by its first line. */
function scriptChecks(path: string, copy: FileOutput | undefined, interpreter?: string): Check[] {
  const missing = (message: string, fix?: string): Check[] => [
    { name: 'script', problem: problem('script-missing', message, fix) },
  ];
  if (!copy && !existsSync(path)) return missing(`${path} does not exist.`);
  if (interpreter === undefined && !(copy ? copy.isExecutable : isExecutable(path))) {
    return missing(`${path} is not executable.`, 'Make it executable with `chmod +x`.');
  }
  const text = copy ? Buffer.from(copy.content).toString() : (textAt(path) ?? '');
  const shebang = /^#! *(?:\S*\/env +(?:-\S+ +)*)?([^ \t\n]+)/.exec(text)?.[1];
  const runner = interpreter === undefined && shebang !== undefined ? [programCheck(shebang)] : [];
  const tools = SHELL.test(basename(interpreter ?? shebang ?? '')) ? optionalTools(text) : [];
  return [{ name: 'script' }, ...runner, ...tools.map(programCheck)];
}

/** Many hooks may run one script. */
const optionalTools = remembering(16, (script): string[] => {
  const programs = unique(literalCommands(script).map(({ words }) => words[0] ?? ''));
  const tools = programs.filter((name) => OPTIONAL_TOOL.test(name));
  if (tools.length === 0 || script.includes('PATH=')) return [];
  const isProvidedFor = providedIn(script);
  return tools.filter((name) => !isProvidedFor(name));
});

/** Tells whether a shell text looks for a program before it uses it, or defines it. */
function providedIn(source: string): (name: string) => boolean {
  const asked = parseShell(source).commands.flatMap(({ words }) => {
    const [program, ...args] = unwrapped(words);
    return LOOK_UPS.includes(program?.value ?? '') ? splitArguments(args).operands.map(({ value }) => value) : [];
  });
  const definitions = source.replace(/[ \t]+\(/g, '(');
  return (name) => asked.includes(name) || definitions.includes(`${name}()`) || source.includes(`function ${name}`);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function isOnPath(name: string): boolean {
  const { PATH = '', PATHEXT } = process.env;
  const endings = ['', ...(PATHEXT?.split(delimiter) ?? [])];
  return PATH.split(delimiter).some((folder) => endings.some((ending) => isExecutable(join(folder, name + ending))));
}
