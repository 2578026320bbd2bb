// Monorepos. Codex started in a package loads the output of each project from the git root down, so each item is
// converted once. It lists no skill from below, so the runtime offers those.
import { textsOf } from '../base/json.ts';
import {
  allValues,
  type Neighbour,
  type ConvertedScope,
  skillList,
  type Values,
  type CodexServer,
} from '../model/converted.ts';
import { type Notes, type SourceItem, itemOf } from '../model/item.ts';
import { note } from '../model/notes/index.ts';
import { sourceKey, fromOutside } from '../model/packages.ts';
import { filterSourceItems, type ScopeSetup, settingValue, type Package } from '../model/setup.ts';
import type { TableSkill } from '../model/table/parts.ts';
import { sortedList, listNote, type Circumstances, type Context, type Converted } from './converter.ts';
import { claudeName } from './mcp/names.ts';

/** Codex finds these in the outer project's output by itself. */
const INHERITED_KINDS = ['skill', 'command', 'agent', 'mcp'];

/** The setup without what its packages, or the projects around it, convert. */
export function ownPart(setup: ScopeSetup, { outer, packages, target }: Circumstances): ScopeSetup {
  const folders = new Set(packages.map(({ folder }) => folder));
  const theirs = new Map(
    outer.flatMap(({ folder, converted }) => converted?.items.map((item) => [itemIdentity(item, folder), item]) ?? []),
  );
  const unloaded = new Set<SourceItem>(setup.unloaded);
  const nested = new Set<SourceItem>(setup.skills.filter(({ nestedIn }) => folders.has(nestedIn ?? '')));

  const isTheirs = (item: SourceItem): boolean => {
    if (nested.has(item)) return true;
    if (outer.length === 0) return false;
    if (item.kind === 'package') return !folders.has(item.source.path);
    if (unloaded.has(item) && item.source.path.startsWith('../')) return true;
    // Only one local table is in force, so that one repeats the outer instructions. Every project's entries run.
    if (target.hasOwnConfig && (item.kind === 'instruction' || item.kind === 'rule')) return true;
    const same = theirs.get(itemIdentity(item, '.'));
    if (same === undefined) return false;
    // What only the outer settings switch off is on in the package.
    const isInherited = INHERITED_KINDS.includes(item.kind) && same.outcome !== 'skipped';
    return isInherited || unloaded.has(item) || same.isExcluded === true;
  };
  const own = filterSourceItems(setup, (item) => !isTheirs(item));
  if (outer.length === 0 || !target.hasOwnConfig) return own;
  const owners = new Set([...own.skills, ...own.agents].map(({ id }) => id));
  return { ...own, hooks: own.hooks.filter(({ owner }) => !owner || owners.has(owner.id)) };
}

/** Each project has its own copy of a plugin. */
function itemIdentity(item: SourceItem, folder: string): string {
  return item.plugin === undefined ? sourceKey(folder, item) : item.id;
}

/** What a project needs for the packages below it. `own` is what its other converters made. */
export function convertPackages(context: Context, own: Values): Converted {
  const { setup, packages, outer } = context;
  const sameScope = packages.filter(({ scope }) => scope === setup.scope);
  const parts = setup.packages.map((one): Converted => {
    const { folder, hasSettings } = one;
    const converted = sameScope.find((other) => other.folder === folder)?.converted;
    const namesIn = (list: 'skills' | 'agents'): string[] | undefined =>
      sortedList(converted?.setup[list].map(({ name }) => name) ?? []);
    const row = { folder, hasSettings: hasSettings || undefined, skills: namesIn('skills'), agents: namesIn('agents') };
    return {
      items: [itemOf(one, { outcome: 'native', notes: packageNotes(one, converted, own) })],
      table: { packages: context.target.hasOwnConfig ? [row] : [] },
    };
  });
  return allValues([...parts, outer.length === 0 ? offeredFromAbove(sameScope, own, context) : {}]);
}

/** Whether a project around this one has a skill that is typed the same way. */
export function hasNamesakeFurtherOut(name: string, { outer }: Context): boolean {
  return outer.some(({ converted }) => converted?.skills.some((skill) => skill.name === name));
}

