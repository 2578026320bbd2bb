import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { findCheckout, inMainCheckout, type Checkout } from '../../base/checkout.ts';
import { textAt, tomlAt, IS_WINDOWS } from '../../base/disk.ts';
import { objectAt, pairsOf } from '../../base/json.ts';
import { foldersUp } from '../../base/paths.ts';
import { inHome, layoutOf } from '../../model/layout.ts';
import { homeVariable } from '../../model/places.ts';
import { SESSIONS_FOLDER } from '../../model/protocol.ts';
import type { Scope } from '../../model/scope.ts';
import type { Table } from '../../model/table/table.ts';
import { eventClaims } from './entries.ts';
import type { CodexPayload, Invocation } from './invocation.ts';
import { openSessionState } from './state.ts';
import { asSeenFrom, readTable, otherBundles, readBundleTable } from './tables.ts';

/** How Codex started the runtime. */
export interface Start {
  startDir: string;
  home: string;
  codexHome: string;
  /** For the project's entry: the project's path from the git root. */
  fromGitRoot?: string;
  /** A bundle's entry finds the tables as the home's does, and answers for none of them. */
  isBundle?: boolean;
}

/** Any clone can hold a table. These parts could silence the user's guards, rename what they match, or run a program. */
const NEEDS_TRUST = { settings: undefined, pluginOptions: undefined, agents: undefined, servers: undefined };

export function startHere(fromGitRoot?: string): Start {
  const home = process.env[homeVariable(process.platform)] ?? '';
  const codexHome = resolve(process.env.CODEX_HOME || join(home, '.codex'));
  return { startDir: process.cwd(), home, codexHome, fromGitRoot };
}

/** Finds the project and the tables. It throws when a table that this entry answers for cannot be used. */
export function openInvocation(payload: CodexPayload, start: Start): Invocation {
  const { startDir, home, codexHome, fromGitRoot } = start;
  const checkout = findCheckout(startDir);
  const isProjectEntry = fromGitRoot !== undefined;
  const projectDir = isProjectEntry
    ? join(checkout?.root ?? startDir, checkout ? fromGitRoot : '')
    : findProject(start, checkout);
  const mainDir = inMainCheckout(projectDir, checkout);

  let isIncomplete = false;
  const readFrom = [inHome(layoutOf('user').config, start)];
  const load = (scope: Scope, path: string, isExpected: () => boolean): Table | undefined => {
    const isOwn = !start.isBundle && (scope === 'project') === isProjectEntry;
    readFrom.push(path);
    try {
      return readTable(path, scope, isOwn ? isExpected : () => false);
    } catch (error) {
      if (isOwn) throw error;
      isIncomplete = true;
      return undefined;
    }
  };
  const loadPersonal = (scope: Scope, root?: string): Table | undefined => {
    const { table, lock } = layoutOf(scope, root);
    const isLocked = (): boolean => textAt(inHome(lock, start))?.includes(`"${table}"`) ?? false;
    return load(scope, inHome(table, start), isLocked);
  };

  const user = loadPersonal('user');
  const local =
    loadPersonal('local', projectDir) ??
    (mainDir === projectDir ? undefined : inWorktree(loadPersonal('local', mainDir)));
  const standsIn = !isProjectEntry && local?.runsProjectTable === true;
  const isHome = join(mainDir, '.codex') === codexHome;
  let project = isHome
    ? undefined
    : load('project', join(standsIn ? projectDir : mainDir, layoutOf('project').table), () => true);
  const folders = [projectDir, mainDir, checkout?.root, checkout?.mainRoot].filter((dir) => dir !== undefined);
  const isConverted = project !== undefined || existsSync(join(mainDir, layoutOf('project').lock));
  const isProjectTrusted = isProjectEntry || (isConverted && isTrusted(codexHome, folders));
  if (project && !isProjectTrusted) project = { ...project, ...NEEDS_TRUST };
  project &&= asSeenFrom(startDir, projectDir, project);

  const entry = isProjectEntry ? `project:${fromGitRoot}` : 'home';
  const state = openSessionState(`${codexHome}/${SESSIONS_FOLDER}`, payload.session_id);
  return {
    payload,
    entry,
    own: (isProjectEntry ? [project] : [user, standsIn && isProjectTrusted ? project : undefined, local]).filter(
      (table) => table !== undefined,
    ),
    all: [user, project, local].filter((table) => table !== undefined),
    isIncomplete,
    readFrom,
    isProjectTrusted,
    home,
    codexHome,
    projectDir,
    checkout,
    startDir,
    resolve(path) {
      if (isAbsolute(path)) return path;
      if (path.startsWith('~/')) return inHome(path, start);
      // A worktree runs the main checkout's table, which may name a file that the worktree's branch lacks.
      const here = resolve(projectDir, path);
      return mainDir === projectDir || existsSync(here) ? here : resolve(mainDir, path);
    },
    state,
    claimForEvent: eventClaims(payload, entry, state),
  };
}

