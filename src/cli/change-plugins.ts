// Adds, updates and removes the copies of plugins, in one ordinary `apply`.
import { renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import { removeQuietly } from '../base/disk.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { hasOurPackages, needsPackages, PACKAGES_FOLDER } from '../base/npm-packages.ts';
import { withoutPassword } from '../claude/plugins/addresses.ts';
import { quoteForShell } from '../claude/rules/shell/words.ts';
import { type AddedPlugin, inPluginCopy, type PluginChange } from '../model/added-plugins.ts';
import type { Scope } from '../model/layout.ts';
import { itemKey, type ChangedItem, type SwitchedOn } from '../model/plan.ts';
import { masker } from '../report/mask.ts';
import type { CommandRun, PluginCaller } from '../report/terminal/plan.ts';
import { moveLines, type PluginMove } from '../report/terminal/plugins.ts';
import { document } from '../report/text.ts';
import { addedPlugins, copyFolder } from '../sync/added-plugins.ts';
import { withRunLock } from '../sync/run-lock.ts';
import { planAnswer } from './answers.ts';
import { screenFor } from './console.ts';
import type { Flags } from './flags.ts';
import { type Arrival, stagePackages, type Workshop } from './plugin-workshop.ts';
import type { Request } from './request.ts';
import { planRun, type RunPlan } from './run.ts';
import { startedByItems, tell, withoutEjected } from './show.ts';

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
    const { name, rest: fault } = inPluginCopy(messageOf(error)) ?? {};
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
      .flatMap(({ converted }) => (converted ? startedByItems(converted, true) : []))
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
