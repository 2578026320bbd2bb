import { layoutOf } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import type { Change } from '../model/plan.ts';
import { ignoredOutput } from '../verify/ignored-output.ts';
import { warn } from './console.ts';

/** Of the files that a run creates. `isQuick` asks only on a first run, and about one file of each kind. */
export function warnOfIgnoredOutput(places: Places, changes: Change[], { isQuick }: { isQuick: boolean }): void {
  const created = changes
    .filter(({ scope, action }) => scope === 'project' && action === 'create')
    .map(({ path }) => path);
  if (isQuick && !created.includes(layoutOf('project').lock)) return;
  const samples = new Map(created.map((path) => [isQuick ? path.split('/', 2).join('/') : path, path]));
  const found = ignoredOutput(places, [...samples.values()]);
  if (found) warn(`${found.message} ${found.fix}`);
}
