// The terminal views of `plan`, `apply`, `check` and `undo`: what matters first, and the next step last.
import { posix } from 'node:path';
import { applying, inBrief, groupBy, sortedBy } from '../../base/collections.ts';
import type { Item } from '../../model/item.ts';
import { isConverted } from '../../model/outcome.ts';
import { isAlwaysRegenerated } from '../../model/output.ts';
import {
  type SwitchedOn,
  itemKey,
  type Since,
  type Hint,
  type Plan,
  isCommittable,
  GUARD_CHANGES,
  type ChangedItem,
  type Change,
} from '../../model/plan.ts';
import { unifiedDiff } from '../diff.ts';
import { findingGroups, sortedItems, GUARD_CHANGE_WORDS } from '../findings.ts';
import { counted, visible } from '../text.ts';
import {
  explainedLines,
  findingSections,
  hintsSection,
  invalidSection,
  verdictLines,
  itemsSection,
  outcomeTotals,
  typingAdvice,
} from './items.ts';
import {
  headline,
  nextLines,
  bullet,
  paint,
  nameOf,
  section,
  wrapped,
  type Screen,
  firstFew,
  fitted,
  placeOf,
  type Colour,
} from './screen.ts';

const HOOKS_ARE_OFF = 'Codex will not run some of these hooks here. The cause is below.';

/** The command that a view belongs to. */
export interface CommandRun {
  command: 'plan' | 'apply' | 'check';
  /** The flags that a follow-up `apply` must repeat, quoted for a shell and each with a space before it. */
  flags: string;
  isTrusting: boolean;
  /** `--strict` met a `manual` or `invalid` item. */
  isRefusedAsStrict: boolean;
  isWritten: boolean;
  /** Every command and server that trust switches on. */
  switchedOn: SwitchedOn[];
}

const KEPT_ENTRIES =
  'These hook entries came with the project, and this cc2codex cannot prove that they are its own. They run outside the sandbox, unless you replace them with `--renew-entries`:';

const CHANGES_SHOWN = 14;
const CONFLICTS_SHOWN = 8;
const GUARDS_SHOWN = 8;
/** Folders whose many files are counted on one line. */
const BULK_FOLDER = /^.*?\/(?:skills|agents|cc2codex\/plugins\/[^/]+|cc2codex\/projects\/[^/]+)\//;
const ACTION_COLOURS: Record<Change['action'], Colour> = {
  create: 'green',
  update: 'yellow',
  delete: 'red',
  conflict: 'red',
};
const DIFF_COLOURS: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };

export function planView(screen: Screen, plan: Plan, run: CommandRun, diff: string[]): string[][] {
  const items = sortedItems(plan.items);
  const { isWritten } = run;
  const isBrief = run.command === 'apply' && !run.isRefusedAsStrict && !screen.isVerbose;
  const shown = isBrief ? newsAmong(items, plan) : items;
  const yours = pluginsOnlyYouHave(items);
  const totals =
    items.length > 0 ? outcomeTotals(screen, items) : `no Claude Code setup found (${plan.scopes.join(', ')})`;
  const isOnDisk = isWritten || plan.changes.length === 0;
  // A monorepo has one for each package.
  const reports = plan.reports.map(({ path }) => visible(path));
  const details = isOnDisk ? `Full report: ${inBrief(reports, 3)}` : 'Details: --verbose, --diff or --format markdown';
  const obstacles = plan.trust.obstacles.map(({ cause, fix }) => ({ message: cause, fix }));
  return [
    headline(screen, run.command, totals),
    obstacles.length > 0 ? [paint(screen, 'red', HOOKS_ARE_OFF)] : verdictLines(screen, without(items, yours)),
    lostGuardsSection(screen, plan),
    ...findingSections(screen, without(shown, yours), without(items, yours)),
    itemsSection(screen, shown.length < items.length ? 'Changed items' : 'Items', shown),
    typingAdvice(screen, shown),
    changesSection(screen, isWritten ? 'Written' : 'Files to write', plan.changes),
    plan.changes.length === 0 && items.length > 0 ? ['No changes: the Codex output is up to date.'] : [],
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    hintsSection(screen, [
      ...sharingHints(shown.filter((item) => yours.includes(item))),
      ...plan.hints,
      ...standbyHints(plan),
    ]),
    trustSection(screen, plan, run),
    warningsSection(screen, 'Trust is withheld', plan.trust.withheld),
    hintsSection(screen, obstacles, 'Codex will not run these hooks', 'red'),
    warningsSection(screen, 'Not active in Codex yet', isOnDisk ? inactiveParts(plan) : []),
    [...(items.length > 0 ? [paint(screen, 'dim', details)] : []), ...nextLines(screen, nextStep(plan, run))],
  ];
}

