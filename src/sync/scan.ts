// What Codex has in one unit that we did not write. Whatever cannot be parsed is left for the plan to name.
import { accessSync, constants } from 'node:fs';
import { basename, join, posix, dirname } from 'node:path';
import { findGitRoot } from '../base/checkout.ts';
import { uniqueBy } from '../base/collections.ts';
import { realPathOf, entriesAt, textAt, linkTarget, statOf } from '../base/disk.ts';
import { attempt } from '../base/errors.ts';
import { ignoredPaths } from '../base/git.ts';
import { objectAt, type JsonObject } from '../base/json.ts';
import { relativePath, foldersUp, isWithin, fromHome } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { filesAt, TextLinks } from '../base/source-disk.ts';
import { runsRuntime } from '../codex/entries.ts';
import { handlersOf, parseHooksFile, rejectionOf } from '../codex/hooks-file.ts';
import { declaredSkillName, hidesFromModel, POLICY_FILE } from '../codex/skills.ts';
import { keyId, parseConfig, parseToml, withoutKeys, type Leaf } from '../codex/toml.ts';
import { bundleLayout, pluginCacheOf } from '../model/bundle.ts';
import type { Existing, ExistingHook, ExistingSkill } from '../model/existing.ts';
import { type Layout, layoutOf, type OutputPath, isAgentsMd } from '../model/layout.ts';
import { foldersAbove, isInHome, type Output } from '../model/output.ts';
import { fromOutside } from '../model/packages.ts';
import { absolutePathOf } from '../model/places.ts';
import type { Unit } from '../model/plan.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { DestinationDisk } from './output-disk.ts';
import { sidesAroundBlock, withoutBlock } from './plan/block.ts';
import { asText } from './plan/content.ts';
import { handlerHash, storedEntries } from './plan/hook-entries.ts';
import { type Destination, ledgerOf, unitKey } from './plan/ledger.ts';
import type { Claim } from './plan/lock.ts';
import { parsedText } from './plan/merge-markers.ts';

const AGENT_DEPTH = 8;
const PLUGIN_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];
const SKILL_DEPTH = 6;

interface Scan extends Unit {
  /** Where Codex loads hooks, agents and instructions from. Local scope has the project's. */
  loaded: Layout;
  textLinks: TextLinks;
  /** The files that any of our scopes wrote. */
  ours: Set<OutputPath>;
  absolute: (path: OutputPath) => string;
  isForeign: (path: OutputPath) => boolean;
  /** Whether something at that path is this scope's to see: git's in project scope, the rest in local scope. */
  isVisible: (path: OutputPath) => boolean;
}

/** A personal unit of another project, which this run has converted. It shares the home's config. */
export type SettledUnit = Unit & { outputs: Output[] };

