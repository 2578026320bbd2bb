import { posix } from 'node:path';
import { itemOf } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';

/** The table holds only the folder. The runtime reads the index when a conversation or a subagent starts. */
export function convertMemory({ memories: [memory] }: ScopeSetup, context: Context): Converted {
  if (!memory) return {};
  const { path } = memory.source;
  const notes = [note('instruction-memory-read-live')];
  return {
    items: [itemOf(memory, { outcome: 'wrapped', into: ['table'], needs: [path], notes })],
    table: { memory: { folder: posix.dirname(context.target.forTable(path)) } },
    events: ['SessionStart', 'SubagentStart'],
  };
}
