// What the notes of some items tell a reader, and the verdict on a setup and on each plugin. Every view draws on these.
import { applying, groupBy, sortedBy, unique } from '../base/collections.ts';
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

/** The title of a topic's section, and the words that open its line of the verdict. */
export const TOPIC_WORDS: Record<VerdictTopic, { title: string; lead: string }> = {
  guard: { title: 'Guards that are weaker in Codex', lead: 'Not every guard holds' },
  person: { title: 'Needs a person', lead: 'Needs a person' },
  broken: { title: 'Does not work in Codex', lead: 'Does not work' },
  fault: { title: 'Faults in the Claude setup itself', lead: 'Faulty in Claude Code too' },
};

/** The worst first. */
export const PLUGIN_VERDICTS = {
  broken: 'does not work',
  partly: 'works in part',
  differs: 'works with a difference',
  works: 'works',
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

export interface VerdictLine {
  topic: VerdictTopic;
  /** A whole sentence, or the words before `items`. */
  lead: string;
  items: Item[];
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

/** Whether every guard holds, what needs a person, what does not work, and what is wrong with the setup itself. */
export function setupVerdict(items: Item[]): VerdictLine[] {
  const concerned = (topic: VerdictTopic): Item[] =>
    unique(findingGroups(items, topic).flatMap((group) => group.items));
  const line = (topic: VerdictTopic, own: Item[], otherwise: string): VerdictLine => {
    const lead = own.length > 0 ? TOPIC_WORDS[topic].lead : otherwise;
    return { topic, lead, items: own };
  };
  const faulty = concerned('fault');
  const isPartial = items.some(({ outcome }) => outcome === 'partial');
  const broken = items.filter(({ outcome }) => outcome === 'manual');
  const sound = faulty.length > 0 ? 'Everything that works in Claude Code works here' : 'Everything works';
  const works = `${broken.length > 0 ? 'The rest works' : sound}${isPartial ? ', some of it with a difference' : ''}`;
  const guards = line('guard', concerned('guard'), guardsHold(items, faulty));
  const others = applying(
    line('broken', broken, works),
    broken.length > 0 && isPartial && line('broken', [], works),
    faulty.length > 0 && line('fault', faulty, ''),
  );
  const isAllWell = [guards, ...others].every((one) => one.items.length === 0);
  const person = line('person', concerned('person'), `Nothing${isAllWell ? '' : ' else'} needs a person`);
  return isAllWell || person.items.length > 0 ? [guards, person, ...others] : [guards, ...others, person];
}

/** A file that cannot be read may hold guards, and a guard with a fault stops nothing in either tool. */
function guardsHold(items: Item[], faulty: Item[]): string {
  const limits = generalNotes(items).some(isGuardLimit) ? ', within the limits that all guards have' : '';
  if (faulty.some(({ isGuard, outcome }) => isGuard || outcome === 'invalid'))
    return `Every guard that works in Claude Code holds${limits}`;
  return items.some(({ isGuard, outcome }) => isGuard && isConverted(outcome))
    ? `Every guard holds${limits}`
    : 'There is no guard to enforce';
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
