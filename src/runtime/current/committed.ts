// Output that came by git may have been stale when it was committed. Nothing committed holds a hash of a source, or
// branches would not merge. But the lock lists the items, and the copies hold their sources' text.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { jsonAt, namesIn, realPathOf, textAt, tomlAt } from '../../base/disk.ts';
import { objectAt, objectsIn, textField, type JsonObject } from '../../base/json.ts';
import { foldersUp, isWithin, relativePath } from '../../base/paths.ts';
import { splitFrontmatter } from '../../claude/rules/instruction-text.ts';

/** An item's own file, with its kind and the first part of its name. */
const ITEM_FILE = /^\.claude\/(?=skills\/[^/]+\/SKILL\.md$|(?:command|agent|rule)s\/.+\.md$)(\w+)s\/([^/.]+)/;
/** The path within a skill's folder, but for the files that `apply` writes itself. */
const COPIED_FILE = /^\.\w+\/skills\/[^/]+\/(?!SKILL\.md$|agents\/openai\.yaml$)(.+)/;
const SERVERS = '.mcp.json';

/** The sources that the project's output surely does not fit. `present` are the paths of those that may be new. */
export function unfitSources(root: string, lock: string, present: string[]): string[] {
  const rows = objectsIn(objectAt(jsonAt(lock)).entries);
  const items = rows.filter(({ type }) => type === 'item');
  // A lock of the first format lists none.
  if (items.length === 0) return [];
  const sources = new Set(items.map((item) => textField(item, 'source')));
  const leftOut = items.filter(({ source }) => source === undefined).map((item) => textField(item, 'id'));
  const copies = groupBy(
    rows.filter(({ type, link }) => type === 'file' && !link),
    ({ item }) => item,
  );
  return [
    ...present.filter((path) => isUnlisted(root, relativePath(root, path), sources, leftOut)),
    ...[...sources].flatMap((source) => (ITEM_FILE.test(source) ? join(root, source) : [])).filter(isDeleted),
    ...items.flatMap((item) => editedFiles(root, textField(item, 'source'), copies.get(item.id))),
    ...(hasOtherServers(root, items) ? [join(root, SERVERS)] : []),
  ];
}

/** An item that is left out has only an id, which starts with its name or its path. */
function isUnlisted(root: string, path: string, sources: Set<string>, leftOut: string[]): boolean {
  const [, kind, first] = ITEM_FILE.exec(path) ?? [];
  const file = join(root, path);
  if (!kind || sources.has(path) || realPathOf(file) !== file) return false;
  // A command may be a folder, as a skill is.
  if (foldersUp(dirname(path)).some((folder) => sources.has(`${folder}/SKILL.md`))) return false;
  const declared = /^name:\W*([\w-]+)/m.exec(textAt(file) ?? '')?.[1];
  const isOwn = (id: string): boolean => [first, declared].some((name) => id.startsWith(`${kind}/${name}`));
  return !leftOut.some((id) => isOwn(id) || isWithin(path, id.slice(id.indexOf('/') + 1)));
}

/** An empty folder is a submodule that is not checked out. */
function isDeleted(path: string): boolean {
  const nearest = foldersUp(path).find(existsSync) ?? path;
  return nearest !== path && namesIn(nearest).length > 0;
}

function editedFiles(root: string, source: string, copies: JsonObject[] = []): string[] {
  const paths = copies.map((copy) => textField(copy, 'path'));
  const pages = paths.filter((path) => basename(path) === 'SKILL.md' || /^\.codex\/agents\/.*\.toml$/.test(path));
  const promptOf = (page: string): string =>
    page.endsWith('.toml') ? textField(tomlAt(page), 'developer_instructions') : (textAt(page) ?? '');
  const held = unspaced(pages.map((page) => promptOf(join(root, page))).join(''));
  // `apply` fills in variables, and adds text before and after.
  const pieces = splitFrontmatter(textAt(join(root, source)) ?? '').body.split(/\$\{?[\w.-]+\}?/);
  const isEdited = held !== '' && source.endsWith('.md') && !pieces.every((piece) => held.includes(unspaced(piece)));
  const others = paths.flatMap((path) => {
    const within = COPIED_FILE.exec(path)?.[1];
    const original = join(root, dirname(source), within ?? '');
    const [text, copy] = within ? [textAt(original), textAt(join(root, path))] : [];
    return text && copy && text !== copy && unspaced(text) !== unspaced(copy) ? original : [];
  });
  return isEdited ? [join(root, source), ...others] : others;
}

function hasOtherServers(root: string, items: JsonObject[]): boolean {
  const ids = Object.keys(objectAt(jsonAt(join(root, SERVERS)), 'mcpServers')).map((name) => `mcp/${name}`);
  const servers = items.filter((item) => textField(item, 'id').startsWith('mcp/'));
  const isAdded = (id: string): boolean => !servers.some((item) => item.id === id || item.source === undefined);
  return ids.some(isAdded) || servers.some((item) => item.source === SERVERS && !ids.includes(textField(item, 'id')));
}

/** Line ends and formatters change the spacing. */
function unspaced(text: string): string {
  return text.replace(/\s+/g, '');
}
