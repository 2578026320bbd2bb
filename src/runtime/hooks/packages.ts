// A plugin's hook that runs without the plugin's npm packages. It would crash, and a guard that crashes lets all through.
import { lacksPackages } from '../../base/npm-packages.ts';
import type { HookResult } from '../../claude/rules/hooks/answers.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { packagesCommand } from '../../model/added-plugins.ts';
import { isGuardHook } from '../../model/hooks.ts';
import type { TablePlugin } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import { pluginIn, readyPluginRoot } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { isEjectedAt } from '../open/tables.ts';
import type { Selected } from './select.ts';

/** Some scripts catch the error and exit with 0. */
const NO_MODULE = /Cannot find (?:module|package)|MODULE_NOT_FOUND/;

/** A guard that has failed refuses. Of any other hook the person hears once, since it may not need the packages. */
export function withMissingPackages(
  invocation: Invocation,
  { hook, table }: Selected,
  { code, stderr, failure }: HookResult,
  verdict: Verdict,
): Verdict {
  const plugin = hook.plugin === undefined ? undefined : pluginIn(table, hook.plugin);
  // One that Claude Code installed has what it has there.
  if (!plugin || plugin.key !== undefined) return verdict;
  const hasFailed = NO_MODULE.test(stderr) || (code !== 0 && failure === undefined && verdict.blocks.length === 0);
  const refuses = hasFailed && hook.event === 'PreToolUse' && isGuardHook(hook);
  if (!refuses && !invocation.state.claim(`packages-seen:${plugin.name}`)) return verdict;
  const root = readyPluginRoot(invocation, table, plugin.name);
  if (!lacksPackages(root)) return verdict;

  const advice = adviceOn(invocation, table, { ...plugin, root });
  if (refuses) {
    const reason = `cc2codex: the guard ${hook.id} cannot run, so this call is refused. ${advice} Tell the user.`;
    return { ...verdict, messages: [], blocks: [reason] };
  }
  return { ...verdict, messages: [...verdict.messages, `cc2codex: parts of ${plugin.name} may not work. ${advice}`] };
}

function adviceOn(
  invocation: Invocation,
  { scope, bundle }: Table,
  { name, root, packagesFault }: TablePlugin,
): string {
  if (bundle) {
    const cause = packagesFault ?? "Codex's folder takes no writes";
    return `The npm packages of ${name} could not be installed: ${cause}. Mend that and start Codex again, or remove the plugin with \`codex plugin remove\`.`;
  }
  const isEjected = isEjectedAt(invocation, scope, invocation.projectDir);
  const step = isEjected ? `\`npm ci --ignore-scripts\` in ${root}` : `\`${packagesCommand(scope)}\` in a terminal`;
  return `The npm packages of ${name} are not installed on this machine. To install them, run ${step}.`;
}
