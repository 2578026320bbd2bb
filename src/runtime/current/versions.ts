// Reads a settings file as the working tree has it, and as a person vouches for it: in the home, or in git's HEAD.
import { join } from 'node:path';
import { type Checkout, headFiles } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { textAt, jsonAt, realPathOf, statOf, stampOf } from '../../base/disk.ts';
import { literalPath, incomingCommits, guardedGit, committedText } from '../../base/git.ts';
import { shownSource, relativePath, pathWithin } from '../../base/paths.ts';
import type { AppliedRecord } from '../../base/stamps.ts';
import type { Added, SettingsVersions } from '../../claude/rules/settings/follow.ts';
import { settingsRows, type SettingsRows, type SettingsText } from '../../claude/rules/settings/rows.ts';
import type { Exclusions } from '../../model/options.ts';
import { isRemoteSettings } from '../../model/places.ts';
import { appliedRecordPath, COMMAND_MS } from '../../model/protocol.ts';
import { rowKey, type FollowedSettings } from '../../model/table/follows.ts';
import { wasAgreed } from '../hook-files/spans.ts';
import type { Invocation } from '../open/invocation.ts';

/** Settings that a table follows, with their files on this machine. */
export interface SettingsSource extends FollowedSettings {
  files: string[];
  /** The project's root. */
  root: string;
  /** The table's `guardsKey`. */
  key: string;
  exclusions: Exclusions;
  /** No table was made from it, so a file that the person deletes takes its rules along. */
  mayGo?: boolean;
}

/** What is kept of one source between two events, so that an unchanged one costs a few `stat` calls. */
export interface Remembered extends Omit<SettingsVersions, 'applied'> {
  key: string;
  stamp: string;
  /** Each file that cannot be used, with the cause. */
  faults: string[];
  /** The files that were there when all of them were last sound. */
  present: string[];
  /** When Codex last worked in a folder that holds one of the files. */
  exposedAt?: number;
  /** `trusted` is what a person said yes to while this was HEAD. It stands until a commit changes the files. */
  agreedAt?: string;
}

type Accepted = Pick<Remembered, 'trusted' | 'vouched' | 'agreedAt'>;

/** The files whose change can change what the source means. */
function watchedFiles(invocation: Invocation, source: SettingsSource): string[] {
  const checkout = vouchingCheckout(invocation, source);
  const folders = source.paths.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
  return [...source.files, ...folders, ...(checkout ? headFiles(checkout) : [])];
}

/** Reads the source again if it has changed, and otherwise returns `before` itself. */
export function readVersions(invocation: Invocation, source: SettingsSource, before?: Remembered): Remembered {
  const stamp = stampOf(watchedFiles(invocation, source)) + JSON.stringify(source.exclusions);
  const exposedAt = isExposed(invocation, source) ? Date.now() : before?.exposedAt;
  const last = before?.key === source.key ? before : undefined;
  if (last?.stamp === stamp) return exposedAt === last.exposedAt ? last : { ...last, exposedAt };

  const present = source.files.filter(statOf);
  const onDisk = rowsIn(invocation, source, present, textAt);
  // Claude removes its copy of the server's settings when the person signs out.
  const isMissed = (file: string): boolean => exposedAt !== undefined || !(source.mayGo || isRemoteSettings(file));
  const gone = (last?.present ?? []).filter((file) => !present.includes(file) && isMissed(file));
  const faults = [...onDisk.faults, ...gone.map((file) => `${shownSettings(invocation, source, file)} (it is gone)`)];
  const hasHadFiles = present.length > 0 || Boolean(last?.present.length);
  const working = faults.length === 0 && hasHadFiles ? onDisk.rows : undefined;
  const inReach = source.isManaged ? present.filter(isRemoteSettings) : present;
  const mayBeTheModels =
    exposedAt !== undefined && inReach.some((file) => (statOf(file)?.ctimeMs ?? 0) < exposedAt + COMMAND_MS);
  const isAgreed = working !== undefined && hasAgreedChange(invocation, source, last);
  const trusted = isAgreed
    ? agreedRows(invocation, source, working)
    : source.trust === 'always'
      ? { trusted: (mayBeTheModels ? undefined : working) ?? last?.trusted }
      : committedRows(invocation, source, working, last);
  return {
    key: source.key,
    stamp,
    faults,
    present: [...present, ...gone],
    exposedAt,
    ...trusted,
    working,
    // The rules of a sound file hold even while its neighbour is broken.
    added: isAgreed ? undefined : working ? last?.added : withRules(last?.added, onDisk.rows),
  };
}

/** Each file that has changed since the last look is as a call left it that a person said yes to. */
function hasAgreedChange(invocation: Invocation, { files }: SettingsSource, last: Remembered | undefined): boolean {
  const changed = files.filter((file) => statOf(file) && !last?.stamp.includes(stampOf([file])));
  return changed.length > 0 && changed.every((file) => wasAgreed(invocation, file));
}

