import { basename, join, posix, dirname } from 'node:path';
import { findGitRoot } from '../base/checkout.ts';
import { realPathOf, entriesAt, textAt, linkTarget, statOf } from '../base/disk.ts';
import { ignoredPaths } from '../base/git.ts';
import { objectAt, type JsonObject } from '../base/json.ts';
import { relativePath, foldersUp, isWithin, fromHome } from '../base/paths.ts';
import { repositoryOf } from '../base/repository.ts';
import { filesAt } from '../base/source-disk.ts';
import { runsRuntime } from '../codex/entries.ts';
import { handlersOf, parseHooksFile } from '../codex/hooks-file.ts';
import { declaredSkillName } from '../codex/skills.ts';
import { keyId, parseToml, withoutKeys } from '../codex/toml.ts';
import { bundleLayout, pluginCacheOf } from '../model/bundle.ts';
import { foldersAbove, isInHome } from '../model/disk.ts';
import type { Existing, ExistingHook, ExistingSkill } from '../model/existing.ts';
import { layoutOf, type OutputPath, type Layout } from '../model/layout.ts';
import type { Scope } from '../model/scope.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { OutputState } from './destination.ts';
import { sidesAroundBlock, withoutBlock } from './plan/block.ts';
import { handlerHash, storedEntries } from './plan/hook-entries.ts';
import type { Claim } from './plan/lock.ts';
import { hasMergeMarkers, mergeSides } from './plan/merge-markers.ts';

const AGENT_DEPTH = 8;

/** What Codex has in one scope that we did not write. Whatever cannot be parsed is left for the plan to name. */
export function scanScope(state: OutputState, scope: Scope, setup: ScopeSetup): Existing {
  const own = state.recordOf(scope);
  const beside = state.recordsBeside([scope]).flatMap(({ claims }) => claims);
  const files = [...own.claims, ...beside].filter((claim) => claim.type === 'file' && !claim.adopted);
  const scan: ScopeScan = {
    ...state,
    scope,
    layout: own.layout,
    ours: new Set(files.map(({ path }) => path)),
    isVisible: visibleTo(state, scope),
  };
  const { config: configPath } = own.layout;
  const keysIn = (claims: Claim[]): string[][] =>
    claims.flatMap((claim) => (claim.type === 'key' && claim.path === configPath ? [claim.key] : []));
  const config = withoutKeys(parsed(scan, configPath, parseToml), new Set(keysIn(own.claims).map(keyId)));
  const skillsRoot = skillsRootOf(scan, setup);
  const { skills, takenSkillFolders } = skillsOf(scan, skillsRoot);
  return {
    configPath,
    config,
    sharedKeys: [...new Map(keysIn(beside).map((key) => [keyId(key), key])).values()],
    isConfigInDotfiles: scope === 'user' && isCommittable(state.outputs.real(configPath)),
    bundles: scope === 'user' ? bundlesIn(config, state) : undefined,
    hooks: hooksOf(scan, [...own.claims, ...beside]),
    entries: storedEntries(own.layout.hooks, state.outputs.text(own.layout.hooks), own.claims, beside),
    skills,
    skillsRoot,
    isSkillsRootForeign: state.outputs.isForeign(skillsRoot),
    skillPrefix: pluginAbove(scan, realPathOf(state.outputs.absolute(skillsRoot))),
    takenSkillFolders,
    isHiddenSkillFolder: hiddenFolders(scan, skillsRoot),
    agents: agentsOf(scan),
    ...instructionsOf(scan),
  };
}

function bundlesIn(config: JsonObject, { outputs }: OutputState): string[] {
  return Object.keys(objectAt(config, 'plugins')).filter((key) => {
    const folder = pluginCacheOf(key);
    return outputs.namesIn(folder).some((version) => outputs.isFolder(bundleLayout(`${folder}/${version}`).plugins));
  });
}

function isCommittable(file: string): boolean {
  const gitRoot = findGitRoot(file);
  return gitRoot !== undefined && ignoredPaths(gitRoot, [relativePath(gitRoot, file)]).size === 0;
}

