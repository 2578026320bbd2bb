// Whether the scripts and programs of hooks and servers are there. Nothing is run.
import { existsSync, accessSync, constants, statSync } from 'node:fs';
import { basename, resolve, delimiter, join } from 'node:path';
import { unique } from '../base/collections.ts';
import { textAt } from '../base/disk.ts';
import { literalCommands } from '../claude/rules/shell/bash.ts';
import type { Item } from '../model/item.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import type { TableHook } from '../model/table/guards.ts';
import { type Check, problem } from '../model/verification.ts';
import type { ScopeOutput } from '../model/converted.ts';

const BUILT_INS = new Set(
  `: . [ [[ alias break builtin cd command continue declare echo eval exec exit export false getopts hash kill let local
  mapfile popd printf pushd pwd read readarray readonly return set shift shopt source test trap true type typeset ulimit
  umask unset wait`.split(/\s+/),
);
/** Programs whose first argument is a script. */
const INTERPRETER = /^(?:(?:ba|z|da)?sh|node|python[\d.]*|ruby|perl|php|bun|deno|tsx|pwsh|source|\.)$/;
const SHELL = /^(?:ba|z|da)?sh$/;
/** What scripts often need and systems often lack. A script's other words may be its own functions. */
const OPTIONAL_TOOL = /^(?:jq|yq|perl|python3?|node|npx|uvx?|ruby|bun|deno)$/;

/** The checks of what an item starts. `hook` is its row in the table. */
export function programChecks(
  item: Item,
  hook: TableHook | undefined,
  { setup, table }: ScopeOutput,
  places: Places,
): Check[] {
  const cwd = places.project?.root ?? places.home;
  const variablesOf = (plugin: string | undefined): Record<string, string> => {
    const root = table.plugins?.find(({ name }) => name === plugin)?.root;
    return {
      HOME: places.home,
      CLAUDE_PROJECT_DIR: cwd,
      ...(root && { CLAUDE_PLUGIN_ROOT: absolutePathOf(root, places) }),
    };
  };
  if (hook?.handler.type === 'command') {
    const { command, args } = hook.handler;
    const variables = variablesOf(hook.plugin);
    return args ? execChecks([command, ...args], cwd, variables) : shellChecks(command, cwd, variables);
  }
  if (item.kind !== 'mcp') return [];
  const server = setup.servers.find(({ id }) => id === item.id);
  const launcher = item.outcome === 'wrapped' ? [programCheck('node')] : [];
  if (server?.transport.type !== 'stdio') return launcher;
  const { command, args } = server.transport;
  return [...launcher, ...execChecks([command, ...args], cwd, variablesOf(server.plugin))];
}

/** Words with no shell around them. Those from the first unknown variable on are left unchecked. */
function execChecks(words: string[], cwd: string, variables: Record<string, string>): Check[] {
  const known = new Map(Object.entries(variables));
  const expanded = words.map((word) => word.replace(/\$\{(\w+)\}/g, (whole, name: string) => known.get(name) ?? whole));
  const unknown = expanded.findIndex((word) => word.includes('${'));
  return argvChecks(unknown < 0 ? expanded : expanded.slice(0, unknown), cwd);
}

function shellChecks(source: string, cwd: string, variables: Record<string, string>): Check[] {
  const testsFiles = /(?:^|\s)(?:\[+|test) !? ?-[efrsx] /.test(source);
  return literalCommands(source, variables).flatMap(({ words, folder }) => {
    const mayBeMissing = testsFiles || words.some((word) => isProvidedFor(word, source));
    return argvChecks(words, resolve(cwd, folder)).filter((check) => !(mayBeMissing && check.problem));
  });
}

function argvChecks([program, ...args]: string[], cwd: string): Check[] {
  if (program === undefined) return [];
  if (program.includes('/') && !INTERPRETER.test(basename(program))) return scriptChecks(resolve(cwd, program));
  const runner = BUILT_INS.has(program) ? [] : [programCheck(program.includes('/') ? resolve(cwd, program) : program)];
  const script = scriptArgument(basename(program), args);
  return script === undefined ? runner : [...runner, ...scriptChecks(resolve(cwd, script), basename(program))];
}

export function programCheck(program: string): Check {
  const isThere = program.includes('/') ? isExecutable(program) : isOnPath(program);
  const message = `\`${program}\` is not ${program.includes('/') ? 'installed' : 'on PATH'}.`;
  return { name: 'interpreter', problem: isThere ? undefined : problem('interpreter-missing', message) };
}

function scriptArgument(program: string, args: string[]): string | undefined {
  const isRunner = INTERPRETER.test(program) || (program === 'uv' && args[0] === 'run');
  if (!isRunner || args.some((arg) => /^-\w*[cemp]$/.test(arg))) return undefined;
  return args.find((arg) => /^[^-].*\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1)$/.test(arg));
}

/** Without an `interpreter`, the script itself is started, by its first line. */
function scriptChecks(path: string, interpreter?: string): Check[] {
  const missing = (message: string, fix?: string): Check[] => [
    { name: 'script', problem: problem('script-missing', message, fix) },
  ];
  if (!existsSync(path)) return missing(`${path} does not exist.`);
  if (interpreter === undefined && !isExecutable(path)) {
    return missing(`${path} is not executable.`, 'Make it executable with `chmod +x`.');
  }
  const text = textAt(path) ?? '';
  const shebang = /^#! *(?:\S*\/env +(?:-\S+ +)*)?([^ \t\n]+)/.exec(text)?.[1];
  const runner = interpreter === undefined && shebang !== undefined ? [programCheck(shebang)] : [];
  const tools = SHELL.test(basename(interpreter ?? shebang ?? '')) ? optionalTools(text) : [];
  return [{ name: 'script' }, ...runner, ...tools.map(programCheck)];
}

function optionalTools(script: string): string[] {
  const programs = literalCommands(script).map(({ words }) => words[0] ?? '');
  return unique(programs).filter((name) => OPTIONAL_TOOL.test(name) && !isProvidedFor(name, script));
}

/** The shell text looks for the program before it uses it, or defines it. */
function isProvidedFor(name: string, source: string): boolean {
  return (
    ['command -v ', 'which ', 'type ', 'hash ', 'function '].some((test) => source.includes(test + name)) ||
    source.includes(`${name}()`)
  );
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
