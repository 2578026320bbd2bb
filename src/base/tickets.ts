// Lets one process at a time do a piece of work. Each leaves a ticket and then looks for others, so a dead process's
// ticket is simply dropped and never has to be taken over.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeQuietly, statOf } from './disk.ts';
import { attempt } from './errors.ts';

/** Leaves the ticket, whose name starts with the process id, and returns those of the other live processes. */
export function leaveTicket(folder: string, ticket: string, staleMs: number): string[] {
  writeFileSync(join(folder, ticket), '');
  return readdirSync(folder).filter((name) => {
    if (name === ticket) return false;
    const age = Date.now() - (statOf(join(folder, name))?.mtimeMs ?? Date.now());
    const isLive = Math.abs(age) <= staleMs && isRunning(Number.parseInt(name, 10));
    if (!isLive) removeQuietly(join(folder, name));
    return isLive;
  });
}

/** Whether another process has this id. */
export function isRunning(pid: number): boolean {
  return pid > 0 && pid !== process.pid && attempt(() => process.kill(pid, 0)) === true;
}
