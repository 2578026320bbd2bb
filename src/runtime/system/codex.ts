// Finds the Codex that started this hook, and its version. No variable names either.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readlinkSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { askCodexVersion } from '../../base/codex-version.ts';
import { IS_WINDOWS, jsonAt, statOf, textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { nonEmptyText, objectAt } from '../../base/json.ts';
import { STATE_FOLDER } from '../../model/protocol.ts';
import { hasGuard } from '../../model/table/table.ts';
import { isCodexTooOld, UPGRADE_CODEX } from '../../model/version.ts';
import type { Invocation } from '../open/invocation.ts';
import { openState } from '../open/state.ts';

interface RunningCodex {
  /** The program, and the arguments that must come first. */
  command: [string, ...string[]];
  /** Its own arguments, where the system shows them. */
  args?: string[];
}

interface Ancestor {
  pid: number;
  parent: number;
  program: string;
  args?: string[];
}

/** The flags that add a layer to Codex's config, for `parseArgs`. */
export const CONFIG_FLAGS = {
  config: { type: 'string', short: 'c', multiple: true },
  profile: { type: 'string', short: 'p' },
} as const;

const VERSION_KEY = 'codex-version';
const CODEX_PROCESS_NAME = /^codex(?:-(?:x86_64|aarch64)-[\w-]+)?$/;

let found: [Ancestor | undefined] | undefined;

export function runningCodex(): RunningCodex {
  const ancestor = findCodex();
  // An update may have removed the program since it started.
  const isThere = ancestor !== undefined && existsSync(ancestor.program);
  return { command: isThere ? [ancestor.program] : codexOnPath(), args: ancestor?.args };
}

/** Why no prompt may go through: an old Codex skips the entry that guards tool calls, and runs the others. */
export function tooOldRefusal(invocation: Invocation): string | undefined {
  const version = invocation.all.some(hasGuard) ? runningVersion(invocation) : undefined;
  if (version === undefined || !isCodexTooOld(version)) return undefined;
  return `cc2codex: Codex ${version} is too old to run the Claude rules and hooks that guard tool calls here. ${UPGRADE_CODEX}`;
}

/** The transcript would name the Codex that began the conversation, which may since have been resumed in another. */
function runningVersion({ codexHome }: Invocation): string | undefined {
  const ancestor = findCodex();
  if (!ancestor) return packagedVersion();
  // This link still leads to the running program after an update has replaced its file.
  const program = process.platform === 'linux' ? `/proc/${ancestor.pid}/exe` : ancestor.program;
  const file = statOf(program);
  const [state, stamp] = [openState(join(codexHome, STATE_FOLDER)), `${file?.ino}:${file?.ctimeMs}`];
  const known = nonEmptyText(objectAt(state.read(VERSION_KEY))[stamp]);
  if (known) return known;
  const { version } = askCodexVersion(spawnSync, program);
  if (version) state.write(VERSION_KEY, { [stamp]: version });
  return version;
}

function packagedVersion(): string | undefined {
  return nonEmptyText(objectAt(jsonAt(inCodexPackage('codex-package.json') ?? '')).version);
}

/** For where no process shows Codex, as on Windows or in the background: it puts a folder of its package on the PATH. */
function inCodexPackage(path: string): string | undefined {
  const folder = process.env.PATH?.split(delimiter).find((one) => basename(one) === 'codex-path');
  return folder && [join(folder, '..', path)].find(existsSync);
}

/** The options that Codex was started with. Only Linux shows where each argument ends. */
export function codexOptions(): string[] | undefined {
  const args = process.platform === 'linux' ? findCodex()?.args : undefined;
  return args?.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

/** A process serves one Codex, so it looks once. `below` is a process that Codex started, if this one's parent is not. */
export function findCodex(below: number = process.ppid): Ancestor | undefined {
  const describe = process.platform === 'linux' ? describedByLinux : describedByPs;
  return (found ??= [IS_WINDOWS ? undefined : codexAbove(below, describe)])[0];
}

function describedByPs(pid: number): Ancestor | undefined {
  const line = execFileSync('ps', ['-o', 'ppid=,comm=', '-p', String(pid)], { encoding: 'utf8' });
  const [, parent, program] = /^\s*(\d+)\s+(.+)/.exec(line) ?? [];
  return program === undefined ? undefined : { pid, parent: Number(parent), program };
}

function codexAbove(pid: number, describe: (pid: number) => Ancestor | undefined): Ancestor | undefined {
  // It fails for a process of another account.
  const ancestor = pid > 0 ? attempt(() => describe(pid)) : undefined;
  if (!ancestor || CODEX_PROCESS_NAME.test(basename(ancestor.program))) return ancestor;
  return codexAbove(ancestor.parent, describe);
}

function describedByLinux(pid: number): Ancestor {
  return {
    pid,
    parent: Number(/^PPid:\s*(\d+)/m.exec(textAt(`/proc/${pid}/status`) ?? '')?.[1]),
    program: readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, ''),
    args: textAt(`/proc/${pid}/cmdline`)?.split('\0').slice(1),
  };
}

/** On Windows npm installs a batch file, which cannot be started without a shell. Its script can. */
function codexOnPath(): RunningCodex['command'] {
  const folders = IS_WINDOWS ? (process.env.PATH ?? '').split(delimiter) : [];
  const script = folders.map((folder) => join(folder, 'node_modules/@openai/codex/bin/codex.js')).find(existsSync);
  return script ? [process.execPath, script] : [inCodexPackage('bin/codex') ?? 'codex'];
}
