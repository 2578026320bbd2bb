// What a command says: its plan in the view that the flags ask for, and the scopes that were ejected.
import { fromHome } from '../base/paths.ts';
import { hookLabel } from '../claude/rules/hooks/names.ts';
import { quoteForShell } from '../claude/rules/shell/words.ts';
import { inlineShellCommands } from '../claude/rules/template.ts';
import type { ScopeOutput } from '../model/converted.ts';
import { CODEX_HOME, type OutputPath, type Scope } from '../model/layout.ts';
import { givenOptions } from '../model/options.ts';
import { isLeftBehind, isConverted } from '../model/outcome.ts';
import { idFromOutside } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import { itemKey, type Plan, type SwitchedOn, hasConflicts } from '../model/plan.ts';
import type { McpServer } from '../model/setup.ts';
import { unifiedDiff } from '../report/diff.ts';
import { jsonDocument, planFields } from '../report/json.ts';
import { masker } from '../report/mask.ts';
import { diffSection } from '../report/terminal/changes.ts';
import type { CommandRun } from '../report/terminal/plan.ts';
import { wrapped, type Screen } from '../report/terminal/screen.ts';
import { document } from '../report/text.ts';
import type { MachineState } from '../report/verdict.ts';
import { ejectedAmong, unfollowedSettings } from '../sync/ejected.ts';
import { stalledGuards } from '../verify/programs.ts';
import { print, screenFor, EXIT, warn } from './console.ts';
import type { Flags } from './flags.ts';
import type { Request } from './request.ts';
import type { RunPlan } from './run.ts';

export function wantsJson({ json, format }: Flags): boolean {
  return json === true || format === 'json';
}

/** Prints the fields as JSON where the flags ask for that, and else the terminal's view. */
export function answerWith(flags: Flags, fields: object, view: (screen: Screen) => string[][]): void {
  print(wantsJson(flags) ? jsonDocument(fields) : document(view(screenFor(flags.verbose))));
}

/** What a command has to say about one place. */
export interface Answer {
  /** The exit code. */
  code: number;
  fields(): object;
  text(): string;
  /** In one line. */
  summary(): string;
  /** Gives the warnings that are to stand last. */
  afterwards?(): void;
  /** Those of `--exclude` that name nothing there. */
  unusedPatterns?: string[];
}

/** Prints the answer in the view that the flags ask for, and gives its exit code. */
export function tell(flags: Flags, answer: Answer): number {
  print(wantsJson(flags) ? jsonDocument(answer.fields()) : answer.text());
  answer.afterwards?.();
  return answer.code;
}

/** The views of one plan. `moreFields` join the JSON. */
export function viewsOf(
  { flags, places }: Request,
  planned: Plan,
  terminalView: (screen: Screen, plan: Plan, diff: string[]) => string[][],
  moreFields: object = {},
): Pick<Answer, 'fields' | 'text'> {
  const plan = withRealCodexHome(planned, places);
  return {
    fields() {
      const diff = flags.diff ? unifiedDiff(plan.changes, plan.secrets).join('\n') : undefined;
      return { ...planFields(plan), ...moreFields, diff };
    },
    text() {
      if (flags.format === 'markdown')
        return plan.reports.map(({ text }) => text).join('\n') || 'No Claude Code setup was found.\n';
      const screen = screenFor(flags.verbose);
      return document(terminalView(screen, plan, flags.diff ? diffSection(screen, plan) : []));
    },
  };
}

export function runOf(command: CommandRun['command'], { flags }: Request, planned: RunPlan): CommandRun {
  const mask = masker(planned.plan.secrets);
  const isRefusedAsStrict = flags.strict === true && planned.plan.items.some(isLeftBehind);
  return {
    command,
    flags: flagsToRepeat(flags, command !== 'apply'),
    isTrusting: flags.trust ?? false,
    isRefusedAsStrict,
    isWritten: command === 'apply' && !isRefusedAsStrict && !hasConflicts(planned.plan),
    switchedOn: switchedOnBy(planned).map((one) => ({ ...one, what: mask(one.what) })),
    stalled: stalledIn(planned),
  };
}

/** The run's guards whose program is missing on this machine. */
export function stalledIn({ plan, units }: RunPlan): NonNullable<MachineState['stalled']> {
  const mask = masker(plan.secrets);
  const byKey = new Map(plan.items.map((item) => [itemKey(item), item]));
  return units.flatMap(({ folder, scope, places, converted }) =>
    (converted ? stalledGuards(converted, places) : []).flatMap(({ id, cause }) => {
      const item = byKey.get(itemKey({ scope, id: idFromOutside(folder, id) }));
      return item ? { item, cause: mask(cause).replace(/\.$/, '') } : [];
    }),
  );
}

