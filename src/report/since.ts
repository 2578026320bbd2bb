// The words for what `check --since` found, which the terminal and the job's summary share.
import { applying, inBrief } from '../base/collections.ts';
import type { ComparedItem, Detail, SinceCode, SinceRemark } from '../model/since.ts';

/** Makes a user's text fit for the view. */
type Quote = (text: string) => string;

export const WHAT_WAS_COMPARED =
  "Compared: the committed items, the files beside their scripts, and Codex's own files. Not compared: what a script loads from elsewhere.";

const NAMED_HOOKS = 4;

/** What follows the path. `isGrave`: it can take a guard away, or let something run. */
const REMARKS: Record<SinceCode, { text: string; isGrave?: true; isBrief?: true }> = {
  ejected: {
    text: 'the project is ejected. Codex no longer follows the Claude setup, and `check` vouches for no file, not even the folded programs',
    isGrave: true,
  },
  'hooks-off': { text: 'switches hooks off, and with them the guards that need one', isGrave: true },
  unreadable: { text: 'Codex cannot load it, so nothing in it holds', isGrave: true },
  'entry-removed': { text: "cc2codex's hook entries are removed for", isGrave: true, isBrief: true },
  'entry-changed': {
    text: 'hook entries that name cc2codex are not as it writes them, so read what they run, for',
    isGrave: true,
    isBrief: true,
  },
  'foreign-entry': { text: 'hook entries that cc2codex did not write, which run outside the sandbox', isGrave: true },
  'beside-guard': { text: "files changed beside a guard's script, which it may load", isGrave: true },
  'foreign-key': { text: 'keys that do not come from cc2codex', isGrave: true },
  'foreign-file': { text: 'Codex files with changes that do not come from cc2codex', isGrave: true },
  'beside-hook': { text: "files changed beside a hook's script, which it may load" },
  'entry-to-trust': {
    text: "until each teammate trusts them, Codex skips cc2codex's new or moved hook entries for",
    isBrief: true,
  },
  options: { text: "cc2codex's options" },
  version: { text: 'another release of cc2codex wrote the output' },
};

export function isGraveRemark({ code }: SinceRemark): boolean {
  return REMARKS[code].isGrave === true;
}

/** A sentence without its full stop, and the lines below it. */
export function remarkWords({ code, path, details, items }: SinceRemark, quote: Quote): [string, string[]] {
  const { text, isBrief } = REMARKS[code];
  const lead = path === '.' ? text.charAt(0).toUpperCase() + text.slice(1) : `${quote(path)}: ${text}`;
  if (isBrief)
    return [
      `${lead} ${inBrief(
        details.map(({ name }) => quote(name)),
        NAMED_HOOKS,
      )}`,
      [],
    ];
  const hooks = items ? ` (${inBrief(items.map(quote), NAMED_HOOKS)})` : '';
  return [lead + hooks, details.map((detail) => detailWords(detail, quote))];
}

export function detailWords({ name, change, before, after, gained, lost }: Detail, quote: Quote): string {
  const listed = (word: string, values: string[] = []): string =>
    values.length > 0 ? `${word} ${values.map(quote).join(', ')}` : '';
  if (gained ?? lost) return `${quote(name)}: ${applying(listed('gains', gained), listed('loses', lost)).join('; ')}`;
  if (change === 'renamed') return `${quote(name)}: renamed from ${quote(before ?? '')}`;
  // Both are absent for prose and files, and masked alike for a secret.
  if (before === after) return `${quote(name)}: ${change}`;
  if (after === undefined) return `${quote(name)}: removed, was ${quote(before ?? '')}`;
  return `${quote(name)}: ${before === undefined ? '' : `${quote(before)} → `}${quote(after)}`;
}

/** Its source says what it did. An option, another item or another release has changed its output. */
export function isOnlyConvertedAnew({ change, guard, details }: ComparedItem): boolean {
  return change === 'changed' && details.length === 0 && (guard === undefined || guard === 'changed');
}
