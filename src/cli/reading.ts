import { readSetup } from '../claude/index.ts';
import { personAlsoReadsAgentsMd } from '../convert/instructions/route.ts';
import type { FileOutput } from '../model/output.ts';
import { SCOPES, type Scope } from '../model/scope.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { progress, warn } from './console.ts';
import type { Options } from './options/format.ts';
import { patternsFor, reportPathOf } from './options/from-flags.ts';
import { optionsOutputs, readOptions } from './options/stored.ts';
import type { Request } from './request.ts';

/** One scope's Claude setup, with the stored options and this run's flags merged. */
export interface ScopeReading {
  setup: ScopeSetup;
  fingerprints: Record<string, string>;
  options: Options;
  optionsFile: FileOutput[];
}

/** Reads the requested scopes, and the project in any case: personal output must not take its names. */
export function readScopes({ flags, places, scopes, startDir }: Request): ScopeReading[] {
  progress('Reading the Claude Code setup');
  const read: Scope[] = SCOPES.filter((scope) => scopes.includes(scope) || (scope === 'project' && places.project));
  const stored = read.map((scope) => ({ scope, ...readOptions(scope, places) }));
  const plugins = stored.find(({ scope }) => scope === 'project')?.options.plugins ?? [];
  const { setup, fingerprints, copiedPlugins } = readSetup(places, {
    scopes: read,
    plugins,
    refresh: flags.plugin ?? [],
  });

  const unused = new Set(flags.exclude);
  const readings = stored.map(({ scope, ...own }): ScopeReading => {
    const patterns = scopes.includes(scope) ? patternsFor(setup[scope], flags.exclude ?? []) : [];
    for (const pattern of patterns) unused.delete(pattern);
    const options = { ...own.options, exclude: [...(own.options.exclude ?? []), ...patterns] };
    if (scope === 'project' && places.project) {
      options.plugins = copiedPlugins;
      if (flags.report !== undefined) options.report = reportPathOf(flags.report, startDir, places.project);
      if (personAlsoReadsAgentsMd(setup)) options.injectInstructions ??= true;
    }
    return {
      setup: setup[scope],
      fingerprints: fingerprints[scope],
      options,
      optionsFile: optionsOutputs(own, options),
    };
  });
  for (const pattern of unused)
    warn(`--exclude ${pattern} matches no item, so it is ignored. \`cc2codex inspect\` lists the ids.`);
  return readings;
}