/** Every command and server that the trust granted in this run lets Codex start. */
function switchedOnBy({ plan, units, granted }: RunPlan): SwitchedOn[] {
  const listed = new Set(plan.items.map(itemKey));
  return units.flatMap(({ folder, scope, converted }) => {
    const isShared = scope === 'project';
    // User and local scope share their hook entries, and one grant of project trust covers the whole repository.
    const hasEntries = granted.some((unit) => unit.folder === folder && (unit.scope === 'project') === isShared);
    const isNewlyTrusted = isShared && plan.trust.granted.project;
    if (!converted || (!hasEntries && !isNewlyTrusted)) return [];
    return startedByItems(converted, isNewlyTrusted)
      .map(({ id, what }) => ({ scope, id: idFromOutside(folder, id), what }))
      .filter((one) => isShared || listed.has(itemKey(one)));
  });
}

/** What the converted items start outside the sandbox. */
export function startedByItems(
  { setup, items }: ScopeOutput,
  withServers: boolean,
): (SwitchedOn & { plugin?: string })[] {
  const { scope, hooks, skills, servers } = setup;
  const active = new Set(items.filter(({ outcome }) => isConverted(outcome)).map(({ id }) => id));
  return [
    ...hooks.map(({ id, plugin, handler }) => ({ scope, id, plugin, what: hookLabel(handler) })),
    ...skills.flatMap(({ id, plugin, body }) => inlineShellCommands(body).map((what) => ({ scope, id, plugin, what }))),
    ...(withServers ? servers : []).map(({ id, plugin, transport }) => ({
      scope,
      id,
      plugin,
      what: describeServer(transport),
    })),
  ].filter(({ id }) => active.has(id));
}

function describeServer(transport: McpServer['transport']): string {
  return transport.type === 'stdio' ? [transport.command, ...transport.args].join(' ') : transport.url;
}

/** `apply` remembers its options; after any other command they must be given again. */
export function flagsToRepeat(flags: Flags, withOptions: boolean): string {
  const named: [string, string | string[] | boolean | undefined][] = [
    ['-C', flags.directory],
    ['--scope', flags.scope],
  ];
  if (withOptions) {
    for (const { flag, given } of givenOptions(flags))
      named.push([`--${given === false ? 'no-' : ''}${flag.name}`, given]);
    for (const name of ['force', 'renew-entries'] as const) if (flags[name]) named.push([`--${name}`, true]);
  }
  const words = named.flatMap(([name, given]) =>
    [given ?? []]
      .flat()
      .map((value) =>
        typeof value === 'string'
          ? ` ${name} ${/^\w+=[\w.-]+$/.test(value) ? value : quoteForShell(value)}`
          : ` ${name}`,
      ),
  );
  return words.join('');
}

/** Output paths say `~/.codex` for `CODEX_HOME`; people must see where that really is. */
export function withRealCodexHome(plan: Plan, { codexHome, home }: Places): Plan {
  const real = fromHome(codexHome, home);
  if (real === CODEX_HOME) return plan;
  const shown = (path: OutputPath): string =>
    path.startsWith(`${CODEX_HOME}/`) ? real + path.slice(CODEX_HOME.length) : path;
  return {
    ...plan,
    items: plan.items.map((item) => ({ ...item, targets: item.targets.map(shown) })),
    changes: plan.changes.map((change) => ({ ...change, path: shown(change.path) })),
    reports: plan.reports.map((report) => ({ ...report, path: shown(report.path) })),
  };
}

/** Splits the requested scopes into those that were ejected and a request for the others. */
export function withoutEjected(request: Request): { ejected: Scope[]; rest: Request } {
  const ejected = ejectedAmong(request.scopes, request.places);
  return { ejected, rest: { ...request, scopes: request.scopes.filter((scope) => !ejected.includes(scope)) } };
}

/** Says which scopes were ejected, and runs the command on the others. */
export function unlessEjected(request: Request, run: (rest: Request) => number, moreFields: object = {}): number {
  const { ejected, rest } = withoutEjected(request);
  if (ejected.length === 0) return run(request);
  const sentence = `This setup was ejected (scope: ${ejected.join(', ')}). Its Codex files are yours, and cc2codex leaves them alone.`;
  const remarks = [sentence, ...unfollowedSettings(ejected, request.places)];
  if (!wantsJson(request.flags)) print(document([remarks.flatMap((remark) => wrapped(screenFor(), remark))]));
  else if (rest.scopes.length > 0) for (const remark of remarks) warn(remark);
  else print(jsonDocument({ ejected, remarks, items: [], changes: [], stale: [], written: false, ...moreFields }));
  return rest.scopes.length > 0 ? run(rest) : EXIT.done;
}
