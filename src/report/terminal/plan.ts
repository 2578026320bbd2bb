// The terminal views of `plan`, `apply`, `check` and `undo`: the details first, then the verdict and the next step.
import { applying, groupBy, unique } from '../../base/collections.ts';
import type { Item } from '../../model/item.ts';
import { isConverted } from '../../model/outcome.ts';
import {
  type SwitchedOn,
  itemKey,
  type Hint,
  type Plan,
  isCommittable,
  conflictingChanges,
  hasConflicts,
} from '../../model/plan.ts';
import type { Since } from '../../model/since.ts';
import { findingGroups, sortedItems } from '../findings.ts';
import { code, counted, visible } from '../text.ts';
import { setupVerdict, type MachineState } from '../verdict.ts';
import {
  filesLine,
  changeLines,
  staleSections,
  conflictsSection,
  conflictLines,
  lostGuardsSection,
  changedLines,
  updateLines,
  formatterHint,
} from './changes.ts';
import {
  explainedLines,
  extrasOn,
  findingSections,
  hintsSection,
  verdictLines,
  outcomeTotals,
  typingAdvice,
} from './items.ts';
import {
  headline,
  labelled,
  withExtras,
  nextLines,
  bullet,
  paint,
  nameOf,
  section,
  wrapped,
  type Screen,
  type Extra,
} from './screen.ts';
import { sinceSection } from './since.ts';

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
  stalled: MachineState['stalled'];
  caller?: PluginCaller;
}

/** A `plugin` command, which makes a plan in place of `apply`. */
export interface PluginCaller {
  name: string;
  /** What runs it again. */
  line: string;
  /** The plugins that it copies, by the names that their items have. */
  plugins: string[];
  /** What those start outside the sandbox, as far as it is new or changed. */
  programs: SwitchedOn[];
  /** Of a plugin that comes or goes, every item would be listed. */
  listsChanges: boolean;
}

const KEPT_ENTRIES =
  'These hook entries came with the project, and this cc2codex cannot prove that they are its own. They run outside the sandbox, unless you replace them with `--renew-entries`:';

const NEWS_SHOWN = 4;

export function planView(screen: Screen, plan: Plan, run: CommandRun, diff: string[]): string[][] {
  const items = sortedItems(plan.items);
  const yours = pluginsOnlyYouHave(items);
  const judged = without(items, yours);
  const isBrief = run.command === 'apply' && !run.isRefusedAsStrict && !screen.isVerbose;
  const shown = isBrief ? newsAmong(items, plan) : items;
  const isOnDisk = run.isWritten || plan.changes.length === 0;
  const nothing = run.caller ? 'no item is left' : 'no Claude Code setup found';
  const totals = items.length > 0 ? outcomeTotals(screen, items) : `${nothing} (${plan.scopes.join(', ')})`;
  const verdict = setupVerdict(judged, { hooksOff: whyHooksAreOff(plan, isOnDisk), stalled: run.stalled });
  const obstacles = plan.trust.obstacles.map(({ cause, fix }) => ({ message: cause, fix }));
  const report = isOnDisk && plan.reports[0]?.path;
  const details = applying('`cc2codex inspect ID`', !screen.isVerbose && '--verbose', report || '--diff');
  const added = new Set(plan.changedItems.filter(({ change }) => change === 'added').map(itemKey));
  const isFirstRun = added.size > 0 && items.every((item) => !isConverted(item.outcome) || added.has(itemKey(item)));
  const changed = run.caller
    ? updateLines(screen, run.caller.listsChanges ? plan.changedItems : [])
    : changedLines(screen, isFirstRun ? [] : plan.changedItems, NEWS_SHOWN);
  const unlisted = run.caller?.programs.filter(({ id }) => !run.switchedOn.some((one) => one.id === id)) ?? [];
  const extras: Extra[] = [
    ...extrasOn(screen, without(shown, yours), judged),
    ['Files', [changeLines(screen, plan.changes)]],
  ];
  return withExtras(screen, extras, [
    diff,
    section(screen, 'Changed items', changed),
    lostGuardsSection(screen, plan),
    ...findingSections(screen, without(shown, yours)),
    formatterHint(screen, plan),
    hintsSection(screen, [
      ...sharingHints(shown.filter((item) => yours.includes(item))),
      ...plan.hints,
      ...standbyHints(plan),
    ]),
    trustSection(screen, plan, run),
    section(screen, 'It starts these outside the sandbox', programLines(screen, unlisted, '  ')),
    warningsSection(screen, 'Trust is withheld', plan.trust.withheld),
    hintsSection(screen, obstacles, 'Codex will not run these hooks', 'red'),
    conflictsSection(screen, plan),
    [
      ...headline(screen, run.caller?.name ?? run.command, totals),
      ...verdictLines(screen, verdict),
      ...shadowedLines(screen, items),
      ...(isOnDisk && isInactive(plan) ? labelled(screen, 'Not active yet', untrustedParts(plan), 'yellow') : []),
      ...(items.length + plan.changes.length > 0 ? filesLine(screen, plan.changes, run.isWritten) : []),
      ...(items.length > 0 ? labelled(screen, 'Details', details.join(', ')) : []),
    ],
    nextLines(screen, nextStep(plan, run)),
  ]);
}

