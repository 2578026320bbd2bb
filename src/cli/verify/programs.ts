import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isExecutable, isOnPath } from '../../host/executables.ts';
import { textAt } from '../../host/output-survey.ts';
import type { Check } from '../../model/verification.ts';
import { parseShell, unwrapped } from '../../semantics/shell/index.ts';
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

/** Where a command runs. */
export interface Surroundings {
  cwd: string;
  variables: Record<string, string>;
}

/** Whether the scripts and programs that a shell command names are there. Nothing is run. */
export function shellChecks(source: string, around: Surroundings): Check[] {
  return parseShell(source, around.variables).commands.flatMap(({ words, folder }) => {
    const all = unwrapped(words);
    const unknown = all.findIndex(({ isDynamic, isPattern }) => isDynamic || isPattern);
    const known = (unknown < 0 ? all : all.slice(0, unknown)).map(({ value }) => value);
    const checks = argvChecks(known, resolve(around.cwd, folder));
    return known.some((word) => isProvidedFor(word, source)) || /(?:^|\s)(?:\[+|test) !? ?-[efrsx] /.test(source)
      ? checks.filter((check) => !check.problem)
      : checks;
  });
}

export function argvChecks([program, ...args]: string[], cwd: string): Check[] {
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
  const programs = parseShell(script).commands.map(({ words }) => unwrapped(words)[0]?.value ?? '');
  return [...new Set(programs)].filter((name) => OPTIONAL_TOOL.test(name) && !isProvidedFor(name, script));
}

/** The shell text looks for the program before it uses it, or defines it. */
function isProvidedFor(name: string, source: string): boolean {
  return (
    ['command -v ', 'which ', 'type ', 'hash ', 'function '].some((test) => source.includes(test + name)) ||
    source.includes(`${name}()`)
  );
}
