// Which settings each scope follows. A scope without a table gets an empty one, so that its rules hold all the same.
import { isAbsolute, join, sep } from 'node:path';
import { findGitRoot, inMainCheckout } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { isThere, textAt, jsonAt, namesIn, stampOf, statOf } from '../../base/disk.ts';
import { objectAt, pairsOf, textsOf } from '../../base/json.ts';
import { slashed, pathWithin, foldersUp } from '../../base/paths.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { ejectedRecordOf } from '../../model/ejection.ts';
import { STANDING_EVENTS, codexEventsOf, type CodexEvent } from '../../model/hooks.ts';
import { layoutOf, type Scope } from '../../model/layout.ts';
import type { Exclusions } from '../../model/options.ts';
import { isDropIn, managedFolder } from '../../model/places.ts';
import { followedFolder } from '../../model/protocol.ts';
import {
  LOCAL_SETTINGS,
  SHARED_SETTINGS,
  isFromSettings,
  managedSettings,
  rowKey,
  type FollowedSettings,
} from '../../model/table/follows.ts';
import { TABLE_VERSION, type Table, guardsKey } from '../../model/table/table.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import type { Invocation } from '../open/invocation.ts';
import { isEjectedAt, lockAt } from '../open/tables.ts';
import type { SettingsSource } from './versions.ts';

/** One scope, or one package, with the settings that it follows. */
export interface Following {
  table: Table;
  /** The project's root. */
  root: string;
  sources: SettingsSource[];
  /** It lies below the project, and `root` is its own folder. */
  isPackage?: boolean;
  /** It is such a folder, anywhere, that only this turn was given. Its output is not looked at. */
  isVisited?: boolean;
  reach: Reach;
  /** The Codex events on which an entry would run its hooks. */
  calledOn: CodexEvent[];
}

/**
 * `whole`: all is followed. `rules`: no table says what `apply` made of the hooks, so only the rules are.
 * `unconverted`: the same, for a project that has no output here. `ejected`: the table is the source, and only
 * local settings that were written since add their rules to it. `untabled`: the home has no table, so all that its
 * settings hold is new, and counts as far as the entries allow.
 */
type Reach = 'whole' | 'rules' | 'unconverted' | 'ejected' | 'untabled';

const COMMITTED: FollowedSettings = { paths: [SHARED_SETTINGS], trust: 'committed' };
const BESIDE_CLAUDE_FOLDER = ['CLAUDE.md', 'CLAUDE.local.md', '.mcp.json'];
/** What Claude loads from there. Hooks and plugins keep their own rules and state beside it. */
const IN_CLAUDE_FOLDER = 'settings.json CLAUDE.md AGENTS.md rules commands agents skills output-styles'.split(' ');

/** Weakest first. */
export function followings(invocation: Invocation): Following[] {
  const { all, projectDir } = invocation;
  const [user, project, local] = (['user', 'project', 'local'] as const).map((scope) =>
    all.find((table) => table.scope === scope && !table.bundle),
  );
  const roots = projectRoots(invocation);
  const isLocked = (scope: Scope): boolean => roots.some((root) => isThere(lockAt(invocation, scope, root)));
  const isEjected = (scope: Scope): boolean => roots.some((root) => isEjectedAt(invocation, scope, root));
  const isConverted =
    project !== undefined ||
    isEjected('project') ||
    isLocked('project') ||
    followedPaths(local).includes(SHARED_SETTINGS);
  const isKnown = isConverted || local !== undefined || isLocked('local');
  const root = isKnown ? projectDir : unconvertedRoot(invocation);

  const one = (scope: Scope, table: Table | undefined, usual: FollowedSettings[], reach: Reach): Following => {
    const own = { table: table ?? { version: TABLE_VERSION, scope }, root: root ?? projectDir };
    const calledOn = reach === 'untabled' ? eventsForHome(invocation) : calledEvents(own.table);
    if (isEjected(scope)) {
      const sources = scope === 'local' ? writtenSinceEject(invocation, own, usual) : [];
      return { ...own, calledOn, reach: 'ejected', sources };
    }
    const taken = { user: [], project: followedPaths(local), local: followedPaths(project) }[scope];
    const sources = settingsSources(invocation, own, usual, taken).map((source) => ({
      ...source,
      mayGo: !table && scope === 'user',
    }));
    return { ...own, calledOn, reach: table?.follows ? 'whole' : reach, sources };
  };

  const usersFile = join(claudeHomeOf(invocation), 'settings.json');
  const managed = managedSettings(managedFolder(process.platform, process.env), claudeHomeOf(invocation));
  // After `eject` there may be no cc2codex to take in a hook that cannot run.
  const usersReach = user || isEjected('project') || isEjected('local') ? 'rules' : 'untabled';
  const ofUser = one('user', user, [{ paths: [usersFile], trust: 'always' }, managed], usersReach);
  if (root === undefined) return [ofUser];
  const ofProject = one(
    'project',
    project && withoutRows(project, local?.follows?.withdrawn),
    [COMMITTED],
    // With only local output, `apply` has run here and found nothing to commit.
    isConverted || (isLocked('local') && !isThere(join(root, SHARED_SETTINGS))) ? 'rules' : 'unconverted',
  );
  const localReach = !local && project?.follows ? 'whole' : 'rules';
  const isLeftOut = idMatcher(project?.follows?.exclude ?? local?.follows?.exclude ?? []);
  const packages = (ofProject.reach === 'ejected' ? [] : untabledPackages(invocation, root))
    .filter((folder) => !isLeftOut(`package/${pathWithin(root, folder)}`))
    .map((folder) => ofPackage(invocation, folder));
  const ofLocal = one('local', local, [{ paths: [LOCAL_SETTINGS], trust: 'never' }], localReach);
  const visited = ofTurnFolder(invocation).filter(
    (far) => ![ofProject, ...packages].some((near) => near.root === far.root),
  );
  return [ofUser, ofProject, ...packages, ...visited, ofLocal];
}

