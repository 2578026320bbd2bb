// `--all-projects`: one command for the home, and then for each project that Claude Code trusts.
import { resolve } from 'node:path';
import { applying } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { fromHome } from '../base/paths.ts';
import { jsonDocument } from '../report/json.ts';
import { headline, nextLines, type Screen } from '../report/terminal/screen.ts';
import { placeLiner } from '../report/terminal/summary.ts';
import { counted, document } from '../report/text.ts';
import { EXIT, print, screenFor } from './console.ts';
import type { Flags } from './flags.ts';
import {
  claudeProjects,
  colourOf,
  HOME,
  homePlace,
  outcomesIn,
  projectPlace,
  worstCode,
  type Step,
} from './each-place.ts';
import { findPlaces } from './request.ts';
import { wantsJson } from './show.ts';
import { warnOfUnusedPatterns } from './warnings.ts';

interface Result {
  path: string;
  code: number;
  /** Only for `--json`. */
  fields?: object;
}

export async function forAllProjects(command: string, flags: Flags, step: Step): Promise<number> {
  refuseFlagsForOne(flags);
  const places = findPlaces(resolve(flags.directory ?? '.'), process.env);
  const { roots, leftOut } = flags.scope === 'user' ? { roots: [], leftOut: [] } : claudeProjects(places);
  const home = applying(flags.scope !== 'project' && homePlace(places, flags));
  const projects = roots.map((root) => projectPlace(places, root, flags));
  // Personal output in a project leans on the home's.
  const all = command === 'undo' ? [...projects, ...home] : [...home, ...projects];
  const skipped = leftOut.map(({ root, reason }) => ({ path: fromHome(root, places.home), reason }));

  const screen = screenFor(flags.verbose);
  // A program that reads this gets one line for each place.
  const lineOf = placeLiner({ ...screen, width: process.stdout.isTTY ? screen.width : Infinity }, [
    ...all.map(({ name }) => name),
    ...skipped.map(({ path }) => path),
  ]);
  const results: Result[] = [];
  let unusedPatterns = flags.exclude ?? [];
  for await (const [place, outcome] of outcomesIn(places, all, step)) {
    const { code, summary, answer, error } = outcome;
    unusedPatterns = unusedPatterns.filter((pattern) => answer?.unusedPatterns?.includes(pattern) ?? true);
    const fields = wantsJson(flags) ? { summary, error, ...answer?.fields() } : undefined;
    results.push({ path: place.name, code, fields });
    if (fields) continue;
    print(`${lineOf(place.name, summary, colourOf(outcome))}\n`);
    if (answer && (flags.verbose || flags.diff)) print(`\n${answer.text()}\n`);
  }
  warnOfUnusedPatterns(unusedPatterns);

  const status = worstCode(results);
  if (wantsJson(flags)) {
    const listed = results.map(({ path, code, fields }) => ({ path, exitCode: code, ...fields }));
    print(jsonDocument({ projects: listed, leftOut: skipped }));
    return status;
  }
  for (const { path, reason } of skipped) print(`${lineOf(path, `left out, since ${reason}`, 'dim')}\n`);
  print(`\n${document(lastWords(screen, command, flags, results))}`);
  return status;
}

function lastWords(screen: Screen, command: string, flags: Flags, results: Result[]): string[][] {
  const withCode = (wanted: number): Result[] => results.filter(({ code }) => code === wanted);
  const [failed, doubtful] = [withCode(EXIT.failed), withCode(EXIT.needsAttention)];
  const projects = results.filter(({ path }) => path !== HOME);
  const covered = applying(
    flags.scope !== 'project' && 'the home',
    flags.scope !== 'user' && counted(projects.length, 'project'),
  );
  const totals = applying(
    covered.join(' and '),
    failed.length > 0 && `${failed.length} failed`,
    doubtful.length > 0 && `${doubtful.length} to look at`,
  );
  const [worst] = [...failed, ...doubtful];
  const again = applying(
    command === 'apply' ? 'plan' : command,
    '-C DIR',
    flags.private && '--private',
    flags.trust && '--trust',
  );
  const next =
    worst && `For the details of one, such as ${worst.path}, run \`cc2codex ${again.join(' ')}\`, or add --verbose.`;
  return [headline(screen, command, totals.join('; ')), next ? nextLines(screen, next) : []];
}

function refuseFlagsForOne(flags: Flags & { since?: string }): void {
  const named = { plugin: flags.plugin, report: flags.report, since: flags.since };
  const [name] = Object.entries(named).find(([, given]) => given !== undefined) ?? [];
  const flag = name ? `--${name}` : flags.format === 'markdown' && '--format markdown';
  if (flag) throw new UserError(`${flag} is for one project, and cannot go with --all-projects.`, 'Leave one out.');
}
