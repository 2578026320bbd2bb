import type { ConvertedScope } from '../../convert/converter.ts';
import { withCodex } from '../../host/codex-process.ts';
import { messageOf, UserError } from '../../model/errors.ts';
import { layoutOf } from '../../model/layout.ts';
import type { Places } from '../../model/places.ts';
import type { Problem, Verification } from '../../model/verification.ts';
import { isNewer } from '../../plan/lock.ts';
import { ignoredOutput } from '../ignored-output.ts';
import type { Planned } from '../pipeline.ts';
import { rulesCheck, STALE, verifyItems } from './items.ts';
import { type Loaded, nothingLoaded, probe } from './probe.ts';
import { OLDEST_CODEX, problem, quoted } from './problems.ts';
import { sceneOf } from './scene.ts';

/** Asks the installed Codex about the output that `planned` describes. */
export async function verifyOutput(places: Places, planned: Planned, startsServers: boolean): Promise<Verification> {
  const { plan, converted } = planned;
  const { codexVersion, loaded } = await askCodex(places, startsServers ? serversIn(converted) : []);
  const bookkeeping = new Set([
    ...plan.reports.map(({ path }) => path),
    ...plan.scopes.map((scope) => layoutOf(scope, places.project?.root).lock),
  ]);
  const changes = plan.changes.filter(({ path }) => !bookkeeping.has(path));
  const problems = [
    tooOld(codexVersion) ?? loaded.failure,
    rulesCheck({ loaded }).problem,
    changes.length > 0 ? STALE : undefined,
    ignoredOutput(places, committedPaths(converted)),
  ];
  return {
    codexVersion,
    items: converted.flatMap((scope) => verifyItems(sceneOf(places, scope, changes, loaded))),
    problems: problems.filter((one) => one !== undefined),
    unconverted: plan.items.filter(({ outcome }) => outcome === 'manual' || outcome === 'invalid').length,
  };
}

function askCodex(places: Places, toStart: string[]): Promise<{ codexVersion: string; loaded: Loaded }> {
  const cwd = places.project?.root ?? places.home;
  return withCodex(cwd, places.codexHome, async (codex) => {
    const codexVersion = codex.version();
    try {
      return { codexVersion, loaded: await codex.serve((server) => probe(server, cwd, toStart)) };
    } catch (error) {
      const old = tooOld(codexVersion);
      if (old) return { codexVersion, loaded: nothingLoaded(old) };
      const message = `Codex ${codexVersion} could not be asked: ${quoted(messageOf(error))}.`;
      throw new UserError(message, 'See whether `codex app-server` starts in this folder.');
    }
  });
}

function serversIn(converted: ConvertedScope[]): string[] {
  return converted
    .flatMap(({ outputs }) => outputs)
    .flatMap((output) => (output.type === 'key' && output.key[0] === 'mcp_servers' ? output.key.slice(1, 2) : []));
}

function tooOld(version: string): Problem | undefined {
  const message = `Codex ${version} is too old for this output, and may ignore parts of it without a word.`;
  return isNewer(OLDEST_CODEX, version) ? problem('codex-too-old', message) : undefined;
}

function committedPaths(converted: ConvertedScope[]): string[] {
  const outputs = converted.find(({ setup }) => setup.scope === 'project')?.outputs ?? [];
  return outputs.length === 0 ? [] : [layoutOf('project').lock, ...outputs.map(({ path }) => path)];
}
