import { readSetup } from '../claude/read-setup.ts';
import { excludedHooksOf, settleOptions } from '../convert/options.ts';
import type { RunRequest, ScopeReading } from '../model/request.ts';
import { pluginCopiesOf, readRemembered, optionsOutputs } from '../sync/options.ts';
import { progress } from './console.ts';

/** Reads the Claude setup and the options of each scope that the request depends on. */
export function readScopes(request: RunRequest): ScopeReading[] {
  progress('Reading the Claude Code setup');
  const remembered = readRemembered(request);
  const { setup, sourcePaths, copiedPlugins, withheld } = readSetup(request.places, {
    scopes: remembered.map(({ scope }) => scope),
    copies: {
      project: pluginCopiesOf('project', remembered, request),
      user: pluginCopiesOf('user', remembered, request),
      local: pluginCopiesOf('local', remembered, request),
    },
    excludedHooks: Object.fromEntries(remembered.map((own) => [own.scope, excludedHooksOf(own)])),
  });
  return remembered.map((own) => {
    const { scope } = own;
    const settled = settleOptions(own, { request, remembered, setup, copiedPlugins });
    const optionsFile = scope === 'project' && own.isLeft ? [] : optionsOutputs(own, settled.options);
    return { ...settled, setup: setup[scope], sourcePaths: sourcePaths[scope], optionsFile, withheld };
  });
}