function hooksOf(scan: ScopeScan, claims: Claim[]): ExistingHook[] {
  const { hooks, config } = layoutOf(scan.scope === 'user' ? 'user' : 'project');
  const ours = new Set(claims.flatMap((claim) => (claim.type === 'hookEntry' ? [claim.hash] : [])));
  return [
    { path: hooks, file: parsed(scan, hooks, parseHooksFile) },
    { path: config, file: parsed(scan, config, parseToml) },
  ].flatMap(({ path, file }) =>
    handlersOf(file)
      .filter((handler) => !runsRuntime(handler) && !ours.has(handlerHash(handler)))
      .flatMap(({ event, matcher, fields: { command } }) =>
        typeof command === 'string' ? [{ path, event, matcher, command }] : [],
      ),
  );
}

function agentsOf(scan: ScopeScan): Existing['agents'] {
  const { agents } = layoutOf(scan.scope === 'user' ? 'user' : 'project');
  const files = filesAt(scan.outputs.absolute(agents), AGENT_DEPTH, (name) => scan.ours.has(`${agents}/${name}`));
  return files.flatMap((file) => {
    const path = `${agents}/${file}`;
    const text = file.endsWith('.toml') ? textIn(scan, path) : undefined;
    const { name } = parsedText(text, parseToml);
    return text === undefined ? [] : [{ name: typeof name === 'string' ? name : undefined, path, text }];
  });
}

const PLUGIN_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];
const SKILL_DEPTH = 6;

export function skillsRootOf({ layout, outputs }: ScopeScan, setup: ScopeSetup): OutputPath {
  const [usual, other] = layout.skillRoots;
  const isSource = setup.skills.some(({ folder }) => `${folder?.path}/`.startsWith(`${usual}/`));
  return outputs.isForeign(usual) || isSource ? other : usual;
}

export function skillsOf(scan: ScopeScan, skillsRoot: OutputPath): Pick<Existing, 'skills' | 'takenSkillFolders'> {
  const { outputs, ours, textLinks } = scan;
  const skills: ExistingSkill[] = [];
  const taken = new Set<string>();
  const isOurLink = (path: OutputPath): boolean =>
    ours.has(path) && outputs.isForeign(path) && !outputs.isForeign(posix.dirname(path));
  for (const root of scan.layout.skillRoots) {
    const isOurs = (folder: OutputPath): boolean => ours.has(`${folder}/SKILL.md`) && !outputs.isForeign(folder);
    const files = filesAt(
      outputs.absolute(root),
      SKILL_DEPTH,
      (path) => /(^|\/)\./.test(path) || isOurs(`${root}/${path}`) || isOurLink(`${root}/${path}`),
      textLinks.disk,
    );
    for (const name of files) {
      const path = `${root}/${name}`;
      if (ours.has(path) && !outputs.isForeign(path)) continue;
      if (root === skillsRoot && (scan.scope === 'local' || scan.isVisible(path)))
        taken.add(name.split('/')[0] ?? name);
      const isSkill = posix.basename(path) === 'SKILL.md' && linkTarget(outputs.absolute(path)) === undefined;
      const text = isSkill ? textIn(scan, path) : undefined;
      if (text !== undefined) skills.push(skillAt(scan, posix.dirname(path), text));
    }
  }
  // Somebody else's link is in the way wherever it leads.
  for (const child of entriesAt(outputs.absolute(skillsRoot))) {
    const path = `${skillsRoot}/${child.name}`;
    const { project } = scan.places;
    const isSeen = (): boolean =>
      scan.scope !== 'project' || !project || repositoryOf(project).has(outputs.absolute(path));
    if (child.isSymbolicLink() && !ours.has(`${path}/SKILL.md`) && !isOurLink(path) && isSeen()) taken.add(child.name);
  }
  return { skills, takenSkillFolders: [...taken].sort() };
}

export function hiddenFolders(
  { scope, places, outputs }: ScopeScan,
  skillsRoot: OutputPath,
): Existing['isHiddenSkillFolder'] {
  if (scope !== 'project' || !places.project) return undefined;
  return repositoryOf(places.project).hiddenIn(outputs.absolute(skillsRoot));
}

function skillAt(scan: ScopeScan, folder: OutputPath, text: string): ExistingSkill {
  const real = scan.textLinks.resolve(scan.outputs.absolute(folder));
  const name = declaredSkillName(text) ?? basename(real);
  const prefix = pluginAbove(scan, real);
  return { name: prefix ? `${prefix}:${name}` : name, folder, realPath: asSourcePath(scan, real), text };
}

