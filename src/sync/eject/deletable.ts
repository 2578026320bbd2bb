// "You can delete": the sources that the output holds whole, less those that something which stays still names.
import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { findCheckout } from '../../base/checkout.ts';
import { cached, unique, uniqueBy } from '../../base/collections.ts';
import { entriesAt, jsonAt, linkTarget, namesIn, realPathOf, textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { objectAt } from '../../base/json.ts';
import { foldersUp, isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { isClaudeFile, type Leaving } from '../../model/ejection.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Role } from '../../model/output.ts';
import { absolutePathOf, type Places } from '../../model/places.ts';
import type { TableParts } from '../../model/table/table.ts';
import { scopesIn } from '../destination.ts';
import { textAfter, type HeldSource } from './held.ts';
import { helpersOf, mentionsIn, needsProjectsFolder, type ClaudePlaces, type Mention, type Text } from './mentions.ts';

/** All paths are absolute. */
interface Sorted {
  deletable: string[];
  /** Each line of the output that names a Claude path, and each other line that keeps a source. */
  mentions: Mention[];
  stillNeeded: string[];
}

const MAX_SCRIPT_BYTES = 2 << 20;
/** The outputs that Codex reads or runs, and that a person may have to change. */
const READ_BY_CODEX: Role[] = ['skill', 'skillFile', 'agent', 'pluginFile', 'instruction'];
const PROSE = /\.(?:mdx?|markdown|rst|txt)$/i;
/** These name files without reading them. */
const RUNS_NOTHING = /(?:ignore|\.gitattributes|CODEOWNERS|\.log|\.jsonl|plugin[\\/]copy\.json)$/;
/** Our programs and tables. */
const OURS = /[\\/]\.codex[\\/]cc2codex(?!.*[\\/]plugins[\\/])/;
/** In any Claude folder: other checkouts, and installed packages. */
const NO_OWN_SCRIPTS = /^(?:worktrees|\.git|node_modules|\.?venv|__pycache__)$/;
/** In the home: Claude's records, which name every file that it ever touched. */
const CLAUDES_RECORDS =
  /^(?:projects|plugins|todos|tasks|plans|sessions|session-env|shell-snapshots|file-history|paste-cache|backups|cache|debug|local|statsig|telemetry|\.claude\.json.*)$/;
/** They protect the files beside them, so they go only with their whole folder. */
const GIT_RULES = ['.gitignore', '.gitattributes'];

/** `inUse`: the files that other output is still made from. */
export function sortOut(held: HeldSource[], units: Leaving[], inUse: string[], places: Places): Sorted {
  const projects = uniqueBy([places, ...units.map((unit) => unit.places)], ({ project }) => project?.root);
  const claudePlaces = claudePlacesOf(held, projects, places);
  const going = new Map(held.map((source) => [source, [source.path, withRealFolder(source.path)]]));
  const needed: string[] = [];
  const mentions: Mention[] = [];
  const bases = [places.home, ...projects.flatMap(({ project }) => project?.root ?? [])];
  let isFolderNeeded = false;

  /** What stays may name more, so it is read in turn. */
  const keep = (paths: string[]): boolean => {
    const overlaps = (own: string): boolean => paths.some((path) => isWithin(path, own) || isWithin(own, path));
    const kept = [...going].filter(([, spellings]) => spellings.some(overlaps)).map(([source]) => source);
    for (const source of kept) going.delete(source);
    needed.push(...kept.map(({ path }) => path));
    for (const file of kept.flatMap(({ files }) => files)) look(file, 'script');
    return kept.length > 0;
  };
  const read = (text: Text, isOutput: boolean): void => {
    for (const mention of mentionsIn(text, claudePlaces))
      if ((mention.named.length > 0 && keep(mention.named)) || isOutput) mentions.push(mention);
    if (text.kind !== 'script') return;
    isFolderNeeded ||= needsProjectsFolder(text, claudePlaces);
    lookAtAll(helpersOf(text, bases), 'script');
  };
  const look = (path: string, kind: Text['kind']): void => {
    const target = linkTarget(path);
    if (target !== undefined) keep([resolve(dirname(path), target), realPathOf(path)]);
    const isProse = PROSE.test(path);
    const text =
      RUNS_NOTHING.test(path) || OURS.test(path) || (isProse && kind === 'code') ? '' : textAt(path, MAX_SCRIPT_BYTES);
    if (text && !text.includes('\0')) read({ path, text, kind: isProse ? 'prose' : kind }, false);
  };

  const accountedFor = new Set([
    ...held.flatMap(({ files }) => files.flatMap((file) => foldersUp(file))),
    ...units.flatMap(pathsWritten),
  ]);
  const lookAtAll = (paths: string[], kind: Text['kind']): void => {
    for (const path of paths) if (!accountedFor.has(path) && accountedFor.add(path)) look(path, kind);
  };
  const tables = projects.flatMap((own) => tablesIn(own, units));
  const leavesHome = units.some(({ setup }) => setup.scope === 'user');
  for (const text of units.flatMap(textsForCodex)) read(text, true);
  keep([...inUse, ...units.flatMap(pathsInUse)]);
  keep(tables.flatMap(({ commands }) => mentionsIn(commands, claudePlaces)).flatMap(({ named }) => named));
  const scripts = [
    ...tables.flatMap((table) => [...table.scripts, ...helpersOf(table.commands, bases)]),
    ...claudePlaces.inProject.flatMap((folder) => filesBelow(folder)),
    ...(leavesHome ? filesBelow(places.claudeHome, CLAUDES_RECORDS) : []),
  ];
  lookAtAll(scripts, 'script');
  const ofPlugins = tables.flatMap(({ commands, pluginRoots }) => helpersOf(commands, pluginRoots));
  lookAtAll([...ofPlugins, ...repositoryFiles(places), ...projects.flatMap(codexEntries)], 'code');

  const listed = (): string[] => shortestList(new Set([...going.keys()].flatMap(({ files }) => files)), places);
  // Git keeps no empty folder.
  if (isFolderNeeded) keep(listed().filter((path) => claudePlaces.inProject.includes(path)));
  const deletable = listed();
  const named = mentions.flatMap((one) => one.named).filter((path) => leavesHome || !isWithin(path, places.claudeHome));
  const all = new Set([...needed, ...named]);
  const stillNeeded = [...all].filter((path) => !foldersUp(dirname(path)).some((above) => all.has(above)));
  return { deletable, mentions, stillNeeded };
}

function claudePlacesOf(held: HeldSource[], projects: Places[], { claudeHome }: Places): ClaudePlaces {
  const atRoots = projects.flatMap(({ project }) => (project ? join(project.root, '.claude') : []));
  const nested = held.flatMap(({ path }) => foldersUp(path).find((folder) => basename(folder) === '.claude') ?? []);
  const listings = new Map<string, Set<string>>();
  return {
    namesIn: (folder) => cached(listings, folder, () => new Set(namesIn(folder))),
    home: claudeHome,
    inProject: unique([...atRoots, ...nested]).filter((folder) => folder !== claudeHome),
    loose: held.map(({ path }) => path),
  };
}

function withRealFolder(path: string): string {
  return join(realPathOf(dirname(path)), basename(path));
}

function pathsWritten({ outputs, changes, places }: Leaving): string[] {
  const written = [...outputs, ...changes.filter(({ action }) => action !== 'conflict')];
  return written.map(({ path }) => absolutePathOf(path, places));
}

/** What the items use in place, and the files that Codex reads by itself, through any link. */
function pathsInUse({ items, outputs, places }: Leaving): string[] {
  const ours = new Set(outputs.flatMap(({ path }) => foldersUp(path)));
  const theirs = unique(items.flatMap(({ targets }) => targets)).filter((path) => !ours.has(path));
  return [
    ...items.flatMap(({ needs = [] }) => needs).map((path) => absolutePathOf(path, places)),
    ...theirs.map((path) => realPathOf(absolutePathOf(path, places))),
  ];
}

/** As they will be, with the user's own part of each shared file. */
function textsForCodex(unit: Leaving): Text[] {
  const { outputs, places, layout } = unit;
  const files = outputs.flatMap((output) =>
    output.type === 'file' && READ_BY_CODEX.includes(output.role) && !RUNS_NOTHING.test(output.path)
      ? { ...output, isSkill: output.role === 'skill' }
      : [],
  );
  const shared = [layout.agentsMd ?? [], outputs.some(({ type }) => type === 'key') ? layout.config : []].flat();
  return [...files, ...shared.map((path) => ({ path, content: textAfter(path, unit), isSkill: false }))]
    .map(({ path, content, isSkill }): Text => ({
      path: absolutePathOf(path, places),
      text: Buffer.from(content).toString(),
      kind: PROSE.test(path) && !isSkill ? 'prose' : 'code',
    }))
    .filter(({ text }) => !text.includes('\0'));
}

/** What the runtime starts or reads, in every scope: one that is not ejected now may use this one's files. */
function tablesIn(places: Places, units: Leaving[]): { commands: Text; scripts: string[]; pluginRoots: string[] }[] {
  return scopesIn(places).map((scope) => {
    const path = absolutePathOf(layoutOf(scope, places.project?.root).table, places);
    const unit = units.find((one) => absolutePathOf(one.layout.table, one.places) === path);
    const table = unit?.table ?? (objectAt(jsonAt(path)) as TableParts);
    const { hooks = [], servers, skills, plugins = [], settings, instructions = [] } = table;
    const used = [
      hooks.map(({ handler, owner }) => [handler, owner?.folder]),
      instructions.map(({ file, lines }) => (lines ? [] : file)),
      [servers, skills, plugins, settings?.env],
    ];
    return {
      commands: { path, text: stringsIn(used).join('\n'), kind: 'script' },
      scripts: hooks.flatMap(({ scripts = [] }) => scripts).map((script) => absolutePathOf(script, places)),
      pluginRoots: plugins.map(({ root }) => absolutePathOf(root, places)),
    };
  });
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A link counts as a file. `leftOut` applies to the folder's own entries. */
function filesBelow(folder: string, leftOut: RegExp = NO_OWN_SCRIPTS): string[] {
  return entriesAt(folder)
    .filter(({ name }) => !NO_OWN_SCRIPTS.test(name) && !leftOut.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesBelow(join(folder, entry.name)) : join(folder, entry.name)));
}

/** With git's hooks. */
function repositoryFiles({ project }: Places): string[] {
  if (!project) return [];
  const { files, top } = repositoryOf(project);
  const checkout = findCheckout(project.root);
  return [...files.map((file) => join(top, file)), ...(checkout ? filesBelow(join(checkout.commonDir, 'hooks')) : [])];
}

/** The user's own hooks and servers, and the places where people link Claude's files into Codex, which git may not see. */
function codexEntries(places: Places): string[] {
  const layouts = [layoutOf('user'), ...(places.project ? [layoutOf('project')] : [])];
  const at = (path: string): string => absolutePathOf(path, places);
  return layouts.flatMap(({ config, hooks, agentsMd = config, agents, skillRoots }) => {
    const folders = [agents, ...skillRoots].map(at);
    const inside = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
    const links = [...folders.map((folder) => dirname(folder)), ...folders, ...inside].filter(linkTarget);
    return [...[config, hooks, agentsMd].map(at), ...links];
  });
}

/**
 * A folder stands for its files where it has no other. Nothing behind a link is listed, since others may use it there:
 * the link is, once all that it leads to can go.
 */
function shortestList(files: Set<string>, { claudeHome, project }: Places): string[] {
  const holders = new Set([...files].flatMap((file) => foldersUp(file)));
  const isCovered = (path: string): boolean =>
    files.has(path) ||
    ((holders.has(path) || linkTarget(path) === undefined) &&
      attempt(() => readdirSync(path))?.every((name) => isCovered(join(path, name))) === true);
  const listed = (path: string): string[] => {
    if (!holders.has(path) || GIT_RULES.includes(basename(path))) return [];
    const isInHome = isWithin(path, claudeHome) && !(project && isWithin(path, project.root));
    const isClaudes = isInHome ? path !== claudeHome : isClaudeFile(relativePath(project?.root ?? path, path));
    if (isClaudes && isCovered(path)) return [path];
    const isLink = linkTarget(path) !== undefined && path !== claudeHome;
    return isLink ? [] : namesIn(path).flatMap((name) => listed(join(path, name)));
  };
  return unique([claudeHome, ...(project ? [project.root] : [])].flatMap(listed));
}
