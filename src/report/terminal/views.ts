import type { Item } from '../../model/item.ts';
import type { Plan } from '../../model/plan.ts';
import { sortedItems } from '../findings.ts';
import { staleItems } from '../stale.ts';
import { counted, visible } from '../text.ts';
import { changesSection, conflictsSection, formatterHint, removedGuardsSection } from './changes.ts';
import { findingSections, invalidSection } from './findings.ts';
import { itemsSection, outcomeTotals } from './items.ts';
import { inactiveParts, nextStep, type Run } from './next-steps.ts';
import { bullet, firstFew, paint, nameOf, placeOf, section, wrapped, type Screen } from './screen.ts';

const STALE_SHOWN = 15;

/** The blocks of `plan` and `apply`: what matters first, and the next step last. */
export function planView(screen: Screen, plan: Plan, run: Run, diff: string[]): string[][] {
  const items = sortedItems(plan.items);
  const { isWritten } = run;
  const isBrief = run.command === 'apply' && !run.isRefusedAsStrict && !screen.isVerbose;
  const shown = isBrief ? newsAmong(items, plan) : items;
  const totals =
    items.length > 0 ? outcomeTotals(screen, items) : `no Claude Code setup found (${plan.scopes.join(', ')})`;
  const inactive = isWritten || plan.changes.length === 0 ? inactiveParts(plan) : [];
  const reports = plan.reports.map(({ path }) => visible(path)).join(', ');
  const details =
    isWritten || plan.changes.length === 0
      ? `Full report: ${reports}`
      : 'Details: --verbose, --diff or --format markdown';
  return [
    [`${paint(screen, 'bold', `cc2codex ${run.command}`)}: ${totals}`],
    removedGuardsSection(screen, plan),
    ...findingSections(screen, shown),
    itemsSection(screen, shown.length < items.length ? 'Changed items' : 'Items', shown),
    changesSection(screen, isWritten ? 'Written' : 'Files to write', plan.changes),
    plan.changes.length === 0 && items.length > 0 ? ['No changes: the Codex output is up to date.'] : [],
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    trustSection(screen, plan, run),
    section(screen, 'Trust is withheld', bullets(screen, plan.trust.withheld), 'yellow'),
    section(screen, 'Not active in Codex yet', bullets(screen, inactive), 'yellow'),
    [...(items.length > 0 ? [paint(screen, 'dim', details)] : []), ...next(screen, nextStep(plan, run))],
  ];
}

/** After the first `apply`, a person wants to see what changed and what is broken, not the whole setup again. */
function newsAmong(items: Item[], plan: Plan): Item[] {
  const isCreated = (path: string): boolean =>
    plan.changes.some((change) => change.path === path && change.action === 'create');
  if (plan.reports.every(({ path }) => isCreated(path))) return items;
  const changed = new Set(staleItems(plan).map(({ id }) => id));
  return items.filter(({ id, outcome }) => changed.has(id) || outcome === 'invalid');
}

export function checkView(screen: Screen, plan: Plan, run: Run, diff: string[]): string[][] {
  const isCurrent = plan.changes.length === 0;
  const verdict = isCurrent
    ? `${paint(screen, 'green', 'the Codex output is current')} (${plan.items.length > 0 ? counted(plan.items.length, 'item') : 'no Claude Code setup found'})`
    : paint(screen, 'red', 'the Codex output is stale');
  const stale = firstFew(screen, staleItems(plan), STALE_SHOWN, ({ id, source }) => [
    `  ${paint(screen, 'cyan', visible(id))}  ${paint(screen, 'dim', source ? placeOf(source) : 'removed')}`,
  ]);
  const items = sortedItems(plan.items);
  return [
    [`${paint(screen, 'bold', 'cc2codex check')}: ${verdict}`],
    ...(run.isRefusedAsStrict ? findingSections(screen, items) : [invalidSection(screen, items)]),
    removedGuardsSection(screen, plan),
    section(screen, 'Stale items', stale),
    changesSection(screen, 'Stale files', plan.changes),
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    isCurrent && !run.isRefusedAsStrict ? [] : next(screen, nextStep(plan, run)),
  ];
}

/** `remarks` say what stays. */
export function undoView(screen: Screen, { changes, scopes }: Plan, remarks: string[]): string[][] {
  const edited = changes.filter(({ action }) => action === 'conflict');
  const verdict =
    changes.length === 0 ? 'nothing to undo' : `${counted(changes.length - edited.length, 'file')} restored or removed`;
  const left = edited.flatMap(({ path, conflict }) => [
    `  ${paint(screen, 'cyan', visible(path))}`,
    ...wrapped(screen, conflict?.cause ?? '', '    '),
  ]);
  return [
    [`${paint(screen, 'bold', 'cc2codex undo')}: ${verdict} (${scopes.join(', ')})`],
    changesSection(screen, 'Files', changes),
    section(screen, 'Left as they are', left, 'yellow'),
    remarks.flatMap((remark) => wrapped(screen, remark)),
    edited.some(({ conflict }) => conflict?.canForce)
      ? next(screen, 'Run it again with `--force` to remove the edited files too.')
      : [],
  ];
}

/** Never cut short: this is what the person agrees to run. */
function trustSection(screen: Screen, { trust }: Plan, run: Run): string[] {
  if (!trust.granted.project && trust.granted.hooks.length === 0) return [];
  const granted = [
    ...(trust.granted.project ? ['The project.'] : []),
    ...(trust.granted.hooks.length > 0
      ? [
          `The hook entries of ${trust.granted.hooks.join(' and ')} scope, and so those Claude hooks now and after later edits.`,
        ]
      : []),
  ];
  const running = run.switchedOn.map(
    ({ what, ...item }) => `    ${paint(screen, 'cyan', nameOf(item))}  ${visible(what)}`,
  );
  return section(screen, run.isWritten ? 'Trusted' : 'To be trusted', [
    ...bullets(screen, granted),
    ...(running.length > 0 ? ['  This switches on, outside the sandbox:', ...running] : []),
  ]);
}

function bullets(screen: Screen, sentences: string[]): string[] {
  return sentences.flatMap((sentence) => bullet(screen, sentence));
}

export function next(screen: Screen, sentence: string): string[] {
  return wrapped(screen, `Next: ${sentence}`).map((line) => paint(screen, 'bold', line));
}
