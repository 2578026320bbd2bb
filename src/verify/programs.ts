import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isExecutable, isOnPath } from '../base/programs.ts';
import { textAt } from '../base/disk.ts';
import type { Check } from '../model/verification.ts';
import { problem } from './problems.ts';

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

/** Gives the commands of a shell text, each with the words that are known before it runs. */
export type ShellReader = (source: string, variables?: Record<string, string>) => { words: string[]; folder: string }[];

/** Where a command runs, and how to read it. */
export interface CommandSetting {
  cwd: string;
  variables: Record<string, string>;
  readShell: ShellReader;
}

/** Whether the scripts and programs that a shell command names are there. Nothing is run. */
export function shellChecks(source: string, setting: CommandSetting): Check[] {
  return setting.readShell(source, setting.variables).flatMap(({ words, folder }) => {
    const checks = argvChecks(words, { ...setting, cwd: resolve(setting.cwd, folder) });
    return words.some((word) => isProvidedFor(word, source)) || /(?:^|\s)(?:\[+|test) !? ?-[efrsx] /.test(source)
      ? checks.filter((check) => !check.problem)
      : checks;
  });
}

export function argvChecks([program, ...args]: string[], { cwd, readShell }: CommandSetting): Check[] {
  if (program === undefined) return [];
  if (program.includes('/') && !INTERPRETER.test(basename(program)))
    return scriptChecks(resolve(cwd, program), readShell);
  const runner = BUILT_INS.has(program) ? [] : [programCheck(program.includes('/') ? resolve(cwd, program) : program)];
  const script = scriptArgument(basename(program), args);
  return script === undefined
    ? runner
    : [...runner, ...scriptChecks(resolve(cwd, script), readShell, basename(program))];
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
function scriptChecks(path: string, readShell: ShellReader, interpreter?: string): Check[] {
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
  const tools = SHELL.test(basename(interpreter ?? shebang ?? '')) ? optionalTools(text, readShell) : [];
  return [{ name: 'script' }, ...runner, ...tools.map(programCheck)];
}

function optionalTools(script: string, readShell: ShellReader): string[] {
  const programs = readShell(script).map(({ words }) => words[0] ?? '');
  return [...new Set(programs)].filter((name) => OPTIONAL_TOOL.test(name) && !isProvidedFor(name, script));
}

/** The shell text looks for the program before it uses it, or defines it. */
function isProvidedFor(name: string, source: string): boolean {
  return (
    ['command -v ', 'which ', 'type ', 'hash ', 'function '].some((test) => source.includes(test + name)) ||
    source.includes(`${name}()`)
  );
}
