// How values become files, keys and entries. A target puts together the parts that it needs.
import { posix } from 'node:path';
import { agentsMdText } from '../codex/agents-md.ts';
import { roleFile } from '../codex/agents.ts';
import { keyOutputs } from '../codex/config-keys.ts';
import { rulesFile } from '../codex/rules.ts';
import { GENERATED_MARK, SKILL_FILE, skillFile } from '../codex/skills.ts';
import type { CodexSkill, ConvertedScope, Values } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import type { Item } from '../model/item.ts';
import { CODEX_HOME, LOCAL_FOLDER, REPOSITORY_ROOT, type Layout, type OutputPath } from '../model/layout.ts';
import { linkContent, type FileOutput, type Output } from '../model/output.ts';
import { pluginFolderName } from '../model/table/parts.ts';
import type { Target, TargetTraits } from '../model/target.ts';

/** A target before it has said how it renders. */
export type Place = Omit<Target, 'render' | 'finish'>;

/** The traits that follow from a layout and from what is there. `forTable` spells a path for the table. */
export function traitsOfLayout(
  layout: Layout,
  { skillsRoot, skillPrefix, takenSkillFolders }: Existing,
  forTable: TargetTraits['forTable'] = (path) => path,
): Omit<Place, 'forModel' | 'launcher'> {
  return {
    layout,
    isShared: layout.isShared,
    isEverywhere: layout.programsIn !== 'project',
    hasOwnConfig: true,
    takesPrefixRules: layout.rules !== undefined,
    agentsMd: layout.agentsMd,
    skillPrefix,
    takenSkillFolders: [...takenSkillFolders, LOCAL_FOLDER],
    skillFolder: (name) => `${skillsRoot}/${name}`,
    agentFile: (name) => `${layout.agents}/${name}.toml`,
    pluginRoot({ name, folder, files }) {
      // A copy made with --plugin is its own source.
      if (folder.startsWith(`${layout.plugins}/`)) return folder;
      return files ? `${layout.plugins}/${pluginFolderName(name)}` : forTable(folder);
    },
    forTable,
  };
}

/** Shared output holds no absolute path, so it leaves that to the model's shell. */
export function throughShell(path: string, fromGitRoot: string): string {
  if (path.startsWith(`${CODEX_HOME}/`)) return `\${CODEX_HOME:-$HOME/.codex}${path.slice(CODEX_HOME.length)}`;
  const inRepository = posix.join(fromGitRoot, path);
  return inRepository === '.' ? REPOSITORY_ROOT : `${REPOSITORY_ROOT}/${inRepository}`;
}

/** The files that belong to one item each. `marks` are the comment lines that open a skill's or an agent's. */
export function itemFiles(values: Values, place: Place, marks: string[] = [GENERATED_MARK]): FileOutput[] {
  const { plugins, skills, agents } = values;
  const copies = plugins.flatMap((plugin) => {
    const root = place.pluginRoot(plugin);
    return (plugin.files ?? []).map(({ path, bytes: content, isExecutable, isPrivate }): FileOutput => {
      const file = `${root}/${path}`;
      return { type: 'file', role: 'pluginFile', path: file, item: plugin.id, content, isExecutable, isPrivate };
    });
  });
  const roles = agents.map(({ item, fileName, role, isPrivate }): FileOutput => {
    const content = roleFile(role, marks);
    return { type: 'file', role: 'agent', path: place.agentFile(fileName), item, content, isPrivate };
  });
  return [...copies, ...skills.flatMap((skill) => skillFiles(skill, place, marks)), ...roles];
}

function skillFiles({ source: { id: item }, folder }: CodexSkill, place: Place, marks: string[]): FileOutput[] {
  if (!folder) return [];
  const root = place.skillFolder(folder.name);
  const files = folder.files.map((file): FileOutput => {
    const path = file.path ? `${root}/${file.path}` : root;
    return 'leadsTo' in file
      ? { type: 'file', role: 'link', path, item, content: linkContent(linkText(path, file.leadsTo, place)) }
      : { type: 'file', role: 'skillFile', path, item, content: file.bytes, isExecutable: file.isExecutable };
  });
  if (!folder.page) return files;
  const { frontmatter, text, isPrivate } = folder.page;
  const content = skillFile(frontmatter, text, marks);
  return [{ type: 'file', role: 'skill', path: `${root}/${SKILL_FILE}`, item, content, isPrivate }, ...files];
}

function linkText(link: OutputPath, source: string, place: Place): string {
  if (!place.isShared) return place.forTable(source);
  // Any folder will do as the project's root, if it is as deep as the source may climb.
  const root = '/_'.repeat(source.split('/').length);
  return posix.relative(posix.join(root, posix.dirname(link)), posix.join(root, source));
}

/** What goes into the files that many items share: the config, the hooks file, the rules and `AGENTS.md`. */
export function sharedParts(values: Values, layout: Layout): Output[] {
  const { config, servers, hooks, prefixRules, agentsMd, items } = values;
  const outputs: Output[] = [
    ...keyOutputs(config, servers, layout.config),
    ...hooks.map((hook): Output => ({ type: 'hookEntry', path: layout.hooks, name: hook.item, ...hook })),
  ];
  if (layout.rules && prefixRules.length > 0)
    outputs.push({ type: 'file', role: 'rules', path: layout.rules, content: rulesFile(prefixRules) });
  if (layout.agentsMd && agentsMd) {
    const first = items.find(({ kind, into }) => kind !== 'setting' && into?.includes('agentsMd'));
    outputs.push({ type: 'block', path: layout.agentsMd, text: agentsMdText(agentsMd), item: first?.id });
  }
  return outputs;
}

/** The items, each with the files that hold it. */
export function locatedItems({ items, skills, agents, plugins }: ConvertedScope, place: Place): Item[] {
  const own = new Map<string, OutputPath[]>(plugins.map((plugin) => [plugin.id, [place.pluginRoot(plugin)]]));
  for (const { source, folder, row } of skills) if (folder) own.set(source.id, [row.file]);
  for (const { item, fileName } of agents) own.set(item, [...(own.get(item) ?? []), place.agentFile(fileName)]);
  return items.map((item) => {
    const shared = item.into?.flatMap((file) => place.layout[file] ?? []) ?? [];
    return { ...item, targets: [...item.targets, ...(own.get(item.id) ?? []), ...shared] };
  });
}