/** What keeps Codex from running the guards on this machine. */
export function whyHooksAreOff({ trust }: Pick<Plan, 'trust'>, isOnDisk: boolean): string | undefined {
  if (trust.obstacles.length > 0) return 'Codex will not run some of these hooks here';
  const isGranting = trust.granted.project || trust.granted.hooks.length > 0;
  return isInactive({ trust }) || (isGranting && !isOnDisk) ? 'off until trusted' : undefined;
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
    'Everything converted loads without the untrusted hook entries. Such entries add `/name` in `codex exec`, advice on the sandbox, the questions of ask rules, and any rule that you write later.';
  const fix = 'To switch them on, run `cc2codex apply --trust`, or accept the prompt when `codex` starts.';
  return plan.trust.isStandbyUntrusted && !isInactive(plan) ? [{ message, fix }] : [];
}

/** Never cut short: this is what the person agrees to run. Items that run the same command share a line. */
function programLines(screen: Screen, programs: SwitchedOn[], indent: string): string[] {
  return [...groupBy(programs, ({ what }) => what)].flatMap(([what, [first, ...others]]) => {
    const name = `${nameOf(first)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
    return wrapped(screen, what, '      ', `${indent}${paint(screen, 'cyan', name)}  `);
  });
}

function trustSection(screen: Screen, { trust }: Plan, run: CommandRun): string[] {
  const { project, folder = '', hooks, keptEntries = [] } = trust.granted;
  if (!project && hooks.length === 0) return [];
  const granted = applying(
    project && `the folder ${folder}`,
    hooks.length > 0 && `the hooks (${hooks.join(', ')}), also after later edits`,
  );
  const sentences = applying(
    `Trust covers ${granted.join(' and ')}.`,
    hooks.length > 0 && 'A hook can approve leaving the sandbox.',
    run.switchedOn.length > 0 && 'These run outside the sandbox:',
  );
  const kept = keptEntries.map((line) => `    ${visible(line)}`);
  return section(screen, run.isWritten ? 'Trusted' : 'To be trusted', [
    ...wrapped(screen, sentences.join(' '), '  '),
    ...programLines(screen, run.switchedOn, '    '),
    ...(kept.length > 0 ? [...wrapped(screen, KEPT_ENTRIES, '  '), ...kept] : []),
  ]);
}

/** Codex would ignore a part for want of trust. */
function isInactive({ trust }: Pick<Plan, 'trust'>): boolean {
  return trust.project === 'untrusted' || trust.untrustedHooks.length > 0;
}

function untrustedParts({ trust }: Plan): string {
  const parts = applying(
    trust.project === 'untrusted' && '`.codex/`',
    trust.untrustedHooks.includes('project') && "the project's hooks",
    trust.untrustedHooks.some((scope) => scope !== 'project') && 'your personal hooks',
  );
  return `${parts.join(', ')}: not trusted`;
}

/** Typed as in Claude, these would start something else and give no error. */
function shadowedLines(screen: Screen, items: Item[]): string[] {
  const shadowed = items.filter(({ notes }) => notes.some((note) => note.code === 'skill-shadowed'));
  const list = (names: string[]): string => unique(names.map(code)).join(', ');
  const [theirs, ours] = [shadowed.map(({ label }) => label), shadowed.flatMap(({ becomes }) => becomes ?? [])];
  return shadowed.length > 0
    ? labelled(screen, 'Shadowed', `Codex has its own ${list(theirs)}; type ${list(ours)}`)
    : [];
}

/** The last sentence of a view. */
function nextStep(plan: Plan, run: CommandRun): string {
  const again = run.caller && !run.isWritten ? run.caller.line : `apply${run.flags}`;
  const apply = (more: string = ''): string => `\`cc2codex ${again}${more}\``;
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
    return 'Run cc2codex in a project that has `.claude/`, `CLAUDE.md` or `.mcp.json`, name one with `-C DIR`, or add `--all-projects`.';
  }
  if (run.command === 'plan' && plan.changes.length > 0) {
    if (run.isTrusting) return `Run ${apply(' --trust')} to write this.`;
    if (!isInactive(plan)) return `Run ${apply()} to write this.`;
    return `Run ${apply(' --trust')} to write this and switch it on in Codex, or ${apply()} to write it only.`;
  }
  if (plan.trust.obstacles.length > 0)
    return 'Mend what keeps Codex from running the hooks, then run `cc2codex verify`.';
  if (plan.trust.withheld.length > 0)
    return 'See why trust is withheld above. What you accept, you can trust when `codex` starts and asks.';
  if (isInactive(plan))
    return `Run ${apply(' --trust')} to switch it on, or start \`codex\` and accept its trust prompts.`;
  const isShared = plan.items.length === 0 || plan.items.some(({ scope }) => scope === 'project');
  const hasCommittable = (isShared && plan.changes.some(isCommittable)) || plan.trust.granted.hooks.includes('project');
  const start = hasCommittable ? 'Commit the project files, then run' : 'Run';
  const typed = plan.items.filter(({ plugin = '' }) => run.caller?.plugins.includes(plugin) ?? true);
  return `${start} \`cc2codex verify\` to see what Codex loads. ${typingAdvice(typed)}`;
}

export function checkView(screen: Screen, plan: Plan, run: CommandRun, diff: string[], since?: Since): string[][] {
  const isCurrent = plan.changes.length === 0;
  const output = plan.scopes.every((scope) => scope === 'project') ? "the project's Codex output" : 'the Codex output';
  const verdict = isCurrent
    ? `${output} is ${paint(screen, 'green', 'current')} (${plan.items.length > 0 ? counted(plan.items.length, 'item') : 'no Claude Code setup found'})`
    : `${output} is ${paint(screen, 'red', 'stale')}`;
  const items = sortedItems(plan.items);
  const limits = plan.hints.filter(({ limitsCheck }) => limitsCheck);
  // It vouches for no guard, and still names those that it could not see or that cannot run.
  const gaps = setupVerdict(items, run).filter(({ topic }) => topic === 'unread' || topic === 'stalled');
  const invalid = items.filter(({ outcome }) => outcome === 'invalid');
  return [
    ...(run.isRefusedAsStrict ? strictSections(screen, items) : findingSections(screen, invalid, ['fault'])),
    since ? sinceSection(screen, since) : [],
    lostGuardsSection(screen, plan),
    ...staleSections(screen, plan),
    diff,
    conflictsSection(screen, plan),
    formatterHint(screen, plan),
    hintsSection(screen, limits),
    [...headline(screen, 'check', verdict), ...verdictLines(screen, gaps)],
    isCurrent && !run.isRefusedAsStrict ? [] : nextLines(screen, nextStep(plan, run)),
  ];
}

/** `check` need not read the home, so it cannot tell whether a plugin that the repository lacks works for this person. */
function strictSections(screen: Screen, items: Item[]): string[][] {
  const unshipped = items.filter(isUnshipped);
  const lines = findingGroups(unshipped, 'broken').flatMap((group) => explainedLines(screen, group));
  return [
    section(screen, 'Not in the repository, and so `manual`', lines, 'red'),
    ...findingSections(screen, without(items, unshipped)),
  ];
}

/** `remarks` say what stays. */
export function undoView(screen: Screen, { changes, scopes }: Plan, remarks: string[]): string[][] {
  const edited = conflictingChanges({ changes });
  const verdict =
    changes.length === 0 ? 'nothing to undo' : `${counted(changes.length - edited.length, 'file')} restored or removed`;
  const left = edited.flatMap((change) => conflictLines(screen, change));
  return [
    section(screen, 'Files', changeLines(screen, changes)),
    section(screen, 'Left as they are', left, 'yellow'),
    remarks.flatMap((remark) => wrapped(screen, remark)),
    headline(screen, 'undo', `${verdict} (${scopes.join(', ')})`),
    edited.some(({ conflict }) => conflict?.canForce)
      ? nextLines(screen, 'Run it again with `--force` to remove the edited files too.')
      : [],
  ];
}
