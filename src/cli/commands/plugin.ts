// `plugin add`, `list`, `update` and `remove`: plugins from git or a folder, with no Claude Code.
import { resolve } from 'node:path';
import { applying, inBrief, unique } from '../../base/collections.ts';
import { realPathOf, statOf } from '../../base/disk.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { addressOf, withoutPassword } from '../../claude/plugins/addresses.ts';
import { locateInClaude } from '../../claude/plugins/pack.ts';
import type { Offer } from '../../claude/plugins/sources.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import type { AddedPlugin } from '../../model/added-plugins.ts';
import type { Scope } from '../../model/layout.ts';
import { pluginListView } from '../../report/terminal/plugins.ts';
import { wrapped } from '../../report/terminal/screen.ts';
import { counted, visible } from '../../report/text.ts';
import { addedPlugins } from '../../sync/added-plugins.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { changePlugins } from '../change-plugins.ts';
import { EXIT, hasTerminal, warn } from '../console.ts';
import type { Flags, PluginFlags } from '../flags.ts';
import {
  type Arrival,
  inWorkshop,
  newestOf,
  stagePackages,
  withDependencies,
  type Workshop,
} from '../plugin-workshop.ts';
import { requestOf, type Request } from '../request.ts';
import { answerWith, wantsJson } from '../show.ts';

const NAMES_SHOWN = 8;
const FOLDER_IS_YOURS =
  'The project does not record a folder of yours, so `plugin update` will not find it. Give a git URL, or run this again to update it.';

export function add(flags: Flags & PluginFlags): Promise<number> {
  const request = requestOf({ ...flags, scope: flags.scope ?? 'user' });
  const { source: given = '', ref } = flags;
  const into = scopeOfCopies(request);
  const folder = realPathOf(resolve(flags.directory ?? '.', given));
  const isFolder = statOf(folder)?.isDirectory() ?? false;
  return inWorkshop(request, async (workshop) => {
    if (!isFolder && !addressOf(given))
      return changePlugins(request, workshop, { arrivals: [fromClaude(request, given, into)] });
    const offer = workshop.sources.open({ source: isFolder ? folder : given, ref });
    const chosen = await chosenNames(offer, flags);
    const { root = '', gitRoot = root } = request.places.project ?? {};
    if (isFolder && into === 'project' && !isWithin(folder, gitRoot)) warn(FOLDER_IS_YOURS);
    const arrivals = withDependencies(workshop.sources, offer, chosen, into, request.places);
    return changePlugins(request, workshop, { arrivals });
  });
}

/** A private project's copies are personal. */
function scopeOfCopies({ scopes, isPrivate }: Request): Scope {
  if (scopes.includes('user')) return 'user';
  return isPrivate ? 'local' : 'project';
}

function fromClaude({ places }: Request, spec: string, into: Scope): Arrival {
  const location = locateInClaude(places, spec);
  if (location) return { ...location, scope: into };
  throw new UserError(
    `${withoutPassword(spec)} is not a folder, a git URL, owner/repo, or a plugin that Claude Code has.`,
    'For example: cc2codex plugin add anthropics/claude-plugins-official ralph-loop',
  );
}

async function chosenNames({ plugins }: Offer, flags: Flags & PluginFlags): Promise<string[]> {
  const offered = plugins.map(({ name }) => name);
  const source = withoutPassword(flags.source ?? '');
  const asked = unique(flags.names ?? []);
  const unknown = asked.filter((name) => !offered.includes(name));
  if (unknown.length > 0) {
    const alike = offered.filter((name) =>
      unknown.some((one) => name.includes(one.toLowerCase()) || one.includes(name)),
    );
    const some = inBrief(alike.length > 0 ? alike : offered, NAMES_SHOWN) || 'none';
    throw new UserError(`${source} has no plugin named ${unknown.join(', ')}.`, `It has ${some}.`);
  }
  if (asked.length > 0 || offered.length === 1) return asked.length > 0 ? asked : offered;
  if (offered.length === 0) throw new UserError(`The marketplace in ${source} lists no plugin.`);
  if (hasTerminal() && !wantsJson(flags)) return (await import('../questions.ts')).pickPlugins(plugins);
  throw new UserError(
    `${source} has ${counted(offered.length, 'plugin')}: ${offered.join(', ')}.`,
    `Name those that you want, as in \`cc2codex plugin add ${quoteForShell(source)} ${quoteForShell(offered[0] ?? '')}\`.`,
  );
}

