// What `init` finds and asks. Each answer becomes a flag of `apply`, and nothing is written here.
import { applying, unique } from '../base/collections.ts';
import { attempt, messageOf } from '../base/errors.ts';
import { grantableRules, isGranted } from '../convert/grants.ts';
import type { Item } from '../model/item.ts';
import type { Places } from '../model/places.ts';
import { planSummary } from '../report/terminal/summary.ts';
import { codexModels } from '../verify/catalog.ts';
import { planAnswer } from './answers.ts';
import { EXIT } from './console.ts';
import type { Flags } from './flags.ts';
import {
  claudeProjects,
  hasOutput,
  HOME,
  homePlace,
  NO_SETUP,
  outcomesIn,
  plannedStep,
  projectPlace,
} from './each-place.ts';
import type { StepOutcome, Place } from './each-place.ts';
import * as questions from './questions.ts';
import { requestOf } from './request.ts';

/** What a plan with `--trust` shows of a place. */
interface Facts {
  items: Item[];
  /** The commands and servers that trust would switch on. */
  programs: string[];
  /** Those that `--grant` would add. */
  rules: string[];
  hasModels?: boolean;
}

export interface Found extends Place, Facts {
  /** The project that `init` was started in. */
  isHere?: boolean;
  outcome: StepOutcome;
}

const NO_FACTS: Facts = { items: [], programs: [], rules: [] };
const TRUST =
  'Codex ignores a setup, guards included, until you trust it. Trust covers these folders and their hooks, also after later edits.';
const TRUSTED_PROGRAMS = 'A hook can approve leaving the sandbox, and these run outside it:';
const GRANT =
  'Codex asks before a command leaves its sandbox, as for a commit or the network. Your allow rules can answer for you. What they cover then runs outside it:';

/** The home, this project, and each other that Claude trusts and that has a setup. */
export async function findSetups(places: Places): Promise<Found[]> {
  const here = places.project && { ...projectPlace(places, places.project.root, {}), isHere: true };
  const others = knownRoots(places)
    .filter((root) => root !== places.project?.root)
    .map((root) => projectPlace(places, root, {}))
    .map((place) => (isShared(place) ? place : withFlags(place, { private: true })));
  const found = await look(places, [homePlace(places, {}), ...applying(here), ...others]);
  return found.filter(({ outcome }) => outcome.summary !== NO_SETUP);
}

function knownRoots(places: Places): string[] {
  try {
    return claudeProjects(places).roots;
  } catch (error) {
    questions.say(`Your other projects are not known. ${messageOf(error)}`);
    return [];
  }
}

/** A project that has the team's output already stays as it is shared. */
function isShared({ flags }: Place): boolean {
  const request = attempt(() => requestOf(flags));
  return request !== undefined && !request.isPrivate && hasOutput({ places: request.places, scopes: ['project'] });
}

function withFlags<T extends Place>(place: T, flags: Flags): T {
  return { ...place, flags: { ...place.flags, ...flags } };
}

async function look(places: Places, some: Place[]): Promise<Found[]> {
  let facts = NO_FACTS;
  const step = plannedStep((request, planned) => {
    const { plan, units } = planned;
    const answer = planAnswer('plan', request, planned);
    const options = units.flatMap(({ reading }) => reading?.options ?? []);
    const granted = options.flatMap((one) => one.granted ?? []);
    const rules = units.flatMap(({ converted }) => (converted ? grantableRules(converted.setup) : []));
    facts = {
      items: plan.items,
      programs: answer.run.switchedOn.map(({ what }) => what),
      rules: rules.filter(({ rule, skill }) => !isGranted(granted, rule, skill)).map(({ rule }) => rule),
      hasModels: options.some(({ models }) => models),
    };
    return { ...answer, summary: () => planSummary(plan, answer.run, false), afterwards: undefined };
  });
  const found: Found[] = [];
  const trusting = some.map((place) => ({ ...withFlags(place, { trust: true }), place }));
  for await (const [{ place }, { code, summary, error }] of outcomesIn(places, trusting, step)) {
    found.push({ ...place, ...facts, outcome: { code, summary, error } });
    facts = NO_FACTS;
  }
  return found;
}

/** The places to convert, each with the flags that the answers stand for. */
export async function interview(places: Places, found: Found[]): Promise<Found[]> {
  const chosen: Found[] = [];
  for (const place of await askProjects(found))
    chosen.push(...(place.isHere ? await askSharing(places, place) : [place]));
  const listed = (linesOf: (one: Found) => string[]): string[] =>
    chosen.flatMap((one) => unique(linesOf(one)).map((line) => `${one.name}: ${line}`));

  const programs = listed((one) => one.programs);
  const trust = await questions.askAbout({
    lead: programs.length > 0 ? `${TRUST} ${TRUSTED_PROGRAMS}` : TRUST,
    lines: programs,
    question: 'Trust it in Codex?',
    labels: ['Yes, switch it on', 'No, let Codex ask me later'],
    isYes: true,
  });
  const rules = listed((one) => one.rules);
  const grant =
    rules.length > 0 &&
    (await questions.askAbout({
      lead: GRANT,
      lines: rules,
      question: 'Let your allow rules answer?',
      labels: ['Yes, as in Claude Code', 'No, keep asking me'],
      isYes: false,
    }));
  const catalog = needsModels(chosen) ? codexModels(places) : undefined;
  const models = catalog ? await questions.askModels(catalog.suggested, catalog.names) : [];

  return chosen.map((one) =>
    withFlags(one, {
      trust,
      grant: (grant && one.rules.length > 0) || undefined,
      // In the home they serve every project, and no teammate.
      model: one.name === HOME && models.length > 0 ? models : undefined,
    }),
  );
}

/** The home is always among them. */
async function askProjects(found: Found[]): Promise<Found[]> {
  const projects = found.filter(({ name }) => name !== HOME);
  if (projects.every(({ isHere }) => isHere)) return found;
  const names = await questions.pickProjects(
    projects.map(({ name, isHere }) => ({ name, description: isHere ? 'this one' : undefined })),
    projects.filter(({ outcome }) => outcome.code !== EXIT.failed).map(({ name }) => name),
  );
  return found.filter(({ name }) => name === HOME || names.includes(name));
}

async function askSharing(places: Places, place: Found): Promise<Found[]> {
  const wasPrivate = attempt(() => requestOf(place.flags).isPrivate) ?? false;
  const isPrivate = await questions.askPrivate(place.name, wasPrivate);
  return isPrivate === wasPrivate ? [place] : look(places, [withFlags(place, { private: isPrivate })]);
}

/** A framework may name an agent's tier only as it spawns it. */
function needsModels(chosen: Found[]): boolean {
  const mayNameTier = ({ kind, notes }: Item): boolean =>
    kind === 'agent' || notes.some(({ code }) => code === 'agent-model');
  const isAnswered = chosen.some(({ name, hasModels }) => name === HOME && hasModels);
  return !isAnswered && chosen.some(({ items }) => items.some(mayNameTier));
}