export function scanUnit(
  destination: Destination<DestinationDisk>,
  unit: Unit,
  setup: ScopeSetup,
  settled: SettledUnit[] = [],
): Existing {
  const { disk } = destination;
  const { folder, scope, places, layout } = unit;
  const own = ledgerOf(destination, unit);
  const others = [...destination.ledgers.values()].filter((ledger) => ledger !== own);
  const beside = others.flatMap((ledger) =>
    ledger.claims.filter(({ path }) => ledger.folder === folder || isInHome(path)),
  );
  const claims = [...own.claims, ...beside];
  const repository = places.project && repositoryOf(places.project);
  const textLinks = repository?.textLinks ?? new TextLinks([]);
  const scan: Scan = {
    ...unit,
    loaded: layoutOf(scope === 'user' ? 'user' : 'project'),
    textLinks,
    ours: new Set(claims.flatMap((claim) => (claim.type === 'file' && !claim.adopted ? claim.path : []))),
    absolute: (path) => absolutePathOf(path, places),
    isForeign: (path) => disk.isForeign(fromOutside(folder, path)),
    isVisible: visibleTo(unit, textLinks),
  };

  const onDisk = parsed(scan, layout.config, parseConfig);
  const sharing = scope === 'project' ? [] : settled.filter((other) => unitKey(other) !== unitKey(unit));
  // The config must be seen as those units will leave it.
  const outdated = new Set(sharing.flatMap((other) => ledgerOf(destination, other).claims));
  const coming = sharing.flatMap(({ outputs }) => keysAt(layout.config, outputs));
  const withoutOurs = new Set(keysAt(layout.config, [...own.claims, ...outdated]).map(({ key }) => keyId(key)));
  const config = coming.reduce(withKey, withoutKeys(onDisk, withoutOurs));
  const shared = [...keysAt(layout.config, beside).filter((claim) => !outdated.has(claim)), ...coming];

  const skillsRoot = skillsRootOf(scan, setup);
  return {
    configPath: layout.config,
    config,
    sharedKeys: uniqueBy(shared, ({ key }) => keyId(key)).map(({ key }) => key),
    isConfigInDotfiles: scope === 'user' && gitWouldCommit(disk.real(layout.config)),
    bundles: scope === 'user' ? bundlesIn(config, disk) : undefined,
    hooks: hooksOf(scan, claims, onDisk),
    entries: storedEntries(layout.hooks, textAt(scan.absolute(layout.hooks)), own.claims, beside),
    isHooksFileClosed: !takesMore(disk, layout.hooks, (text) => !rejectionOf(parseHooksFile(text.trim() || '{}'))),
    isConfigClosed: scope !== 'project' && !takesMore(disk, layout.config, (text) => Boolean(parseConfig(text))),
    ...skillsOf(scan, skillsRoot),
    skillsRoot,
    isSkillsRootForeign: scan.isForeign(skillsRoot),
    skillPrefix: pluginAbove(scan, realPathOf(scan.absolute(skillsRoot))),
    isHiddenSkillFolder: scope === 'project' ? repository?.hiddenIn(scan.absolute(skillsRoot)) : undefined,
    agents: agentsOf(scan),
    ...instructionsOf(scan),
  };
}

function keysAt<T extends Claim | Output>(config: OutputPath, all: T[]): Extract<T, { type: 'key' }>[] {
  return all.filter((one): one is Extract<T, { type: 'key' }> => one.type === 'key' && one.path === config);
}

function withKey(table: JsonObject, { key: [name = '', ...key], value }: Leaf): JsonObject {
  return { ...table, [name]: key.length === 0 ? value : withKey(objectAt(table, name), { key, value }) };
}

function bundlesIn(config: JsonObject, disk: DestinationDisk): string[] {
  return Object.keys(objectAt(config, 'plugins')).filter((key) => {
    const folder = pluginCacheOf(key);
    return disk.namesIn(folder).some((version) => disk.isFolder(bundleLayout(`${folder}/${version}`).plugins));
  });
}

function gitWouldCommit(file: string): boolean {
  const gitRoot = findGitRoot(file);
  return gitRoot !== undefined && ignoredPaths(gitRoot, [relativePath(gitRoot, file)]).size === 0;
}

function hooksOf(scan: Scan, claims: Claim[], ownConfig: JsonObject): ExistingHook[] {
  const { hooks, config } = scan.loaded;
  const ours = new Set(claims.flatMap((claim) => (claim.type === 'hookEntry' ? [claim.hash] : [])));
  return [
    { path: hooks, file: parsed(scan, hooks, parseHooksFile) },
    { path: config, file: config === scan.layout.config ? ownConfig : parsed(scan, config, parseConfig) },
  ].flatMap(({ path, file }) =>
    handlersOf(file)
      .filter((handler) => !runsRuntime(handler) && !ours.has(handlerHash(handler)))
      .flatMap(({ event, matcher, fields: { command } }) =>
        typeof command === 'string' ? [{ path, event, matcher, command }] : [],
      ),
  );
}

