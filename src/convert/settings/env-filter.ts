// `include_only` in Codex's config keeps every other variable from the model's shell, even one that we set.
import { textsOf, type JsonObject } from '../../base/json.ts';
import { valueAt } from '../../codex/toml.ts';
import type { Hint } from '../../model/plan.ts';
import { alongside, type Context } from '../converter.ts';
import picomatch from 'picomatch';

const FILTER_KEY = ['shell_environment_policy', 'include_only'];

/** `configs` come weakest first, and a later list replaces an earlier one. */
export function isFilteredOut(name: string, configs: JsonObject[]): boolean {
  const list = configs.map((config) => valueAt(config, FILTER_KEY)).findLast((value) => value !== undefined);
  const patterns = textsOf(list).filter(Boolean);
  return patterns.length > 0 && !picomatch.isMatch(name, patterns, { nocase: true });
}

/** One layer's filter stops the other's variables. Only local scope sees both, and neither's report may say it. */
export function filterHints(context: Context): Hint[] {
  const { existing } = context;
  const { project, user } = alongside(context);
  if (!project) return [];
  const names = [project, ...(user ? [user] : [])].flatMap(({ config, existing: own }) =>
    config
      .flatMap(({ key }) => (key.slice(0, 2).join() === `${FILTER_KEY[0]},set` ? key.slice(2) : []))
      .filter(
        (name) => isFilteredOut(name, [existing.config, project.existing.config]) && !isFilteredOut(name, [own.config]),
      ),
  );
  if (names.length === 0) return [];
  return [
    {
      message: `\`include_only\` in a \`config.toml\` keeps these variables of the setup from the model's shell: ${[...new Set(names)].join(', ')}.`,
      fix: 'Add them to `include_only` under `[shell_environment_policy]`.',
    },
  ];
}
