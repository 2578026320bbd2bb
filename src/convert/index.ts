import { unique } from '../base/collections.ts';
import { itemOf } from '../model/item.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { TableParts } from '../model/table/table.ts';
import { convertAgents } from './agents/index.ts';
import type { Context, Converted, ConvertedScope, Converter } from './converter.ts';
import { exclude } from './exclude.ts';
import { convertGrants } from './grants/index.ts';
import { convertHooks } from './hooks/index.ts';
import { runtimeOutputs } from './hooks/runtime-outputs.ts';
import { withTwoFilesNote } from './hooks/two-files.ts';
import { convertInstructions } from './instructions/index.ts';
import { convertMemory } from './instructions/memory.ts';
import { convertLayout } from './layouts/index.ts';
import { ownPart } from './layouts/own-part.ts';
import { withWorktreeNotes } from './layouts/worktrees.ts';
import { withLeftovers } from './leftovers.ts';
import { withManagedNotes } from './managed.ts';
import { convertServers } from './mcp/index.ts';
import { convertPermissions } from './permissions/index.ts';
import { convertPlugins } from './plugins/index.ts';
import { convertSettings } from './settings/index.ts';
import { convertSkills } from './skills/index.ts';
import { convertTodoList } from './todo-list.ts';
import { withTraits } from './traits.ts';

const CONVERTERS: Converter[] = [
  convertHooks,
  convertPlugins,
  convertPermissions,
  convertSkills,
  convertAgents,
  convertServers,
  convertSettings,
  convertMemory,
  convertTodoList,
];

/** Gives each entry of one scope its item, and lists all that the scope wants on disk but its report. */
export function convertScope(read: ScopeSetup, context: Context): ConvertedScope {
  const whole = ownPart(read, context);
  const { setup, items: excludedItems } = exclude(whole, context.options.exclude ?? []);
  const parts: Converted[] = CONVERTERS.map((convert) => convert(setup, context));
  // Instructions come last because they carry what the other converters have to tell the model.
  const saidFurtherOut = context.outer?.flatMap(({ converted }) =>
    converted?.setup.scope === 'project' ? converted.guidance : [],
  );
  const guidance = parts.flatMap((part) => part.guidance ?? []).filter((one) => !saidFurtherOut?.includes(one));
  parts.push(convertInstructions(setup, context, guidance));
  parts.push(convertGrants(setup, context, joined(parts).written));
  parts.push(...convertLayout(setup, context, joined(parts)));

  const all = joined(parts);
  const runtime = runtimeOutputs(setup, context, all);
  const items = [
    ...withWorktreeNotes(all.items, context),
    ...setup.unloaded.map((item) => itemOf(item, { outcome: item.outcome })),
    ...excludedItems,
  ];
  return {
    ...all,
    setup,
    existing: context.existing,
    options: context.options,
    items: withManagedNotes(
      withTraits(withLeftovers(withTwoFilesNote(items, all.events, context), whole, context), whole),
      whole,
    ),
    outputs: [...all.outputs, ...runtime.outputs],
    hints: [...all.hints, ...runtime.hints],
    guidance,
  };
}

function joined(parts: Converted[]): Required<Converted> {
  return {
    items: parts.flatMap((part) => part.items),
    outputs: parts.flatMap((part) => part.outputs ?? []),
    table: joinedTable(parts),
    events: parts.flatMap((part) => part.events ?? []),
    skillNames: parts.flatMap((part) => part.skillNames ?? []),
    written: parts.flatMap((part) => part.written ?? []),
    hints: parts.flatMap((part) => part.hints ?? []),
    yielded: parts.flatMap((part) => part.yielded ?? []),
    guidance: parts.flatMap((part) => part.guidance ?? []),
  };
}

/** A row that two converters need is listed once. */
function joinedTable(parts: Converted[]): TableParts {
  const table: Record<string, unknown> = {};
  for (const [name, part] of parts.flatMap((one) => Object.entries(one.table ?? {}))) {
    const earlier = table[name];
    table[name] = Array.isArray(earlier) ? unique(earlier.concat(part ?? [])) : part;
  }
  return table;
}
