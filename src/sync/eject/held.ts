// Which of Claude's files the ejected output holds whole. A file is the only copy of whatever it does not.
import { join } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { objectionTo } from '../../base/copy-gate.ts';
import { linkTarget, realPathOf, textAt } from '../../base/disk.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { realDisk } from '../../base/source-disk.ts';
import { isClaudeFile, type Leaving } from '../../model/ejection.ts';
import type { OutputPath } from '../../model/layout.ts';
import { holderOf } from '../../model/table/instructions.ts';
import type { Item } from '../../model/item.ts';
import type { NoteCode } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import { absolutePathOf } from '../../model/places.ts';

/** A file, or the folder of a skill or plugin, whose files need each other and so stay or go together. */
export interface HeldSource {
  path: string;
  /** Absolute. A folder may have others, which no output holds. */
  files: string[];
}

/** The item is converted, but for a part of its source. */
const LEAVES_A_PART: NoteCode[] = [
  'agent-field-not-converted',
  'agent-model',
  'agent-permission-mode',
  'agent-plan-mode',
  'agent-servers',
  'agent-unknown-key',
  'hook-unknown-field',
  'mcp-keys-dropped',
  'skill-allowed-tools',
  'skill-always-offered',
  'skill-description-cut',
  'skill-misspelt-key',
  'skill-model',
  'skill-unknown-key',
  'source-files-unreadable',
  'source-frontmatter-ignored',
];
/** The item is skipped because Codex does the same without being told. */
const NEEDS_NO_COPY: NoteCode[] = [
  'instruction-empty',
  'setting-mode-ordinary',
  'setting-no-effect',
  'setting-server-approval',
];
/** They describe a skill to people, so the conversion drops them without a note. */
const DROPPED_KEYS = ['metadata', 'version', 'author', 'tags'];

/** `lacking`: the items that keep a file from being held. */
export function heldSources(units: Leaving[]): { held: HeldSource[]; lacking: Set<Item> } {
  const own = units.flatMap((unit) =>
    unit.items
      .filter((item) => item.kind !== 'package' && (item.plugin === undefined || item.kind === 'plugin'))
      .filter((item) => isOwnSource(item, unit))
      .map((item) => ({ unit, item, path: absolutePathOf(item.source.path, unit.places) })),
  );
  const lacking = new Set(own.filter(({ item, unit }) => !isHeld(item, unit)).map(({ item }) => item));
  const ignored = new Set(units.flatMap(withIgnoredOutput));
  const held = [...groupBy(own, ({ path }) => path)].flatMap(([path, fromFile]): HeldSource[] => {
    if (fromFile.some(({ item }) => lacking.has(item) || ignored.has(item))) return [];
    if (hasRemark(path)) {
      lacking.add((fromFile[0] as (typeof own)[number]).item);
      return [];
    }
    const { unit, item } = fromFile.find((one) => one.unit.layout.isShared) ?? (fromFile[0] as (typeof own)[number]);
    const source = withItsFolder(path, item, unit);
    return [{ ...source, files: source.files.filter((file) => isHeldForAll(file, unit)) }];
  });
  return { held: held.filter(({ files }) => files.length > 0), lacking };
}

/** A project has no say over the home or the folders above it, and nobody over what Claude or an administrator keeps. */
function isOwnSource({ source, scope, isManaged }: Item, { places }: Leaving): boolean {
  const path = absolutePathOf(source.path, places);
  if (scope !== 'user') return !/^(?:[~/]|\.\.\/|\w:|\.codex\/)/.test(source.path) && isClaudeFile(source.path);
  const isClaudesOwn = isManaged === true || path === places.claudeState || isWithin(path, places.claudePlugins);
  return isWithin(path, places.claudeHome) && !isClaudesOwn;
}

