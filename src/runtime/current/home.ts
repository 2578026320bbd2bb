// Personal settings count at once, but only an entry can act on them. Where the home has none that Codex runs, a
// project's entry does what it can, and says what it cannot.
import { applying } from '../../base/collections.ts';
import { realPathOf, tomlAt } from '../../base/disk.ts';
import { objectAt } from '../../base/json.ts';
import { layoutOf } from '../../model/layout.ts';
import { isGuardRule } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation } from '../open/invocation.ts';
import { hasEntries, type Following } from './scopes.ts';

/**
 * The local table that `apply` has not written, if this entry is to run the hooks that a person agreed to there. Of a
 * project's entry and a package's, the first one does.
 */
export function localStoodInFor(invocation: Invocation, scopes: Following[], tables: Table[]): Table[] {
  const { entry, state, startDir } = invocation;
  const isUntabled = ({ table, reach }: Following): boolean =>
    table.scope === 'local' && reach === 'whole' && !table.follows;
  const untabled = scopes.flatMap((one, index) =>
    isUntabled(one) && tables[index]?.hooks?.length ? tables[index] : [],
  );
  if (entry === 'home' || untabled.length === 0 || hasEntries(invocation, 'user')) return [];
  const key = `stands-in:${startDir}`;
  const isFirst = state.claim(key);
  if (isFirst) state.write(key, entry);
  return isFirst || state.read(key) === entry ? untabled : [];
}

/** What a project's entry can see to be lost for want of an entry, in sentences. */
export function entryNews(invocation: Invocation, scopes: Following[], tables: Table[]): string[] {
  const { entry, payload } = invocation;
  if (entry === 'home' || !['SessionStart', 'UserPromptSubmit'].includes(payload.hook_event_name)) return [];
  const [ofUser, ofProject] = scopes;
  // `apply` has spoken of trust only if it saw a hook.
  const hasFirstHooks = !ofUser?.table.hooks?.length && Boolean(tables[0]?.hooks?.length);
  const hasNoCheck =
    !ofProject?.calledOn.includes('PreToolUse') && tables.some(({ permissions }) => permissions?.some(isGuardRule));
  if (!hasFirstHooks && !hasNoCheck) return [];
  const isWritten = hasEntries(invocation, 'user');
  if (isWritten && areHomeEntriesTrusted(invocation)) return [];
  return applying(
    hasNoCheck && 'The deny and ask rules are not in force yet, since no trusted hook entry checks tool calls here.',
    hasFirstHooks &&
      isWritten &&
      "The hooks in the user's Claude settings do not run, since the home's hook entries are not trusted.",
  ).map((sentence) => `${sentence} Add \`--trust\` to the next command.`);
}

function areHomeEntriesTrusted({ resolve }: Invocation): boolean {
  const { config, hooks } = layoutOf('user');
  const records = objectAt(objectAt(tomlAt(resolve(config)), 'hooks'), 'state');
  return Object.keys(records).some((key) => realPathOf(key.replace(/(:\w+){3}$/, '')) === realPathOf(resolve(hooks)));
}
