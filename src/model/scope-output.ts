import type { Item } from './item.ts';
import type { Options } from './options.ts';
import type { Output } from './output.ts';
import type { ScopeSetup } from './setup.ts';
import type { TableParts } from './table/table.ts';

/** One scope, as converted. */
export interface ScopeOutput {
  setup: ScopeSetup;
  options: Options;
  items: Item[];
  outputs: Output[];
  table: TableParts;
}
