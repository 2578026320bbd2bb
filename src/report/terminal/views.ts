import { itemKey, type Since } from '../../model/changed-item.ts';
import type { Item } from '../../model/item.ts';
import { isConverted } from '../../model/outcome.ts';
import type { Hint, Plan } from '../../model/plan.ts';
import { sortedItems } from '../findings.ts';
import { counted, visible } from '../text.ts';
import { changedItemsSection, changesSection, conflictsSection, formatterHint, lostGuardsSection } from './changes.ts';
import { findingSections, hintsSection, invalidSection, verdictLines } from './findings.ts';
import { itemsSection, outcomeTotals, typingAdvice } from './items.ts';
import { inactiveParts, nextStep, type CommandRun } from './next-steps.ts';
import { bullet, paint, nameOf, section, wrapped, type Screen } from './screen.ts';

const HOOKS_ARE_OFF = 'Codex will not run some of these hooks here. The cause is below.';

/** The blocks of `plan` and `apply`: what matters first, and the next step last. */
export function planView(screen: Screen, plan: Plan, run: CommandRun, diff: string[]): string[][] {
  const items = sortedItems(plan.items);
  const { isWritten } = run;
  const isBrief = run.command === 'apply' && !run.isRefusedAsStrict && !screen.isVerbose;
  const shown = isBrief ? newsAmong(items, plan) : items;
  const yours = pluginsOnlyYouHave(items);
  const totals =
    items.length > 0 ? outcomeTotals(screen, items) : `no Claude Code setup found (${plan.scopes.join(', ')})`;
  const inactive = isWritten || plan.changes.length === 0 ? inactiveParts(plan) : [];
  const paths = plan.reports.map(({ path }) => visible(path));
  // A monorepo has one for each package.
  const reports = paths.length > 4 ? `${paths.slice(0, 3).join(', ')} and ${paths.length - 3} more` : paths.join(', ');
  const details =
    isWritten || plan.changes.length === 0
      ? `Full report: ${reports}`
      : 'Details: --verbose, --diff or --format markdown';
  return [
    [`${paint(screen, 'bold', `cc2codex ${run.command}`)}: ${totals}`],
    plan.trust.obstacles.length > 0
      ? [paint(screen, 'red', HOOKS_ARE_OFF)]
      : verdictLines(screen, without(items, yours)),
    lostGuardsSection(screen, plan),
    ...findingSections(screen, without(shown, yours), without(items, yours)),
    itemsSection(screen, shown.length < items.length ? 'Changed items' : 'Items', shown),
    typingAdvice(screen, shown),
    changesSection(screen, isWritten ? 'Written' : 'Files to write', plan.changes),
    plan.changes.length === 0 && items.length > 0 ? ['No changes: the Codex output is up to date.'] : [],
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    hintsSection(screen, [...sharingHints(shown.filter((item) => yours.includes(item))), ...plan.hints]),
    trustSection(screen, plan, run),
    section(screen, 'Trust is withheld', bullets(screen, plan.trust.withheld), 'yellow'),
    obstaclesSection(screen, plan),
    section(screen, 'Not active in Codex yet', bullets(screen, inactive), 'yellow'),
    [...(items.length > 0 ? [paint(screen, 'dim', details)] : []), ...next(screen, nextStep(plan, run))],
  ];
}

/** After the first `apply`, a person wants to see what changed and what is broken, not the whole setup again. */
function newsAmong(items: Item[], plan: Plan): Item[] {
  const changed = new Set(plan.changedItems.map(itemKey));
  return items.filter((item) => changed.has(itemKey(item)) || item.outcome === 'invalid');
}

/** The project's output lacks these, and this person's own has them. So they work here, whatever the report says. */
function pluginsOnlyYouHave(items: Item[]): Item[] {
  const own = items.filter(
    ({ kind, scope, outcome }) => kind === 'plugin' && scope !== 'project' && isConverted(outcome),
  );
  const isOwned = ({ id, label }: Item): boolean =>
    own.some((one) => (one.scope === 'user' ? one.label.split('@')[0] === label.split('@')[0] : one.id === id));
  return items.filter((item) => item.notes.some(({ code }) => code === 'plugin-not-shipped') && isOwned(item));
}

