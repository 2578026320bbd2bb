import { unique } from '../../base/collections.ts';
import { textsOf } from '../../base/json.ts';
import {
  type ConvertedScope,
  type Neighbour,
  skillList,
  type Values,
  type CodexServer,
} from '../../model/converted.ts';
import { itemOf } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { fromOutside } from '../../model/packages.ts';
import { settingValue, type Package, type ScopeSetup } from '../../model/setup.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import type { Context, Converted } from '../converter.ts';
import { claudeName } from '../mcp/names.ts';

/** What a project needs for the packages below it. `own` is what its other converters made. */
export function convertPackages(setup: ScopeSetup, context: Context, own: Values): Converted {
  const { packages, outer } = context;
  const sameScope = packages.filter(({ scope }) => scope === setup.scope);
  const convertedIn = (folder: string): ConvertedScope | undefined =>
    sameScope.find((one) => one.folder === folder)?.converted;
  const offers = outer.length === 0 ? offeredFromAbove(sameScope, own, context) : {};
  const rows = setup.packages.map(({ folder, hasSettings }) => {
    const { skills = [], agents = [] } = convertedIn(folder)?.setup ?? {};
    return { folder, hasSettings: hasSettings || undefined, skills: namesOf(skills), agents: namesOf(agents) };
  });
  return {
    ...offers,
    items: setup.packages.map((one) =>
      itemOf(one, { outcome: 'native', notes: notesOn(one, convertedIn(one.folder), own) }),
    ),
    table: { ...offers.table, packages: context.target.hasOwnConfig ? rows : [] },
  };
}

/** Whether a project around this one has a skill that is typed the same way. */
export function hasNamesakeFurtherOut(name: string, { outer }: Context): boolean {
  return outer.some(({ converted }) => converted?.skills.some((skill) => skill.name === name));
}

/** What a package needs because of the projects around it. */
export function convertInheritance(setup: ScopeSetup, context: Context): Converted {
  if (context.target.hasOwnConfig) return { servers: replacedServers(setup, context) };
  const nearest = context.outer.findLast(({ scope, converted }) => scope === setup.scope && converted);
  if (!nearest?.converted) return {};

  // The home's entry reads one local table, so this one repeats the rows of what Codex finds further out.
  const { table, events } = nearest.converted;
  const [skills, agents] = [namesOf(setup.skills) ?? [], namesOf(setup.agents) ?? []];
  const inherited = (table.skills ?? []).filter(({ name }) => !skills.includes(name));
  return {
    table: {
      skills: inherited.map((row) => rowFromOutside(nearest.folder, row)),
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
function replacedServers(setup: ScopeSetup, { outer }: Context): CodexServer[] {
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

function notesOn({ hasSettings }: Package, converted: ConvertedScope | undefined, own: Values): Note[] {
  const overridden = new Set(converted?.config.map(({ key }) => key.join('.')));
  const inherited = own.config
    .filter(({ item }) => hasSettings && item !== undefined && /^(setting|permission)\//.test(item))
    .map(({ key }) => key.join('.'))
    .filter((key) => !overridden.has(key));
  return [
    note('package-converted'),
    ...(inherited.length > 0 ? [note('package-inherits-config', inherited.join(', '))] : []),
    ...(converted?.isShared && settingValue(converted.setup, 'claudeMdExcludes')
      ? [note('package-instruction-excludes')]
      : []),
  ];
}

/** A row of the project in `folder`, for the table of the one that sees it from there. */
function rowFromOutside(folder: string, row: TableSkill): TableSkill {
  return { ...row, file: fromOutside(folder, row.file), folder: row.folder && fromOutside(folder, row.folder) };
}

function namesOf(items: { name: string }[]): string[] | undefined {
  return items.length > 0 ? unique(items.map(({ name }) => name)).sort() : undefined;
}

/** Codex would apply a rules file in the packages too, where Claude has other rules. */
export function hasPackageWithOwnRules(setup: ScopeSetup, { packages }: Context): boolean {
  return setup.packages.some(({ hasSettings, folder }) => hasSettings && packages.some((one) => one.folder === folder));
}
