import { messageOf } from '../model/errors.ts';
import type { HookResult } from '../semantics/hook-answer.ts';

export type Environment = Record<string, string | undefined>;

export interface ProcessRequest {
  file: string;
  args: string[];
  cwd: string;
  env: Environment;
  input?: string;
  timeoutMs: number;
  /** Whether this first line of output means that the program goes on by itself, and counts as a silent success. */
  detachesWith?: (line: string) => boolean;
}

const MAX_OUTPUT_BYTES = 16 << 20;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long output is awaited after the exit: a child left in the background may hold the pipes for ever. */
const PIPE_GRACE_MS = 1000;
const START_ERROR_CODES: Record<string, number> = { ENOENT: 127, EACCES: 126 };

/** Runs a program in a process group of its own, which a timeout ends whole. It never rejects. */
export async function runProcess(request: ProcessRequest): Promise<HookResult> {
  const { file, args, cwd, env, input, timeoutMs, detachesWith } = request;
  // Loading this module takes longer than all that an event without a matching hook does.
  const { spawn } = await import('node:child_process');
  return new Promise<HookResult>((resolve) => {
    const child = spawn(file, args, { cwd, env, detached: true });
    const stdout = collect(child.stdout);
    const stderr = collect(child.stderr);
    let timer = setTimeout(
      () => {
        killGroup(child.pid);
        finish(null, `timed out after ${timeoutMs / 1000} s`);
      },
      Math.min(timeoutMs, MAX_TIMER_MS),
    );
    const finish = (code: number | null, failure?: string): void => {
      clearTimeout(timer);
      for (const stream of child.stdio) stream?.destroy();
      resolve({ code, stdout: stdout(), stderr: stderr(), failure });
    };
    const ended = (code: number | null, signal: string | null): void =>
      finish(code, signal ? `was ended by ${signal}` : undefined);

    child.stdout.once('data', (chunk: Buffer) => {
      if (!detachesWith?.(chunk.toString().split('\n', 1).join())) return;
      // Its next write would end it, if nobody were left to read the pipes.
      for (const pipe of [child.stdout, child.stderr].filter(({ destroyed }) => !destroyed))
        spawn('cat', { stdio: [pipe, 'ignore', 'ignore'], detached: true }).on('error', () => {});
      clearTimeout(timer);
      resolve({ code: 0, stdout: '', stderr: '' });
    });
    child.on('error', (error: NodeJS.ErrnoException) => {
      clearTimeout(timer);
      resolve({ code: START_ERROR_CODES[error.code ?? ''] ?? 1, stdout: '', stderr: error.message });
    });
    child.on('exit', (code, signal) => {
      clearTimeout(timer);
      timer = setTimeout(() => setImmediate(ended, code, signal), PIPE_GRACE_MS);
    });
    child.on('close', ended);
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(input);
  }).catch((error: unknown) => ({ code: null, stdout: '', stderr: '', failure: `did not start: ${messageOf(error)}` }));
}

function collect(stream: NodeJS.ReadableStream): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
    size += chunk.length;
  });
  return () => Buffer.concat(chunks).toString();
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // It ended by itself just now.
  }
}
