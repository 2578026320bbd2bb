// What a hook's files held when they were last looked at, and which of them hold a change that nobody has accepted.
// It lasts across conversations, and `apply` clears it.
import { cpSync, lstatSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { checkoutAt, headFiles } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import {
  entriesAt,
  namesIn,
  realPathOf,
  removeQuietly,
  stampOf,
  statOf,
  textAt,
  stampOfStats,
} from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { committedText } from '../../base/git.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';
import { hookFilesFolder } from '../../model/protocol.ts';
import type { HookPlace, Invocation, WatchedPlace } from '../open/invocation.ts';
import { openState, type SessionState } from '../open/state.ts';
import { isRuleFileOf, placeKey } from './places.ts';
import { authorOf, CLOCK_LAG_MS, type Author, type Span } from './spans.ts';
import type * as Crypto from 'node:crypto';

interface KnownFile {
  /** Both are empty for a file that is not there. */
  stamp: string;
  hash: string;
  /** The hashes of its latest accepted contents. */
  accepted: string[];
  /** Hooks write it: it is a log, or their state. */
  isHooks?: boolean;
  /** Who made the change that is not accepted. */
  doubt?: 'model' | 'confined';
}

interface Ledger {
  scannedAt: number;
  /** The checkout whose commits accept a change, and the stamp of its HEAD. */
  gitRoot?: string;
  head?: string;
  files: Record<string, KnownFile>;
}

/** What a scan goes by. */
interface Evidence {
  now: number;
  spans: Span[];
  /** The scripts that hooks name. */
  scripts: string[];
  gitRoot?: string;
}

const NO_FILE: KnownFile = { stamp: '', hash: '', accepted: [''] };
const KEPT_VERSIONS = 4;
const MAX_HASHED_HOOK_BYTES = 1 << 20;
/** Thousands of installed files, which count as one and are told apart by their times alone. */
const INSTALLED_FOLDER = /^(?:node_modules|\.?venv|\.git)$/;
const INSTALLED_MARK = 'installed';
/** In `.claude` itself: what is no hook's. The settings have rules of their own. */
const NO_HOOKS_FILE = /^(?:worktrees|agent-memory(?:-local)?|projects|settings(?:\.local)?\.json)$/;

function ledgerStore({ codexHome }: Invocation, { root }: HookPlace): SessionState {
  return openState(`${codexHome}/${hookFilesFolder(root)}`);
}

export function readLedger(invocation: Invocation, place: HookPlace): Ledger | undefined {
  return ledgerStore(invocation, place).read(placeKey(place)) as Ledger | undefined;
}

/** A folder whose `.claude` holds the plugins' rule files as they were last accepted. */
export function acceptedRulesFolder(invocation: Invocation, place: HookPlace): string {
  return `${ledgerStore(invocation, place).folder}/accepted`;
}

export function doubtedFiles(ledger: Ledger | undefined): WatchedPlace['doubted'] {
  return Object.fromEntries(
    Object.entries(ledger?.files ?? {}).flatMap(([path, { doubt, hash }]) => (doubt ? [[path, hash]] : [])),
  );
}

/** Looks at the place again. The first look accepts what is there. */
export function scanPlace(
  invocation: Invocation,
  place: HookPlace,
  before: Ledger | undefined,
  evidence: Evidence,
): Ledger {
  const { now, gitRoot = before?.gitRoot } = evidence;
  const since = before?.scannedAt ?? now;
  const spans = before ? evidence.spans.filter(({ to = Infinity }) => to > since) : [];
  const head = gitRoot && stampOf(headFiles(checkoutAt(gitRoot)));
  const scan: Scan = {
    ...evidence,
    gitRoot,
    spans,
    since,
    hasHeadMoved: head !== before?.head,
    holdsRules: !!place.plugin,
  };
  const found = filesIn(place);
  const files: Ledger['files'] = {};
  let wasCommitted = false;
  for (const path of unique([...found.keys(), ...Object.keys(before?.files ?? {})])) {
    const known = before?.files[path] ?? NO_FILE;
    const stats = found.get(path);
    let file = stats?.isDirectory() ? installedNow(path, known, scan) : fileNow(path, stats, known, scan);
    if (file.doubt && (file !== known || scan.hasHeadMoved) && isAsCommitted(path, scan)) {
      file = asAccepted(file);
      wasCommitted ||= scan.hasHeadMoved;
    }
    if (file.stamp || file.doubt || (!file.isHooks && file.accepted.some(Boolean))) files[path] = file;
  }
  // What the changed hooks have written since is accepted with them.
  const ledger = { scannedAt: now, gitRoot, head, files };
  const isSettled = wasCommitted && !Object.values(files).some(({ doubt }) => doubt === 'model');
  return keepLedger(invocation, place, isSettled ? withAccepted(ledger, doubtedFiles(ledger)) : ledger, before);
}

/** A person has said yes to what the place held as they were asked. */
export function acceptPlace(invocation: Invocation, place: WatchedPlace): void {
  const ledger = readLedger(invocation, place);
  if (ledger) keepLedger(invocation, place, withAccepted(ledger, place.doubted), ledger);
}

function keepLedger(invocation: Invocation, place: HookPlace, ledger: Ledger, before: Ledger | undefined): Ledger {
  for (const [path, file] of place.plugin === undefined ? [] : Object.entries(ledger.files)) {
    if (file.doubt || file === before?.files[path]) continue;
    const copy = join(acceptedRulesFolder(invocation, place), '.claude', basename(path));
    if (file.stamp) attempt(() => cpSync(path, copy, { dereference: true }));
    else removeQuietly(copy);
  }
  ledgerStore(invocation, place).update(placeKey(place), ledger);
  return ledger;
}

function withAccepted(ledger: Ledger, hashes: WatchedPlace['doubted']): Ledger {
  const files = Object.entries(ledger.files).map(([path, file]) => [
    path,
    hashes[path] === file.hash ? asAccepted(file) : file,
  ]);
  return { ...ledger, files: Object.fromEntries(files) as Ledger['files'] };
}

function asAccepted(file: KnownFile): KnownFile {
  const accepted = unique([file.hash, ...file.accepted.filter(Boolean)]).slice(0, KEPT_VERSIONS);
  return { ...file, doubt: undefined, accepted };
}

interface Scan extends Evidence {
  /** The time of the scan before. */
  since: number;
  hasHeadMoved: boolean;
  holdsRules: boolean;
}

/** Gives `known` itself for a file that nobody has touched. */
function fileNow(path: string, stats: Stats | undefined, known: KnownFile, scan: Scan): KnownFile {
  const stamp = stats ? stampOfStats(stats) : '';
  if (stamp === known.stamp) return known;
  const hash = stats && stats.size <= MAX_HASHED_HOOK_BYTES ? (contentHash(path) ?? stamp) : stamp;
  const file = { ...known, stamp, hash };
  const author = authorOfChange(path, stats, scan);
  if (author === 'hook' && !known.doubt) return asAccepted({ ...file, isHooks: true });
  // An earlier version of a rule may be the one that was switched off.
  const isPutBack = scan.holdsRules ? known.accepted[0] === hash : known.accepted.includes(hash);
  if (author === 'agreed' || isPutBack) return asAccepted(file);
  if (hash === known.hash) return file;
  // A script that is gone runs nothing, and hooks/missing.ts says what follows.
  if (author === 'person' || (!stats && (known.isHooks || scan.scripts.includes(path)))) return asAccepted(file);
  // Python makes its cache anew, and would run a forged one.
  if (path.endsWith('.pyc') && basename(dirname(realPathOf(path))) === '__pycache__') {
    removeQuietly(path);
    if (!statOf(path)) return NO_FILE;
  }
  if (author === 'model' || known.doubt) return { ...file, doubt: author === 'model' ? 'model' : known.doubt };
  if (known.isHooks) return asAccepted(file);
  if (author === 'confined') return { ...file, doubt: 'confined' };
  const isSource = scan.scripts.includes(path) || textInHead(path, scan) !== undefined;
  return isSource ? { ...file, doubt: 'model' } : asAccepted({ ...file, isHooks: true });
}

function authorOfChange(path: string, stats: Stats | undefined, { spans, since, now }: Scan): Author {
  if (spans.length === 0) return 'person';
  const holder = stats ?? statOf(foldersUp(path).find(statOf) ?? path);
  const time = Math.max(holder?.ctimeMs ?? 0, attempt(() => lstatSync(path).ctimeMs) ?? 0);
  // A file keeps its time when its folder is moved, and a disk may have a clock of its own.
  const isPlausible = time >= since - CLOCK_LAG_MS && time <= Date.now() + CLOCK_LAG_MS;
  return isPlausible ? authorOf(spans, path, time) : authorOf(spans, path, since, now);
}

/** It is walked only after work that may have changed it. */
function installedNow(folder: string, known: KnownFile, { spans }: Scan): KnownFile {
  const file = known.stamp === INSTALLED_MARK ? known : { ...NO_FILE, stamp: INSTALLED_MARK, hash: INSTALLED_MARK };
  if (file.doubt || spans.every(({ kind }) => kind === 'hook')) return file;
  const earliest = Math.min(...spans.map(({ from }) => from)) - CLOCK_LAG_MS;
  const doubtIn = (path: string): KnownFile['doubt'] => {
    const stats = attempt(() => lstatSync(path));
    const author = stats && stats.ctimeMs >= earliest ? authorOf(spans, path, stats.ctimeMs) : undefined;
    if (author === 'model' || author === 'confined') return author;
    for (const name of path === folder || stats?.isDirectory() ? namesIn(path) : []) {
      const doubt = doubtIn(`${path}/${name}`);
      if (doubt) return doubt;
    }
    return undefined;
  };
  const doubt = doubtIn(folder);
  return doubt ? { ...file, doubt } : file;
}

/** That HEAD lacks a deleted file says something only when HEAD has moved. */
function isAsCommitted(path: string, scan: Scan): boolean {
  const committed = textInHead(path, scan);
  if (committed === undefined) return scan.hasHeadMoved && !statOf(path);
  return textAt(path)?.replaceAll('\r\n', '\n') === committed.replaceAll('\r\n', '\n');
}

function textInHead(path: string, { gitRoot }: Scan): string | undefined {
  if (gitRoot === undefined) return undefined;
  const inCheckout = [path, realPathOf(path)].find((one) => isWithin(one, gitRoot));
  return inCheckout && committedText(checkoutAt(gitRoot), inCheckout);
}

function contentHash(path: string): string | undefined {
  // Loaded here, since most scans find no change.
  const { createHash } = require('node:crypto') as typeof Crypto;
  return attempt(() => createHash('sha256').update(readFileSync(path)).digest('base64'));
}

/** Its files and its folders of installed packages, also behind links. */
function filesIn({ folder, plugin }: HookPlace): Map<string, Stats> {
  const found = new Map<string, Stats>();
  const isTop = basename(folder) === '.claude';
  const visit = (parent: string, real: string, realAbove: string[]): void => {
    // A link may lead in a circle, or up to the whole project.
    if (realAbove.some((above) => isWithin(above, real))) return;
    for (const entry of entriesAt(parent)) {
      const { name } = entry;
      if (plugin === undefined ? isTop && parent === folder && NO_HOOKS_FILE.test(name) : !isRuleFileOf(plugin, name))
        continue;
      const path = join(parent, name);
      const stats = statOf(path);
      if (stats?.isFile() || (stats?.isDirectory() && INSTALLED_FOLDER.test(name))) found.set(path, stats);
      else if (stats?.isDirectory() && plugin === undefined)
        visit(path, entry.isDirectory() ? join(real, name) : realPathOf(path), [...realAbove, real]);
    }
  };
  visit(folder, realPathOf(folder), []);
  return found;
}
