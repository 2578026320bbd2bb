import { diffChars } from 'diff';
import { inBrief, sortedBy, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { KINDS, pluralOf, type Item, type Kind } from '../../model/item.ts';
import { OUTCOMES } from '../../model/outcome.ts';
import { itemKey } from '../../model/plan.ts';
import { sortedItems } from '../../report/findings.ts';
import { itemDetailFields, itemDetailView } from '../../report/inspect-item.ts';
import { inspectionJson, inspectionRows, inspectionView } from '../../report/inspect.ts';
import { document } from '../../report/text.ts';
import { EXIT, print, screenFor } from '../console.ts';
import type { Flags } from '../flags.ts';
import { readScopes } from '../read.ts';
import { requestOf, type Request } from '../request.ts';
import { planRun } from '../run.ts';
import { answerWith, stalledIn, unlessEjected, withRealCodexHome } from '../show.ts';

const SUGGESTED = 8;
const MOST_EDITS = 4;

export function inspect(flags: Flags & { what?: string[] }): number {
  const request = requestOf(flags);
  const names = flags.what ?? [];
  const kind = names.length === 1 ? kindNamed(names[0]) : undefined;
  if (names.length > 0 && !kind) return unlessEjected(request, (rest) => inspectItems(rest, names));
  const setups = readScopes(request)
    .map(({ setup }) => setup)
    .filter(({ scope }) => request.scopes.includes(scope));
  const rows = inspectionRows(setups, kind);
  print(flags.json ? inspectionJson(rows) : document(inspectionView(screenFor(flags.verbose), rows, kind)));
  return EXIT.done;
}

function kindNamed(name: string | undefined): Kind | undefined {
  return KINDS.find((kind) => kind === name || pluralOf(kind) === name);
}

/** Nothing is written, so a source that cannot be read is no reason to stop. */
function inspectItems(request: Request, names: string[]): number {
  const planned = planRun({ ...request, flags: { ...request.flags, force: true } });
  const all = sortedItems(withRealCodexHome(planned.plan, request.places).items);
  const stalled = new Map(stalledIn(planned).map(({ item, cause }) => [itemKey(item), cause]));
  const details = unique(names.flatMap((name) => itemsNamed(name, all))).map((item) => ({
    item,
    parts:
      item.kind === 'plugin'
        ? all.filter((one) => one !== item && one.scope === item.scope && `plugin/${one.plugin}` === item.id)
        : [],
    cannotRun: stalled.get(itemKey(item)),
  }));
  answerWith(request.flags, { items: details.map(itemDetailFields) }, (screen) =>
    details.flatMap((one) => itemDetailView(screen, one)),
  );
  return EXIT.done;
}

/** By an id, a kind, an outcome, a pattern as `--exclude` takes it, or a part of one id alone. */
function itemsNamed(name: string, items: Item[]): Item[] {
  const matches = idMatcher([name]);
  const exact = items.filter(({ id }) => id === name);
  const named =
    exact.length > 0
      ? exact
      : items.filter(({ id, kind, outcome }) => matches(id) || kind === kindNamed(name) || outcome === name);
  if (named.length > 0) return named;
  if (OUTCOMES.some((outcome) => outcome === name))
    throw new UserError(`No item is ${name}.`, '`cc2codex plan --verbose` lists each with its outcome.');

  // A command is also known as `/name` and `$name`.
  const part = name.replace(/^[/$]/, '').toLowerCase();
  const holding = items.filter(({ id }) => id.toLowerCase().includes(part));
  const ending = holding.filter(({ id }) => id.toLowerCase().endsWith(`/${part}`));
  const found = ending.length > 0 ? ending : holding;
  const ids = unique(found.map(({ id }) => id));
  if (ids.length === 1) return found;
  const meant = ids.length > 0 ? ids : nearest(part, [...KINDS.map(pluralOf), ...items.map(({ id }) => id)]);
  const offer = inBrief(
    meant.map((id) => `\`${quoteForShell(id)}\``),
    SUGGESTED,
  );
  throw new UserError(
    `${ids.length > 0 ? 'Several items match' : 'No item or kind is called'} ${name}.`,
    meant.length > 0 ? `Did you mean ${offer}?` : '`cc2codex plan --verbose` lists the ids.',
  );
}

/** A name is compared with the whole of an id, and with its last part. */
function nearest(name: string, ids: string[]): string[] {
  const maxEditLength = Math.min(Math.ceil(name.length / 3), MOST_EDITS);
  const distance = (text: string): number =>
    diffChars(name, text.toLowerCase(), { maxEditLength })?.reduce(
      (sum, { added, removed, count }) => sum + (added || removed ? count : 0),
      0,
    ) ?? Infinity;
  const scored = unique(ids).map((id) => ({
    id,
    edits: Math.min(distance(id), distance(id.slice(id.lastIndexOf('/') + 1))),
  }));
  return sortedBy(
    scored.filter(({ edits }) => edits <= maxEditLength),
    ({ edits }) => String(edits),
  ).map(({ id }) => id);
}
