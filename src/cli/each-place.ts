// Runs a command's step in the home or in one of many projects, for `--all-projects` and `init`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitRootUnlessHome } from '../base/checkout.ts';
import { sortedBy, uniqueBy } from '../base/collections.ts';
import { namesIn } from '../base/disk.ts';
import { attempt } from '../base/errors.ts';
import { foldersUp, fromHome } from '../base/paths.ts';
import { type Disk, rememberingDisk } from '../base/source-disk.ts';
import { knownFolders } from '../claude/known-projects.ts';
import { layoutOf, SCOPES, type Scope } from '../model/layout.ts';
import { absolutePathOf, type Places, type Project } from '../model/places.ts';
import type { Colour } from '../report/terminal/screen.ts';
import { withRunLock } from '../sync/run-lock.ts';
import { concerning, EXIT, failureOf } from './console.ts';
import type { Flags } from './flags.ts';
import { findPlaces, requestOf, type Request } from './request.ts';
import { planRun, type RunPlan } from './run.ts';
import { type Answer, withoutEjected } from './show.ts';

/** The home, or one project. */
export interface Place {
  /** As people write it. The home's is `~`. */
  name: string;
  flags: Flags;
}

/** What a command does in one place. A text says why it had nothing to do there. */
export type Step = (request: Request) => Answer | string | Promise<Answer | string>;

export interface StepOutcome {
  code: number;
  summary: string;
  answer?: Answer;
  error?: { message: string; fix?: string };
}

export const HOME = '~';
export const NO_SETUP = 'no Claude Code setup';
const COLOURS: Record<number, Colour> = { [EXIT.failed]: 'red', [EXIT.needsAttention]: 'yellow' };

/** The roots of the projects that Claude trusts, and the other folders that it knows, each with why it is left out. */
export function claudeProjects(places: Places): { roots: string[]; leftOut: { root: string; reason: string }[] } {
  const known = knownFolders(places);
  const answers = new Map(
    sortedBy(known, ({ isTrusted }) => String(isTrusted)).map((one) => [one.folder, one.isTrusted]),
  );
  const reasonAgainst = ({ root, gitRoot }: Project): string | undefined => {
    const repository = gitRootUnlessHome(gitRoot, places.home);
    // Codex's trust covers a whole repository, and a yes for a subfolder says nothing of the setup above it.
    if (!(answers.get(repository ?? root) ?? answers.get(root))) return 'Claude Code does not trust it';
    const holdsRepositories = !repository && namesIn(root).some((name) => existsSync(join(root, name, '.git')));
    return holdsRepositories ? 'it is a folder of repositories' : undefined;
  };
  const found = known.flatMap(({ folder }) => attempt(() => findPlaces(folder, process.env).project) ?? []);
  const projects = sortedBy(
    uniqueBy(found, ({ root }) => root),
    ({ root }) => root,
  ).map((one) => ({ ...one, reason: reasonAgainst(one) }));
  const taken = new Set(projects.flatMap(({ root, reason }) => (reason ? [] : root)));
  // A run at a repository's root takes its packages along.
  const own = projects.filter(
    ({ root, gitRoot = root }) =>
      !foldersUp(root, gitRoot)
        .slice(1)
        .some((above) => taken.has(above)),
  );
  return {
    roots: own.flatMap(({ root, reason }) => (reason ? [] : root)),
    leftOut: own.flatMap(({ root, reason }) => (reason ? { root, reason } : [])),
  };
}

export function homePlace({ home }: Places, flags: Flags): Place {
  return { name: HOME, flags: { ...flags, directory: home, scope: 'user', private: undefined } };
}

export function projectPlace({ home }: Places, root: string, flags: Flags): Place {
  const scope = flags.scope === 'project' ? flags.scope : undefined;
  return { name: fromHome(root, home), flags: { ...flags, directory: root, scope } };
}

/** Gives each place with its outcome, as soon as that is known. */
export async function* outcomesIn<P extends Place>(
  { claudeHome }: Places,
  all: P[],
  step: Step,
): AsyncGenerator<[P, StepOutcome]> {
  // A project's personal output depends on the home's setup, which may be far larger than its own.
  const homeDisk = rememberingDisk(claudeHome);
  for (const [index, place] of all.entries()) {
    const count = all.length > 1 ? `${index + 1}/${all.length}` : undefined;
    yield [place, await outcomeIn(place, step, homeDisk, count)];
  }
}

/** A failure stays this place's own. */
async function outcomeIn({ name, flags }: Place, step: Step, homeDisk: Disk, count?: string): Promise<StepOutcome> {
  try {
    const answer = await concerning(name, count, async () => {
      const given = await step({ ...requestOf(flags, ['project', 'local']), homeDisk });
      if (typeof given !== 'string') given.afterwards?.();
      return given;
    });
    if (typeof answer === 'string') return { code: EXIT.done, summary: answer };
    return { code: answer.code, summary: answer.summary(), answer };
  } catch (error) {
    const failure = failureOf(error);
    return { code: EXIT.failed, summary: `failed: ${failure.message.split('\n', 1).join()}`, error: failure };
  }
}

/** The step of a command that leaves ejected scopes alone. It has the place to itself meanwhile. */
export function unejectedStep(answerTo: (request: Request) => Answer | string): Step {
  return (request) =>
    withRunLock(request.places, () => {
      const { ejected, rest } = withoutEjected(request);
      const answer = rest.scopes.length > 0 ? answerTo(rest) : NO_SETUP;
      return answer === NO_SETUP && ejected.length > 0 ? 'ejected' : answer;
    });
}

/** The step of a command that starts from a plan. */
export function plannedStep(answerTo: (request: Request, planned: RunPlan) => Answer): Step {
  return unejectedStep((request) => {
    const planned = planRun(request);
    // Not even a mark of `--private` is left in a folder that Claude was only started in.
    if (planned.plan.items.length === 0 && request.places.project && !hasOutput(request)) return NO_SETUP;
    // An item of the home may have to give up its name to one of the project's.
    const takesHome = planned.renamesHome && request.flags.scope === undefined;
    const whole = takesHome ? withoutEjected({ ...request, scopes: [...SCOPES], homeDisk: undefined }).rest : request;
    return { ...answerTo(whole, takesHome ? planRun(whole) : planned), unusedPatterns: planned.unusedPatterns };
  });
}

export function hasOutput({ places, scopes }: { places: Places; scopes: readonly Scope[] }): boolean {
  return scopes.some((scope) => existsSync(absolutePathOf(layoutOf(scope, places.project?.root).lock, places)));
}

export function worstCode(outcomes: Pick<StepOutcome, 'code'>[]): number {
  return [EXIT.failed, EXIT.needsAttention].find((code) => outcomes.some((one) => one.code === code)) ?? EXIT.done;
}

export function colourOf({ code }: StepOutcome): Colour | undefined {
  return COLOURS[code];
}
