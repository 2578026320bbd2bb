import type { Plan } from '../model/plan.ts';
import { unifiedDiff } from '../report/diff.ts';
import { jsonDocument, planFields } from '../report/json.ts';
import { document } from '../report/markdown-text.ts';
import { masker } from '../report/mask.ts';
import { diffSection } from '../report/terminal/changes.ts';
import { hasConflicts, type Run } from '../report/terminal/next-steps.ts';
import type { Screen } from '../report/terminal/screen.ts';
import { quoteForShell } from '../semantics/shell/index.ts';
import { print, screenFor } from './console.ts';
import type { Flags } from './flags.ts';
import { withRealCodexHome } from './locate.ts';
import type { Planned } from './pipeline.ts';
import type { Request } from './request.ts';
import { switchedOn } from './switched-on.ts';

export function wantsJson({ json, format }: Flags): boolean {
  return json === true || format === 'json';
}

/** Prints one plan in the view that the flags ask for. `moreFields` join the JSON. */
export function show(
  { flags, places }: Request,
  planned: Plan,
  terminalView: (screen: Screen, plan: Plan, diff: string[]) => string[][],
  moreFields: object = {},
): void {
  const plan = withRealCodexHome(planned, places);
  if (wantsJson(flags)) {
    const diff = flags.diff ? unifiedDiff(plan.changes, plan.secrets).join('\n') : undefined;
    print(jsonDocument({ ...planFields(plan), ...moreFields, diff }));
  } else if (flags.format === 'markdown') {
    print(plan.reports.map(({ text }) => text).join('\n') || 'No Claude Code setup was found.\n');
  } else {
    const screen = screenFor(flags.verbose);
    print(document(terminalView(screen, plan, flags.diff ? diffSection(screen, plan) : [])));
  }
}

export function runOf(command: Run['command'], { flags }: Request, planned: Planned): Run {
  const mask = masker(planned.plan.secrets);
  const isRefusedAsStrict =
    flags.strict === true && planned.plan.items.some(({ outcome }) => outcome === 'manual' || outcome === 'invalid');
  return {
    command,
    flags: flagsToRepeat(flags, command !== 'apply'),
    isTrusting: flags.trust ?? false,
    isRefusedAsStrict,
    isWritten: command === 'apply' && !isRefusedAsStrict && !hasConflicts(planned.plan),
    switchedOn: switchedOn(planned).map((one) => ({ ...one, what: mask(one.what) })),
  };
}

/** `apply` remembers its options; after any other command they must be given again. */
function flagsToRepeat({ directory, scope, force, exclude, plugin, report }: Flags, withOptions: boolean): string {
  const valued = Object.entries({
    '-C': directory,
    '--scope': scope,
    ...(withOptions && { '--exclude': exclude, '--plugin': plugin, '--report': report }),
  });
  const words = valued.flatMap(([flag, values]) =>
    [values ?? []].flat().map((value) => ` ${flag} ${quoteForShell(value)}`),
  );
  return words.join('') + (withOptions && force ? ' --force' : '');
}