function warningsSection(screen: Screen, title: string, sentences: string[]): string[] {
  const lines = sentences.flatMap((sentence) => bullet(screen, sentence));
  return section(screen, title, lines, 'yellow');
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
  return items.filter((item) => isUnshipped(item) && isOwned(item));
}

function isUnshipped({ notes }: Item): boolean {
  return notes.some(({ code }) => code === 'plugin-not-shipped');
}

function without(items: Item[], others: Item[]): Item[] {
  return items.filter((item) => !others.includes(item));
}

function sharingHints(plugins: Item[]): Hint[] {
  const ids = plugins.map(({ id }) => id).join(', ');
  const message = `You have your own copy of ${ids}, and the repository has none, so it is \`manual\` for your teammates.`;
  const fix = 'To give a plugin to everybody, copy it into the project with `cc2codex apply --plugin NAME`.';
  return plugins.length > 0 ? [{ message, fix }] : [];
}

function standbyHints(plan: Plan): Hint[] {
  const message =
    'Your home setup works as it is. Its hook entries are for the rules and hooks that you add later, and for the rules of repositories that are not converted.';
  const fix = 'To have those hold at once, run `cc2codex apply --trust`, or accept the prompt when `codex` starts.';
  return plan.trust.isStandbyUntrusted && inactiveParts(plan).length === 0 ? [{ message, fix }] : [];
}

/** Never cut short: this is what the person agrees to run. */
function trustSection(screen: Screen, { trust }: Plan, run: CommandRun): string[] {
  const { project, folder = '', hooks, keptEntries = [] } = trust.granted;
  if (!project && hooks.length === 0) return [];
  const ofHooks = [
    `The hook entries of ${hooks.join(' and ')} scope, and so those Claude hooks now and after later edits.`,
    "A hook that answers `allow` can approve leaving Codex's sandbox, where Claude Code would not ask you either.",
  ];
  const granted = [...(project ? [`The folder ${folder}.`] : []), ...(hooks.length > 0 ? ofHooks : [])];
  const running = run.switchedOn.map(
    ({ what, ...item }) => `    ${paint(screen, 'cyan', nameOf(item))}  ${visible(what)}`,
  );
  const kept = keptEntries.map((line) => `    ${visible(line)}`);
  return section(screen, run.isWritten ? 'Trusted' : 'To be trusted', [
    ...granted.flatMap((sentence) => bullet(screen, sentence)),
    ...(running.length > 0 ? ['  This switches on, outside the sandbox:', ...running] : []),
    ...(kept.length > 0 ? [...wrapped(screen, KEPT_ENTRIES, '  '), ...kept] : []),
  ]);
}

/** What Codex would ignore for want of trust. */
function inactiveParts({ trust }: Plan): string[] {
  const hasPersonalHooks = trust.untrustedHooks.some((scope) => scope !== 'project');
  return applying(
    trust.project === 'untrusted' && 'The hooks, rules, agents and config in `.codex/`: the project is not trusted.',
    trust.untrustedHooks.includes('project') && "The project's hook entries, and so its guards: they are not trusted.",
    hasPersonalHooks && 'Your personal hook entries, and so your guards: they are not trusted.',
  );
}

