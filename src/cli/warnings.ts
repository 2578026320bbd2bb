// What a run warns of beside its answer: patterns that name nothing, missing npm packages, and output that git ignores.
import { join } from 'node:path';
import { ignoredPaths } from '../base/git.ts';
import { repositoryOf } from '../base/repository.ts';
import { quoteForShell } from '../claude/rules/shell/words.ts';
import { MARKETPLACE_FILE } from '../model/bundle.ts';
import { layoutOf } from '../model/layout.ts';
import { isInHome, roleOf, type Output } from '../model/output.ts';
import type { Places } from '../model/places.ts';
import { packageHints } from '../report/terminal/plugins.ts';
import { addedPlugins } from '../sync/added-plugins.ts';
import { ignoredOutput } from '../verify/ignored.ts';
import { warn } from './console.ts';
import type { RunPlan } from './run.ts';

const WHOLE_OUTPUT = new Set([layoutOf('project').table, layoutOf('project').report, MARKETPLACE_FILE]);

export function warnOfUnusedPatterns(patterns: string[]): void {
  for (const pattern of patterns)
    warn(`--exclude ${pattern} matches no item, so it is ignored. \`cc2codex inspect\` lists the ids.`);
}

/** Only `plugin` may fetch them, so a teammate's first `apply` cannot. */
export function warnOfMissingPackages({ units }: RunPlan): void {
  const plugins = units.flatMap(({ scope, places, reading }) =>
    reading ? addedPlugins(scope, places, reading.options) : [],
  );
  for (const { message, fix, snippet } of packageHints(plugins)) warn(`${message} ${fix}`, snippet);
}

/** Of the files that a run creates. `isQuick` asks only on a first run, and about one file of each kind. */
export function warnOfIgnoredOutput(places: Places, { plan, units }: RunPlan, { isQuick }: { isQuick: boolean }): void {
  for (const unit of units)
    if (unit.scope === 'project') warnOfIgnoredCopies(unit.places, unit.converted?.outputs ?? []);
  const created = plan.changes
    .filter(({ scope, action, role }) => scope === 'project' && action === 'create' && role !== 'pluginFile')
    .map(({ path }) => path);
  if (isQuick && !created.includes(layoutOf('project').lock)) return;
  const samples = new Map(created.map((path) => [isQuick ? path.split('/', 2).join('/') : path, path]));
  const found = ignoredOutput(places, [...samples.values()]);
  if (found) warn(`${found.message} ${found.fix}`);
}

/** No ignore rule is overridden for a plugin's `dist` or `bin`, so a person must decide whether to commit those. */
export function warnOfIgnoredCopies({ project }: Places, outputs: Output[]): void {
  if (project?.gitRoot === undefined || !outputs.some((output) => roleOf(output) === 'pluginFile')) return;
  const paths = outputs.flatMap(({ type, path }) => (type === 'file' && !isInHome(path) ? path : []));
  const unseen = paths.filter((path) => !repositoryOf(project).has(join(project.root, path)));
  const ignored = [...ignoredPaths(project.root, unseen)].sort();
  // Where git ignores the output as a whole, there is another warning.
  if (ignored.length === 0 || ignored.some((path) => WHOLE_OUTPUT.has(path))) return;
  warn(
    `Git ignores some of a plugin's copied files, so a clone will lack them. If they are fit to share, run this in ${project.root}:`,
    `git add -f -- ${ignored.map(quoteForShell).join(' ')}`,
  );
}
