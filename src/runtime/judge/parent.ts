// Finds the Codex that started this hook. No variable names it.
import { existsSync, readlinkSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { textIfReadable } from '../files.ts';

export interface RunningCodex {
  /** The program, and the arguments that must come first. */
  command: [string, ...string[]];
  /** Its own arguments, where the system shows them. */
  args?: string[];
}

interface Ancestor {
  parent: number;
  program: string;
  args?: string[];
}

const CODEX_PROGRAM = /^codex(?:-(?:x86_64|aarch64)-[\w-]+)?$/;

export async function runningCodex(): Promise<RunningCodex> {
  let ancestor = await describe(process.ppid);
  while (ancestor && !CODEX_PROGRAM.test(basename(ancestor.program))) ancestor = await describe(ancestor.parent);
  // An update may have removed the program since it started.
  return {
    command: ancestor && existsSync(ancestor.program) ? [ancestor.program] : codexOnPath(),
    args: ancestor?.args,
  };
}

async function describe(pid: number): Promise<Ancestor | undefined> {
  if (pid <= 0 || process.platform === 'win32') return undefined;
  try {
    if (process.platform === 'linux')
      return {
        parent: Number(/^PPid:\s*(\d+)/m.exec(textIfReadable(`/proc/${pid}/status`) ?? '')?.[1]),
        program: readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, ''),
        args: textIfReadable(`/proc/${pid}/cmdline`)?.split('\0').slice(1),
      };
    const { execFileSync } = await import('node:child_process');
    const line = execFileSync('ps', ['-o', 'ppid=,comm=', '-p', String(pid)], { encoding: 'utf8' });
    const [, parent, program] = /^\s*(\d+)\s+(.+)/.exec(line) ?? [];
    return program === undefined ? undefined : { parent: Number(parent), program };
  } catch {
    // It belongs to another account.
    return undefined;
  }
}

/** On Windows npm installs a batch file, which cannot be started without a shell. Its script can. */
function codexOnPath(): RunningCodex['command'] {
  const folders = process.platform === 'win32' ? (process.env.PATH ?? '').split(delimiter) : [];
  const script = folders.map((folder) => join(folder, 'node_modules/@openai/codex/bin/codex.js')).find(existsSync);
  return script ? [process.execPath, script] : ['codex'];
}
