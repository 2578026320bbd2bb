import { findGitRoot } from '../../base/checkout.ts';
import { realPathOf } from '../../base/disk.ts';
import { ignoredPaths } from '../../base/git.ts';
import { objectAt, type JsonObject } from '../../base/json.ts';
import { relativePath } from '../../base/paths.ts';
import { filesAt } from '../../base/source-disk.ts';
import { handlersOf, parseHooksFile, runsRuntime } from '../../codex/hooks-file.ts';
import { keyId, parseToml, withoutKeys } from '../../codex/toml.ts';
import { bundleLayout, pluginCacheOf } from '../../model/bundle.ts';
import type { Existing, ExistingHook } from '../../model/existing.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Claim } from '../plan/claim.ts';
import { handlerHash, storedEntries } from '../plan/hook-entries.ts';
import type { OutputState } from '../state.ts';
import { instructionsOf } from './instructions.ts';
import { visibleTo, parsed, parsedText, type ScopeScan, textIn } from './scope-scan.ts';
import { hiddenFolders, pluginAbove, skillsOf, skillsRootOf } from './skills.ts';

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
    config,
    sharedKeys: [...new Map(keysIn(beside).map((key) => [keyId(key), key])).values()],
    isConfigInDotfiles: scope === 'user' && isCommittable(state.outputs.real(configPath)),
    bundles: scope === 'user' ? bundlesIn(config, state) : undefined,
    hooks: hooksOf(scan, [...own.claims, ...beside]),
    entries: scope === 'project' ? storedEntries(state.outputs.text(own.layout.hooks), own.claims) : undefined,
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
