import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { findCheckout, inMainCheckout, type Checkout } from '../base/checkout.ts';
import { textAt } from '../base/disk.ts';
import { foldersUp } from '../base/paths.ts';
import { SESSIONS_FOLDER } from '../model/protocol.ts';
import { inHome, layoutOf } from '../model/layout.ts';
import { homeVariable } from '../model/places.ts';
import type { Scope } from '../model/scope.ts';
import type { Table } from '../model/table/table.ts';
import { isTrusted } from './codex-trust.ts';
import type { CodexPayload, Invocation } from './invocation.ts';
import { eventClaims } from './once.ts';
import { asSeenFrom } from './packages.ts';
import { openSessionState } from './state.ts';
import { readTable } from './tables.ts';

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