export function pluginAbove({ scope, places: { project } }: ScopeScan, real: string): string | undefined {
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

export function instructionsOf(scan: ScopeScan): Pick<Existing, 'agentsMd' | 'agentsOverride' | 'otherAgentsMdSizes'> {
  const { scope, outputs, textLinks } = scan;
  const path = layoutOf(scope === 'user' ? 'user' : 'project').agentsMd ?? '';
  const override = path.replace(/\.md$/, '.override.md');
  if (scope === 'local') return { agentsOverride: textAt(outputs.absolute(override)), otherAgentsMdSizes: {} };
  const isLink = linkTarget(outputs.absolute(path)) !== undefined || textLinks.has(outputs.absolute(path));
  const linksTo = isLink ? asSourcePath(scan, textLinks.resolve(outputs.absolute(path))) : undefined;
  const text = textIn(scan, path);
  return {
    agentsMd: text === undefined && !isLink ? undefined : { text: theirText(text ?? ''), linksTo },
    agentsOverride: textIn(scan, override),
    otherAgentsMdSizes: scope === 'project' ? otherAgentsMdSizes(scan) : {},
  };
}

function theirText(text: string): string {
  try {
    return withoutBlock(sidesAroundBlock(text)?.[0] ?? text).replaceAll('\r\n', '\n');
  } catch {
    return text;
  }
}

function otherAgentsMdSizes({ places: { project } }: ScopeScan): Record<string, number> {
  if (!project) return {};
  const { top, files } = repositoryOf(project);
  const sizes = files
    .filter((file) => file === 'AGENTS.md' || file.endsWith('/AGENTS.md'))
    .map((file) => join(top, file))
    .filter(
      (file) =>
        dirname(file) !== project.root && (isWithin(file, project.root) || isWithin(project.root, dirname(file))),
    )
    .map((file) => [relativePath(project.root, file), file] as const)
    .filter(([path]) => !/^\.(agents|codex)\//.test(path))
    // Counted with LF, so that a CRLF checkout gives the same output.
    .map(
      ([path, file]) => [path, Buffer.byteLength(theirText(textAt(file) ?? '')) || (statOf(file)?.size ?? 0)] as const,
    );
  return Object.fromEntries(sizes);
}

export interface ScopeScan extends OutputState {
  scope: Scope;
  layout: Layout;
  /** The files that any of our scopes wrote. */
  ours: Set<OutputPath>;
  /** Whether something at that path is this scope's to see: git's in project scope, the rest in local scope. */
  isVisible: (path: OutputPath) => boolean;
}

export function visibleTo(
  { places: { project }, outputs, textLinks }: OutputState,
  scope: Scope,
): ScopeScan['isVisible'] {
  if (!project || scope === 'user') return () => true;
  const repository = repositoryOf(project);
  const { lock, own } = layoutOf('project');
  let isAllIgnored: boolean | undefined;
  const isCommitted = (path: OutputPath): boolean => {
    const isLink = (one: string): boolean => linkTarget(one) !== undefined || textLinks.has(one);
    const link = [path, ...foldersAbove(path)].findLast((one) => isLink(outputs.absolute(one)));
    const real = textLinks.resolve(outputs.absolute(path));
    if (repository.has(outputs.absolute(link ?? path)) && (link === undefined || repository.has(real))) return true;
    // Where git ignores our lock too, no output is committed, and a person's own files there must still be seen.
    isAllIgnored ??= !repository.has(outputs.absolute(own)) && ignoredPaths(project.root, [lock]).has(lock);
    return isAllIgnored;
  };
  return (path) => isInHome(path) || isCommitted(path) === (scope === 'project');
}

export function textIn(scan: ScopeScan, path: OutputPath): string | undefined {
  const text = isInHome(path) ? scan.outputs.text(path) : textAt(scan.textLinks.resolve(scan.outputs.absolute(path)));
  return text !== undefined && scan.isVisible(path) ? text : undefined;
}

export function parsed(scan: ScopeScan, path: OutputPath, parse: (text: string) => JsonObject): JsonObject {
  return parsedText(textIn(scan, path), parse);
}

export function parsedText(text: string | undefined, parse: (text: string) => JsonObject): JsonObject {
  try {
    return text === undefined ? {} : parse(text);
  } catch {
    return text !== undefined && hasMergeMarkers(text) ? parsedText(mergeSides(text)[0], parse) : {};
  }
}

export function asSourcePath({ places: { project, home } }: ScopeScan, real: string): string {
  if (project && isWithin(real, project.gitRoot ?? project.root)) return relativePath(project.root, real);
  return fromHome(real, home);
}
