import { type ConvertedScope, allValues } from '../model/converted.ts';
import { itemOf } from '../model/item.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { convertAgents } from './agents/index.ts';
import { askRelayServer, needsAskRelay } from './ask/index.ts';
import type { Context, Converter } from './converter.ts';
import { exclude } from './exclude.ts';
import { followsOf } from './follows.ts';
import { convertGrants } from './grants/index.ts';
import { convertHooks } from './hooks/index.ts';
import { convertInstructions } from './instructions/index.ts';
import { convertMemory } from './instructions/memory.ts';
import { ownPart } from './layouts/own-part.ts';
import { convertPackages, convertInheritance } from './layouts/packages.ts';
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

/** Gives each source item of one scope its outcome, and says what Codex is to get. */
export function convertScope(read: ScopeSetup, context: Context): ConvertedScope {
  const { target, existing, options, outer } = context;
  const whole = ownPart(read, context);
  const { setup, items: excludedItems } = exclude(whole, options.exclude ?? []);
  const ofKinds = allValues(CONVERTERS.map((convert) => convert(setup, context)));
  // Instructions come later because they carry what the other converters have to tell the model.
  const saidFurtherOut = outer.flatMap(({ converted }) => (converted?.isShared ? converted.guidance : []));
  const guidance = [...ofKinds.guidance, ...(target.introduce?.(ofKinds) ?? [])].filter(
    (paragraph) => !saidFurtherOut.includes(paragraph),
  );
  const own = allValues([
    { ...ofKinds, guidance },
    convertInstructions(setup, context, guidance),
    convertGrants(setup, context, ofKinds.skills),
  ]);
  const hasAskRelay = needsAskRelay(setup, own.table);
  const all = allValues([
    own,
    convertPackages(setup, context, own),
    convertInheritance(setup, context),
    hasAskRelay ? { servers: [askRelayServer(context)] } : {},
    { items: [...setup.unloaded.map((item) => itemOf(item, { outcome: item.outcome })), ...excludedItems] },
  ]);
  return {
    ...all,
    items: withManagedNotes(withTraits(withLeftovers(all.items, whole, context), whole), whole),
    setup,
    existing,
    options,
    isShared: target.isShared,
    follows: followsOf(setup, all.table, context),
    hasAskRelay,
  };
}
