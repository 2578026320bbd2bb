// The resident runtimes of a sandbox, found as hook.sh finds them.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const statusOf = (pid) => {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
};

/** In a container nothing may reap a process that has ended. */
export const isAlive = (pid) => /^State:\s+[^Z\s]/m.test(statusOf(pid));

export const peakMegabytes = (pid) => Number(/^VmHWM:\s*(\d+)/m.exec(statusOf(pid))?.[1] ?? 0) / 1024;

/** Those that are alive, each with its process id, its folder and its socket. */
export function residentsOf(box) {
  const sessions = box.at('~/.codex/cc2codex/state/sessions');
  return (existsSync(sessions) ? readdirSync(sessions, { recursive: true }) : [])
    .filter((path) => basename(path) === 'current')
    .map((path) => ({ folder: dirname(join(sessions, path)), pid: Number(readFileSync(join(sessions, path), 'utf8')) }))
    .filter(({ pid }) => isAlive(pid))
    .map((resident) => ({ ...resident, socket: join(resident.folder, `${resident.pid}.socket`) }));
}

/** Returns how many there were. */
export function signalResidents(box, signal) {
  return residentsOf(box).filter(({ pid }) => {
    try {
      return process.kill(pid, signal);
    } catch {
      return false;
    }
  }).length;
}

/** A `PATH` with every program of the sandbox's but curl. */
export function pathWithoutCurl(box) {
  const bin = box.at('~/without-curl');
  mkdirSync(bin);
  const programs = box.env.PATH.split(':')
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)]));
  for (const [name, path] of new Map(programs.toReversed())) if (name !== 'curl') symlinkSync(path, join(bin, name));
  return bin;
}
