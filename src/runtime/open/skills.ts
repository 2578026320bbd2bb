// Which skill a typed `$name` or `/name` means, and what its placeholders stand for.
import { basename, dirname, resolve } from 'node:path';
import { unique } from '../../base/collections.ts';
import { realPathOf, textAt } from '../../base/disk.ts';
import { foldersUp } from '../../base/paths.ts';
import type { Bindings } from '../../claude/rules/template.ts';
import { bundleLayout } from '../../model/bundle.ts';
import { LOCAL_FOLDER } from '../../model/layout.ts';
import { mentionedNames, skillFolderName, type TableSkill } from '../../model/table/parts.ts';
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
  /** Its rows in all tables, weakest first. */
  listings: Listing[];
  /** False for `/name`, and when Codex finds no skill of the typed name, or two. It then gives the model no text. */
  isLoadedByCodex: boolean;
  /** The `SKILL.md` of one that no table lists. */
  unlistedFile?: string;
}

/** `$name`, the link that Codex's skill picker may write for it, or `/name`, at the start of a request. */
const TYPED = /^\s*(?:\[\$([^\]\s]+)\]\([^)\n]*\)|([$/])(\S+))(?:\s+|$)/;
/** What Codex's editor extension and app put above the request. The last heading counts: a selection may hold one too. */
const EDITOR_CONTEXT = /^\s*# [^\n]*:\r?\n(?:[^]*\n)?## My request for Codex:\s*/;

/** The skill that the prompt starts, or why it is refused. */
export function typedSkill(invocation: Invocation, prompt: string): TypedSkill | string | undefined {
  const request = prompt.replace(EDITOR_CONTEXT, '');
  const [start, linked, sign, word = linked] = TYPED.exec(request) ?? [];
  if (start === undefined || word === undefined) return undefined;
  const typed = { word, args: request.slice(start.length).trimEnd() };
  const listed = listingsIn(invocation);
  // After a slash it is Claude's name, which a skill may have had to give up in Codex.
  const isClaudes = sign === '/' && listed.some(({ skill }) => skill.name === word);
  const exact = listed.filter(({ skill }) => (isClaudes ? skill.name : typedName(skill)) === word);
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
    return { ...typed, name: word, source, listings, isLoadedByCodex: sign !== '/', unlistedFile: files[0] };
  }
  if (listings.some(({ skill }) => skill.name !== first.skill.name)) {
    const choices = unique(listings.map(({ skill }) => `$${typedName(skill)}`));
    return `$${word} could mean ${choices.join(' or ')}. Type the full name.`;
  }
  const isLoadedByCodex = sign !== '/' && files.length === 1 && files.every((file) => !isOutOfSight(file, invocation));
  return { ...typed, name: first.skill.name, source: commandSource(first), listings, isLoadedByCodex };
}

/** The `SKILL.md` of each `$name` in a prompt. */
export function mentionedSkillFiles(invocation: Invocation, prompt: string): string[] {
  const { project, user } = rootsOf(invocation);
  const bundled = invocation.all.flatMap(({ bundle }) =>
    bundle?.installedIn ? bundleLayout(bundle.installedIn).skillRoots : [],
  );
  return [...mentionedNames(prompt)].flatMap((word) => [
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

/** A skill that no table lists, such as one written for Codex, is found by its folder. */
function filesNamed(roots: string[], name: string): string[] {
  const folder = skillFolderName(name);
  return roots
    .map((root) => `${root}/${folder}/SKILL.md`)
    .filter((file) => {
      const text = textAt(file);
      return text !== undefined && declaredName(text, file) === name;
    });
}

export function declaredName(text: string, file: string): string {
  return /^name: *["']?(.*?)["']?\r?$/m.exec(text)?.[1] ?? basename(dirname(file));
}

/** The converted skill whose source is this `SKILL.md` in a plugin. `file` is a real path. */
export function listingOfOriginal(invocation: Invocation, file: string): Listing | undefined {
  if (basename(file) !== 'SKILL.md') return undefined;
  const plugins = invocation.all.flatMap((table) => table.plugins ?? []);
  return listingsIn(invocation).findLast(({ skill: { plugin, inPlugin }, table }) => {
    if (inPlugin === undefined || !isPluginEnabled(invocation, table, plugin)) return false;
    const roots = plugins
      .filter(({ name }) => name === plugin)
      .flatMap(({ root, installedRoot = [] }) => [invocation.resolve(root), installedRoot].flat());
    return roots.some((root) => realPathOf(resolve(root, inPlugin, 'SKILL.md')) === file);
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
