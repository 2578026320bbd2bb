// The judgement in a few words: of a whole setup, of each plugin, and of a change to a guard.
import { groupBy, sortedBy } from '../base/collections.ts';
import type { GuardChange } from '../model/plan.ts';
import type { Item } from '../model/item.ts';
import { definitionOf } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import type { Scope } from '../model/layout.ts';
import { isGuardLimit, findingsOf, generalNotes, findingGroups, itemsIn, type VerdictTopic } from './findings.ts';

export interface VerdictLine {
  topic: VerdictTopic;
  /** A whole sentence, or the words before `items`. */
  lead: string;
  items: Item[];
}

const LEADS: Record<VerdictTopic, string> = {
  guard: 'Not every guard holds',
  person: 'Needs a person',
  broken: 'Does not work',
  fault: 'Faulty in Claude Code too',
};

/** Whether every guard holds, what needs a person, what does not work, and what is wrong with the setup itself. */
export function setupVerdict(items: Item[]): VerdictLine[] {
  const concerned = (topic: VerdictTopic): Item[] =>
    itemsIn(findingGroups(findingsOf(items, topic)).flatMap(({ findings }) => findings));
  const line = (topic: VerdictTopic, own: Item[], otherwise: string): VerdictLine => ({
    topic,
    lead: own.length > 0 ? LEADS[topic] : otherwise,
    items: own,
  });
  const faulty = concerned('fault');
  const isPartial = items.some(({ outcome }) => outcome === 'partial');
  const broken = items.filter(({ outcome }) => outcome === 'manual');
  const sound = faulty.length > 0 ? 'Everything that works in Claude Code works here' : 'Everything works';
  const works = `${broken.length > 0 ? 'The rest works' : sound}${isPartial ? ', some of it with a difference' : ''}`;
  const guards = line('guard', concerned('guard'), guardsHold(items, faulty));
  const others = [
    line('broken', broken, works),
    ...(broken.length > 0 && isPartial ? [line('broken', [], works)] : []),
    ...(faulty.length > 0 ? [line('fault', faulty, '')] : []),
  ];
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

/** The worst first. */
export const PLUGIN_VERDICTS = {
  broken: 'does not work',
  partly: 'works in part',
  differs: 'works with a difference',
  works: 'works',
  off: 'left out',
} as const;

interface PluginVerdict {
  name: string;
  scope: Scope;
  verdict: keyof typeof PLUGIN_VERDICTS;
  /** The parts that keep it from simply working. */
  parts: Item[];
}

/** One verdict for each plugin, from its own item and those of its parts. */
export function pluginVerdicts(items: Item[]): PluginVerdict[] {
  const nameOf = ({ id, kind, plugin, outcome, source }: Item): string | undefined =>
    // A manifest that Claude does not load is no plugin of this setup.
    plugin ??
    (kind === 'plugin' && !(outcome === 'skipped' && id.endsWith(source.path))
      ? id.slice('plugin/'.length)
      : undefined);
  const byPlugin = groupBy(items, (item) => `${item.scope} ${nameOf(item)}`);
  return sortedBy(byPlugin, ([key]) => key).flatMap(([, own]) => {
    const [first] = own;
    const name = first && nameOf(first);
    return first && name !== undefined ? { name, scope: first.scope, ...judgedPlugin(own) } : [];
  });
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

export const GUARD_CHANGE_WORDS: Record<GuardChange, string> = {
  removed: 'removed',
  weakened: 'weakened',
  unenforced: 'added, but not enforced',
  changed: 'changed',
  added: 'added',
};
