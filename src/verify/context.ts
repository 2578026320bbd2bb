// One scope's output beside what Codex has loaded, and the checks that any kind of output needs.
import { groupBy } from '../base/collections.ts';
import { realPathOf } from '../base/disk.ts';
import type { ScopeOutput } from '../model/converted.ts';
import { type Layout, layoutOf, type OutputPath } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import type { HookObstacle, Change, Plan } from '../model/plan.ts';
import { type Check, problem } from '../model/verification.ts';
import { quoted } from './codex-process.ts';
import type { ListedSkill, CodexListing } from './probe.ts';

/** What `verify` is asked about. */
export interface VerifyInput {
  places: Places;
  plan: Pick<Plan, 'scopes' | 'items' | 'changes' | 'reports'>;
  converted: ScopeOutput[];
  hookObstacles: HookObstacle[];
  startsServers: boolean;
}

/** One scope's output beside what Codex made of it, indexed so that each item is a few look-ups. */
export interface VerifyContext extends Pick<VerifyInput, 'places' | 'hookObstacles'> {
  layout: Layout;
  converted: ScopeOutput;
  loaded: CodexListing;
  /** The outcome of each entry's drill, by Codex's key for the entry. */
  drills: Map<string, Check>;
  outputsOf: Map<string | undefined, Output[]>;
  /** The paths that `apply` would change, and the ids of the items behind those changes. */
  stalePaths: Map<OutputPath, Change['action']>;
  staleItems: Set<string>;
  skillAt: Map<string, ListedSkill>;
  skillsNamed: Map<string, ListedSkill[]>;
}

export function contextOf(
  { places, hookObstacles }: VerifyInput,
  converted: ScopeOutput,
  changes: Change[],
  loaded: CodexListing,
): VerifyContext {
  const { scope } = converted.setup;
  return {
    places,
    hookObstacles,
    layout: layoutOf(scope, places.project?.root),
    converted,
    loaded,
    drills: new Map(),
    outputsOf: groupBy(converted.outputs, ({ item }) => item),
    stalePaths: new Map(changes.map(({ path, action }) => [path, action])),
    staleItems: new Set(changes.flatMap((change) => (change.scope === scope ? change.items : []))),
    skillAt: new Map(loaded.skills.map((skill) => [realPathOf(skill.path), skill])),
    skillsNamed: groupBy(
      loaded.skills.filter(({ enabled }) => enabled),
      ({ name }) => name,
    ),
  };
}

export function realOutputPath({ places }: VerifyContext, path: OutputPath): string {
  return realPathOf(absolutePathOf(path, places));
}

/** Whether Codex has switched on the layer that holds `path`. Nothing is asked of a place in the home. */
export function projectTrust(context: VerifyContext, path: OutputPath): Check[] {
  if (!path.startsWith('.codex/')) return [];
  const folder = realOutputPath(context, '.codex');
  const layer = context.loaded.layers.find(
    ({ name }) => name.dotCodexFolder && realPathOf(name.dotCodexFolder) === folder,
  );
  if (!layer) return [];
  if (!layer.disabledReason) return [{ name: 'trusted' }];
  const untrusted = problem('project-untrusted', 'The project is not trusted, so Codex ignores `.codex/`.');
  return [
    { name: 'trusted', problem: untrusted },
    { name: 'loaded', problem: untrusted },
  ];
}

export function complaintAbout(context: VerifyContext, path: OutputPath): string | undefined {
  const spellings = [absolutePathOf(path, context.places), realOutputPath(context, path)];
  return context.loaded.complaints.find((complaint) => spellings.some((one) => complaint.includes(one)));
}

/** With Codex's own reason where it gave one. */
export function notLoaded(context: VerifyContext, path: OutputPath, guess: string): Check {
  const complaint = complaintAbout(context, path);
  const message = complaint === undefined ? guess : `Codex says: ${quoted(complaint)}.`;
  return { name: 'loaded', problem: problem('not-loaded', message) };
}
