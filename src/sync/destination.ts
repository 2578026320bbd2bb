import { repositoryOf } from '../base/repository.ts';
import { TextLinks } from '../base/source-disk.ts';
import { type Layout, layoutOf, LOCAL_OUTPUTS, localLayout, type OutputPath } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import type { Change } from '../model/plan.ts';
import { type Scope, SCOPES } from '../model/scope.ts';
import { readEjected } from './ejected.ts';
import { withBothSides } from './merges.ts';
import { Outputs, claudeFoldersOf } from './output-disk.ts';
import { parseLock } from './plan/lock.ts';
import { homePartOf, readRecord, type ScopeRecord } from './plan/ledger.ts';

/** The Codex side of one run, read once. */
export interface OutputState {
  places: Places;
  outputs: Outputs;
  textLinks: TextLinks;
  recordOf: (scope: Scope) => ScopeRecord;
  /** The records of every other scope that can share output with these, other projects' local scopes included. */
  recordsBeside: (scopes: Scope[]) => ScopeRecord[];
}

export function readOutputState(places: Places, pending: Change[] = []): OutputState {
  const textLinks = places.project ? repositoryOf(places.project).textLinks : new TextLinks([]);
  const isTextLink = (real: string): boolean => textLinks.has(real);
  // No lock lies among the skills, so reading one never asks this.
  const isOurLink = (path: OutputPath): boolean =>
    layoutOf('user').skillRoots.some((root) => path.startsWith(`${root}/`)) &&
    recordOf('user').claims.some((claim) => claim.type === 'file' && claim.link && claim.path === path);
  const outputs = new Outputs(places, claudeFoldersOf(places), { isTextLink, isOurLink }, pending);
  const records = new Map<string, ScopeRecord>();
  const read = (scope: Scope, layout: Layout): ScopeRecord => {
    const record =
      records.get(layout.lock) ??
      withEjectedClaims(withBothSides(readRecord({ scope, layout }, outputs), places.project), places);
    records.set(layout.lock, record);
    return record;
  };
  const recordOf = (scope: Scope): ScopeRecord => read(scope, layoutOf(scope, places.project?.root));
  const otherProjects = (): ScopeRecord[] => {
    const here = layoutOf('local', places.project?.root);
    return outputs
      .namesIn(LOCAL_OUTPUTS)
      .map((name) => `${LOCAL_OUTPUTS}/${name}`)
      .filter((own) => own !== here.own)
      .map((own) => homePartOf(read('local', localLayout(own))));
  };
  return {
    places,
    outputs,
    textLinks,
    recordOf,
    recordsBeside: (scopes) => [
      ...SCOPES.filter((scope) => !scopes.includes(scope) && (places.project || scope === 'user')).map(recordOf),
      ...(scopes.some((scope) => scope !== 'project') ? otherProjects() : []),
    ],
  };
}

/** An ejected scope still needs the entries and programs that it shares with others in the home. */
function withEjectedClaims(record: ScopeRecord, places: Places): ScopeRecord {
  const shared = record.layout.isShared ? undefined : readEjected(record.layout, places)?.shared;
  return shared === undefined ? record : { ...record, claims: parseLock(shared)?.claims ?? [] };
}
