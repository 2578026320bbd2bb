import { Outputs } from '../../host/output-disk.ts';
import { claudeFoldersOf } from '../../host/output-survey.ts';
import { type Layout, layoutOf, LOCAL_OUTPUTS } from '../../model/layout.ts';
import type { Places } from '../../model/places.ts';
import { type Scope, SCOPES } from '../../model/scope.ts';
import { homePartOf, readRecord, type ScopeRecord } from '../../plan/record.ts';

/** The Codex side of one run, read once. */
export interface Site {
  places: Places;
  outputs: Outputs;
  recordOf: (scope: Scope) => ScopeRecord;
  /** The records of every other scope that can share output with these, other projects' local scopes included. */
  recordsBeside: (scopes: Scope[]) => ScopeRecord[];
}

export function openSite(places: Places): Site {
  const outputs = new Outputs(places, claudeFoldersOf(places));
  const records = new Map<string, ScopeRecord>();
  const read = (scope: Scope, layout: Layout): ScopeRecord => {
    const record = records.get(layout.lock) ?? readRecord({ scope, layout }, outputs);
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
      .map((own) => homePartOf(read('local', { ...here, own, lock: `${own}/lock.json` })));
  };
  return {
    places,
    outputs,
    recordOf,
    recordsBeside: (scopes) => [
      ...SCOPES.filter((scope) => !scopes.includes(scope) && (places.project || scope === 'user')).map(recordOf),
      ...(scopes.some((scope) => scope !== 'project') ? otherProjects() : []),
    ],
  };
}