/** The last sentence of a view. */
function nextStep(plan: Plan, run: CommandRun): string {
  const apply = (more: string = ''): string => `\`cc2codex apply${run.flags}${more}\``;
  const isInactive = inactiveParts(plan).length > 0;
  if (run.isRefusedAsStrict) {
    return 'Mend each `manual` and `invalid` item or leave it out with `--exclude`; until then `--strict` writes nothing.';
  }
  if (hasConflicts(plan)) return `Settle the conflicts, then run ${apply()}. Nothing was written.`;
  if (run.command === 'check') {
    return plan.changes.length > 0 ? `Run ${apply()} and commit the result.` : 'Nothing to do.';
  }
  if (plan.items.length === 0 && plan.changes.length === 0) {
    if (plan.hints.length > 0) return 'See "Worth doing" above.';
    if (!plan.scopes.includes('project')) return 'Nothing to do.';
    return 'Run cc2codex in a project that has `.claude/`, `CLAUDE.md` or `.mcp.json`, or name one with `-C DIR`.';
  }
  if (run.command === 'plan' && plan.changes.length > 0) {
    if (run.isTrusting) return `Run ${apply(' --trust')} to write this.`;
    return `Run ${apply()} to write this${isInactive ? `, or ${apply(' --trust')} to also switch it on in Codex` : ''}.`;
  }
  if (plan.trust.obstacles.length > 0)
    return 'Mend what keeps Codex from running the hooks, then run `cc2codex verify`.';
  if (plan.trust.withheld.length > 0)
    return 'See why trust is withheld above. What you accept, you can trust when `codex` starts and asks.';
  if (isInactive) return `Run ${apply(' --trust')} to switch it on, or start \`codex\` and accept its trust prompts.`;
  const isShared = plan.items.length === 0 || plan.items.some(({ scope }) => scope === 'project');
  const hasCommittable = (isShared && plan.changes.some(isCommittable)) || plan.trust.granted.hooks.includes('project');
  const commit = 'Commit the project files: teammates and git worktrees get only what is committed. Then run';
  return `${hasCommittable ? commit : 'Run'} \`cc2codex verify\` to see that Codex loads it all.`;
}

export function checkView(screen: Screen, plan: Plan, run: CommandRun, diff: string[], since?: Since): string[][] {
  const isCurrent = plan.changes.length === 0;
  const verdict = isCurrent
    ? `${paint(screen, 'green', 'the Codex output is current')} (${plan.items.length > 0 ? counted(plan.items.length, 'item') : 'no Claude Code setup found'})`
    : paint(screen, 'red', 'the Codex output is stale');
  const items = sortedItems(plan.items);
  const limits = plan.hints.filter(({ limitsCheck }) => limitsCheck);
  return [
    headline(screen, 'check', verdict),
    ...(run.isRefusedAsStrict ? strictSections(screen, items) : [invalidSection(screen, items)]),
    since ? sinceSection(screen, since) : [],
    lostGuardsSection(screen, plan),
    changedItemsSection(screen, 'Stale items', plan.changedItems),
    changesSection(screen, 'Stale files', plan.changes),
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    hintsSection(screen, limits),
    isCurrent && !run.isRefusedAsStrict ? [] : nextLines(screen, nextStep(plan, run)),
  ];
}

/** `check` need not read the home, so it cannot tell whether a plugin that the repository lacks works for this person. */
function strictSections(screen: Screen, items: Item[]): string[][] {
  const unshipped = items.filter(isUnshipped);
  const lines = explainedLines(screen, findingGroups(unshipped, 'broken'));
  return [
    section(screen, 'Not in the repository, and so `manual`', lines, 'red'),
    ...findingSections(screen, without(items, unshipped)),
  ];
}

function sinceSection(screen: Screen, { revision, items }: Since): string[] {
  if (items.length === 0) return [`Nothing changes for Codex since ${visible(revision)}.`];
  return changedItemsSection(screen, `Changes for Codex since ${visible(revision)}`, items);
}

/** `remarks` say what stays. */
export function undoView(screen: Screen, { changes, scopes }: Plan, remarks: string[]): string[][] {
  const edited = conflictingChanges({ changes });
  const verdict =
    changes.length === 0 ? 'nothing to undo' : `${counted(changes.length - edited.length, 'file')} restored or removed`;
  const left = edited.flatMap((change) => conflictLines(screen, change));
  return [
    headline(screen, 'undo', `${verdict} (${scopes.join(', ')})`),
    changesSection(screen, 'Files', changes),
    section(screen, 'Left as they are', left, 'yellow'),
    remarks.flatMap((remark) => wrapped(screen, remark)),
    edited.some(({ conflict }) => conflict?.canForce)
      ? nextLines(screen, 'Run it again with `--force` to remove the edited files too.')
      : [],
  ];
}

/** `folderOf` gives the folder on whose line a file is counted. By default only a long list is counted so. */
export function changesSection(
  screen: Screen,
  title: string,
  changes: Change[],
  folderOf = (path: string): string | undefined =>
    changes.length > CHANGES_SHOWN ? BULK_FOLDER.exec(path)?.[0] : undefined,
): string[] {
  const lineOf = ({ path }: Change): string => (screen.isVerbose ? path : (folderOf(path) ?? path));
  const settled = changes.filter(({ action }) => action !== 'conflict');
  const byLine = groupBy(settled, (change) => `${lineOf(change)}\0${change.action}`);
  const groups = sortedBy(byLine, ([key]) => key);
  const lines = firstFew(screen, groups, CHANGES_SHOWN, ([, group]) => {
    const [first] = group;
    const what = group.length > 1 ? `${lineOf(first)} (${counted(group.length, 'file')})` : first.path;
    return [`  ${paint(screen, ACTION_COLOURS[first.action], first.action)}  ${visible(what)}`];
  });
  return section(screen, title, lines);
}

