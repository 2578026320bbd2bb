// Adds, updates and removes the copies of plugins. All that can fail outside the machine is done in a scratch folder,
// and then one ordinary `apply` writes.
import { mkdtempSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { inBrief, uniqueBy } from '../base/collections.ts';
import { realPathOf, removeQuietly } from '../base/disk.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { fetchCommit, type Fetched, type Remote } from '../base/fetch.ts';
import {
  hasOurPackages,
  installPackages,
  lacksPackages,
  needsPackages,
  PACKAGES_FOLDER,
  placePackages,
} from '../base/npm-packages.ts';
import { withoutPassword } from '../claude/plugins/addresses.ts';
import { quoteForShell } from '../claude/rules/shell/words.ts';
import { type Offer, PluginSources } from '../claude/plugins/sources.ts';
import type { AddedPlugin, PluginChange, PluginLocation } from '../model/added-plugins.ts';
import type { Scope } from '../model/layout.ts';
import { itemKey, type ChangedItem, type SwitchedOn } from '../model/plan.ts';
import { masker } from '../report/mask.ts';
import type { CommandRun, PluginCaller } from '../report/terminal/plan.ts';
import { moveLines, type PluginMove } from '../report/terminal/plugins.ts';
import { document, visible } from '../report/text.ts';
import { addedPlugins, copyFolder } from '../sync/added-plugins.ts';
import { withRunLock } from '../sync/run-lock.ts';
import { planAnswer } from './answers.ts';
import { EXIT, print, progress, screenFor, warn } from './console.ts';
import type { Flags } from './flags.ts';
import type { Request } from './request.ts';
import { planRun, type RunPlan } from './run.ts';
import { programsOf, tell, withoutEjected } from './show.ts';

/** A plugin to copy. `scope` is where its copy goes. */
export interface Arrival extends PluginLocation {
  scope: Scope;
  neededBy?: string;
}

export interface Workshop {
  sources: PluginSources;
  /** A new folder that goes with the run. */
  folder(): string;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const LINKS_NAMED = 3;

export async function inWorkshop<T>({ places }: Request, work: (workshop: Workshop) => T | Promise<T>): Promise<T> {
  const scratch = realPathOf(mkdtempSync(join(tmpdir(), 'cc2codex-plugin-')));
  const sources = new PluginSources(places, scratch, fetchWithProgress);
  const leave = (): never => {
    removeQuietly(scratch);
    process.exit(EXIT.failed);
  };
  for (const signal of SIGNALS) process.on(signal, leave);
  try {
    return await work({ sources, folder: () => mkdtempSync(join(scratch, 'work-')) });
  } catch (error) {
    throw error instanceof UserError ? new UserError(sources.shown(error.message), error.fix) : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, leave);
    removeQuietly(scratch);
  }
}

function fetchWithProgress(remote: Remote, folder: string): Fetched {
  const shown = withoutPassword(remote.url);
  if (process.stderr.isTTY) print(`Fetching ${visible(shown)}\n`, process.stderr);
  const fetched = fetchCommit(remote, folder, process.stderr.isTTY, shown);
  const links = inBrief(fetched.droppedLinks.map(visible), LINKS_NAMED);
  if (links) warn(`These links lead out of ${visible(shown)}, and are left out: ${links}.`);
  return fetched;
}

/** The named plugins, and as in Claude those of the same source that they need. `present` are there already. */
export function withDependencies(
  sources: PluginSources,
  offer: Offer,
  names: string[],
  { scope, present }: { scope: Scope; present: string[] },
): Arrival[] {
  const arrivals: Arrival[] = names.map((name) => ({ ...offer.locate(name), scope }));
  for (const arrival of arrivals) {
    for (const name of sources.dependenciesOf(arrival)) {
      const isDue = !present.includes(name) && !arrivals.some((one) => one.name === name);
      if (isDue && offer.plugins.some((one) => one.name === name))
        arrivals.push({ ...offer.locate(name), scope, neededBy: arrival.name });
    }
  }
  return arrivals;
}

/** Installs what the plugin in `folder` locks and its copy lacks. Returns what puts that into the copy. */
export function stagePackages(
  { flags, places }: Request,
  workshop: Workshop,
  { name, scope, folder }: Pick<AddedPlugin, 'name' | 'scope' | 'folder'>,
): (() => void) | undefined {
  const copy = copyFolder(name, scope, places);
  if (!lacksPackages(folder, copy)) return undefined;
  progress(`Installing the npm packages of ${name}`);
  const staging = workshop.folder();
  const cause = installPackages(folder, staging);
  if (cause === undefined) return () => placePackages(staging, copy);
  const message = `The npm packages of ${name} could not be installed: ${cause}.`;
  if (!flags.force)
    throw new UserError(message, 'Nothing was written. Mend that, or add --force to go on without them.');
  warn(visible(message));
  return undefined;
}

export function changePlugins(
  request: Request,
  workshop: Workshop | undefined,
  { arrivals = [], removed = [] }: { arrivals?: Arrival[]; removed?: AddedPlugin[] },
): Promise<number> {
  const { flags, places, scopes } = request;
  refuseOthersOutput(request, [...arrivals, ...removed]);
  const placings = flags.dryRun || !workshop ? [] : arrivals.map((one) => stagePackages(request, workshop, one));
  const earlier = scopes.flatMap((scope) => addedPlugins(scope, places));
  const moves: PluginMove[] = [
    ...arrivals.map(({ name, scope, origin = {}, neededBy }) => {
      const before = earlier.find((one) => one.name === name && one.scope === scope);
      return { name, before: before && { source: before.source, commit: before.commit }, after: origin, neededBy };
    }),
    ...removed.map(({ name, source, commit }) => ({ name, before: { source, commit } })),
  ];
  const changeIn = (scope: Scope): [Scope, PluginChange] => [
    scope,
    {
      added: arrivals.filter((one) => one.scope === scope),
      removed: removed.filter((one) => one.scope === scope).map(({ name }) => name),
    },
  ];
  const changing = { ...request, pluginChanges: Object.fromEntries(scopes.map(changeIn)) };

  return withRunLock(places, () => {
    const answer = withoutOutdatedPackages(request, arrivals, () => {
      const planned = withChangedGuards(planWith(changing, arrivals));
      return planAnswer(flags.dryRun ? 'plan' : 'apply', changing, planned, callerOf(flags, planned, moves));
    });
    if (answer.run.isWritten) for (const place of placings) place?.();
    return tell(flags, {
      ...answer,
      fields: () => ({ ...answer.fields(), moves }),
      text: () => `${document([moveLines(screenFor(), moves, answer.run.isWritten)])}\n${answer.text()}`,
    });
  });
}

function refuseOthersOutput(request: Request, plugins: { scope: Scope }[]): void {
  const { ejected } = withoutEjected(request);
  if (ejected.length > 0)
    throw new UserError(`This setup was ejected (scope: ${ejected.join(', ')}), so cc2codex leaves its plugins alone.`);
  if (request.places.project?.hasTeamOutput && plugins.some(({ scope }) => scope === 'project')) {
    throw new UserError(
      'The repository commits that plugin, and --private leaves alone what it commits.',
      'To change it for the whole team, run `cc2codex apply --no-private` first.',
    );
  }
}

/** A fault in what arrives is not in the copy, though the plan reads it as if it lay there. */
function planWith(request: Request, arrivals: Arrival[]): RunPlan {
  try {
    return planRun(request);
  } catch (error) {
    const [, name, fault] = /^\S*\/cc2codex\/(?:projects\/[^/]+\/)?plugins\/([^/]+)\/(.*)/.exec(messageOf(error)) ?? [];
    if (!arrivals.some((one) => one.name === name)) throw error;
    const message = `The new version of ${name} is faulty. ${fault}`;
    throw new UserError(
      message,
      'Nothing was written. Take another version with --ref, or add --force to go on without that part.',
    );
  }
}

/** Ours would be in the way of a version that ships its packages, and of no use to one that locks none. */
function withoutOutdatedPackages<T extends { run: CommandRun }>(
  { places }: Request,
  arrivals: Arrival[],
  write: () => T,
): T {
  const outdated = arrivals
    .filter(({ folder }) => !needsPackages(folder))
    .map(({ name, scope }) => copyFolder(name, scope, places))
    .filter(hasOurPackages)
    .map((copy) => ({ from: join(copy, PACKAGES_FOLDER), to: join(copy, `.${PACKAGES_FOLDER}.old`) }));
  let answer: T | undefined;
  for (const { from, to } of outdated) renameSync(from, to);
  try {
    return (answer = write());
  } finally {
    for (const { from, to } of outdated) {
      if (answer?.run.isWritten) removeQuietly(to);
      else renameSync(to, from);
    }
  }
}

function callerOf({ _: words = [] }: Flags, { plan, units }: RunPlan, moves: PluginMove[]): PluginCaller {
  // The next step may add or leave out these.
  const typed = process.argv.slice(2).filter((word) => !/^--(?:dry-run|trust|diff)$/.test(word));
  const copies = units.flatMap(({ reading }) => reading?.setup.plugins.filter(({ key }) => key === undefined) ?? []);
  const namesOf = (some: PluginMove[]): string[] =>
    copies.filter(({ folder }) => some.some(({ name }) => name === basename(folder))).map(({ name }) => name);
  const fresh = namesOf(moves.filter(({ before, after }) => before?.source !== after?.source || !before));
  const changed = new Set(plan.changedItems.map(itemKey));
  const isNews = (one: SwitchedOn & { plugin?: string }): boolean =>
    fresh.includes(one.plugin ?? '') || changed.has(itemKey(one));
  const mask = masker(plan.secrets);
  return {
    name: words.join(' '),
    line: typed.map((word) => quoteForShell(withoutPassword(word))).join(' '),
    plugins: namesOf(moves),
    programs: units
      .flatMap(({ converted }) => (converted ? programsOf(converted, true) : []))
      .flatMap((one) => (one.plugin !== undefined && isNews(one) ? { ...one, what: mask(one.what) } : [])),
    listsChanges: moves.some(({ before, after }) => before && after),
  };
}

/** A lock knows a hook by its definition. A guard whose script is replaced has changed too. */
function withChangedGuards(planned: RunPlan): RunPlan {
  const { plan, units } = planned;
  const paths = new Set(plan.changes.flatMap(({ path, action }) => (action === 'create' ? [] : path)));
  const guards = units.flatMap(({ scope, converted }) =>
    (converted?.setup.hooks ?? []).flatMap(({ id, source, scripts }): ChangedItem[] => {
      const isGuard = converted?.items.some((item) => item.id === id && item.isGuard);
      const isChanged = isGuard && scripts.some(({ path }) => paths.has(path));
      return isChanged ? [{ id, scope, source, change: 'changed', guard: 'changed' }] : [];
    }),
  );
  const known = plan.changedItems.filter(({ guard }) => guard);
  return {
    ...planned,
    plan: { ...plan, changedItems: uniqueBy([...known, ...guards, ...plan.changedItems], itemKey) },
  };
}
