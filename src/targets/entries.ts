// What starts the runtime: a scope's hook entries, and the programs that they run.
import { entryPlace, runtimeEntry } from '../codex/entries.ts';
import { canonicalJson } from '../codex/json-canonical.ts';
import { ASK_SERVER } from '../model/ask-relay.ts';
import { STANDING_EVENTS, type CodexEvent } from '../model/codex-events.ts';
import { unique } from '../base/collections.ts';
import type { Layout } from '../model/layout.ts';
import type { FileOutput, HookEntryOutput } from '../model/output.ts';
import type { Hint } from '../model/plan.ts';

/** The text of each bundled program, under the name that a layout has for its path. */
export type Programs = Record<'runtime' | 'entryScript' | 'mcpLauncher' | 'mcpRelay', string>;

export function programFiles(layout: Layout, programs: Programs, names: (keyof Programs)[]): FileOutput[] {
  return names.map((name) => ({
    type: 'file',
    role: name === 'runtime' || name === 'entryScript' ? 'runtime' : 'mcpProgram',
    path: layout[name],
    content: programs[name],
  }));
}

export interface EntrySite {
  layout: Layout;
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** `Existing.entries`. */
  stored?: HookEntryOutput[];
  /** `--renew-entries` */
  renews?: boolean;
}

export interface Entries {
  outputs: HookEntryOutput[];
  /** The events on which the runtime is called, if those are not all the standing ones. */
  calledOn?: CodexEvent[];
  hints: Hint[];
}

const KEPT_HINT: Hint = {
  message: "The project's hook entries differ from those that this cc2codex writes. They stay, so as to stay trusted.",
  fix: 'To renew them, run `cc2codex apply --renew-entries --trust`. Each teammate must then trust them again.',
};

const RENEWED_HINT: Hint = {
  message: 'Renewed hook entries must be trusted again, by you and by each teammate. Until then Codex skips them.',
  fix: 'Each person runs `cc2codex apply --trust`, or accepts the prompt when `codex` starts.',
};

/**
 * The entries of a scope that needs the runtime on these events. Every standing event gets one, for the hooks to come.
 * Each teammate has to trust a new or changed entry, so stored ones keep their text, whatever it is, and get no company
 * that is not needed yet.
 */
export function hookEntries(site: EntrySite, needs: { events: CodexEvent[]; hasAskRelay?: boolean }): Entries {
  if (needs.events.length === 0) return { outputs: [], hints: [] };
  const { layout, fromGitRoot, stored = [], renews } = site;
  // After a yes, the runtime answers Codex's own question about an MCP tool.
  const needed: CodexEvent[] = needs.hasAskRelay ? [...needs.events, 'PermissionRequest'] : needs.events;
  const entriesOn = (events: CodexEvent[]): HookEntryOutput[] => [
    ...(needs.hasAskRelay ? [askRelayEntry(layout)] : []),
    ...events.map((event) => runtimeEntry(layout.hooks, event, entryPlace(layout, fromGitRoot))),
  ];
  const storedAs = ({ event, name }: HookEntryOutput): HookEntryOutput | undefined =>
    stored.find((one) => one.event === event && one.name === name);
  const differs = (entry: HookEntryOutput): boolean =>
    canonicalJson((storedAs(entry) ?? entry).group) !== canonicalJson(entry.group);

  const all = unique([...STANDING_EVENTS, ...needed]);
  const current = entriesOn(all);
  if (!current.some(differs)) return { outputs: current, hints: [] };
  if (renews) return { outputs: current, hints: [RENEWED_HINT] };
  const events = all.filter((event) => needed.includes(event) || stored.some((one) => one.event === event));
  return {
    outputs: entriesOn(events).map((entry) =>
      differs(entry) ? { ...entry, ...storedAs(entry), isKept: true } : entry,
    ),
    calledOn: events.length < all.length ? events : undefined,
    hints: [KEPT_HINT],
  };
}

/** It tells the relay which thread it serves. */
export function askRelayEntry({ hooks }: Layout): HookEntryOutput {
  const greeting = { type: 'mcp_tool', server: ASK_SERVER, tool: 'hello', timeout: 5 };
  return { type: 'hookEntry', path: hooks, event: 'PreToolUse', name: 'ask relay', group: { hooks: [greeting] } };
}
