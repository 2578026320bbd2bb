// Asks the installed Codex whether the output of a plan is active.
import { unique, uniqueBy } from '../base/collections.ts';
import { messageOf, UserError } from '../base/errors.ts';
import type { ScopeOutput } from '../model/converted.ts';
import { layoutOf, type Layout, type Scope } from '../model/layout.ts';
import { isLeftBehind } from '../model/outcome.ts';
import { itemFromOutside } from '../model/packages.ts';
import type { Places } from '../model/places.ts';
import { itemKey, type HookObstacle, type Plan } from '../model/plan.ts';
import { type Problem, type Verification, isChecked, problem } from '../model/verification.ts';
import { isCodexTooOld } from '../model/version.ts';
import { type AppServer, installedVersion, withAppServer, quoted } from './codex-process.ts';
import { drillEntries } from './drill.ts';
import { ignoredOutput } from './ignored.ts';
import { brokenRules, entriesToDrill, verifyItems, unknownModel, STALE_OUTPUT, type VerifyContext } from './items.ts';
import { type CodexListing, emptyListing, listingAfter, probe } from './probe.ts';

/** What `verify` is asked about. */
interface VerifyInput {
  places: Places;
  plan: Pick<Plan, 'scopes' | 'items' | 'changes' | 'reports'>;
  converted: ScopeOutput[];
  hookObstacles: HookObstacle[];
  startsServers: boolean;
}

/** What Codex makes of one project's output. */
type ProjectVerification = Omit<Verification, 'unchecked' | 'unconverted'>;

const NO_DRILL = 'The drill was left out, because Codex would run the managed hooks of this machine in it.';
const NO_SERVERS = 'No MCP server was started. `--start-servers` shows whether each one answers.';
const OTHER_PROVIDER =
  "The names given with `--model` were not checked, because Codex does not list another provider's models.";

export async function verifyOutput(input: VerifyInput): Promise<ProjectVerification> {
  const { places, plan, converted, hookObstacles } = input;
  const layoutFor = (scope: Scope): Layout => layoutOf(scope, places.project?.root);
  const bookkeeping = [...plan.reports.map(({ path }) => path), ...plan.scopes.map((scope) => layoutFor(scope).lock)];
  const changes = plan.changes.filter(({ path }) => !bookkeeping.includes(path));
  const contextsWith = (loaded: CodexListing): VerifyContext[] =>
    converted.map((own) => ({
      places,
      layout: layoutFor(own.setup.scope),
      converted: own,
      loaded,
      hookObstacles,
      changes,
    }));
  const cwd = places.project?.root ?? places.home;
  const models = unique(converted.flatMap(({ options }) => Object.values(options.models ?? {})));

  const ask = async (server: AppServer): Promise<CodexListing> => {
    const toStart = input.startsServers ? serversIn(converted) : [];
    const listing = await probe(server, cwd, toStart, models.length > 0).catch((error) => listingAfter(error, server));
    // User and local scope share the home's entries.
    const entries = hasManagedHooks(listing) ? [] : unique(contextsWith(listing).flatMap(entriesToDrill));
    return { ...listing, drills: await drillEntries(server, cwd, listing, entries) };
  };
  const codexVersion = installedVersion(cwd);
  const old = tooOld(codexVersion);
  const loaded = await withAppServer(cwd, places.codexHome, ask).catch((error: unknown) => {
    if (old) return emptyListing(old);
    const message = `Codex ${codexVersion} could not be asked: ${quoted(messageOf(error))}.`;
    throw new UserError(message, 'See whether `codex app-server` starts in this folder.');
  });

  const problems = [
    old ?? loaded.failure,
    brokenRules(loaded),
    ...models.map((name) => unknownModel(name, loaded)),
    changes.length > 0 ? STALE_OUTPUT : undefined,
    ignoredOutput(places, committedPaths(converted)),
  ];
  const items = contextsWith(loaded).flatMap(verifyItems);
  return {
    codexVersion,
    items,
    problems: problems.filter((one) => one !== undefined),
    remarks: [
      ...(hasManagedHooks(loaded) ? [NO_DRILL] : []),
      ...(!input.startsServers && items.some(({ kind }) => kind === 'mcp') ? [NO_SERVERS] : []),
      ...(models.length > 0 && loaded.hasOtherProvider ? [OTHER_PROVIDER] : []),
    ],
  };
}

/** Codex runs an administrator's hooks whatever a conversation's config says, so with those there is no drill. */
function hasManagedHooks({ hooks }: CodexListing): boolean {
  return hooks.some(({ isManaged }) => isManaged);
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

/** Codex is asked in the project and in each of its packages. `plan` is that of them all, and lists each item once. */
export function joinVerifications(
  answers: { folder: string; answer: ProjectVerification }[],
  plan: Pick<Plan, 'items'>,
): Verification {
  const listed = new Set(plan.items.map(itemKey));
  const items = answers
    .flatMap(({ folder, answer }) => answer.items.map((item) => itemFromOutside(folder, item)))
    .filter((item) => listed.has(itemKey(item)));
  const problems = answers.flatMap(({ answer }) => answer.problems);
  return {
    codexVersion: answers[0]?.answer.codexVersion ?? '',
    items: items.filter(isChecked),
    unchecked: items.filter((item) => !isChecked(item)),
    problems: uniqueBy(problems, ({ message }) => message),
    remarks: unique(answers.flatMap(({ answer }) => answer.remarks)),
    unconverted: plan.items.filter(isLeftBehind).length,
  };
}
