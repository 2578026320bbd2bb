import { groupBy, unique } from '../base/collections.ts';
import type { Item } from '../model/item.ts';
import { divided, groupOf, ITEM_GROUPS, type ItemGroup } from '../model/item-groups.ts';
import { definitionOf, type Note } from '../model/notes/index.ts';
import { OUTCOME_MEANINGS, OUTCOMES } from '../model/outcome.ts';
import { grouped, snippetOf, topicOf, type FindingGroup } from './findings.ts';
import { code, codeBlock, divider, folded, plain } from './markdown-text.ts';

/** The full list: every item on one line, folded by kind. */
export function itemFolds(items: Item[]): string[] {
  const groups = groupBy(items, ({ id }) => groupOf(id));
  return [
    ...ITEM_GROUPS.flatMap((group) => [divider(group.toLowerCase()), ...groupFold(group, groups.get(group) ?? [])]),
    divider('key'),
    ...folded('Claude files that must stay', filesThatStay(items)),
    ...folded(
      'What the outcomes mean',
      OUTCOMES.map((outcome) => `- **${outcome}**: ${OUTCOME_MEANINGS[outcome]}.`),
    ),
  ];
}

export function explanation({ code: noteCode, message, fix }: FindingGroup): string {
  return `${message}${fix ? ` _Fix:_ ${fix}` : ''} <sub>${noteCode}</sub>`;
}

export function snippetLines({ findings }: FindingGroup): string[] {
  const text = unique(findings.flatMap((finding) => snippetOf(finding) ?? [])).join('\n');
  return text === '' ? [] : codeBlock(text).map((line) => `  ${line}`.trimEnd());
}

function groupFold(group: ItemGroup, items: Item[]): string[] {
  if (items.length === 0) return [];
  const rows = divided(group, items, ({ id }) => id).flatMap(({ divider: word, values }) => [
    // Indented, it belongs to the line above, and the list goes on.
    ...(word ? [`  ${divider(word)}`] : []),
    ...values.map(itemLine),
  ]);
  const notes = grouped(items.flatMap((item) => ownNotes(item).map((note) => ({ item, note }))));
  const key = notes.flatMap((one) => [`- ${explanation(one)}`, ...snippetLines(one)]);
  const differs = items.some(({ outcome }) => outcome === 'partial');
  const lines = key.length > 0 ? ['Notes:', '', ...key, '', 'Items:', '', ...rows] : rows;
  return folded(`${group}${differs ? ' (some work with a difference)' : ''}`, lines);
}

function ownNotes({ notes }: Item): Note[] {
  return notes.filter((note) => topicOf(note.code) !== 'general');
}

function itemLine(item: Item): string {
  const { id, kind, outcome, label, becomes, targets, source } = item;
  const isLabelNews = label !== '' && label !== source.path && !id.endsWith(label.replace(/^\//, ''));
  // Every hook and rule goes to the same files.
  const places = kind === 'hook' || kind === 'permission' ? [] : targets;
  const facts = [
    `**${outcome}**`,
    isLabelNews && code(label),
    becomes ? `as ${code(becomes)}` : places.length > 0 && `in ${places.map(code).join(' and ')}`,
    !id.endsWith(`/${source.path}`) && `from ${code(source.path)}`,
  ].filter((fact) => fact !== false);
  // A general note is explained above, and named here only where it sets the outcome.
  const named = item.notes.filter((note) => topicOf(note.code) !== 'general' || definitionOf(note.code).outcome);
  const notes = named.map((note) => `<br>_${note.code}_${note.detail ? `: ${plain(note.detail)}` : ''}`);
  return `- ${code(id)} ${facts.join(', ')}${unique(notes).join('')}`;
}

function filesThatStay(items: Item[]): string[] {
  // A folder of scripts is named once, so that one more script leaves this list alone.
  const folderOf = (path: string): string => /^(?:~\/)?\.claude\/(?:skills\/)?[^/]+\//.exec(path)?.[0] ?? path;
  const named = unique(items.flatMap(({ needs }) => needs ?? []).map(folderOf)).sort();
  const paths = named.filter((path) => !named.some((folder) => path.startsWith(`${folder}/`)));
  const source = 'The whole Claude setup stays the source of the next `cc2codex apply`.';
  if (paths.length === 0) return [`Codex uses none of them directly. ${source}`];
  return [`Codex uses these where they are. ${source}`, '', ...paths.map((path) => `- ${code(path)}`)];
}
