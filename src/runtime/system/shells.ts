// The two shells around a hook. Codex starts our entry with the account's, and reads what its start-up file prints as
// the beginning of our answer. The hook's own command runs in the one that Claude Code would choose.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, join, basename } from 'node:path';
import { once } from '../../base/collections.ts';
import { IS_WINDOWS } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import type { HookResult } from '../../claude/rules/hooks/answers.ts';
import type { Environment } from '../open/environment.ts';
import type { SessionState } from '../open/state.ts';

export interface ShellProgram {
  file: string;
  args: string[];
  env: Environment;
  /** PowerShell stands in for a missing Git Bash, so its result goes through `standInResult`. */
  isStandIn?: boolean;
}

const NO_GIT_BASH =
  'Git Bash was not found. Install Git for Windows, or set CLAUDE_CODE_GIT_BASH_PATH to its bash.exe.';
const NO_POWERSHELL = 'PowerShell was not found. Install it, and put pwsh on PATH.';

const PATH_VARIABLES = ['CLAUDE_PROJECT_DIR', 'CLAUDE_PLUGIN_ROOT', 'CLAUDE_PLUGIN_DATA', 'CLAUDE_ENV_FILE'];
const NEEDS_BASH = /\.(?:ba)?sh\b|(?:^|\s)(?:ba)?sh\s/;
/** PowerShell runs nothing of a script that it cannot parse, so this line shows that it could. */
const UNDERSTOOD = 'cc2codex-understood';
/** PowerShell turns a program's exit code into 1, and 2 is the one that blocks. */
const KEEP_EXIT_2 = '\n; if (-not $? -and $LASTEXITCODE -eq 2) { exit 2 }';

/** The program that runs `command`, or a sentence that names the missing shell and the fix. */
export function shellFor(command: string, shell: string | undefined, env: Environment): ShellProgram | string {
  if (shell === 'powershell') return powerShell(command, env) ?? NO_POWERSHELL;
  if (!IS_WINDOWS) return { file: '/bin/sh', args: ['-c', command], env };
  const program = bash(['-c', command], env);
  if (typeof program !== 'string' || shell === 'bash' || NEEDS_BASH.test(command)) return program;
  const standIn = powerShell(`$host.UI.WriteErrorLine('${UNDERSTOOD}'); ${command}`, env);
  return standIn ? { ...standIn, isStandIn: true } : NO_GIT_BASH;
}

/** A command that was written for bash fails under PowerShell, and a guard must not pass for that. */
export function standInResult(result: HookResult): HookResult {
  const [before, after] = result.stderr.split(UNDERSTOOD);
  const hasFailed = result.code === 1 || (after === undefined && result.failure === undefined);
  return { ...result, stderr: after ?? before ?? '', missingShell: hasFailed ? NO_GIT_BASH : undefined };
}

/** Bash with these arguments, or a sentence with the fix. */
export function bash(args: string[], env: Environment): ShellProgram | string {
  if (!IS_WINDOWS) return { file: 'bash', args, env };
  const file = findGitBash(env);
  if (file === undefined) return NO_GIT_BASH;
  // To bash a backslash is an escape, and Windows takes either slash.
  const paths = PATH_VARIABLES.map((name) => [name, env[name]?.replaceAll('\\', '/')] as const);
  return { file, args, env: { ...env, ...Object.fromEntries(paths) } };
}

/** A `bash` on PATH may be the launcher of WSL, so it is looked for beside git. */
function findGitBash(env: Environment): string | undefined {
  if (env.CLAUDE_CODE_GIT_BASH_PATH) return [env.CLAUDE_CODE_GIT_BASH_PATH].find((path) => existsSync(path));
  const installs = [
    ...onPath('git', env).flatMap((git) => [join(git, '../..'), join(git, '../../..')]),
    ...[process.env.ProgramFiles, process.env['ProgramFiles(x86)']].flatMap((root) => (root ? join(root, 'Git') : [])),
    ...(process.env.LOCALAPPDATA ? [join(process.env.LOCALAPPDATA, 'Programs/Git')] : []),
  ];
  return installs.map((folder) => join(folder, 'bin/bash.exe')).find((path) => existsSync(path));
}

function powerShell(command: string, env: Environment): ShellProgram | undefined {
  const [file] = ['pwsh', 'powershell'].flatMap((name) => onPath(name, env));
  // PowerShell would read `${NAME}` as a variable of its own.
  const script = PATH_VARIABLES.reduce((text, name) => text.replaceAll(`\${${name}}`, `\${env:${name}}`), command);
  const args = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', script + KEEP_EXIT_2];
  return file === undefined ? undefined : { file, args, env };
}

function onPath(name: string, { PATH = '' }: Environment): string[] {
  const folders = PATH.split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, IS_WINDOWS ? `${name}.exe` : name)).filter((path) => existsSync(path));
}

const PROBE_MS = 10_000;
const KEPT_LENGTH = 200;
const STATE_KEY = 'start-up-output';

/** The user may have no line in /etc/passwd, as in some containers. */
const loginShell = once(() => attempt(() => userInfo())?.shell ?? '');

/** Codex has a default for an account whose shell it does not know. */
export function accountShell(): string {
  const fallback = process.platform === 'darwin' ? '/bin/zsh' : '/bin/bash';
  const shell = loginShell();
  return /^(?:bash|zsh|sh|pwsh|powershell)$/.test(basename(shell)) ? shell : fallback;
}

/** PowerShell passes no exit code on, and Codex starts it without its profile. */
export function isPowerShell(): boolean {
  return IS_WINDOWS || /^(?:pwsh|powershell)$/.test(basename(accountShell()));
}

/** What the start-up file prints, tried anew. It is remembered for the conversation. */
export function probeStartUp(state?: SessionState): string {
  if (isPowerShell()) return '';
  const { stdout } = spawnSync(accountShell(), ['-c', ':'], {
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    timeout: PROBE_MS,
  });
  const printed = (stdout ?? '').trim().slice(0, KEPT_LENGTH);
  state?.write(STATE_KEY, printed);
  return printed;
}

/** Nothing when it has not been tried yet. */
export function knownStartUpOutput(state?: SessionState): string | undefined {
  const known = state?.read(STATE_KEY);
  return typeof known === 'string' ? known : undefined;
}
