// The reader notes what it saw, so that the runtime can tell when Codex has an older copy.
import { basename } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { ABSENT, SYNCED_LIST, fileFingerprint, folderFingerprint } from '../rules/fingerprints.ts';
import type { Origin, SourceFile } from './reading.ts';

/** The runtime reads them all again at each prompt. Settings and instructions come first. */
const MAX_FINGERPRINTS = 5000;
/** Of a file that is only copied. */
const MAX_COPIED_BYTES = 256 * 1024;
/** These change while the setup does not: Claude keeps them up to date, and we write to the last. */
const RESTLESS = /^(\.claude\.json|(known_marketplaces|marketplace)\.json|AGENTS\.md)$/;
/** Where a person would add something. */
const USUAL =
  /^(commands|skills|agents|rules|output-styles|CLAUDE(\.local)?\.md|(\.mcp|managed-mcp|settings(\.local)?)\.json)$/;

export function noteText(file: SourceFile, text: string): void {
  if (!RESTLESS.test(basename(file.real))) noteFingerprint(file, file.path, () => fileFingerprint(file.path, text));
}

export function noteCopied(file: SourceFile, bytes: Uint8Array): void {
  if (bytes.length <= MAX_COPIED_BYTES) noteText(file, Buffer.from(bytes).toString());
}

export function noteFolder(folder: SourceFile, names: string[]): void {
  noteFingerprint(folder, folder.path, () => folderFingerprint(names));
}

export function noteAbsent(origin: Origin, path: string): void {
  const isNear = !origin.repository || isWithin(path, origin.repository.top);
  if (isNear && (USUAL.test(basename(path)) || SYNCED_LIST.test(path)))
    noteFingerprint({ origin, scope: origin.scope }, path, () => ABSENT);
}

export function noteFingerprint(
  { origin, scope }: Pick<SourceFile, 'origin' | 'scope'>,
  key: string,
  fingerprint: () => string,
): void {
  const { fingerprints, places } = origin.reading;
  // An update puts a plugin into a new folder of the cache, and one of these lists tells of it.
  const isList = basename(key) === 'installed_plugins.json' || SYNCED_LIST.test(key);
  const isCached = isWithin(key, places.claudePlugins) && !isList;
  if (origin.isCopy || isCached || fingerprints[scope].size >= MAX_FINGERPRINTS) return;
  fingerprints[scope].set(key, fingerprint());
}
