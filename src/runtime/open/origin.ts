// Where a conversation's entries came from. Codex loads them once, where the conversation starts, and then runs them in
// each turn's folder, which may be another package, another checkout or another repository.
import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findCheckout, type Checkout } from '../../base/checkout.ts';
import { namesIn, realPathOf, textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { nonEmptyText, type Json } from '../../base/json.ts';
import { DRILL_MODEL, ENTRY_ROOTS, entryMark } from '../../model/protocol.ts';
import type { CodexPayload } from './invocation.ts';
import type { KeptProject } from './kept.ts';
import type { SessionState } from './state.ts';

export interface StartFolders {
  startDir: string;
  /** The thread's first folder, as its transcript has it. */
  beganIn?: (payload: CodexPayload) => Json | undefined;
}

const LOADED_IN = 'loaded-in';

function loadsEntries({ hook_event_name: event, source, model }: CodexPayload): boolean {
  return event === 'SessionStart' && source !== 'compact' && model !== DRILL_MODEL;
}

/** The folder for which Codex loaded the entries. SessionStart comes with the first turn, which may be elsewhere already. */
export function folderOfLoading(
  payload: CodexPayload,
  state: SessionState,
  { startDir, beganIn }: StartFolders,
): string {
  if (!loadsEntries(payload)) return nonEmptyText(state.read(LOADED_IN)) ?? startDir;
  const began = payload.source === 'resume' ? undefined : nonEmptyText(beganIn?.(payload));
  const folder = began === undefined || began === payload.cwd ? startDir : realPathOf(began);
  state.write(LOADED_IN, folder);
  return folder;
}

/** Leaves the project's entry its way back from a folder where it finds nothing. */
export function noteEntryRoot(payload: CodexPayload, state: SessionState, { root, folder }: KeptProject): void {
  const name = `${ENTRY_ROOTS}/${entryMark(folder)}`;
  if (!loadsEntries(payload) && textAt(`${state.folder}/${name}`)) return;
  attempt(() => {
    mkdirSync(state.path(ENTRY_ROOTS), { recursive: true, mode: 0o700 });
    state.save(name, root);
  });
}

/** The projects whose entries run in this conversation. */
export function entryRoots({ folder }: SessionState): string[] {
  return namesIn(`${folder}/${ENTRY_ROOTS}`).flatMap((name) => textAt(`${folder}/${ENTRY_ROOTS}/${name}`) ?? []);
}

/** The project in `root` as it lies in the first of these folders that is a checkout of its repository. */
export function projectSeenFrom(root: string, folders: string[]): { projectDir: string; checkout?: Checkout } {
  const own = findCheckout(root);
  if (!own) return { projectDir: root };
  const isOfRepository = (other: Checkout | undefined): other is Checkout =>
    other !== undefined && (other.root === own.root || realPathOf(other.commonDir) === realPathOf(own.commonDir));
  const checkout = folders.map(findCheckout).find(isOfRepository) ?? own;
  return { projectDir: join(checkout.root, relative(own.root, root)), checkout };
}
