// What `enabledPlugins` means, as measured in Claude Code.
import type { Json } from '../../../base/json.ts';
import type { Scope } from '../../../model/scope.ts';
import type { TableSettings } from '../../../model/table/hooks.ts';
import type { TablePlugin } from '../../../model/table/plugins.ts';

/** What stands in a key for the marketplace of a plugin that lies among the skills, or is synced from claude.ai. */
export const SKILLS_MARKETPLACE = 'skills-dir';
export const SYNCED_MARKETPLACE = 'synced';

/** A list of versions is a valid value, and leaves the plugin off. One among the skills is off only by `false`. */
export function isSwitchedOn(key: string, value: Json | undefined): boolean {
  return key.endsWith(`@${SKILLS_MARKETPLACE}`) ? value !== false : value === true;
}

/** Whether a converted plugin is off under the settings of these scopes, weakest first. */
export function isSwitchedOff(
  { name, key, ignoresSwitchIn = [] }: Pick<TablePlugin, 'name' | 'key' | 'ignoresSwitchIn'>,
  scopes: { scope: Scope; settings?: TableSettings }[],
): boolean {
  const stopsSync = scopes.some(
    ({ scope, settings }) => scope !== 'project' && settings?.syncClaudeAiPlugins === false,
  );
  if (stopsSync && key?.endsWith(`@${SYNCED_MARKETPLACE}`)) return true;
  // A copy made with --plugin has no marketplace. Its being in the project outranks the home's settings.
  const deciding = scopes.filter(({ scope }) =>
    key === undefined ? scope === 'local' : !ignoresSwitchIn.includes(scope),
  );
  const entries = deciding.flatMap(({ settings }) => Object.entries(settings?.enabledPlugins ?? {}));
  return entries.findLast(([id]) => (key === undefined ? id.split('@')[0] === name : id === key))?.[1] === false;
}