function conflictingChanges({ changes }: Pick<Plan, 'changes'>): Change[] {
  return changes.filter(({ action }) => action === 'conflict');
}

export function hasConflicts(plan: Pick<Plan, 'changes'>): boolean {
  return conflictingChanges(plan).length > 0;
}

export function conflictsSection(
  screen: Screen,
  plan: Plan,
  adviceOn = (change: Change): string => waysOut(change, plan.items),
): string[] {
  const lines = firstFew(screen, conflictingChanges(plan), CONFLICTS_SHOWN, (change) => [
    ...conflictLines(screen, change),
    ...wrapped(screen, change.conflict?.canForce ? adviceOn(change) : '', '    '),
  ]);
  return section(screen, 'Conflicts', lines, 'red');
}

function conflictLines(screen: Screen, { path, conflict }: Change): string[] {
  return [`  ${paint(screen, 'cyan', visible(path))}`, ...wrapped(screen, conflict?.cause ?? '', '    ')];
}

function waysOut({ role, scope, items: ids }: Change, items: Item[]): string {
  const behind = items.filter((item) => item.scope === scope && ids.includes(item.id)).slice(0, 3);
  const editable = behind.filter(({ isForeign }) => !isForeign).map((item) => placeToEdit(item, role));
  const ways = applying(
    editable.length > 0 && `make the edit in ${editable.join(', ')}`,
    'overwrite it with `--force`',
    behind[0] && `keep yours with \`--exclude '${behind[0].id}'\``,
  );
  return `You can ${ways.join(', or ')}.`;
}

/** The source of a plugin, or of a skill's other files, is a whole folder. */
function placeToEdit({ kind, label, source }: Item, role: Change['role']): string {
  if (kind === 'plugin') return `the plugin ${label} itself`;
  return role === 'skillFile' ? visible(posix.dirname(source.path)) : placeOf(source);
}

/** The guards that Codex has now and that the plan takes away or weakens, whatever became of their source. */
function lostGuardsSection(screen: Screen, { changedItems }: Plan): string[] {
  const lost = changedItems.filter(({ guard }) => guard === 'removed' || guard === 'weakened');
  const lines = firstFew(screen, lost, GUARDS_SHOWN, ({ id, scope, guard }) => [
    `  ${paint(screen, 'cyan', visible(id))} (${scope})${guard === 'weakened' ? ', weakened' : ''}`,
  ]);
  return section(screen, 'Guards that `apply` takes out of Codex', lines, 'yellow');
}

/** Guards first, those that are lost before those that are new. */
export function changedItemsSection(screen: Screen, title: string, changed: ChangedItem[]): string[] {
  const ranked = sortedBy(changed, ({ guard }) => String(guard ? GUARD_CHANGES.indexOf(guard) : GUARD_CHANGES.length));
  const lines = firstFew(screen, ranked, CHANGES_SHOWN, (item) => {
    const name = fitted(screen, nameOf(item), 2);
    const what = item.guard ? `guard ${GUARD_CHANGE_WORDS[item.guard]}` : item.change;
    const place = item.source ? `${placeOf(item.source)}  ` : '';
    return [`  ${paint(screen, 'cyan', name)}  ${paint(screen, 'dim', place)}${what}`];
  });
  return section(screen, title, lines);
}

/** Otherwise `apply` and a formatter would undo each other's work for ever. */
function formatterHint(screen: Screen, { changes, changedItems }: Plan): string[] {
  const isRewritten = ({ role, action }: Change): boolean =>
    action === 'update' && role !== undefined && isAlwaysRegenerated(role);
  if (changedItems.length > 0 || changes.length === 0 || !changes.every(isRewritten)) return [];
  return wrapped(screen, 'No item changed. If a formatter rewrote these files, have it skip them.');
}

export function diffSection(screen: Screen, { changes, secrets }: Plan): string[] {
  return unifiedDiff(changes, secrets).map((line) => {
    const colour = /^(?:---|\+\+\+) /.test(line) ? 'bold' : DIFF_COLOURS[line.charAt(0)];
    return colour ? paint(screen, colour, line) : line;
  });
}