/** A turn can be given a folder for which Codex has loaded no entries. The nearest settings there add their rules. */
function ofTurnFolder(invocation: Invocation): Following[] {
  const { startDir, loadedIn, home } = invocation;
  if (startDir === loadedIn) return [];
  const filesIn = (folder: string): string[] => [SHARED_SETTINGS, LOCAL_SETTINGS].map((path) => join(folder, path));
  const root = projectFolders(invocation, findGitRoot(startDir) ?? home).find((folder) =>
    filesIn(folder).some(isThere),
  );
  if (root === undefined) return [];
  const following = ofPackage(invocation, root);
  // By their full paths they are remembered apart from what the folder's own table follows.
  const files = filesIn(root);
  const sources = following.sources.map((source): SettingsSource => ({
    ...source,
    paths: files,
    files,
    trust: 'never',
  }));
  return [{ ...following, sources, isVisited: true }];
}

function calledEvents({ hooks = [], follows }: Table): CodexEvent[] {
  return follows?.calledOn ?? [...STANDING_EVENTS, ...hooks.flatMap(({ event }) => codexEventsOf(event))];
}

export function hasEntries(invocation: Invocation, scope: 'project' | 'user'): boolean {
  return (scope === 'project' && invocation.isOutputGone) || isThere(invocation.resolve(layoutOf(scope).runtime));
}

/** Trust in a project starts none of the home's commands, so a home with no entries has its hooks named, not run. */
function eventsForHome(invocation: Invocation): CodexEvent[] {
  return hasEntries(invocation, 'user') ? STANDING_EVENTS : [];
}

/**
 * An older file is in the table already, where a rule may have been removed. A newer one owns no row of the table, and
 * each version of it counts alone, since no `apply` would ever accept a removal.
 */
function writtenSinceEject(
  invocation: Invocation,
  own: Pick<Following, 'table' | 'root'>,
  usual: FollowedSettings[],
): SettingsSource[] {
  const timeOf = (path: string): number => statOf(invocation.resolve(path))?.mtimeMs ?? 0;
  const leftAt = Math.max(...projectRoots(invocation).map((root) => timeOf(ejectedRecordOf(layoutOf('local', root)))));
  return settingsSources(invocation, own, usual, [])
    .filter(({ files }) => files.some((file) => timeOf(file) > leftAt))
    .map((source) => ({ ...source, rows: [], key: stampOf(source.files) }));
}

/** `usual` is for a table that does not say what it follows. `taken` is what the project's other scope follows. */
function settingsSources(
  invocation: Invocation,
  { table, root }: Pick<Following, 'table' | 'root'>,
  usual: FollowedSettings[],
  taken: string[],
): SettingsSource[] {
  const { scope, follows } = table;
  // A file that git ignores is local whatever its name, and a committed one is the project's.
  const usualPath = scope === 'project' ? SHARED_SETTINGS : LOCAL_SETTINGS;
  // Without a table nothing says whether git ignores the project's file, which makes it local.
  const deciding: Scope[] = scope === 'project' ? [scope, 'local'] : [scope];
  const { exclude, excludedHooks } =
    follows ?? exclusionsIn(deciding.map((one) => invocation.resolve(layoutOf(one, invocation.projectDir).options)));
  const shared = { root, key: guardsKey(table), exclusions: { exclude, excludedHooks } };
  return (follows?.settings ?? usual)
    .map((source) => ({ ...source, paths: source.paths.filter((path) => path !== usualPath || !taken.includes(path)) }))
    .filter(({ paths }) => paths.length > 0)
    .map((source) => ({ ...source, ...shared, files: settingsFilesOf(invocation, source, root) }));
}

/** The person's own version of the project's settings lacks these, and local scope has what stands there instead. */
function withoutRows(table: Table, keys: string[] | undefined): Table {
  if (!keys) return table;
  return {
    ...table,
    hooks: table.hooks?.filter((hook) => !isFromSettings(hook) || !keys.includes(rowKey(hook))),
    permissions: table.permissions?.filter((rule) => !keys.includes(rowKey(rule))),
  };
}

