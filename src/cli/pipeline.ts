import type { Context, ConvertedScope, PersonalContext } from '../convert/converter.ts';
import { convertScope } from '../convert/index.ts';
import { collect, unique } from '../model/collections.ts';
import type { Existing } from '../model/existing.ts';
import { layoutOf } from '../model/layout.ts';
import { isConverted } from '../model/outcome.ts';
import type { Plan, Wanted, Yielded } from '../model/plan.ts';
import { markdownReport } from '../report/markdown.ts';
import { maskEntries, secretsOf } from '../report/mask.ts';
import { progress } from './console.ts';
import type { Destination } from './destination/index.ts';
import { refuseLostSources } from './lost-sources.ts';
import { programs } from './programs.ts';
import { readScopes, type ScopeReading } from './reading.ts';
import type { Request } from './request.ts';

export interface Planned {
  plan: Plan;
  /** The requested scopes, as converted. */
  converted: ConvertedScope[];
}

/** Reads Claude's setup, converts it and compares it with the disk. It writes nothing. */
export function makePlan(request: Request, destination: Destination): Planned {
  const { flags, places, scopes } = request;
  const before: PersonalContext['before'] = {};
  const converted: ConvertedScope[] = [];
  const wanted: Wanted[] = [];
  const reports: Plan['reports'] = [];
  const secrets: string[] = [];

  for (const reading of readScopes(request)) {
    const { setup, options } = reading;
    const { scope } = setup;
    const isRequested = scopes.includes(scope);
    progress(`Converting ${scope} scope`);
    if (isRequested && !flags.force) refuseLostSources(setup, destination.earlier(scope)?.sources ?? [], places);
    const given = contextOf(reading, request, destination, { ...before });
    const convert = (existing: Existing): ConvertedScope =>
      convertScope(setup, { ...given, existing }, options.exclude ?? []);
    const result = convert(destination.existing(scope, setup, (existing) => convert(existing).outputs));
    before[scope] = result;
    if (!isRequested) continue;

    // The project comes first, so no personal value shapes its report.
    secrets.push(...secretsOf(setup));
    const items = maskEntries(result.items, secrets);
    const outputs = [...result.outputs, ...reading.optionsFile];
    if (items.length > 0) {
      const path = (scope === 'project' && options.report) || given.layout.report;
      const text = markdownReport(scope, items, outputs);
      reports.push({ scope, path, text });
      outputs.push({ type: 'file', path, content: text, isAlwaysRegenerated: true, isPrivate: scope !== 'project' });
    }
    converted.push({ ...result, items });
    wanted.push({
      scope,
      outputs,
      sources: sourcesOf(result),
      yielded: yieldedBy(result, given.personal),
      excluded: excludedIn(result),
    });
  }

  progress('Comparing with the files on disk');
  const { changes, trust } = destination.plan(wanted, { force: flags.force ?? false, trust: flags.trust ?? false });
  return {
    plan: { scopes, items: collect(converted, ({ items }) => items), changes, trust, reports, secrets },
    converted,
  };
}

function contextOf(
  { setup, options, fingerprints }: ScopeReading,
  { places: { home, codexHome, claudeHome, project } }: Request,
  destination: Destination,
  before: PersonalContext['before'],
): Omit<Context, 'existing'> {
  const { scope } = setup;
  const common = {
    layout: layoutOf(scope, project?.root),

    fromGitRoot: project?.fromGitRoot ?? '.',
    programs,
  };
  if (scope === 'project') return { ...common, injectsInstructions: options.injectInstructions };
  const yieldedElsewhere = (destination.earlier(scope)?.yielded ?? []).filter(
    (yielded) => yielded.project !== project?.root,
  );
  return { ...common, personal: { home, codexHome, claudeHome, project, fingerprints, before, yieldedElsewhere } };
}

function sourcesOf({ items }: ConvertedScope): string[] {
  return unique(items.filter(({ outcome }) => isConverted(outcome)).map(({ source }) => source.path)).sort();
}

function excludedIn({ items }: ConvertedScope): string[] {
  return items.filter(({ notes }) => notes.some(({ code }) => code.startsWith('excluded'))).map(({ id }) => id);
}

function yieldedBy({ yielded, items }: ConvertedScope, personal: PersonalContext | undefined): Yielded[] {
  const project = personal?.project?.root;
  const elsewhere = personal?.yieldedElsewhere.filter(({ id }) => items.some((item) => item.id === id)) ?? [];
  return [...elsewhere, ...(project === undefined ? [] : yielded.map((id) => ({ id, project })))];
}
