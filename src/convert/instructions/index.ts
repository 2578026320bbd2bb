import { itemOf } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';

export function convertInstructions(setup: ScopeSetup, _context: Context, _guidance: string[]): Converted {
  return {
    items: setup.instructions.map((entry) => itemOf(entry, { outcome: 'manual', notes: [note('no-converter')] })),
  };
}