function without(items: Item[], others: Item[]): Item[] {
  return items.filter((item) => !others.includes(item));
}

function sharingHints(plugins: Item[]): Hint[] {
  if (plugins.length === 0) return [];
  const ids = plugins.map(({ id }) => id).join(', ');
  return [
    {
      message: `You have your own copy of ${ids}, and the repository has none, so it is \`manual\` for your teammates.`,
      fix: 'To give a plugin to everybody, copy it into the project with `cc2codex apply --plugin NAME`.',
    },
  ];
}

export function checkView(screen: Screen, plan: Plan, run: CommandRun, diff: string[], since?: Since): string[][] {
  const isCurrent = plan.changes.length === 0;
  const verdict = isCurrent
    ? `${paint(screen, 'green', 'the Codex output is current')} (${plan.items.length > 0 ? counted(plan.items.length, 'item') : 'no Claude Code setup found'})`
    : paint(screen, 'red', 'the Codex output is stale');
  const items = sortedItems(plan.items);
  return [
    [`${paint(screen, 'bold', 'cc2codex check')}: ${verdict}`],
    ...(run.isRefusedAsStrict ? findingSections(screen, items) : [invalidSection(screen, items)]),
    since ? sinceSection(screen, since) : [],
    lostGuardsSection(screen, plan),
    changedItemsSection(screen, 'Stale items', plan.changedItems),
    changesSection(screen, 'Stale files', plan.changes),
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    isCurrent && !run.isRefusedAsStrict ? [] : next(screen, nextStep(plan, run)),
  ];
}

function sinceSection(screen: Screen, { revision, items }: Since): string[] {
  if (items.length === 0) return [`Nothing changes for Codex since ${visible(revision)}.`];
  return changedItemsSection(screen, `Changes for Codex since ${visible(revision)}`, items);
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

const KEPT_ENTRIES =
  'These hook entries came with the project, and this cc2codex cannot prove that they are its own. They run outside the sandbox, unless you replace them with `--renew-entries`:';

/** Never cut short: this is what the person agrees to run. */
function trustSection(screen: Screen, { trust }: Plan, run: CommandRun): string[] {
  if (!trust.granted.project && trust.granted.hooks.length === 0) return [];
  const granted = [
    ...(trust.granted.project ? [`The folder ${visible(trust.granted.folder ?? '')}.`] : []),
    ...(trust.granted.hooks.length > 0
      ? [
          `The hook entries of ${trust.granted.hooks.join(' and ')} scope, and so those Claude hooks now and after later edits.`,
          "A hook that answers `allow` can approve leaving Codex's sandbox, where Claude Code would not ask you either.",
        ]
      : []),
  ];
  const running = run.switchedOn.map(
    ({ what, ...item }) => `    ${paint(screen, 'cyan', nameOf(item))}  ${visible(what)}`,
  );
  const kept = (trust.granted.keptEntries ?? []).map((line) => `    ${visible(line)}`);
  return section(screen, run.isWritten ? 'Trusted' : 'To be trusted', [
    ...bullets(screen, granted),
    ...(running.length > 0 ? ['  This switches on, outside the sandbox:', ...running] : []),
    ...(kept.length > 0 ? [...wrapped(screen, KEPT_ENTRIES, '  '), ...kept] : []),
  ]);
}

function obstaclesSection(screen: Screen, { trust }: Plan): string[] {
  const lines = trust.obstacles.flatMap(({ cause, fix }) => [
    ...bullet(screen, cause),
    ...wrapped(screen, fix, '    '),
  ]);
  return section(screen, 'Codex will not run these hooks', lines, 'red');
}

function bullets(screen: Screen, sentences: string[]): string[] {
  return sentences.flatMap((sentence) => bullet(screen, sentence));
}

export function next(screen: Screen, sentence: string): string[] {
  return wrapped(screen, `Next: ${sentence}`).map((line) => paint(screen, 'bold', line));
}
