import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeAtomically, jsonAt } from '../../base/disk.ts';
import { shortHash } from '../../base/hash.ts';
import { KEPT_FOR_MS } from '../../model/protocol.ts';
import type { SessionState } from './invocation.ts';

export const OWNER_ONLY = { mode: 0o600 };

/** `CODEX_HOME` may lie in a repository of dotfiles, and what the runtime keeps there is not for committing. */
export function hideFromGit(folder: string): void {
  if (!existsSync(`${folder}/.gitignore`)) writeFileSync(`${folder}/.gitignore`, '*\n');
}

/** One file a key. A disk that takes no writes loses the memory, and stops no hook from running. */
export function openState(folder: string, onCreate?: () => void): SessionState {
  const fileOf = (key: string): string => `${folder}/${key.replace(/\W+/g, '-').slice(0, 24)}-${shortHash(key)}`;
  const ensureFolder = (): void => {
    if (existsSync(folder)) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    onCreate?.();
  };
  return {
    folder,
    claim(key) {
      try {
        ensureFolder();
        writeFileSync(`${fileOf(key)}.claim`, '', { ...OWNER_ONLY, flag: 'wx' });
        return true;
      } catch {
        return !existsSync(`${fileOf(key)}.claim`);
      }
    },
    read: (key) => jsonAt(fileOf(key)),
    write(key, value) {
      try {
        ensureFolder();
        writeAtomically(fileOf(key), JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
    path(name) {
      try {
        ensureFolder();
      } catch {
        // Whoever uses the path meets the same error, and knows what it means there.
      }
      return `${folder}/${name}`;
    },
  };
}

/** Each new conversation clears away those that have been idle for two weeks. */
export function openSessionState(sessionsFolder: string, sessionId: string): SessionState {
  const folder = `${sessionsFolder}/${/^[\w-]{1,80}$/.test(sessionId) ? sessionId : shortHash(sessionId)}`;
  return openState(folder, () => {
    prune(sessionsFolder);
    hideFromGit(dirname(sessionsFolder));
  });
}

function prune(sessionsFolder: string): void {
  for (const name of readdirSync(sessionsFolder)) {
    const folder = `${sessionsFolder}/${name}`;
    try {
      if (Date.now() - statSync(folder).mtimeMs > KEPT_FOR_MS) rmSync(folder, { recursive: true, force: true });
    } catch {
      // The other entry is clearing it too.
    }
  }
}