function isHeld(item: Item, unit: Leaving): boolean {
  const { setup, table, outputs, places, changes, layout } = unit;
  const hasNote = (codes: NoteCode[]): boolean => item.notes.some(({ code }) => codes.includes(code));
  const isLeftAsEdited = changes.some(
    ({ action, path, items }) => action === 'conflict' && (item.targets.includes(path) || items.includes(item.id)),
  );
  if (item.isExcluded || isLeftAsEdited) return false;
  if (hasNote(NEEDS_NO_COPY) || item.id === 'setting/$schema') return true;
  const ofItem = ({ id }: { id: string }): boolean => id === item.id;
  const rule = setup.permissions.find(ofItem);
  if (rule && table.permissions?.some((row) => row.list === rule.list && row.rule === rule.rule)) return true;
  if (!isConverted(item.outcome) || hasNote(LEAVES_A_PART)) return false;

  const instruction = setup.instructions.find(ofItem);
  if (instruction) {
    // A run that stopped has handed that file over, and later ones leave it as it is.
    const block = item.targets.find((path) => path === layout.agentsMd);
    if (block && !holderOf(textAfter(block, unit))(instruction.text)) return false;
    return hasAllLines(instruction.text, textAt(absolutePathOf(item.source.path, places)) ?? '');
  }
  if (DROPPED_KEYS.some((key) => setup.skills.find(ofItem)?.frontmatter[key] !== undefined)) return false;
  if (!['skill', 'command', 'agent'].includes(item.kind)) return item.kind === 'plugin' || item.targets.length > 0;
  // One that Codex had already is somebody else's file, unless a link makes it this very one.
  const [source, ...targets] = [item.source.path, ...item.targets].map((path) =>
    realPathOf(absolutePathOf(path, places)),
  );
  return targets.includes(source ?? '') || outputs.some((output) => output.item === item.id);
}

/** What people write for each other: a key in JSON, which has no comments, or a comment in frontmatter. */
function hasRemark(path: string): boolean {
  const remark = path.endsWith('.json')
    ? /"(?:description|[_$]?comments?|notes?|\/\/)"\s*:/
    : /^\uFEFF?---\r?\n(?:(?!---).*\r?\n)*?#/;
  return !path.endsWith('plugin.json') && remark.test(textAt(path) ?? '');
}

/** The model gets an instruction without its comments and frontmatter, of which the table has only `paths`. */
function hasAllLines(converted: string, source: string): boolean {
  const [, frontmatter = '', body = ''] = /^\uFEFF?(?:---\s*\n(.*?)\n---)?(.*)$/s.exec(source) ?? [];
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const kept = new Set(['', ...linesOf(converted)]);
  return !/^(?!paths:)[^\s-]/m.test(frontmatter) && linesOf(body).every((line) => kept.has(line));
}

/** With each file beside a skill's or a plugin's own whose bytes are in its output. */
function withItsFolder(path: string, { id }: Item, { setup, outputs, places }: Leaving): HeldSource {
  const skill = setup.skills.find((one) => one.id === id);
  const plugin = setup.plugins.find((one) => one.id === id);
  const folder = skill?.folder?.path ?? plugin?.folder;
  if (folder === undefined) return { path, files: [path] };
  const top = absolutePathOf(folder, places);
  const copies = new Set(outputs.flatMap((output) => (output.type === 'file' ? [output.content] : [])));
  const copied = (skill?.files ?? plugin?.files ?? []).filter(({ bytes }) => copies.has(bytes));
  return {
    path: top,
    files: unique([path, ...copied.map((file) => join(top, file.path))]).filter((file) => file !== top),
  };
}

/** What git commits is a teammate's source too, so only committed output can take its place, and only as it is on disk. */
function isHeldForAll(path: string, { places: { project }, layout, setup }: Leaving): boolean {
  if (!project || setup.scope === 'user') return true;
  const repository = repositoryOf(project);
  const entry = foldersUp(path, project.root).findLast((step) => linkTarget(step) !== undefined) ?? path;
  if (!layout.isShared) return !repository.has(entry);
  const file = realDisk.find(path);
  return file !== undefined && !objectionTo(file, repository);
}

/** The shared items that teammates would not get whole, since git ignores a file of their output. */
function withIgnoredOutput({ places, layout, items, outputs, changes }: Leaving): Item[] {
  if (!places.project || !layout.isShared) return [];
  const repository = repositoryOf(places.project);
  const created = new Set(changes.flatMap(({ action, path }) => (action === 'create' ? path : [])));
  const wouldIgnore = repository.ignoredIn(places.project.root);
  const ignored = outputs.filter(({ path }) =>
    created.has(path) ? wouldIgnore(path) : !repository.has(absolutePathOf(path, places)),
  );
  return items.filter(({ id, targets }) => ignored.some(({ item, path }) => item === id || targets.includes(path)));
}

/** What a file that the unit shares with its user will say. */
export function textAfter(path: OutputPath, { changes, places }: Leaving): string {
  const after = changes.find((change) => change.path === path)?.after;
  return after === undefined ? (textAt(absolutePathOf(path, places)) ?? '') : Buffer.from(after).toString();
}
