// What is left of a scope's bookkeeping after `eject`.
import type { ScopeOutput } from '../../model/converted.ts';
import { EJECTED_VERSION, type EjectedRecord } from '../../model/ejection.ts';
import { programsOf, type Layout } from '../../model/layout.ts';
import { isConverted } from '../../model/outcome.ts';
import { lockText, parseLock } from '../plan/lock.ts';

/** The table says which of these there are now. */
const IN_THE_TABLE = ['hook', 'permission'];

export function recordText(
  { items, outputs }: ScopeOutput,
  shape: Partial<EjectedRecord>,
  layout: Layout,
  lockSource: string,
): string {
  const lock = layout.isShared ? undefined : parseLock(lockSource);
  const sharedPaths = [layout.hooks, layout.config, ...programsOf(layout)];
  const claims = lock?.claims.filter(({ path }) => sharedPaths.includes(path)) ?? [];
  const record: EjectedRecord = {
    version: EJECTED_VERSION,
    ...shape,
    items: items
      .filter(({ kind, outcome }) => isConverted(outcome) && !IN_THE_TABLE.includes(kind))
      .map(({ id, kind, outcome, targets }) => ({ id, kind, outcome, targets })),
    outputs: outputs.flatMap((output): EjectedRecord['outputs'] => {
      if (output.type === 'key') return [{ type: 'key', path: output.path, key: output.key, item: output.item }];
      return output.type === 'hookEntry' ? [output] : [];
    }),
    shared: lock && lockText({ ...lock, claims, found: [], sources: [], yielded: [], items: [] }),
  };
  return `${JSON.stringify(record, null, 2)}\n`;
}
