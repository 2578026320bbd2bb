// Which skill a typed `$name` means, and what its placeholders stand for.
import { dirname, resolve } from 'node:path';
import { unique } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { foldersUp } from '../../base/paths.ts';
import type { Bindings } from '../../claude/rules/template.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { LOCAL_FOLDER } from '../../model/layout.ts';
import { skillFolderName, type TableSkill } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import { isPluginEnabled, pluginVariables } from './environment.ts';
import type { Invocation } from './invocation.ts';

export interface Listing {
  skill: TableSkill;
  table: Table;
}

export interface TypedSkill {
  /** The name as it was typed, and what follows it. */
  word: string;
  args: string;
  /** Claude's name. */
  name: string;
  /** Claude's `command_source`. */
  source: string;
  /** Its rows in all tables, weakest first. None for a skill that needs no runtime. */
  listings: Listing[];
  /** False when Codex finds no skill of the typed name, or two, and so gives the model no text. */
  isLoadedByCodex: boolean;
}

/** `$name`, or the link that Codex's skill picker may write for it, at the start of a prompt. */
const TYPED = /^\s*(?:\[\$([^\]\s]+)\]\([^)\n]*\)|\$(\S+))(?:\s+|$)/;

/** The skill that the prompt starts, or why it is refused. */
export function typedSkill(invocation: Invocation, prompt: string): TypedSkill | string | undefined {
  const [start, linked, word = linked] = TYPED.exec(prompt) ?? [];
  if (start === undefined || word === undefined) return undefined;
  const typed = { word, args: prompt.slice(start.length).trimEnd() };
  const listed = listingsIn(invocation);
  const exact = listed.filter(({ skill }) => typedName(skill) === word);
  const fileOf = ({ skill }: Listing): string => invocation.resolve(skill.file);
  const roots = rootsOf(invocation);
  const unlisted = filesNamed([...roots.project, ...roots.user], word).filter(
    (file) => !listed.some((listing) => fileOf(listing) === file),
  );
  const files = unique([...exact.map(fileOf), ...unlisted]);
  const matching = files.length > 0 ? exact : listed.filter(({ skill }) => skill.aliases?.includes(word));
  const listings = matching.filter(({ skill, table }) => isPluginEnabled(invocation, table, skill.plugin));
  const [first] = listings;
  if (!first) {
    if (exact[0]) return `The plugin ${exact[0].skill.plugin} is switched off here by enabledPlugins.`;
    if (files.length === 0) return undefined;
    const isOfProject = files.some((file) => roots.project.some((root) => file.startsWith(root)));
    const source = isOfProject ? 'projectSettings' : 'userSettings';
    return { ...typed, name: word, source, listings, isLoadedByCodex: true };
  }
  if (listings.some(({ skill }) => skill.name !== first.skill.name)) {
    const choices = unique(listings.map(({ skill }) => `$${typedName(skill)}`));
    return `$${word} could mean ${choices.join(' or ')}. Type the full name.`;
  }
  const isLoadedByCodex = files.length === 1 && files.every((file) => !isOutOfSight(file, invocation));
  return { ...typed, name: first.skill.name, source: commandSource(first), listings, isLoadedByCodex };
}

/** The `SKILL.md` of each `$name` in a prompt. */
export function mentionedSkillFiles(invocation: Invocation, prompt: string): string[] {
  const { project, user } = rootsOf(invocation);
  const bundled = invocation.all.flatMap(({ bundle }) =>
    bundle?.installedIn ? bundleLayout(bundle.installedIn).skillRoots : [],
  );
  return unique(prompt.match(/(?<=\$)[\w:-]*\w/g) ?? []).flatMap((word) => [
    ...listingsIn(invocation)
      .filter(({ skill }) => typedName(skill) === word || skill.aliases?.includes(word))
      .map(({ skill }) => invocation.resolve(skill.file)),
    ...filesNamed([...project, ...user], word),
    ...filesNamed(bundled, word.replace(/^.*:/, '')),
  ]);
}

/** Prompt hooks tell a command from a question by its leading `/`. */
export function asTypedInClaude({ name, args }: TypedSkill): string {
  return `/${name} ${args}`.trimEnd();
}

export function commandSource({ skill, table }: Listing): string {
  if (skill.plugin) return 'plugin';
  return table.scope === 'user' ? 'userSettings' : 'projectSettings';
}

export function listingsIn({ all }: Invocation): Listing[] {
  return all.flatMap((table) => (table.skills ?? []).map((skill) => ({ skill, table })));
}

function typedName({ name, codexName }: TableSkill): string {
  return codexName ?? name;
}

/** Codex looks for a project's skills from where it starts up to the git root. */
function foldersInSight({ startDir, checkout, projectDir, home }: Invocation): string[] {
  return foldersUp(startDir, checkout?.root ?? projectDir).filter((folder) => folder !== home);
}

/** It belongs to a package below, or to the main checkout of this worktree. */
function isOutOfSight(file: string, invocation: Invocation): boolean {
  const folder = /^(.*)[\\/]\.(?:agents|codex)[\\/]skills[\\/]/.exec(file)?.[1];
  const seen = [invocation.home, dirname(invocation.codexHome), ...foldersInSight(invocation)];
  return folder !== undefined && !seen.some((one) => resolve(one) === resolve(folder));
}

function rootsOf(invocation: Invocation): { project: string[]; user: string[] } {
  const { home, codexHome } = invocation;
  const project = foldersInSight(invocation).flatMap((folder) => [
    `${folder}/.agents/skills`,
    `${folder}/.codex/skills`,
  ]);
  return {
    project: project.flatMap((root) => [root, `${root}/${LOCAL_FOLDER}`]),
    user: [`${home}/.agents/skills`, `${codexHome}/skills`, `${codexHome}/skills/.system`],
  };
}

/** Tables list only the skills that need the runtime. The others are found by their folders. */
function filesNamed(roots: string[], name: string): string[] {
  const folder = skillFolderName(name);
  return roots
    .map((root) => `${root}/${folder}/SKILL.md`)
    .filter((file) => {
      const text = textAt(file);
      return text !== undefined && (/^name: *["']?(.*?)["']?\r?$/m.exec(text)?.[1] ?? folder) === name;
    });
}

/** What the placeholders in a skill's inline shell and mentions stand for. */
export function bindingsOf(invocation: Invocation, listing: Listing | undefined, typed: string): Bindings {
  const { plugin, folder, arguments: argumentNames = [] } = listing?.skill ?? {};
  const variables = new Map([
    ...(listing && plugin !== undefined ? pluginVariables(invocation, listing.table, plugin).placeholders : []),
    ['CLAUDE_PROJECT_DIR', invocation.projectDir],
    ['CLAUDE_SESSION_ID', invocation.payload.session_id],
  ]);
  if (folder !== undefined) variables.set('CLAUDE_SKILL_DIR', invocation.resolve(folder));
  return { typed, argumentNames, variables };
}
