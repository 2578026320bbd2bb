// The tables of bundles. Each announces its own as a conversation starts, so that every entry knows the others.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import { slashed } from '../../base/paths.ts';
import { bundleLayout } from '../../model/bundle.ts';
import type { Table } from '../../model/table/table.ts';
import type { SessionState } from '../invocation.ts';
import { OWNER_ONLY } from '../state.ts';
import { readTable, RESTORE } from '../tables.ts';

const ANNOUNCED = 'bundles';

/** The table of the bundle that is installed in `root`, with absolute paths. */
export function readBundleTable(root: string): Table {
  try {
    const table = readTable(join(root, bundleLayout('.').table), 'user', () => true);
    const inJson = (path: string): string => JSON.stringify(`${path}/`).slice(0, -1);
    const [expected, real] = [inJson(table?.bundle?.root ?? root), inJson(slashed(root))];
    const placed = JSON.parse(JSON.stringify(table).replaceAll(expected, () => real)) as Table;
    return { ...placed, bundle: placed.bundle && { ...placed.bundle, installedIn: root } };
  } catch (error) {
    throw new Error(messageOf(error).replace(RESTORE, 'Install the plugin again.'), { cause: error });
  }
}

/** The bundles whose entries run in this conversation, without the one in `own`, which is announced to them. */
export function otherBundles(state: SessionState, own: string | undefined): Table[] {
  const roots = unique(textAt(join(state.folder, ANNOUNCED))?.split('\n').filter(Boolean) ?? []);
  if (own !== undefined && !roots.includes(own)) announce(state, own);
  return roots.flatMap((root) => {
    try {
      return root === own ? [] : readBundleTable(root);
    } catch {
      // It was updated or removed since. A damaged one is reported by its own entry.
      return [];
    }
  });
}

function announce(state: SessionState, root: string): void {
  try {
    appendFileSync(state.path(ANNOUNCED), `${root}\n`, OWNER_ONLY);
  } catch {
    // The bundle works alone too.
  }
}
