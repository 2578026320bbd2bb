// `--all-projects`: one command for the home, and then for each project that Claude Code trusts.
import { resolve } from 'node:path';
import { applying } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { fromHome } from '../base/paths.ts';
import { jsonDocument } from '../report/json.ts';
import { headline, nextLines } from '../report/terminal/screen.ts';
import { placeLiner } from '../report/terminal/summary.ts';
import { counted, document } from '../report/text.ts';
import { EXIT, print, screenFor } from './console.ts';
import type { Flags } from './flags.ts';
import { claudeProjects, colourOf, homePlace, outcomeIn, projectPlace, worstCode, type Step } from './each-place.ts';
import { findPlaces } from './request.ts';
import { wantsJson, warnOfUnusedPatterns } from './show.ts';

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
  const results: { path: string; code: number; fields?: object }[] = [];
  let unusedPatterns = flags.exclude ?? [];
  for (const place of all) {
    const outcome = await outcomeIn(place, step);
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
  const countOf = (code: number): number => results.filter((one) => one.code === code).length;
  const totals = applying(
    applying(home.length > 0 && 'the home', flags.scope !== 'user' && counted(projects.length, 'project')).join(
      ' and ',
    ),
    countOf(EXIT.failed) > 0 && `${countOf(EXIT.failed)} failed`,
    countOf(EXIT.needsAttention) > 0 && `${countOf(EXIT.needsAttention)} to look at`,
  );
  for (const { path, reason } of skipped) print(`${lineOf(path, `left out, since ${reason}`, 'dim')}\n`);
  const worst = results.find(({ code }) => code === status && code !== EXIT.done)?.path;
  const details = `\`cc2codex ${command === 'apply' ? 'plan' : command} -C DIR${flags.private ? ' --private' : ''}${flags.trust ? ' --trust' : ''}\``;
  const next = worst && `For the details of one, such as ${worst}, run ${details}, or add --verbose.`;
  print(`\n${document([headline(screen, command, totals.join('; ')), next ? nextLines(screen, next) : []])}`);
  return status;
}

function refuseFlagsForOne(flags: Flags & { since?: string }): void {
  const named = { plugin: flags.plugin, report: flags.report, since: flags.since };
  const [name] = Object.entries(named).find(([, given]) => given !== undefined) ?? [];
  const flag = name ? `--${name}` : flags.format === 'markdown' && '--format markdown';
  if (flag) throw new UserError(`${flag} is for one project, and cannot go with --all-projects.`, 'Leave one out.');
}
