// Which sources have changed since their output was made. One list of stamps for each scope tells. `apply` takes it;
// for output that came by git, the runtime takes it when it first sees that output.
import { existsSync } from 'node:fs';
import { join, basename, dirname } from 'node:path';
import { findCheckout, type Checkout } from '../../base/checkout.ts';
import { groupBy } from '../../base/collections.ts';
import { jsonAt, statOf, writeAtomically, namesIn, realPathOf, textAt, tomlAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { objectAt, objectsIn, textField, type JsonObject } from '../../base/json.ts';
import { foldersUp, isWithin, relativePath } from '../../base/paths.ts';
import {
  ABSENT,
  changesSince,
  MAX_STAMPS,
  takeStamp,
  withHash,
  type ChangedFile,
  type Stamps,
  type AppliedRecord,
  type Stamp,
} from '../../base/stamps.ts';
import { splitFrontmatter } from '../../claude/rules/instruction-text.ts';
import { type Scope, isAgentsMd } from '../../model/layout.ts';
import { appliedRecordPath } from '../../model/protocol.ts';
import { LOCAL_SETTINGS } from '../../model/table/follows.ts';
import type { Table } from '../../model/table/table.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import type { Invocation } from '../open/invocation.ts';
import { outputAt, lockAt } from '../open/tables.ts';
import { projectRoots, type Following } from './scopes.ts';

const IN_CLAUDE_FOLDER = ['settings.json', 'CLAUDE.md', 'rules', 'commands', 'agents', 'output-styles', 'skills'];
const LOCAL_INSTRUCTIONS = 'CLAUDE.local.md';
/** A large checkout writes the last source this long after the lock. */
const CHECKOUT_MS = 120_000;
/** The stamp of a source that the output has, and that was gone before the list was taken. */
const LOST: Stamp = { stat: 'lost' };

/** An item's own file, with its kind and the first part of its name. */
const ITEM_FILE = /^\.claude\/(?=skills\/[^/]+\/SKILL\.md$|(?:command|agent|rule)s\/.+\.md$)(\w+)s\/([^/.]+)/;
/** The path within a skill's folder, but for the files that `apply` writes itself. */
const COPIED_FILE = /^\.\w+\/skills\/[^/]+\/(?!SKILL\.md$|agents\/openai\.yaml$)(.+)/;
const SERVERS = '.mcp.json';

export function changedSources(invocation: Invocation, following: Following): ChangedFile[] {
  const { table, root, reach, sources } = following;
  if (reach === 'unconverted' || reach === 'ejected' || following.isVisited) return [];
  const followed = reach === 'whole' ? sources.flatMap(({ files }) => files) : [];
  // A linked worktree has the main checkout's local output, unless it has its own.
  const roots = table.scope === 'local' ? projectRoots(invocation, root) : [root];
  const place = roots.find((one) => existsSync(lockAt(invocation, table.scope, one)));
  const stamps = place === undefined ? withoutOutput(invocation, following) : stampsOf(invocation, table, place);
  return Object.entries(stamps).flatMap(([source, stamp]) => changesSince(source, stamp, followed.includes(source)));
}

/** A person who has only pulled the project's output has no local output at all. */
function withoutOutput({ all }: Invocation, { table, root, reach }: Following): Stamps {
  const isProjects = all.some((one) => tabledInstructions(one).includes(LOCAL_INSTRUCTIONS));
  const isMissed = table.scope === 'local' && reach === 'whole' && !isProjects;
  return isMissed ? { [join(root, LOCAL_INSTRUCTIONS)]: ABSENT } : {};
}

function stampsOf(invocation: Invocation, table: Table, root: string): Stamps {
  const place = { root, checkout: findCheckout(root), codexHome: invocation.codexHome };
  const recordOf = (scope: Scope): AppliedRecord => objectAt(jsonAt(appliedRecordPath(scope, place)));
  const record = recordOf(table.scope);
  const lock = lockAt(invocation, table.scope, root);
  let { stamps = {} } = record;
  if (!isAsStamped(lock, stamps)) {
    // The table of a project that the person does not trust may name any folder. In the home, the lock is the user's.
    const isProjects = table.scope === 'project';
    if (isProjects && (!invocation.isProjectTrusted || lock === lockAt(invocation, 'user', root))) return {};
    stamps = firstStamps(usualSources(invocation, table, root), lock, place.checkout);
    // What `apply` has seen here may be personal, which the project's lock knows nothing of.
    const seen = { ...record.stamps, ...recordOf('local').stamps };
    const found = isProjects ? unfitSources(root, lock, Object.keys(stamps)) : [];
    const unfit = found.filter((path) => !existsSync(path) || !isAsStamped(path, seen));
    // No list is kept meanwhile, since another branch may mend the source and have the same lock.
    if (unfit.length > 0)
      return { ...stamps, ...Object.fromEntries(unfit.map((path) => [path, existsSync(path) ? ABSENT : LOST])) };
  }
  stamps = Object.fromEntries(Object.entries(stamps).map(([source, stamp]) => [source, withHash(source, stamp)]));
  const text = JSON.stringify({ ...record, stamps } satisfies AppliedRecord);
  if (text !== JSON.stringify(record)) attempt(() => writeAtomically(appliedRecordPath(table.scope, place), text));
  return stamps;
}

function isAsStamped(path: string, { [path]: stamp }: Stamps): boolean {
  return stamp !== undefined && changesSince(path, stamp).length === 0;
}

/** Only `apply` knows all that it read. */
function usualSources(invocation: Invocation, table: Table, root: string): string[] {
  const usual = {
    user: IN_CLAUDE_FOLDER.map((name) => join(claudeHomeOf(invocation), name)),
    project: ['CLAUDE.md', '.mcp.json', ...IN_CLAUDE_FOLDER.map((name) => `.claude/${name}`)],
    local: [LOCAL_INSTRUCTIONS, LOCAL_SETTINGS],
  }[table.scope];
  const plugins = (table.follows?.plugins ?? []).flatMap((folder) =>
    ['.claude-plugin', '.mcp.json', '.'].map((name) => `${folder}/${name}`),
  );
  const instructions = tabledInstructions(table).filter((file) => !isAgentsMd(file));
  return [...instructions, ...usual, ...plugins].map((path) => outputAt(invocation, root, path));
}

function tabledInstructions({ follows, instructions = [] }: Table): string[] {
  return [...(follows?.instructions ?? []), ...instructions.flatMap(({ file }) => file ?? [])];
}

/** A source that was written later than the output counts as changed from the start. */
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

/**
 * The sources that the project's output did not fit when it was committed. It holds no hash of them, or branches would
 * not merge. But the lock lists the items, and the copies hold their text. `present` are the paths that may be new.
 */
function unfitSources(root: string, lock: string, present: string[]): string[] {
  const rows = objectsIn(objectAt(jsonAt(lock)).entries);
  const items = rows.filter(({ type }) => type === 'item');
  // A lock of the first format lists none.
  if (items.length === 0) return [];
  const sources = new Set(items.map((item) => textField(item, 'source')));
  const leftOut = items.filter(({ source }) => source === undefined).map((item) => textField(item, 'id'));
  const copies = groupBy(
    rows.filter(({ type, link }) => type === 'file' && !link),
    ({ item }) => item,
  );
  return [
    ...present.filter((path) => isUnlisted(root, relativePath(root, path), sources, leftOut)),
    ...[...sources].flatMap((source) => (ITEM_FILE.test(source) ? join(root, source) : [])).filter(isDeleted),
    ...items.flatMap((item) => editedFiles(root, textField(item, 'source'), copies.get(item.id))),
    ...(hasOtherServers(root, items) ? [join(root, SERVERS)] : []),
  ];
}

/** An item that is left out has only an id, which starts with its name or its path. */
function isUnlisted(root: string, path: string, sources: Set<string>, leftOut: string[]): boolean {
  const [, kind, first] = ITEM_FILE.exec(path) ?? [];
  const file = join(root, path);
  if (!kind || sources.has(path) || realPathOf(file) !== file) return false;
  // A command may be a folder, as a skill is.
  if (foldersUp(dirname(path)).some((folder) => sources.has(`${folder}/SKILL.md`))) return false;
  const declared = /^name:\W*([\w-]+)/m.exec(textAt(file) ?? '')?.[1];
  const isOwn = (id: string): boolean => [first, declared].some((name) => id.startsWith(`${kind}/${name}`));
  return !leftOut.some((id) => isOwn(id) || isWithin(path, id.slice(id.indexOf('/') + 1)));
}

/** An empty folder is a submodule that is not checked out. */
function isDeleted(path: string): boolean {
  const nearest = foldersUp(path).find(existsSync) ?? path;
  return nearest !== path && namesIn(nearest).length > 0;
}

function editedFiles(root: string, source: string, copies: JsonObject[] = []): string[] {
  const paths = copies.map((copy) => textField(copy, 'path'));
  const pages = paths.filter((path) => basename(path) === 'SKILL.md' || /^\.codex\/agents\/.*\.toml$/.test(path));
  const promptOf = (page: string): string =>
    page.endsWith('.toml') ? textField(tomlAt(page), 'developer_instructions') : (textAt(page) ?? '');
  const held = unspaced(pages.map((page) => promptOf(join(root, page))).join(''));
  // `apply` fills in variables, and adds text before and after.
  const pieces = splitFrontmatter(textAt(join(root, source)) ?? '').body.split(/\$\{?[\w.-]+\}?/);
  const isEdited = held !== '' && source.endsWith('.md') && !pieces.every((piece) => held.includes(unspaced(piece)));
  const others = paths.flatMap((path) => {
    const within = COPIED_FILE.exec(path)?.[1];
    const original = join(root, dirname(source), within ?? '');
    const [text, copy] = within ? [textAt(original), textAt(join(root, path))] : [];
    return text && copy && text !== copy && unspaced(text) !== unspaced(copy) ? original : [];
  });
  return isEdited ? [join(root, source), ...others] : others;
}

function hasOtherServers(root: string, items: JsonObject[]): boolean {
  const ids = Object.keys(objectAt(jsonAt(join(root, SERVERS)), 'mcpServers')).map((name) => `mcp/${name}`);
  // A plugin's servers have its name and a colon in front.
  const servers = items.filter((item) => /^mcp\/[^:]*$/.test(textField(item, 'id')));
  const isAdded = (id: string): boolean => !id.includes(':') && !servers.some((item) => item.id === id || !item.source);
  return ids.some(isAdded) || servers.some((item) => item.source === SERVERS && !ids.includes(textField(item, 'id')));
}

/** Line ends and formatters change the spacing. */
function unspaced(text: string): string {
  return text.replace(/\s+/g, '');
}