export function list(flags: Flags): number {
  const plugins = pluginsIn(flags);
  answerWith(flags, { plugins: plugins.map(({ folder: _folder, ...fields }) => fields) }, (screen) =>
    pluginListView(screen, plugins),
  );
  return EXIT.done;
}

function pluginsIn(flags: Flags): AddedPlugin[] {
  const { places, scopes } = requestOf(flags);
  const all = unique<Scope>([...scopes, ...applying<Scope>(scopes.includes('project') && 'local')]);
  return all.flatMap((one) => addedPlugins(one, places));
}

/** The named plugins, or all, of the home or else of the project, and the request that writes there. */
function namedPlugins(flags: Flags & PluginFlags): { request: Request; plugins: AddedPlugin[] } {
  const { names: asked = [] } = flags;
  const all = pluginsIn(flags);
  const named = all.filter(({ name }) => asked.length === 0 || asked.includes(name));
  const isUsers = named.length === 0 ? flags.scope !== 'project' : named.some((one) => one.scope === 'user');
  const plugins = named.filter((one) => (one.scope === 'user') === isUsers);
  const [unknown] = asked.filter((name) => !plugins.some((one) => one.name === name));
  if (unknown !== undefined) {
    throw all.some(({ name }) => name === unknown)
      ? new UserError(`${unknown} is the project's, and another is yours.`, 'Name them one after the other.')
      : new UserError(
          `No plugin named ${unknown} was added.`,
          '`cc2codex plugin list` names those that were. One that Claude Code has on is left out with `cc2codex apply --exclude plugin/NAME`.',
        );
  }
  const others = named.filter((one) => !plugins.includes(one)).map(({ name }) => visible(name));
  if (others.length > 0)
    warn(`The project's ${inBrief(others, NAMES_SHOWN)} is left as it is. For that, add --scope project.`);
  const request = requestOf({ ...flags, scope: isUsers ? 'user' : 'project' });
  return { request: { ...request, scopes: unique([...request.scopes, ...plugins.map((one) => one.scope)]) }, plugins };
}

export function update(flags: Flags & PluginFlags): number | Promise<number> {
  const { request, plugins } = namedPlugins(flags);
  if (plugins.length === 0) return list(flags);
  return inWorkshop(request, (workshop) => {
    if (flags.packages) return installMissing(request, workshop, plugins);
    const arrivals = newestOf(request, workshop, plugins, (flags.names ?? []).length > 0);
    return changePlugins({ ...request, carriesTrust: true }, workshop, { arrivals });
  });
}

async function installMissing(request: Request, workshop: Workshop, plugins: AddedPlugin[]): Promise<number> {
  const { flags, places } = request;
  const lacking = plugins.filter(({ lacksPackages }) => lacksPackages);
  const staged = flags.dryRun ? [] : lacking.map((one) => ({ ...one, place: stagePackages(request, workshop, one) }));
  await withRunLock(places, () => staged.forEach(({ place }) => place?.()));
  const installed = staged.filter(({ place }) => place).map(({ name }) => name);
  const missing = lacking.map(({ name }) => name).filter((name) => !installed.includes(name));
  const sentences = applying(
    installed.length > 0 && `Installed the npm packages of ${installed.join(', ')}.`,
    missing.length > 0 && `The npm packages of ${missing.join(', ')} are not installed.`,
    lacking.length === 0 && 'No plugin lacks its npm packages.',
  );
  answerWith(flags, { installed, missing }, (screen) => [wrapped(screen, sentences.join(' '))]);
  return EXIT.done;
}

export function remove(flags: Flags & PluginFlags): Promise<number> {
  const { request, plugins } = namedPlugins(flags);
  return changePlugins(request, undefined, { removed: plugins });
}
