import { itemOf } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';

export function convertAgents(setup: ScopeSetup, _context: Context): Converted {
  return { items: setup.agents.map((entry) => itemOf(entry, { outcome: 'manual', notes: [note('no-converter')] })) };
}
