import type { ConvertedScope } from '../../convert/converter.ts';
import { absolutePathOf, resolved } from '../../host/output-disk.ts';
import { groupBy } from '../../model/collections.ts';
import { type Layout, layoutOf, type OutputPath } from '../../model/layout.ts';
import type { Output } from '../../model/output.ts';
import type { Places } from '../../model/places.ts';
import type { Change } from '../../model/plan.ts';
import type { Check } from '../../model/verification.ts';
import type { ListedSkill, Loaded } from './probe.ts';
import { problem, quoted } from './problems.ts';

/** One scope's output beside what Codex made of it, indexed so that each item is a few look-ups. */
export interface Scene {
  places: Places;
  layout: Layout;
  converted: ConvertedScope;
  loaded: Loaded;
  outputsOf: Map<string | undefined, Output[]>;
  /** The paths that `apply` would change, and the ids of the items behind those changes. */
  stalePaths: Map<OutputPath, Change['action']>;
  staleItems: Set<string>;
  skillAt: Map<string, ListedSkill>;
  skillsNamed: Map<string, ListedSkill[]>;
}

export function sceneOf(places: Places, converted: ConvertedScope, changes: Change[], loaded: Loaded): Scene {
  const { scope } = converted.setup;
  return {
    places,
    layout: layoutOf(scope, places.project?.root),
    converted,
    loaded,
    outputsOf: groupBy(converted.outputs, ({ item }) => item),
    stalePaths: new Map(changes.map(({ path, action }) => [path, action])),
    staleItems: new Set(changes.flatMap((change) => (change.scope === scope ? change.items : []))),
    skillAt: new Map(loaded.skills.map((skill) => [resolved(skill.path), skill])),
    skillsNamed: groupBy(
      loaded.skills.filter(({ enabled }) => enabled),
      ({ name }) => name,
    ),
  };
}

export function realPathOf({ places }: Scene, path: OutputPath): string {
  return resolved(absolutePathOf(path, places));
}

/** Whether Codex has switched on the layer that holds `path`. Nothing is asked of a place in the home. */
export function projectTrust(scene: Scene, path: OutputPath): Check[] {
  if (!path.startsWith('.codex/')) return [];
  const folder = realPathOf(scene, '.codex');
  const layer = scene.loaded.layers.find(({ name }) => name.dotCodexFolder && resolved(name.dotCodexFolder) === folder);
  if (!layer) return [];
  if (!layer.disabledReason) return [{ name: 'trusted' }];
  const untrusted = problem('project-untrusted', 'The project is not trusted, so Codex ignores `.codex/`.');
  return [
    { name: 'trusted', problem: untrusted },
    { name: 'loaded', problem: untrusted },
  ];
}

export function complaintAbout(scene: Scene, path: OutputPath): string | undefined {
  const spellings = [absolutePathOf(path, scene.places), realPathOf(scene, path)];
  return scene.loaded.complaints.find((complaint) => spellings.some((one) => complaint.includes(one)));
}

/** With Codex's own reason where it gave one. */
export function notLoaded(scene: Scene, path: OutputPath, guess: string): Check {
  const complaint = complaintAbout(scene, path);
  const message = complaint === undefined ? guess : `Codex says: ${quoted(complaint)}.`;
  return { name: 'loaded', problem: problem('not-loaded', message) };
}
