// The options that a scope keeps after a run: what it remembered, with the flags, as far as they bear on its setup.
import { OPTION_ROWS, withFlags, type Options } from '../model/options.ts';
import type { RememberedScope, RunRequest, SettledOptions } from '../model/request.ts';
import type { Scope } from '../model/scope.ts';
import { sourceItemsOf, type ScopeSetup, type Setup } from '../model/setup.ts';
import { idMatcher, type ExcludedHooks } from '../claude/rules/item-ids.ts';
import { settleExclusions } from './exclude.ts';
import { grantNow } from './grants.ts';
import { personAlsoReadsAgentsMd } from './instructions/placement.ts';

interface RunSetup {
  request: RunRequest;
  remembered: RememberedScope[];
  setup: Setup;
  /** The names of all copies that `--plugin` has made, this run's included. */
  copiedPlugins: Record<Scope, string[]>;
}

export function settleOptions(own: RememberedScope, run: RunSetup): SettledOptions {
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
    ...projectOptions(scope, flagged, run),
  };
  return { options, patterns, packages, hints };
}

export function excludedHooksOf({ options, arriving }: RememberedScope): ExcludedHooks {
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