/** What a package needs because of the projects around it. */
export function convertInheritance(context: Context): Converted {
  const { setup } = context;
  if (context.target.hasOwnConfig) return { servers: replacedServers(context) };
  const nearest = context.outer.findLast(({ scope, converted }) => scope === setup.scope && converted);
  if (!nearest?.converted) return {};

  // The home's entry reads one local table, so this one repeats the rows of what Codex finds further out.
  const { table, events } = nearest.converted;
  const [skills, agents] = [setup.skills.map(({ name }) => name), setup.agents.map(({ name }) => name)];
  return {
    table: {
      skills: table.skills
        ?.filter(({ name }) => !skills.includes(name))
        .map((row) => rowFromOutside(nearest.folder, row)),
      agents: table.agents?.filter(({ name }) => !agents.includes(name)),
      servers: table.servers?.filter(({ name }) => !setup.servers.map(claudeName).includes(name)),
      worktreeInstructions: table.worktreeInstructions,
    },
    events,
  };
}

/**
 * Codex would merge two servers of one name, so the package's has another, and the outer one is switched off,
 * as is one that the package disables.
 * Its whole table is repeated, since half of one stops Codex where only the package is trusted.
 */
function replacedServers({ setup, outer }: Context): CodexServer[] {
  const names = new Set([...setup.servers.map(claudeName), ...textsOf(settingValue(setup, 'disabledMcpjsonServers'))]);
  return outer.flatMap(({ converted }) => {
    const replaced =
      converted?.table.servers?.filter(({ name }) => names.has(name)).map(({ codexName }) => codexName) ?? [];
    const servers = converted?.servers.filter(({ name }) => replaced.includes(name)) ?? [];
    return servers.map(({ name, keys }) => ({ name, keys: { ...keys, enabled: false } }));
  });
}

/** Claude started above a package loads its skills once a file there is touched. */
function offeredFromAbove(packages: Neighbour[], own: Values, context: Context): Converted {
  const offered = packages.map(({ folder, converted }) => ({
    folder,
    skills: converted?.skills.filter(({ source }) => source.kind === 'skill' && source.plugin === undefined) ?? [],
  }));
  const taken = new Set(own.skills.map(({ name }) => name));
  const rows = offered.flatMap(({ folder, skills }) =>
    skills.map((skill): TableSkill => {
      const codexName = taken.has(skill.name) ? `${folder}:${skill.row.name}` : skill.row.codexName;
      taken.add(skill.name);
      return { ...rowFromOutside(folder, skill.row), codexName, package: folder };
    }),
  );
  const instructions = offered.flatMap(({ folder, skills }) => {
    const pathOf = (file: string): string => context.target.forModel(fromOutside(folder, file));
    const lines = skillList(`These skills are for work under \`${folder}/\`.`, skills, pathOf);
    return lines.length > 0 ? [{ folder, lines, package: folder }] : [];
  });
  return {
    table: { skills: rows, instructions },
    events: rows.length > 0 ? ['UserPromptSubmit', 'PostToolUse', 'PostCompact'] : [],
  };
}

function packageNotes({ hasSettings }: Package, converted: ConvertedScope | undefined, own: Values): Notes {
  const overridden = new Set(converted?.config.map(({ key }) => key.join('.')));
  const inherited = own.config
    .filter(({ item }) => hasSettings && item !== undefined && /^(setting|permission)\//.test(item))
    .map(({ key }) => key.join('.'))
    .filter((key) => !overridden.has(key));
  const excludes = converted?.isShared && settingValue(converted.setup, 'claudeMdExcludes');
  return [
    note('package-converted'),
    listNote('package-inherits-config', inherited),
    Boolean(excludes) && note('package-instruction-excludes'),
  ];
}

/** A row of the project in `folder`, for the table of the one that sees it from there. */
function rowFromOutside(folder: string, row: TableSkill): TableSkill {
  return { ...row, file: fromOutside(folder, row.file), folder: row.folder && fromOutside(folder, row.folder) };
}

/** Codex would apply a rules file in the packages too, where Claude has other rules. */
export function hasPackageWithOwnRules({ setup, packages }: Context): boolean {
  return setup.packages.some(({ hasSettings, folder }) => hasSettings && packages.some((one) => one.folder === folder));
}
