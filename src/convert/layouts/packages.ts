import { unique } from '../../base/collections.ts';
import { itemOf } from '../../model/item.ts';
import { textsOf } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { KeyOutput, Output } from '../../model/output.ts';
import { fromOutside } from '../../model/packages.ts';
import { settingValue, type Package, type ScopeSetup } from '../../model/setup.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import type { Context, Converted, ConvertedScope, Neighbour, WrittenSkill } from '../converter.ts';
import { claudeName } from '../mcp/names.ts';
import { pathForModel } from '../paths.ts';
import { rowFromOutside, skillList } from './distant-skills.ts';

/** What a project needs for the packages below it. `own` is what its other converters made. */
export function convertPackages(setup: ScopeSetup, context: Context, own: Required<Converted>): Converted {
  const { packages = [], outer = [] } = context;
  const sameScope = packages.filter(({ scope }) => scope === setup.scope);
  const convertedIn = (folder: string): ConvertedScope | undefined =>
    sameScope.find((one) => one.folder === folder)?.converted;
  const offers = outer.length === 0 ? offeredFromAbove(sameScope, own, context) : { items: [] };
  const rows = setup.packages.map(({ folder, hasSettings }) => {
    const { skills = [], agents = [] } = convertedIn(folder)?.setup ?? {};
    return { folder, hasSettings: hasSettings || undefined, skills: namesOf(skills), agents: namesOf(agents) };
  });
  return {
    ...offers,
    items: setup.packages.map((one) =>
      itemOf(one, { outcome: 'native', notes: notesOn(one, convertedIn(one.folder), own) }),
    ),
    table: { ...offers.table, packages: context.layout.programsIn === 'project' ? rows : [] },
  };
}

/** Whether a project around this one has a skill that is typed the same way. */
export function hasNamesakeFurtherOut(name: string, { outer = [] }: Context): boolean {
  return outer.some(({ converted }) => converted?.skillNames.includes(name));
}

/** What a package needs because of the projects around it. */
export function convertInheritance(setup: ScopeSetup, context: Context): Converted {
  const outer = context.outer ?? [];
  const nearest = outer.findLast(({ scope, converted }) => scope === setup.scope && converted?.outputs.length);
  if (context.layout.programsIn === 'project') return { items: [], outputs: replacedServers(setup, context) };
  if (!nearest?.converted) return { items: [] };

  // The home's entry reads one local table, so this one repeats the rows of what Codex finds further out.
  const { table, events } = nearest.converted;
  const [skills, agents] = [namesOf(setup.skills) ?? [], namesOf(setup.agents) ?? []];
  const inherited = (table.skills ?? []).filter(({ name }) => !skills.includes(name));
  return {
    items: [],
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
function replacedServers(setup: ScopeSetup, { outer = [], layout }: Context): Output[] {
  const names = new Set([...setup.servers.map(claudeName), ...textsOf(settingValue(setup, 'disabledMcpjsonServers'))]);
  return outer.flatMap(({ converted }) => {
    const replaced =
      converted?.table.servers?.filter(({ name }) => names.has(name)).map(({ codexName }) => codexName) ?? [];
    return (converted?.outputs ?? []).flatMap((output): Output[] =>
      output.type === 'key' && output.key[0] === 'mcp_servers' && replaced.includes(output.key[1] ?? '')
        ? [{ type: 'key', path: layout.config, key: output.key, value: { ...Object(output.value), enabled: false } }]
        : [],
    );
  });
}

/** Claude started above a package loads its skills once a file there is touched. */
function offeredFromAbove(packages: Neighbour[], own: Required<Converted>, context: Context): Converted {
  const offered = packages.map(({ folder, converted }) => ({
    folder,
    skills: converted?.written.filter(({ skill }) => skill.kind === 'skill' && skill.plugin === undefined) ?? [],
  }));
  const taken = new Set(own.written.map(typedName));
  const rows = offered.flatMap(({ folder, skills }) =>
    skills.map((skill): TableSkill => {
      const codexName = taken.has(typedName(skill)) ? `${folder}:${skill.row.name}` : skill.row.codexName;
      taken.add(typedName(skill));
      return { ...rowFromOutside(folder, skill.row), codexName, package: folder };
    }),
  );
  const instructions = offered.flatMap(({ folder, skills }) => {
    const pathOf = (file: string): string => pathForModel(fromOutside(folder, file), context);
    const lines = skillList(`These skills are for work under \`${folder}/\`.`, skills, pathOf);
    return lines.length > 0 ? [{ folder, lines, package: folder }] : [];
  });
  return {
    items: [],
    table: { skills: rows, instructions },
    events: rows.length > 0 ? ['UserPromptSubmit', 'PostToolUse', 'PostCompact'] : [],
  };
}

function notesOn({ hasSettings }: Package, converted: ConvertedScope | undefined, own: Required<Converted>): Note[] {
  const keysOf = (outputs: Output[]): KeyOutput[] => outputs.filter((output) => output.type === 'key');
  const overridden = new Set(keysOf(converted?.outputs ?? []).map(({ key }) => key.join('.')));
  const inherited = keysOf(own.outputs)
    .filter(({ item }) => hasSettings && item !== undefined && /^(setting|permission)\//.test(item))
    .map(({ key }) => key.join('.'))
    .filter((key) => !overridden.has(key));
  return [
    note('package-converted'),
    ...(inherited.length > 0 ? [note('package-inherits-config', inherited.join(', '))] : []),
    ...(converted?.setup.scope === 'project' && settingValue(converted.setup, 'claudeMdExcludes')
      ? [note('package-instruction-excludes')]
      : []),
  ];
}

function typedName({ row }: WrittenSkill): string {
  return row.codexName ?? row.name;
}

function namesOf(items: { name: string }[]): string[] | undefined {
  return items.length > 0 ? unique(items.map(({ name }) => name)).sort() : undefined;
}
