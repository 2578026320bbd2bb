import type { Output } from '../../model/output.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';

/** The runtime, its table and its hook entries. A scope that needs none gets none. */
export function runtimeOutputs(
  _setup: ScopeSetup,
  _context: Context,
  _needs: Required<Pick<Converted, 'table' | 'events'>>,
): Output[] {
  return [];
}