function agreedRows(invocation: Invocation, source: SettingsSource, trusted: SettingsRows): Accepted {
  const checkout = vouchingCheckout(invocation, source);
  return { trusted, agreedAt: checkout && guardedGit(checkout, ['rev-parse', 'HEAD'])?.trim() };
}

function committedRows(
  invocation: Invocation,
  source: SettingsSource,
  working: SettingsRows | undefined,
  last: Remembered | undefined,
): Accepted {
  const checkout = vouchingCheckout(invocation, source);
  if (!checkout) return { trusted: last?.trusted };
  const { trusted: agreed, agreedAt } = last ?? {};
  if (agreedAt && !hasChangedSince(checkout, agreedAt, source.files)) return { trusted: agreed, agreedAt };
  const rowsAt = (revision: string): ReturnType<typeof rowsIn> =>
    rowsIn(invocation, source, source.files, (file) => committedText(checkout, file, revision));
  const appliedAt = commitAppliedAt(invocation, source, checkout);
  const head = appliedAt && !hasChangedSince(checkout, appliedAt, source.files) ? undefined : rowsAt('HEAD');
  // The table stands for settings that no commit holds, also after a visit to another branch.
  const isTables = !head || (head.isAbsent && working);
  const trusted = isTables ? undefined : head.faults.length === 0 ? head.rows : last?.trusted;

  const earlier = [...(last?.trusted?.hooks ?? []), ...(last?.vouched ?? [])];
  if (!working) return { trusted, vouched: last?.vouched };
  const incoming = incomingCommits(checkout).flatMap((revision) => rowsAt(revision).rows.hooks);
  const known = new Set([...earlier, ...incoming].map(rowKey));
  return { trusted, vouched: working.hooks.filter((hook) => known.has(rowKey(hook))) };
}

function rowsIn(
  invocation: Invocation,
  source: SettingsSource,
  files: string[],
  read: (file: string) => string | undefined,
): { rows: SettingsRows; faults: string[]; isAbsent?: true } {
  const texts: SettingsText[] = [];
  const unreadable: string[] = [];
  for (const file of files) {
    const path = shownSettings(invocation, source, file);
    const text = read(file);
    if (text === undefined) unreadable.push(`${path} (it cannot be read)`);
    else texts.push({ path, text, isManaged: source.isManaged });
  }
  if (texts.length === 0) return { rows: { hooks: [], rules: [], values: {} }, faults: unreadable, isAbsent: true };
  const { rows, faults } = settingsRows(texts, source.exclusions);
  return { rows, faults: [...unreadable, ...faults] };
}

/** The model can make a repository in any folder below the one where it works. Only the one that `apply` saw counts. */
function vouchingCheckout(
  { checkout }: Invocation,
  { trust, fromGitRoot, root }: SettingsSource,
): Checkout | undefined {
  if (trust !== 'committed' || !checkout) return undefined;
  return fromGitRoot === undefined || fromGitRoot === relativePath(checkout.root, root) ? checkout : undefined;
}

/** Codex works in the home, or in the dotfiles that the settings link to. Its sandbox keeps only `.codex` read-only. */
function isExposed({ startDir }: Invocation, { trust, files }: SettingsSource): boolean {
  const isWritable = (path: string): boolean =>
    !!pathWithin(startDir, path) && !pathWithin(join(startDir, '.codex'), path);
  return trust === 'always' && files.some((file) => isWritable(file) || isWritable(realPathOf(file)));
}

export function shownSettings({ home }: Invocation, { trust, root }: SettingsSource, file: string): string {
  return shownSource(file, home, trust === 'always' ? undefined : root);
}

function withRules(added: Added | undefined, { rules }: SettingsRows): Added {
  const known = new Set(added?.rules.map(rowKey));
  return {
    hooks: added?.hooks ?? [],
    rules: [...(added?.rules ?? []), ...rules.filter((rule) => !known.has(rowKey(rule)))],
  };
}

/** Where `apply` made the table from uncommitted settings, in this checkout or in the main one: what HEAD was then. */
function commitAppliedAt(
  { codexHome }: Invocation,
  { root, key }: SettingsSource,
  checkout: Checkout,
): string | undefined {
  return unique([checkout.gitDir, checkout.commonDir])
    .map((gitDir) => ({ root, codexHome, checkout: { ...checkout, gitDir } }))
    .flatMap((place) => [appliedRecordPath('project', place), appliedRecordPath('local', place)])
    .map((path) => (jsonAt(path) as AppliedRecord | undefined)?.ahead)
    .find((ahead) => ahead?.table === key)?.commit;
}

/** Whether a commit between `commit` and HEAD, in either direction, changes one of the files. */
function hasChangedSince(checkout: Checkout, commit: string, paths: string[]): boolean {
  const names = paths.map((path) => literalPath(checkout, path));
  return guardedGit(checkout, ['rev-list', '-1', `${commit}...HEAD`, '--', ...names]) !== '';
}
