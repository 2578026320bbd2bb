// Runs a program for the runtime, so that neither a timeout nor an interrupt leaves any of it behind.
import { spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { IS_WINDOWS } from '../../base/disk.ts';
import { attempt, messageOf } from '../../base/errors.ts';
import type { HookResult } from '../../claude/rules/hooks/answers.ts';
import type { Environment } from '../open/environment.ts';
import { afterDeadline } from './deadline.ts';

export interface ProcessRequest {
  file: string;
  args: string[];
  cwd: string;
  env: Environment;
  input?: string;
  timeoutMs: number;
  /** Whether this first line of output means that the program goes on by itself, and counts as a silent success. */
  detachesWith?: (line: string) => boolean;
  /** Gets the id of its process group. */
  onStart?: (group: number | undefined) => void;
  /** Ends the program. No result comes then, so the event's work stops as if its process had been killed. */
  abandoned?: AbortSignal;
}

const MAX_OUTPUT_BYTES = 16 << 20;
/** How long output is awaited after the exit: a child left in the background may hold the pipes for ever. */
const PIPE_GRACE_MS = 1000;
const START_ERROR_CODES: Record<string, number> = { ENOENT: 127, EACCES: 126 };

/** As negative ids, which `kill` takes for groups. */
const watchedGroups = new Set<number>();
let watcher: Writable | undefined;

/** Runs a program. A timeout or an interrupt ends it with all its children; its own exit ends none. It never rejects. */
export async function runProcess(request: ProcessRequest): Promise<HookResult> {
  const { file, args, cwd, env, input, timeoutMs, detachesWith, abandoned } = request;
  return new Promise<HookResult>((resolve) => {
    if (abandoned?.aborted) return;
    // `detached` makes a process group, but on Windows a console window.
    const child = spawn(file, args, { cwd, env, detached: !IS_WINDOWS, windowsHide: true });
    request.onStart?.(child.pid);
    const stdout = collect(child.stdout);
    const stderr = collect(child.stderr);
    const release = endWithThisProcess(child.pid);
    const abandon = (): void => void endTree(child.pid);
    abandoned?.addEventListener('abort', abandon);
    let isFinished = false;
    const finish = (result: HookResult): void => {
      if (isFinished) return;
      isFinished = true;
      callOff();
      release();
      for (const pipe of [child.stdout, child.stderr]) leaveReader(pipe);
      abandoned?.removeEventListener('abort', abandon);
      if (!abandoned?.aborted) resolve(result);
    };
    const ended = (code: number | null, failure?: string): void =>
      finish({ code, stdout: stdout(), stderr: stderr(), failure });
    const exited = (code: number | null, signal: string | null): void =>
      ended(code, signal ? `was ended by ${signal}` : undefined);

    let callOff = afterDeadline(timeoutMs, () => {
      child.removeAllListeners('exit').removeAllListeners('close');
      void endTree(child.pid).then(() => ended(null, `timed out after ${timeoutMs / 1000} s`));
    });
    child.stdout.once('data', (chunk: Buffer) => {
      if (detachesWith?.(chunk.toString().split('\n', 1).join())) finish({ code: 0, stdout: '', stderr: '' });
    });
    child.on('error', (error: NodeJS.ErrnoException) => {
      for (const pipe of child.stdio) pipe?.destroy();
      finish({ code: START_ERROR_CODES[error.code ?? ''] ?? 1, stdout: '', stderr: error.message });
    });
    child.on('exit', (code, signal) => {
      callOff();
      callOff = afterDeadline(PIPE_GRACE_MS, () => exited(code, signal));
    });
    child.on('close', exited);
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(input);
  }).catch((error: unknown) => failedRun(`did not start: ${messageOf(error)}`));
}

export function failedRun(failure: string): HookResult {
  return { code: null, stdout: '', stderr: '', failure };
}

function collect(stream: Readable): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
    size += chunk.length;
  });
  return () => Buffer.concat(chunks).toString();
}

/** Whoever still holds the pipe would be ended by its next write, if nobody were left to read it. */
function leaveReader(pipe: Readable): void {
  if (pipe.destroyed) return;
  const [file, args] = IS_WINDOWS ? [process.execPath, ['-e', 'process.stdin.resume()']] : ['cat', []];
  spawn(file, args, { stdio: [pipe, 'ignore', 'ignore'], detached: true, windowsHide: true }).on('error', () => {});
  pipe.destroy();
}

/**
 * The runtime may be killed outright, so a watcher outside it must end the program's group. Returns what calls that
 * off. On Windows, Node's children end with it anyway.
 */
function endWithThisProcess(group: number | undefined): () => void {
  if (IS_WINDOWS || group === undefined) return () => {};
  const tell = (): void => void (watcher ??= startWatcher()).write(`${[...watchedGroups].join(' ')}\n`);
  watchedGroups.add(-group);
  tell();
  return () => {
    watchedGroups.delete(-group);
    tell();
  };
}

/** Each line of its input lists the groups. It ends those of the last line when that input closes. */
function startWatcher(): Writable {
  const script = 'while read -r line; do groups=$line; done; for group in $groups; do kill -s KILL -- $group; done';
  const child = spawn('/bin/sh', ['-c', script], {
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: '/',
    env: {},
    detached: true,
  });
  const forget = (): void => (watcher = undefined);
  child.on('error', forget).on('exit', forget).unref();
  return child.stdin.on('error', () => {});
}

async function endTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    const killer = spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
    await new Promise((resolve) => killer.on('error', resolve).on('exit', resolve));
  }
  // It may have ended already.
  attempt(() => process.kill(IS_WINDOWS ? pid : -pid, 'SIGKILL'));
}

/** A socket's path may have about 100 bytes, so it is given from its own folder. */
export function fromFolder<T>(folder: string, act: () => T): T {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return act();
  } finally {
    process.chdir(before);
  }
}
