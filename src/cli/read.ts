// Reads a project's Claude setup, and settles the options of each scope: what it remembered, with this run's flags.
import { isAbsolute } from 'node:path';
import type { Disk } from '../base/source-disk.ts';
import { withOwnCopy } from '../claude/plugins/pack.ts';
import { readSetup, type ReadResult } from '../claude/read-setup.ts';
import { idMatcher, type ExcludedHooks } from '../claude/rules/item-ids.ts';
import { settleExclusions } from '../convert/exclude.ts';
import { grantNow } from '../convert/grants.ts';
import { personAlsoReadsAgentsMd } from '../convert/instructions.ts';
import type { Scope } from '../model/layout.ts';
import { OPTION_ROWS, withFlags, type Options } from '../model/options.ts';
import type { ScopeReading, RunRequest } from '../model/request.ts';
import { sourceItemsOf, type ScopeSetup } from '../model/setup.ts';
import { type RememberedScope, readRemembered, pluginCopiesOf, optionsOutputs } from '../sync/options.ts';
import { progress } from './progress.ts';

interface RunSetup extends Pick<ReadResult, 'setup' | 'copiedPlugins' | 'pluginOrigins'> {
  request: RunRequest;
  remembered: RememberedScope[];
}

/** Reads the Claude setup and the options of each scope that the request depends on. */
export function readScopes(request: RunRequest & { homeDisk?: Disk }): ScopeReading[] {
  progress('Reading the Claude Code setup');
  const remembered = readRemembered(request);
  const { setup, sourcePaths, withheld, ...copies } = readSetup(request.places, {
    scopes: remembered.map(({ scope }) => scope),
    copies: {
      project: pluginCopiesOf('project', remembered, request),
      user: pluginCopiesOf('user', remembered, request),
      local: pluginCopiesOf('local', remembered, request),
    },
    homeDisk: request.homeDisk,
    excludedHooks: Object.fromEntries(remembered.map((own) => [own.scope, excludedHooksOf(own)])),
  });
  return remembered.map((own) => {
    const { scope } = own;
    const settled = settleOptions(own, { request, remembered, setup, ...copies });
    const optionsFile = scope === 'project' && own.isLeft ? [] : optionsOutputs(own, settled.options);
    const reading = { ...settled, setup: setup[scope], sourcePaths: sourcePaths[scope], optionsFile, withheld };
    if (!isEjectedNow(scope, request)) return reading;
    // Output that is handed over must not lead back to a source.
    const plugins = reading.setup.plugins.map((plugin) => withOwnCopy(plugin, request.places));
    return { ...reading, setup: { ...reading.setup, plugins }, options: { ...reading.options, linkSkills: undefined } };
  });
}

export function isEjectedNow(scope: Scope, { isEjecting, scopes }: RunRequest): boolean {
  return isEjecting === true && scopes.includes(scope);
}

function settleOptions(
  own: RememberedScope,
  run: RunSetup,
): Pick<ScopeReading, 'options' | 'patterns' | 'packages' | 'hints'> {
  const { scope, isLeft, arriving } = own;
  const { flags, scopes } = run.request;
  const setup = run.setup[scope];
  const isRequested = scopes.includes(scope);

  const given = isRequested ? patternsFor(setup, flags.exclude ?? []) : [];
  const moved = isRequested ? patternsFor(setup, arriving.exclude ?? []) : [];
  const patterns = [...given, ...moved];
  const { exclude: earlier = [] } = own.options;
  const remembered = {
    exclude: [...(isLeft ? patternsFor(setup, earlier) : earlier), ...moved],
    excludedHooks: excludedHooksOf(own),
  };
  const { exclude, excludedHooks, hints } = settleExclusions(setup.hooks, remembered, given, own.earlierIds);
  const isExcluded = idMatcher(exclude);
  const packages = setup.packages.filter(({ id }) => !isExcluded(id)).map(({ folder }) => folder);
  if (scope === 'project' && isLeft) return { options: {}, patterns, packages, hints: [] };

  const kept = { ...movableOptions(arriving), ...own.options };
  const flagged = isRequested ? { ...withFlags(kept, flags, setup), ...grantOption(scope, run) } : kept;
  const options = {
    ...flagged,
    exclude,
    excludedHooks,
    plugins: run.copiedPlugins[scope],
    pluginSources: pluginSourcesOf(own, run),
    ...projectOptions(scope, flagged, run),
  };
  return { options, patterns, packages, hints };
}

/** A plugin that the project cannot share is copied to local scope. A folder's path is one person's. */
function pluginSourcesOf({ scope, options, arriving }: RememberedScope, run: RunSetup): Options['pluginSources'] {
  const origins = new Map([
    ...Object.entries({ ...arriving.pluginSources, ...options.pluginSources }),
    ...(scope === 'local' ? run.pluginOrigins.project : []),
    ...run.pluginOrigins[scope],
  ]);
  return Object.fromEntries(
    run.copiedPlugins[scope].flatMap((name) => {
      const origin = origins.get(name);
      return origin && !(scope === 'project' && isAbsolute(origin.source)) ? [[name, origin]] : [];
    }),
  );
}

function excludedHooksOf({ options, arriving }: RememberedScope): ExcludedHooks {
  return { ...arriving.excludedHooks, ...options.excludedHooks };
}

/** A pattern is remembered only by the scopes where it names something, so a personal id stays out of the project. */
export function patternsFor(setup: ScopeSetup, patterns: string[]): string[] {
  return patterns.filter((pattern) => {
    const matches = idMatcher([pattern]);
    return sourceItemsOf(setup).some(({ id }) => matches(id));
  });
}

/** The options that mean the same in project and local scope, and need no more than copying. */
function movableOptions(options: Options): Options {
  const rows = OPTION_ROWS.filter(
    ([name, { flag, scopes }]) =>
      flag?.remember && scopes.includes('project') && scopes.includes('local') && options[name] !== undefined,
  );
  return Object.fromEntries(rows.map(([name]) => [name, options[name]]));
}

function grantOption(scope: Scope, { request: { flags }, remembered, setup }: RunSetup): Options {
  if (flags.grant === undefined) return {};
  const excludedIn = (other: Scope): string[] => [
    ...(remembered.find((one) => one.scope === other)?.options.exclude ?? []),
    ...(flags.exclude ?? []),
  ];
  return { granted: flags.grant ? grantNow(scope, setup, excludedIn) : [] };
}

/** The options that follow from the project and its setup. A package is private if the project around it is. */
function projectOptions(scope: Scope, stored: Options, { request, setup }: RunSetup): Options {
  const { flags, places, reportPath, coveredBy, isPrivate } = request;
  if (!places.project || scope === 'user') return {};
  if (scope === 'project') {
    return {
      report: reportPath ?? stored.report,
      injectInstructions: stored.injectInstructions ?? (personAlsoReadsAgentsMd(setup) || undefined),
    };
  }
  if (coveredBy) return { private: undefined };
  if (isPrivate) return { private: true };
  // A worktree must remember that it does not follow a private main checkout, and a folder the project around it.
  const mayFollow = places.project.mainCheckout !== undefined || places.project.fromGitRoot !== '.';
  const isRefused = mayFollow && (flags.private ?? stored.private) === false;
  return { private: isRefused ? false : undefined };
}
