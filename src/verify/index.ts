import { messageOf, UserError } from '../base/errors.ts';
import type { ScopeOutput } from '../model/converted.ts';
import { layoutOf } from '../model/layout.ts';
import { isLeftBehind } from '../model/outcome.ts';
import type { Change } from '../model/plan.ts';
import type { Check, Problem, Verification } from '../model/verification.ts';
import { isCodexTooOld } from '../model/version.ts';
import { type Codex, withCodex } from './codex-process.ts';
import { contextOf, type VerifyInput } from './context.ts';
import { drillEntries, hasManagedHooks } from './drill.ts';
import { activeEntries } from './hook-entries.ts';
import { ignoredOutput } from './ignored-output.ts';
import { rulesCheck, STALE, verifyItems } from './items.ts';
import { listModels, mappedNames, OTHER_PROVIDER, unknownModel } from './models.ts';
import { type CodexListing, emptyListing, probe } from './probe.ts';
import { problem, quoted } from './problems.ts';

interface CodexAnswers {
  codexVersion: string;
  loaded: CodexListing;
  drills: Map<string, Check>;
}

const NO_DRILL = 'The drill was left out, because Codex would run the managed hooks of this machine in it.';

/** Asks the installed Codex about the output that the plan describes. */
export async function verifyOutput(input: VerifyInput): Promise<Verification> {
  const { places, plan, converted } = input;
  const bookkeeping = new Set([
    ...plan.reports.map(({ path }) => path),
    ...plan.scopes.map((scope) => layoutOf(scope, places.project?.root).lock),
  ]);
  const changes = plan.changes.filter(({ path }) => !bookkeeping.has(path));
  const cwd = places.project?.root ?? places.home;
  const { codexVersion, loaded, drills } = await withCodex(cwd, places.codexHome, (codex) =>
    askCodex(codex, cwd, input, changes),
  );
  const models = mappedNames(input.converted);
  const problems = [
    tooOld(codexVersion) ?? loaded.failure,
    rulesCheck({ loaded }).problem,
    ...models.map((name) => unknownModel(name, loaded.models)),
    changes.length > 0 ? STALE : undefined,
    ignoredOutput(places, committedPaths(converted)),
  ];
  return {
    codexVersion,
    items: converted.flatMap((scope) => verifyItems({ ...contextOf(input, scope, changes, loaded), drills })),
    problems: problems.filter((one) => one !== undefined),
    remarks: [
      ...(hasManagedHooks(loaded) ? [NO_DRILL] : []),
      ...(models.length > 0 && loaded.hasOtherProvider ? [OTHER_PROVIDER] : []),
    ],
    unconverted: plan.items.filter(isLeftBehind).length,
  };
}

async function askCodex(codex: Codex, cwd: string, input: VerifyInput, changes: Change[]): Promise<CodexAnswers> {
  const codexVersion = codex.version();
  try {
    return await codex.serve(async (server) => {
      const probed = await probe(server, cwd, input.startsServers ? serversIn(input.converted) : []);
      const asksModels = mappedNames(input.converted).length > 0 && probed.hasOtherProvider === false;
      const loaded = { ...probed, models: asksModels ? await listModels(server) : undefined };
      const active = input.converted.flatMap((scope) => activeEntries(contextOf(input, scope, changes, loaded)));
      // User and local scope share the home's entries.
      const entries = hasManagedHooks(loaded) ? [] : [...new Set(active)];
      return { codexVersion, loaded, drills: await drillEntries(server, cwd, loaded, entries) };
    });
  } catch (error) {
    const old = tooOld(codexVersion);
    if (old) return { codexVersion, loaded: emptyListing(old), drills: new Map() };
    const message = `Codex ${codexVersion} could not be asked: ${quoted(messageOf(error))}.`;
    throw new UserError(message, 'See whether `codex app-server` starts in this folder.');
  }
}

function serversIn(converted: ScopeOutput[]): string[] {
  return converted
    .flatMap(({ outputs }) => outputs)
    .flatMap((output) => (output.type === 'key' && output.key[0] === 'mcp_servers' ? output.key.slice(1, 2) : []));
}

function tooOld(version: string): Problem | undefined {
  const message = `Codex ${version} is too old for this output, and may ignore parts of it without a word.`;
  return isCodexTooOld(version) ? problem('codex-too-old', message) : undefined;
}

function committedPaths(converted: ScopeOutput[]): string[] {
  const outputs = converted.find(({ setup }) => setup.scope === 'project')?.outputs ?? [];
  return outputs.length === 0 ? [] : [layoutOf('project').lock, ...outputs.map(({ path }) => path)];
}
