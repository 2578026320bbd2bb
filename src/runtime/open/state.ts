// What the runtime remembers from one start to the next. It lies under `CODEX_HOME`, where the model cannot write.
import { appendFileSync, closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { unique } from '../../base/collections.ts';
import { isThere, namesIn, removeQuietly, statOf, textAt, writeAtomically } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { parsedJson, type Json } from '../../base/json.ts';
import { KEPT_FOR_MS, SESSIONS_FOLDER } from '../../model/protocol.ts';

/** A folder that several processes use at once. A disk that takes no writes loses the memory, and stops no hook. */
export interface SessionState {
  /** It exists once something is kept there. */
  folder: string;
  /** True for the first caller with this key, in any process. */
  claim(key: string): boolean;
  read(key: string): Json | undefined;
  /** False when the disk took no write. */
  write(key: string, value: Json): boolean;
  /** The same for an object that changes with each tool call. It is appended, since ext4 takes long to replace a file. */
  update(key: string, value: object): void;
  /** Adds a line to the file of this name, unless it has it. */
  addLine(name: string, line: string): void;
  lines(name: string): string[];
  /** Where a file of this name can be kept with the rest. */
  path(name: string): string;
  /** Replaces such a file whole, since another process may be reading it, and gives its path. It throws when that fails. */
  save(name: string, text: string): string;
}

export const OWNER_ONLY = { mode: 0o600 };
const MOST_APPENDED_BYTES = 1 << 15;

export function openState(folder: string, onCreate: () => void = () => {}): SessionState {
  const nameOf = (key: string): string => `${key.replace(/\W+/g, '-').slice(0, 24)}-${shortHash(key)}`;
  const path = (name: string): string => {
    // Whoever uses the path meets the same error, and knows what it means there.
    if (!isThere(folder) && attempt(() => mkdirSync(folder, { recursive: true, mode: 0o700 }))) attempt(onCreate);
    return `${folder}/${name}`;
  };
  const save = (name: string, text: string): string => {
    writeAtomically(path(name), text);
    return `${folder}/${name}`;
  };
  const lines = (name: string): string[] => unique(textAt(`${folder}/${name}`)?.split('\n').filter(Boolean) ?? []);
  return {
    folder,
    claim(key) {
      const file = path(`${nameOf(key)}.claim`);
      // An error costs more than a look.
      if (isThere(file)) return false;
      const created = attempt(() => openSync(file, 'wx', OWNER_ONLY.mode));
      if (created !== undefined) closeSync(created);
      return created !== undefined || !isThere(file);
    },
    read: (key) => latestIn(`${folder}/${nameOf(key)}`),
    write: (key, value) => attempt(() => save(nameOf(key), JSON.stringify(value))) !== undefined,
    update: (key, value) => updateFile(path(nameOf(key)), value),
    addLine(name, line) {
      if (!lines(name).includes(line)) attempt(() => appendFileSync(path(name), `${line}\n`, OWNER_ONLY));
    },
    lines,
    path,
    save,
  };
}

/** Adds the value as a line, or starts the file anew with it. */
export function updateFile(file: string, value: object): void {
  const line = `\n${JSON.stringify(value)}`;
  const fits = (statOf(file)?.size ?? 0) + line.length <= MOST_APPENDED_BYTES;
  attempt(() => (fits ? appendFileSync(file, line, OWNER_ONLY) : writeAtomically(file, line)));
}

/** The last whole line's value. Another process may be writing one. */
export function latestIn(file: string): Json | undefined {
  for (const line of textAt(file, Infinity)?.split('\n').reverse() ?? []) {
    const value = parsedJson(line);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** The state of one conversation, which all its entries share. Each new one clears away those idle for two weeks. */
export function openSessionState(codexHome: string, sessionId: string): SessionState {
  const sessions = `${codexHome}/${SESSIONS_FOLDER}`;
  return openState(`${sessions}/${/^[\w-]{1,80}$/.test(sessionId) ? sessionId : shortHash(sessionId)}`, () => {
    for (const folder of namesIn(sessions).map((name) => `${sessions}/${name}`)) {
      if (Date.now() - (statOf(folder)?.mtimeMs ?? Infinity) > KEPT_FOR_MS) removeQuietly(folder);
    }
    hideFromGit(dirname(sessions));
  });
}

/** `CODEX_HOME` may lie in a repository of dotfiles, and what the runtime keeps there is not for committing. */
export function hideFromGit(folder: string): void {
  if (!isThere(`${folder}/.gitignore`)) writeFileSync(`${folder}/.gitignore`, '*\n');
}
