// The part of `plugin add` and `update` that needs the network. It works in a scratch folder, so a failure changes nothing.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { groupBy, inBrief } from '../base/collections.ts';
import { realPathOf, removeQuietly } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { fetchCommit, type Fetched, type Remote } from '../base/fetch.ts';
import { installPackages, lacksPackages, placePackages } from '../base/npm-packages.ts';
import { withoutPassword } from '../claude/plugins/addresses.ts';
import { locateInClaude } from '../claude/plugins/pack.ts';
import { type Offer, PluginSources } from '../claude/plugins/sources.ts';
import type { AddedPlugin, PluginLocation } from '../model/added-plugins.ts';
import type { Scope } from '../model/layout.ts';
import type { Places } from '../model/places.ts';
import { visible } from '../report/text.ts';
import { copyFolder } from '../sync/added-plugins.ts';
import { readOptions } from '../sync/options.ts';
import { EXIT, warn } from './console.ts';
import { endProgress, progress } from './progress.ts';
import type { Request } from './request.ts';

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
    endProgress();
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
  progress(`Fetching ${shown}`, { blocks: true });
  const fetched = fetchCommit(remote, folder, process.stderr.isTTY, shown);
  const links = inBrief(fetched.droppedLinks.map(visible), LINKS_NAMED);
  if (links) warn(`These links lead out of ${visible(shown)}, and are left out: ${links}.`);
  return fetched;
}

/** The named plugins, and as in Claude those of the same source that they need and the scope lacks. */
export function withDependencies(
  sources: PluginSources,
  offer: Offer,
  names: string[],
  scope: Scope,
  places: Places,
): Arrival[] {
  const present = readOptions(scope, places).options.plugins ?? [];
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
  progress(`Installing the npm packages of ${name}`, { blocks: true });
  const staging = workshop.folder();
  const cause = installPackages(folder, staging);
  if (cause === undefined) return () => placePackages(staging, copy);
  const message = `The npm packages of ${name} could not be installed: ${cause}.`;
  if (!flags.force)
    throw new UserError(message, 'Nothing was written. Mend that, or add --force to go on without them.');
  warn(visible(message));
  return undefined;
}

/** Their newest versions. One with no source stays as it is, and is an error if it `isNamed`. */
export function newestOf(request: Request, { sources }: Workshop, plugins: AddedPlugin[], isNamed: boolean): Arrival[] {
  // The copy of a plugin that lies in the repository follows it in every run.
  const groups = groupBy(
    plugins.filter(({ original }) => original === undefined),
    ({ name, scope: into, source, ref }) => JSON.stringify(source ? [into, source, ref] : [into, name]),
  );
  return [...groups.values()].flatMap((group): Arrival[] => {
    const [{ name, scope: into, source, ref }] = group;
    // The project's options come with a clone, and must not lead to a folder of this person's.
    if (source === undefined || (into === 'project' && isAbsolute(source))) {
      const location = locateInClaude(request.places, name);
      if (location) return [{ ...location, scope: into }];
      const message = `No source of ${name} is recorded, and Claude Code does not have it.`;
      const fix = `Give it one with \`cc2codex plugin add SOURCE${into === 'user' ? '' : ' --scope project'}\`.`;
      if (isNamed) throw new UserError(message, fix);
      warn(visible(`${message} It stays as it is. ${fix}`));
      return [];
    }
    const offer = sources.open({ source, ref });
    const lost = group.find((one) => !offer.plugins.some((offered) => offered.name === one.name));
    if (lost) throw new UserError(`${source} no longer has ${lost.name}.`, 'Remove it, or name the plugins to update.');
    const names = group.map((one) => one.name);
    return withDependencies(sources, offer, names, into, request.places);
  });
}
