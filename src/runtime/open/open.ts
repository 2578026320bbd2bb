// Opens one event: finds the project, loads the tables of all scopes and of installed bundles, and
// settles what is trusted.
import { isAbsolute, join, resolve } from 'node:path';
import { findCheckout, inMainCheckout, type Checkout } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { isThere, textAt, tomlAt, IS_WINDOWS, stampOf } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { objectAt, pairsOf } from '../../base/json.ts';
import { foldersUp, slashed } from '../../base/paths.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { inHome, layoutOf, type Scope } from '../../model/layout.ts';
import { homeVariable } from '../../model/places.ts';
import type { Table } from '../../model/table/table.ts';
import { eventClaims, tablesRunBy, entryOf, otherBundleRoots } from './entries.ts';
import type { CodexPayload, Invocation } from './invocation.ts';
import { keptPath, keptTable } from './kept.ts';
import { entryRoots, folderOfLoading, projectSeenFrom, type StartFolders } from './origin.ts';
import { openSessionState, type SessionState } from './state.ts';
import { isEjectedAt, outputAt, readTable, seenFromPackage, seenFromWorktree, tableRemedy } from './tables.ts';
import { withWorkingCopy } from './working-copy.ts';

/** How Codex started the runtime. */
export interface Start extends StartFolders {
  home: string;
  codexHome: string;
  /** For the project's entry: the project that it came from, and its path from the repository's root. */
  project?: { root: string; folder: string };
  /** A bundle's entry finds the tables as the home's does, and answers for none of them. */
  isBundle?: boolean;
}

interface Loaded extends Partial<Record<Scope, Table>>, Pick<Invocation, 'isIncomplete' | 'isOutputGone'> {
  /** Codex does not load the project's entries here, so the home's run its table too. */
  standsIn: boolean;
}

/** Any clone can hold a table. These parts could silence the user's guards, rename what they match, or run a program. */
const NEEDS_TRUST = {
  settings: undefined,
  pluginOptions: undefined,
  agents: undefined,
  models: undefined,
  servers: undefined,
};

export function startHere(project?: Start['project']): Start {
  const home = process.env[homeVariable(process.platform)] ?? '';
  const codexHome = resolve(process.env.CODEX_HOME || join(home, '.codex'));
  return { startDir: process.cwd(), home, codexHome, project };
}

/** It throws when a table that this entry answers for cannot be used. */
export function openInvocation(payload: CodexPayload, start: Start): Invocation {
  const { startDir, home, codexHome } = start;
  const state = openSessionState(codexHome, payload.session_id);
  const loadedIn = folderOfLoading(payload, state, start);
  const isProjectEntry = start.project !== undefined;
  const running = start.project ? [start.project.root] : entryRoots(state);
  const { projectDir, checkout } = start.project
    ? projectSeenFrom(start.project.root, [startDir, loadedIn])
    : projectAround(start, running);
  const mainDir = inMainCheckout(projectDir, checkout);
  const { user, local, project, standsIn, ...looked } = loadTables(start, projectDir, mainDir, running);

  const folders = [projectDir, mainDir, checkout?.root, checkout?.mainRoot].filter((dir) => dir !== undefined);
  const isConverted = project !== undefined || isThere(join(mainDir, layoutOf('project').lock));
  const isProjectTrusted = isProjectEntry || (isConverted && isTrustedAsRemembered(state, codexHome, folders));
  const usable = project && (isProjectTrusted ? project : { ...project, ...NEEDS_TRUST });
  const all = [user, usable && seenFromPackage(loadedIn, projectDir, usable), local].filter((one) => one !== undefined);
  const entry = start.project ? `project:${start.project.folder}` : 'home';
  return {
    payload,
    entry,
    own: tablesRunBy(entry, all, isProjectEntry || (standsIn && isProjectTrusted)),
    all,
    ...looked,
    isProjectTrusted,
    home,
    codexHome,
    projectDir,
    checkout,
    startDir,
    loadedIn,
    resolve(path) {
      if (isAbsolute(path)) return path;
      if (path.startsWith('~/')) return inHome(path, start);
      const kept = running.includes(mainDir) ? keptPath(codexHome, mainDir, path) : undefined;
      // A worktree runs the main checkout's table, which may name a file that the worktree's branch lacks.
      const places = unique([resolve(projectDir, path), resolve(mainDir, path)]);
      // Git leaves a plugin's folder behind if that has ignored files.
      if (kept) places.splice(looked.isOutputGone ? 0 : places.length, 0, kept);
      return (places.length > 1 && places.find(isThere)) || resolve(mainDir, path);
    },
    state,
    claimForEvent: eventClaims(payload, entry, state),
  };
}