function takesMore(disk: DestinationDisk, path: OutputPath, accepts: (text: string) => boolean): boolean {
  const onDisk = disk.read(path);
  if (onDisk.kind !== 'file') return onDisk.kind === 'absent';
  const isSound = attempt(() => {
    accessSync(disk.real(path), constants.W_OK);
    return accepts(asText(onDisk.bytes));
  });
  return isSound === true;
}

function agentsOf(scan: Scan): Existing['agents'] {
  const { agents } = scan.loaded;
  const files = filesAt(scan.absolute(agents), AGENT_DEPTH, (name) => scan.ours.has(`${agents}/${name}`));
  return files.flatMap((file) => {
    const path = `${agents}/${file}`;
    const text = file.endsWith('.toml') ? textIn(scan, path) : undefined;
    const { name } = parsedText(text, parseToml);
    return text === undefined ? [] : [{ name: typeof name === 'string' ? name : undefined, path, text }];
  });
}

function skillsRootOf({ layout, isForeign }: Scan, setup: ScopeSetup): OutputPath {
  const [usual, other] = layout.skillRoots;
  const isSource = setup.skills.some(({ folder }) => `${folder?.path}/`.startsWith(`${usual}/`));
  return isForeign(usual) || isSource ? other : usual;
}

function skillsOf(scan: Scan, skillsRoot: OutputPath): Pick<Existing, 'skills' | 'takenSkillFolders'> {
  const { absolute, isForeign, ours, textLinks } = scan;
  const skills: ExistingSkill[] = [];
  const taken = new Set<string>();
  const isOurLink = (path: OutputPath): boolean => ours.has(path) && isForeign(path) && !isForeign(posix.dirname(path));
  for (const root of scan.layout.skillRoots) {
    const isOurs = (folder: OutputPath): boolean => ours.has(`${folder}/SKILL.md`) && !isForeign(folder);
    const files = filesAt(
      absolute(root),
      SKILL_DEPTH,
      (path) => /(^|\/)\./.test(path) || isOurs(`${root}/${path}`) || isOurLink(`${root}/${path}`),
      textLinks.disk,
    );
    for (const name of files) {
      const path = `${root}/${name}`;
      if (ours.has(path) && !isForeign(path)) continue;
      if (root === skillsRoot && (scan.scope === 'local' || scan.isVisible(path)))
        taken.add(name.split('/')[0] ?? name);
      const isSkill = posix.basename(path) === 'SKILL.md' && linkTarget(absolute(path)) === undefined;
      const text = isSkill ? textIn(scan, path) : undefined;
      if (text !== undefined) skills.push(skillAt(scan, posix.dirname(path), text));
    }
  }
  // Somebody else's link is in the way wherever it leads.
  for (const child of entriesAt(absolute(skillsRoot))) {
    const path = `${skillsRoot}/${child.name}`;
    const { project } = scan.places;
    const isSeen = (): boolean => scan.scope !== 'project' || !project || repositoryOf(project).has(absolute(path));
    if (child.isSymbolicLink() && !ours.has(`${path}/SKILL.md`) && !isOurLink(path) && isSeen()) taken.add(child.name);
  }
  return { skills, takenSkillFolders: [...taken].sort() };
}

function skillAt(scan: Scan, folder: OutputPath, text: string): ExistingSkill {
  const real = scan.textLinks.resolve(scan.absolute(folder));
  const name = declaredSkillName(text) ?? basename(real);
  const prefix = pluginAbove(scan, real);
  const policy = textIn(scan, `${folder}/${POLICY_FILE}`);
  const isManualOnly = policy !== undefined && hidesFromModel(Buffer.from(policy));
  return { name: prefix ? `${prefix}:${name}` : name, folder, realPath: asSourcePath(scan, real), text, isManualOnly };
}

function pluginAbove({ scope, places: { project } }: Scan, real: string): string | undefined {
  const top = scope === 'user' ? undefined : (project?.gitRoot ?? project?.root);
  for (const folder of foldersUp(real).filter((above) => top === undefined || isWithin(above, top))) {
    for (const name of PLUGIN_FOLDERS) {
      const text = textAt(join(folder, name, 'plugin.json'));
      const manifest = parsedText(text, parseHooksFile);
      if (Object.keys(manifest).length === 0) continue;
      return typeof manifest.name === 'string' && manifest.name.trim() ? manifest.name : basename(folder);
    }
  }
  return undefined;
}

