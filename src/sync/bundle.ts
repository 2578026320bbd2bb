// The destination of `bundle`: one folder with one lock, planned and written as a project's output is.
import { parse } from 'jsonc-parser';
import { textAt } from '../base/disk.ts';
import { commit } from './write.ts';
import { MARKETPLACE_FILE, marketplaceLayout } from '../model/bundle.ts';
import type { ChangedItem } from '../model/changed-item.ts';
import type { Item } from '../model/item.ts';
import { nonEmptyText, objectAt } from '../base/json.ts';
import type { Places } from '../model/places.ts';
import type { Change, Wanted } from '../model/plan.ts';
import { changedSinceLock } from './plan/changed-items.ts';
import { planChanges } from './plan/changes.ts';
import { readRecord } from './plan/ledger.ts';
import { readOptions, type StoredOptions } from './options.ts';
import { readOutputState } from './destination.ts';
import { transactionOf } from './transaction.ts';

export interface BundleDestination {
  /** The source paths that fed the last run. */
  earlierSources: string[];
  /** The name of the marketplace that the last run wrote. */
  earlierName?: string;
  storedOptions: StoredOptions;
  plan(wanted: Wanted, items: Item[], force: boolean): { changes: Change[]; changedItems: ChangedItem[] };
  write(changes: Change[]): void;
}

/** `places.project` is the folder that gets the marketplace. It need not exist. */
export function openBundleDestination(places: Places, version: string): BundleDestination {
  const state = readOutputState(places);
  const disk = state.outputs;
  const record = readRecord({ scope: 'project', layout: marketplaceLayout() }, disk);
  return {
    earlierSources: record.lock?.sources ?? [],
    earlierName: record.lock && nameIn(textAt(disk.absolute(MARKETPLACE_FILE))),
    storedOptions: readOptions('project', places, record.layout),
    plan(wanted, items, force) {
      const parts = [{ wanted, record, isLockLost: false }];
      const changes = planChanges({ parts, outside: [], disk, version, force });
      return { changes, changedItems: changedSinceLock(record, disk, items, changes) };
    },
    write: (changes) =>
      commit(disk, transactionOf({ ...state, recordOf: () => record, recordsBeside: () => [] }, changes)),
  };
}

function nameIn(marketplace: string = ''): string | undefined {
  return nonEmptyText(objectAt(parse(marketplace)).name);
}
