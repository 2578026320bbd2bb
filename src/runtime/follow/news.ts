import { unique } from '../../base/collections.ts';
import { prefixOf } from '../../claude/rules/permissions/commands.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import type { Followed } from '../../claude/rules/settings/follow.ts';
import type { SettingsRows } from '../../claude/rules/settings/rows.ts';
import { rowKey } from '../../model/table/follows.ts';
import type { Invocation } from '../invocation.ts';
import type { Following } from './sources.ts';
import { displayPath, type Remembered, type Source } from './versions.ts';

const MOST_NAMED = 5;

interface Facts extends Followed {
  source: Source;
  versions: Remembered;
  applied: SettingsRows;
}

/** Where Codex does not do what one source says, in sentences. */
export function settingsNews(invocation: Invocation, { table, reach }: Following, facts: Facts): string[] {
  const { source, versions, applied, rows, waitingHooks, waitingChanges } = facts;
  const files = versions.present.length > 0 ? versions.present : source.files.slice(0, 1);
  const place = listed(files.map((file) => displayPath(invocation, source, file)));
  const isGone = versions.present.length === 0 && applied.hooks.length + applied.rules.length > 0;
  const faults = isGone ? [`${place} (it is gone)`] : versions.faults;
  const waiting = reach === 'whole' ? [...waitingHooks.map(({ id }) => id).sort(), ...waitingChanges] : [];

  const kept = new Set(rows.rules.map(rowKey));
  const had = new Set(applied.rules.map(rowKey));
  const lingering = applied.rules.filter((rule) => !kept.has(rowKey(rule)) && hasNativeCopy(rule.rule, table.scope));
  const unheld = rows.rules.filter((rule) => !had.has(rowKey(rule)) && /^Web(Search|Fetch)$/.test(rule.rule));
  const hasNewEnv = JSON.stringify(rows.values.env) !== JSON.stringify(applied.values.env);
  return [
    faults.length > 0 && `The last good hooks and rules stay in force, since ${listed(unique(faults))} cannot be used.`,
    waiting.length > 0 && `These changes in ${place} are not in force yet: ${listed(waiting)}.`,
    lingering.length > 0 &&
      `${listed(lingering.map(({ rule }) => rule))} is gone from ${place}, but Codex has a copy of its own that still holds.`,
    reach === 'whole' && unheld.length > 0 && `Codex's own web search is still on, although ${place} now limits it.`,
    hasNewEnv && `The new \`env\` in ${place} reaches hooks, but not yet the model's commands.`,
  ].filter((sentence) => sentence !== false);
}

export function scriptNews(invocation: Invocation, rewritten: string[]): string[] {
  const paths = rewritten.map((path) => displayPath(invocation, { trust: 'never', root: invocation.projectDir }, path));
  if (paths.length === 0) return [];
  return [
    `${listed(paths)} changed while the model worked, so the hooks in that folder do not run. Look at the change.`,
  ];
}

/** `apply` also wrote it into Codex's rules file or a server's tool list, which no hook can overrule. */
function hasNativeCopy(text: string, scope: string): boolean {
  const { tool = '', specifier = '' } = parseRule(text) ?? {};
  return tool.startsWith('mcp__') || (scope !== 'local' && tool === 'Bash' && prefixOf(specifier) !== undefined);
}

export function listed(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
