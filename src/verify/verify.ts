// Asks the installed Codex whether the output of a plan is active.
import { inBrief, unique } from '../base/collections.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { ignoredPaths } from '../base/git.ts';
import type { ScopeOutput } from '../model/converted.ts';
import { layoutOf, type OutputPath } from '../model/layout.ts';
import type { Options } from '../model/options.ts';
import { isLeftBehind } from '../model/outcome.ts';
import { itemFromOutside } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import { itemKey, type Change, type Plan } from '../model/plan.ts';
import { type Check, type Problem, type Verification, problem } from '../model/verification.ts';
import { isCodexTooOld } from '../model/version.ts';
import { type Codex, withCodex, quoted } from './codex-process.ts';
import { contextOf, type VerifyInput } from './context.ts';
import { drillEntries, hasManagedHooks } from './drill.ts';
import { activeEntries } from './hook-entries.ts';
import { rulesCheck, verifyItems, unknownModel, STALE_OUTPUT } from './items.ts';
import { type CodexListing, emptyListing, probe } from './probe.ts';

/** What Codex makes of one project's output. */
type ProjectVerification = Omit<Verification, 'unconverted'>;

interface CodexAnswers {
  codexVersion: string;
  loaded: CodexListing;
  drills: Map<string, Check>;
}

const NO_DRILL = 'The drill was left out, because Codex would run the managed hooks of this machine in it.';
const OTHER_PROVIDER =
  "The names given with `--model` were not checked, because Codex does not list another provider's models.";

export async function verifyOutput(input: VerifyInput): Promise<ProjectVerification> {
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
    changes.length > 0 ? STALE_OUTPUT : undefined,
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
  };
}

async function askCodex(codex: Codex, cwd: string, input: VerifyInput, changes: Change[]): Promise<CodexAnswers> {
  const codexVersion = codex.version();
  try {
    return await codex.serve(async (server) => {
      const toStart = input.startsServers ? serversIn(input.converted) : [];
      const loaded = await probe(server, cwd, toStart, mappedNames(input.converted).length > 0);
      const active = input.converted.flatMap((scope) => activeEntries(contextOf(input, scope, changes, loaded)));
      // User and local scope share the home's entries.
      const entries = hasManagedHooks(loaded) ? [] : unique(active);
      return { codexVersion, loaded, drills: await drillEntries(server, cwd, loaded, entries) };
    });
  } catch (error) {
    const old = tooOld(codexVersion);
    if (old) return { codexVersion, loaded: emptyListing(old), drills: new Map() };
    const message = `Codex ${codexVersion} could not be asked: ${quoted(messageOf(error))}.`;
    throw new UserError(message, 'See whether `codex app-server` starts in this folder.');
  }
}

function mappedNames(scopes: { options: Options }[]): string[] {
  return unique(scopes.flatMap(({ options }) => Object.values(options.models ?? {})));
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

export function ignoredOutput({ project }: Places, paths: OutputPath[]): Problem | undefined {
  if (project?.gitRoot === undefined) return undefined;
  const ignored = [...ignoredPaths(project.root, unique(paths))].sort();
  if (ignored.length === 0) return undefined;
  return problem(
    'output-ignored',
    `Git ignores ${inBrief(ignored, 2)}, so teammates and new worktrees will not get that output.`,
  );
}

/** Codex is asked in the project and in each of its packages. `plan` is that of them all, and lists each item once. */
export function joinVerifications(
  answers: { folder: string; answer: ProjectVerification }[],
  plan: Pick<Plan, 'items'>,
): Verification {
  const listed = new Set(plan.items.map(itemKey));
  const items = answers.flatMap(({ folder, answer }) => answer.items.map((item) => itemFromOutside(folder, item)));
  const problems = answers.flatMap(({ answer }) => answer.problems);
  return {
    codexVersion: answers[0]?.answer.codexVersion ?? '',
    items: items.filter((item) => listed.has(itemKey(item))),
    problems: [...new Map(problems.map((one) => [one.message, one])).values()],
    remarks: unique(answers.flatMap(({ answer }) => answer.remarks)),
    unconverted: plan.items.filter(isLeftBehind).length,
  };
}
