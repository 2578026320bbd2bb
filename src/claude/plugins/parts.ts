import { dirname, resolve } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import type { Kind } from '../../model/item.ts';
import { isJsonObject, listOf, nonEmptyText, objectAt, pairsOf, textsOf, type Json } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import { readAgent, readAgents } from '../components/agents.ts';
import { addSkill, readCommand, readCommands, readSkill, readSkills } from '../components/skills.ts';
import { readStyle, readStyles } from '../components/styles.ts';
import { parseFrontmatter, type Markdown } from '../frontmatter.ts';
import { addServers, readServerFile } from '../servers.ts';
import { listingOf, readMarkdown } from '../source/files.ts';
import { qualified, recordUnloaded } from '../source/items.ts';
import { find, type SourceFile } from '../source/origin.ts';
import { subjectByPath, type MarkdownFile } from '../source/walk.ts';
import type { Declaration } from './manifest.ts';

/** Reads all of a plugin but its hooks. Among the skills, its top folder has been read as a skill already. */
export function readParts(root: SourceFile, own: Declaration, listed: Declaration, liesAmongSkills: boolean): void {
  const declarations = [own, listed];
  const paths = (
    kind: Kind,
    key: string,
    usual: string,
    isReplaced: boolean = own.value[key] !== undefined,
  ): SourceFile[] => {
    const usualPlace = isReplaced ? undefined : find(root.origin, root.path, usual);
    return distinct([usualPlace, ...declarations.flatMap((from) => declaredPaths(root, from, kind, key))]);
  };
  const readEach = (
    places: SourceFile[],
    folder: (top: SourceFile) => void,
    file: (one: MarkdownFile) => void,
  ): void => {
    for (const place of places) {
      if (place.type === 'folder') folder(place);
      else file({ file: place, names: [place.name.replace(/\.md$/, '')] });
    }
  };

  const skills = paths('skill', 'skills', 'skills', listed.value.source !== undefined);
  if (skills.length === 0 && find(root.origin, root.path, 'SKILL.md')) skills.push(root);
  readPluginSkills(skills.filter(({ path }) => !liesAmongSkills || path !== root.path));
  readEach(paths('command', 'commands', 'commands'), readCommands, readCommand);
  readEach(paths('agent', 'agents', 'agents'), readAgents, readAgent);
  readEach(paths('setting', 'outputStyles', 'output-styles'), readStyles, readStyle);
  for (const from of declarations) {
    for (const [name, command] of pairsOf(from.value.commands)) readMappedCommand(root, from, name, command);
    for (const servers of listOf(from.value.mcpServers).filter(isJsonObject)) {
      addServers(from.file, servers, (name) => from.lineOf('mcpServers', name));
    }
  }
  for (const file of paths('mcp', 'mcpServers', '.mcp.json', false).reverse()) readServerFile(file);
}

/** The files and folders that a key names. A path that leads nowhere is recorded. */
export function declaredPaths(root: SourceFile, from: Declaration, kind: Kind, key: string): SourceFile[] {
  return textsOf(from.value[key]).flatMap((path) => {
    const found = findWithin(root, path);
    const subject = { kind, slug: qualified(root, path), label: path, line: from.lineOf(key) };
    if (!found) recordUnloaded(from.file, subject, note('source-invalid-entry', `the plugin holds no ${path}`));
    return found ?? [];
  });
}

export function distinct(places: (SourceFile | undefined)[]): SourceFile[] {
  return [...new Map(places.flatMap((place) => (place ? [[place.path, place] as const] : []))).values()];
}

function findWithin(root: SourceFile, path: string): SourceFile | undefined {
  const absolute = resolve(root.path, path);
  return isWithin(absolute, root.path) ? find(root.origin, absolute) : undefined;
}

/** Each place is one skill, or a folder of them. */
function readPluginSkills(places: SourceFile[]): void {
  const collections: string[] = [];
  for (const place of places) {
    const folder = place.name === 'SKILL.md' ? find(place.origin, dirname(place.path)) : place;
    if (!folder || collections.includes(dirname(folder.path))) continue;
    const listing = listingOf(folder);
    if (Array.isArray(listing) && readSkill(folder, listing)) continue;
    collections.push(folder.path);
    readSkills(folder);
  }
}

/** `"commands": { "about": { "content": "…" } }`, or with a `source` file. */
function readMappedCommand(root: SourceFile, from: Declaration, name: string, command: Json): void {
  const { source, content, description, argumentHint, allowedTools, model } = objectAt(command);
  const file = typeof source === 'string' ? findWithin(root, source) : from.file;
  if (!file || (source === undefined && !nonEmptyText(content))) {
    const subject = {
      kind: 'command' as const,
      slug: qualified(root, name),
      label: name,
      line: from.lineOf('commands', name),
    };
    return recordUnloaded(
      from.file,
      subject,
      note('source-invalid-entry', 'it needs "content", or a "source" that exists'),
    );
  }
  const markdown: Markdown | undefined =
    file === from.file
      ? parseFrontmatter(nonEmptyText(content) ?? '')
      : readMarkdown(file, subjectByPath('command', file));
  if (!markdown) return;
  const overrides = pairsOf({ description, model, 'argument-hint': argumentHint, 'allowed-tools': allowedTools });
  addSkill(
    { kind: 'command', name, file },
    { ...markdown, frontmatter: { ...markdown.frontmatter, ...Object.fromEntries(overrides) } },
  );
}