function instructionsOf(scan: Scan): Pick<Existing, 'agentsMd' | 'agentsOverride' | 'otherAgentsMdSizes'> {
  const { scope, absolute, textLinks } = scan;
  const path = scan.loaded.agentsMd ?? '';
  const override = path.replace(/\.md$/, '.override.md');
  if (scope === 'local') return { agentsOverride: textAt(absolute(override)), otherAgentsMdSizes: {} };
  const isLink = linkTarget(absolute(path)) !== undefined || textLinks.has(absolute(path));
  const linksTo = isLink ? asSourcePath(scan, textLinks.resolve(absolute(path))) : undefined;
  const text = textIn(scan, path);
  return {
    agentsMd: text === undefined && !isLink ? undefined : { text: theirText(text ?? ''), linksTo },
    agentsOverride: textIn(scan, override),
    otherAgentsMdSizes: scope === 'project' ? otherAgentsMdSizes(scan) : {},
  };
}

function theirText(text: string): string {
  return attempt(() => withoutBlock(sidesAroundBlock(text)?.[0] ?? text).replaceAll('\r\n', '\n')) ?? text;
}

function otherAgentsMdSizes({ places: { project } }: Scan): Record<string, number> {
  if (!project) return {};
  const { top, files } = repositoryOf(project);
  const sizes: Record<string, number> = {};
  for (const file of files.filter(isAgentsMd).map((one) => join(top, one))) {
    const path = relativePath(project.root, file);
    const isOnTheWay = isWithin(file, project.root) || isWithin(project.root, dirname(file));
    if (!isOnTheWay || path === 'AGENTS.md' || /^\.(agents|codex)\//.test(path)) continue;
    // Counted with LF, so that a CRLF checkout gives the same output.
    sizes[path] = Buffer.byteLength(theirText(textAt(file) ?? '')) || (statOf(file)?.size ?? 0);
  }
  return sizes;
}

function visibleTo({ scope, places }: Unit, textLinks: TextLinks): Scan['isVisible'] {
  const { project } = places;
  const absolute = (path: OutputPath): string => absolutePathOf(path, places);
  if (!project || scope === 'user') return () => true;
  const repository = repositoryOf(project);
  const { lock, own } = layoutOf('project');
  let isAllIgnored: boolean | undefined;
  const isCommitted = (path: OutputPath): boolean => {
    const isLink = (one: string): boolean => linkTarget(one) !== undefined || textLinks.has(one);
    const link = [path, ...foldersAbove(path)].findLast((one) => isLink(absolute(one)));
    const real = textLinks.resolve(absolute(path));
    if (repository.has(absolute(link ?? path)) && (link === undefined || repository.has(real))) return true;
    // Where git ignores our lock too, no output is committed, and a person's own files there must still be seen.
    isAllIgnored ??= !repository.has(absolute(own)) && ignoredPaths(project.root, [lock]).has(lock);
    return isAllIgnored;
  };
  return (path) => isInHome(path) || isCommitted(path) === (scope === 'project');
}

function textIn(scan: Scan, path: OutputPath): string | undefined {
  const text = textAt(isInHome(path) ? scan.absolute(path) : scan.textLinks.resolve(scan.absolute(path)));
  return text !== undefined && scan.isVisible(path) ? text : undefined;
}

function parsed(scan: Scan, path: OutputPath, parse: (text: string) => JsonObject): JsonObject {
  return parsedText(textIn(scan, path), parse);
}

function asSourcePath({ places: { project, home } }: Scan, real: string): string {
  if (project && isWithin(real, project.gitRoot ?? project.root)) return relativePath(project.root, real);
  return fromHome(real, home);
}