/** `running` are the projects whose entries run in this conversation. They go on with their last good table. */
function loadTables(start: Start, projectDir: string, mainDir: string, running: string[]): Loaded {
  const isProjectEntry = start.project !== undefined;
  let isIncomplete = false;
  let isOutputGone = false;
  const load = (scope: Scope, root: string): Table | undefined => {
    const { table, lock } = layoutOf(scope, root);
    const path = outputAt(start, root, table);
    const isOwn = !start.isBundle && (scope === 'project') === isProjectEntry;
    // The home's entry may be there for only one of its two scopes.
    const isExpected = (): boolean | undefined =>
      scope === 'project' || textAt(inHome(lock, start))?.includes(`"${table}"`);
    const isKept = scope === 'project' && running.includes(mainDir);
    if (!isThere(path) && !isKept && !(isOwn && isExpected())) return undefined;
    try {
      return readTable(path, scope, () => tableRemedy(start, scope, root));
    } catch (error) {
      const kept = isKept ? keptTable(start.codexHome, root) : undefined;
      isOutputGone ||= kept !== undefined;
      if (kept) return kept;
      if (isOwn) throw error;
      isIncomplete = true;
      return undefined;
    }
  };

  const isInWorktree = mainDir !== projectDir;
  const user = load('user', projectDir);
  const local = load('local', projectDir) ?? (isInWorktree ? seenFromWorktree(load('local', mainDir)) : undefined);
  const standsIn = !isProjectEntry && local?.runsProjectTable === true;
  // A worktree gets its own rules by following its settings. After `eject` they are in its table alone.
  const hasOwnTable =
    isInWorktree && isEjectedAt(start, 'project', projectDir) && isThere(join(projectDir, layoutOf('project').table));
  const isHome = join(mainDir, '.codex') === start.codexHome;
  const project = isHome ? undefined : load('project', standsIn || hasOwnTable ? projectDir : mainDir);
  return { user, local, project, standsIn, isIncomplete, isOutputGone };
}

/** For the home's entry: the nearest folder that has local output or, failing that, a project table. */
function projectAround(start: Start, running: string[]): { projectDir: string; checkout?: Checkout } {
  const checkout = findCheckout(start.startDir);
  const folders = foldersUp(start.startDir, checkout?.root).filter((folder) => folder !== start.home);
  const hasLocalOutput = (folder: string): boolean => isThere(inHome(layoutOf('local', folder).own, start));
  const inMain = (folder: string): string => inMainCheckout(folder, checkout);
  const projectDir =
    folders.find((folder) => hasLocalOutput(folder) || (inMain(folder) !== folder && hasLocalOutput(inMain(folder)))) ??
    folders.find(
      (folder) => running.includes(inMain(folder)) || isThere(join(inMain(folder), layoutOf('project').table)),
    ) ??
    start.startDir;
  return { projectDir, checkout };
}

/** A conversation parses `config.toml` again only when that has changed. */
function isTrustedAsRemembered(state: SessionState, codexHome: string, folders: string[]): boolean {
  const key = JSON.stringify(['trust', stampOf([`${codexHome}/config.toml`]), folders]);
  const known = state.read(key);
  if (typeof known === 'boolean') return known;
  const answer = isTrusted(codexHome, folders);
  // The MCP launcher and a drill have no conversation, and are to leave no record.
  if (isThere(state.folder)) state.write(key, answer);
  return answer;
}

/** Whether the user's `config.toml` trusts the first of these folders that it names. */
export function isTrusted(codexHome: string, folders: string[]): boolean {
  const projects = pairsOf(tomlAt(`${codexHome}/config.toml`).projects);
  const levels = new Map(projects.map(([folder, project]) => [comparable(folder), objectAt(project).trust_level]));
  return folders.map((folder) => levels.get(comparable(folder))).find((level) => level !== undefined) === 'trusted';
}

/** Windows has several spellings of one path. */
function comparable(folder: string): string {
  return IS_WINDOWS ? resolve(folder.replace(/^\\\\\?\\/, '')).toLowerCase() : folder;
}

/** The bundle that a program lies in. */
export function bundleAround(program: string): string {
  return resolve(program, '../..');
}

/** Opens any entry with the tables of this conversation's bundles. `root` is given for a bundle's own entry. */
export function openWithBundles(payload: CodexPayload, start: Start, root?: string): Invocation {
  const opened = openInvocation(payload, { ...start, isBundle: root !== undefined });
  const { state } = opened;
  const own =
    root === undefined
      ? undefined
      : withWorkingCopy(withRealPlace(readBundleTable(root), root, opened), start.codexHome, state);
  const others = otherBundleRoots(state, root)
    // It may have been updated or removed since. A damaged one is reported by its own entry.
    .flatMap((other) => attempt(() => readBundleTable(other)) ?? [])
    .filter(({ bundle }) => bundle?.name !== own?.bundle?.name);
  const all = [...opened.all, ...others];
  if (!own) return { ...opened, all };
  const entry = entryOf(own);
  return { ...opened, entry, own: [own], all: [...all, own], claimForEvent: eventClaims(payload, entry, state) };
}

/** The table of the bundle that is installed in `root`, with absolute paths. */
export function readBundleTable(root: string): Table {
  const table = readTable(join(root, bundleLayout('.').table), 'user', () => 'Install the plugin again.');
  const inJson = (path: string): string => JSON.stringify(`${path}/`).slice(0, -1);
  const [expected, real] = [inJson(table.bundle?.root ?? root), inJson(slashed(root))];
  const placed = JSON.parse(JSON.stringify(table).replaceAll(expected, () => real)) as Table;
  return { ...placed, bundle: placed.bundle && { ...placed.bundle, installedIn: root } };
}

/** The texts of its skills and agents name the folder that its own marketplace would have given it. */
function withRealPlace(table: Table, root: string, invocation: Invocation): Table {
  const expected = invocation.resolve(table.bundle?.root ?? root);
  if (isThere(expected)) return table;
  const lines = [`Where a skill or an agent names a path in \`${expected}\`, that folder is \`${root}\` here.`];
  return { ...table, instructions: [...(table.instructions ?? []), { lines }] };
}
