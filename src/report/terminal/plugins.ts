// The terminal views of `plugin list` and of what `plugin add`, `update` and `remove` did.
import { applying } from '../../base/collections.ts';
import { type AddedPlugin, packagesCommand } from '../../model/added-plugins.ts';
import type { Hint } from '../../model/plan.ts';
import { hintsSection } from './items.ts';
import { columns, wrapped, type Screen } from './screen.ts';

/** One plugin before and after a run. */
export interface PluginMove {
  name: string;
  before?: Pick<AddedPlugin, 'source' | 'commit'>;
  /** Absent for one that is removed. */
  after?: Pick<AddedPlugin, 'source' | 'commit'>;
  /** The plugin that it came with. */
  neededBy?: string;
}

const SHORT_COMMIT = 7;

export function pluginListView(screen: Screen, plugins: AddedPlugin[]): string[][] {
  if (plugins.length === 0) {
    const sentence =
      'No plugin was added. `cc2codex plugin add SOURCE` adds one, and `cc2codex inspect plugins` lists those that Claude Code has.';
    return [wrapped(screen, sentence)];
  }
  const rows = plugins.map(({ name, scope, version = '', commit = '', source, ref, original }) => [
    name,
    scope,
    version,
    commit.slice(0, SHORT_COMMIT),
    applying(source ?? original ?? 'Claude Code or a folder', ref).join(' at '),
  ]);
  return [
    columns(screen, ['plugin', 'scope', 'version', 'commit', 'source'], rows),
    hintsSection(screen, packageHints(plugins)),
  ];
}

export function packageHints(plugins: AddedPlugin[]): Hint[] {
  return plugins
    .filter(({ lacksPackages }) => lacksPackages)
    .map(({ name, scope }) => ({
      message: `The npm packages of ${name} are not installed on this machine. A guard that fails without them refuses its calls.`,
      fix: 'To install them:',
      snippet: packagesCommand(scope),
    }));
}

/** A sentence for each plugin. */
export function moveLines(screen: Screen, moves: PluginMove[], isWritten: boolean): string[] {
  const [add, update, remove] = isWritten ? ['Added', 'Updated', 'Removed'] : ['To add:', 'To update:', 'To remove:'];
  const sentenceOf = ({ name, before, after, neededBy }: PluginMove): string => {
    if (!after) return `${remove} ${name}.`;
    const [old, commit] = [before, after].map((one) => one?.commit?.slice(0, SHORT_COMMIT));
    const from = applying(after.source && ` from ${after.source}`, commit && ` at ${commit}`).join('');
    if (!before) return `${add} ${name}${from}${neededBy ? `, which ${neededBy} needs` : ''}.`;
    if (before.source && before.source !== after.source)
      return `${add} ${name}${from}, in place of the one from ${before.source}.`;
    if (!old || !commit) return `${update} ${name}${from}.`;
    return old === commit ? `${name} stays at ${commit}.` : `${update} ${name} from ${old} to ${commit}.`;
  };
  return moves.flatMap((move) => wrapped(screen, sentenceOf(move)));
}