/** The main checkout's local table, with what Codex finds there by itself and cannot find here. */
function inWorktree(table: Table | undefined): Table | undefined {
  return table && { ...table, instructions: [...(table.instructions ?? []), ...(table.worktreeInstructions ?? [])] };
}

/** For the home's entry: the nearest folder that has local output or, failing that, a project table. */
function findProject(start: Start, checkout: Checkout | undefined): string {
  const folders = foldersUp(start.startDir, checkout?.root).filter((folder) => folder !== start.home);
  const hasLocalOutput = (folder: string): boolean => existsSync(inHome(layoutOf('local', folder).own, start));
  const inMain = (folder: string): string => inMainCheckout(folder, checkout);
  return (
    folders.find((folder) => hasLocalOutput(folder) || (inMain(folder) !== folder && hasLocalOutput(inMain(folder)))) ??
    folders.find((folder) => existsSync(join(inMain(folder), layoutOf('project').table))) ??
    start.startDir
  );
}

/** The bundle that a program lies in. */
export function bundleAround(program: string): string {
  return resolve(program, '../..');
}

/** Opens any entry with the tables of this conversation's bundles. `root` is given for a bundle's own entry. */
export function openWithBundles(payload: CodexPayload, start: Start, root?: string): Invocation {
  const opened = openInvocation(payload, root === undefined ? start : { ...start, isBundle: true });
  const { state } = opened;
  const own =
    root === undefined ? undefined : withRealPlace(withoutTakenRoles(readBundleTable(root), opened), root, opened);
  const others = otherBundles(state, root)
    .filter(({ bundle }) => bundle?.name !== own?.bundle?.name)
    .map((table) => withoutTakenRoles(table, opened));
  if (!own) return { ...opened, all: [...opened.all, ...others] };
  const entry = `bundle:${own.bundle?.name}`;
  const all = [...opened.all, ...others, own];
  return { ...opened, entry, own: [own], all, claimForEvent: eventClaims(payload, entry, state) };
}

/** A bundle brings Claude's built-in agents along. Where the person or the project has a true role of that name, that counts. */
function withoutTakenRoles(table: Table, invocation: Invocation): Table {
  const { agents, bundle } = table;
  const isFree = (role: string): boolean =>
    role.includes(':') ||
    ![layoutOf('project'), layoutOf('user')].some((layout) =>
      existsSync(invocation.resolve(`${layout.agents}/${role}.toml`)),
    );
  return {
    ...table,
    agents: agents?.filter(({ name, role = name }) => isFree(role)),
    bundle: bundle && { ...bundle, agents: bundle.agents?.filter(({ role }) => isFree(role)) },
  };
}

/** The texts of its skills and agents name the folder that its own marketplace would have given it. */
function withRealPlace(table: Table, root: string, invocation: Invocation): Table {
  const expected = invocation.resolve(table.bundle?.root ?? root);
  if (existsSync(expected)) return table;
  const lines = [`Where a skill or an agent names a path in \`${expected}\`, that folder is \`${root}\` here.`];
  return { ...table, instructions: [...(table.instructions ?? []), { lines }] };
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
