// The verdict on a setup: what was converted, what differs, and what is not known. Every view words it from here.
import { applying, groupBy, inBrief, unique } from '../base/collections.ts';
import { KINDS, type Item, type Kind } from '../model/item.ts';
import { definitionOf } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import { findingGroups, type VerdictTopic } from './findings.ts';
import { code, counted } from './text.ts';

export interface VerdictLine {
  topic: VerdictTopic | 'converted' | 'difference' | 'guards' | 'stalled' | 'unread' | 'unchecked';
  lead: string;
  /** It tells of something that a person should look at. */
  isWarning: boolean;
  items: Item[];
  /** What it says, where that is more than the names of its items. */
  text?: string;
}

/** What is true of one machine at one time. Committed output is never given it. */
export interface MachineState {
  /** Why Codex does not run the hooks here. It completes "…, but". */
  hooksOff?: string;
  /** The guards whose program is missing, each with what is missing. */
  stalled?: { item: Item; cause: string }[];
}

const NAMED = 3;
/** One of these that Claude ignores never starts, so no guard in it is missed. */
const TEXTS = new Set<Kind>(['instruction', 'rule', 'command', 'skill', 'agent']);
const KIND_NOUNS: Partial<Record<Kind, string>> = { rule: 'instruction', mcp: 'server' };

/** With no `machine` it is for a committed file. It then counts nothing, so that branches merge. */
export function setupVerdict(items: Item[], machine?: MachineState): VerdictLine[] {
  if (items.length === 0) return [];
  const unread = unreadAmong(items);
  const read = items.filter((item) => !unread.includes(item));
  const concerned = (topic: VerdictTopic): Item[] => unique(findingGroups(read, topic).flatMap((group) => group.items));
  const [weaker, faulty] = [concerned('guard'), concerned('fault')];
  const converted = items.filter(({ outcome }) => isConverted(outcome));
  const differing = converted.filter(({ outcome }) => outcome === 'partial');
  const stalled = machine?.stalled ?? [];

  const guards = converted.filter(({ isGuard }) => isGuard);
  const isFaultyGuard = ({ isGuard, id, outcome }: Item): boolean =>
    isGuard === true || (outcome === 'invalid' && /^(?:hook|permission)\/(?!(?:[^(]*\/)?allow\/)/.test(id));
  const doubts = applying(
    guards.length > 0 && machine?.hooksOff,
    weaker.length > 0 && 'Codex lets through some of what Claude Code stops',
    stalled.length > 0 ? 'not all can run here' : faulty.some(isFaultyGuard) && 'the setup has a faulty one',
    unread.length > 0 && 'what was not read may hold some',
  );
  const amount = guards.length === 0 ? 'none converted' : machine ? `${guards.length} converted` : 'converted';
  const undoubted = guards.length > 0 ? `${amount}, within the limits that all guards have` : 'none found';
  const ofGuards = doubts.length > 0 ? `${amount}${guards.length > 0 ? ', but' : ';'} ${doubts.join('; ')}` : undoubted;

  const isWhole = items.every(({ outcome }) => isConverted(outcome) || outcome === 'skipped');
  const ofConverted = machine
    ? countedByKind(converted)
    : `every item that is not skipped${isWhole ? '' : ' or named below'}`;
  const fewOrCounted = differing.length < NAMED ? undefined : countedByKind(differing);
  const causes = stalled.map(({ item, cause }) => `${item.id} (${cause})`);
  const hasOwnVersions = items.some(({ notes }) => notes.some((note) => definitionOf(note.code).isUncompared));
  const ofOwnVersions = hasOwnVersions
    ? "; whether what Codex already had by the same names does what Claude's does"
    : '';
  const fact = (topic: VerdictLine['topic'], lead: string, text?: string, own: Item[] = []): VerdictLine => ({
    topic,
    lead,
    text,
    items: own,
    isWarning: false,
  });
  const warning = (topic: VerdictLine['topic'], lead: string, own: Item[], text?: string): VerdictLine | false =>
    own.length > 0 && { topic, lead, text, items: own, isWarning: true };
  return applying(
    fact('converted', 'Converted', converted.length > 0 ? ofConverted : 'nothing'),
    differing.length > 0 &&
      fact('difference', 'Differs', machine ? fewOrCounted : 'each partial item, as its notes say', differing),
    { ...fact('guards', 'Guards', ofGuards), isWarning: doubts.length > 0 },
    warning('guard', 'Weaker guards', weaker),
    warning(
      'stalled',
      'Cannot run',
      stalled.map(({ item }) => item),
      inBrief(causes, NAMED - 1),
    ),
    warning('unread', 'Not read', unread),
    warning(
      'broken',
      'Not converted',
      read.filter(({ outcome }) => outcome === 'manual'),
    ),
    warning('person', 'Needs a person', concerned('person')),
    warning('fault', 'Faulty source', faulty),
    converted.length > 0 &&
      fact('unchecked', 'Not checked', `what the scripts and prompts do in Codex, as none was run${ofOwnVersions}`),
  );
}

/** One paragraph for each line. */
export function verdictMarkdown(items: Item[]): string[][] {
  return setupVerdict(items).map(({ lead, text, items: own }) => [`**${lead}:** ${text ?? firstNames(own)}.`]);
}

export function firstNames(items: Item[]): string {
  const names = items.slice(0, NAMED).map(({ id }) => code(id));
  return `${names.join(', ')}${items.length > names.length ? ' and more' : ''}`;
}

/** Whatever stands for content that was not seen. An exclusion takes an item's notes away, so there its shape tells. */
function unreadAmong(items: Item[]): Item[] {
  const withParts = new Set(
    items.flatMap(({ kind, plugin }) => (kind !== 'plugin' && plugin ? `plugin/${plugin}` : [])),
  );
  return items.filter(({ id, kind, notes, source, isExcluded }) =>
    isExcluded
      ? (kind === 'plugin' && !withParts.has(id)) || id === `setting/${source.path}`
      : notes.some(({ code: name }) => definitionOf(name).isUnread && !(name === 'source-invalid' && TEXTS.has(kind))),
  );
}

function countedByKind(items: Item[]): string {
  const inOrder = KINDS.flatMap((kind) => items.filter((item) => item.kind === kind));
  const byNoun = groupBy(inOrder, ({ kind }) => KIND_NOUNS[kind] ?? kind);
  return [...byNoun].map(([noun, own]) => counted(own.length, noun)).join(', ');
}