function followedPaths(table: Table | undefined): string[] {
  return table?.follows?.settings.flatMap(({ paths }) => paths) ?? [];
}

/** A linked worktree has the main checkout's output too. */
export function projectRoots({ projectDir, checkout }: Invocation, root: string = projectDir): string[] {
  return unique([root, inMainCheckout(root, checkout)]);
}

/** A package that is new since `apply`, or has no table. It gives its rules, as a project that was never converted does. */
function ofPackage(invocation: Invocation, root: string): Following {
  const table: Table = { version: TABLE_VERSION, scope: 'project' };
  const { lock, options } = layoutOf('project');
  const place = { root, files: [join(root, SHARED_SETTINGS)], exclusions: exclusionsIn([join(root, options)]) };
  const sources = [{ ...COMMITTED, ...place, key: guardsKey(table) }];
  const reach = isThere(join(root, lock)) ? 'rules' : 'unconverted';
  return { table, root, sources, reach, calledOn: [], isPackage: true };
}

function exclusionsIn(optionsFiles: string[]): Exclusions {
  const options = optionsFiles.map((file) => objectAt(jsonAt(file)));
  const marks = options.flatMap(({ excludedHooks }) => pairsOf(excludedHooks));
  return {
    exclude: options.flatMap(({ exclude }) => textsOf(exclude)),
    excludedHooks: Object.fromEntries(marks.flatMap(([id, mark]) => (typeof mark === 'string' ? [[id, mark]] : []))),
  };
}

function settingsFilesOf(invocation: Invocation, { paths, trust }: FollowedSettings, root: string): string[] {
  const mainRoot = invocation.checkout?.mainRoot;
  return unique(
    paths.flatMap((path) => {
      if (path.endsWith('/')) return namesIn(path).flatMap((name) => (isDropIn(name) ? join(path, name) : []));
      if (trust === 'always' || isAbsolute(path)) return invocation.resolve(path);
      // Claude keeps local settings at the top of the main checkout, for all its folders and worktrees.
      const isAtTop =
        path === LOCAL_SETTINGS && trust === 'never' && mainRoot !== undefined && mainRoot !== invocation.home;
      return [join(root, path), ...(isAtTop ? [join(mainRoot, path)] : [])];
    }),
  );
}

export function hasSetup(folder: string): boolean {
  return (
    BESIDE_CLAUDE_FOLDER.some((name) => isThere(join(folder, name))) ||
    namesIn(join(folder, '.claude')).some((name) => IN_CLAUDE_FOLDER.includes(name)) ||
    textAt(join(folder, LOCAL_SETTINGS))?.includes('"hooks"') === true
  );
}

/**
 * The root of a project that was never converted. It is the outermost folder with a setup, since the model could hide
 * that one behind a nearer one. Settings may come with the next pull, so a checkout without any has a root too.
 */
function unconvertedRoot(invocation: Invocation): string | undefined {
  const { startDir, checkout, home } = invocation;
  const folders = projectFolders(invocation, checkout?.root ?? home);
  return (
    folders.findLast((folder) => hasSetup(folder) || isThere(join(folder, LOCAL_SETTINGS))) ??
    folders.find((folder) => folder === (checkout?.root ?? startDir))
  );
}

/** The folders on the way from `root` to where Codex started that have settings, or had some, and no table. */
function untabledPackages(invocation: Invocation, root: string): string[] {
  const { checkout, codexHome } = invocation;
  const hasTable = (folder: string): boolean =>
    isThere(join(folder, layoutOf('project').table)) || isThere(invocation.resolve(layoutOf('local', folder).table));
  return projectFolders(invocation, root)
    .filter((folder) => folder.startsWith(root + sep))
    .filter((folder) =>
      [join(folder, SHARED_SETTINGS), join(codexHome, followedFolder('project', folder))].some(isThere),
    )
    .filter((folder) => !hasTable(folder) && !hasTable(inMainCheckout(folder, checkout)));
}

/** A package's `Read(/x)` starts from the package, and the tables' rules from the project. */
export function anchoredAt(folder: string, table: Table): Table {
  const anchor = `/${slashed(folder)
    .replace(/^(\w):/, '/$1')
    .replace(/[*?[]/g, '\\$&')}/`;
  const permissions = table.permissions?.map((row) => ({
    ...row,
    rule: row.rule.replace(/(?<=^(?:Read|Edit)\()\/(?!\/)/, () => anchor),
  }));
  return { ...table, permissions };
}

/** Nearest first. The home's `.claude` is the user's. */
function projectFolders(invocation: Invocation, top: string): string[] {
  const claudeHome = claudeHomeOf(invocation);
  return foldersUp(invocation.startDir, top).filter(
    (folder) => folder !== invocation.home && folder !== claudeHome && join(folder, '.claude') !== claudeHome,
  );
}
