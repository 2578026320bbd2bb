import { handlersOf, parseHooksFile, runsRuntime } from '../../codex/hooks-file.ts';
import { keyId, parseToml, withoutKeys } from '../../codex/toml.ts';
import { resolved } from '../../host/output-disk.ts';
import { filesAt } from '../../host/output-survey.ts';
import type { Existing, ExistingHook } from '../../model/existing.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Claim } from '../../plan/claim.ts';
import { handlerHash } from '../../plan/hook-entries.ts';
import type { Site } from './site.ts';
import { instructionsOf } from './survey-instructions.ts';
import { hiddenFolders, pluginAbove, skillsOf, skillsRootOf } from './survey-skills.ts';
import { counter, parsed, parsedText, type Survey, textIn } from './survey-view.ts';

const AGENT_DEPTH = 8;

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
    isSkillsRootForeign: site.outputs.isForeign(skillsRoot),
    skillPrefix: pluginAbove(view, resolved(site.outputs.absolute(skillsRoot))),
    takenSkillFolders,
    isHiddenSkillFolder: hiddenFolders(view, skillsRoot),
    agents: agentsOf(view),
    ...instructionsOf(view),
  };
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
