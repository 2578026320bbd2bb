import { join } from 'node:path';
import { listOf, nonEmptyText, objectAt, pairsOf } from '../../base/json.ts';
import { layoutOf } from '../../model/layout.ts';
import { jsonAt, namesIn } from '../../base/disk.ts';
import { claudeHomeOf } from '../guards/paths.ts';
import type { FollowedInvocation } from './index.ts';

/** A sentence for each of the project's `--plugin` copies of which Claude Code has installed a later version. */
export function outdatedCopies(invocation: FollowedInvocation): string[] {
  const folder = invocation.resolve(layoutOf('project').plugins);
  const names =
    invocation.projectDir === invocation.home ? [] : namesIn(folder).filter((name) => /^[\w.-]+$/.test(name));
  if (
    names.length === 0 ||
    invocation.scopes.some(({ table, reach }) => table.scope === 'project' && reach === 'ejected')
  )
    return [];
  const plugins = process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(claudeHomeOf(invocation), 'plugins');
  const installed = pairsOf(objectAt(jsonAt(join(plugins, 'installed_plugins.json')), 'plugins'));
  return names.flatMap((name) => {
    const copied = nonEmptyText(objectAt(jsonAt(join(folder, name, '.claude-plugin/plugin.json'))).version);
    const later = installed
      .flatMap(([key, records]) => (key.startsWith(`${name}@`) ? listOf(records) : []))
      .map((record) => nonEmptyText(objectAt(record).version) ?? '')
      .find(
        (version) =>
          copied && /^\d+\.[\w.+-]+$/.test(version) && version.localeCompare(copied, 'en', { numeric: true }) > 0,
      );
    return later ? `Claude Code has ${name} ${later}, and the project an older copy: add \`--plugin ${name}\`.` : [];
  });
}
