import { basename, dirname, join, posix } from 'node:path';
import { parseFrontmatter } from '../../claude/frontmatter.ts';
import { handlersOf, parseHooksFile, runsRuntime } from '../../codex/hooks-file.ts';
import { keyId, parseToml, withoutKeys } from '../../codex/toml.ts';
import { ignoredPaths } from '../../host/git.ts';
import { linkTarget, resolved } from '../../host/output-disk.ts';
import { entriesAt, filesAt, sizeAt, textAt } from '../../host/output-survey.ts';
import { ancestorsOf, isWithin, relativePath } from '../../host/source-paths.ts';
import { repositoryOf } from '../../host/source-repository.ts';
import { foldersAbove, isInHome } from '../../model/disk.ts';
import type { Existing, ExistingHook, ExistingSkill } from '../../model/existing.ts';
import type { JsonObject } from '../../model/json.ts';
import { layoutOf, type OutputPath } from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { withoutBlock } from '../../plan/block.ts';
import type { Claim } from '../../plan/claim.ts';
import { handlerHash } from '../../plan/hook-entries.ts';
import { skillRootsOf } from '../../plan/locations.ts';
import { hasMergeMarkers, mergeSides } from '../../plan/merge-markers.ts';
import type { Site } from './site.ts';

const SKILL_DEPTH = 6;
const AGENT_DEPTH = 8;
const PLUGIN_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];

interface Survey extends Site {
  scope: Scope;
  /** The files that any of our scopes wrote. */
  ours: Set<OutputPath>;
  /** Whether something at that path is this scope's to see: git's in project scope, the rest in local scope. */
  counts: (path: OutputPath) => boolean;
}

/** What Codex has in one scope that we did not write. Whatever cannot be parsed is left for the plan to name. */
export function survey(site: Site, scope: Scope, setup: ScopeSetup): Existing {
  const own = site.recordOf(scope);
  const beside = site.recordsBeside([scope]).flatMap(({ claims }) => claims);
  const files = [...own.claims, ...beside].filter((claim) => claim.type === 'file' && !claim.adopted);
  const view: Survey = { ...site, scope, ours: new Set(files.map(({ path }) => path)), counts: counter(site, scope) };
  const { config: configPath } = own.layout;
  const keysIn = (claims: Claim[]): string[][] =>
    claims.flatMap((claim) => (claim.type === 'key' && claim.path === configPath ? [claim.key] : []));
  const config = withoutKeys(parsed(view, configPath, parseToml), new Set(keysIn(own.claims).map(keyId)));
  const skillsRoot = skillsRootOf(view, setup);
  const { skills, takenSkillFolders } = skillsOf(view, skillsRoot);
  return {
    config,
    sharedKeys: [...new Map(keysIn(beside).map((key) => [keyId(key), key])).values()],
    hooks: hooksOf(view, [...own.claims, ...beside]),
    skills,
    skillsRoot,
    skillPrefix: pluginAbove(view, resolved(site.outputs.absolute(skillsRoot))),
    takenSkillFolders,
    agents: agentsOf(view),
    ...instructionsOf(view),
  };
}

function counter({ places: { project }, outputs }: Site, scope: Scope): Survey['counts'] {
  if (!project || scope === 'user') return () => true;
  const repository = repositoryOf(project);
  const { lock, own } = layoutOf('project');
  let isAllIgnored: boolean | undefined;
  const isCommitted = (path: OutputPath): boolean => {
    const link = [path, ...foldersAbove(path)].findLast((one) => linkTarget(outputs.absolute(one)) !== undefined);
    const real = resolved(outputs.absolute(path));
    if (repository.has(outputs.absolute(link ?? path)) && (link === undefined || repository.has(real))) return true;
    // Where git ignores our lock too, no output is committed, and a person's own files there must still be seen.
    isAllIgnored ??= !repository.has(outputs.absolute(own)) && ignoredPaths(project.root, [lock]).has(lock);
    return isAllIgnored;
  };
  return (path) => isInHome(path) || isCommitted(path) === (scope === 'project');
}

function textIn(view: Survey, path: OutputPath): string | undefined {
  const text = textAt(view.outputs.absolute(path));
  return text !== undefined && view.counts(path) ? text : undefined;
}

function parsed(view: Survey, path: OutputPath, parse: (text: string) => JsonObject): JsonObject {
  return parsedText(textIn(view, path), parse);
}

function parsedText(text: string | undefined, parse: (text: string) => JsonObject): JsonObject {
  try {
    return text === undefined ? {} : parse(text);
  } catch {
    return text !== undefined && hasMergeMarkers(text) ? parsedText(mergeSides(text)[0], parse) : {};
  }
}

function hooksOf(view: Survey, claims: Claim[]): ExistingHook[] {
  const { hooks, config } = layoutOf(view.scope === 'user' ? 'user' : 'project');
  const ours = new Set(claims.flatMap((claim) => (claim.type === 'hookEntry' ? [claim.hash] : [])));
  return [
    { path: hooks, file: parsed(view, hooks, parseHooksFile) },
    { path: config, file: parsed(view, config, parseToml) },
  ].flatMap(({ path, file }) =>
    handlersOf(file)
      .filter((handler) => !runsRuntime(handler) && !ours.has(handlerHash(handler)))
      .flatMap(({ event, matcher, fields: { command } }) =>
        typeof command === 'string' ? [{ path, event, matcher, command }] : [],
      ),
  );
}

