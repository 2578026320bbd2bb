// What `bundle` says beyond the usual views.
import { applying, inBrief } from '../base/collections.ts';
import { MARKETPLACE_FILE, MARKETPLACE_FOLDER } from '../model/bundle.ts';
import type { Item } from '../model/item.ts';
import { definitionOf } from '../model/notes/index.ts';
import { type Change, type Hint, type Plan, hasConflicts } from '../model/plan.ts';
import { sortedItems } from './findings.ts';
import type { ReportExtras } from './markdown.ts';
import { changeLines, conflictsSection, filesLine, staleSections } from './terminal/changes.ts';
import {
  extrasOn,
  findingSections,
  hintsSection,
  outcomeTotals,
  typingAdvice,
  verdictLines,
} from './terminal/items.ts';
import {
  firstFew,
  headline,
  nextLines,
  paint,
  section,
  withExtras,
  wrapped,
  type Extra,
  type Screen,
} from './terminal/screen.ts';
import { code, counted, visible } from './text.ts';
import { setupVerdict } from './verdict.ts';

interface Bundles {
  items: Item[];
  marketplace: string;
  bundles: { name: string; hasHooks: boolean; hasGuard: boolean }[];
}

export interface BundleRun {
  mode: 'write' | 'dry-run' | 'check';
  isWritten: boolean;
  isInPlace: boolean;
  /** What a follow-up `bundle` must repeat, quoted for a shell and each with a space before it. */
  flags: string;
  /** The marketplace's folder, quoted for a shell. */
  folder: string;
}

const COMMANDS_SHOWN = 8;
const DROPPED_NAMED = 20;
/** The fixes of notes are written for `apply`. Each remark is given where a fix matches. */
const FIX_REMARKS: [RegExp, string][] = [
  [/run `cc2codex apply`/i, 'Where a fix says to run `cc2codex apply` again, run `cc2codex bundle`.'],
  [
    /--(?:model|grant)\b/,
    'A bundle cannot carry `--model` or `--grant`. Whoever wants those takes the plugin with `cc2codex plugin add`.',
  ],
];

export function installCommands({ marketplace, bundles }: Bundles, source: string): string[] {
  return [
    `codex plugin marketplace add ${source}`,
    ...bundles.map(({ name }) => `codex plugin add ${name}@${marketplace}`),
  ];
}

function afterInstalling({ bundles }: Bundles): string[] {
  if (!bundles.some(({ hasHooks }) => hasHooks)) return [];
  const guarded = bundles.filter(({ hasGuard }) => hasGuard).map(({ name }) => `\`${name}\``);
  const blocked = `Until then, Codex blocks every tool call for the guard of ${guarded.join(', ')}.`;
  return [
    'Start `codex` and approve the hooks of the plugin. Without that its hooks, inline shell and agents are off, and `codex exec` does not say so.',
    `After each update, approve them again in \`/hooks\`.${guarded.length > 0 ? ` ${blocked}` : ''}`,
  ];
}

function fixRemarks(items: Item[]): string[] {
  const fixes = items.flatMap(({ notes }) => notes).map(({ code }) => definitionOf(code).fix ?? '');
  return FIX_REMARKS.filter(([pattern]) => fixes.some((fix) => pattern.test(fix))).map(([, remark]) => remark);
}

export function droppedHint(names: string[], cause: string): Hint {
  return {
    message: `Codex will not offer these listed plugins, which have ${cause}: ${inBrief(names.map(code), DROPPED_NAMED)}.`,
    fix: 'Bundle each where its files lie.',
  };
}

export function bundleExtras(collection: Bundles, listsRemote: boolean, dropped: Hint[]): ReportExtras {
  const [only, ...others] = collection.bundles;
  const bundles = only && others.length === 0 ? [only] : [{ name: 'NAME', hasHooks: false, hasGuard: false }];
  const [add, install] = installCommands({ ...collection, bundles }, 'REPOSITORY_OR_FOLDER');
  return {
    wording: { title: 'plugins', command: 'bundle', stepsTitle: 'What each user must do' },
    steps: [
      'Have Node.js 20 or later. The plugins run without cc2codex or Claude Code.',
      `Run \`${add}\`, then \`${install}\`.`,
      ...afterInstalling(collection),
    ],
    remarks: applying(
      'In Codex, type `$plugin:name` where you typed `/plugin:name`.',
      ...fixRemarks(collection.items),
      listsRemote && 'The plugins whose files lie in other repositories are listed for Codex, but not converted.',
      ...dropped.map(({ message }) => message),
    ),
  };
}

export function bundleView(screen: Screen, plan: Plan, collection: Bundles, run: BundleRun): string[][] {
  const items = sortedItems(plan.items);
  const title = (text: string): string[] => headline(screen, 'bundle', text);
  const again = `\`cc2codex bundle${run.flags}\``;
  if (run.mode === 'check') {
    if (plan.changes.length === 0) return [title(paint(screen, 'green', 'the bundle is current'))];
    return [
      ...staleSections(screen, plan, pluginFolderOf),
      conflictsSection(screen, plan, bundleConflictAdvice),
      title(paint(screen, 'red', 'the bundle is stale')),
      nextLines(screen, `Run ${again} and commit the result.`),
    ];
  }
  const publish = run.isInPlace ? `Commit \`${MARKETPLACE_FOLDER}\`` : 'Publish the folder';
  const goOn = run.isWritten
    ? `${publish}, so that others can add it by its repository's name. ${typingAdvice(items)}`
    : `Run ${again} to write this.`;
  const extras: Extra[] = [...extrasOn(screen, items), ['Files', [changeLines(screen, plan.changes, pluginFolderOf)]]];
  return withExtras(screen, extras, [
    ...findingSections(screen, items),
    fixRemarks(items).flatMap((remark) => wrapped(screen, remark)),
    hintsSection(screen, plan.hints),
    conflictsSection(screen, plan, bundleConflictAdvice),
    hasConflicts(plan) ? [] : installSection(screen, collection, run),
    [
      ...title(`${counted(collection.bundles.length, 'plugin')}, ${outcomeTotals(screen, items)}`),
      ...verdictLines(screen, setupVerdict(items, { hooksOff: 'off for each user until they approve the hooks' })),
      ...filesLine(screen, plan.changes, run.isWritten),
    ],
    nextLines(screen, hasConflicts(plan) ? `Settle the conflicts, then run ${again}. Nothing was written.` : goOn),
  ]);
}

/** All the files of a plugin that one thing happens to share a line. */
function pluginFolderOf(path: string): string {
  return `${path.split('/', MARKETPLACE_FOLDER.split('/').length + 1).join('/')}/`;
}

function bundleConflictAdvice({ path }: Change): string {
  return path === MARKETPLACE_FILE
    ? 'Write the bundle elsewhere with `--out DIR`, or replace this file with `--force`.'
    : 'Make the edit in the Claude plugin, or overwrite it with `--force`.';
}

function installSection(screen: Screen, collection: Bundles, { folder }: BundleRun): string[] {
  return section(screen, 'To install', [
    ...firstFew(screen, installCommands(collection, folder), COMMANDS_SHOWN, (command) => [`  ${visible(command)}`]),
    ...afterInstalling(collection).flatMap((step) => wrapped(screen, step, '  ')),
  ]);
}
