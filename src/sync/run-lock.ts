import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { realPathOf, removeQuietly } from '../base/disk.ts';
import { attempt, UserError } from '../base/errors.ts';
import { shortHash } from '../base/hash.ts';
import { pulse } from '../base/pulse.ts';
import { leaveTicket } from '../base/tickets.ts';
import type { Places } from '../model/places.ts';

const PATIENCE_MS = 60_000;
/** No run takes this long, so by then the process id belongs to something else. */
const STALE_MS = 10 * 60_000;

/**
 * Lets one run at a time write to a project or a Codex folder. Each run leaves a ticket and then looks for others, so
 * a dead run's ticket is simply dropped and never has to be taken over. Tickets stay out of the folders that they guard.
 */
export async function withRunLock<T>(places: Places, run: () => T | Promise<T>): Promise<T> {
  const folder = ticketFolder();
  if (folder === undefined) return run();
  const guarded = [realPathOf(places.codexHome), places.project?.root ?? places.home].map(shortHash);
  const ticket = [process.pid, ...guarded].join('-');
  const deadline = Date.now() + PATIENCE_MS;
  try {
    for (let rival = enter(folder, ticket); rival !== undefined; rival = enter(folder, ticket)) {
      removeQuietly(join(folder, ticket));
      if (Date.now() > deadline) {
        throw new UserError(
          `Another cc2codex (process ${rival}) is writing here.`,
          'Run the command again when it ends.',
        );
      }
      pulse(`Waiting for another cc2codex (process ${rival})`);
      await setTimeout(20 + Math.random() * 80);
    }
    return await run();
  } finally {
    removeQuietly(join(folder, ticket));
  }
}

/** Undefined where there is no safe one. Writes are atomic and checked against the plan even then. */
function ticketFolder(): string | undefined {
  const uid = process.getuid?.();
  const folder = join(tmpdir(), `cc2codex-runs-${uid ?? 'user'}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    return stats.isDirectory() && (uid === undefined || stats.uid === uid) ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** Leaves the ticket, and returns the process of a live run that guards one of the same folders. */
function enter(folder: string, ticket: string): number | undefined {
  const guarded = ticket.split('-').slice(1);
  const others = attempt(() => leaveTicket(folder, ticket, STALE_MS))?.map((name) => name.split('-'));
  const [pid] = others?.find(([, ...theirs]) => theirs.some((one) => guarded.includes(one))) ?? [];
  return pid === undefined ? undefined : Number(pid);
}