function skillsRootOf({ scope, outputs }: Survey, setup: ScopeSetup): OutputPath {
  const [usual, other] = skillRootsOf(scope);
  const isSource = setup.skills.some(({ folder }) => `${folder?.path}/`.startsWith(`${usual}/`));
  return outputs.isForeign(usual) || isSource ? other : usual;
}

function skillsOf(view: Survey, skillsRoot: OutputPath): Pick<Existing, 'skills' | 'takenSkillFolders'> {
  const { outputs, ours } = view;
  const skills: ExistingSkill[] = [];
  const taken = new Set<string>();
  for (const root of skillRootsOf(view.scope)) {
    const isOurs = (folder: OutputPath): boolean => ours.has(`${folder}/SKILL.md`) && !outputs.isForeign(folder);
    const files = filesAt(
      outputs.absolute(root),
      SKILL_DEPTH,
      (path) => /(^|\/)\./.test(path) || isOurs(`${root}/${path}`),
    );
    for (const name of files) {
      const path = `${root}/${name}`;
      if (ours.has(path) && !outputs.isForeign(path)) continue;
      if (root === skillsRoot && (view.scope === 'local' || view.counts(path))) taken.add(name.split('/')[0] ?? name);
      const isSkill = posix.basename(path) === 'SKILL.md' && linkTarget(outputs.absolute(path)) === undefined;
      const text = isSkill ? textIn(view, path) : undefined;
      if (text !== undefined) skills.push(skillAt(view, posix.dirname(path), text));
    }
  }
  // A link is in the way wherever it leads.
  for (const entry of entriesAt(outputs.absolute(skillsRoot))) {
    const path = `${skillsRoot}/${entry.name}`;
    const { project } = view.places;
    const isSeen = (): boolean =>
      view.scope !== 'project' || !project || repositoryOf(project).has(outputs.absolute(path));
    if (entry.isSymbolicLink() && !ours.has(`${path}/SKILL.md`) && isSeen()) taken.add(entry.name);
  }
  return { skills, takenSkillFolders: [...taken].sort() };
}

function skillAt(view: Survey, folder: OutputPath, text: string): ExistingSkill {
  const real = resolved(view.outputs.absolute(folder));
  const { name: declared } = parseFrontmatter(text).frontmatter;
  const name = typeof declared === 'string' && declared.trim() ? declared.trim() : basename(real);
  const prefix = pluginAbove(view, real);
  return { name: prefix ? `${prefix}:${name}` : name, folder, realPath: asSourcePath(view, real), text };
}

function pluginAbove({ scope, places: { project } }: Survey, real: string): string | undefined {
  const top = scope === 'user' ? undefined : (project?.gitRoot ?? project?.root);
  for (const folder of ancestorsOf(real).filter((above) => top === undefined || isWithin(above, top))) {
    for (const name of PLUGIN_FOLDERS) {
      const text = textAt(join(folder, name, 'plugin.json'));
      const manifest = parsedText(text, parseHooksFile);
      if (Object.keys(manifest).length === 0) continue;
      return typeof manifest.name === 'string' && manifest.name.trim() ? manifest.name : basename(folder);
    }
  }
  return undefined;
}

function agentsOf(view: Survey): Existing['agents'] {
  const { agents } = layoutOf(view.scope === 'user' ? 'user' : 'project');
  const files = filesAt(view.outputs.absolute(agents), AGENT_DEPTH, (name) => view.ours.has(`${agents}/${name}`));
  return files.flatMap((file) => {
    const path = `${agents}/${file}`;
    const text = file.endsWith('.toml') ? textIn(view, path) : undefined;
    const { name } = parsedText(text, parseToml);
    return text === undefined ? [] : [{ name: typeof name === 'string' ? name : undefined, path, text }];
  });
}

function instructionsOf(view: Survey): Pick<Existing, 'agentsMd' | 'agentsOverride' | 'otherAgentsMdSizes'> {
  const { scope, outputs } = view;
  const path = layoutOf(scope === 'user' ? 'user' : 'project').agentsMd ?? '';
  const override = path.replace(/\.md$/, '.override.md');
  if (scope === 'local') return { agentsOverride: textAt(outputs.absolute(override)), otherAgentsMdSizes: {} };
  const isLink = linkTarget(outputs.absolute(path)) !== undefined;
  const linksTo = isLink ? asSourcePath(view, resolved(outputs.absolute(path))) : undefined;
  const text = textIn(view, path);
  return {
    agentsMd: text === undefined && !isLink ? undefined : { text: theirText(text ?? ''), linksTo },
    agentsOverride: textIn(view, override),
    otherAgentsMdSizes: scope === 'project' ? otherAgentsMdSizes(view) : {},
  };
}

function theirText(text: string): string {
  try {
    return withoutBlock(hasMergeMarkers(text) ? mergeSides(text)[0] : text).replaceAll('\r\n', '\n');
  } catch {
    return text;
  }
}

function otherAgentsMdSizes({ places: { project } }: Survey): Record<string, number> {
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
    .map(([path, file]) => [path, Buffer.byteLength(theirText(textAt(file) ?? '')) || sizeAt(file)] as const);
  return Object.fromEntries(sizes);
}

function asSourcePath({ places: { project, home } }: Survey, real: string): string {
  if (project && isWithin(real, project.gitRoot ?? project.root)) return relativePath(project.root, real);
  return isWithin(real, home) ? `~/${relativePath(home, real)}` : real;
}
