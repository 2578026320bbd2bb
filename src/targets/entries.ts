// Which hook entries a scope gets, and with which text.
import { unique } from '../base/collections.ts';
import { entryPlace, runtimeEntry } from '../codex/entries.ts';
import { canonicalJson } from '../codex/json.ts';
import { STANDING_EVENTS, type CodexEvent } from '../model/codex-events.ts';
import type { StoredEntries } from '../model/existing.ts';
import type { Layout } from '../model/layout.ts';
import type { HookEntryOutput } from '../model/output.ts';
import type { Hint } from '../model/plan.ts';
import { ASK_SERVER } from '../model/protocol.ts';

interface EntrySite {
  layout: Layout;
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  stored?: StoredEntries;
  /** `--renew-entries` */
  renews?: boolean;
}

interface Entries {
  outputs: HookEntryOutput[];
  /** The events on which the runtime is called, if those are not all the standing ones. */
  calledOn?: CodexEvent[];
  hints: Hint[];
}

const KEPT_HINT: Hint = {
  message:
    "The project's hook entries differ from those that this cc2codex writes. They stay, so as to stay trusted, and `check` cannot vouch for what they run.",
  fix: 'To renew them, run `cc2codex apply --renew-entries --trust`. Each teammate must then trust them again.',
  limitsCheck: true,
};

const RENEWED_HINT: Hint = {
  message: 'Renewed hook entries must be trusted again, by you and by each teammate. Until then Codex skips them.',
  fix: 'Each person runs `cc2codex apply --trust`, or accepts the prompt when `codex` starts.',
};

/**
 * The entries of a scope that needs the runtime on these events. Each new or changed entry has to be trusted. So the
 * first ones cover every standing event, for the hooks to come, and later one is added only where it is needed. And a
 * project's keep their text, whatever it is, for the teammates' sake. The home's get today's, and their trust follows.
 */
export function hookEntries(site: EntrySite, needs: { events: CodexEvent[]; hasAskRelay?: boolean }): Entries {
  if (needs.events.length === 0) return { outputs: [], calledOn: [], hints: [] };
  const { layout, fromGitRoot, stored = { events: [], found: [] }, renews } = site;
  const place = entryPlace(layout, fromGitRoot);
  // After a yes, the runtime answers Codex's own question about an MCP tool.
  const needed: CodexEvent[] = needs.hasAskRelay ? [...needs.events, 'PermissionRequest'] : needs.events;
  const entryOn = (event: CodexEvent): HookEntryOutput => runtimeEntry(layout.hooks, event, place);
  const older = (entry: HookEntryOutput): HookEntryOutput | undefined => olderForm(entry, stored.found);

  // The home's entries are shared, so a scope takes on those that it migrates for others.
  const had = STANDING_EVENTS.filter((event) => stored.events.includes(event) || older(entryOn(event)));
  const standing = STANDING_EVENTS.filter(
    (event) => renews || had.length === 0 || had.includes(event) || needed.includes(event),
  );
  const events = unique([...standing, ...needed]);
  const calledOn = standing.length < STANDING_EVENTS.length ? events : undefined;
  const current = [...(needs.hasAskRelay ? [askRelayEntry(layout)] : []), ...events.map(entryOn)];
  if (place.kind !== 'project' || !current.some(older)) return { outputs: current, calledOn, hints: [] };
  if (renews) return { outputs: current, calledOn, hints: [RENEWED_HINT] };
  return { outputs: current.map((entry) => older(entry) ?? entry), calledOn, hints: [KEPT_HINT] };
}

/** The entry as it is stored, if that differs. A merge may have left both forms, and then somebody has renewed it. */
function olderForm(entry: HookEntryOutput, found: HookEntryOutput[]): HookEntryOutput | undefined {
  const forms = found.filter(({ event, name }) => event === entry.event && name === entry.name);
  const isCurrent = forms.some(({ group }) => canonicalJson(group) === canonicalJson(entry.group));
  return isCurrent ? undefined : forms[0] && { ...forms[0], isKept: true };
}

/** It tells the relay which thread it serves. */
export function askRelayEntry({ hooks }: Layout): HookEntryOutput {
  const greeting = { type: 'mcp_tool', server: ASK_SERVER, tool: 'hello', timeout: 5 };
  return { type: 'hookEntry', path: hooks, event: 'PreToolUse', name: 'ask relay', group: { hooks: [greeting] } };
}
