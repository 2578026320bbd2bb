import { collect } from '../model/collections.ts';
import { itemOf } from '../model/item.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { TableParts } from '../model/table/index.ts';
import { convertAgents } from './agents/index.ts';
import type { Context, Converted, ConvertedScope, Converter } from './converter.ts';
import { exclude } from './exclude.ts';
import { convertHooks } from './hooks/index.ts';
import { runtimeOutputs } from './hooks/runtime-outputs.ts';
import { convertInstructions } from './instructions/index.ts';
import { withLeftovers } from './leftovers.ts';
import { convertServers } from './mcp/index.ts';
import { convertPermissions } from './permissions/index.ts';
import { convertPlugins } from './plugins/index.ts';
import { convertSettings } from './settings/index.ts';
import { convertSkills } from './skills/index.ts';

const CONVERTERS: Converter[] = [
  convertHooks,
  convertPlugins,
  convertPermissions,
  convertSkills,
  convertAgents,
  convertServers,
  convertSettings,
];

/** Gives each entry of one scope its item, and lists all that the scope wants on disk but its report. */
export function convertScope(whole: ScopeSetup, context: Context, excluded: string[]): ConvertedScope {
  const { setup, items: excludedItems } = exclude(whole, excluded);
  const parts: Converted[] = CONVERTERS.map((convert) => convert(setup, context));
  // Instructions come last because they carry what the other converters have to tell the model.
  const guidance = parts.flatMap((part) => part.guidance ?? []);
  parts.push(convertInstructions(setup, context, guidance));

  const items = [
    ...collect(parts, (part) => part.items),
    ...setup.unloaded.map((entry) => itemOf(entry, { outcome: entry.outcome })),
    ...excludedItems,
  ];
  const table: TableParts = Object.assign({}, ...parts.map((part) => part.table));
  const events = parts.flatMap((part) => part.events ?? []);
  return {
    setup,
    existing: context.existing,
    items: withLeftovers(items, whole, context),
    outputs: [...collect(parts, (part) => part.outputs), ...runtimeOutputs(setup, context, { table, events })],
    table,
    events,
    yielded: parts.flatMap((part) => part.yielded ?? []),
    guidance,
  };
}
