// Which sources have changed since their output was made. One list of stamps for each scope tells. `apply` takes it;
// for output that came by git, the runtime takes it when it first sees that output.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findCheckout, inMainCheckout, type Checkout } from '../../base/checkout.ts';
import { jsonAt, statOf, writeAtomically } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import {
  ABSENT,
  changesSince,
  MAX_STAMPS,
  takeStamp,
  withHash,
  type ChangedFile,
  type Stamps,
  type AppliedRecord,
} from '../../base/stamps.ts';
import { appliedRecordPath } from '../../model/applied.ts';
import { layoutOf } from '../../model/layout.ts';
import { LOCAL_SETTINGS } from '../../model/table/follows.ts';
import { claudeHomeOf } from '../guards/paths.ts';
import type { Invocation } from '../open/invocation.ts';
import { outputAt } from '../open/tables.ts';
import type { Following } from './scopes.ts';

const IN_CLAUDE_FOLDER = ['settings.json', 'CLAUDE.md', 'rules', 'commands', 'agents', 'output-styles', 'skills'];
const LOCAL_INSTRUCTIONS = 'CLAUDE.local.md';
/** A large checkout writes the last source this long after the lock. */
const CHECKOUT_MS = 120_000;

export function changedSources(invocation: Invocation, following: Following): ChangedFile[] {
  const { table, root, reach, sources } = following;
  if (reach === 'unconverted' || reach === 'ejected') return [];
  const followed = reach === 'whole' ? sources.flatMap(({ files }) => files) : [];
  // A linked worktree has the main checkout's local output, unless it has its own.
  const roots = table.scope === 'local' ? [root, inMainCheckout(root, invocation.checkout)] : [root];
  const place = roots.find((one) => existsSync(lockOf(invocation, { ...following, root: one })));
  const stamps =
    place === undefined ? withoutOutput(invocation, following) : stampsOf(invocation, { ...following, root: place });
  return Object.entries(stamps).flatMap(([source, stamp]) => changesSince(source, stamp, followed.includes(source)));
}

function lockOf(invocation: Invocation, { table, root }: Following): string {
  return outputAt(invocation, root, layoutOf(table.scope, root).lock);
}

/** A person who has only pulled the project's output has no local output at all. */
function withoutOutput({ all }: Invocation, { table, root, reach }: Following): Stamps {
  const isProjects = all.some((one) => tabledInstructions(one).includes(LOCAL_INSTRUCTIONS));
  return table.scope === 'local' && reach === 'whole' && !isProjects
    ? { [join(root, LOCAL_INSTRUCTIONS)]: ABSENT }
    : {};
}

function stampsOf(invocation: Invocation, following: Following): Stamps {
  const { table, root } = following;
  const checkout = findCheckout(root);
  const path = appliedRecordPath(table.scope, { root, checkout, codexHome: invocation.codexHome });
  const record = jsonAt(path) as AppliedRecord | undefined;
  const lock = lockOf(invocation, following);
  const noted = record?.stamps?.[lock];
  const isOfThisOutput = noted !== undefined && changesSince(lock, noted).length === 0;
  // The table of a project that the person does not trust may name any folder. In the home, the lock is the user's.
  const isUsers = lock === outputAt(invocation, root, layoutOf('user').lock);
  if (!isOfThisOutput && table.scope === 'project' && (!invocation.isProjectTrusted || isUsers)) return {};

  const taken = isOfThisOutput ? record?.stamps : firstStamps(usualSources(invocation, following), lock, checkout);
  const stamps = Object.fromEntries(Object.entries(taken ?? {}).map(([one, stamp]) => [one, withHash(one, stamp)]));
  const text = JSON.stringify({ ...record, stamps } satisfies AppliedRecord);
  if (text !== JSON.stringify(record)) attempt(() => writeAtomically(path, text));
  return stamps;
}

/** Only `apply` knows all that it read. */
function usualSources(invocation: Invocation, { table, root }: Following): string[] {
  const usual = {
    user: IN_CLAUDE_FOLDER.map((name) => join(claudeHomeOf(invocation), name)),
    project: ['CLAUDE.md', '.mcp.json', ...IN_CLAUDE_FOLDER.map((name) => `.claude/${name}`)],
    local: [LOCAL_INSTRUCTIONS, LOCAL_SETTINGS],
  }[table.scope];
  const plugins = (table.follows?.plugins ?? []).flatMap((folder) =>
    ['.claude-plugin', '.mcp.json', '.'].map((name) => `${folder}/${name}`),
  );
  const instructions = tabledInstructions(table).filter((file) => !/(^|\/)AGENTS\.md$/.test(file));
  return [...instructions, ...usual, ...plugins].map((path) => outputAt(invocation, root, path));
}

function tabledInstructions({ follows, instructions = [] }: Following['table']): string[] {
  return [...(follows?.instructions ?? []), ...instructions.flatMap(({ file }) => file ?? [])];
}

/** The output is taken to fit the sources that came with it. One that was written later counts as changed from the start. */
function firstStamps(sources: string[], lock: string, checkout: Checkout | undefined): Stamps {
  const isLater = laterThan(lock, checkout);
  const stamps: Stamps = { [lock]: takeStamp(lock) };
  const paths = new Set(sources);
  for (const path of paths) {
    const stamp = takeStamp(path);
    // Of a folder or of settings the time says nothing, since editors and Claude write there too.
    stamps[path] = (stamp.names ?? stamp.hash) === undefined && isLater(path) ? ABSENT : stamp;
    for (const name of stamp.names ?? []) if (paths.size < MAX_STAMPS) paths.add(join(path, name));
  }
  return stamps;
}

/** A pull writes FETCH_HEAD, then the files, then HEAD's log. So one that follows a clone at once is told apart too. */
function laterThan(lock: string, checkout: Checkout | undefined): (path: string) => boolean {
  const writtenAt = (path: string): number => statOf(path)?.mtimeMs ?? 0;
  const output = writtenAt(lock);
  const inGit = (name: string): number => (checkout ? writtenAt(join(checkout.gitDir, name)) : 0);
  const pull = { start: inGit('FETCH_HEAD'), end: inGit('logs/HEAD') };
  return (path) => {
    const time = writtenAt(path);
    return time > output + CHECKOUT_MS || (output < pull.start && pull.start <= time && time <= pull.end);
  };
}
