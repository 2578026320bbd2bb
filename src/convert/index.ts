// Runs the converters over one scope.
import { askRelayServer } from '../codex/launcher.ts';
import { type ConvertedScope, allValues } from '../model/converted.ts';
import { isGuardHook } from '../model/hooks.ts';
import { itemOf, type Item } from '../model/item.ts';
import { type ScopeSetup, isForeign } from '../model/setup.ts';
import { isGuardRule, needsToAsk } from '../model/table/guards.ts';
import { hasAskRule } from '../model/table/table.ts';
import { convertAgents } from './agents/index.ts';
import { toolLimits } from './agents/role.ts';
import type { Circumstances } from './converter.ts';
import { exclude } from './exclude.ts';
import { followsOf } from './follows.ts';
import { convertGrants } from './grants.ts';
import { convertTodoList } from './hooks/differences.ts';
import { convertHooks } from './hooks/index.ts';
import { convertInstructions, convertMemory } from './instructions.ts';
import { withLeftovers } from './leftovers.ts';
import { withManagedNotes } from './managed.ts';
import { convertServers } from './mcp/index.ts';
import { ownPart, convertPackages, convertInheritance } from './packages.ts';
import { convertPermissions } from './permissions.ts';
import { convertPlugins } from './plugins.ts';
import { convertSettings } from './settings.ts';
import { convertSkills } from './skills/index.ts';

/** Gives each source item of one scope its outcome, and says what Codex is to get. */
export function convertScope(read: ScopeSetup, around: Circumstances): ConvertedScope {
  const { target, existing, options, outer } = around;
  const whole = ownPart(read, around);
  const { setup, items: excludedItems } = exclude(whole, options.exclude ?? []);
  const context = { ...around, setup };
  const servers = convertServers(context);
  const ofKinds = allValues([
    convertHooks(context, servers.table.servers),
    convertPlugins(context),
    convertPermissions(context),
    convertSkills(context),
    convertAgents(context),
    servers,
    convertSettings(context),
    convertMemory(context),
    convertTodoList(context),
  ]);
  // Instructions come later because they carry what the other converters have to tell the model.
  const saidFurtherOut = outer.flatMap(({ converted }) => (converted?.isShared ? converted.guidance : []));
  const guidance = [...ofKinds.guidance, ...(target.introduce?.(ofKinds) ?? [])].filter(
    (paragraph) => !saidFurtherOut.includes(paragraph),
  );
  const own = allValues([
    { ...ofKinds, guidance },
    convertInstructions(context, guidance),
    convertGrants(context, ofKinds.skills),
  ]);
  const hasAskRelay = hasAskRule(own.table) || (own.table.hooks ?? []).some(needsToAsk);
  const all = allValues([
    own,
    convertPackages(context, own),
    convertInheritance(context),
    hasAskRelay ? { servers: [askRelayServer(target)] } : {},
    { items: [...setup.unloaded.map((item) => itemOf(item, { outcome: item.outcome })), ...excludedItems] },
  ]);
  return {
    ...all,
    items: withManagedNotes(withTraits(withLeftovers(all.items, { ...context, setup: whole }), whole), whole),
    setup,
    existing,
    options,
    isShared: target.isShared,
    follows: followsOf(all.table, context),
    hasAskRelay,
  };
}

/** Adds what the views must know of an item's source, whatever became of it. */
function withTraits(items: Item[], setup: ScopeSetup): Item[] {
  const { hooks, permissions, agents } = setup;
  const limited = agents.filter((agent) => Object.keys(toolLimits(agent)).length > 0);
  const guards = [...hooks.filter(isGuardHook), ...permissions.filter(isGuardRule), ...limited];
  const guardIds = new Set(guards.map(({ id }) => id));
  return items.map((item) => ({ isGuard: guardIds.has(item.id), isForeign: isForeign(item, setup), ...item }));
}
