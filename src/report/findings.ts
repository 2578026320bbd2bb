// What the notes of some items tell a reader, and the verdict on each plugin. Every view draws on these.
import { groupBy, sortedBy, unique } from '../base/collections.ts';
import { groupOf } from '../model/item-ids.ts';
import { kindOrder, type Item } from '../model/item.ts';
import { SCOPES, type Scope } from '../model/layout.ts';
import type { NoteDefinition } from '../model/notes/definition.ts';
import { definitionOf, type Note, type NoteCode } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import type { GuardChange } from '../model/plan.ts';

export const VERDICT_TOPICS = ['guard', 'person', 'broken', 'fault'] as const;
export type VerdictTopic = (typeof VERDICT_TOPICS)[number];
/** What a note tells a reader. */
type NoteTopic = VerdictTopic | 'difference' | 'general' | 'information';

export const TOPIC_TITLES: Record<VerdictTopic, string> = {
  guard: 'Guards that are weaker in Codex',
  person: 'Needs a person',
  broken: 'Does not work in Codex',
  fault: 'Faults in the Claude setup itself',
};

/** The worst first. */
export const PLUGIN_VERDICTS = {
  broken: 'does not work',
  partly: 'converted in part',
  differs: 'converted, with a difference',
  works: 'converted',
  off: 'left out',
} as const;

export const GUARD_CHANGE_WORDS: Record<GuardChange, string> = {
  removed: 'removed',
  weakened: 'weakened',
  unenforced: 'added, but not enforced',
  changed: 'changed',
  added: 'added',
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
  items: Item[];
  /** The texts to paste or run that complete the fix, each once. */
  snippet: string;
}

interface PluginVerdict {
  name: string;
  scope: Scope;
  verdict: keyof typeof PLUGIN_VERDICTS;
  /** The parts that keep it from simply working. */
  parts: Item[];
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
export function fixOf(
  { code, snippet }: Note,
  { isForeign }: Pick<Item, 'isForeign'>,
): { fix?: string; snippet?: string } {
  const { fix, fixEditsSource } = definitionOf(code);
  return fixEditsSource && isForeign ? { fix: FOREIGN_FIX } : { fix, snippet };
}

export function sortedItems(items: Item[]): Item[] {
  return sortedBy(items, ({ scope, kind, id }) => `${SCOPES.indexOf(scope)}${kindOrder(kind)}${id}`);
}

export function findingsOf(items: Item[], ...topics: NoteTopic[]): Finding[] {
  return items.flatMap((item) =>
    item.notes.filter(({ code }) => topics.includes(topicOf(code))).map((note) => ({ item, note })),
  );
}

/** What cannot wait comes first, then what is lost altogether. No count decides, so that the order is stable. */
export function findingGroups(items: Item[], ...topics: NoteTopic[]): FindingGroup[] {
  const byFix = groupBy(findingsOf(items, ...topics), ({ item, note }) => `${note.code} ${fixOf(note, item).fix}`);
  const groups = [...byFix.values()].map((findings): FindingGroup => {
    const [{ item, note }] = findings;
    const snippet = unique(findings.flatMap((one) => fixOf(one.note, one.item).snippet ?? [])).join('\n');
    const own = unique(findings.map((one) => one.item));
    return { ...definitionOf(note.code), ...fixOf(note, item), code: note.code, findings, items: own, snippet };
  });
  return sortedBy(groups, (group) => `${gravityOf(group)} ${group.code} ${group.fix}`);
}

function gravityOf({ outcome, concern, isUrgent }: NoteDefinition): number {
  if (isUrgent) return 0;
  if (outcome === 'invalid' || outcome === 'manual') return 1;
  return concern ? 2 : 3;
}

export function isAllowRule({ kind, isGuard }: Item): boolean {
  return kind === 'permission' && !isGuard;
}

/** What is true of every setup, each note once. All allow rules together get the one note that best says what to do. */
export function generalNotes(items: Item[]): FindingGroup[] {
  const onceEach = (own: Item[]): FindingGroup[] =>
    [...groupBy(findingGroups(own, 'general'), ({ code }) => code).values()].map(
      (same) => same.find(({ fix }) => fix !== FOREIGN_FIX) ?? { ...same[0], fix: undefined },
    );
  const ofAllowRules = onceEach(items.filter(isAllowRule));
  const allowRules = ofAllowRules.find(({ fix }) => fix !== undefined) ?? ofAllowRules[0];
  const others = onceEach(items.filter((item) => !isAllowRule(item)));
  return allowRules ? [allowRules, ...others.filter(({ code }) => code !== allowRules.code)] : others;
}

/** A general note that tells of a limit which all guards have. */
export function isGuardLimit({ concern }: FindingGroup): boolean {
  return concern === 'guard';
}

/** What a general note is about. Absent where its message opens with that. */
export function captionOf({ message, items: [first] }: FindingGroup): string | undefined {
  const caption = first && (isAllowRule(first) ? 'Allow rules' : groupOf(first.id));
  return caption && !message.startsWith(caption) ? caption : undefined;
}

/** One verdict for each plugin, from its own item and those of its parts. */
export function pluginVerdicts(items: Item[]): PluginVerdict[] {
  const byPlugin = groupBy(items, (item) => `${item.scope} ${pluginNameOf(item)}`);
  return sortedBy(byPlugin, ([key]) => key).flatMap(([, own]) => {
    const name = pluginNameOf(own[0]);
    return name === undefined ? [] : { name, scope: own[0].scope, ...judgedPlugin(own) };
  });
}

function pluginNameOf({ id, kind, plugin, outcome, source }: Item): string | undefined {
  // A manifest that Claude does not load is no plugin of this setup.
  const isPlugin = kind === 'plugin' && !(outcome === 'skipped' && id.endsWith(source.path));
  return plugin ?? (isPlugin ? id.slice('plugin/'.length) : undefined);
}

function judgedPlugin(items: Item[]): Pick<PluginVerdict, 'verdict' | 'parts'> {
  const live = items.filter(({ outcome }) => outcome !== 'skipped');
  if (live.length === 0) return { verdict: 'off', parts: [] };
  const isFailing = (item: Item): boolean =>
    !isConverted(item.outcome) || findingsOf([item], 'fault').some(({ note }) => definitionOf(note.code).concern);
  const failing = live.filter(isFailing);
  const isPart = ({ kind }: Item): boolean => kind !== 'plugin';
  if (failing.length > 0) {
    const isPartly = live.some((item) => isPart(item) && !isFailing(item));
    return { verdict: isPartly ? 'partly' : 'broken', parts: failing.filter(isPart) };
  }
  const differing = live.filter(({ outcome }) => outcome === 'partial');
  return { verdict: differing.length > 0 ? 'differs' : 'works', parts: differing.filter(isPart) };
}
