// The notes of a set of items, sorted into what they tell a reader. Every view draws on these.
import { groupOf } from '../model/item-ids.ts';
import { type NoteDefinition } from '../model/notes/definition.ts';
import { groupBy, sortedBy, unique } from '../base/collections.ts';
import { kindOrder, type Item } from '../model/item.ts';
import { definitionOf, type Note, type NoteCode } from '../model/notes/index.ts';
import { SCOPES } from '../model/layout.ts';

/** What a note tells a reader. The first four make up the verdict. */
export type NoteTopic = 'guard' | 'person' | 'broken' | 'fault' | 'difference' | 'general' | 'information';

export const VERDICT_TOPICS = ['guard', 'person', 'broken', 'fault'] as const;
export type VerdictTopic = (typeof VERDICT_TOPICS)[number];

export const TOPIC_TITLES: Record<VerdictTopic, string> = {
  guard: 'Guards that are weaker in Codex',
  person: 'Needs a person',
  broken: 'Does not work in Codex',
  fault: 'Faults in the Claude setup itself',
};

const FOREIGN_FIX = "Only the plugin's author can change this. To go without it, use `--exclude`.";

export interface Finding {
  item: Item;
  note: Note;
}

/** The items that share a note and its fix, so that it is explained once. */
export interface FindingGroup extends NoteDefinition {
  code: NoteCode;
  findings: Finding[];
}

export function topicOf(code: NoteCode): NoteTopic {
  const { outcome, concern, isGeneral, isSourceFault } = definitionOf(code);
  if (outcome === 'invalid' || isSourceFault) return 'fault';
  if (isGeneral) return 'general';
  if (concern) return concern;
  if (outcome === 'manual') return 'broken';
  return outcome === 'partial' ? 'difference' : 'information';
}

export function messageOfNote({ code, detail }: Note): string {
  const { message } = definitionOf(code);
  return detail ? `${message} (${detail})` : message;
}

/** An edit of somebody else's plugin would be lost with its next update. */
export function fixOf(code: NoteCode, { isForeign }: Pick<Item, 'isForeign'>): string | undefined {
  const { fix, fixEditsSource } = definitionOf(code);
  return fixEditsSource && isForeign ? FOREIGN_FIX : fix;
}

export function snippetOf({ item, note }: { item: Pick<Item, 'isForeign'>; note: Note }): string | undefined {
  return fixOf(note.code, item) === FOREIGN_FIX ? undefined : note.snippet;
}

export function sortedItems(items: Item[]): Item[] {
  return sortedBy(items, ({ scope, kind, id }) => `${SCOPES.indexOf(scope)}${kindOrder(kind)}${id}`);
}

export function findingsOf(items: Item[], ...topics: NoteTopic[]): Finding[] {
  return items.flatMap((item) =>
    item.notes.filter(({ code }) => topics.includes(topicOf(code))).map((note) => ({ item, note })),
  );
}

export function itemsIn(findings: Finding[]): Item[] {
  return unique(findings.map(({ item }) => item));
}

/** What cannot wait comes first, then what is lost altogether. No count decides, so that the order is stable. */
export function findingGroups(findings: Finding[]): FindingGroup[] {
  const byFix = groupBy(findings, ({ item, note }) => `${note.code} ${fixOf(note.code, item)}`);
  const groups = [...byFix.values()].flatMap((own) =>
    own
      .slice(0, 1)
      .map(({ item, note: { code } }) => ({ ...definitionOf(code), code, fix: fixOf(code, item), findings: own })),
  );
  return sortedBy(groups, (group) => `${gravityOf(group)} ${group.code} ${group.fix}`);
}

function gravityOf({ outcome, concern, isUrgent }: NoteDefinition): number {
  if (isUrgent) return 0;
  if (outcome === 'invalid' || outcome === 'manual') return 1;
  return concern ? 2 : 3;
}

/** The texts to paste or run that complete a group's fix, each once. */
export function snippetsOf({ findings }: FindingGroup): string {
  return unique(findings.flatMap((finding) => snippetOf(finding) ?? [])).join('\n');
}

export function isAllowRule({ kind, isGuard }: Item): boolean {
  return kind === 'permission' && !isGuard;
}

/** What is true of every setup, each note once. All allow rules together get the one note that best says what to do. */
export function generalNotes(items: Item[]): FindingGroup[] {
  const findings = findingsOf(items, 'general');
  const onceEach = (own: Finding[]): FindingGroup[] =>
    [...groupBy(findingGroups(own), ({ code }) => code).values()].flatMap(
      (same) =>
        same.find(({ fix }) => fix !== FOREIGN_FIX) ?? same.slice(0, 1).map((one) => ({ ...one, fix: undefined })),
    );
  const ofAllowRules = onceEach(findings.filter(({ item }) => isAllowRule(item)));
  const allowRules = ofAllowRules.find(({ fix }) => fix !== undefined) ?? ofAllowRules[0];
  const others = onceEach(findings.filter(({ item }) => !isAllowRule(item)));
  return allowRules ? [allowRules, ...others.filter(({ code }) => code !== allowRules.code)] : others;
}

/** A general note that tells of a limit which all guards have. */
export function isGuardLimit({ concern }: FindingGroup): boolean {
  return concern === 'guard';
}

/** What a general note is about. Absent where its message opens with that. */
export function captionOf({ message, findings: [first] }: FindingGroup): string | undefined {
  const caption = first && (isAllowRule(first.item) ? 'Allow rules' : groupOf(first.item.id));
  return caption && !message.startsWith(caption) ? caption : undefined;
}
